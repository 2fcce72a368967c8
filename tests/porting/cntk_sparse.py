"""What the operations of CNTK's GPUSparseMatrix mean."""

import math
from collections.abc import Iterable

import numpy as np

from maths import blend, guard, sigmoid
from samples import INF, NAN, SPECIAL_VALUES, Array, Case, Function, Values, call, with_nan
from sparse_inputs import (
    COLUMNS,
    CSC,
    CSR,
    ROWS,
    _,
    adding_to_dense,
    compressed,
    dense_times_sparse,
    no_entries,
    sparse,
    sparse_times_dense,
    spoilt,
    variants,
    written,
)
from sparse_matrix import Format, Sparse, from_compressed, from_dense

# ---- Storage, import and export ----


def blank(format: Format, m: int, n: int) -> Values:
    return {"F": Sparse(format, (m, n))}


def require_size(F: Sparse, format: Format, m: int, n: int) -> Values:
    return {"F": F} if (F.format, F.shape) == (format, (m, n)) else blank(format, m, n)


def importer(format: Format) -> Function:
    return lambda J, K, V, m, n: {"F": from_compressed(format, (m, n), J, K, V)}


def from_columns(K: Array, V: Array, m: int, n: int) -> Values:
    entries = [(i, j, V[q * m + i]) for q, j in enumerate(K) for i in range(m)]
    return {"F": Sparse(COLUMNS, (m, n), entries)}


def offsets(F: Sparse) -> Array:
    axis = 0 if F.format == CSR else 1
    return np.int32([0, *np.bincount(F.arrays()[axis], minlength=F.shape[axis]).cumsum()])


def major_indices(F: Sparse) -> Array:
    rows, cols, _values = F.arrays()
    return np.int32(
        {CSR: cols, CSC: rows, ROWS: np.unique(rows), COLUMNS: np.unique(cols)}[F.format]
    )


def block_ids(F: Sparse) -> Values:
    stored = list(major_indices(F))
    return {"L": np.int32([stored.index(j) if j in stored else -1 for j in range(F.shape[1])])}


def integers_like(values: Array) -> Array:
    return np.full(np.shape(values), 99, np.int32)


NO_ARRAYS = {"K": np.int32([]), "V": []}

STORAGE = [
    Case("GPUSparseMatrix", blank, [{"format": x} for x in (CSR, ROWS, COLUMNS)], format=CSC),
    Case("Resize (sparse)", blank, [{"F": sparse(CSR, "k m")}], F=sparse(CSC), format=CSC),
    Case(
        "RequireSize (sparse)",
        require_size,
        [{"format": CSR}, {"F": sparse(CSC, "k n")}, {"F": sparse(CSC, "m k")}],
        F=sparse(CSC),
        format=CSC,
    ),
    Case("Reset", lambda F: blank(F.format, *F.shape), [{"F": sparse(COLUMNS)}], F=sparse(CSC)),
    Case(
        "ResizeAsAndCopyIndexFrom",
        lambda G: {"F": G.with_values(lambda _i, _j, _x: 0), "G": G},
        [{"G": sparse(COLUMNS)}],
        G=sparse(CSC),
    ),
    Case("GetNumNZElements", lambda F: {"k": len(F.entries)}, variants("F"), F=sparse(CSC)),
    Case(
        "SetMatrixFromCSRFormat",
        importer(CSR),
        [{"J": np.int32([0, 0, 0, 0])} | NO_ARRAYS],
        **compressed("m", "n"),
    ),
    Case("SetMatrixFromCSCFormat", importer(CSC), **compressed("n", "m")),
    Case(
        "SetMatrixFromCSCFormat (offsets not from 0)",
        importer(CSC),
        J=np.int32([7, 9, 9, 10, 12]),
        K=np.int32([0, 2, 1, 0, 1]),
        V="k",
        L=lambda J: integers_like(J),
    ),
    Case("SetMatrixFromSBCFormat", from_columns, [NO_ARRAYS], K=np.int32([3, 1]), V="2m"),
    Case(
        "GetMatrixFromCSRFormat",
        lambda F: {"J": offsets(F), "K": major_indices(F), "V": F.values()},
        variants("F", others=[CSR]),
        F=sparse(CSC),
    ),
    Case(
        "GetCondensedVector",
        lambda F: {"host": offsets(F)},
        variants("F", others=[CSR]),
        F=sparse(CSC),
        J=lambda F: integers_like(offsets(F)),
    ),
    Case(
        "SecondaryIndexValueAt",
        lambda F, p: {"value": offsets(F)[p]},
        F=sparse(CSC),
        J=lambda F: integers_like(offsets(F)),
        p=3,
    ),
    Case("MajorIndexLocation", lambda F: {"K": major_indices(F)}, variants("F"), F=sparse(CSC)),
    Case(
        "ColOrRow2BlockId",
        block_ids,
        [{"F": no_entries(COLUMNS)}],
        F=sparse(COLUMNS),
        K=lambda F: integers_like(major_indices(F)),
        J=lambda K: K,
    ),
]

