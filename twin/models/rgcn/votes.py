"""The vote head: a feed-forward network on the embeddings of a member and a bill."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from retrieval.embedder import Embedder
from twin.models.datasets.bills import Pairs
from twin.models.datasets.cosponsors import BILL_TYPES, WINDOW_DAYS, TooFewSignaturesError, get_quarter_start
from twin.models.datasets.party_line import predict_party_lines
from twin.models.forecast.interface import Forecaster
from twin.models.forecast.swings import build_swing_scenarios, condition_on_votes
from twin.models.forecast.whip.context import MotionContext
from twin.models.forecast.whip.sources import FeatureSources
from twin.models.procedure.motions import VOTE_TYPES
from twin.models.rgcn import text_encoders
from twin.models.rgcn.checkpoints import Checkpoint
from twin.models.rgcn.graph import SPAN_DAYS, Nodes
from twin.models.rgcn.network import LayerStates, NetworkConfig, PredictionHead, select_rows
from twin.models.rgcn.trained import TrainedRgcn, compute_groups
from twin.models.rgcn.training import RgcnTrainer
from twin.progress import ProgressCallback
from twin.store.cache.entries import Cache
from twin.store.queries import legislation

_FEATURE_COUNT = len(VOTE_TYPES) + 5
_MIN_ROLLCALLS = 20
_STEPS, _BATCH_SIZE, _LEARNING_RATE, _WEIGHT_DECAY = 400, 1024, 2e-3, 0.1
_NOISE_SCALE, _EVIDENCE_WEIGHT = 1, 0.5


class RgcnVoteModel:
    """The network and the head are trained as of the start of each quarter."""

    def __init__(
        self, sources: FeatureSources, embedder: Embedder, cache: Cache, seed: int, progress: ProgressCallback
    ) -> None:
        self._sources, self._cache, self._seed, self._progress = sources, cache, seed, progress
        self._text_encoder = text_encoders.build_frozen_encoder(embedder, progress)
        self._get_fitted = lru_cache(1)(self._fit_head)

    def build_forecaster(self, context: MotionContext) -> Forecaster:
        if fitted := self._get_fitted(get_quarter_start(context.motion.day)):
            trained, head = fitted
            with torch.no_grad():
                members, bill, features = _build_inputs(trained, context)
                p_yea = head(members, bill.expand_as(members), features=features).sigmoid().numpy()
        else:
            p_yea = np.where(predict_party_lines(context), 0.92, 0.25)[context.seats.sides]
        distribution = build_swing_scenarios(p_yea.astype(float), context.seats.sides)
        return lambda known_positions: condition_on_votes(distribution, known_positions, _EVIDENCE_WEIGHT)

    def list_caveats(self, context: MotionContext) -> list[str]:
        if self._get_fitted(day := get_quarter_start(context.motion.day)):
            return []
        return [
            f"Too few votes or cosponsorships come before {day} to train the RGCN, so this is"
            " only the party line. Load the Congress before with `twin update --congress N`."
        ]

    def _fit_head(self, day: date) -> tuple[TrainedRgcn, PredictionHead] | None:
        history, snapshot = self._sources.history, self._sources.snapshot.rewind_to(day)
        age_days = day.toordinal() - history.days[history.whole_bill_rows]
        rollcalls = history.whole_bill_rows[(age_days > 0) & (age_days <= SPAN_DAYS)].tolist()
        if len(rollcalls) < _MIN_ROLLCALLS:
            return None
        trainer = RgcnTrainer(snapshot, self._cache, self._progress)
        try:
            trained = trainer.train_network(f"the RGCN as of {day}", NetworkConfig(), self._text_encoder, self._seed)
        except TooFewSignaturesError:
            return None
        key = f"votes {trained.cache_key} {legislation.compute_checksum(snapshot)}"
        checkpoint = Checkpoint(self._cache, __name__, key)
        with torch.random.fork_rng([]):
            torch.manual_seed(self._seed)
            head = PredictionHead(1, _FEATURE_COUNT, layer_count=2)
            if state := checkpoint.load_state():
                head.load_state_dict(state)
            else:
                _train_head(head, *self._build_examples(trained, rollcalls))
                checkpoint.save_state(head.state_dict())
        return trained, head.eval()

    @torch.no_grad()
    def _build_examples(self, trained: TrainedRgcn, rollcalls: Sequence[int]) -> list[Tensor]:
        """Each bill is embedded with the text and signers that it had on its roll call's day."""
        history, examples = self._sources.history, []
        for row in rollcalls:
            context = MotionContext(self._sources, history.build_motion(row), history.get_seats(row))
            votes = torch.from_numpy(history.votes[row, context.seats.members])
            members, bill, features = _build_inputs(trained, context)
            columns = members, bill.expand_as(members), features, (votes > 0).float()
            examples.append([column[votes != 0] for column in columns])
            self._progress("Studying earlier votes", len(examples), len(rollcalls))
        return [torch.cat(column) for column in zip(*examples, strict=True)]


def _build_inputs(trained: TrainedRgcn, context: MotionContext) -> tuple[Tensor, Tensor, Tensor]:
    """The seats' embeddings, the bill's embedding, and (seat_count, _FEATURE_COUNT) features of the motion."""
    bill, seats, motion, sides = (context.bill, context.seats, context.motion, context.affiliations[0])
    is_senate = motion.chamber == "senate"
    groups = compute_groups(sides, np.isin(np.arange(len(sides)), seats.members) == is_senate)
    states: LayerStates = trained.get_member_states(context.history.bioguides, groups, max(trained.states))
    node = Nodes.from_bills(
        [bill.text.strip()],
        np.array([BILL_TYPES.index(bill.bill_type)]),
        np.array([WINDOW_DAYS]),
        np.array([-1 if bill.sponsor is None else bill.sponsor]),
        Pairs(np.zeros(len(bill.cosponsors), int), bill.cosponsors),
        np.isin(bill.cosponsors, bill.original_cosponsors),
    )
    sponsor_alignment = 0 if bill.sponsor is None else np.where(seats.sides == sides[bill.sponsor], 1, -1)
    signer_counts = np.bincount(sides[bill.signers], minlength=2)[seats.sides]
    features = np.broadcast_arrays(
        *(motion.vote_type == vote_type for vote_type in VOTE_TYPES),
        is_senate,
        seats.sides == seats.majority_side,
        sponsor_alignment,
        np.log1p(signer_counts) / 2,
        np.isin(seats.members, bill.signers),
    )
    matrix = torch.from_numpy(3 * np.stack(features, axis=1)).float()
    return select_rows(states[-1], seats.members), trained.network.embed_bills(states, node), matrix


def _train_head(head: PredictionHead, members: Tensor, bills: Tensor, features: Tensor, yeas: Tensor) -> None:
    optimizer = torch.optim.AdamW(head.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.05, _STEPS)
    noise = _NOISE_SCALE * bills.std(dim=0)
    for _ in range(_STEPS):
        batch = torch.randint(len(yeas), (_BATCH_SIZE,))
        # There are few bills, so without noise the head would memorize their votes.
        noisy_bills = bills[batch] + torch.randn(_BATCH_SIZE, bills.shape[1]) * noise
        logits = head(members[batch], noisy_bills, features=features[batch])
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, yeas[batch]).backward()
        optimizer.step()
        schedule.step()
