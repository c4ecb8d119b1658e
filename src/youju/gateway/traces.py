"""A saved run from end to end: read it, in whatever form the caller holds it, and find its faults."""

from youju.config import Speed
from youju.events import Tools
from youju.gateway.arguments import require_speed
from youju.traces.demo_tools import DEMO_TOOLS
from youju.traces.detector import Detector
from youju.traces.readers import read_tools, read_trace
from youju.traces.report import TraceReport


def tools_from(given: object) -> Tools | None:
    if given is None:
        return None
    return DEMO_TOOLS if given == "demo" else read_tools(given)


def check_trajectory(detector: Detector, trace: object, speed: Speed, tools: object = None) -> TraceReport:
    require_speed(speed)
    return detector.detect(read_trace(trace), speed, tools_from(tools))
