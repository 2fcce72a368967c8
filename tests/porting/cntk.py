"""What CNTK's operations mean. Prints cntk.txt."""

import numpy as np

import cntk_convolution
import cntk_files
import cntk_losses
import cntk_normalization
import cntk_optimizers
import cntk_sequences
import cntk_sparse
from maths import (
    AWKWARD_ROWS,
    added,
    blend,
    changed,
    guard,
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
    Elementwise,
    Gradient,
    Values,
    few_values,
    generator,
    main,
    positive,
)


def scale(alpha: float, A: Array) -> Array:
    return alpha * A if alpha else np.zeros_like(A)


def linear(A: Array) -> Array:
    return A.flatten(order="F")


def by_column(values: Array) -> Array:
    return values[np.newaxis]


def first_of(K: Array, A: Array) -> Values:
    return {"K": by_column(np.int32(K)), "V": np.take_along_axis(A, by_column(K), 0)}


def top_k(A: Array, h: int) -> Values:
    K = np.argsort(-A, axis=0, kind="stable")[:h]
    return {"C": np.take_along_axis(A, K, 0), "K": np.int32(K)}


def khatri_rao(A: Array, B: Array) -> Array:
    return np.array([np.kron(b, a) for a, b in zip(A.T, B.T, strict=True)]).T


def reshape_product(C: Array, E: Array, B: Array, transposed: bool) -> Array:
    p, q = len(C), len(B)
    return C + [
        sum(E[k + q * i if transposed else i + p * k] * B[k] for k in range(q)) for i in range(p)
    ]


def gather_columns(C: Array, A: Array, V: Array, alpha: float, beta: float) -> Array:
    for j in np.flatnonzero(V >= 0):
        C = changed(C, np.s_[:, j], blend(alpha, A[:, int(V[j])], beta, C[:, j]))
    return C


def scatter_columns(C: Array, A: Array, V: Array, alpha: float, beta: float) -> Array:
    return added(scale(beta, C), np.s_[:, np.int32(V[V >= 0])], alpha * A[:, V >= 0])


def rotated(A: Array, shift: int) -> Array:
    return np.roll(A, -shift, axis=1)


def shifts(s: int, p: int, q: int) -> list[int]:
    return [0] * p + [s + i for i in range(q)]


def shifted_samples(A: Array, s: int, p: int, q: int) -> Array:
    return np.vstack([rotated(A, shift) for shift in shifts(s, p, q)])


def folded_samples(C: Array, E: Array, s: int, p: int, q: int) -> Array:
    blocks = zip(np.vsplit(E, p + q), shifts(s, p, q), strict=True)
    return C + sum(rotated(block, -shift) for block, shift in blocks)


def tensor_op(V: Array, X: Array, W: Array, alpha: float, beta: float, m: int, k: int) -> Values:
    sums = [sum(X[u + m * v] * W[k - 1 - v] for v in range(k)) for u in range(m)]
    return {"V": changed(V, np.s_[1::2], alpha * np.array(sums) + beta * V[1::2])}


def shuffle(A: Array, B: Array, alpha: float, beta: float, d: int, s: int, g: int, k: int) -> Array:
    moved = linear(linear(A).reshape(d, s, g, k, -1, order="F").swapaxes(1, 3))
    return blend(alpha, moved.reshape(B.shape, order="F"), beta, B)


NAN_OUTPUT: list[Values] = [{"beta": 0, "C": lambda draw: draw.reals("m n") * NAN}]
BROADCASTS = ["m 1", "1 n", "1 1"]
AWKWARD_COLUMNS = np.array(AWKWARD_ROWS).T
TIES: list[Values] = [{"A": AWKWARD_COLUMNS[:, [0, 4, 5, 6]]}]
SAMPLING: Values = {"s": 3, "p": 2, "q": 3}
PRODUCT: Values = {"A": "m k", "B": "k n"}

