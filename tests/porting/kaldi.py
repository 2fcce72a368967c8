"""What Kaldi's matrix operations mean. Prints kaldi.txt."""

import numpy as np

import kaldi_compression
import kaldi_files
import kaldi_losses
import kaldi_sparse
from maths import (
    AWKWARD_ROWS,
    added,
    blend,
    block_diagonal,
    changed,
    log_softmax,
    normals,
    sigmoid,
    uniforms,
)
from samples import (
    INF,
    NAN,
    Array,
    Case,
    Draw,
    Elementwise,
    Gradient,
    Values,
    few_values,
    generator,
    indices,
    main,
    places,
    positive,
    with_nan,
)


def grouped(X: Array, g: int) -> Array:
    return X.reshape(len(X), -1, g)


def group_max(X: Array, g: int) -> Array:
    return np.fmax.reduce(grouped(X, g), axis=2)


def group_norm(X: Array, g: int, power: float) -> Array:
    return np.linalg.norm(grouped(X, g), power, axis=2)


def group_norm_slope(X: Array, Y: Array, E: Array, g: int, power: float) -> Array:
    y, sign = Y.repeat(g, axis=1), np.where(X >= 0, 1, -1)
    slope = sign * (abs(X) == y if power == INF else abs(X) ** (power - 1) * y ** (1 - power))
    return E.repeat(g, axis=1) * (np.sign(X) if power == 1 else np.where(y == 0, 0, slope))


def parametric_relu(X: Array, V: Array, W: Array) -> Array:
    return np.where(X > 0, V * X, W * X)


def row_max_id(C: Array) -> Values:
    ids = [np.nanargmax(row) if (row > -INF).any() else -1 for row in C]
    return {"K": np.int32(ids)}


def pack(A: Array) -> Array:
    return A[np.tril_indices(len(A))]


def lower(P: Array) -> Array:
    order = int(np.sqrt(2 * len(P)))
    return changed(np.zeros((order, order)), np.tril_indices(order), P)


def symmetric(A: Array) -> Array:
    return np.tril(A) + np.tril(A, -1).T


def definite(draw: Draw) -> Array:
    """Only in its lower triangle, and far from singular."""
    return draw.reals("n n") / 16 + 3 * np.eye(draw.extent("n"))


def packed(draw: Draw) -> Array:
    return pack(definite(draw))


def cholesky(C: Array) -> Values:
    factor = np.linalg.cholesky(symmetric(C))
    return {"C": factor, "D": np.tril(np.linalg.inv(factor))}


def is_asymmetric(A: Array, P: Array) -> Values:
    return {"S": np.tril(abs(A - A.T) / 2, -1).sum() > 0.01 * abs(P).sum()}


def rows(A: Array, K: Array, none: float = 0) -> Array:
    return np.where(K[:, None] < 0, none, A[K])


def set_rows(A: Array, K: Array, C: Array) -> Array:
    return changed(A, K[K >= 0], C[K >= 0])


def add_rows(A: Array, K: Array, C: Array) -> Array:
    return added(A, K[K >= 0], C[K >= 0])


def sum_ranges(A: Array, K: Array) -> Array:
    return np.array([A[start:stop].sum(axis=0) for start, stop in K])


def ranges(draw: Draw, count: str) -> Array:
    return changed(changed(draw.integers(f"{count} 2", "k"), 0, [0, draw.extent("k")]), 1, -1)


def cells(K: Array) -> tuple[Array, Array]:
    return K[:, 0], K[:, 1]


BLOCKS: Values = {"B1": "h w", "B2": "k g"}
TWO_SOURCES: Values = {
    "A": "k n",
    "B": "h n",
    "K": lambda draw: changed(indices("m", "k")(draw), slice(3, None, 2), -1),
    "L": lambda K, draw: np.where(K < 0, draw.integers("m", "h"), np.int32(-1)),
}
AWKWARD_X: list[Values] = [{"X": AWKWARD_ROWS}]
NAN_MATRICES: list[Values] = [{"C": [row]} for row in AWKWARD_ROWS[1:4]]
ZEROS_AND_TIES = [[0, 0, 0, 2], [-2, 2, 1, -3]]

