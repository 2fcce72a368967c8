"""What CNTK's optimizers mean. Where one only rewrites the gradient, its caller's step follows."""

from collections.abc import Iterable

import numpy as np

from maths import changed
from samples import Array, Case, Draw, Function, Values, few_values, positive
from sparse_inputs import COLUMNS, CSC, ROWS, no_entries, sparse
from sparse_matrix import Sparse, from_dense


def gain(momentum: float, unit_gain: int) -> float:
    return 1 - momentum if unit_gain else 1


def stored(G: Sparse) -> Array:
    return G.with_values(lambda _i, _j, _x: 1).dense() == 1


def normal_grad(
    C: Array, A: Array, G: Sparse, rate: float, momentum: float, unit_gain: int, nesterov: int
) -> Values:
    push = gain(momentum, unit_gain) * G.dense()
    A = np.where(stored(G), momentum * A + push, A)
    return {"C": C - rate * stored(G) * (momentum * A + push if nesterov else A), "A": A}


def adagrad_multipliers(A: Array) -> Array:
    return 1 / np.sqrt(A + 1e-16)


def adagrad(C: Array, A: Array, E: Array, rate: float) -> Values:
    A = A + E**2
    return {"C": C - rate * E * adagrad_multipliers(A), "A": A}


def fsadagrad(
    C: Array,
    A: Array,
    B: Array,
    E: Array,
    rate: float,
    multiplier: float,
    decay: float,
    momentum: float,
    unit_gain: int,
) -> Values:
    A = decay * A + (1 - decay) * E**2
    step = np.where(A != 0, E * np.minimum(multiplier / np.sqrt(A), 10), E)
    if momentum > 0:
        step = B = momentum * B + gain(momentum, unit_gain) * step
    return {"C": C - rate * step, "A": A, "B": B}


def adam(
    C: Array,
    A: Array,
    B: Array,
    E: Array,
    rate: float,
    multiplier: float,
    decay: float,
    momentum: float,
    epsilon: float,
    unit_gain: int,
    adamax: int,
) -> Values:
    A = np.maximum(decay * A, abs(E)) if adamax else decay * A + (1 - decay) * E**2
    B = momentum * B + gain(momentum, unit_gain) * E
    step = multiplier * B / ((A if adamax else np.sqrt(A)) + epsilon)
    return {"C": C - rate * step, "A": A, "B": B}


def rmsprop_multipliers(A: Array, D: Array) -> Array:
    return D / np.sqrt(A + 1e-6)


def rmsprop(
    C: Array,
    A: Array,
    B: Array,
    D: Array,
    E: Array,
    rate: float,
    decay: float,
    increase: float,
    most: float,
    decrease: float,
    least: float,
) -> Values:
    if not D.any():
        A, B, D = E**2, np.zeros_like(E), np.full_like(E, 0.02)
    A = decay * A + (1 - decay) * E**2
    D = np.where(
        B * np.sign(E) > 0, np.minimum(D * increase, most), np.maximum(D * decrease, least)
    )
    return {"C": C - rate * E * rmsprop_multipliers(A, D), "A": A, "B": np.sign(E), "D": D}


def adadelta(
    C: Array, A: Array, B: Array, E: Array, rate: float, decay: float, epsilon: float
) -> Values:
    A = decay * A + (1 - decay) * E**2
    d = -E * np.sqrt(B + epsilon) / np.sqrt(A + epsilon)
    return {"C": C + rate * d, "A": A, "B": decay * B + (1 - decay) * d**2}


def zeros(m: int, n: int) -> Array:
    return np.zeros((m, n))


def with_a_zero(draw: Draw) -> Array:
    return changed(draw.reals("m n"), (1, 2), 0)


def dense(name: str, rule: Function, edges: Iterable[Values], settings: Values) -> Case:
    return Case(name, rule, edges, E=with_a_zero, **settings)