STORAGE = [
    Case("GPUMatrix (new)", lambda m, n: np.zeros((m, n))),
    Case("Ones", lambda m, n: np.ones((m, n))),
    Case("Eye", lambda m: np.eye(m)),
    Case(
        "Resize",
        lambda C, m, n: C if C.shape == (m, n) else np.zeros((m, n)),
        [{"C": "m k"}],
        T="n m",
    ),
    Case("Reshape", lambda A: A.reshape(2, -1, order="F")),
    Case("ColumnSlice", lambda A, s, h: A[:, s : s + h], s=1),
    Case("GetNumRows", lambda A: {"m": len(A), "n": len(A.T), "k": A.size}, A="k h"),
]

COPIES = [
    Case("SetValue (scalar)", lambda C, value: np.full_like(C, value)),
    Case("SetValue (device pointer)", lambda C, S: np.full_like(C, S[0])),
    Case("SetValue (matrix)", lambda A: A),
    Case("SetValue (array)", lambda host, m, n: host.reshape(m, n, order="F"), host="mn"),
    Case("CopyToArray", lambda C: {"host": linear(C)}),
    Case(
        "CopySection",
        lambda C, host, h, w, k: {
            "host": linear(changed(host.reshape(k, w, order="F"), np.s_[:h], C[:h, :w]))
        },
        host="kw",
    ),
    Case("Get00Element", lambda C: {"value": C[0, 0]}),
    Case("SetColumn", lambda C, V, c: changed(C, np.s_[:, c], V[:, 0]), V="m 1", c=2),
    Case("SetColumnSlice", lambda C, A, s, w: changed(C, np.s_[:, s : s + w], A[:, :w]), s=1),
    Case(
        "CopyColumnsStrided",
        lambda C, A, s, d, w: changed(C, np.s_[:, d * np.arange(w)], A[:, s * np.arange(w)]),
        [{"s": 0}],
        C="m 8",
        A="m 5",
        s=2,
        d=3,
    ),
    Case("AssignRowSliceValuesOf", lambda A, s, m: A[s : s + m], A="k n", s=1),
    Case(
        "AssignToRowSliceValuesOf", lambda C, A, s, m: changed(C, np.s_[s : s + m], A), C="k n", s=1
    ),
    Case("AddToRowSliceValuesOf", lambda C, A, s, m: added(C, np.s_[s : s + m], A), C="k n", s=1),
    Case("AddWithRowSliceValuesOf", lambda C, A, s, m: C + A[s : s + m], A="k n", s=1),
    Case("AssignRepeatOf", lambda A: np.tile(A, (3, 2)), A="h w"),
    Case("Transpose", lambda A: A.T),
    Case("Diagonal", lambda C: {"V": by_column(np.diag(C))}, C="n n"),
    Case("SetDiagonalValue (scalar)", lambda C, value: np.where(np.eye(len(C)), value, C), C="n n"),
    Case(
        "SetDiagonalValue (vector)",
        lambda C, V: np.where(np.eye(len(C)), V, C),
        [{"V": "1 1"}],
        C="m m",
        V="m 1",
    ),
    Case(
        "TensorShuffleScaleAndAdd",
        shuffle,
        [{"beta": 0, "B": lambda A: A * NAN}],
        A="23g k2",
        B="23g k2",
        d=2,
        s=3,
    ),
]

