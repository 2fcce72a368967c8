"""What CNTK's operations on sequences mean, for m labels and n positions."""

import numpy as np

from maths import changed, log_softmax, log_sum
from samples import INF, Array, Case, Draw, Values, positive


def arrivals(x: Array, B: Array) -> Array:
    return log_sum(x + B, axis=1)


def transitions(x: Array, B: Array, onward: Array) -> Array:
    """The logarithm of the posterior of going from each label, a column, to each other, a row."""
    return x + B + (onward - arrivals(x, B))[:, np.newaxis]


def backward(A: Array, B: Array) -> Array:
    Y = log_softmax(A, 0)
    for t in reversed(range(A.shape[1] - 1)):
        Y[:, t] = log_sum(transitions(A[:, t], B, Y[:, t + 1]), axis=0)
    return Y


def transition_gradient(C: Array, A: Array, B: Array, Y: Array, D: Array, s: int) -> Array:
    total = C.copy()
    x, previous = changed(np.full(len(A), -INF), s, 0), s
    for t, label in enumerate(D.argmax(axis=0)):
        total += np.exp(transitions(x, B, Y[:, t]))
        total[label, previous] -= 1
        x, previous = A[:, t], label
    return total


def drop_frames(C: Array, D: Array, A: Array, threshold: float) -> Array:
    kept = C.copy()
    for j in range(C.shape[1]):
        labels = np.flatnonzero(abs(D[:, j] - 1) < 0.1)
        if len(labels) and A[labels[0], j] < threshold:
            kept[:, j] = 0
    return kept


def sequence_error(C: Array, Y: Array, A: Array, D: Array, alpha: float, smoothing: float) -> Array:
    return C + alpha * ((1 - smoothing) * Y + smoothing * A - D)


def labels(draw: Draw) -> Array:
    return draw.integers("1 n", "m")


def one_hot(K: Array, m: int) -> Array:
    return np.eye(m)[:, K[0]]


ONE_POSITION: Values = {"A": "m 1", "K": np.int32([[0]]), "D": lambda m: np.eye(m, 1, -2)}

CASES = [
    Case("RCRFBackwardCompute", lambda A, B: {"Y": backward(A, B)}, [{"A": "m 1"}], B="m m"),
    Case(
        "RCRFTransGrdCompute",
        transition_gradient,
        [ONE_POSITION],
        **{"A": "m n", "B": "m m", "C": "m m"},
        Y=backward,
        K=labels,
        D=lambda draw, m: one_hot(labels(draw), m),
        s=1,
    ),
    Case(
        "DropFrame",
        drop_frames,
        [
            {
                "D": [[0, 0, 0.875, 0], [0, 0.9375, 0, 1], [0, 1, 1, 0]],
                "A": [[0, 2, 0, 0], [0, 0, 0, 1], [0, 2, 2, 0]],
            }
        ],
        A=positive(),
        K=labels,
        D=lambda draw, m: one_hot(labels(draw), m),
        T="m n",
        threshold=1,
    ),
    Case("AssignSequenceError", sequence_error, smoothing=0.375),
    Case(
        "AssignSequenceError (integer labels)", sequence_error, K=labels, D=one_hot, smoothing=0.375
    ),
]
