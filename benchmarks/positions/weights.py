"""Fit the position model's weights to the real votes of the tuning cases, and score them out of fold."""

import json
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy, cross_entropy

from agents.reading.interface import Reading
from benchmarks.positions.cases import TuningCase
from benchmarks.positions.scoring import score_answers
from twin.models.datasets.votes import VoteHistory
from twin.models.positions.features import SCENARIO_SHARES, FeatureBuilder, compute_shape_kernel
from twin.models.positions.model import WEIGHTS_PATH

# The tuning cases have few statements, so this weight is the log-odds of the direction rules' measured precision.
_STATEMENT_WEIGHT = 2.5
_SCENARIO_LOSS_WEIGHT, _PENALTY = 0.1, 1e-4
_MAX_VOTERS = 441


def fit_weights(history: VoteHistory, cases: Sequence[TuningCase], readings: Sequence[Reading]) -> dict[str, float]:
    """Write the weights, and return the scores of weights that were fitted on the other half of the folds."""
    scenario_rows, member_rows = [], []
    answers, sides = np.zeros((2, len(cases), _MAX_VOTERS), np.float32)
    for index, (case, reading) in enumerate(zip(cases, readings, strict=True)):
        voters, no_statements = case.answers.nonzero()[0], np.zeros(len(case.answers))
        builder = FeatureBuilder(history, case.day)
        features = builder.build_features(reading, case.precedents, case.rollcall_similarities, no_statements)
        padding = (0, 0), (0, _MAX_VOTERS - len(voters)), (0, 0)
        scenario_rows.append(features.scenario)
        member_rows.append(np.pad(features.member[:, voters, :-1], padding).astype(np.float32))
        answers[index, : len(voters)] = case.answers[voters]
        sides[index, : len(voters)] = history.get_affiliations(case.day)[0][voters]
    targets = compute_shape_kernel(np.array([case.side_answers for case in cases])).T ** 4
    arrays = np.array(scenario_rows), np.array(member_rows), answers, targets / targets.sum(axis=1, keepdims=True)
    tensors = [torch.as_tensor(array, dtype=torch.float32) for array in arrays]

    p_yes, halves = np.zeros(answers.shape), np.array([case.fold % 2 for case in cases])
    for half in (0, 1):
        weights = _minimize_loss(*(tensor[halves != half] for tensor in tensors))
        p_yes[halves == half] = _predict_answers(*weights, *(tensor[halves == half] for tensor in tensors[:2]))
    scenario_weights, member_weights = (
        weights.double().round(decimals=3).tolist() for weights in _minimize_loss(*tensors)
    )
    WEIGHTS_PATH.write_text(
        json.dumps({"scenario": scenario_weights, "member": [*member_weights, _STATEMENT_WEIGHT]}) + "\n"
    )
    return score_answers(p_yes, answers, sides)


def _predict_answers(
    scenario_weights: torch.Tensor, member_weights: torch.Tensor, scenario: torch.Tensor, member: torch.Tensor
) -> torch.Tensor:
    return ((scenario @ scenario_weights).softmax(1)[:, None] @ (member @ member_weights).sigmoid())[:, 0]


def _minimize_loss(
    scenario: torch.Tensor, member: torch.Tensor, answers: torch.Tensor, targets: torch.Tensor
) -> list[torch.Tensor]:
    """The loss is that of the votes, of the true scenario, of the votes within it, and of unvoted cases' shares."""
    weights = [torch.zeros(tensor.shape[-1], requires_grad=True) for tensor in (scenario, member)]
    optimizer = torch.optim.LBFGS(weights, max_iter=50, line_search_fn="strong_wolfe")
    true_scenario = member[torch.arange(len(member)), targets.argmax(1)]

    shares, is_unvoted = torch.as_tensor(SCENARIO_SHARES), ~answers.any(1)

    def compute_loss() -> torch.Tensor:
        optimizer.zero_grad()
        p_yes = torch.stack([_predict_answers(*weights, scenario, member), (true_scenario @ weights[1]).sigmoid()])
        vote_loss = -(0.5 + answers * (p_yes - 0.5)).clamp(min=1e-6).log().sum() / answers.abs().sum()
        scenario_loss = cross_entropy(scenario @ weights[0], targets)
        p_shares = (scenario[is_unvoted] @ weights[0]).softmax(1) @ shares
        share_loss = binary_cross_entropy(p_shares, targets[is_unvoted] @ shares) * is_unvoted.float().mean()
        loss = (
            vote_loss
            + share_loss
            + _SCENARIO_LOSS_WEIGHT * scenario_loss
            + _PENALTY * torch.cat(weights).square().sum()
        )
        loss.backward()
        return loss

    optimizer.step(compute_loss)
    return [weight.detach() for weight in weights]
