"""Reads model.safetensors a tensor, or a row, at a time.

The safetensors library maps the whole file, and each page that is touched then counts as resident memory.
The token table is two thirds of a multilingual model, and a sentence needs a few dozen of its rows.
"""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from youju.errors import UnavailableError

Floats = NDArray[np.float32]

_STORAGE: dict[str, np.dtype] = {"F32": np.dtype("<f4"), "F16": np.dtype("<f2"), "BF16": np.dtype("<u2")}
_BASE_MODEL = re.compile(r"^(?:deberta|roberta|bert)\.")
_HEADER_LIMIT = 100_000_000  # The format's own.


def _usual_name(name: str) -> str:
    """Without the base model's prefix, and without early BERT's names for a layer norm's weight and bias."""
    return _BASE_MODEL.sub("", name).replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


class Weights:
    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            with file.open("rb") as stream:
                length = int.from_bytes(stream.read(8), "little")
                header = json.loads(stream.read(length if length < _HEADER_LIMIT else 0))
            self._tensors = {_usual_name(name): entry for name, entry in header.items() if name != "__metadata__"}
            self._start = 8 + length
            if self._start + max(entry["data_offsets"][1] for entry in self._tensors.values()) > file.stat().st_size:
                raise ValueError("the file is cut short")
        except ValueError as error:
            raise UnavailableError(f"{file} is damaged or incomplete; delete it and fetch it again") from error

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def __getitem__(self, name: str) -> Floats:
        storage, shape, start = self._locate(name)
        return _widen(np.fromfile(self._file, storage, math.prod(shape), offset=start)).reshape(shape)

    def rows(self, name: str, indexes: Sequence[int]) -> Floats:
        storage, (height, width), start = self._locate(name)
        if max(indexes) >= height:
            raise UnavailableError(f"the tokenizer beside {self._file} is another model's; fetch the files again")
        row_size = width * storage.itemsize
        rows = []
        with self._file.open("rb", buffering=0) as stream:
            for index in indexes:
                stream.seek(start + index * row_size)
                rows.append(stream.read(row_size))
        return _widen(np.frombuffer(b"".join(rows), storage)).reshape(len(indexes), width)

    def _locate(self, name: str) -> tuple[np.dtype, list[int], int]:
        entry = self._tensors.get(name)
        if entry is None or entry["dtype"] not in _STORAGE:
            raise UnavailableError(f"{self._file} has no floating-point tensor {name}; name another checkpoint")
        return _STORAGE[entry["dtype"]], entry["shape"], self._start + entry["data_offsets"][0]


def _widen(stored: np.ndarray) -> Floats:
    if stored.dtype == _STORAGE["BF16"]:  # The upper half of a float32.
        return (stored.astype(np.uint32) << 16).view(np.float32)
    return stored.astype(np.float32, copy=False)
