"""A trained network, with the member states computed from its graph."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import expit

from retrieval.vectors import normalize_rows
from twin.models.datasets.bills import Pairs
from twin.models.datasets.cosponsors import CosponsorDataset, CosponsorProbabilities, Window
from twin.models.rgcn.graph import Nodes
from twin.models.rgcn.losses import NEGATIVE_SAMPLE_RATE, gather_triples
from twin.models.rgcn.network import LayerStates, RgcnNetwork, select_rows

_BATCH_SIZE = 100_000


@dataclass(frozen=True)
class TrainedRgcn:
    """`states` maps a day to the states of `bioguides` in the graph before that day."""

    network: RgcnNetwork
    bioguides: list[str]
    groups: np.ndarray
    """(member_count,): from `compute_groups`, or -1 for a member who was not sitting."""
    states: dict[int, LayerStates]
    cache_key: str = ""
    """Changes with any training input."""

    def get_member_states(self, bioguides: list[str], groups: np.ndarray, day: int) -> LayerStates:
        """A member who is not in the graph gets the mean state of their entry in `groups`."""
        indices = {member: i for i, member in enumerate(self.bioguides)}
        masks = [self.groups == group for group in range(4)]
        means = np.stack([mask if mask.any() else self.groups >= 0 for mask in masks])
        means = torch.from_numpy(means / means.sum(axis=1, keepdims=True).clip(min=1)).float()
        rows = [indices.get(bioguide, len(indices) + group) for bioguide, group in zip(bioguides, groups, strict=True)]
        states = self.states[max(state_day for state_day in self.states if state_day <= day)]
        return [select_rows(torch.cat([layer, means @ layer]), np.array(rows)) for layer in states]

    @torch.no_grad()
    def predict(self, dataset: CosponsorDataset, window: Window, pairs: Pairs) -> CosponsorProbabilities:
        bills, states = np.unique(pairs.bill), self._get_dataset_states(dataset, window.start)
        bill_embeddings = self.network.embed_bills(states, Nodes.from_dataset(dataset, window, bills))
        sign_logits, original_logits = [], []
        for start in range(0, len(pairs), _BATCH_SIZE):
            inputs = gather_triples(dataset, states, bills, bill_embeddings, pairs[start : start + _BATCH_SIZE])
            sign_logits.append(self.network.signing_head(*inputs).numpy() + np.log(NEGATIVE_SAMPLE_RATE))
            original_logits.append(self.network.active_head(*inputs).numpy())
        return CosponsorProbabilities(expit(np.concatenate(sign_logits)), expit(np.concatenate(original_logits)))

    def compute_embeddings(self, dataset: CosponsorDataset, day: int) -> np.ndarray:
        is_known = np.isin(dataset.members.bioguides, self.bioguides)
        embeddings = self._get_dataset_states(dataset, day)[-1].numpy()
        return normalize_rows(embeddings - embeddings[is_known].mean(axis=0)) * is_known[:, None]

    @torch.no_grad()
    def compute_cosines(self, dataset: CosponsorDataset, window: Window, pairs: Pairs) -> tuple[np.ndarray, ...]:
        """The cosine of each pair's member with the bill, and with its sponsor."""
        bills, states = np.unique(pairs.bill), self._get_dataset_states(dataset, window.start)
        bill_embeddings = self.network.embed_bills(states, Nodes.from_dataset(dataset, window, bills))
        member, *others = gather_triples(dataset, states, bills, bill_embeddings, pairs)
        return tuple(torch.cosine_similarity(member, other).numpy() for other in others)

    def _get_dataset_states(self, dataset: CosponsorDataset, day: int) -> LayerStates:
        seats = dataset.members.get_seats(day)
        return self.get_member_states(dataset.members.bioguides, compute_groups(seats.side, seats.is_senate), day)


def compute_groups(side: np.ndarray, is_senate: np.ndarray) -> np.ndarray:
    return 2 * is_senate + (side > 0)
