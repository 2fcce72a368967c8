"""The peers' sparse matrices, as patterns.c makes Tandem's: CSR in float, with int32 indices.

Each is made once, for all the cases that use it.
"""

import functools

import numpy as np
from scipy import sparse

from peer_numpy import Array


def with_normal_values(order: int, rows: Array, cols: Array) -> Array:
    """Repeated positions add up, and the rows come out sorted."""
    values = np.random.default_rng(2).standard_normal(len(rows), dtype=np.float32)
    return sparse.csr_array((values, (rows, cols)), shape=(order, order))


@functools.cache
def stencil(order: int, grid_width: int) -> Array:
    grid = np.arange(order, dtype=np.int32).reshape(-1, grid_width)
    padded = np.pad(grid, 1, mode="edge")  # a point beyond the edge falls on the centre
    points = [padded[:-2, 1:-1], padded[1:-1, :-2], grid, padded[1:-1, 2:], padded[2:, 1:-1]]
    return with_normal_values(order, grid.repeat(len(points)), np.stack(points, axis=-1).ravel())


@functools.cache
def power_law(order: int, draws_per_row: int) -> Array:
    uniform = np.random.default_rng(3).random((2, order * draws_per_row))
    rows, cols = (order * np.square(np.square(uniform))).astype(np.int32)
    return with_normal_values(order, rows, cols)