# ---- Copies and new patterns ----


def reshape(G: Sparse, h: int) -> Values:
    rows, cols = G.shape
    entries = [((i + j * rows) % h, (i + j * rows) // h, x) for i, j, x in G.entries]
    return {"F": Sparse(G.format, (h, rows * cols // h), entries)}


def column_slice(G: Sparse, s: int, w: int) -> Sparse:
    entries = [(i, j - s, x) for i, j, x in G.entries if s <= j < s + w]
    return Sparse(G.format, (G.shape[0], w), entries)


def side_by_side(G1: Sparse, G2: Sparse) -> Values:
    rows, before = G1.shape
    entries = G1.entries + [(i, before + j, x) for i, j, x in G2.entries]
    return {"F": Sparse(G1.format, (rows, before + G2.shape[1]), entries)}


def adjust_columns(G: Sparse, L: Array, m: int) -> Values:
    entries = [(i, j, G.dense()[i, j]) for j in np.flatnonzero(L != -1) for i in range(m)]
    return {"F": Sparse(COLUMNS, G.shape, entries)}


def one_hot(V: Array, k: int, w: int) -> Values:
    entries = [
        (int(a) * w + t % w, t // w, 1) if 0 <= a < k else (t % w, t // w, 0)
        for t, a in enumerate(V)
    ]
    return {"F": Sparse(CSC, (w * k, len(V) // w), entries)}


def one_hot_columns(V: Array, k: int) -> Values:
    entries = [(int(a), j, 1) for j, a in enumerate(V) if 0 <= a < k]
    return {"F": Sparse(CSC, (k, len(V)), entries)}


def columns_of(F: Sparse) -> list[list[tuple[int, float]]]:
    return [[(i, x) for i, j, x in F.entries if j == column] for column in range(F.shape[1])]


def as_one_hot(F: Sparse) -> Values:
    columns = columns_of(F)
    if all(len(column) == 1 and column[0][1] == 1 for column in columns):
        return {"S": 1.0, "K": np.int32([[column[0][0] for column in columns]])}
    return {"S": 0.0}


CLASSES = [4, 0, 2.75, 5, -0.5, NAN, 1, -1, INF, 3, 4.5, 0]

# Its column-major positions pass 2^32.
HUGE = Sparse(CSC, (1 << 30, 6), [(5, 0, 1.5), (7, 4, 0), ((1 << 30) - 1, 5, -2)])


def shuffle(G: Sparse, d: int, s: int, g: int, k: int) -> Values:
    def moved(row: int) -> int:
        first, second, third, fourth = np.unravel_index(row, (d, s, g, k), order="F")
        return int(first + d * (fourth + k * (third + g * second)))

    entries = [(moved(i), j, x) for i, j, x in G.entries]
    return {"F": Sparse(G.format, G.shape, entries)}


def one_per_entry(G: Sparse) -> Array:
    return np.zeros(len(G.entries), np.int32)


PATTERNS = [
    Case("SetValue (sparse)", lambda G: {"F": G}, variants("G"), G=sparse(CSC)),
    Case(
        "SetValue (sparse from dense)",
        lambda A, format: {"F": from_dense(format, A)},
        [{"format": CSR}, {"format": ROWS}, {"format": COLUMNS}, {"A": np.zeros((0, 4))}],
        A=[[0, 1.5, -0.0, NAN], [0, -0.0, 0, 0], [2.0**-116, -INF, 0, 0]],
        format=CSC,
    ),
    Case(
        "SetValue (sparse from the host)",
        lambda N: {"F": N},
        [{"N": sparse(COLUMNS)}, {"N": no_entries(CSC, "0 n")}],
        N=sparse(CSC),
    ),
    Case(
        "CopyToCPUSparseMatrix",
        lambda F: {"N": F},
        [{"F": sparse(COLUMNS)}, {"F": no_entries(CSC, "m 0")}],
        F=sparse(CSC),
    ),
    Case(
        "CopyToDenseMatrix",
        lambda F: F.dense(),
        [*variants("F"), {"F": no_entries(CSC, "m 0")}],
        F=sparse(CSC),
    ),
    Case(
        "ConvertToSparseFormat",
        lambda G, format: {"F": Sparse(format, G.shape, G.entries)},
        [
            *variants("G"),
            {"G": sparse(CSR), "format": CSC},
            {"format": COLUMNS},
            {"G": no_entries(CSC, "0 n")},
        ],
        G=sparse(CSC),
        format=CSR,
    ),
    Case(
        "Transpose (sparse)",
        lambda G: {"F": G.transposed(G.format)},
        [*variants("G"), {"G": no_entries(CSC, "0 n")}],
        G=sparse(CSC),
    ),
    Case(
        "Reshape (sparse)",
        reshape,
        [*variants("G"), {"h": 3}, {"G": HUGE, "h": 3 << 28}],
        G=sparse(CSC),
    ),
    Case(
        "ColumnSlice (sparse)",
        lambda G, s, w: {"F": column_slice(G, s, w)},
        [*variants("G"), {"w": 0}],
        G=sparse(CSC),
        s=1,
    ),
    Case(
        "CopyColumnSliceToDense",
        lambda G, s, w: G.dense()[:, s : s + w],
        variants("G", others=[COLUMNS]),
        G=sparse(CSC),
        s=1,
    ),
    Case(
        "DiagonalToDense",
        lambda F: {"V": F.dense().diagonal()[np.newaxis]},
        [*variants("F", "n n"), {"F": sparse(CSC)}],
        F=sparse(CSC, "n n"),
    ),
    Case(
        "GatherBatch",
        side_by_side,
        [{"G1": no_entries(CSC, "m 0")}, {"G1": sparse(COLUMNS)}, {"G2": sparse(CSR)}],
        G1=sparse(CSC),
        G2=sparse(CSC, "m k"),
    ),
    Case(
        "AdjustCol2BlockId",
        adjust_columns,
        [{"G": no_entries(COLUMNS)}, {"L": np.int32([-1, -1, -1, -1])}],
        G=written(COLUMNS, [[1, _, 2, _], [3, _, 0, _], [5, _, 6, _]]),
        L=np.int32([-1, 1, 2, 0]),
        J=lambda L: integers_like(L),
        K=lambda L: integers_like(L[L != -1]),
        T=lambda draw, K: draw.reals(f"m {len(K)}"),
    ),
    Case("AssignOneHot (axis 0)", one_hot_columns, V=CLASSES, K=integers_like(CLASSES)),
    Case(
        "AssignOneHot",
        one_hot,
        [{"w": 1}, {"V": [(1 << 24) + 2] * 12, "k": (1 << 24) + 3}],
        V=CLASSES,
        W=CLASSES,
        J=integers_like(CLASSES),
        K=integers_like(CLASSES),
        L=integers_like(CLASSES),
    ),
    Case(
        "TryCopyToArrayAsOneHot",
        as_one_hot,
        [
            {"F": written(CSC, [[_, 1, 0], [1, _, 1]])},
            {"F": written(CSC, [[_, 1, _], [1, _, 2]])},
            {"F": written(CSC, [[0, 1, _], [1, _, _]])},
            {"F": written(CSC, [[0.5, 1, _], [0.5, _, 1]])},
            {"F": written(CSR, [[_, 1, _], [1, _, 1]])},
        ],
        F=written(CSC, [[_, 1, _], [1, _, 1]]),
        V="1 3",
        K=integers_like(np.zeros((1, 3))),
    ),
    Case(
        "TensorShuffleScaleAndAdd (sparse)",
        shuffle,
        [{"G": sparse(CSR, "23gk 2")}, {"G": no_entries(CSC, "23gk 2")}],
        G=sparse(CSC, "23gk 3"),
        K=one_per_entry,
        L=one_per_entry,
        d=2,
        s=3,
    ),
]

# ---- Stored values ----


class StoredOnly(Case):
    """Maps the entries of F by a function of x, also at zeros, infinities and NaN."""

    SPECIAL = written(CSR, [[_, *SPECIAL_VALUES[1]]])

    def __init__(
        self, name: str, function: Function, edges: Iterable[Values] = (), **inputs: object
    ) -> None:
        special = [{"F": self.SPECIAL} | edge for edge in [{}, *edges]]
        super().__init__(f"{name} (sparse)", function, special, x=0, F=sparse(COLUMNS), **inputs)
        del self.inputs["x"]

    def evaluate(self, inputs: Values) -> Values:
        def new_value(_i: int, _j: int, x: float) -> float:
            return float(call(self.definition, inputs | {"x": np.float64(x)}))

        return {"F": inputs["F"].with_values(new_value)}


STORED_VALUES = [
    StoredOnly("Scale", lambda x, alpha: alpha * x, [{"alpha": 0}]),
    StoredOnly(
        "ElementWisePower",
        lambda x, power: x**power,
        [{"power": 0}, {"power": -1}, {"power": 3}],
        power=1.5,
    ),
    StoredOnly("ElementInverse", lambda x: 1 / guard(x)),
    StoredOnly("InplaceSigmoid", sigmoid),
    StoredOnly("InplaceExp", lambda x: np.exp(x)),
    StoredOnly("InplaceLog", lambda x: -85.1 if x < 1e-37 else np.log(x)),
    StoredOnly("InplaceTanh", lambda x: np.tanh(x)),
    StoredOnly("InplaceSqrt", lambda x: np.sqrt(np.fmax(x, 0))),
    StoredOnly("InplaceAbs", lambda x: abs(x)),
    StoredOnly("InplaceLinearRectifierDerivative", lambda x: 0 if x <= 0 else 1),
    StoredOnly("InplaceTruncateBottom", lambda x, low: low if x < low else x, [{"low": 1}]),
    StoredOnly("InplaceTruncateTop", lambda x, high: high if x > high else x, [{"high": -1}]),
    StoredOnly(
        "InplaceTruncate", lambda x, value: np.clip(x, -abs(value), abs(value)), [{"value": -1}]
    ),
    StoredOnly(
        "InplaceSoftThreshold",
        lambda x, value: np.select([x > value, x < -value], [x - value, x + value], 0),
        [{"value": -2}],
    ),
    StoredOnly(
        "SetToZeroIfAbsLessThan", lambda x, value: 0 if abs(x) < value else x, [{"value": 1.5}]
    ),
    Case(
        "MaskColumnsValue (sparse)",
        lambda F, K, g: {"F": F.with_values(lambda _i, j, x: x if K[j // g] else 0)},
        [
            *variants("F"),
            {"F": written(CSC, [[NAN, INF, NAN, 1]]), "K": np.uint8([0, 1, 1, 0]), "g": 1},
        ],
        F=sparse(CSC),
        K=np.uint8([2, 0]),
        L=np.uint8([99] * 4),
    ),
]

# ---- Reductions ----


def reduction(name: str, function: Function, *awkward: list[float | None]) -> Case:
    edges = [*variants("F", others=[COLUMNS]), *({"F": written(CSR, [row])} for row in awkward)]
    return Case(
        f"{name} (sparse)", lambda F: {"S": float(function(F.values()))}, edges, F=sparse(CSC)
    )


def first_greatest(F: Sparse) -> Values:
    """The first NaN, if there is one."""
    rows = [x[np.argmax([value for _i, value in x])][0] if x else -1 for x in columns_of(F)]
    return {"K": np.int32([rows])}


def running_greatest(F: Sparse) -> Values:
    """max() keeps the first entry until one is greater, as CNTK does."""
    rows = [max(x, key=lambda entry: entry[1])[0] if x else -1 for x in columns_of(F)]
    return {"K": np.int32([rows])}


def within(tolerance: float, first: Array, second: Array) -> Values:
    return {"S": np.all(abs(first - second) <= tolerance)}


AWKWARD_COLUMNS: list[list[float | None]] = [
    [_, _, 5, _, 1, -INF, _, -1],
    [-2, _, 5, NAN, NAN, NAN, -INF, 0],
    [-1, _, 1, 3, 2, _, -INF, _],
]
COMPARED = written(CSC, [[1, _, 0], [_, 2, _]])
NEARLY_COMPARED: list[list[list[float | None]]] = [
    [[1, 0, _], [_, 2, _]],
    [[1.25, _, 0], [-0.25, 2, _]],
    [[1, _, 0], [0.5, 2, _]],
    [[1, _, 0], [_, _, _]],
    [[1, _, 0], [NAN, 2, _]],
]
ONE_NAN = written(CSC, [[NAN, _]])

REDUCTIONS = [
    reduction("SumOfElements", np.sum),
    reduction("SumOfAbsElements", lambda x: abs(x).sum()),
    reduction("FrobeniusNorm", lambda x: math.hypot(*x), [2.0**100, _, -(2.0**101)]),
    reduction("MatrixNormInf", lambda x: np.nanmax([0, *abs(x)]), [NAN, -3, _, 2], [NAN]),
    reduction("MatrixNorm0", np.count_nonzero, [NAN, -0.0, _, 2]),
    Case(
        "AssignColumnwiseArgmaxTo",
        first_greatest,
        [*variants("F"), {"F": written(CSC, AWKWARD_COLUMNS)}, {"F": no_entries(CSC, "m 0")}],
        F=sparse(CSC),
    ),
    Case(
        "AssignColumnwiseArgmaxTo (skipping NaN)",
        running_greatest,
        [{"F": written(CSR, AWKWARD_COLUMNS)}],
        F=written(CSC, AWKWARD_COLUMNS),
        J=integers_like(np.zeros((3, 1))),
    ),
    Case(
        "AreEqual (sparse)",
        lambda F, G, tolerance: within(tolerance, F.dense(), G.dense()),
        [*({"G": written(CSR, rows)} for rows in NEARLY_COMPARED), {"F": ONE_NAN, "G": ONE_NAN}],
        F=COMPARED,
        G=COMPARED,
        tolerance=0.25,
    ),
    Case(
        "AreEqual (sparse and dense)",
        lambda F, A, tolerance: within(tolerance, F.dense(), A),
        [{"A": written(CSR, rows).dense()} for rows in NEARLY_COMPARED[1:]],
        F=COMPARED,
        A=COMPARED.dense(),
        tolerance=0.25,
    ),
]

# ---- Sums and products ----


def weighted_sum(alpha: float, G1: Sparse, beta: float, G2: Sparse) -> Values:
    terms = [(i, j, weight * x) for weight, G in [(alpha, G1), (beta, G2)] for i, j, x in G.entries]
    return {"F": Sparse(G1.format, G1.shape, terms)}


def product(G1: Sparse, G2: Sparse) -> Values:
    terms = [(i, j, x * y) for i, p, x in G1.entries for q, j, y in G2.entries if p == q]
    return {"F": Sparse(G1.format, (G1.shape[0], G2.shape[1]), terms)}


def add_to_columns(F: Sparse, alpha: float, A: Array, G: Sparse) -> Values:
    terms = [(i, r, alpha * A[i, j] * x) for r, j, x in G.entries for i in range(len(A))]
    return {"F": Sparse(COLUMNS, F.shape, F.entries + terms)}


def stored_products(G: Sparse, B: Array) -> Array:
    return G.with_values(lambda i, j, x: x * np.broadcast_to(B, G.shape)[i, j]).dense()


UNSTORED_NAN = {"B": spoilt("m n", (1, 1))}

PRODUCTS = [
    Case(
        "ScaleAndAdd (both sparse)",
        weighted_sum,
        [
            {"G2": lambda G1: G1, "alpha": 1, "beta": -1},
            {"alpha": 0},
            {"G1": no_entries(CSR)},
            {"G1": sparse(COLUMNS)},
        ],
        G1=sparse(CSR),
        G2=written(CSR, [[1, 2, _, _], [_, _, 0, _], [_, -3, _, 4]]),
    ),
    Case(
        "ScaleAndAdd (sparse and dense)",
        lambda G, B, alpha, beta: blend(alpha, G.dense(), beta, B),
        [*variants("G", others=[CSR]), {"beta": 0} | UNSTORED_NAN],
        G=sparse(CSC),
    ),
    adding_to_dense("ScaleAndAdd (sparse into dense)", CSC, variants("G")),
    Case(
        "ColumnwiseScaleAndWeightedAdd",
        lambda C, G, V, alpha, beta: blend(alpha, stored_products(G, V), beta, C),
        [*variants("G", others=[COLUMNS]), with_nan("m n"), {"V": spoilt("n", 1)}],
        G=sparse(CSC),
    ),
    sparse_times_dense(
        "MultiplyAndWeightedAdd (sparse times dense)",
        CSC,
        [*variants("G", "m k"), {"G": no_entries(CSC, "m 0"), "B": "0 n"}],
    ),
    dense_times_sparse(
        "MultiplyAndWeightedAdd (dense times sparse)",
        CSC,
        [*variants("G", "k n"), {"G": no_entries(CSC, "0 n"), "A": "m 0"}],
    ),
    Case(
        "Multiply (both sparse)",
        product,
        [
            {"G1": written(CSR, [[1, 1], [_, 2]]), "G2": written(CSR, [[3, 1], [-3, _]])},
            {"G1": sparse(CSC, "m k")},
            {"G2": sparse(CSC, "k n")},
            {"G2": no_entries(CSR, "k n")},
        ],
        G1=sparse(CSR, "m k"),
        G2=sparse(CSR, "k n"),
    ),
    Case(
        "MultiplyAndAdd (into block columns)",
        add_to_columns,
        [{"F": no_entries(COLUMNS, "m k")}, {"alpha": 0}, {"G": no_entries(CSC, "k n")}],
        F=written(COLUMNS, [[_, 1, _, _, 2], [_, 3, _, _, 4], [_, 5, _, _, 6]]),
        G=written(CSC, [[_, 0, _, _], [_, _, _, _], [_, _, _, _], [1, _, 2, _], [_, _, -1, 3]]),
    ),
    Case(
        "ElementProductOf",
        stored_products,
        [*variants("G", others=[CSR]), UNSTORED_NAN],
        G=sparse(CSC),
    ),
    Case(
        "InnerProductOfMatrices (sparse)",
        lambda G, B: {"S": stored_products(G, B).sum()},
        [*variants("G"), UNSTORED_NAN],
        G=sparse(CSC),
    ),
    Case(
        "InnerProduct (sparse)",
        lambda G, B, d: {"V": stored_products(G, B).sum(d, keepdims=True)},
        [*variants("G", others=[COLUMNS]), {"d": 1}, UNSTORED_NAN],
        G=sparse(CSC),
        d=0,
    ),
]

CASES = [*STORAGE, *PATTERNS, *STORED_VALUES, *REDUCTIONS, *PRODUCTS]