STORAGE = [
    Case("Resize", lambda m, n: np.zeros((m, n)), C="k h"),
    Case("Swap (device)", lambda C, A: {"C": A, "A": C}, A="k h"),
    Case("Swap (host)", lambda C, H: {"C": H, "H": C}, H="k h"),
    Case("CuMatrix (from matrix)", lambda A: A),
    Case("CuMatrix (from block)", lambda B1, B2: block_diagonal(B1, B2), **BLOCKS),
    Case("Range", lambda C, r, c, h, w: {"A": C[r : r + h, c : c + w]}, C="h3 w2", r=2, c=1),
    Case("RowRange", lambda C, r, h: {"A": C[r : r + h]}, C="h3 n", r=2),
    Case("ColRange", lambda C, c, w: {"A": C[:, c : c + w]}, C="m w2", c=1),
    Case("Row", lambda C, r: {"V": C[r]}, r=2),
    Case(
        "operator()",
        lambda C, r, c, alpha: {"C": added(C, (r, c), alpha), "value": C[r, c] + alpha},
        r=2,
        c=1,
    ),
    Case("Transpose", lambda C: C.T),
]

COPIES = [
    Case("CopyFromMat (device)", lambda A: A),
    Case("CopyFromMat (transposed)", lambda A: A.T),
    Case("CopyFromMat (host)", lambda H: H),
    Case("CopyToMat", lambda C: {"H": C}),
    Case(
        "CopyRangeFromMatClamped",
        lambda A, s, p, q, m: A[np.clip(s + np.arange(3 * m), p, q)],
        A="k n",
        s=-2,
        p=1,
        q=lambda k: k - 2,
    ),
    Case("CopyRowsFromVec (reshape)", lambda V, m, n: V.reshape(m, n), V="mn"),
    Case("CopyRowsFromVec (broadcast)", lambda V, m: np.tile(V, (m, 1))),
    Case("CopyColsFromVec (reshape)", lambda V, m, n: V.reshape(m, n, order="F"), V="mn"),
    Case("CopyColsFromVec (broadcast)", lambda V, n: np.tile(V, (n, 1)).T, V="m"),
    Case("CopyColFromVec", lambda C, V, c: changed(C, np.s_[:, c], V), V="m", c=2),
    Case("CopyRowsFromMat", lambda C: {"host": C.flatten()}),
]

