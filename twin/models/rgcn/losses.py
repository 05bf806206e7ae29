"""The joint loss of one training step, on a sample of the graph as it stood on some day."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from twin.models.datasets.bills import Pairs
from twin.models.datasets.cosponsors import CosponsorDataset, Window
from twin.models.rgcn.graph import Graph, Nodes
from twin.models.rgcn.network import LayerStates, RgcnNetwork, select_rows

NEGATIVE_SAMPLE_RATE = 0.03
"""The fraction of non-signers sampled in each step."""
_ACTIVE_LOSS_WEIGHT = 0.8
_GRAPH_BILL_COUNT, _GRAPH_SPEECH_COUNT = 2000, 1200
_NEW_BILL_COUNT, _OLD_BILL_COUNT, _AUXILIARY_BATCH_SIZE = 400, 100, 256


def compute_joint_loss(network: RgcnNetwork, graph: Graph, window: Window, rng: np.random.Generator) -> Tensor:
    """The graph excludes the predicted signatures, whose relations would leak their labels."""
    dataset, config = graph.dataset, network.config
    graph_bills = np.sort(rng.permutation(graph.list_bills_before(window.start))[:_GRAPH_BILL_COUNT])
    speeches = graph.build_speech_nodes(rng.permutation(len(graph.speeches))[:_GRAPH_SPEECH_COUNT])
    states = network.embed_members(graph, Nodes.from_dataset(dataset, window, graph_bills), speeches)

    new_bills, old_bills = map(rng.permutation, dataset.list_open_bills(window))
    bills = np.union1d(new_bills[:_NEW_BILL_COUNT], old_bills[: _OLD_BILL_COUNT if config.signing_weight else 0])
    embeddings = network.embed_bills(states, Nodes.from_dataset(dataset, window, bills))
    signatures = dataset.select_new_signatures(window)
    signatures = signatures[np.isin(signatures.bill, bills)]
    cosponsor_counts = np.bincount(signatures.bill)[signatures.bill]
    logits = network.active_head(*gather_triples(dataset, states, bills, embeddings, signatures))
    loss = _ACTIVE_LOSS_WEIGHT * _compute_cross_entropy(
        logits, signatures.original, cosponsor_counts.clip(min=3) ** -0.5
    )
    if config.signing_weight:
        pairs = dataset.build_candidates(window, bills)
        is_signed = np.isin(pairs.keys, dataset.select_window_signatures(window).keys)
        is_sampled = is_signed | (rng.random(len(pairs)) < NEGATIVE_SAMPLE_RATE)
        logits = network.signing_head(*gather_triples(dataset, states, bills, embeddings, pairs[is_sampled]))
        loss = loss + config.signing_weight * _compute_cross_entropy(logits, is_signed[is_sampled])
    if config.authorship_weight and graph.speeches:
        loss = loss + config.authorship_weight * _compute_authorship_loss(network, graph, states, rng)
    if config.citation_weight and graph.citations.size:
        loss = loss + config.citation_weight * _compute_citation_loss(network, graph, states, rng)
    return loss


def gather_triples(
    dataset: CosponsorDataset, states: LayerStates, bills: np.ndarray, embeddings: Tensor, pairs: Pairs
) -> tuple[Tensor, Tensor, Tensor]:
    """The embeddings of each pair's member, bill and sponsor. `embeddings` has a row for each of `bills`."""
    bill_embeddings = select_rows(embeddings, np.searchsorted(bills, pairs.bill))
    return (
        select_rows(states[-1], pairs.member),
        bill_embeddings,
        select_rows(states[-1], dataset.sponsors[pairs.bill]),
    )


def _compute_authorship_loss(
    network: RgcnNetwork, graph: Graph, states: LayerStates, rng: np.random.Generator
) -> Tensor:
    speeches = rng.integers(len(graph.speeches), size=_AUXILIARY_BATCH_SIZE)
    members = _sample_negatives(graph.speakers[speeches], rng)
    embeddings = network.embed_speeches(states, graph.build_speech_nodes(speeches))
    logits = network.authorship_head(select_rows(states[-1], members), embeddings)
    return _compute_cross_entropy(logits, members == graph.speakers[speeches])


def _compute_citation_loss(network: RgcnNetwork, graph: Graph, states: LayerStates, rng: np.random.Generator) -> Tensor:
    citing, cited = rng.choice(graph.citations, _AUXILIARY_BATCH_SIZE, axis=1)
    cited = _sample_negatives(cited, rng)
    logits = network.citation_head(select_rows(states[-1], citing), select_rows(states[-1], cited))
    return _compute_cross_entropy(logits, np.isin(Pairs(citing, cited).keys, Pairs(*graph.citations).keys))


def _sample_negatives(members: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.where(rng.random(len(members)) < 0.5, members, rng.permutation(members))


def _compute_cross_entropy(logits: Tensor, labels: np.ndarray, weights: np.ndarray | None = None) -> Tensor:
    weights = np.ones(len(labels)) if weights is None else weights
    normalized_weights = torch.from_numpy(weights / max(weights.sum(), 1e-9)).float()
    return binary_cross_entropy_with_logits(
        logits, torch.from_numpy(labels).float(), normalized_weights, reduction="sum"
    )
