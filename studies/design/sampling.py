"""Drawing cases by strata. The draw depends on the seed and the cases' content alone."""

from collections.abc import Mapping, Sequence

from juryroom.core.fingerprint import fingerprint
from juryroom.core.spelling import folded, normalized
from studies.protocol.schema import Sample

NO_VALUE = "(none)"


def slice_value(slices: Mapping[str, object], field: str) -> str:
    """Returns a case's value of a slice field. Values that differ only in letter case or typing are one."""
    value = next((value for name, value in slices.items() if normalized(name) == normalized(field)), None)
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    return " ".join(folded("" if value is None else str(value)).split())[:200] or NO_VALUE


def allocate(sizes: Mapping[str, int], sample: Sample) -> dict[str, int]:
    """Returns how many cases to draw from each stratum: at least one, and at most what it has."""
    allocation = dict.fromkeys(sorted(sizes), 1)
    left = min(sample.cases, sum(sizes.values())) - len(allocation)

    # Sainte-Laguë's method: the nth seat of each stratum has a priority, and the best priorities are taken.
    def cost(stratum: str, seat: int) -> float:
        return (seat + 0.5) / (sizes[stratum] if sample.allocation == "proportional" else 1)

    seats = sorted((cost(name, seat), -sizes[name], name) for name in allocation for seat in range(1, sizes[name]))
    for _, _, stratum in seats[: max(left, 0)]:
        allocation[stratum] += 1
    return allocation


def draw(digests: Sequence[str], count: int, seed: int) -> list[str]:
    return sorted(digests, key=lambda digest: fingerprint([seed, digest]))[:count]
