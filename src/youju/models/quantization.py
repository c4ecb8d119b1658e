"""Rounds a linear layer's weights to 8 bits in a way that DeBERTa survives.

A few of its activations and weights are huge, and a scale that makes room for them rounds the rest to nothing.
Two changes of basis even them out and leave the product as it was: each input takes over half of its weights' size,
and then each block of inputs is rotated, which spreads a huge value over the whole block. Neither needs sample text.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from youju.models.weights import Floats

_BLOCK = 128


@dataclass(frozen=True, slots=True)
class Quantized:
    balance: Floats
    """A factor for each input."""
    rotation: Floats
    """For each block of the balanced inputs."""
    levels: NDArray[np.int8]
    """[input, output]"""
    scales: Floats
    """One for each output."""


def _rotation(width: int) -> Floats:
    """An orthogonal matrix for each block of a vector of `width` values: Hadamard's, with some rows negated."""
    matrix = np.ones((1, 1))
    while len(matrix) < math.gcd(width, _BLOCK):
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    # Without the signs, a vector's mean would pile up in one value. RandomState's stream never changes.
    signs = np.random.RandomState(0).choice([-1, 1], (len(matrix), 1))
    return np.asarray(matrix * signs / math.sqrt(len(matrix)), np.float32)


def quantize(weight: Floats) -> Quantized:
    """`weight` is [output, input]."""
    balance = np.sqrt(np.maximum(np.linalg.norm(weight, axis=0), 1e-12))
    rotation = _rotation(weight.shape[1])
    rotated = ((weight / balance).reshape(-1, len(rotation)) @ rotation).reshape(weight.shape)
    # Without VNNI, x86 adds the products of two neighbouring weights in 16 bits, so their sum must fit in 8 bits too.
    neighbours = np.add.reduceat(rotated, np.arange(0, weight.shape[1], 2), axis=1)
    largest = np.maximum(np.abs(rotated).max(axis=1), np.abs(neighbours).max(axis=1))
    scales = np.maximum(largest, 1e-12) / 127
    return Quantized(balance, rotation, np.rint(rotated.T / scales).astype(np.int8), scales)
