"""The speed table: each row is a ratio to the fastest peer, from this run."""

from benchmarks.ratios import answers, geometry, indexing, search
from benchmarks.ratios.ratio import HEADING
from benchmarks.real_workspace import open_real_workspace

if __name__ == "__main__":
    workspace = open_real_workspace("local")
    print(HEADING, *answers.measure_ratios(workspace), sep="\n", flush=True)
    print(indexing.measure_ratio(workspace), flush=True)
    print(*geometry.measure_ratios(), search.measure_ratio(workspace), sep="\n")
