"""What CNTK's batch normalisation means, for m channels of g rows."""

import numpy as np

from samples import NAN, Array, Case, Gradient, Values, positive


def by_channel(X: Array, g: int) -> Array:
    return X.reshape(len(X) // g, -1)


def by_row(values: Array, g: int) -> Array:
    return np.repeat(values, g)[:, np.newaxis]


def means(X: Array, g: int) -> Array:
    return by_channel(X, g).mean(axis=1)


def inverse_deviations(X: Array, g: int, epsilon: float) -> Array:
    return 1 / np.sqrt(by_channel(X, g).var(axis=1) + epsilon)


def standardized(X: Array, g: int, mean: Array, inverse: Array) -> Array:
    return (X - by_row(mean, g)) * by_row(inverse, g)


def forward(
    X: Array,
    W: Array,
    V: Array,
    A1: Array,
    A2: Array,
    B1: Array,
    B2: Array,
    g: int,
    epsilon: float,
    momentum: float,
    blend: float,
) -> Values:
    running, saved = np.array([A1, A2]), np.array([B1, B2])
    if momentum > 0 or blend < 1:
        saved = np.array([means(X, g), inverse_deviations(X, g, epsilon)])
        running = saved if momentum == 1 else momentum * saved + (1 - momentum) * running
    if 0 < blend < 1:
        saved = (1 - blend) * saved + blend * running
    Y = by_row(W, g) * standardized(X, g, *(saved if blend < 1 else running)) + by_row(V, g)
    return {"Y": Y, "A1": running[0], "A2": running[1], "B1": saved[0], "B2": saved[1]}


def backward(C: Array, E: Array, X: Array, W: Array, B1: Array, B2: Array, g: int) -> Values:
    unit = standardized(X, g, B1, B2)
    W1, V1 = by_channel(E * unit, g).sum(axis=1), by_channel(E, g).sum(axis=1)
    shared = (unit * by_row(W1, g) + by_row(V1, g)) / (g * X.shape[1])
    return {"C": C + by_row(W * B2, g) * (E - shared), "W1": W1, "V1": V1}


def unread(m: int) -> Array:
    return np.full(m, NAN)


PER_ACTIVATION: Values = {"g": 1, "X": "m n"}

CASES = [
    Case(
        "BatchNormalizationForward",
        forward,
        [
            PER_ACTIVATION | {"blend": 0},
            {"momentum": 0},
            {"momentum": 0, "blend": 1},
            {"blend": 1},
            {"momentum": 1, "A1": unread, "A2": unread},
        ],
        X="mg n",
        **dict.fromkeys(["W", "V", "A1", "B1", "B2"], "m"),
        A2=positive("m"),
        epsilon=0.125,
        momentum=0.25,
        blend=0.375,
    ),
    Case(
        "BatchNormalizationBackward",
        backward,
        [PER_ACTIVATION | {"C": "m n", "E": "m n"}],
        **dict.fromkeys("CEX", "mg n"),
        W="m",
        B1="m",
        B2=positive("m"),
    ),
    Gradient(
        "BatchNormalizationBackward",
        lambda X, W, g, epsilon: (
            by_row(W, g) * standardized(X, g, means(X, g), inverse_deviations(X, g, epsilon))
        ),
        X="mg n",
        epsilon=0.125,
        **dict.fromkeys(["W", "W1", "V1"], "m"),
        B1=means,
        B2=inverse_deviations,
    ),
]
