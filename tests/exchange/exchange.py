"""What the tests of trading files with other programs share."""

import os
import tempfile
import unittest
from pathlib import Path

import numpy as np
from scipy import sparse

from libtandem import Array, Blocks, Packed, Value


class Exchange(unittest.TestCase):
    """Each test has an empty working directory, and the same seed."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
        self.rng = np.random.default_rng(1)

    def any_bits(self, dtype: str, *shape: int) -> Array:
        """Every magnitude, and NaN with any payload."""
        count = int(np.prod(shape)) * np.dtype(dtype).itemsize
        return np.frombuffer(self.rng.bytes(count), dtype).reshape(shape).copy()

    def any_numbers(self, dtype: str, *shape: int) -> Array:
        values = self.any_bits(dtype, *shape)
        values[~np.isfinite(values)] = 1
        return values

    def assert_same(self, seen: Value, expected: Value) -> None:
        """The same kind, type, shape and bits. Tables have the same keys, in order."""
        if isinstance(expected, dict):
            self.assertEqual(list(seen), list(expected))
            for key in expected:
                with self.subTest(key=key):
                    self.assert_same(seen[key], expected[key])
            return
        self.assertEqual(sparse.issparse(seen), sparse.issparse(expected))
        for ours, theirs in zip(arrays_of(seen), arrays_of(expected), strict=True):
            np.testing.assert_array_equal(ours, theirs, strict=True)
            self.assertEqual(ours.tobytes(), theirs.tobytes())

    def assert_same_files(self, ours: str, theirs: str) -> None:
        self.assert_same(np.fromfile(ours, np.uint8), np.fromfile(theirs, np.uint8))


def arrays_of(value: Value) -> list[Array]:
    if isinstance(value, Packed):
        return [value.values]
    if isinstance(value, Blocks):
        return value.matrices
    if sparse.issparse(value):
        csr = value.tocsr().sorted_indices()
        return [np.int64(csr.shape), np.int64(csr.indptr), np.int64(csr.indices), csr.data]
    return [value]
