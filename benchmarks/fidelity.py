"""The Turing test of 20 members drawn at random, none of whom the twins were tuned on."""

import pandas as pd

import twin
from benchmarks.real_workspace import open_real_workspace

if __name__ == "__main__":
    systems = ("default", "rag", "control")
    result = twin.turing_test(open_real_workspace(), sample=20, split="2022-01-01", systems=systems, yes=True)
    medians = {name: result.summary[f"median_{name}"] for name in ("tau", "tau_strong", "copied")}
    print(pd.DataFrame(medians).round(2).to_string())