def as_if_dense(name: str, rule: Function, edges: Iterable[Values], settings: Values) -> Case:
    """The recipe takes G, and the rule the same gradient as E."""
    all_edges = [*edges, {"G": no_entries(COLUMNS)}]
    return Case(name, rule, all_edges, G=sparse(COLUMNS), E=lambda G: G.dense(), **settings)


NEW: Values = dict.fromkeys("AB", zeros)
REWRITING: Values = {"C": zeros, "rate": -1}
FIRST = REWRITING | {"A": zeros}

# Gradients from 0 to well above the root of Adagrad's floor.
TINY = np.arange(12).reshape(3, 4) ** 3 * 2.0**-30

ADAGRAD: Values = {"A": positive(), "rate": 0.25}
DECAYING = ADAGRAD | {"decay": 0.875}
FSADAGRAD = DECAYING | {"multiplier": 1.5, "momentum": 0.75, "unit_gain": 1}
RMSPROP = DECAYING | {
    **{"B": few_values(), "D": positive()},
    **{"increase": 1.25, "most": 1.5, "decrease": 0.5, "least": 0.375},
}

FSADAGRAD_EDGES = [NEW | {"multiplier": 4}, {"momentum": 0}]
RMSPROP_EDGES = [REWRITING, NEW | {"D": zeros, "least": 2.0**-8}]

CASES = [
    dense("Adagrad", adagrad, [FIRST | {"E": TINY}], ADAGRAD),
    Case(
        "Adagrad (needAveMultiplier)",
        lambda A: {"S": adagrad_multipliers(A).mean()},
        [{"A": [[0, 1]]}],
        A=positive(),
    ),
    dense("FSAdagrad", fsadagrad, FSADAGRAD_EDGES, FSADAGRAD),
    dense("RmsProp", rmsprop, RMSPROP_EDGES, RMSPROP),
    Case(
        "RmsProp (needAveMultiplier)",
        lambda A, D: {"S": rmsprop_multipliers(A, D).mean()},
        [{"A": zeros}],
        A=positive(),
        D=positive(),
    ),
    Case(
        "GetLearnRateForBlock_Helper",
        lambda A, B: {
            "S": max(0, np.sum(A * B) / np.prod([max(1e-10, np.linalg.norm(X)) for X in (A, B)]))
        },
        [{"B": lambda A: -A}, {"B": zeros}, {"B": lambda A: A * 2.0**-40}],
        A="m n",
        B=lambda draw, A: A + draw.reals("m n"),
        S1="1",
        S2="1",
    ),
    Case(
        "NormalGrad",
        normal_grad,
        [REWRITING | {"G": sparse(ROWS)}, {"unit_gain": 0}, {"nesterov": 1}],
        G=sparse(COLUMNS),
        **{"rate": 0.25, "momentum": 0.75, "unit_gain": 1, "nesterov": 0},
    ),
    as_if_dense("Adagrad (sparse)", adagrad, [FIRST | {"G": from_dense(CSC, TINY)}], ADAGRAD),
    Case(
        "Adagrad (sparse, needAveMultiplier)",
        lambda A, G: {"S": adagrad_multipliers(A)[stored(G)].mean() if G.entries else 1.0},
        [{"A": zeros}, {"G": no_entries(COLUMNS)}],
        A=positive(),
        G=sparse(COLUMNS),
    ),
    as_if_dense("FSAdagrad (sparse)", fsadagrad, [*FSADAGRAD_EDGES, {"unit_gain": 0}], FSADAGRAD),
    as_if_dense(
        "Adam",
        adam,
        [{"adamax": 1, "unit_gain": 0}, NEW | {"adamax": 1}, {"momentum": 0}],
        FSADAGRAD | {"epsilon": 0.125, "adamax": 0},
    ),
    as_if_dense("RmsProp (sparse)", rmsprop, RMSPROP_EDGES, RMSPROP),
    as_if_dense("AdaDelta", adadelta, [NEW], DECAYING | {"B": positive(), "epsilon": 0.125}),
]
