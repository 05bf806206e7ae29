"""Sample one answer's tokens from logits."""

import numpy as np

from agents.engines.decoders.interface import NUCLEUS_TOKEN_COUNT, DecodingTask

_BLOCK_SIZE = 256
_MIN_EXPONENT = -60


class Sampler:
    """Has its own random stream, so an answer does not depend on the other rows of its batch."""

    def __init__(self, task: DecodingTask) -> None:
        self.task, self.token_ids, self.is_finished = task, list[int](), False
        self._random = np.random.default_rng(task.request.seed)
        self._stop_ids = np.array(task.stop_ids)

    def sample_token(self, logits: np.ndarray) -> None:
        """Append a token to `token_ids`, or finish at a stop token. Overwrites `logits`."""
        prompt = self.task.request.prompt
        logits[self._find_repeating_ids()] = -np.inf
        if len(self.token_ids) < self.task.min_tokens:
            logits[self._stop_ids] = -np.inf
        token_id = sample_index(logits, prompt.temperature, prompt.top_p, self._random.random())
        if not (is_stop := token_id in self._stop_ids):
            self.token_ids.append(token_id)
        self.is_finished = is_stop or len(self.token_ids) >= prompt.max_tokens

    def _find_repeating_ids(self) -> list[int]:
        ids, length = self.token_ids, self.task.no_repeat_ngram_size - 1
        ends = range(length, len(ids)) if length > 0 else ()
        return [ids[end] for end in ends if ids[end - length : end] == ids[-length:]]


def sample_index(logits: np.ndarray, temperature: float, top_p: float, quantile: float) -> int:
    """The index at `quantile`, in [0, 1), of the distribution that `logits` and the settings define."""
    if temperature == 0:
        return int(logits.argmax())
    if top_p < 1:
        threshold = np.partition(logits, -NUCLEUS_TOKEN_COUNT)[-NUCLEUS_TOKEN_COUNT]
        candidates = np.flatnonzero(logits >= threshold)
        candidates = candidates[np.argsort(-logits[candidates], kind="stable")]
        totals = _compute_weights(logits[candidates], temperature).cumsum()
        return int(candidates[_find_quantile(totals[: totals.searchsorted(top_p * totals[-1]) + 1], quantile)[0]])
    # A cumulative sum is not vectorized, so the block is selected first and then the index within it.
    weights = _compute_weights(logits, temperature)
    block, quantile = _find_quantile(np.add.reduceat(weights, range(0, len(weights), _BLOCK_SIZE)).cumsum(), quantile)
    start = block * _BLOCK_SIZE
    return start + _find_quantile(weights[start : start + _BLOCK_SIZE].cumsum(), quantile)[0]


def _compute_weights(logits: np.ndarray, temperature: float) -> np.ndarray:
    """A weight that would be denormal is 0, since denormals make `exp` and the sums many times slower."""
    exponents = (logits - logits.max()) / temperature
    return np.exp(exponents.clip(min=_MIN_EXPONENT)) * (exponents > _MIN_EXPONENT)


def _find_quantile(totals: np.ndarray, quantile: float) -> tuple[int, float]:
    """The index of the interval of the cumulative weights `totals` that holds `quantile`, and the quantile in it."""
    bounds = np.append(0, totals.astype(float) / totals[-1])
    index = min(int(bounds.searchsorted(quantile, "right")), int(bounds.argmax())) - 1
    return index, (quantile - bounds[index]) / (bounds[index + 1] - bounds[index])