METHODS = [
    Elementwise("AssignSumOf (scalar)", lambda A, alpha: A + alpha),
    Elementwise("AssignDifferenceOf (matrix, scalar)", lambda A, alpha: A - alpha),
    Elementwise("AssignDifferenceOf (scalar, matrix)", lambda A, alpha: alpha - A),
    Case(
        "AssignSumOf (matrices)",
        lambda A, B: A + B,
        [{"A": "1 1"}, *({"B": x} for x in BROADCASTS)],
    ),
    Case("AssignDifferenceOf (matrices)", lambda A, B: A - B, [{"B": x} for x in BROADCASTS]),
    Elementwise(
        "operator/=", lambda A, alpha: scale(np.divide(1, alpha), A), [{"alpha": 0}, {"alpha": INF}]
    ),
    Elementwise(
        "ElementWisePower", lambda A, power: A**power, [{"power": 0}, {"power": 5}], power=1.5
    ),
    Elementwise("ElementMultiplyWith", lambda A, B: A * B),
    Elementwise("AddElementProductOf", lambda C, A, B: C + A * B),
    Elementwise("ElementDivideBy", lambda A, B: A / guard(B)),
    Case("ElementDivideBy", lambda A, B: A / guard(B), [{"B": "1 n"}], B="m 1"),
    Elementwise("ElementInverse", lambda A: 1 / guard(A)),
    Case("ColumnElementMultiplyWith", lambda C, V: C * V, [{"V": "1 n"}], V="m 1"),
    Elementwise("AddScaledDifference", lambda C, A, B, S: C + S * (A - B), [{"S": [0]}]),
    Elementwise("AssignScaledDifference", lambda A, B, S: S * (A - B), [{"S": [0]}]),
    Elementwise("InplaceSigmoid", lambda A: sigmoid(A)),
    Elementwise("InplaceSigmoidDerivative", lambda A: A * (1 - A)),
    Elementwise("InplaceTanh", lambda A: np.tanh(A)),
    Elementwise("InplaceSqrt", lambda A: np.sqrt(np.fmax(A, 0))),
    Elementwise("InplaceExp", lambda A: np.exp(A)),
    Elementwise("InplaceLog", lambda A: np.where(A < 1e-37, -85.1, np.log(A))),
    Elementwise("InplaceAbs", lambda A: abs(A)),
    Elementwise("InplaceLinearRectifierDerivative", lambda A: A > 0),
    Elementwise("InplaceCosine", lambda A: np.cos(A)),
    Elementwise("InplaceNegativeSine", lambda A: -np.sin(A)),
    Elementwise("InplaceTruncateBottom", lambda A, low: np.where(A < low, low, A)),
    Elementwise("InplaceTruncateTop", lambda A, high: np.where(A > high, high, A)),
    Elementwise(
        "InplaceTruncate", lambda C, value: np.clip(C, -abs(value), abs(value)), [{"value": -1}]
    ),
    Elementwise(
        "InplaceSoftThreshold",
        lambda C, value: np.select([C > value, C < -value], [C - value, C + value], 0),
        [{"value": -2}],
    ),
    Elementwise(
        "SetToZeroIfAbsLessThan", lambda C, value: np.where(abs(C) < value, 0, C), [{"value": 1.5}]
    ),
    Elementwise("AssignSignOf", lambda A: np.sign(A)),
    Elementwise("AddSignOf", lambda C, A: C + np.sign(A)),
    Case("TensorOp", tensor_op, V="m2", X="mk", W="k"),
]

WITH = "opElementwiseProductWith"

