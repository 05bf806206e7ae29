"""Redraw the results of Helm et al., "Toward a digital twin of U.S. Congress": figures 3 to 7.

By default this is the paper's recipe with LLaMA-3 and nomic-embed on vLLM, which needs a GPU.
`--small` is the same on a CPU, with the local model and a fraction of the words and answers.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
from scipy.stats import wilcoxon

import twin
from benchmarks.accuracy import ROLLCALLS
from benchmarks.bicameral import HOUSE_ROLLCALLS, validate_flip_scores
from benchmarks.real_workspace import BENCH_DIRECTORY, require_real_data
from twin.cli.terminal import Terminal
from twin.render.charts import maps, scores
from twin.render.charts.chart import save_charts
from twin.render.plot import draw_charts

_EXAMPLE = "Morgan Griffith"
_SMALL_EVERY, _SMALL_EACH = 5, 6


def import_data(workspace: twin.Workspace, small: bool) -> None:
    """The small workspace has a few statements each of a fifth of the members, and one's posts."""
    if twin.status(workspace).summary["votes"]:
        return
    tables = sorted((require_real_data() / "tables").iterdir())
    statements = [path for path in tables if small and path.stem.startswith(("posts", "speeches"))]
    workspace.home.mkdir(parents=True, exist_ok=True)
    for path in statements:
        rows = pq.read_table(path).to_pandas().sample(frac=1, random_state=0)
        sample = rows[rows.bioguide.str[1:].astype(int) % _SMALL_EVERY == 0]
        sample = sample.groupby("bioguide").head(_SMALL_EACH if path.stem == "posts" else 1)
        example = rows[(rows.bioguide == "G000568") & (path.stem == "posts")]
        pd.concat([sample, example]).to_parquet(workspace.home / path.name, index=False)
    paths = [workspace.home / path.name if path in statements else path for path in tables]
    twin.import_files(workspace, require_real_data() / "members", *paths)


def reproduce_figures(workspace: twin.Workspace, small: bool, directory: Path) -> None:
    options = {"paper": True, "yes": True}
    sample = None if small else 100
    turing = twin.turing_test(workspace, _EXAMPLE, sample=sample, split="2021-07-01", **options)
    print(f"Figure 3, median tau: {turing.summary['median_tau']}")

    options |= {"questions": 1, "replicates": 1} if small else {}
    rollcalls = dict.fromkeys([*HOUSE_ROLLCALLS, *([] if small else ROLLCALLS)])
    results = {name: twin.ask(workspace, rollcall=name, **options) for name in rollcalls}
    accuracy = pd.DataFrame({name: result.summary["accuracy"] for name, result in results.items()}).T
    p_value = wilcoxon(accuracy.generated, accuracy.retrieved).pvalue
    print(f"Figure 5:\n{accuracy.round(3)}\nGenerated against retrieved: p = {p_value:.3f}")

    flips = [twin.flipscores(workspace, rollcall=name, **options) for name in HOUSE_ROLLCALLS]
    bins = validate_flip_scores(flips)
    print(f"Figure 7: {bins}")

    retrieved = twin.ask(workspace.with_settings(engine="none"), rollcall=HOUSE_ROLLCALLS[0], **options)
    figures = {
        "3-detectability": draw_charts(turing),
        "4-geometry": [
            replace(maps.draw_dkps(result.rows), title=title)
            for title, result in (("Retrieved words", retrieved), ("Answers", results[HOUSE_ROLLCALLS[0]]))
        ],
        "5-accuracy": [replace(draw_charts(result)[1], title=name) for name, result in results.items()],
        "6-flip-scores": draw_charts(flips[1]),
        "7-flip-validation": [scores.draw_flip_bins(bins)],
    }
    footer = f"Simulated with {turing.summary['model']}"
    for name, charts in figures.items():
        save_charts(charts, f"Figure {name}", footer, directory / f"figure-{name}.png")
    print(f"The figures are in {directory}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true")
    small = parser.parse_args().small
    home, engine = (BENCH_DIRECTORY / "paper-small", "local") if small else (BENCH_DIRECTORY / "paper", "vllm")
    with Terminal() as terminal:
        workspace = twin.Workspace(home, engine=engine, progress=terminal.show_progress)
        _ = workspace.cached_engine  # which names a missing extra before the long import
        import_data(workspace, small)
        reproduce_figures(workspace, small, home / "figures")
