"""Bills that are pending when the synthetic legislature's record ends, so that the demo has an agenda."""

from datetime import timedelta

from ingest.synthetic.earlier_congress import REFERRAL
from ingest.synthetic.legislature import SENATE_VOTE_TIME
from ingest.tables.batches import Row

COMMITTEE_BILL_ID = "900-HR-22"

# By bill id: the official title, the sponsor and the latest action.
_PENDING_BILLS = {
    "900-HR-20": (
        "To raise the invented tax on diesel fuel.",
        "DEMO001",
        "Rules Committee Resolution H. Res. 9 Reported to House.",
    ),
    "900-HR-21": (
        "To allow invented oil drilling near the coast.",
        "DEMO002",
        "POSTPONED PROCEEDINGS - The Chair postponed further proceedings on the bill.",
    ),
    COMMITTEE_BILL_ID: ("To extend invented ferry service to the outer islands.", "DEMO003", REFERRAL),
    "900-S-5": (
        "A bill to build invented ferry docks.",
        "DEMO041",
        "Cloture motion on the motion to proceed to the measure presented in Senate.",
    ),
}


def build_pending_bills() -> dict[str, list[Row]]:
    """Deterministic rows by file stem."""
    acted_on, bills, actions = SENATE_VOTE_TIME.date(), list[Row](), list[Row]()
    for bill_id, (title, sponsor, text) in _PENDING_BILLS.items():
        introduced_on = acted_on - timedelta(days=30)
        bills.append({"bill_id": bill_id, "official_title": title, "introduced_on": introduced_on, "sponsor": sponsor})
        actions.append({"bill_id": bill_id, "acted_on": acted_on, "text": text})
    return {"pending-bills": bills, "pending-actions": actions}
