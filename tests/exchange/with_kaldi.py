"""Kaldi's programs read the files that Tandem writes, and the reverse.

They must be on PATH, with copy_object from this folder. Kaldi writes text with seven digits, so
what it copies as text has no more.
"""

import itertools
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

import libtandem as tandem
from exchange import Exchange
from libtandem import Array, Blocks, Packed, Table, Value

SHAPES = [(1, 1), (1, 6), (6, 1), (0, 0), (9, 4), (300, 13)]


def keyed(values: list[Value]) -> Table:
    return {f"clé-{i}": value for i, value in enumerate(values)}


def as_text(values: Array) -> str:
    """Kaldi's text, by neither of the programs under test."""
    if values.dtype == np.int32:
        return " ".join(map(str, values))
    rows = (" ".join(map(str, row)) for row in np.atleast_2d(values))
    return "[ " + "\n".join(rows) + " ]"


class Kaldi(Exchange):
    def kaldi(self, *command: str) -> None:
        done = subprocess.run(command, capture_output=True, errors="replace")
        self.assertEqual(done.returncode, 0, done.stderr)

    def short_numbers(self, dtype: str, *shape: int) -> Array:
        return (self.rng.integers(-9999, 9999, shape) / 8).astype(dtype)

    def tables(self) -> Iterator[tuple[str, Table, dict[str, int]]]:
        """A program, a table for it, and the options that load its text as it was."""
        matrices = keyed([self.short_numbers("float32", *shape) for shape in SHAPES])
        vectors = keyed([self.short_numbers("float32", n) for n in (1, 0, 7, 500)])
        integers = keyed([self.any_bits("int32", n) for n in (3, 1, 0, 500)])
        yield "copy-feats", matrices, {"type": tandem.F32, "rank": 2}
        yield "copy-matrix", matrices, {"type": tandem.F32, "rank": 2}
        yield "copy-vector", vectors, {"type": tandem.F32, "rank": 1}
        yield "copy-int-vector", integers, {}

    def test_tandem_reads_tables(self) -> None:
        for (program, table, options), mode in itertools.product(self.tables(), "bt"):
            with self.subTest(program=program, mode=mode):
                lines = (f"{key} {as_text(values)}\n" for key, values in table.items())
                Path("source.ark").write_text("".join(lines), "utf-8")
                self.kaldi(program, "ark:source.ark", f"ark,scp,{mode}:a.ark,a.scp")
                for specifier in "ark:a.ark", "scp:a.scp":
                    loaded = tandem.read_table(specifier, **(options if mode == "t" else {}))
                    self.assert_same(loaded, table)

    def test_tandem_writes_tables_with_kaldis_bytes(self) -> None:
        for (program, table, _), mode in itertools.product(self.tables(), "bt"):
            with self.subTest(program=program, mode=mode):
                tandem.write_table(f"ark,scp,{mode}:ours.ark,ours.scp", table)
                for specifier in "ark:ours.ark", "scp:ours.scp":
                    self.kaldi(program, specifier, f"ark,{mode}:theirs.ark")
                    self.assert_same_files("ours.ark", "theirs.ark")

    def test_kaldi_reads_every_bit_of_text(self) -> None:
        table = keyed([self.any_numbers("float32", 50, 40), np.float32([[np.inf, np.nan, -0.0]])])
        tandem.write_table("ark,t:ours.ark", table)
        self.kaldi("copy-feats", "ark:ours.ark", "ark:theirs.ark")
        self.assert_same(tandem.read_table("theirs.ark"), table)

    def test_both_read_single_objects(self) -> None:
        objects = ("copy-matrix", (5, 3)), ("copy-vector", (4,))
        for (program, shape), dtype, text in itertools.product(
            objects, ("float32", "float64"), (False, True)
        ):
            with self.subTest(program=program, dtype=dtype, text=text):
                values = self.short_numbers(dtype, *shape)
                tandem.save("ours.mat", values, text=text)
                self.kaldi(program, f"--binary={str(text).lower()}", "ours.mat", "theirs.mat")
                self.assert_same(tandem.load("theirs.mat", type=tandem.F32), np.float32(values))

    def test_ranges_select_the_same(self) -> None:
        ranges = "0:19", "3:3", "5:21", ":", ":,:", "2:9,1:4", ":,6:6", "19:19,0:6"
        matrix = self.short_numbers("float32", 20, 7)
        for options in {}, {"text": True}, {"compression": 2}, {"compression": 3}:
            with self.subTest(options):
                tandem.write_table("ark:a.ark", {"key": matrix}, **options)
                lines = (f"key-{i} a.ark:4[{part}]\n" for i, part in enumerate(ranges))
                Path("a.scp").write_text("".join(lines))
                self.kaldi("copy-feats", "scp:a.scp", "ark:theirs.ark")
                ours = tandem.read_table("a.scp", type=tandem.F32)
                self.assert_same(ours, tandem.read_table("theirs.ark"))

    def hard_to_compress(self) -> Iterator[Array]:
        for rows in [*range(1, 14), 40, 257] * 4:
            shape = rows, self.rng.integers(1, 9)
            normal = self.rng.normal(size=shape)
            yield normal * 10.0 ** self.rng.integers(-30, 30)
            yield normal * 10.0 ** self.rng.integers(-4, 4, shape[1])  # unlike columns
            yield np.where(self.rng.random(shape[1]) < 0.5, normal, normal[0])  # constant columns
            yield np.full(shape, self.rng.choice([0, 1, -3.7, 1e9]))
            yield 4096 + self.rng.integers(4, size=shape) / 2048  # a range of a few roundings
            yield self.rng.integers(-2, 3, shape)  # ties
            yield self.rng.integers(-70000, 70000, shape) / 2  # beyond methods 4 and 6, and halves
            yield self.rng.integers(-9, 520, shape) / 2
            yield self.rng.uniform(-0.1, 1.1, shape)

    def test_compression_gives_kaldis_bytes_and_values(self) -> None:
        table = keyed([np.float32(matrix) for matrix in self.hard_to_compress()])
        tandem.write_table("plain.ark", table)
        for method in range(1, 8):
            with self.subTest(method=method):
                options = "--compress", f"--compression-method={method}"
                self.kaldi("copy-feats", *options, "ark:plain.ark", "ark:theirs.ark")
                tandem.write_table("ours.ark", table, compression=method)
                self.assert_same_files("ours.ark", "theirs.ark")

                self.kaldi("copy-feats", "ark:theirs.ark", "ark:decoded.ark")
                tandem.write_table("ours.ark", tandem.read_table("theirs.ark"))
                self.assert_same_files("ours.ark", "decoded.ark")

    def test_both_read_empty_compressed_matrices(self) -> None:
        table = keyed([np.zeros(shape, np.float32) for shape in ((0, 0), (2, 2), (0, 0))])
        tandem.write_table("ours.ark", table, compression=1)
        self.kaldi("copy-feats", "--compress", "ark:ours.ark", "ark:theirs.ark")
        self.assert_same(tandem.read_table("theirs.ark"), table)

    def structures(self) -> Iterator[tuple[str, int, Value]]:
        for density in 0, 0.3, 1:
            values = self.short_numbers("float32", 7, 12) * (self.rng.random((7, 12)) < density)
            yield "sparse", tandem.SPARSE, sparse.coo_array(values)
        for count in 0, 1, 15:
            yield "packed", tandem.PACKED, Packed(self.short_numbers("float32", count))
        for shapes in [(2, 2)], [(3, 1), (1, 4), (5, 5)]:
            blocks = [self.short_numbers("float32", *shape) for shape in shapes]
            yield "blocks", tandem.BLOCKS, Blocks(blocks)

    def test_both_read_sparse_packed_and_block_matrices(self) -> None:
        for i, (name, kind, value) in enumerate(self.structures()):
            tandem.save("binary.mat", value)
            tandem.save("text.mat", value, text=True)
            tandem.save("double.mat", value, type=tandem.F64)
            for source in "binary.mat", "text.mat", "double.mat":
                with self.subTest(i, kind=name, source=source):
                    self.kaldi("copy_object", name, source, "theirs.bin", "theirs.txt")
                    self.assert_same_files("binary.mat", "theirs.bin")
                    self.assert_same(tandem.load("theirs.bin"), value)
                    self.assert_same(tandem.load("theirs.txt", kind=kind, type=tandem.F32), value)
