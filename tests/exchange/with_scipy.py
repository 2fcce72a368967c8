"""SciPy reads the Matrix Market files that Tandem writes, and the reverse."""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy import io, sparse

import libtandem as tandem
from exchange import Exchange
from libtandem import Array, Value


class SciPy(Exchange):
    def matrices(self, field: str) -> Iterator[tuple[str, Array]]:
        """Of each symmetry, with about half of the elements 0."""
        for symmetry, rows in itertools.product(tandem.SYMMETRIES, (2, 7, 60)):
            shape = rows, rows + 3 * (symmetry == "general")
            values = self.any_numbers("float64" if field == "real" else "int32", *shape)
            values[self.rng.random(shape) < 0.5] = 0
            if symmetry == "symmetric":
                values = np.tril(values) + np.tril(values, -1).T
            if symmetry == "skew-symmetric":
                values = np.tril(values, -1) - np.tril(values, -1).T
            yield symmetry, values

    def assert_same_values(self, seen: Value, expected: Value) -> None:
        """A file has no types, and neither reader keeps the sign of a mirrored 0."""
        if not sparse.issparse(expected):
            seen, expected = seen + 0.0, expected + 0.0
        self.assert_same(seen.astype(np.float64), expected.astype(np.float64))

    def test_tandem_reads_every_field_and_symmetry(self) -> None:
        for layout, field in itertools.product((np.array, sparse.coo_array), ("real", "integer")):
            for symmetry, values in self.matrices(field):
                with self.subTest(form=(layout, field, symmetry, values.shape)):
                    io.mmwrite("a.mtx", layout(values), "a\ncomment", field, symmetry=symmetry)
                    self.assert_same_values(tandem.load("a.mtx"), layout(values))

    def test_scipy_reads_every_field_and_symmetry(self) -> None:
        for layout, field in (np.array, "real"), (np.array, "integer"), (sparse.coo_array, "real"):
            for symmetry, values in self.matrices(field):
                with self.subTest(form=(layout, field, symmetry, values.shape)):
                    tandem.save("a.mtx", layout(values), symmetry=tandem.SYMMETRIES[symmetry])
                    self.assertEqual(io.mminfo("a.mtx")[4:], (field, symmetry))
                    self.assert_same_values(io.mmread("a.mtx"), layout(values))

    def test_both_read_patterns(self) -> None:
        for symmetry, values in self.matrices("real"):
            if symmetry == "skew-symmetric":
                continue  # the format has no such pattern
            with self.subTest(symmetry=symmetry, shape=values.shape):
                matrix, ones = sparse.coo_array(values), sparse.coo_array(values != 0)
                io.mmwrite("theirs.mtx", matrix, field="pattern", symmetry=symmetry)
                self.assert_same_values(tandem.load("theirs.mtx"), ones)
                tandem.save("ours.mtx", matrix, pattern=True, symmetry=tandem.SYMMETRIES[symmetry])
                self.assertEqual(io.mminfo("ours.mtx")[4:], ("pattern", symmetry))
                self.assert_same_values(io.mmread("ours.mtx"), ones)

    def test_both_keep_special_values(self) -> None:
        stored_zero = sparse.coo_array(([0.0, 5.0], ([0, 2], [1, 1])), (3, 2))
        special = np.array([[np.inf, -np.inf, np.nan, 5e-324, 1.7976931348623157e308]])
        for i, matrix in enumerate([stored_zero, sparse.coo_array((3, 4)), special]):
            with self.subTest(i):
                io.mmwrite("theirs.mtx", matrix)
                self.assert_same(tandem.load("theirs.mtx"), matrix)
                tandem.save("ours.mtx", matrix)
                self.assert_same_values(io.mmread("ours.mtx"), matrix)

    def test_both_keep_floats_and_long_integers(self) -> None:
        for code in tandem.F32, tandem.I64:
            with self.subTest(tandem.DTYPES[code]):
                values = self.any_numbers(tandem.DTYPES[code], 30, 40)
                io.mmwrite("theirs.mtx", values)
                self.assert_same(tandem.load("theirs.mtx", type=code), values)
                tandem.save("ours.mtx", values)
                self.assert_same(io.mmread("ours.mtx").astype(values.dtype), values)

    def test_tandem_refuses_complex_by_name(self) -> None:
        io.mmwrite("a.mtx", np.array([[1j, 2]]))
        with self.assertRaisesRegex(tandem.TandemError, "complex"):
            tandem.load("a.mtx")
