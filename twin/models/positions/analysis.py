"""Judge which way each measure that a search found points on a proposal, and build the model's features from that."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from agents.reading.interface import Reading, Verdict
from twin.models.datasets.votes import VoteHistory
from twin.models.evidence.quotes.directions import DirectionClassifier
from twin.models.evidence.retriever import Retriever
from twin.models.positions.features import FeatureBuilder, PositionFeatures
from twin.models.positions.measures import Measure, MeasureCatalog
from twin.models.positions.precedent_search import MeasureMatch, compute_rollcall_similarities
from twin.models.positions.precedents import Precedent, load_precedents
from twin.models.positions.proposal import format_reader_question
from twin.models.positions.read_selection import list_member_groups, select_read_indices

ReadFunction = Callable[[str, list[str]], Reading]
"""(proposal, descriptions of measures) -> the reading."""

_MIN_UNREAD_SIMILARITY = 0.75
_MIN_RELEVANCE, _MIN_ORIENTATION = 0.6, 0.6
_MAX_RULED_COUNT, _MIN_RULED_SIMILARITY, _RULED_SIMILARITY = 3, 0.45, 0.85
_RULED_VERDICTS = {1: Verdict(0.97, 0.01), -1: Verdict(0.01, 0.97)}
_MIN_PARTY_CONTRAST, _MIN_LEAN_CONTRAST = 0.3, 1.2
_MIN_VERDICT_MARGIN, _MIN_DECISIVE_MARGIN = 0.2, 0.4
_MAX_REREAD_COUNT, _MIN_REREAD_MEMBER_COUNT = 2, 20
_MIN_SPEAKER_COUNT, _MIN_SPEAKER_AGREEMENT, _STATED_PARTY_SCORE = 5, 0.6, 0.6
_NO_READING = Reading((0, 0), 1, [])


@dataclass(frozen=True)
class Analysis:
    """`reading.verdicts` covers the leading `precedents`, of which the first `known_count` needed no reader."""

    precedents: list[Precedent]
    reading: Reading
    features: PositionFeatures
    known_count: int

    @property
    def party_agreements(self) -> np.ndarray:
        """(verdict_count,): 1 where the verdict on a related one-party measure fits the reader's party estimate, -1
        where the two conflict, and otherwise 0.
        """
        party_contrast, lean_contrasts = self.features.party_scores @ (1, -1), self.features.leans @ (1, -1)
        is_comparable = (np.abs(lean_contrasts) >= _MIN_LEAN_CONTRAST) & (self.features.relevance >= _MIN_RELEVANCE)
        is_comparable &= abs(party_contrast) >= _MIN_PARTY_CONTRAST
        agreements = is_comparable * np.sign(party_contrast * lean_contrasts * self._verdict_margins)
        # Where both parties are in favor, either one's measure can agree with the proposal.
        backer_scores = self.features.party_scores[self.features.leans.argmax(axis=1)]
        return np.where(backer_scores * self._verdict_margins > 0, agreements.clip(min=0), agreements)

    @property
    def _verdict_margins(self) -> np.ndarray:
        """(verdict_count,): from -1 to 1, the direction of each measure if it is related."""
        verdicts = self.reading.verdicts
        return np.array([(v.p_agrees - v.p_opposes) / max(v.p_agrees + v.p_opposes, 1e-6) for v in verdicts])

    @property
    def is_undecided(self) -> np.ndarray:
        """(verdict_count,): whether the reader finds the measure related, but hardly prefers one direction."""
        return (self.features.relevance >= _MIN_RELEVANCE) & (np.abs(self._verdict_margins) < _MIN_DECISIVE_MARGIN)

    def classify_directions(self, orientations: np.ndarray) -> np.ndarray:
        """(precedent_count,): 1 or -1, 0 where only the subject is certain, and NaN for another subject."""
        directions = np.sign(orientations) * (np.abs(orientations) >= _MIN_ORIENTATION)
        # Who backed a precedent can confirm the reader's verdict or cancel it, but not reverse it.
        directions[directions * self._verdict_margins < _MIN_VERDICT_MARGIN] = 0
        directions[self.features.relevance < _MIN_RELEVANCE] = np.nan
        return np.append(directions, np.zeros(len(self.precedents) - len(directions)))

    def select_related(self, directions: np.ndarray) -> tuple[list[Precedent], list[int]]:
        """The precedents on the subject with their directions: the judged ones by relevance, then the others."""
        order = np.argsort(-self.features.relevance, kind="stable").tolist()
        indices = [i for i in (*order, *range(len(order), len(directions))) if not np.isnan(directions[i])]
        return [self.precedents[index] for index in indices], directions[indices].astype(int).tolist()


@dataclass(frozen=True)
class ProposalAnalyzer:
    retriever: Retriever
    history: VoteHistory
    catalog: MeasureCatalog
    read_proposal: ReadFunction | None

    def analyze_question(
        self,
        text: str,
        matches: Sequence[MeasureMatch],
        statement_directions: np.ndarray,
        classifier: DirectionClassifier | None,
    ) -> Analysis:
        """A measure whose own title plainly answers `text`, by the rules of `classifier`, is not read."""
        ruled = {
            index: _RULED_VERDICTS[direction]
            for index, match in enumerate(matches)
            if classifier and match.similarity >= _MIN_RULED_SIMILARITY
            if (direction := _classify_title(classifier, text, match.measure))
        }
        ruled = dict(list(ruled.items())[:_MAX_RULED_COUNT])
        matches = [
            replace(match, similarity=max(match.similarity, _RULED_SIMILARITY)) if index in ruled else match
            for index, match in enumerate(matches)
        ]
        return self._analyze_proposal(text, matches, ruled, statement_directions, self.read_proposal)

    def analyze_bill(self, text: str, matches: Sequence[MeasureMatch], own: Measure) -> Analysis:
        """`own` is the measure that `text` describes, and becomes the first precedent."""
        no_statements, read_proposal = np.zeros(len(self.history.bioguides)), self.read_proposal
        matches = [MeasureMatch(own, 1), *matches]
        return self._analyze_proposal(
            text, matches, {0: Verdict(1, 0)}, no_statements, read_proposal if own.purpose else None
        )

    def _analyze_proposal(
        self,
        text: str,
        matches: Sequence[MeasureMatch],
        known_verdicts: dict[int, Verdict],
        statement_directions: np.ndarray,
        read_proposal: ReadFunction | None,
    ) -> Analysis:
        """`known_verdicts` is keyed by index in `matches`."""
        snapshot = self.retriever.snapshot
        candidates = load_precedents(snapshot, self.history, matches)
        groups = list_member_groups(self.history, snapshot.as_of)
        read = select_read_indices(matches, candidates, groups, list(known_verdicts)) if read_proposal else []
        judged = [*known_verdicts, *read]
        unread = [
            i for i, match in enumerate(matches) if match.similarity >= _MIN_UNREAD_SIMILARITY and i not in judged
        ]
        precedents = [candidates[index] for index in judged + unread]
        builder = FeatureBuilder(self.history, snapshot.as_of)
        similarities = compute_rollcall_similarities(self.retriever, self.catalog, text)

        def build_analysis(reading: Reading) -> Analysis:
            features = builder.build_features(reading, precedents[: len(judged)], similarities, statement_directions)
            return Analysis(precedents, reading, features, len(known_verdicts))

        descriptions = [matches[index].measure.description for index in read]
        question = format_reader_question(text, descriptions)
        reading = read_proposal(question, descriptions) if read_proposal else _NO_READING
        party_scores = correct_party_scores(reading.party_scores, statement_directions, groups)
        reading = replace(reading, party_scores=party_scores)
        analysis = build_analysis(replace(reading, verdicts=[*known_verdicts.values(), *reading.verdicts]))
        if read_proposal and (verdicts := _reread_conflicts(analysis, question, read_proposal)):
            return build_analysis(replace(reading, verdicts=verdicts))
        return analysis


def correct_party_scores(
    party_scores: tuple[float, float], statement_directions: np.ndarray, groups: np.ndarray
) -> tuple[float, float]:
    """Replace `party_scores` if the sides' own statements plainly divide them in a way that the reader missed.

    Only a subject's advocates speak on it, so statements tell which side is in favor, but not by how much.
    """
    directions = [
        statement_directions[(groups >= 0) & (groups % 2 == side) & (statement_directions != 0)] for side in (0, 1)
    ]
    if min(map(len, directions)) < _MIN_SPEAKER_COUNT:
        return party_scores
    sign = float(np.sign(directions[0].mean()))
    is_divided = min(sign * directions[0].mean(), -sign * directions[1].mean()) >= _MIN_SPEAKER_AGREEMENT
    is_missed = sign * (party_scores[0] - party_scores[1]) < _MIN_PARTY_CONTRAST
    return (sign * _STATED_PARTY_SCORE, -sign * _STATED_PARTY_SCORE) if is_divided and is_missed else party_scores


def _classify_title(classifier: DirectionClassifier, question: str, measure: Measure) -> int:
    """1 or -1 if supporting `measure`, by its name or its purpose, plainly answers `question`; otherwise 0."""
    name = re.sub(r",? (?:of )?\d{4}$", "", measure.name or "")
    # A one-word name, as in "ICE Act", is often an acronym for something else.
    is_descriptive = name in question or len(name.split()) > 2
    if name and is_descriptive and (direction := classifier.classify_title(f"I support the {name}.")):
        return direction
    return classifier.classify_title(f"I introduced a bill {measure.purpose}.")


def _reread_conflicts(analysis: Analysis, question: str, read_proposal: ReadFunction) -> list[Verdict] | None:
    """Judge again, by its summary, a measure whose verdict is undecided or conflicts with the party estimate.

    A title can hide a measure's direction, which the summary's first sentence states. None without such a measure.
    """
    is_conflict = analysis.party_agreements < 0
    member_counts = np.array([len(p.signatures) + len(p.rollcalls) for p in analysis.precedents[: len(is_conflict)]])
    is_doubtful = is_conflict | (analysis.is_undecided & (member_counts >= _MIN_REREAD_MEMBER_COUNT))
    conflicts = {
        index: description
        for index in np.flatnonzero(is_doubtful).tolist()
        if index >= analysis.known_count and (description := analysis.precedents[index].measure.summary_description)
        if description != analysis.precedents[index].measure.purpose
    }
    if not (indices := list(conflicts)[:_MAX_REREAD_COUNT]):
        return None
    verdicts = list(analysis.reading.verdicts)
    rereading = read_proposal(question, [conflicts[index] for index in indices])
    for index, verdict in zip(indices, rereading.verdicts, strict=True):
        margin, first_margin = (v.p_agrees - v.p_opposes for v in (verdict, verdicts[index]))
        # Without a conflict, the summary can only confirm the title.
        is_confirmed = margin * first_margin > first_margin**2
        if is_confirmed or (is_conflict[index] and abs(margin) >= _MIN_VERDICT_MARGIN):
            verdicts[index] = verdict
    return verdicts
