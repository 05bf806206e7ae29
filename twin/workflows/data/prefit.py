"""Fit the forecast models after an import or update, so that the user's first question does not wait for them."""

import logging
from contextlib import suppress
from dataclasses import replace
from datetime import date

from twin.errors import TwinError
from twin.store.queries.agenda import count_rollcalls
from twin.store.snapshot import MAX_AS_OF, Snapshot, StaleRosterError
from twin.workspace.result_cache import describe_state
from twin.workspace.workspace import Workspace

MIN_ROLLCALL_COUNT = 500
"""With fewer roll calls, the fits take only seconds and are left to the first forecast."""


def prefit_models(workspace: Workspace) -> None:
    """Cache the home page's agenda with its odds, the vote and progression models for its date, and the digest's odds.

    That date is tomorrow, or the last with an agenda if the records end earlier. Does nothing if the records and the
    code are those of the previous call. A failure is logged and not raised, since the first forecast fits again.
    """
    try:
        if count_rollcalls(Snapshot(workspace.store, MAX_AS_OF)) < MIN_ROLLCALL_COUNT:
            return
        namespace, key = workspace.cache.open_namespace(__name__), [workspace.embedder.name, workspace.settings.seed]
        if namespace.get_many([key]) != [state := describe_state(workspace)]:
            _fit_models(workspace)
            namespace.put_many([(key, state)])
    except Exception as error:  # the rows are stored, so no exception may fail the import
        message = "The forecast models were not fitted in advance, so the first forecast will fit them: %s"
        logging.getLogger("twin").warning(message, error, exc_info=not isinstance(error, TwinError))


def _fit_models(workspace: Workspace) -> None:
    # These are slow to import.
    from twin.workflows.agenda.agenda import get_agenda
    from twin.workflows.agenda.front_page import load_front_page
    from twin.workflows.agenda.odds import load_pipeline
    from twin.workflows.progression.fit_process import fit_concurrently
    from twin.workflows.watchlist.digest import prepare_digest

    as_of = date.fromisoformat(load_front_page(workspace).agenda.summary["as_of"])
    with fit_concurrently(workspace, as_of), suppress(StaleRosterError):
        if all(row["p_pass"] is None for row in get_agenda(workspace, as_of=as_of).rows):
            pipeline = load_pipeline(workspace, as_of, ())
            with pipeline.limit_threads():
                for row in pipeline.history.whole_bill_rows[-1:]:  # any motion of that date loads the vote model
                    pipeline.schedule_motion(replace(pipeline.history.build_motion(row), day=as_of))
    prepare_digest(workspace)  # marks nothing as read
