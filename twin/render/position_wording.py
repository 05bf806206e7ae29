"""Format polls, positions and their basis, for text, charts and pages."""

from collections.abc import Iterator, Mapping, Sequence

from twin.render.wording import Row, format_percent, get_surname
from twin.workflows.twins.position_results import SIMULATED_PREFIX, AnswerCount, ChamberCount, PollSummary

CHAMBER_LABELS = {"house": "House", "senate": "Senate", "delegates": "Delegates (no vote)"}
PRECEDENT_LABELS = {1: "Agrees with it", -1: "Goes against it", 0: "Same subject"}
DIRECTION_LABELS = {1: "points to yes", -1: "points to no", 0: "on the subject"}
STATEMENT_KINDS = ("post", "speech", "release")
READING_ADVICE = "If a measure is on the wrong side here, the question was misread: reword it."
NO_PRECEDENT_NOTE = "No earlier bill or amendment was matched to this question."
_FULL_CHAMBERS = {"house": (435, "218"), "senate": (100, "51 or 60")}
_SOURCE_CLAUSES = {
    "own record": "from the member's own record",
    "similar members": "inferred from similar members",
    "unknown": "not known from the records searched",
}


def format_finding(summary: PollSummary, question: str) -> str:
    chambers = {name: count for name, count in summary["by_chamber"][question].items() if count["majority"]}
    if not any(count["yes"] or count["no"] for count in chambers.values()):
        return f"The records searched do not tell where members stand on “{question}”"
    splits = [
        f"the simulated {CHAMBER_LABELS[name]} {'' if index else 'splits '}"
        f"{count['yes']} yes{_format_leaning(count['lean_yes'], count['yes'])} to"
        f" {count['no']} no{_format_leaning(count['lean_no'], count['no'])}"
        + (f", with {count['undecided']} undecided" if count["undecided"] else "")
        for index, (name, count) in enumerate(chambers.items())
    ]
    party_counts = [
        (sum(count["yes"] for count in counts), sum(count["members"] for count in counts), party)
        for party in list(summary["by_party"][question])[:2]
        if (counts := [count["parties"][party] for count in chambers.values() if party in count["parties"]])
    ]
    shares = [f"{yes} of {total} {party}s" for yes, total, party in sorted(party_counts, reverse=True)]
    finding = f"Asked “{question}”, {', and '.join(splits)}. In all, {' and '.join(shares)} would say yes."
    source_counts = summary["by_source"][question]
    is_mostly_inferred = 2 * source_counts.get("own record", 0) < sum(source_counts.values())
    return finding + " For most members, this does not rest on a record of their own." * is_mostly_inferred


def _format_leaning(lean_count: int, total_count: int) -> str:
    return f" ({'only' if lean_count == total_count else f'{lean_count} of them only'} leaning)" if lean_count else ""


def list_caveats(summary: Row) -> list[str]:
    """A poll's caveats, each after its question, for outputs without a finding. Empty for any other summary."""
    return [f"{question} {caveat}" for question, caveats in summary.get("caveats", {}).items() for caveat in caveats]


def format_thresholds(chambers: Mapping[str, ChamberCount]) -> str:
    clauses = [
        f"{count['majority']} of the {count['members']} in the {CHAMBER_LABELS[name]}"
        + (f", or {count['cloture']} to end a filibuster" if count["cloture"] else "")
        + (f" ({bar} with no vacancy)" if 0.9 * seat_count < count["members"] < seat_count else "")
        for name, count in chambers.items()
        if count["majority"]
        for seat_count, bar in [_FULL_CHAMBERS[name]]
    ]
    return f"If all vote, the bar is {' and '.join(clauses)}. This is a count of positions, not a forecast of a vote."


def format_sources(source_counts: Mapping[str, int]) -> str:
    clauses = [f"{source_counts[name]} {clause}" for name, clause in _SOURCE_CLAUSES.items() if name in source_counts]
    return f"Positions: {'; '.join(clauses)}."


def list_count_rows(chambers: Mapping[str, ChamberCount]) -> Iterator[tuple[str, bool, AnswerCount]]:
    """Yield (label, is_party, count) for each chamber, followed by its parties if it votes."""
    for name, count in chambers.items():
        yield CHAMBER_LABELS[name], False, count
        if count["majority"]:
            yield from ((f"{party}s", True, party_count) for party, party_count in count["parties"].items())


def list_dissenters(rows: Sequence[Row]) -> list[Row]:
    """The voting members who break from their party: those with a record of their own first, then the surest."""
    dissenters = (row for row in rows if row["breaks_party"] and row["can_vote"])
    return sorted(dissenters, key=lambda row: (row["source"] != "own record", -abs(row["p_yes"] - 0.5)))


def group_by_member(rows: Sequence[Row]) -> list[list[Row]]:
    """Each member's rows in question order. Voting members who break from their party most often come first."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row["bioguide"], []).append(row)
    return sorted(
        groups.values(),
        key=lambda group: (not group[0]["can_vote"], -sum(r["breaks_party"] for r in group), get_surname(group[0])),
    )


def get_stance_label(row: Row) -> str:
    return row["stance"].removeprefix(SIMULATED_PREFIX)


def format_position(row: Row) -> str:
    if row["p_yes"] is None:
        cause = "the reader is none" if row.get("reader") == "none" else "this is not a yes-or-no question"
        return f"No position is estimated, as {cause}."
    if row["source"] == "unknown":
        return f"{row['stance']}: the records searched do not tell where they stand."
    return f"{row['stance']}: {format_percent(row['p_yes'])} chance of a yes, {_SOURCE_CLAUSES[row['source']]}."


def format_last_words(row: Row) -> str:
    if row["last_words"]:
        return f"Their words on file end on {row['last_words']}."
    return "No posts, speeches or releases of theirs are on file for this date."


def split_basis(row: Row) -> tuple[list[Row], list[Row]]:
    """Return an interview's (legislative facts, quotes). A quote in both `basis` and `evidence` is listed once."""
    quotes: dict[str, Row] = {}
    for item in (*row["basis"], *row["evidence"]):
        if item["kind"] in STATEMENT_KINDS:
            quotes[item["text"]] = {**quotes.get(item["text"], {}), **item}
    return [item for item in row["basis"] if item["kind"] not in STATEMENT_KINDS], list(quotes.values())


def format_basis_text(item: Row) -> str:
    return f"“{item['text']}”" if item["kind"] in STATEMENT_KINDS else item["text"]


def format_basis_caption(item: Row) -> str:
    direction = [DIRECTION_LABELS[item["direction"]]] if item.get("direction") else []
    return ", ".join([item["kind"], str(item["date"]), *direction])
