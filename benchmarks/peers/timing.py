"""The one way in which both sides of a ratio are timed."""

import timeit
from collections.abc import Callable

REPEAT_COUNT = 3


def measure_rate(run: Callable[[], object], item_count: int) -> float:
    """Items a second in the fastest of `REPEAT_COUNT` calls, so that a first call's warm-up does not count."""
    return item_count / min(timeit.repeat(run, number=1, repeat=REPEAT_COUNT))
