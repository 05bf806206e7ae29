"""Save or replace a pasted draft, and find the marks of a draft that is read from a file."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, astuple
from datetime import date

from ingest.readers.questions import MAX_TEXT_BYTES
from twin.errors import TwinError
from twin.models.procedure.amendments import Amendment
from twin.models.procedure.motions import Draft, Motion
from twin.store.queries.lookup import require_members
from twin.store.snapshot import Snapshot
from twin.workflows.forecast.user_count import UserCount, load_user_count
from twin.workflows.selection import get_tomorrow, parse_date, resolve_bill, resolve_draft
from twin.workspace.workspace import Workspace, translate_errors

DRAFT_PREFIX = "draft-"


@translate_errors()
def save_draft(
    workspace: Workspace,
    text: str,
    sponsor: str,
    cosponsors: Sequence[str],
    as_of: str | None = None,
    amended_bill: str | None = None,
) -> str:
    """Return the draft's name, which is the subject of its marks. With `amended_bill`, the draft is an amendment.

    The text, sponsor, cosponsors, `as_of` and `amended_bill` identify a draft. A stored one keeps its name.
    """
    if not (text := "\n".join(text.strip().splitlines())) or len(text.encode()) > MAX_TEXT_BYTES:
        raise TwinError("A draft needs some text, and at most 1 MiB of it.")
    require_members(workspace.store)
    day = parse_date(as_of)
    snapshot = Snapshot(workspace.store, day or get_tomorrow())
    draft = resolve_draft(workspace.store, snapshot, text, sponsor, cosponsors)
    if amended_bill:
        bill_id = resolve_bill(workspace, amended_bill, None, None, None, day, False)[0]
        draft = Amendment(text, draft.sponsor, draft.cosponsors, bill_id=bill_id)
    identity = json.dumps([text.split(), *astuple(draft)[1:], str(day)])
    name = next(
        (name for name, key in _find_variants(workspace, draft) if key == (draft.cosponsors, day)),
        DRAFT_PREFIX + hashlib.sha256(identity.encode()).hexdigest()[:12],
    )
    workspace.private.save_draft(name, asdict(draft) | {"choices": {"as_of": str(day or "")}})
    return name


def replace_draft(workspace: Workspace, old_name: str, new_name: str) -> None:
    """Move the marks of `old_name` to `new_name`, whose own marks take precedence, and delete the old draft."""
    if old_name != new_name and old_name in (private := workspace.private).load_drafts():
        user_count = load_user_count(private, new_name).add_defaults(load_user_count(private, old_name))
        private.save_marks(new_name, user_count.positions, user_count.annotations)
        private.delete_draft(old_name)


def load_marks(workspace: Workspace, motion: Motion, subject: str | None = None) -> UserCount:
    """The stored count for `subject` or else for the pasted draft with the text and sponsor of `motion`.

    Of several such drafts, the cosponsors and then the date select one, or TwinError is raised.
    """
    if subject or not (draft := motion.draft):
        return load_user_count(workspace.private, str(subject))
    scores = {
        name: (cosponsors == draft.cosponsors, (day or get_tomorrow()) == motion.day)
        for name, (cosponsors, day) in _find_variants(workspace, draft)
    }
    names = [name for name, score in scores.items() if score == max(scores.values())]
    if len(names) > 1:
        raise TwinError(
            f"{len(names)} pasted drafts have this text and sponsor, each with its own marks."
            " Select one with the --cosponsor and --as-of values that it was pasted with."
        )
    return load_user_count(workspace.private, names[0]) if names else UserCount()


def _find_variants(workspace: Workspace, draft: Draft) -> list[tuple[str, tuple[tuple[str, ...], date | None]]]:
    """(name, (cosponsors, as_of)) of each stored draft with the text, sponsor and amended bill of `draft`."""
    return [
        (name, (tuple(stored["cosponsors"]), parse_date(stored["choices"]["as_of"] or None)))
        for name, stored in workspace.private.load_drafts().items()
        if (stored["text"].split(), stored["sponsor"]) == (draft.text.split(), draft.sponsor)
        and stored.get("bill_id") == asdict(draft).get("bill_id")
    ]
