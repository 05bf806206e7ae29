"""Fit a reader's probes, and read each tuning case with probes that were fitted without its fold."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from agents.reading.interface import Reading
from agents.reading.kernel_probe import KernelProbe, compute_kernel
from agents.reading.probe_reader import ProbeReader, apply_probes, build_party_prompt, build_verdict_prompt
from benchmarks.positions.cases import FOLD_COUNT, TuningCase, get_measure_id, parse_party_scores, read_labels
from twin.models.positions.proposal import parse_proposal
from twin.store.cache.entries import Cache

_BATCH_SIZE = 60
_RIDGE_PENALTY = 0.4
_VERDICT_TARGETS = {"agrees": (1, 1), "opposes": (1, -1), "unrelated": (-1, 0)}
_Example = tuple[str, Sequence[float], int]
"""(prompt, targets from -1 to 1, fold)."""


def fit_probes(reader: ProbeReader, layer_count: int, cache: Cache, cases: Sequence[TuningCase]) -> list[Reading]:
    """Write the probes to `reader.probe_path`, and return the out-of-fold reading of each of `cases`."""
    probes = []
    for examples, logit_columns in ((_list_party_examples(cases), [2]), (_list_verdict_examples(cases), [0, 1])):
        prompts, targets, folds = zip(*examples, strict=True)
        states = _load_states(reader, layer_count, cache, prompts)
        probes.append(_fit_fold_probes(states, np.array(targets), np.array(folds), logit_columns))
    *fold_probes, (party_probe, verdict_probe) = zip(*probes, strict=True)
    np.savez(reader.probe_path, layer_count, *astuple(party_probe), *astuple(verdict_probe))
    return [
        apply_probes(*fold_probes[case.fold], _load_states(reader, layer_count, cache, prompts))
        for case in cases
        for prompts in [reader.build_prompts(case.proposal, [p.measure.description for p in case.precedents])]
    ]


def _list_party_examples(cases: Sequence[TuningCase]) -> list[_Example]:
    examples = [(case.proposal, (*case.side_answers, 1), case.fold) for case in cases]
    for index, row in enumerate(read_labels("proposals.csv")):
        for proposal, sign in ((parse_proposal(row["proposal"]), 1), (parse_proposal(row["opposite"]), -1)):
            examples.append((proposal.text, (*sign * proposal.sign * parse_party_scores(row), 1), index % FOLD_COUNT))
    examples += [(row["text"], (0, 0, -1), i % FOLD_COUNT) for i, row in enumerate(read_labels("off_topic.csv"))]
    return [(build_party_prompt(text), targets, fold) for text, targets, fold in examples]


def _list_verdict_examples(cases: Sequence[TuningCase]) -> list[_Example]:
    verdicts = {tuple(row.values())[:3]: row["verdict"] for row in read_labels("verdicts.csv")}
    return [
        (build_verdict_prompt(case.proposal, precedent.measure.description), _VERDICT_TARGETS[verdict], case.fold)
        for case in cases
        for precedent in case.precedents
        if (verdict := verdicts.get((*case.key, get_measure_id(precedent.measure))))
    ]


def _fit_fold_probes(
    states: np.ndarray, targets: np.ndarray, folds: np.ndarray, logit_columns: list[int]
) -> list[KernelProbe]:
    """One probe without each fold, then one on all of them. `logit_columns` are calibrated to log-odds."""
    mean, scale = states.mean(axis=0), states.std(axis=0)
    pca = PCA(states.shape[1] // 8, random_state=0).fit((states - mean) / scale)
    projection = (pca.components_ / scale / np.sqrt(pca.explained_variance_.sum())).T.astype(np.float16)
    centers, intercepts = ((states - mean) @ projection).astype(np.float16), targets.mean(axis=0)
    kernel, outputs, probes = compute_kernel(centers, centers), np.zeros(targets.shape), []
    for is_kept in (folds != fold for fold in range(FOLD_COUNT + 1)):
        gram = kernel[is_kept][:, is_kept] + _RIDGE_PENALTY * np.eye(is_kept.sum())
        coefficients = np.linalg.solve(gram, targets[is_kept] - intercepts)
        probes.append(KernelProbe(mean, projection, centers[is_kept], coefficients, intercepts))
        outputs[~is_kept] = probes[-1].predict_outputs(states[~is_kept])
    slopes, offsets = np.ones(len(intercepts)), np.zeros(len(intercepts))
    for column in logit_columns:
        rows = targets[:, column] != 0
        calibration = LogisticRegression(C=100).fit(outputs[rows, column, None], targets[rows, column])
        slopes[column], offsets[column] = calibration.coef_.item(), calibration.intercept_.item()
    return [replace(p, coefficients=p.coefficients * slopes, intercepts=intercepts * slopes + offsets) for p in probes]


def _load_states(reader: ProbeReader, layer_count: int, cache: Cache, prompts: Sequence[str]) -> np.ndarray:
    """States are cached as they are computed, since all of them take about an hour of one core."""
    keys = {prompt: f"state\0{reader.model}\0{layer_count}\0{prompt}" for prompt in prompts}
    missing = [prompt for prompt, value in zip(keys, cache.get_many(list(keys.values())), strict=True) if not value]
    for start in range(0, len(missing), _BATCH_SIZE):
        batch = missing[start : start + _BATCH_SIZE]
        states = reader.compute_states(batch, layer_count).astype(np.float16)
        cache.put_many({keys[prompt]: state.tobytes() for prompt, state in zip(batch, states, strict=True)})
    content = b"".join(value or b"" for value in cache.get_many([keys[prompt] for prompt in prompts]))
    return np.frombuffer(content, np.float16).reshape(len(prompts), -1).astype(np.float32)
