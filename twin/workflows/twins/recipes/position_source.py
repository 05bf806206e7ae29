"""Compute the positions of a survey's twins once per question, and never in a dry run."""

from functools import cached_property

from twin.models.positions.position import Position, ProposalPositions
from twin.store.cache.entries import Namespace
from twin.workflows.positions.positions import compute_bill_positions, compute_question_positions
from twin.workflows.twins.survey_setup import SurveySetup

READING_SECONDS = 10
"""The approximate time to compute the positions on a new question."""
# Every twin answers from this position, so a cost estimate from it is an upper bound.
_PLACEHOLDER = Position(1.0, "similar members", [])


class PositionSource:
    """A question index of None means the whole bill. `data_checksum` identifies the records that positions use."""

    def __init__(self, setup: SurveySetup, data_checksum: str) -> None:
        self._setup, self._data_checksum = setup, data_checksum
        self.computed: dict[int | None, ProposalPositions] = {}

    def get_positions(self, question_index: int | None) -> ProposalPositions:
        """In a dry run, return placeholders unless an earlier run has cached the reader's work."""
        setup, members = self._setup, self._setup.sitting_members
        if setup.dry_run and not self.is_cached(question_index):
            return ProposalPositions({member.bioguide: _PLACEHOLDER for member in members}, [], {}, "none", "", [])
        if question_index not in self.computed:
            if question_index is None:
                positions = compute_bill_positions(setup.workspace, setup.selection, members, setup.options.text)
            else:
                question = setup.questions[question_index].text
                positions = compute_question_positions(setup.workspace, setup.selection.as_of, question, members)
            self.computed[question_index] = positions
            if not self.is_cached(question_index):
                self._markers.put_many([(self._build_key(question_index), True)])
        return self.computed[question_index]

    def is_cached(self, question_index: int | None) -> bool:
        return bool(self._markers.get_many([self._build_key(question_index)])[0])

    @cached_property
    def _markers(self) -> Namespace:
        return self._setup.workspace.cache.open_namespace(__name__)

    def _build_key(self, question_index: int | None) -> list[object]:
        setup, workspace = self._setup, self._setup.workspace
        bill = setup.selection.bill_id, setup.options.text
        proposal = bill if question_index is None else setup.questions[question_index].text
        provenance = workspace.get_provenance(setup.selection.as_of, False)
        return [proposal, provenance, workspace.settings.reader, self._data_checksum]