OPCODES = [
    Elementwise("opConstOne", lambda C: np.ones_like(C)),
    Elementwise("opCopy", lambda A: A),
    Elementwise("opNegate", lambda A: -A),
    Elementwise("opNot", lambda A: A == 0),
    Elementwise("opFloor", lambda A: np.floor(A)),
    Elementwise("opReciprocal", lambda A: np.where(A == 0, 0, 1 / A)),
    Elementwise("opSqr", lambda A: A**2),
    Elementwise("opLinearRectifier", lambda A: np.fmax(A, 0)),
    Elementwise("opSin", lambda A: np.sin(A)),
    Elementwise("opCopyIf", lambda A, B: np.where(A != 0, B, 0)),
    Elementwise("opCopyIfNot", lambda A, B: np.where(A == 0, B, 0)),
    Elementwise("opSum", lambda A, B: A + B),
    Elementwise("opDifference", lambda A, B: A - B),
    Elementwise("opElementwiseProduct", lambda A, B: A * B),
    Elementwise("opElementwiseQuotient", lambda A, B: A / guard(B)),
    Elementwise("opLogSum", lambda A, B: np.logaddexp(A, B)),
    Elementwise("opMax", lambda A, B: np.where(A > B, A, B)),
    Elementwise("opMin", lambda A, B: np.where(A < B, A, B)),
    Elementwise("opLess", lambda A, B: A < B),
    Elementwise("opEqual", lambda A, B: A == B),
    Elementwise("opGreater", lambda A, B: A > B),
    Elementwise("opGreaterEqual", lambda A, B: A >= B),
    Elementwise("opNotEqual", lambda A, B: A != B),
    Elementwise("opLessEqual", lambda A, B: A <= B),
    Elementwise("opAnd", lambda A, B: np.logical_and(A, B)),
    Elementwise("opOr", lambda A, B: np.logical_or(A, B)),
    Elementwise("opXor", lambda A, B: np.logical_xor(A, B)),
    Elementwise("opMaskNegative", lambda A, B: np.where(B >= 0, A, 0)),
    Elementwise(WITH + "SigmoidDerivativeFromOutput", lambda E, Y: E * Y * (1 - Y)),
    Gradient(WITH + "SigmoidDerivativeFromOutput", lambda X: sigmoid(X)),
    Elementwise(WITH + "TanhDerivativeFromOutput", lambda E, Y: E * (1 - Y**2)),
    Gradient(WITH + "TanhDerivativeFromOutput", lambda X: np.tanh(X)),
    Elementwise(WITH + "LinearRectifierDerivativeFromOutput", lambda E, Y: np.where(Y > 0, E, 0)),
    Gradient(WITH + "LinearRectifierDerivativeFromOutput", lambda X: np.fmax(X, 0)),
    Elementwise(WITH + "LogDerivativeFromOutput", lambda E, Y: E * np.exp(-Y)),
    Gradient(WITH + "LogDerivativeFromOutput", lambda X: np.log(X), X=positive()),
    Elementwise(WITH + "CosDerivative", lambda E, X: -E * np.sin(X)),
    Gradient(WITH + "CosDerivative", lambda X: np.cos(X)),
    Elementwise(WITH + "SinDerivative", lambda E, X: E * np.cos(X)),
    Gradient(WITH + "SinDerivative", lambda X: np.sin(X)),
    Elementwise(WITH + "AbsDerivative", lambda E, X: E * np.sign(X)),
    Gradient(WITH + "AbsDerivative", lambda X: abs(X)),
    Elementwise(WITH + "SqrtDerivative", lambda E, Y: E / (2 * Y)),
    Gradient(WITH + "SqrtDerivative", lambda X: np.sqrt(X), X=positive()),
    Elementwise(WITH + "ReciprocalDerivative", lambda E, Y: -E * Y**2),
    Gradient(WITH + "ReciprocalDerivative", lambda X: 1 / X, X=positive()),
    Elementwise("opSqrOfDifference", lambda A, B: (A - B) ** 2),
    Elementwise("opCond", lambda A, B, D: np.where(A != 0, B, D)),
    Elementwise("opClip", lambda A, B, X: np.select([X < A, X > B], [A, B], X)),
    Elementwise(WITH + "LogSumDerivative", lambda E, B, X: E * sigmoid(X - B)),
    Gradient(WITH + "LogSumDerivative", lambda B, X: np.logaddexp(B, X)),
    Elementwise("opCopyIfEqual", lambda A, B, D: np.where(A == B, D, 0)),
    Elementwise(WITH + "ExpOfDiff", lambda A, B, D: A * np.exp(B - D)),
]

