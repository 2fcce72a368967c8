"""The bytes of CNTK's BMAT records, and what tdm_print() shows."""

import struct

import numpy as np

from samples import Array, Loading, Saving, in_float
from sparse_inputs import CSC, CSR, no_entries, sparse
from sparse_matrix import Sparse


def string(text: str) -> bytes:
    return f"{text}\0".encode("utf-16-le")


def record(values: Array, name: str, body: bytes) -> bytes:
    return (
        string("BMAT") + struct.pack("<Q", values.itemsize) + string(name) + body + string("EMAT")
    )


def dense_record(C: Array) -> bytes:
    return record(C, "unnamed", struct.pack("<i2Q", 0, *C.shape) + C.tobytes(order="F"))


def sparse_record(G: Sparse) -> bytes:
    (m, n), (rows, cols, values) = G.shape, G.arrays()
    code, lines, indices, count = (7, rows, cols, m) if G.format == CSR else (6, cols, rows, n)
    body = struct.pack("<i3Q", code, len(values), n, m)
    if len(values) > 0:
        offsets = np.searchsorted(lines, np.arange(count + 1))
        body += values.tobytes() + np.uint64([*indices, *offsets]).tobytes()
    return record(values, "nnmatrix", body)


CASES = [
    Saving("operator<< (dense)", dense_record, C=in_float()),
    Loading("operator>> (dense)", lambda C: (dense_record(C), {"C": C})),
    Loading(
        "operator>> (dense)", lambda C: (b"d" + dense_record(C), {"C": np.float64(C)}), C=in_float()
    ),
    Saving(
        "Print",
        lambda: b"f32 [2, 2]\n[[2, 3],\n [4.5, -6]]\n",
        C=np.float32([[1, 2, 3], [0, 4.5, -6], [7, 8, 9]]),
        r=0,
        h=2,
        c=1,
        w=2,
    ),
    *(
        Saving("operator<< (sparse)", sparse_record, G=sparse(format, dtype=np.float32))
        for format in (CSR, CSC)
    ),
    Loading(
        "operator>> (sparse)",
        lambda G: (sparse_record(G), {"F": G}),
        [{"G": sparse(CSC)}, {"G": no_entries(CSC)}],
        G=sparse(CSR),
    ),
]
