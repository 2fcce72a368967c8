"""What Kaldi's sparse operations mean. A CSC input stands for a CSR one with kTrans."""

import numpy as np

from samples import Array, Case, Draw, Values, indices
from sparse_inputs import (
    CSC,
    CSR,
    adding_to_dense,
    compressed,
    dense_times_sparse,
    no_entries,
    sparse,
    sparse_times_dense,
)
from sparse_matrix import Sparse, from_compressed


def from_pairs(J: Array, K: Array, V: Array, n: int) -> Values:
    summed = from_compressed(CSR, (len(J) - 1, n), J, K, V)
    return {"F": Sparse(CSR, summed.shape, [(i, j, x) for i, j, x in summed.entries if x != 0])}


def selection(K: Array, V: Array, n: int) -> Values:
    return {"F": Sparse(CSR, (len(K), n), [(i, j, V[i]) for i, j in enumerate(K) if j != -1])}


def in_working_type(G: Sparse) -> Sparse:
    return Sparse(G.format, G.shape, G.entries)


def without_zeros(draw: Draw) -> Sparse:
    """Kaldi's CPU drops a stored zero when it transposes, and the recipe keeps it."""
    drawn: Sparse = sparse(CSR)(draw)
    return drawn.with_values(lambda _i, _j, x: x or 1)


NO_PAIRS = {"K": np.int32([]), "V": []}

CASES = [
    Case(
        "CopyFromGeneralMat",
        lambda N: N.dense(),
        [{"N": no_entries(CSR)}],
        N=sparse(CSR, dtype=np.float32),
    ),
    Case(
        "CuSparseMatrix (from pairs)",
        from_pairs,
        [{"J": np.int32([0, 0, 0])} | NO_PAIRS, {"J": np.int32([0])} | NO_PAIRS],
        **compressed("m", "n"),
    ),
    Case(
        "CuSparseMatrix (from the host)",
        lambda N: {"F": in_working_type(N)},
        [{"N": sparse(CSR, dtype=np.float32)}],
        N=sparse(CSR),
    ),
    Case("CuSparseMatrix::CopyToSmat", lambda F: {"N": F}, F=sparse(CSR)),
    Case(
        "CuSparseMatrix (from indices)",
        lambda K, n: selection(K, np.ones(len(K)), n),
        [{"K": np.int32([-1, -1])}],
        K=indices("k", "n"),
    ),
    Case(
        "CuSparseMatrix (from indices and weights)",
        selection,
        [{"V": [0, 1, 2, 0, 3]}],
        K=indices("k", "n"),
        V="k",
    ),
    Case(
        "CuSparseMatrix (transpose)",
        lambda G: {"F": G.transposed(CSR)},
        [{"G": sparse(CSR)}, {"G": no_entries(CSR)}],
        G=without_zeros,
    ),
    Case(
        "CuSparseMatrix::CopyToMat",
        lambda G: G.dense(),
        [{"G": no_entries(CSR)}, {"G": sparse(CSR, dtype=np.float32)}],
        G=sparse(CSR),
    ),
    Case("CuSparseMatrix::CopyToMat", lambda G: G.dense(), G=sparse(CSC)),
    adding_to_dense("AddSmat", CSR, [{"G": no_entries(CSR)}]),
    adding_to_dense("AddSmat", CSC),
    sparse_times_dense("AddSmatMat", CSR, [{"G": no_entries(CSR, "m k")}]),
    sparse_times_dense("AddSmatMat", CSC),
    dense_times_sparse("AddMatSmat", CSR, [{"G": no_entries(CSR, "k n")}]),
    dense_times_sparse("AddMatSmat", CSC),
]
