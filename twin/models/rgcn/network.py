"""The two-layer RGCN and its heads. The paper's neural baselines are this with parts left out."""

import zlib
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import RGCNConv
from torch_geometric.utils import scatter

from twin.models.rgcn.encoder import HIDDEN_SIZE, DocumentEncoder, TextEncoder
from twin.models.rgcn.graph import BILL_FEATURE_COUNT, MEMBER_FEATURE_COUNT, Graph, Nodes, Relation

EMBEDDING_SIZE = 64
LayerStates = list[Tensor]
"""Member states before the first layer and after each layer. The last are the embeddings."""


@dataclass(frozen=True)
class NetworkConfig:
    """The weights are those of the auxiliary losses. The active-or-passive loss has weight 0.8."""

    text: Literal["encoder", "static", "none"] = "encoder"
    metadata: bool = True
    graph: Literal["rgcn", "gcn", "none"] = "rgcn"
    authorship_weight: float = 0.1
    citation_weight: float = 0.1
    signing_weight: float = 0.8


class PredictionHead(nn.Module):
    """A feed-forward network from a member's embedding, `other_count` more and optional features to a logit."""

    def __init__(self, other_count: int, feature_count: int = 0, layer_count: int = 1) -> None:
        super().__init__()
        widths = [(1 + 2 * other_count) * EMBEDDING_SIZE + feature_count, *[EMBEDDING_SIZE] * layer_count]
        hidden = [(nn.Linear(width, EMBEDDING_SIZE), nn.ReLU(), nn.Dropout(0.2)) for width in widths[:-1]]
        self.layers = nn.Sequential(*sum(hidden, ()), nn.Linear(EMBEDDING_SIZE, 1))

    def forward(self, member: Tensor, *others: Tensor, features: Tensor | None = None) -> Tensor:
        parts = [member, *others, *(member * other for other in others)]
        return self.layers(torch.cat(parts if features is None else [*parts, features], dim=1))[:, 0]


class RgcnNetwork(nn.Module):
    def __init__(self, config: NetworkConfig, text_encoder: TextEncoder, member_count: int) -> None:
        super().__init__()
        self.config, self.text_encoder = config, text_encoder
        self.bill_encoder = DocumentEncoder(text_encoder.dimension, config.text == "encoder")
        self.speech_encoder = DocumentEncoder(text_encoder.dimension, config.text == "encoder")
        self.bill_projection = nn.Linear(BILL_FEATURE_COUNT, HIDDEN_SIZE)
        self.member_projection = nn.Linear(MEMBER_FEATURE_COUNT, HIDDEN_SIZE)
        self.member_embeddings = nn.Parameter(torch.randn(member_count, HIDDEN_SIZE) * 0.1)
        # Each relation has its inverse, so that messages pass both ways.
        relation_count = 2 * len(Relation) if config.graph == "rgcn" else 1
        self.first_layer = RGCNConv(HIDDEN_SIZE, HIDDEN_SIZE, relation_count)
        self.second_layer = RGCNConv(HIDDEN_SIZE, EMBEDDING_SIZE, relation_count)
        self.active_head, self.signing_head = PredictionHead(2), PredictionHead(2)
        self.authorship_head, self.citation_head = PredictionHead(1), PredictionHead(1)

    def embed_members(self, graph: Graph, bills: Nodes, speeches: Nodes) -> LayerStates:
        member_inputs = self.member_projection(torch.from_numpy(graph.member_features)) + self.member_embeddings
        member_inputs, member_count = member_inputs * self.config.metadata, len(member_inputs)
        if self.config.text == "none":
            member_inputs, speeches = self.member_embeddings * 5, graph.build_speech_nodes(np.empty(0, int))
        if self.config.graph == "none":
            speakers = torch.from_numpy(speeches.edges[0])
            member_inputs = member_inputs + scatter(self._encode_speeches(speeches), speakers, 0, member_count, "mean")
            return self._apply_layers([member_inputs, member_inputs], member_inputs, np.empty((3, 0), np.int64))
        citation_edges = np.vstack([graph.citations, np.full(graph.citations.shape[1], Relation.CITATION)])
        offsets = [[0], [member_count], [0]], [[0], [member_count + len(bills.texts)], [0]]
        edges = np.hstack([citation_edges, bills.edges + offsets[0], speeches.edges + offsets[1]])
        edges = np.hstack([edges, edges[[1, 0, 2]] + [[0], [0], [len(Relation)]]])
        nodes = torch.cat([member_inputs, self._encode_bills(bills), self._encode_speeches(speeches)])
        hidden = self._apply_activation(self.first_layer(nodes, *self._convert_edges(edges)))
        member_edges = self._convert_edges(edges[:, edges[1] < member_count])
        return [member_inputs, hidden[:member_count], self.second_layer((hidden, hidden[:member_count]), *member_edges)]

    def embed_bills(self, states: LayerStates, bills: Nodes) -> Tensor:
        """Bill embeddings, with messages from the signers to the bills only."""
        edges = bills.edges[:, :0] if self.config.graph == "none" else bills.edges
        return self._apply_layers(states, self._encode_bills(bills), edges)[-1]

    def embed_speeches(self, states: LayerStates, speeches: Nodes) -> Tensor:
        """Embeddings from the text alone, because the edge to the speaker would leak the label."""
        return self._apply_layers(states, self._encode_speeches(speeches), speeches.edges[:, :0])[-1]

    def _apply_layers(self, states: LayerStates, nodes: Tensor, edges: np.ndarray) -> LayerStates:
        hidden = self._apply_activation(self.first_layer((states[0], nodes), *self._convert_edges(edges)))
        return [nodes, hidden, self.second_layer((states[1], hidden), *self._convert_edges(edges))]

    def _encode_bills(self, bills: Nodes) -> Tensor:
        projected = self.bill_projection(torch.from_numpy(bills.features))
        if self.config.text == "none":
            return projected + torch.from_numpy(_build_random_vectors(bills.texts))
        return projected + self.bill_encoder(self.text_encoder, bills.texts)

    def _encode_speeches(self, speeches: Nodes) -> Tensor:
        return self.speech_encoder(self.text_encoder, speeches.texts)

    def _convert_edges(self, edges: np.ndarray) -> tuple[Tensor, Tensor]:
        relations = edges[2] * (self.config.graph == "rgcn")
        return torch.from_numpy(edges[:2].copy()), torch.from_numpy(relations)

    def _apply_activation(self, nodes: Tensor) -> Tensor:
        return nn.functional.dropout(nodes.relu(), 0.1, self.training)


def select_rows(matrix: Tensor, indices: np.ndarray) -> Tensor:
    """Unlike indexing, this sums its gradients in a fixed order."""
    return matrix.index_select(0, torch.from_numpy(indices.astype(np.int64)))


def _build_random_vectors(texts: list[str]) -> np.ndarray:
    vectors = np.random.default_rng(0).normal(0, 0.1, (1024, HIDDEN_SIZE)).astype(np.float32)
    return vectors[[zlib.crc32(text.encode()) % len(vectors) for text in texts]]
