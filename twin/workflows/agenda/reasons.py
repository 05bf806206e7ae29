"""The sentence that says why a bill is on the agenda."""

from datetime import date

from twin.models.agenda.items import AgendaItem
from twin.models.procedure.events import OTHER_CHAMBER

_SIGNAL_TEMPLATES = {
    "rule reported": "The Rules Committee reported a rule for it on {day}",
    "rule adopted": "The House adopted a rule for it on {day}",
    "rule pending": "The Rules Committee sent it to the floor on {day}",
    "debate begun": "The {chamber} was debating it on {day}",
    "vote postponed": "The House debated it on {day} and postponed the vote",
    "order agreed": "The House agreed on {day} to terms for taking it up",
    "petition completed": "A discharge petition reached a majority of the House on {day}",
    "consensus calendar": "It was placed on the Consensus Calendar on {day}",
    "cloture filed": "Cloture was filed on {day}",
    "cloture invoked": "The Senate invoked cloture on {day}",
    "cloture withdrawn": "Cloture was withdrawn on {day}, which often follows an agreement to vote",
    "reconsideration": "Cloture failed, and a motion to vote on it again was entered on {day}",
    "motion to proceed": "A motion to take it up was pending on {day}",
    "discharged": "It was discharged from committee on {day}, so a senator can force a vote",
    "funding introduced": "It was introduced on {day}, and spending bills of its kind often move within days",
    "funding passed": "The {other} passed this spending bill on {day}",
    "other chamber amended": "The {other} changed it on {day}, and the {chamber} has yet to answer",
    "conference report": "A conference report has been waiting for its vote since {day}",
    "veto": "An override of the President's veto has been pending since {day}",
}
_PROCEDURES = {"suspension": ", under suspension of the rules", "rule": ", under a rule"}


def format_reason(item: AgendaItem, is_vehicle: bool) -> str:
    sentences = []
    if row := item.scheduled:
        procedure = _PROCEDURES.get(row["procedure"], "")
        sentences.append(f"On the House floor schedule for the week of {_format_day(row['week_of'])}{procedure}.")
    if signal := item.signal:
        chambers = {"chamber": item.chamber.title(), "other": OTHER_CHAMBER[item.chamber].title()}
        sentences.append(_SIGNAL_TEMPLATES[signal.kind].format(day=_format_day(signal.day), **chambers) + ".")
    if is_vehicle:
        sentences.append("Its text has probably been replaced since it was introduced.")
    return " ".join(sentences)


def _format_day(day: date) -> str:
    return f"{day:%B} {day.day}"
