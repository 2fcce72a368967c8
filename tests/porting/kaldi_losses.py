"""What Kaldi's losses mean."""

import numpy as np

from maths import added
from samples import Array, Case, Values, places, positive


def diff_xent(C: Array, K: Array) -> Values:
    targets = np.arange(len(C)), K
    return {"V": np.log(np.maximum(C[targets], 1e-20)), "C": added(C, targets, -1)}


def objective(C: Array, Y: Array, K: Array, W: Array) -> Values:
    at = tuple(K.T)
    fails = np.any(Y[at] < 0.99e-20)
    totals = {"S": fails, "S1": np.sum(W * np.log(Y[at])), "S2": W.sum()}
    return totals | {"C": C if fails else added(C, at, W / Y[at])}


CASES = [
    Case(
        "DiffXent",
        diff_xent,
        [{"C": [[0, 1], [1, 2.0**-70], [0.25, 0.75]], "K": np.int32([0, 1, 1])}],
        C=positive(),
        K=lambda draw: draw.integers("m", "n"),
        T="m 1",
    ),
    Case(
        "CompObjfAndDeriv",
        objective,
        [
            {
                "Y": lambda draw, K: np.where(
                    np.arange(4) == K[0, 1], 2.0**-70, draw.positive("m n")
                )
            },
            {"K": np.zeros((0, 2), np.int32), "W": [], "V": []},
        ],
        K=places,
        Y=positive(),
        W="k",
        V="k",
    ),
]
