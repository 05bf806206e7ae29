"""Known positions for the synthetic legislature, in place of the position model, which has its own tests."""

from datetime import date

from twin.models.positions.position import BasisItem, Position, PrecedentRecord, ProposalPositions

DISSENTER, UNDECIDED, UNKNOWN, INFERRED = "DEMO002", "DEMO003", "DEMO004", "DEMO005"
VOTE_URL = "https://clerk.example/vote/1"
QUOTE = "The islands depend on this boat."
SEARCHED, CAVEAT = "Searched the planted record.", "The precedent is unclear."


def plant_positions(monkeypatch):
    for module in ("poll", "interview"):
        monkeypatch.setattr(f"twin.workflows.positions.{module}.compute_question_positions", _compute_positions)


def _compute_positions(workspace, as_of, question, members):
    """Odd-numbered members are in favor, or against if `question` has "repeal". "Why" starts an open question."""
    direction = -1 if "repeal" in question else 1

    def build_position(bioguide):
        is_yea = bool(int(bioguide[-3:]) % 2) or bioguide == DISSENTER
        sign = direction if is_yea else -direction
        vote = BasisItem(date(2024, 6, 1), "vote", f"Voted {'yea' if is_yea else 'nay'} on H.R. 1", VOTE_URL, sign)
        if question.startswith("Why"):
            return Position(None, "own record", [vote])
        post = BasisItem(date(2024, 5, 30), "post", QUOTE, None, 0)
        return {
            DISSENTER: Position(0.5 + 0.45 * sign, "own record", [vote, post]),
            UNDECIDED: Position(0.55, "own record", [vote]),
            UNKNOWN: Position(0.5, "unknown", []),
            INFERRED: Position(0.5 + 0.3 * sign, "similar members", []),
        }.get(bioguide, Position(0.5 + 0.45 * sign, "own record", [vote]))

    positions = {member.bioguide: build_position(member.bioguide) for member in members}
    precedents = [PrecedentRecord(date(2024, 6, 1), "H.R. 1, to fund ferries", VOTE_URL, direction)]
    last_words = dict.fromkeys(positions.keys() - {UNKNOWN}, date(2024, 5, 30))
    return ProposalPositions(positions, precedents, last_words, "planted", SEARCHED, [CAVEAT])