REDUCTIONS = [
    Case("SumOfElements", lambda A: {"S": A.sum()}),
    Case("SumOfAbsElements", lambda A: {"S": abs(A).sum()}),
    Case("FrobeniusNorm", lambda A: {"S": np.linalg.norm(A)}),
    Case("MatrixNormInf", lambda A: {"S": np.nanmax(abs(A))}, [{"A": AWKWARD_ROWS[:4]}]),
    Case(
        "MatrixNorm0", lambda A: {"S": (A != 0).sum() * 1.0}, [{"A": AWKWARD_ROWS}], A=few_values()
    ),
    Case(
        "Max",
        lambda A: {"S": max(linear(A), key=abs)},
        [{"A": [[1, 5], [-5, 3]]}],
        T=lambda A: linear(A),
        K=np.int32([0]),
    ),
    Case(
        "LogSumOfElements",
        lambda A: {"S": np.logaddexp.reduce(A.flat)},
        [{"A": [[1000, 990, -INF], [1000, 985, 0]]}],
    ),
    Case("VectorSum", lambda A: {"V": by_column(A.sum(axis=0))}),
    Case("VectorSum", lambda A: {"V": A.sum(axis=1, keepdims=True)}),
    Case("VectorNorm1", lambda A: {"V": by_column(abs(A).sum(axis=0))}),
    Case("VectorNorm2", lambda A: {"V": by_column(np.linalg.norm(A, axis=0))}, TIES),
    Case(
        "VectorNormInf",
        lambda A: {"V": by_column(np.nanmax(abs(A), axis=0))},
        [{"A": AWKWARD_COLUMNS[:, :3]}],
    ),
    Case("VectorMax", lambda A: first_of(A.argmax(axis=0), A), TIES),
    Case("VectorMax (topK)", top_k, TIES),
    Case("VectorMin", lambda A: first_of(A.argmin(axis=0), A), TIES),
    Case("AddToRowRepeatValuesOf", lambda C, E: C + sum(np.vsplit(E, 2)), E="m2 n"),
    Gradient("AddToRowRepeatValuesOf", lambda X: np.tile(X, (2, 1))),
    Case(
        "AssignNumOfDiff",
        lambda A, B: {"S": (A != B).sum() * 1.0},
        [{"A": AWKWARD_ROWS, "B": AWKWARD_ROWS}],
        A=few_values(),
        B=few_values(),
    ),
    Case(
        "AssignNumOfDiff (searchInCol)",
        lambda V, B: {"S": sum(v not in column for v, column in zip(V[0], B.T, strict=True)) * 1.0},
        V=[[1, 2, 3, NAN, 5]],
        B=[[1, 1, 2, NAN, 5], [0, 2, 4, 0, 5]],
        T="1 5",
    ),
    Case(
        "AreEqual",
        lambda A, B, tolerance: {"S": np.all((A == B) | (abs(A - B) <= tolerance))},
        [{"tolerance": 0.24}, {"A": [[INF, 1]]}, {"A": [[NAN, 1]]}],
        B=lambda A: A + 0.25,
        tolerance=0.25,
    ),
    Case(
        "HasElement",
        lambda A, value: {"S": np.any(np.isnan(A) if np.isnan(value) else A == value)},
        [{"value": x} for x in (7, INF, -INF, NAN)] + [{"A": "m n", "value": NAN}],
        A=AWKWARD_ROWS,
        value=3,
    ),
    Case("InplaceLogSoftmax", lambda A: log_softmax(A, 0), [{"A": AWKWARD_COLUMNS}]),
    Case("InplaceHardmax", lambda A: np.eye(len(A))[:, A.argmax(axis=0)], TIES),
]

PRODUCTS = [
    Case(
        "MultiplyAndWeightedAdd",
        lambda C, A, B, alpha, beta: blend(alpha, A @ B, beta, C),
        [*NAN_OUTPUT, {"A": "m 0", "B": "0 n"}],
        **PRODUCT,
    ),
    Case("MultiplyAndAdd", lambda C, A, B: C + A @ B, **PRODUCT),
    Case("Multiply", lambda A, B: A @ B, **PRODUCT),
    Case(
        "Multiply1x1AndWeightedAdd",
        lambda C, S, B, alpha, beta: blend(alpha, S * B, beta, C),
        NAN_OUTPUT,
    ),
    Elementwise("Scale", scale, [{"alpha": 0}]),
    Elementwise("Scale (1 by 1)", lambda C, S: scale(S[0], C), [{"S": [0]}]),
    Case("ScaleAndAdd", lambda C, A, alpha: C + alpha * A, [{"A": x} for x in BROADCASTS]),
    Case(
        "ScaleAndAdd (two inputs)",
        lambda A, B, alpha: alpha * A + B,
        [{"A": x} for x in BROADCASTS],
    ),
    Case("InnerProduct", lambda A, B: {"V": by_column(np.diag(A.T @ B))}),
    Case("InnerProductOfMatrices", lambda A, B: {"S": np.vdot(A, B)}),
    Case("AssignKhatriRaoProductOf", khatri_rao, B="h n"),
    Case(
        "AddColumnReshapeProductOf",
        lambda C, E, B: reshape_product(C, E, B, transposed=False),
        E="mh n",
        B="h n",
    ),
    Gradient("AddColumnReshapeProductOf", lambda X, B: khatri_rao(X, B), B="h n"),
    Case(
        "AddColumnReshapeProductOf (transposeAColumn)",
        lambda C, E, B: reshape_product(C, E, B, transposed=True),
        E="mh n",
        B="h n",
    ),
    Gradient(
        "AddColumnReshapeProductOf (transposeAColumn)", lambda X, B: khatri_rao(B, X), B="h n"
    ),
]

