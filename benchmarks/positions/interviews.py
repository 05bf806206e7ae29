"""Interview well-known members on subjects where their position is public, and print every answer."""

import argparse
from collections import Counter

import twin
from benchmarks.positions.cases import read_labels
from benchmarks.real_workspace import open_real_workspace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="Ask the tuning interviews instead of the reported ones.")
    cases = read_labels("tuning_interviews.csv" if parser.parse_args().tuning else "interviews.csv")
    workspace, outcomes = open_real_workspace(), Counter()
    for case in cases:
        (row,) = twin.interview(workspace, case["bioguide"], case["question"], as_of=case["as_of"]).rows
        is_right = row["stance"].endswith("support" if case["expected"] == "yes" else "oppose")
        outcome = "right" if is_right else "wrong" if "lean" in row["stance"] else "sure and wrong"
        outcomes[outcome := "unclear" if row["stance"].endswith("unclear") else outcome] += 1
        print(f"{outcome.upper()}: {row['name']}, {case['question']} p_yes {row['p_yes']}\n    {row['answer']}")
        for item in row["basis"]:
            print(f"    {item['direction']:+} {item['date']} {item['text'][:160]}", flush=True)
    print(dict(outcomes))


if __name__ == "__main__":
    main()
