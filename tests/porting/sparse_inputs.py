"""Sparse inputs, and the cases that Kaldi and CNTK have in common."""

from collections.abc import Iterable, Sequence

import numpy as np

from maths import blend, changed
from samples import INF, NAN, Array, Case, Draw, Function, Values, with_nan
from sparse_matrix import Format, Sparse

CSR, CSC, ROWS, COLUMNS = Format

# Marks what is not stored, in the rows of a matrix that is written out.
_: None = None


def sparse(format: Format, words: str = "m n", dtype: type = np.float64) -> Function:
    """With a stored zero, and nothing in row 1 or column 1 but what the format fills in."""

    def make(draw: Draw) -> Sparse:
        values = draw.reals(words)
        stored = draw.rng.random(values.shape) < 0.5
        stored[[0, 0, -1], [0, -1, -1]] = True
        stored[1] = stored[:, 1] = False
        values[0, -1] = 0
        entries = [(i, j, values[i, j]) for i, j in np.argwhere(stored)]
        return Sparse(format, values.shape, entries, dtype)

    return make


def no_entries(format: Format, words: str = "m n") -> Function:
    def make(draw: Draw) -> Sparse:
        rows, cols = draw.shape(words)
        return Sparse(format, (rows, cols))

    return make


def written(format: Format, rows: Sequence[Sequence[float | None]]) -> Sparse:
    entries = [(i, j, x) for i, row in enumerate(rows) for j, x in enumerate(row) if x is not None]
    return Sparse(format, (len(rows), len(rows[0])), entries)


def variants(name: str, words: str = "m n", others: Iterable[Format] = Format) -> list[Values]:
    """Edges for an input that is CSC: the other formats, and no entries."""
    formats = [{name: sparse(format, words)} for format in others if format != CSC]
    return [*formats, {name: no_entries(CSC, words)}]


def compressed(lines: str, below: str) -> Values:
    """Offsets J, indices K and values V: unsorted, with an empty line, a zero and repeats."""

    def offsets(draw: Draw) -> Array:
        lengths = changed(draw.integers(lines, "3") + 1, slice(2), [6, 0])
        return np.int32([0, *np.cumsum(lengths)])

    def indices(draw: Draw, J: Array) -> Array:
        chosen = draw.rng.integers(draw.extent(below), size=J[-1], dtype=np.int32)
        return changed(chosen, slice(6), [2, 0, 2, 1, 0, 2])

    def values(draw: Draw, J: Array) -> Array:
        chosen = draw.rng.integers(1, 64, J[-1]) / 32
        return changed(chosen, [3, 4], [0, -chosen[1]])

    return {"J": offsets, "K": indices, "V": values}


def spoilt(words: str, *places: object) -> Function:
    def make(draw: Draw) -> Array:
        values = draw.reals(words)
        for place in places:
            values[place] = NAN
        return values

    return make


def adding_to_dense(name: str, format: Format, edges: Iterable[Values] = ()) -> Case:
    """An infinite alpha would show if it met what is not stored."""
    return Case(
        name,
        lambda C, G, alpha: C + G.with_values(lambda _i, _j, x: alpha * x).dense(),
        [*edges, {"alpha": INF}],
        G=sparse(format),
    )


def sparse_times_dense(name: str, format: Format, edges: Iterable[Values] = ()) -> Case:
    """One NaN is opposite no entries, and the other opposite a stored zero."""
    return Case(
        name,
        lambda C, G, B, alpha, beta: blend(alpha, G.times(B), beta, C),
        [*edges, with_nan("m n"), {"B": spoilt("k n", (1, 0), (-1, 2))}],
        G=sparse(format, "m k"),
        B="k n",
    )


def dense_times_sparse(name: str, format: Format, edges: Iterable[Values] = ()) -> Case:
    """Likewise."""
    return Case(
        name,
        lambda C, A, G, alpha, beta: blend(alpha, G.after(A), beta, C),
        [*edges, with_nan("m n"), {"A": spoilt("m k", (0, 1), (2, 0))}],
        A="m k",
        G=sparse(format, "k n"),
    )
