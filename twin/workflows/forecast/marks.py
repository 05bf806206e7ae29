"""Member lookup for stored marks and drafts."""

from twin.store.snapshot import Snapshot
from twin.workflows.member_rows import MemberRow, describe_member
from twin.workflows.selection import get_tomorrow
from twin.workspace.workspace import Workspace, translate_errors


@translate_errors()
def load_members(workspace: Workspace) -> dict[str, MemberRow]:
    """Return all current and former members by bioguide."""
    members = Snapshot(workspace.store, get_tomorrow()).load_members()
    return {bioguide: describe_member(member) for bioguide, member in members.items()}
