"""Definitions that several files of cases need."""

import math
from collections.abc import Iterator

import numpy as np

from samples import INF, NAN, Array

# Rows with ties, NaN, infinities, and values whose squares overflow in float.
AWKWARD_ROWS = [
    [0, 5, 5, -5],
    [NAN, 1, 3, 2],
    [1, NAN, 3, 2],
    [NAN, NAN, NAN, NAN],
    [-INF, -INF, -INF, -INF],
    [-INF, 1, -INF, 2],
    [-(2.0**100), -(2.0**99), -(2.0**101), -(2.0**99)],
]


def sigmoid(x: Array) -> Array:
    return np.where(x < 0, np.exp(x) / (1 + np.exp(x)), 1 / (1 + np.exp(-x)))


def guard(x: Array) -> Array:
    """What CNTK divides by in place of x."""
    return np.select([(x >= 0) & (x < 1e-30), (x > -1e-30) & (x < 0)], [1e-30, -1e-30], x)


def log_sum(x: Array, axis: int) -> Array:
    return np.logaddexp.reduce(x, axis)


def log_softmax(x: Array, axis: int) -> Array:
    gaps = x - x.max(axis, keepdims=True)
    return gaps - np.log(np.exp(gaps).sum(axis, keepdims=True))


def blend(alpha: float, new: Array, beta: float, old: Array) -> Array:
    """A beta of 0 does not read the old values."""
    return alpha * new + (beta * old if beta else 0)


def changed(array: Array, where: object, values: Array) -> Array:
    copy = array.copy()
    copy[where] = values
    return copy


def added(array: Array, where: object, values: Array) -> Array:
    """Repeated places add up."""
    copy = array.copy()
    np.add.at(copy, where, values)
    return copy


def philox(state: Array) -> Iterator[int]:
    """The words of Philox4x32-10 (Salmon and others, 2011), for a seed and a number of draws."""
    seed, draws = map(int, state)
    for block in range(1 << 32):
        words = [block, 0, *reversed(divmod(draws, 1 << 32))]
        high_key, low_key = divmod(seed, 1 << 32)
        for _ in range(10):
            high_0, low_0 = divmod(0xD2511F53 * words[0], 1 << 32)
            high_2, low_2 = divmod(0xCD9E8D57 * words[2], 1 << 32)
            words = [high_2 ^ words[1] ^ low_key, low_2, high_0 ^ words[3] ^ high_key, low_0]
            low_key = (low_key + 0x9E3779B9) % (1 << 32)
            high_key = (high_key + 0xBB67AE85) % (1 << 32)
        yield from words


def uniforms(state: Array, m: int, n: int) -> Array:
    """Floats, as are the normals: doubles take other words."""
    return np.float32(np.fromiter(philox(state), int, m * n) >> 8).reshape(m, n) / 2**24


def normals(state: Array, m: int, n: int) -> Array:
    words = np.fromiter(philox(state), int, 2 * math.ceil(m * n / 2))
    radii = np.sqrt(-2 * np.log((words[::2] | 1) / 2**32))
    angles = 2 * np.pi * (words[1::2] >> 8) / 2**24
    pairs = np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=1)
    return np.float32(pairs.flat[: m * n]).reshape(m, n)


def block_diagonal(first: Array, second: Array) -> Array:
    above, below = np.zeros((len(first), len(second.T))), np.zeros((len(second), len(first.T)))
    return np.block([[first, above], [below, second]])
