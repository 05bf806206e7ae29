"""Replay the agenda over a Congress, from actions alone: `python -m benchmarks.agenda CONGRESS...`.

A case is a passage or cloture roll call on a bill with at least 10% on each side. It is recalled if the agenda as of
its day lists its bill in its chamber. Precision is over the days on which the row's chamber held a roll call: the
share of rows whose chamber then acted on the bill by a passage, cloture or override vote, recorded or not, that day
or within a week.
"""

import sys
from collections import defaultdict
from datetime import date, timedelta
from statistics import mean, median

from benchmarks.real_workspace import open_real_workspace
from twin.models.agenda.items import list_agenda_items
from twin.models.procedure.events import FINAL_VOTE_KINDS, parse_actions
from twin.store.database import Store
from twin.store.queries.bill_history import query_actions
from twin.store.queries.rollcall_sql import BENCHMARK_CATEGORY, VOTE
from twin.store.snapshot import MAX_AS_OF, Snapshot

_CASE_CATEGORIES = ("passage", "passage-suspension", "cloture")
_ROLLCALLS = f"""
    select chamber, bill_id, timezone('America/New_York', held_at)::date as day, {BENCHMARK_CATEGORY} as kind,
        count(*) filter ({VOTE} = 'yea') as yeas, count(*) filter ({VOTE} = 'nay') as nays,
        (bill_id, day) in (
            select bill_id, acted_on from actions
            where regexp_matches(text, '^(Introduced|Submitted) in|^Rules Committee Resolution|moved to suspend the')
        ) as starts_that_day
    from rollcalls join votes using (rollcall_id) where congress = $congress
    group by rollcall_id, chamber, bill_id, day, kind"""


def replay_congress(store: Store, congress: int) -> None:
    rollcalls = store.query_rows(_ROLLCALLS, congress=congress)
    voting_days = {(row["day"], row["chamber"]) for row in rollcalls}
    agendas = {day: list_agenda_items(Snapshot(store, day)) for day in sorted({day for day, _ in voting_days})}
    listed = {(day, item.bill_id, item.chamber) for day, items in agendas.items() for item in items}
    vote_days, recall = defaultdict[tuple[str, str], set[date]](set), defaultdict[str, list[bool]](list)
    same_day_count = 0
    for row in rollcalls:
        if row["bill_id"] and row["kind"] in (*_CASE_CATEGORIES, "veto-override"):
            vote_days[row["bill_id"], row["chamber"]].add(row["day"])
            if row["kind"] in _CASE_CATEGORIES and 10 * min(row["yeas"], row["nays"]) >= row["yeas"] + row["nays"]:
                groups = [
                    "all",
                    f"{row['chamber']} {row['kind']}",
                ]
                if row["kind"] != "passage-suspension" and "-HRES-" not in row["bill_id"]:
                    groups.append("without suspensions and House resolutions")
                is_listed = (row["day"], row["bill_id"], row["chamber"]) in listed
                same_day_count += not is_listed and bool(row["starts_that_day"])
                for group in groups:
                    recall[group].append(is_listed)
    for bill_id in {bill_id for _, bill_id, _ in listed}:
        for event in parse_actions(bill_id, query_actions(Snapshot(store, MAX_AS_OF), bill_id)):
            if event.kind in FINAL_VOTE_KINDS:
                vote_days[bill_id, event.chamber].add(event.day)
    waits = defaultdict[str, list[timedelta]](list)
    for day, items in agendas.items():
        for item in items:
            if item.signal and (day, item.chamber) in voting_days:
                later_days = [other for other in vote_days[item.bill_id, item.chamber] if other >= day]
                for group in ("all", item.signal.kind):
                    waits[group].append(min(later_days, default=date.max) - day)
    lengths = sorted(map(len, agendas.values()))
    print(f"Congress {congress}: {len(lengths)} voting days")
    print(f"  rows a day: median {median(lengths):.0f}, 90th percentile {lengths[len(lengths) * 9 // 10]}", end="")
    print(f", maximum {lengths[-1]}")
    for group, hits in sorted(recall.items()):
        print(f"  recall, {group}: {mean(hits):.3f} ({sum(hits)} of {len(hits)})")
    print(f"  misses that were introduced, given a rule or moved under suspension on the day itself: {same_day_count}")
    for group, values in sorted(waits.items()):
        same_day, same_week = (mean(wait.days < limit for wait in values) for limit in (1, 7))
        print(f"  precision, {group}: {same_day:.3f} that day, {same_week:.3f} in a week ({len(values)} rows)")


if __name__ == "__main__":
    for argument in sys.argv[1:] or ["117"]:
        replay_congress(open_real_workspace().store, int(argument))
