"""Rates with their intervals, and agreement beyond chance."""

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist, fmean

from pydantic import BaseModel, Field

_Z = NormalDist().inv_cdf(0.975)


class Rate(BaseModel):
    count: int
    total: int
    rate: float | None = Field(description="Null when there is nothing to count.")
    interval: tuple[float, float] | None = Field(description="Wilson's, at 95%.")

    def __str__(self) -> str:
        if self.rate is None or self.interval is None:
            return "-"
        return f"{self.rate:.1%} ({self.count}/{self.total}; {self.interval[0]:.0%} to {self.interval[1]:.0%})"


def rate_of(flags: Iterable[bool]) -> Rate:
    flags = list(flags)
    count, total = sum(flags), len(flags)
    if not total:
        return Rate(count=0, total=0, rate=None, interval=None)
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    interval = round(max(0, centre - reach), 4), round(min(1, centre + reach), 4)
    return Rate(count=count, total=total, rate=count / total, interval=interval)


def kappa(pairs: Sequence[tuple[bool, bool]]) -> float | None:
    """Cohen's. None when chance alone would give full agreement."""
    if not pairs:
        return None
    first, second = (fmean(side) for side in zip(*pairs, strict=True))
    chance = first * second + (1 - first) * (1 - second)
    return None if chance == 1 else (fmean(one == other for one, other in pairs) - chance) / (1 - chance)