ELEMENTWISE = [
    Elementwise("SetZero", lambda C: np.zeros_like(C)),
    Elementwise("Set", lambda C, value: np.full_like(C, value), [{"value": NAN}]),
    Elementwise("Add", lambda C, value: C + value),
    Elementwise("Scale", lambda C, value: C * value, [{"value": 0}]),
    Elementwise("MulElements", lambda C, A: C * A),
    Elementwise("DivElements", lambda C, A: C / A),
    Elementwise("InvertElements", lambda C: 1 / C),
    Elementwise("Max (elementwise)", lambda C, A: np.fmax(C, A)),
    Elementwise("Min (elementwise)", lambda C, A: np.fmin(C, A)),
    Case("MulColsVec", lambda C, V: C * V),
    Case("MulRowsVec", lambda C, V: C * V[:, None], V="m"),
    Case("DivRowsVec", lambda C, V: C * (1 / V[:, None]), [{"V": [0, -0.0, INF]}], V="m"),
    Case("MulRowsGroupMat", lambda C, A, g: C * A.repeat(g, axis=1), C="m ng"),
    Elementwise("AddMat", lambda C, A, alpha: C + alpha * A),
    Case(
        "AddMatBlocks (sum)",
        lambda C, A, alpha, m, n: C + alpha * A.reshape(-1, m, 3, n).sum(axis=(0, 2)),
        A="m2 n3",
    ),
    Case(
        "AddMatBlocks (broadcast)",
        lambda C, A, alpha: C + alpha * np.tile(A, (3, 2)),
        C="h3 w2",
        A="h w",
    ),
    Case(
        "AddVecToCols",
        lambda C, V, alpha, beta: blend(alpha, V[:, None] * np.ones_like(C), beta, C),
        [with_nan("m n")],
        V="m",
    ),
    Case(
        "AddVecToRows",
        lambda C, V, alpha, beta: blend(alpha, V * np.ones_like(C), beta, C),
        [with_nan("m n")],
    ),
    Elementwise(
        "AddMatMatElements",
        lambda C, A, B, alpha, beta: blend(alpha, A * B, beta, C),
        [{"beta": 0}],
    ),
    Elementwise("SetMatMatDivMat", lambda A, B, D: np.where(D != 0, A * (B / D), A)),
    Elementwise("EqualElementMask", lambda C, A: {"D": C == A}, C=few_values(), A=few_values()),
    Elementwise("Heaviside", lambda X: X > 0),
    Elementwise("Exp", lambda X: np.exp(X)),
    Elementwise("ExpLimited", lambda X, low, high: np.exp(np.fmin(np.fmax(X, low), high))),
    Elementwise("ExpSpecial", lambda X: np.where(X < 0, np.exp(X), X + 1)),
    Elementwise("Log", lambda X: np.log(X), X=positive()),
    Elementwise(
        "Pow", lambda X, power: X**power, [{"power": 0}, {"power": 3}], X=positive(), power=1.5
    ),
    Elementwise(
        "PowAbs", lambda X, power: abs(X) ** power, [{"power": 0}, {"power": -1}], power=1.5
    ),
    Elementwise(
        "PowAbs (with sign)",
        lambda X, power: np.where(X < 0, -(abs(X) ** power), abs(X) ** power),
        [{"power": 0}, {"power": -1}],
        power=1.5,
    ),
    Elementwise("Floor", lambda X, low: np.where(X < low, low, X)),
    Elementwise("Ceiling", lambda X, high: np.where(X > high, high, X)),
    Elementwise("Sigmoid", lambda X: sigmoid(X)),
    Elementwise("DiffSigmoid", lambda Y, E: E * Y * (1 - Y)),
    Gradient("DiffSigmoid", lambda X: sigmoid(X)),
    Elementwise("Tanh", lambda X: np.tanh(X)),
    Elementwise("DiffTanh", lambda Y, E: E * (1 - Y**2)),
    Gradient("DiffTanh", lambda X: np.tanh(X)),
    Elementwise("SoftHinge", lambda X: np.logaddexp(X, 0), [{"X": [[9.5, 10, 10.5]]}]),
    Case("ParametricRelu", parametric_relu, AWKWARD_X),
    Case(
        "DiffParametricRelu",
        lambda X, V, W, E: E * np.where(X > 0, V, W),
        [{"X": AWKWARD_ROWS[:3]}],
    ),
    Gradient("DiffParametricRelu", parametric_relu),
]

REDUCTIONS = [
    Case("Sum", lambda C: {"S": C.sum()}),
    Case("Max (all)", lambda C: {"S": np.fmax.reduce(C.flat)}, NAN_MATRICES),
    Case("Min (all)", lambda C: {"S": np.fmin.reduce(C.flat)}, NAN_MATRICES),
    Case("Trace", lambda C: {"S": np.trace(C)}, [{"C": "n m"}]),
    Case("TraceMatMat", lambda A, B: {"S": np.trace(A @ B)}, B="n m"),
    Case("FrobeniusNorm", lambda C: {"S": np.linalg.norm(C)}, [{"C": AWKWARD_ROWS[-1:]}]),
    *(
        Case(
            "ApproxEqual",
            lambda C, A, tolerance: {"S": np.linalg.norm(C - A) <= tolerance * np.linalg.norm(C)},
            [{"C": [[0, 0]]}, {"C": [[1, NAN]]}],
            A=lambda C: 1.25 * C,
            tolerance=tolerance,
        )
        for tolerance in (0.24, 0.26)
    ),
    *(
        Case(
            "IsUnit",
            lambda C, tolerance: {"S": ((C - np.eye(len(C))) ** 2).sum() <= tolerance * len(C)},
            C=lambda n: np.eye(n) + 0.5 * np.eye(n)[::-1],
            T="n n",
            tolerance=tolerance,
        )
        for tolerance in (0.24, 0.26)
    ),
    Case("FindRowMaxId", row_max_id, [{"C": AWKWARD_ROWS}], T=lambda C: np.zeros_like(C)),
    Case("GroupMax", group_max, AWKWARD_X, X="m ng"),
    Case(
        "GroupMaxDeriv",
        lambda X, Y, g: X == Y.repeat(g, axis=1),
        X=few_values("m ng"),
        Y=group_max,
    ),
    *(
        Case(
            "GroupPnorm",
            group_norm,
            [{"X": [*ZEROS_AND_TIES, AWKWARD_ROWS[-1]]}],
            X="m ng",
            power=power,
        )
        for power in (0, 0.5, 1, 2, 3.5, INF)
    ),
    *(
        Case(
            "DiffGroupPnorm",
            group_norm_slope,
            [{"X": ZEROS_AND_TIES, "E": "2 2"}],
            X="m ng",
            power=power,
            Y=group_norm,
        )
        for power in (0.5, 1, 2, 3.5, INF)
    ),
    *(Gradient("DiffGroupPnorm", group_norm, X="m ng", power=p) for p in (1, 2, 3.5, INF)),
    Case("AddColSumMat", lambda V, A, alpha, beta: {"V": alpha * A.sum(axis=1) + beta * V}, V="m"),
]

