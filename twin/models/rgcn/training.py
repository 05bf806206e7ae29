"""Train on the first three quarters of a graph's span, with early stopping on the last quarter."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from sklearn.metrics import log_loss

from twin.models.datasets.cosponsors import MIN_SIGNATURES, WINDOW_DAYS, CosponsorDataset, TooFewSignaturesError, Window
from twin.models.rgcn.checkpoints import Checkpoint
from twin.models.rgcn.encoder import TextEncoder, split_chunks
from twin.models.rgcn.graph import SPAN_DAYS, Graph, Nodes, get_span_start
from twin.models.rgcn.losses import compute_joint_loss
from twin.models.rgcn.network import NetworkConfig, RgcnNetwork
from twin.models.rgcn.trained import TrainedRgcn, compute_groups
from twin.progress import ProgressCallback
from twin.store.cache.entries import Cache
from twin.store.queries import cosponsorship
from twin.store.snapshot import Snapshot

MAX_EPOCHS, STEPS_PER_EPOCH = 12, 20
_EARLY_STOPPING_EPOCHS = 4
_LEARNING_RATE, _ENCODER_LEARNING_RATE, _WEIGHT_DECAY = 2e-3, 2e-5, 0.05


@dataclass
class RgcnTrainer:
    """Trains networks on the graph before `snapshot.as_of`, with checkpoints in `cache`."""

    snapshot: Snapshot
    cache: Cache
    progress: ProgressCallback
    include_undated: bool = False

    @cached_property
    def checksum(self) -> str:
        return cosponsorship.compute_checksum(self.snapshot, get_span_start(self.snapshot.as_of), self.include_undated)

    @cached_property
    def dataset(self) -> CosponsorDataset:
        return CosponsorDataset.from_snapshot(self.snapshot, get_span_start(self.snapshot.as_of), self.include_undated)

    @cached_property
    def graph(self) -> Graph:
        return Graph.from_snapshot(self.dataset, self.snapshot)

    def require_both_labels(self) -> None:
        """Raise `TooFewSignaturesError` unless each period has both original and later signatures."""
        for period in split_periods(self.dataset, self.snapshot.as_of.toordinal()):
            if len(set(self.dataset.select_new_signatures(period).original.tolist())) < 2:
                raise TooFewSignaturesError

    def train_network(self, name: str, config: NetworkConfig, text_encoder: TextEncoder, seed: int) -> TrainedRgcn:
        """Resume or reuse a checkpoint if there is one. `name` is for the progress label."""
        key = f"{MAX_EPOCHS} {STEPS_PER_EPOCH} {config} {text_encoder.name} {seed} {self.checksum}"
        checkpoint = Checkpoint(self.cache, __name__, key)
        state = checkpoint.load_state()
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            member_count = len(state.get("bioguides") or self.graph.member_features)
            network = RgcnNetwork(config, text_encoder, member_count)
            if "states" not in state:
                on_progress = partial(self.progress, f"Training {name}")
                state = _run_epochs(network, self.graph, seed, checkpoint, state, on_progress)
        network.load_state_dict(state["best"])
        return TrainedRgcn(network.eval(), state["bioguides"], state["groups"].numpy(), state["states"], key)


def _run_epochs(
    network: RgcnNetwork,
    graph: Graph,
    seed: int,
    checkpoint: Checkpoint,
    state: dict[str, Any],
    on_progress: Callable[[int, int], None],
) -> dict[str, Any]:
    dataset, (training, validation) = graph.dataset, split_periods(graph.dataset, graph.day)
    if network.config.text == "encoder":
        documents = [*map(dataset.get_text, range(len(dataset.bill_ids))), *graph.speeches]
        network.text_encoder.eval()([chunk for document in documents for chunk in split_chunks(document)])
    encoder_parameters = list(network.text_encoder.parameters())
    other_parameters = [weights for name, weights in network.named_parameters() if "text_encoder." not in name]
    parameter_groups = [{"params": other_parameters}, {"params": encoder_parameters, "lr": _ENCODER_LEARNING_RATE}]
    optimizer = torch.optim.AdamW(parameter_groups, _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    if state:
        network.load_state_dict(state["latest"])
        optimizer.load_state_dict(state["optimizer"])
    losses = state.get("losses", [])
    while len(losses) < MAX_EPOCHS and len(losses) - np.argmin(losses or [0]) <= _EARLY_STOPPING_EPOCHS:
        on_progress(len(losses), MAX_EPOCHS)
        rng = np.random.default_rng([seed, len(losses)])
        torch.manual_seed(rng.integers(1 << 31))
        network.train()
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (1 - len(losses) / MAX_EPOCHS)
        for _ in range(STEPS_PER_EPOCH):
            start = int(rng.integers(training.start, training.end))
            window = Window(start, min(start + WINDOW_DAYS, training.end))
            optimizer.zero_grad()
            compute_joint_loss(network, graph, window, rng).backward()
            optimizer.step()
        network.text_encoder.invalidate_cache()
        current_model = _build_trained_model(network, graph, validation.start)
        losses.append(_compute_validation_loss(current_model, dataset, validation))
        best_weights = deepcopy(network.state_dict()) if losses[-1] <= min(losses) else state["best"]
        state = {"latest": network.state_dict(), "optimizer": optimizer.state_dict()}
        checkpoint.save_state(state := state | {"best": best_weights, "losses": losses})
    network.load_state_dict(state["best"])
    network.text_encoder.invalidate_cache()
    trained = _build_trained_model(network, graph, validation.start, graph.day)
    final_state = {"best": state["best"], "losses": losses, "states": trained.states}
    final_state |= {"bioguides": trained.bioguides, "groups": torch.from_numpy(trained.groups)}
    checkpoint.save_state(final_state)
    on_progress(MAX_EPOCHS, MAX_EPOCHS)
    return final_state


def split_periods(dataset: CosponsorDataset, day: int) -> tuple[Window, Window]:
    """The training and validation windows. Earlier days only supply graph edges.

    Raises `TooFewSignaturesError` if either has too few signatures on new bills.
    """
    first_day = int(dataset.introduced_days.min(initial=day))
    # A Congress's first bills come some days after it opens.
    first_day = day - SPAN_DAYS if first_day < day - SPAN_DAYS + 30 else first_day
    split_day = day - (day - first_day) // 4
    periods = Window(first_day + (split_day - first_day) // 10, split_day), Window(split_day, day)
    if any(len(dataset.select_new_signatures(period)) < MIN_SIGNATURES // 4 for period in periods):
        raise TooFewSignaturesError
    return periods


@torch.no_grad()
def _build_trained_model(network: RgcnNetwork, graph: Graph, *days: int) -> TrainedRgcn:
    dataset, speeches, states = (graph.dataset, graph.build_speech_nodes(np.arange(len(graph.speeches))), {})
    for day in days:
        bills = Nodes.from_dataset(dataset, Window(day, day + WINDOW_DAYS), graph.list_bills_before(day))
        states[day] = [layer.clone() for layer in network.eval().embed_members(graph, bills, speeches)]
    seats = dataset.members.get_seats(graph.day - 1)
    groups = np.where(seats.is_sitting, compute_groups(seats.side, seats.is_senate), -1)
    return TrainedRgcn(network, dataset.members.bioguides, groups, states)


def _compute_validation_loss(trained: TrainedRgcn, dataset: CosponsorDataset, window: Window) -> float:
    signatures = dataset.select_new_signatures(window)
    p_original = trained.predict(dataset, window, signatures.pairs).p_original
    weights = np.bincount(signatures.bill)[signatures.bill].clip(min=3) ** -0.5
    return float(log_loss(signatures.original, p_original, sample_weight=weights, labels=[False, True]))
