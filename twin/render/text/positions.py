"""Text reports of polls and interviews."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import RenderableType

from twin.phrases import format_truncated
from twin.render import position_wording as phrasing
from twin.render.text.layout import build_table, build_text, indent_text, render_provenance, render_row_count
from twin.render.wording import Row, format_member, format_provenance
from twin.workflows.positions.summaries import HistorySummary, InterviewSummary, PollDeletionSummary, PollSummary
from twin.workspace.result import Result

_QUESTIONS_PER_TABLE = 4
_DISSENTER_BASIS_LIMIT = 2
_SHORT_PRECEDENT_LIMIT = 3


def render_poll(result: Result[PollSummary], limit: int | None) -> Iterator[RenderableType]:
    summary = result.summary
    render_report = _render_single_poll if len(summary["questions"]) == 1 else _render_multiple_polls
    yield from render_report(summary, result.rows, limit)
    for sentence in dict.fromkeys(summary["searched"].values()):
        yield build_text(f"\n{sentence}")
    yield render_provenance(summary)


def render_interview(result: Result[InterviewSummary], limit: int | None) -> Iterator[RenderableType]:
    rows = result.rows
    for row in rows:
        yield from _render_exchange(row)
        yield ""
    yield from map(build_text, dict.fromkeys(row["searched"] for row in rows))
    yield render_provenance(result.summary)


def render_history(result: Result[HistorySummary], limit: int | None) -> Iterator[RenderableType]:
    rows = result.rows
    if not rows:
        yield build_text("No stored interview matches. Start one with `twin ask --member M --question TEXT`.")
    for row in rows[:limit]:
        yield from _render_exchange(row)
        yield build_text(f"\nAsked {row['asked_at'].astimezone():%Y-%m-%d %H:%M}. {format_provenance(row)}\n", "dim")
    yield from render_row_count(len(rows[:limit]), len(rows))


def render_deletion(result: Result[HistorySummary], limit: int | None) -> Iterator[RenderableType]:
    yield build_text(f"Deleted {result.summary['interviews']} interview(s).")


def render_poll_deletion(result: Result[PollDeletionSummary], limit: int | None) -> Iterator[RenderableType]:
    yield build_text(f"Deleted the cached results of {result.summary['polls']} question(s).")


def render_basis(items: Sequence[Row], limit: int | None = None) -> Iterator[RenderableType]:
    """Render basis items or quotes, each with its context if it has one."""
    for item in items[:limit]:
        yield indent_text(phrasing.format_basis_text(item))
        if item.get("context"):
            yield indent_text(f"Context: {item['context']}", "dim", 6)
        yield indent_text(f"{phrasing.format_basis_caption(item)}, {item['url'] or 'no link on file'}", "dim", 6)


def render_caveats(caveats: Iterable[str]) -> Iterator[RenderableType]:
    return (build_text(f"Caution: {caveat}", "yellow") for caveat in caveats)


def _render_single_poll(summary: PollSummary, rows: Sequence[Row], limit: int | None) -> Iterator[RenderableType]:
    (question,) = summary["questions"]
    chambers = summary["by_chamber"][question]
    yield build_text(phrasing.format_finding(summary, question), "bold")
    yield from render_caveats(summary["caveats"][question])
    yield build_table(
        ("", "Members", "Yes", "No", "Undecided", "Expected yes"),
        (
            ("  " * is_party + label, c["members"], c["yes"], c["no"], c["undecided"], round(c["expected_yes"]))
            for label, is_party, c in phrasing.list_count_rows(chambers)
        ),
    )
    yield build_text(f"{phrasing.format_thresholds(chambers)} Expected yes adds up the members' chances.")
    yield build_text(phrasing.format_sources(summary["by_source"][question]))

    yield build_text("\nHow the question was read", "bold")
    yield from _render_precedents(summary["precedents"][question], limit)
    if summary["precedents"][question]:
        yield build_text(phrasing.READING_ADVICE, "dim")

    dissenters = phrasing.list_dissenters(rows)
    yield build_text(f"\nWho breaks from their party: {len(dissenters) or 'no one'}", "bold")
    for row in dissenters[:limit]:
        yield build_text(f"{format_member(row)} {phrasing.format_position(row)}")
        yield from render_basis(row["basis"], _DISSENTER_BASIS_LIMIT)
    yield from render_row_count(len(dissenters[:limit]), len(dissenters))
    undecided = [row for row in rows if row["position"] == "undecided" and row["can_vote"]]
    if names := [format_member(row) for row in sorted(undecided, key=lambda row: not row["basis"])]:
        yield build_text(f"\nUndecided: {format_truncated(names, limit or len(names), '; ')}.")


def _render_multiple_polls(summary: PollSummary, rows: Sequence[Row], limit: int | None) -> Iterator[RenderableType]:
    questions = summary["questions"]
    for number, question in enumerate(questions, start=1):
        yield build_text(f"Q{number}. {phrasing.format_finding(summary, question)}", "bold")
        yield from render_caveats(summary["caveats"][question])
        yield indent_text(phrasing.format_sources(summary["by_source"][question]))
        yield from _render_precedents(summary["precedents"][question], limit and _SHORT_PRECEDENT_LIMIT)
        yield ""
    yield build_text(phrasing.format_thresholds(summary["by_chamber"][questions[0]]))
    groups = phrasing.group_by_member(rows)
    for start in range(0, len(questions), _QUESTIONS_PER_TABLE):
        indices = range(len(questions))[start : start + _QUESTIONS_PER_TABLE]
        yield build_table(
            ("Member", *(f"Q{index + 1}" for index in indices)),
            ((format_member(group[0]), *(_format_cell(group[index]) for index in indices)) for group in groups[:limit]),
        )
    yield build_text(
        "Each cell is a simulated position and the chance of a yes; * breaks from the party. Those who break most often"
        " come first. Poll one question alone to see each basis."
    )
    yield from render_row_count(len(groups[:limit]), len(groups))


def _format_cell(row: Row) -> str:
    percent = min(max(round(100 * row["p_yes"]), 1), 99)
    return "not known" if row["source"] == "unknown" else f"{row['position']} {percent}%{'*' * row['breaks_party']}"


def _render_precedents(precedents: Sequence[Row], limit: int | None) -> Iterator[RenderableType]:
    if not precedents:
        yield indent_text(phrasing.NO_PRECEDENT_NOTE)
    for precedent in precedents[:limit]:
        label = phrasing.PRECEDENT_LABELS[precedent["direction"]]
        yield indent_text(f"{label}: {precedent['text']} ({precedent['date']})")
    if omitted_count := len(precedents) - len(precedents[:limit]):
        yield indent_text(f"and {omitted_count} more, which --limit 0 lists", "dim")


def _render_exchange(row: Row) -> Iterator[RenderableType]:
    facts, quotes = phrasing.split_basis(row)
    yield build_text(f"{format_member(row)}: {row['question']}", "bold")
    yield build_text(phrasing.format_position(row))
    yield from render_caveats(row["caveats"])
    yield build_text("\nVotes and bills")
    yield from render_basis(facts) if facts else [indent_text("The search found none on this subject.", "dim")]
    yield build_text("\nIn the member's own words")
    yield from render_basis(quotes)
    no_match = "The search found none on this subject. " * bool(row["last_words"] and not quotes)
    yield indent_text(no_match + phrasing.format_last_words(row), "dim")
    if row["answer"]:
        yield build_text("\nThe twin's answer, which is simulated and not a quote")
        yield indent_text(row["answer"], "italic")
    elif row["why_unanswered"]:
        yield build_text(f"\n{row['why_unanswered']}")
