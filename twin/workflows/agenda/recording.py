"""Add a forecast of each vote on the agenda to the track record."""

from twin.errors import TwinError
from twin.workflows.agenda.agenda import get_agenda
from twin.workspace.workspace import Workspace


def record_agenda_forecasts(workspace: Workspace) -> str:
    """Return a log message, which counts the forecasts and names each that failed. Stale data records none."""
    agenda = get_agenda(workspace, odds=False)
    if agenda.summary["is_stale"]:
        return "none recorded, since no recent action or vote is on file."
    from twin.workflows.forecast.forecast import forecast  # its dependencies are slow to import

    recorded_count, errors = 0, []
    for row in (row for row in agenda.rows if row["is_on_file"]):
        try:
            result = forecast(
                workspace, row["bill_id"], as_of=row["as_of"], chamber=row["chamber"], vote_type=row["vote_type"]
            )
            recorded_count += result.summary["state"] == "upcoming"
        except TwinError as error:
            errors.append(f" {row['bill_id']} failed: {error}")
    return f"{recorded_count} of {agenda.summary['items']} recorded.{''.join(errors)}"
