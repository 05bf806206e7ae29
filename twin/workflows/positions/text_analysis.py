"""Analyze a draft's or an amendment's text with the position model, for the support model."""

from twin.models.datasets.votes import VoteHistory
from twin.models.positions.estimation import PositionEstimator
from twin.models.positions.measures import MeasureCatalog
from twin.models.positions.model import TextAnalysis, compute_logits
from twin.store.cache.codecs import build_nested_codec
from twin.store.queries import legislation
from twin.store.snapshot import Snapshot
from twin.workflows.positions.positions import cache_readings
from twin.workspace.workspace import Workspace

_MAX_PRECEDENT_COUNT = 2


def analyze_text(workspace: Workspace, snapshot: Snapshot, history: VoteHistory, text: str) -> TextAnalysis | None:
    """None with no reader, or if `text` is no policy. For a user's text, `workspace` must be `with_private_text`."""
    if not (reader := workspace.reader):
        return None

    def compute_analysis() -> TextAnalysis | None:
        retriever = workspace.build_retriever(snapshot.as_of, workspace.embedder, False)
        estimator = PositionEstimator(retriever, MeasureCatalog(snapshot, history), cache_readings(workspace, reader))
        features, records = estimator.analyze_text(text)
        descriptions = [(f"{record.text} ({record.date.year})", record.direction) for record in records]
        return TextAnalysis(*compute_logits(features), descriptions[:_MAX_PRECEDENT_COUNT]) if features else None

    checksum = legislation.compute_checksum(snapshot)
    inputs = [text, snapshot.as_of, history.bioguides, reader.model, workspace.embedder.name, checksum]
    namespace = workspace.cache.open_namespace(__name__, build_nested_codec("text analysis", TextAnalysis))
    return namespace.get_or_compute(inputs, compute_analysis)
