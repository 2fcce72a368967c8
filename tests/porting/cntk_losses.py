"""What CNTK's losses mean: n samples, m hidden units, k words and w candidates."""

import numpy as np

from samples import Array, Case, Draw, Values


def candidates(draw: Draw) -> Array:
    """Words repeat, and one true word has a noise probability of 1."""
    pairs = np.stack([draw.integers("w n", "k"), draw.positive("w n")], axis=1)
    pairs[0, 1] *= -1
    pairs[0, 1, 0] = 0
    return pairs.reshape(draw.shape("2w n"))


def estimate(D: Array, A: Array, B: Array, W: Array) -> Values:
    K = np.int32(D[::2])
    loss, C = 0.0, np.zeros(K.shape)
    for (s, j), word in np.ndenumerate(K):
        u = W[word] + A[:, j] @ B[:, word]
        v = np.log(len(K) - 1) + (-D[2 * s + 1, j] if s else D[1, j])
        z = np.logaddexp(u, v)
        loss -= (v if s else u) - z
        C[s, j] = (s == 0) - np.exp(u - z)
    return {"S": loss, "C": C, "K": K}


def derivatives(C: Array, K: Array, A: Array, B: Array, A1: Array, B1: Array, W1: Array) -> Values:
    A1, B1, W1 = A1.copy(), B1.copy(), W1.copy()
    for (s, j), word in np.ndenumerate(K):
        A1[:, j] -= C[s, j] * B[:, word]
        B1[:, word] -= C[s, j] * A[:, j]
        W1[word] -= C[s, j]
    return {"A1": A1, "B1": B1, "W1": W1}


def unnormalized(V: Array, A: Array, B: Array, W: Array) -> Values:
    return {"S": -sum(W[word] + A[:, j] @ B[:, word] for j, word in enumerate(np.int32(-V)))}


CASES = [
    Case(
        "AssignNoiseContrastiveEstimation", estimate, D=candidates, B="m k", W="k", T="w n", V="n"
    ),
    Case(
        "AssignNCEDerivative",
        derivatives,
        C="w n",
        K=lambda draw: draw.integers("w n", "k"),
        **{"B": "m k", "A1": "m n", "B1": "m k", "W1": "k", "T": "m n"},
    ),
    Case(
        "AssignNCEUnnormalizedEval",
        unnormalized,
        V=lambda draw: -1.0 * draw.integers("n", "k"),
        K=lambda n: np.zeros(n, np.int32),
        **{"B": "m k", "W": "k", "T": "m n", "U": "n"},
    ),
    Case(
        "AssignSoftmaxSum",
        lambda A, V: {"S": -sum(A[j, int(word)] for j, word in enumerate(V[0]))},
        A="n k",
        V=lambda draw: 1.0 * draw.integers("1 n", "k"),
        K=lambda n: np.zeros((n, 1), np.int32),
        T="n 1",
    ),
]