FLOAT_INDICES: Values = {"V": [2, -1, 2.5, NAN, 0, -0.5, -7], "K": np.zeros(7, np.int32)}

INDEXING = [
    Case(
        "DoGatherColumnsOf",
        gather_columns,
        [{"beta": 0, "C": lambda draw: draw.reals("m 7") * INF}],
        C="m 7",
        T="m 7",
        **FLOAT_INDICES,
    ),
    Case("DoScatterColumnsOf", scatter_columns, NAN_OUTPUT, A="m 7", **FLOAT_INDICES),
    Case(
        "MaskColumnsValue",
        lambda C, K, value: np.where(K != 1, value, C),
        [{"C": AWKWARD_ROWS}],
        K=np.uint8([[0, 1, 2, 1]]),
    ),
    Case("GetARowByIndex", lambda A, r: A[r : r + 1], r=1),
    Case("MinusOneAt", lambda C, p: added(linear(C), p, -1).reshape(C.shape, order="F"), p=7),
    Case(
        "AddElementToElement",
        lambda C, A, r, c, p, q, beta: changed(C, (r, c), blend(1, A[p, q], beta, C[r, c])),
        NAN_OUTPUT,
        r=2,
        c=1,
        p=0,
        q=3,
    ),
    Case("AssignPositiveAndShiftedNegSample", shifted_samples, **SAMPLING),
    Case("AddFoldedPositiveAndShiftedNegSample", folded_samples, E="m5 n", T="m n", **SAMPLING),
    Gradient(
        "AddFoldedPositiveAndShiftedNegSample",
        lambda X, s, p, q: shifted_samples(X, s, p, q),
        T="m n",
        **SAMPLING,
    ),
    Case(
        "InnerProductWithShiftNeg",
        lambda A, B, s, q: np.array([(A * rotated(B, x)).sum(axis=0) for x in shifts(s, 1, q)]),
        [{"A": "1 n", "B": "1 n", "T": "1 n"}],
        T="m n",
        s=2,
        q=3,
    ),
    Case(
        "ConductRowElementMultiplyWithShift (isafixed)",
        lambda V, B, s: V * rotated(B, s),
        [{"B": "1 n"}],
        V="1 n",
        s=5,
    ),
    Case(
        "ConductRowElementMultiplyWithShift",
        lambda V, B, s: rotated(V, s) * B,
        V="1 n",
        T="1 n",
        s=5,
    ),
]

RANDOM = [
    Case(
        "SetUniformRandomValue",
        lambda R, low, high, m, k: low + (high - low) * uniforms(R, m, k),
        R=generator,
    ),
    Case(
        "SetGaussianRandomValue",
        lambda R, mean, sigma, m, k: mean + sigma * normals(R, m, k),
        R=generator,
        mean=3,
        sigma=0.5,
    ),
    Case(
        "SetUniformRandomMask",
        lambda R, rate, value, m, k: np.where(uniforms(R, m, k) < rate, 0, value),
        [{"rate": 0}, {"rate": 1}],
        R=generator,
        rate=0.375,
    ),
    Case("CreateCurandObject", lambda s: {"R": np.int64([s, 0])}, s=2016),
    Case("ResetCurandObject", lambda s: {"R": np.int64([s, 0])}, R=generator, s=2016),
]

if __name__ == "__main__":
    dense = [*STORAGE, *COPIES, *METHODS, *OPCODES, *REDUCTIONS, *PRODUCTS, *INDEXING, *RANDOM]
    networks = cntk_convolution, cntk_normalization, cntk_losses, cntk_optimizers, cntk_sequences
    subjects = cntk_sparse, *networks, cntk_files
    main([*dense, *(case for subject in subjects for case in subject.CASES)])
