"""The figures in Prometheus's text format. Every label's values are listed in the code."""

import math
from collections.abc import Iterator
from typing import get_args

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector, CollectorRegistry

from youju.gateway.telemetry.figures import REVIEWED, Figures
from youju.gateway.telemetry.meter import BOUNDS
from youju.gateway.telemetry.outcomes import Finding, Kind

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def exposition(figures: Figures) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Snapshot(figures))
    return generate_latest(registry)


class _Snapshot(Collector):
    def __init__(self, figures: Figures) -> None:
        self._figures = figures

    def collect(self) -> Iterator[Metric]:
        figures = self._figures
        for name, ratio, meaning in (
            ("coverage_ratio", figures.coverage, "Checks with a verdict, of those with something to check."),
            ("detection_ratio", figures.detection_rate, "Checks that found a fault, of those with a verdict."),
            ("false_alarm_ratio", figures.false_alarm_rate, "Alarms marked wrong, of those that a person reviewed."),
            ("mean_latency_seconds", figures.latency, "Time in Youju for each check with something to check."),
        ):
            value = math.nan if ratio.value is None else ratio.value
            yield GaugeMetricFamily(f"youju_{name}", f"{meaning} NaN is unknown.", value)

        checks = CounterMetricFamily("youju_checks", "Checks, by what they came to.", labels=["check", "outcome"])
        blocks = CounterMetricFamily("youju_blocks", "What was refused, cut or turned back.", labels=["check"])
        times = HistogramMetricFamily("youju_check_duration_seconds", "Time in Youju.", labels=["check"])
        # A gauge, since a review can be replaced.
        reviews = GaugeMetricFamily("youju_reviews", "People's reviews.", labels=["check", "verdict", "mark"])
        for kind in get_args(Kind):
            own = figures.of(kind)
            for outcome in get_args(Finding):
                checks.add_metric([kind, outcome], own.number(outcome))
            blocks.add_metric([kind], own.blocks or 0)
            buckets: list[tuple[str, float]] = [
                (bound, sum(total.number for total in own.timed if total.bucket <= place))
                for place, bound in enumerate([*map(str, BOUNDS), "+Inf"])
            ]
            times.add_metric([kind], buckets, own.latency.numerator)
            for outcome in REVIEWED if own.having(*REVIEWED) else ():
                reviews.add_metric([kind, *outcome.split("_")], own.number(outcome))
        yield from (checks, blocks, times, reviews)