SOFTMAX = [
    Case("SoftMaxPerRow", lambda X: np.exp(log_softmax(X, 1)), AWKWARD_X),
    Case("LogSoftMaxPerRow", lambda X: log_softmax(X, 1), AWKWARD_X),
    Case("DiffSoftmaxPerRow", lambda Y, E: Y * (E - (Y * E).sum(axis=1, keepdims=True))),
    Gradient("DiffSoftmaxPerRow", lambda X: np.exp(log_softmax(X, 1))),
    Case(
        "DiffLogSoftmaxPerRow",
        lambda Y, E: E - np.exp(Y) * E.sum(axis=1, keepdims=True),
        Y=lambda draw: -draw.positive("m n"),
    ),
    Gradient("DiffLogSoftmaxPerRow", lambda X: log_softmax(X, 1)),
]

PRODUCTS = [
    Case(
        "AddMatMat",
        lambda C, A, B, alpha, beta: blend(alpha, A @ B, beta, C),
        [with_nan("m n")],
        A="m k",
        B="k n",
    ),
    Case(
        "AddMatMatBatched",
        lambda C1, C2, A1, A2, B1, B2, alpha, beta: {
            "C1": alpha * A1 @ B1 + beta * C1,
            "C2": alpha * A2 @ B2 + beta * C2,
        },
        C1="m n",
        C2="m n",
        A1="m k",
        A2="m k",
        B1="k n",
        B2="k n",
    ),
    Case("AddVecVec", lambda C, V, W, alpha: C + alpha * np.outer(V, W), V="m"),
    Case(
        "SymAddMat2",
        lambda C, A, alpha, beta: np.tril(alpha * A @ A.T + beta * C) + np.triu(C, 1),
        C="n n",
        A="n k",
    ),
    Case("AddDiagVecMat", lambda C, V, A, alpha, beta: alpha * np.diag(V) @ A + beta * C, V="m"),
    Case("AddMatDiagVec", lambda C, V, A, alpha, beta: alpha * A @ np.diag(V) + beta * C),
    Case(
        "AddDiagMatMat",
        lambda V, A, B, alpha, beta: {"V": alpha * np.diag(A @ B) + beta * V},
        A="n k",
        B="k n",
    ),
]

FACTORS = [
    Case("Cholesky", cholesky, C=definite),
    Case("SymInvertPosDef", lambda C: np.linalg.inv(symmetric(C)), C=definite),
    Case("TpMatrix::Cholesky", lambda P: {"Q": pack(cholesky(lower(P))["C"])}, P=packed, T="n n"),
    Case("TpMatrix::Invert", lambda P: {"P": pack(np.linalg.inv(lower(P)))}, P=packed, T="n n"),
]

