"""NumPy reads the .npy files that Tandem writes, and the reverse."""

import gzip
import itertools
from pathlib import Path

import numpy as np
from scipy import sparse

import libtandem as tandem
from exchange import Exchange

SHAPES = [(), (0,), (5,), (3, 4), (1, 7), (0, 3), (2, 3, 4), (2, 1, 2, 3, 1, 2, 1, 2), (301, 257)]


class NumPy(Exchange):
    def test_tandem_reads_every_type_order_and_version(self) -> None:
        forms = itertools.product(tandem.DTYPES.values(), SHAPES, "CF", "<>", (1, 2, 3))
        for dtype, shape, order, byte_order, version in forms:
            with self.subTest(form=(dtype, shape, order, byte_order, version)):
                # Reordering goes through float, which keeps no payload of a narrower NaN.
                draw = self.any_numbers if (dtype, order) == ("float16", "F") else self.any_bits
                values = draw(dtype, *shape)
                stored = values.astype(values.dtype.newbyteorder(byte_order), order=order)
                with Path("a.npy").open("wb") as file:
                    np.lib.format.write_array(file, stored, (version, 0))
                self.assert_same(tandem.load("a.npy"), values)

    def test_numpy_reads_every_type(self) -> None:
        for dtype, shape in itertools.product(tandem.DTYPES.values(), SHAPES):
            with self.subTest(dtype=dtype, shape=shape):
                values = self.any_bits(dtype, *shape)
                tandem.save("a.npy", values)
                self.assert_same(np.load("a.npy"), values)

    def test_both_keep_bfloat16_as_two_raw_bytes(self) -> None:
        high_halves = self.any_numbers("float32", 5, 9).view(np.uint32) >> 16
        values, raw = (high_halves << 16).view(np.float32), np.uint16(high_halves).view("V2")
        tandem.save("ours.npy", values, type=tandem.BF16)
        self.assert_same(np.load("ours.npy"), raw)
        np.save("theirs.npy", raw)
        self.assert_same(tandem.load("theirs.npy", type=tandem.F32), values)

    def test_tandem_widens_the_integers_that_it_lacks(self) -> None:
        widened = {"?": "u1", "i1": "i4", "i2": "i4", "u2": "i4", "u4": "i8", "u8": "i8"}
        for (dtype, wider), byte_order in itertools.product(widened.items(), "<>"):
            with self.subTest(dtype=dtype, byte_order=byte_order):
                values = (self.any_bits("uint64", 4, 5) >> 1).astype(dtype)
                np.save("a.npy", values.astype(byte_order + dtype))
                self.assert_same(tandem.load("a.npy"), values.astype(wider))

    def test_numpy_reads_a_sparse_matrix_as_dense(self) -> None:
        matrix = sparse.random_array((6, 9), density=0.3, rng=self.rng)
        tandem.save("a.npy", matrix)
        self.assert_same(np.load("a.npy"), matrix.toarray())

    def test_both_read_through_gzip(self) -> None:
        values = self.any_bits("float32", 200, 300)
        tandem.save("ours.npy.gz", values)
        with gzip.open("ours.npy.gz") as ours, gzip.open("theirs.npy.gz", "wb") as theirs:
            self.assert_same(np.load(ours), values)
            np.save(theirs, values)
        self.assert_same(tandem.load("theirs.npy.gz"), values)

    def test_tandem_refuses_what_is_not_real_numbers(self) -> None:
        for dtype in "complex64", "U3", "object", "datetime64[s]", "f4,i4":
            with self.subTest(dtype=dtype), self.assertRaisesRegex(tandem.TandemError, "a.npy"):
                np.save("a.npy", np.zeros(3, dtype))
                tandem.load("a.npy")
