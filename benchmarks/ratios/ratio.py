"""A row of the speed table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SpeedRatio:
    """`rate` and `baseline` are items a second, from one run on the same input."""

    task: str
    rate: float
    baseline: float
    note: str = ""

    @classmethod
    def from_backends(cls, task: str, rate: float, baselines: dict[str, float], note: str) -> "SpeedRatio":
        """Against the fastest of `baselines`, all of which the note lists."""
        listing = ", ".join(f"{name} {baseline:,.0f}" for name, baseline in baselines.items())
        return cls(task, rate, max(baselines.values()), f"{note}; sentence-transformers: {listing}")

    def __str__(self) -> str:
        rates = f"{self.rate:>12,.1f}{self.baseline:>12,.1f}{self.rate / self.baseline:>9.1f}x"
        return f"{self.task:<26}{rates}  {self.note}".rstrip()


HEADING = f"{'A second':<26}{'twin':>12}{'Peer':>12}{'Ratio':>10}"
