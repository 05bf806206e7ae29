"""Estimate every member's position on one proposal: search the record, read, predict, and describe the basis."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ingest.identifiers import congresses
from ingest.identifiers.bill_ids import parse_bill_id
from twin.models.evidence.quotes.question_quotes import build_classifier
from twin.models.evidence.quotes.search_terms import BILL_NUMBER
from twin.models.evidence.retriever import Quote, Retriever
from twin.models.positions import certainty
from twin.models.positions.analysis import ProposalAnalyzer, ReadFunction
from twin.models.positions.basis import describe_precedent, list_facts
from twin.models.positions.features import PositionFeatures
from twin.models.positions.measures import MeasureCatalog
from twin.models.positions.model import predict_positions
from twin.models.positions.position import BasisItem, Position, PrecedentRecord, build_position
from twin.models.positions.precedent_search import search_measures
from twin.models.positions.precedents import Precedent, load_precedents
from twin.models.positions.proposal import parse_proposal

_MIN_OPEN_SIMILARITY = 0.6
_MAX_LISTED_PRECEDENTS = 10
_P_OWN_VOTE, _P_OWN_SIGNATURE = 0.98, 0.95
_CONFLICT_NOTE = "The earlier bills and the estimate of the parties point different ways, so no twin is sure."
_WITHHELD_NOTE = "This asks about {}, so a twin takes a side only where its member's own record shows one."


@dataclass(frozen=True)
class Estimate:
    positions: dict[str, Position]
    precedents: list[PrecedentRecord]
    notes: list[str]


class PositionEstimator:
    """With no `read_proposal`, a question gets no probability, and a bill is judged by its own sponsors and votes."""

    def __init__(self, retriever: Retriever, catalog: MeasureCatalog, read_proposal: ReadFunction | None) -> None:
        self._retriever, self._read_proposal = retriever, read_proposal
        self.catalog, self._history = catalog, catalog.history

    def estimate_question(self, question: str, quotes: Mapping[str, Sequence[Quote]]) -> Estimate:
        """Return positions for the keys of `quotes`, whose `direction` refers to `question`."""
        proposal = parse_proposal(question)
        text = BILL_NUMBER.sub(lambda match: self._expand_bill_number(match[0]), proposal.text)
        matches = search_measures(self._retriever, self.catalog, text)
        if proposal.is_open or not self._read_proposal:
            matches = [match for match in matches if match.similarity >= _MIN_OPEN_SIMILARITY]
            precedents = load_precedents(self._retriever.snapshot, self._history, matches)
            return self._build_estimate(precedents, [0] * len(precedents), dict.fromkeys(quotes), quotes)

        classifier = None if proposal.is_belief else build_classifier(self._retriever, text)
        statement_directions = proposal.sign * self._sum_directions(quotes)
        analysis = self._analyzer.analyze_question(text, matches, statement_directions, classifier)
        prediction = predict_positions(analysis.features)
        directions = proposal.sign * analysis.classify_directions(prediction.orientations)
        unknown_bill = BILL_NUMBER.search(text)
        if (unknown_bill or analysis.reading.p_policy < 0.5) and not np.nan_to_num(directions).any():
            cause = "The question does not read as a matter of policy"
            if unknown_bill:
                cause = f"{unknown_bill[0]} is not on file for the Congress of {self._retriever.snapshot.as_of}"
            positions = {bioguide: Position(0.5, "unknown", []) for bioguide in quotes}
            return Estimate(positions, [], [f"{cause}, so no twin takes a side."])
        probabilities = 0.5 + proposal.sign * (prediction.p_yes - 0.5)
        probabilities = certainty.follow_defections(probabilities, analysis, directions)
        probabilities = certainty.follow_plain_measures(probabilities, analysis, directions)
        p_yes = self._select_members(probabilities, list(quotes))
        estimate = self._build_estimate(*analysis.select_related(directions), p_yes, quotes)
        positions = estimate.positions
        if proposal.is_retrospective or proposal.is_belief:
            positions = {bioguide: certainty.withhold_inference(position) for bioguide, position in positions.items()}
            subject = "the past" if proposal.is_retrospective else "a belief or a fact"
            return Estimate(positions, estimate.precedents, [_WITHHELD_NOTE.format(subject)])
        has_conflict = certainty.has_party_conflict(analysis)
        has_precedent = certainty.has_decisive_precedent(analysis, directions)
        for bioguide, position in positions.items():
            if has_conflict or certainty.is_doubtful(position, has_precedent):
                positions[bioguide] = certainty.limit_confidence(position)
        side_ranges = 0.5 + proposal.sign * (prediction.side_ranges - 0.5)
        side_notes = certainty.describe_uncertain_sides(self._history.side_names, side_ranges)
        return Estimate(positions, estimate.precedents, estimate.notes + [_CONFLICT_NOTE] * has_conflict + side_notes)

    def estimate_bill(
        self, bill_id: str, text: str | None, bioguides: Sequence[str], forecast: Mapping[str, float]
    ) -> Estimate:
        """`text` is the bill's current summary. `forecast` has the probabilities of the members about to vote on it."""
        measure = self.catalog.find_measure(bill_id, text)
        proposal = f"Do you support {'the ' if measure.name else 'a bill '}{measure.description}?"
        matches = search_measures(self._retriever, self.catalog, proposal) if measure.purpose else []
        for match in matches:
            if match.measure.key == measure.key:
                measure.merge_version(match.measure)
        matches = [match for match in matches if match.measure.key != measure.key]
        analysis = self._analyzer.analyze_bill(proposal, matches, measure)
        prediction = predict_positions(analysis.features, self._compute_side_shares(forecast, analysis.precedents[0]))
        p_yes, own = prediction.p_yes, analysis.precedents[0]
        signers = [member for member in own.signatures if own.votes[member] >= 0]
        p_yes[signers] = p_yes[signers].clip(min=_P_OWN_SIGNATURE)
        voters = [member for member, rollcall in own.rollcalls.items() if rollcall.bill_id == bill_id]
        p_yes[voters] = np.where(own.votes[voters] > 0, _P_OWN_VOTE, 1 - _P_OWN_VOTE)
        directions = analysis.classify_directions(prediction.orientations)
        directions[0] = 1
        probabilities = self._select_members(p_yes, bioguides) | {b: forecast[b] for b in bioguides if b in forecast}
        return self._build_estimate(*analysis.select_related(directions), probabilities, {}, forecast)

    def analyze_text(self, text: str) -> tuple[PositionFeatures | None, list[PrecedentRecord]]:
        """The features of a draft's main provision, or None if it is no policy, and its precedents with a direction."""
        matches = search_measures(self._retriever, self.catalog, text)
        analysis = self._analyzer.analyze_question(text, matches, np.zeros(len(self._history.bioguides)), None)
        directions = analysis.classify_directions(predict_positions(analysis.features).orientations)
        related = zip(*analysis.select_related(directions), strict=True)
        records = [describe_precedent(precedent.measure, direction) for precedent, direction in related if direction]
        return analysis.features if records or analysis.reading.p_policy >= 0.5 else None, records

    @property
    def _analyzer(self) -> ProposalAnalyzer:
        return ProposalAnalyzer(self._retriever, self._history, self.catalog, self._read_proposal)

    def _expand_bill_number(self, citation: str) -> str:
        """Replace "H.R. 1" by the description of that bill in the as-of date's Congress, if it is on file."""
        parsed, snapshot = parse_bill_id(citation), self._retriever.snapshot
        bill_id = f"{congresses.get_congress(snapshot.as_of)}-{parsed and parsed[1]}"
        if not self.catalog.has_bill(bill_id) or (text := snapshot.find_bill_text(bill_id)) is None:
            return citation
        measure = self.catalog.find_measure(bill_id, text.text)
        return f"{'the' if measure.name else 'a bill'} {measure.description}" if measure.purpose else citation

    def _sum_directions(self, quotes: Mapping[str, Sequence[Quote]]) -> np.ndarray:
        directions = np.zeros(len(self._history.bioguides))
        for bioguide, member_quotes in quotes.items():
            if (member := self._history.member_index.get(bioguide)) is not None:
                directions[member] = np.sign(sum(quote.direction for quote in member_quotes))
        return directions

    def _compute_side_shares(self, forecast: Mapping[str, float], own: Precedent) -> np.ndarray | None:
        """(2,): each side's share of yeas on the bill itself, from `forecast` or else from its last roll call."""
        if not forecast:
            return None if own.side_votes is None else (own.side_votes + 1) / 2
        members = [self._history.member_index[bioguide] for bioguide in forecast]
        sides = self._history.get_affiliations(self._retriever.snapshot.as_of)[0][members]
        return np.bincount(sides, list(forecast.values()), 2) / np.bincount(sides, minlength=2).clip(min=1)

    def _select_members(self, p_yes: np.ndarray, bioguides: Sequence[str]) -> dict[str, float | None]:
        """A member whose first term has not started gets 0.5."""
        index = self._history.member_index
        return {bioguide: float(p_yes[index[bioguide]]) if bioguide in index else 0.5 for bioguide in bioguides}

    def _build_estimate(
        self,
        precedents: Sequence[Precedent],
        directions: Sequence[int],
        p_yes: Mapping[str, float | None],
        quotes: Mapping[str, Sequence[Quote]],
        forecast_members: Container[str] = (),
    ) -> Estimate:
        positions = {}
        for bioguide, probability in p_yes.items():
            facts = list_facts(self._history.member_index.get(bioguide, -1), precedents, directions)
            statements = [
                BasisItem(quote.date, quote.kind, quote.text, quote.url, quote.direction, context=quote.context)
                for quote in quotes.get(bioguide, ())
            ]
            positions[bioguide] = build_position(probability, facts + statements, bioguide in forecast_members)
        records = [
            describe_precedent(precedent.measure, direction)
            for precedent, direction in zip(precedents, directions, strict=True)
            if precedent.measure.bills or precedent.measure.rollcalls
        ]
        is_unsupported = None not in p_yes.values() and not any(directions)
        notes = ["No bill or amendment that clearly agrees with this or goes against it was found."] * is_unsupported
        return Estimate(positions, records[:_MAX_LISTED_PRECEDENTS], notes)
