"""Accuracy of `twin ask` on ten contested House votes that nothing was tuned on, by default and with `--words-only`.

With the default engine this takes over half an hour on two cores; `TWIN_ENGINE=none` is quick.
"""

import argparse

import pandas as pd
from scipy.stats import wilcoxon

import twin
from benchmarks.real_workspace import open_real_workspace

ROLLCALLS = [f"h{number}-117.2021" for number in (49, 108, 132, 214, 295)]
ROLLCALLS += [f"h{number}-117.2022" for number in (102, 373, 404, 435, 503)]
RECIPES = ("default", "words-only")


def report_accuracy(workspace: twin.Workspace, recipe: str, rollcalls: list[str]) -> None:
    summaries = [twin.ask(workspace, rollcall=name, words_only=recipe == "words-only").summary for name in rollcalls]
    names = [f"{summary['rollcall_id']} {summary['bill_id']}" for summary in summaries]
    table = pd.DataFrame([summary["accuracy"] for summary in summaries], names, dtype=float)
    print(f"Recipe: {recipe}. Model: {summaries[0]['model']}. Reader: {summaries[0]['reader']}.")
    print(pd.concat([table, table.median().to_frame("median").T]).dropna(axis=1, how="all").round(3).to_string())
    if table.generated.notna().all():
        p_value = wilcoxon(table.generated, table.retrieved).pvalue
        print(f"Generated against retrieved, two-sided Wilcoxon test: p = {p_value:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recipe", nargs="+", choices=RECIPES, default=RECIPES)
    for recipe in parser.parse_args().recipe:
        report_accuracy(open_real_workspace(), recipe, ROLLCALLS)
