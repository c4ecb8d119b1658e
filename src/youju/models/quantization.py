"""Rounds a linear layer's weights to 8 bits in a way that DeBERTa survives.

A few of its activations are huge, and a scale that makes room for them rounds the rest to nothing. So each block
of a token's vector is first rotated, which spreads the huge values over the whole block, and the weights are
rotated to match, which leaves the product as it was.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from youju.models.weights import Floats

_BLOCK = 128


@dataclass(frozen=True, slots=True)
class Quantized:
    levels: NDArray[np.int8]
    """[input, output]"""
    scales: Floats
    """One for each output."""


def rotation(width: int) -> Floats:
    """An orthogonal matrix for each block of a vector of `width` values: Hadamard's, with some rows negated."""
    matrix = np.ones((1, 1))
    while len(matrix) < math.gcd(width, _BLOCK):
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    # Without the signs, a vector's mean would pile up in one value. RandomState's stream never changes.
    signs = np.random.RandomState(0).choice([-1, 1], (len(matrix), 1))
    return np.asarray(matrix * signs / math.sqrt(len(matrix)), np.float32)


def quantize(weight: Floats) -> Quantized:
    """`weight` is [output, input]. The result expects inputs that went through `rotation`."""
    turn = rotation(weight.shape[1])
    rotated = (weight.reshape(-1, len(turn)) @ turn).reshape(weight.shape)
    # Without VNNI, x86 adds the products of two neighbouring weights in 16 bits, so their sum must fit in 8 bits too.
    neighbours = np.add.reduceat(rotated, np.arange(0, weight.shape[1], 2), axis=1)
    largest = np.maximum(np.abs(rotated).max(axis=1), np.abs(neighbours).max(axis=1))
    scales = np.maximum(largest, 1e-12) / 127
    return Quantized(np.rint(rotated.T / scales).astype(np.int8), scales)
