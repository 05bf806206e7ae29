"""Refit both readers' probes and the position model's weights, on the 115th and 116th Congresses."""

from agents.reading.probe_reader import DEFAULT_MODEL, SMALL_MODEL, ProbeReader
from benchmarks.positions.cases import load_cases
from benchmarks.positions.probes import fit_probes
from benchmarks.positions.weights import fit_weights
from benchmarks.real_workspace import open_real_workspace

LAYER_COUNTS = {SMALL_MODEL: 20, DEFAULT_MODEL: 21}


def main() -> None:
    workspace = open_real_workspace("none")
    history, cases = load_cases(workspace)
    readings = {
        model: fit_probes(ProbeReader(model), layer_count, workspace.cache, cases)
        for model, layer_count in LAYER_COUNTS.items()
    }
    print(fit_weights(history, cases, readings[DEFAULT_MODEL]))


if __name__ == "__main__":
    main()
