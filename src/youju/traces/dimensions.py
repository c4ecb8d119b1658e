"""The six scores of a run."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import get_args

from youju.traces.codes import CODES, Dimension, dimension_of
from youju.traces.replay import Check
from youju.traces.report import Score
from youju.traces.ruling import Fault

_COST = {"high": 1.0, "medium": 0.6, "low": 0.2}
_PASS_CONFIDENCE = {"rule": 0.8, "judge": 0.75, "llm": 0.7}
"""Nominal: a pass shows only that one kind of fault was not found."""


def confidence_of(check: Check) -> float:
    return check.ruling.confidence if isinstance(check.ruling, Fault) else _PASS_CONFIDENCE[check.source]


def score_dimensions(checks: Sequence[Check], not_assessed: Collection[str]) -> dict[Dimension, Score]:
    return {dimension: _score(dimension, checks, not_assessed) for dimension in get_args(Dimension)}


def _score(dimension: Dimension, checks: Sequence[Check], not_assessed: Collection[str]) -> Score:
    own = [check for check in checks if dimension_of(check.code) == dimension]
    if not own:
        return Score()
    costs = [_COST[check.ruling.severity] if isinstance(check.ruling, Fault) else 0 for check in own]
    looked_at = fmean(code.name not in not_assessed for code in CODES.values() if code.dimension == dimension)
    # The worst fault counts for half, so that many sound steps cannot hide it.
    score = 1 - (fmean(costs) + max(costs)) / 2
    return Score(score=round(score, 3), confidence=round(looked_at * fmean(map(confidence_of, own)), 3))
