"""The bytes of Kaldi's files."""

import struct

import numpy as np

from kaldi_compression import even_steps
from maths import block_diagonal
from samples import Array, Case, Loading, Saving, Values, in_float
from sparse_inputs import CSC, CSR, no_entries, sparse
from sparse_matrix import Sparse

MARKER = b"\0B"


def integers(*values: int) -> bytes:
    return b"".join(struct.pack("<bi", 4, x) for x in values)


def binary(letter: bytes, extents: list[int], values: Array) -> bytes:
    precision = b"F" if values.dtype == np.float32 else b"D"
    return precision + letter + b" " + integers(*extents) + bytes(values.data)


def matrix(A: Array) -> bytes:
    return MARKER + binary(b"M", A.shape, A)


def vector(V: Array) -> bytes:
    if V.dtype == np.int32:
        return MARKER + integers(len(V), *V)
    return MARKER + binary(b"V", V.shape, V)


def text(A: Array) -> bytes:
    rows = ("\n  " + "".join(f"{x:.17g} " for x in row) for row in A)
    return f" [{''.join(rows)}]\n".encode()


def packed(P: Array) -> bytes:
    return MARKER + binary(b"P", [int(np.sqrt(2 * len(P)))], P)


def compressed(A: Array) -> tuple[bytes, Values]:
    """By method 3, which method 1 chooses for up to 8 rows."""
    codes = even_steps(A, 65535)
    low, width, K = codes["S1"], codes["S2"], codes["K"]
    content = MARKER + b"CM2 " + struct.pack("<2f2i", low, width, *A.shape) + bytes(np.uint16(K))
    return content, {"K": K, "low": low, "value": width}


def sparse_matrix(G: Sparse) -> bytes:
    content = MARKER + b"SM " + integers(G.shape[0])
    for row in range(G.shape[0]):
        pairs = [struct.pack("<bibf", 4, j, 4, x) for i, j, x in G.entries if i == row]
        content += b"SV " + integers(G.shape[1], len(pairs)) + b"".join(pairs)
    return content


def blocks(B1: Array, B2: Array, tagged: bool) -> bytes:
    content = integers(2) + b"".join(binary(b"M", B.shape, B) for B in (B1, B2))
    return MARKER + (b"<CuBlockMatrix> " + content + b"</CuBlockMatrix> " if tagged else content)


def table(A: Array, B: Array) -> bytes:
    return b"first " + matrix(A) + b"second " + matrix(B)


def in_double(A: Array) -> Array:
    return A.astype(np.float64)


BLOCKS = {"B1": in_float("g h"), "B2": in_float("w g")}

CASES = [
    Loading("Read", lambda A: (matrix(A), {"C": in_double(A)}), [{"A": in_float()}]),
    Loading("Read", lambda A: (text(A), {"C": A}), [{"A": "1 n"}]),
    Saving("Write", lambda C: matrix(C), C=in_float()),
    Saving("operator<<", lambda C: text(C), C=[[1, -2.5, 0], [0.125, 300, 7]]),
    Loading("Vector::Read", lambda V: (vector(V), {"V": in_double(V)}), [{"V": in_float("n")}]),
    Saving("Vector::Write", vector, [{"V": np.int32([7, -1, 0])}], V=in_float("n")),
    Loading("PackedMatrix::Read", lambda P: (packed(P), {"P": P}), P="6"),
    Saving("PackedMatrix::Write", packed, P=in_float("6")),
    Loading("CompressedMatrix::Read", compressed, A=in_float("g n")),
    Loading("CompressedMatrix::Read", lambda A: (matrix(A), compressed(A)[1]), A=in_float("g n")),
    Saving("CompressedMatrix::Write", lambda A: compressed(A)[0], A=in_float("g n")),
    Loading(
        "SparseMatrix::Read",
        lambda G: (sparse_matrix(G), {"F": G}),
        [{"G": no_entries(CSR)}],
        G=sparse(CSR),
    ),
    *(
        Saving("SparseMatrix::Write", sparse_matrix, G=sparse(format, dtype=np.float32))
        for format in (CSR, CSC)
    ),
    Loading(
        "CuBlockMatrix::Read",
        lambda B1, B2, tagged: (blocks(B1, B2, tagged), {"C": block_diagonal(B1, B2)}),
        [{"tagged": False}],
        tagged=True,
        **BLOCKS,
    ),
    Saving("CuBlockMatrix::Write", lambda B1, B2: blocks(B1, B2, tagged=True), **BLOCKS),
    Case(
        "SequentialTableReader",
        lambda A, B, C: {"k": len(A) + len(B), "C": C + A.sum(0) + B.sum(0)},
        A="m n",
        B="g n",
        C="1 n",
        path=lambda A, B: b"first " + matrix(A) + b"more " + text(B),
    ),
    Case("RandomAccessTableReader", lambda B: B, A="g n", B="m n", path=table),
    Case("RandomAccessTableReader", lambda C: C, A="g n", path=lambda A: b"first " + matrix(A)),
    Saving("TableWriter", table, A=in_float(), B=in_float("g n")),
]
