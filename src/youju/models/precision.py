"""Finds out, once, whether this CPU is faster in 8 bits or in 32."""

import platform
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from youju.models.cache import cache_folder, make_once

Arithmetic = Literal["fp32", "int8"]

_ROUNDS = 5
_ROUND_SECONDS = 0.05  # Windows counts CPU time in steps of 16 ms.
# 8 bits need less memory, so they win a near tie. That also keeps noise from deciding one.
_INT8_ALLOWANCE = 1.1


def remembered_precision() -> Arithmetic | None:
    if not _record().exists():
        return None
    return "int8" if _record().read_text(encoding="utf-8").strip() == "int8" else "fp32"


def fastest_precision() -> Arithmetic:
    make_once(_record(), lambda file: file.write_text(_race(), encoding="utf-8"))
    return remembered_precision() or "fp32"


def _record() -> Path:
    return cache_folder() / f"cpu-{platform.machine()}" / "precision.txt"


def _race() -> Arithmetic:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        fp32, int8 = _cost(Path(folder), "fp32"), _cost(Path(folder), "int8")
    return "int8" if int8 < fp32 * _INT8_ALLOWANCE else "fp32"


def _cost(scratch: Path, precision: Arithmetic) -> float:
    """CPU seconds for one matrix product of a typical size. On one thread, other work on the machine adds little."""
    import numpy as np

    from youju.models.graph import Graph
    from youju.models.session import open_session

    file = scratch / precision / "probe.onnx"
    file.parent.mkdir()
    random = np.random.default_rng(0)
    weight, tokens = random.standard_normal((3072, 768), np.float32), random.standard_normal((1, 128, 768), np.float32)
    graph = Graph(file, precision)
    graph.save(list(tokens.shape), graph.linear(Graph.INPUT, weight, np.zeros(len(weight), np.float32)))
    session = open_session(file, threads=1)

    def one_round() -> float:
        start, runs = time.thread_time(), 0
        while (spent := time.thread_time() - start) < _ROUND_SECONDS:
            session.run(None, {Graph.INPUT: tokens})
            runs += 1
        return spent / runs

    return min(one_round() for _ in range(_ROUNDS))
