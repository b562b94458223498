from collections.abc import Callable, Sequence
from dataclasses import dataclass

# What is being done, and the share of it that is finished if that is known.
Progress = Callable[[str, float | None], None]


def quietly(doing: str, share: float | None) -> None:
    pass


@dataclass(frozen=True)
class Choices:
    scale: str | None = None  # The labels' level of measurement.
    levels: Sequence[str] = ()  # Every label that was on offer, lowest first.
    bootstrap: int = 0  # Resamples.
    seed: int = 0
    progress: Progress = quietly
