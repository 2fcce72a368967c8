"""Kaldi's lossy encodings, rounding to float and to double where it does."""

import numpy as np

from samples import Array, Case, Values


def even_codes(A: Array, low: Array, width: Array, steps: int) -> Array:
    share = np.clip((A - low) / width, 0, 1)
    return np.int32(np.float64(share * np.float32(steps)) + 0.499)


def even_steps(A: Array, value: int) -> Values:
    low, high = A.min(), A.max()
    width = (high if high > low else np.float32(float(low) + 1 + abs(float(low)))) - low
    K = even_codes(A, low, width, value)
    step = np.float32(float(width) * (1 / value))
    return {"S1": low, "S2": width, "K": K, "C": low + np.float32(K) * step}


def column_header(codes: Array) -> list[int]:
    m = len(codes)
    rising = [*sorted(codes), 0, 0, 0]
    q = [rising[i] for i in ((0, m // 4, 3 * (m // 4), m - 1) if m >= 5 else range(4))]
    header = [min(q[0], 65532)]
    header.append(min(max(q[1], header[0] + 1), 65533))
    header.append(min(max(q[2], header[1] + 1), 65534))
    return [*header, max(q[3], header[2] + 1)]


def quartiles(A: Array, S1: Array, S2: Array, K: Array) -> Values:
    L = np.int32([column_header(column) for column in K.T]).T
    U = S1 + S2 * np.float32(1 / 65535) * np.float32(L)
    codes, decoded = np.zeros_like(K), np.zeros_like(A)
    for (i, j), x in np.ndenumerate(A):
        part = 0 if x < U[1, j] else 1 if x < U[2, j] else 2
        a, b = U[part, j], U[part + 1, j]
        base, steps = ((0, 64), (64, 128), (192, 63))[part]
        step = min(max(int(float((x - a) / (b - a) * steps) + 0.5), 0), steps) if b != a else 0
        codes[i, j], decoded[i, j] = base + step, a + (b - a) * step / steps
    return {"L": L, "K": codes, "C": decoded}


def floats(rows: object) -> Array:
    return np.array(rows, np.float32)


CASES = [
    *(
        Case(
            "CompressedMatrix (even steps)",
            even_steps,
            [{"A": floats([[0, 1], [2, 4]])}, {"A": floats([[-3, -3]])}],
            A=lambda draw: floats(draw.reals("m n") / 3),
            value=steps,
        )
        for steps in (255, 65535)
    ),
    Case(
        "CompressedMatrix (quartiles)",
        quartiles,
        [
            {"A": floats([[x] for x in (0, 1, 2, 3, 4, 5, 6, 7, 16)])},
            {"A": floats([[1, 5], [2, 5], [-1, 5]])},
            {"A": floats([[4096 + 2.0**-10], [4096], [4096], [4096], [4096]])},
        ],
        A=lambda draw: floats(draw.reals("m4 n") / 3),
        S1=lambda A: A.min().reshape(1),
        S2=lambda A, S1: A.max() - S1,
        K=lambda A, S1, S2: even_codes(A, S1, S2, 65535),
        T=lambda A: np.zeros_like(A),
        U=lambda A: floats(np.zeros((4, len(A.T)))),
        J=lambda K: np.zeros_like(K),
    ),
]