STRUCTURES = [
    Case("AddToDiag", lambda C, value: C + value * np.eye(*C.shape), [{"C": "n m"}]),
    Case("SetZeroAboveDiag", lambda C: np.tril(C), [{"C": "3 5"}, {"C": "5 3"}], C="n n"),
    Case("CopyLowerToUpper", lambda C: symmetric(C), C="n n"),
    Case("CopyUpperToLower", lambda C: symmetric(C.T), C="n n"),
    Case("CuSpMatrix", lambda n: {"P": pack(np.zeros((n, n)))}),
    Case("CuSpMatrix::CopyFromMat (lower)", lambda A: {"P": pack(A)}, A="n n"),
    Case("CuSpMatrix::CopyFromMat (upper)", lambda A: {"P": pack(A.T)}, A="n n"),
    Case("CuSpMatrix::CopyFromMat (mean)", lambda A: {"P": pack(A + A.T) / 2}, A="n n", T="n n"),
    Case(
        "CuSpMatrix::CopyFromMat (check)",
        is_asymmetric,
        [{"A": [[49, 0], [2, 49]]}, {"A": [[50, 0], [2, 50]]}],
        A="n n",
        P=lambda A: pack(A + A.T) / 2,
    ),
    Case("CopyFromSp", lambda P: symmetric(lower(P)), P=packed),
    Case("CopyFromTp", lambda P: lower(P), P=packed),
    Case(
        "SpMatrix::AddTp2",
        lambda P, Q, alpha, beta: {"P": alpha * pack(lower(Q) @ lower(Q).T) + beta * P},
        P=packed,
        Q=packed,
        T="n n",
        U="n n",
    ),
    Case("CuBlockMatrix", lambda A1, A2: {"B1": A1, "B2": A2}, A1="h w", A2="k g"),
    Case("CopyFromBlock", lambda B1, B2: block_diagonal(B1, B2), **BLOCKS),
    Case(
        "AddMatBlock",
        lambda C, A, B1, B2, alpha, beta: alpha * A @ block_diagonal(B1, B2) + beta * C,
        A=lambda draw: np.hstack([draw.reals("m h"), draw.reals("m k")]),
        C=lambda draw: np.hstack([draw.reals("m w"), draw.reals("m g")]),
        **BLOCKS,
    ),
]

INDEXING = [
    Case("CopyCols", lambda A, K: rows(A.T, K).T, A="m k", K=indices("n", "k")),
    Case("AddCols", lambda C, A, K: C + rows(A.T, K).T, A="m k", K=indices("n", "k")),
    Case("CopyRows (indices)", lambda A, K: rows(A, K), A="k n", K=indices("m", "k")),
    Case("CopyRows (pointers)", lambda A, B, K, L: rows(A, K) + rows(B, L), **TWO_SOURCES),
    Case(
        "CopyToRows",
        lambda C, A, B, K, L: {"A": set_rows(A, K, C), "B": set_rows(B, L, C)},
        **TWO_SOURCES,
    ),
    Case(
        "AddRows (indices)",
        lambda C, A, K, alpha: C + alpha * rows(A, K),
        A="k n",
        K=indices("m", "k"),
    ),
    Case(
        "AddRows (pointers)",
        lambda C, A, B, K, L, alpha: C + alpha * (rows(A, K) + rows(B, L)),
        **TWO_SOURCES,
    ),
    Case("MulRows", lambda C, A, K: C * rows(A, K, 1), A="k n", K=indices("m", "k"), T="m n"),
    Case(
        "AddToRows (indices)",
        lambda C, A, K, alpha: {"A": add_rows(A, K, alpha * C)},
        A="k n",
        K=indices("m", "k"),
    ),
    Case(
        "AddToRows (pointers)",
        lambda C, A, B, K, L, alpha: {
            "A": add_rows(A, K, alpha * C),
            "B": add_rows(B, L, alpha * C),
        },
        **TWO_SOURCES,
    ),
    Case(
        "SumColumnRanges",
        lambda A, K: sum_ranges(A.T, K).T,
        A="m k",
        K=lambda draw: ranges(draw, "n"),
    ),
    Case(
        "AddRowRanges",
        lambda C, A, K: C + sum_ranges(A, K),
        A="k n",
        K=lambda draw: ranges(draw, "m"),
        T="m n",
    ),
    Case("AddElements", lambda C, V, K, alpha: added(C, cells(K), alpha * V), V="k", K=places),
    Case(
        "AddToElements",
        lambda C, K, alpha, n: C + alpha * (K[:, None] == np.arange(n)),
        K=indices("m", "n"),
        T="m 1",
    ),
    Case("Lookup", lambda C, K: {"host": C[cells(K)]}, V="k", K=places),
]

RANDOM = [
    Case("SetRandn", lambda R, m, k: normals(R, m, k), R=generator),
    Case("SetRandUniform", lambda R, m, k: 1 - uniforms(R, m, k), R=generator),
]

if __name__ == "__main__":
    groups = STORAGE, COPIES, ELEMENTWISE, REDUCTIONS, SOFTMAX, PRODUCTS, FACTORS, STRUCTURES
    subjects = kaldi_compression, kaldi_sparse, kaldi_losses, kaldi_files
    more_groups = INDEXING, RANDOM, *(subject.CASES for subject in subjects)
    main([case for group in (*groups, *more_groups) for case in group])
