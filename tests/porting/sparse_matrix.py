"""A sparse matrix as a dictionary of its entries, in which a stored zero is like any other."""

import enum
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

Array = Any
Entry = tuple[int, int, float]


class Format(enum.Enum):
    CSR = "csr"
    CSC = "csc"
    ROWS = "rows"
    COLUMNS = "columns"


class Sparse:
    def __init__(
        self,
        format: Format,
        shape: tuple[int, int],
        entries: Iterable[Entry] = (),
        dtype: type = np.float64,
    ) -> None:
        """Repeats add up, and zeros fill up stored rows or columns."""
        self.format, self.shape, self.dtype = format, shape, dtype
        sums: dict[tuple[int, int], float] = {}
        for i, j, x in entries:
            sums[i, j] = sums[i, j] + x if (i, j) in sums else x
        if format == Format.ROWS:
            sums = {(i, j): 0.0 for i, _ in sums for j in range(shape[1])} | sums
        if format == Format.COLUMNS:
            sums = {(i, j): 0.0 for _, j in sums for i in range(shape[0])} | sums

        # In the order of tdm_sparse_values(), which reads stored columns as a matrix, by rows.
        order = sorted(sums, key=lambda at: at[::-1] if format == Format.CSC else at)
        self.entries = [(i, j, sums[i, j]) for i, j in order]

    def arrays(self) -> tuple[Array, Array, Array]:
        """The rows, columns and values of the entries."""
        rows, cols, values = np.reshape(self.entries, (-1, 3)).T
        return rows.astype(np.int64), cols.astype(np.int64), values.astype(self.dtype)

    def values(self) -> Array:
        return self.arrays()[2]

    def dense(self) -> Array:
        rows, cols, values = self.arrays()
        whole = np.zeros(self.shape)
        whole[rows, cols] = values
        return whole

    def transposed(self, format: Format) -> "Sparse":
        return Sparse(format, self.shape[::-1], [(j, i, x) for i, j, x in self.entries])

    def with_values(self, function: Callable[[int, int, float], float]) -> "Sparse":
        entries = [(i, j, function(i, j, x)) for i, j, x in self.entries]
        return Sparse(self.format, self.shape, entries)

    def times(self, B: Array) -> Array:
        """Only entries are multiplied, here and below."""
        product = np.zeros((self.shape[0], B.shape[1]))
        for i, j, x in self.entries:
            product[i] += x * B[j]
        return product

    def after(self, A: Array) -> Array:
        """A times this."""
        return self.transposed(Format.CSR).times(A.T).T


def from_dense(format: Format, A: Array) -> Sparse:
    return Sparse(format, A.shape, [(i, j, A[i, j]) for i, j in np.argwhere(A != 0)])


def from_compressed(
    format: Format, shape: tuple[int, int], offsets: Array, indices: Array, values: Array
) -> Sparse:
    lines = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    rows, cols = (lines, indices) if format == Format.CSR else (indices, lines)
    return Sparse(format, shape, zip(rows, cols, values, strict=True))
