"""What each view adds to the vote model in the 117th Congress, by leaving it out."""

import twin
from benchmarks.real_workspace import open_real_workspace

VIEWS = ("record", "cosponsors", "summaries", "statements")
METRICS = {
    "forecast": ("accuracy", "brier", "within_party_auc"),
    "senate": ("accuracy", "within_party_auc"),
    "completion": ("accuracy", "brier"),
}


def main() -> None:
    workspace = open_real_workspace()
    print("without", *(f"{task} {name}" for task in METRICS for name in METRICS[task]), sep=" | ")
    for view in (None, *VIEWS):
        without = [view] if view else []
        scores = {task: twin.backtest(workspace, task, 117, without=without) for task in METRICS}
        figures = (scores[task].summary[name] for task in METRICS for name in METRICS[task])
        print(view or "nothing", *(f"{figure:.4f}" for figure in figures), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
