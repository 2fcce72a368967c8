"""What CNTK's convolutions and poolings mean, element by element."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from maths import blend
from samples import INF, NAN, Array, Case, Function, Gradient, Values, few_values, with_nan
from sparse_inputs import CSC, sparse, spoilt, variants
from sparse_matrix import Sparse


@dataclass(frozen=True)
class Axis:
    extent: int
    taps: int
    stride: int = 1
    lower: int = 0
    upper: int = 0
    automatic: bool = False
    maps: int = 1
    shared: bool = True

    @property
    def positions(self) -> int:
        if self.automatic:
            return (self.extent - 1) // self.stride + 1
        return (self.extent + self.lower + self.upper - self.taps) // self.stride + 1

    def coordinate(self, position: int, tap: int) -> int:
        half = (self.taps - 1) // 2
        centred = (self.extent - 1 - (self.positions - 1) * self.stride) // 2
        start = centred if self.automatic else half - self.lower
        return start + position * self.stride - half + tap


def counting(radices: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """The digits of 0, 1, 2, ... with the first fastest."""
    return (digits[::-1] for digits in itertools.product(*map(range, reversed(radices))))


def number(digits: Sequence[int], radices: Sequence[int]) -> int:
    return int(np.ravel_multi_index(digits, radices, order="F"))


def words(*extents: Sequence[int]) -> str:
    """A shape for Draw, whose extents are products of digits."""
    return " ".join("".join(map(str, factors)) for factors in extents)


def window_of(axes: Sequence[Axis]) -> Array:
    return np.int64([[a.taps, a.stride, a.lower, a.upper - a.lower] for a in reversed(axes)])


class Sweep:
    """A geometry, whose axes start from the fastest, and the maps that CNTK builds from it."""

    BATCH = 2

    def __init__(self, *axes: Axis) -> None:
        self.axes = axes
        extents, taps = [a.extent for a in axes], [a.taps for a in axes]
        digits = [x for a in axes for x in (a.positions, a.maps)]
        kernels = [x for a in axes for x in (1 if a.shared else a.positions, a.maps)]
        self.input, self.output = words(extents, [self.BATCH]), words(digits, [self.BATCH])
        self.kernels = words(taps, kernels)

        # For each row of the output, the rows of the input that it reads and their weights' places.
        self.reads: list[Array] = []
        for row in counting(digits):
            kernel = number([x % radix for x, radix in zip(row, kernels, strict=True)], kernels)
            pairs = []
            for t, tap in enumerate(counting(taps)):
                at = [a.coordinate(o, k) for a, o, k in zip(axes, row[::2], tap, strict=True)]
                if all(0 <= x < extent for x, extent in zip(at, extents, strict=True)):
                    pairs.append((number(at, extents), kernel * math.prod(taps) + t))
            self.reads.append(np.transpose(pairs))

    def planar(self, spatial: int = 2) -> Values:
        """The sizes and the window, under the recipes' names."""
        across, down, depth = self.axes
        return {
            **{"c": depth.extent, "h": down.extent, "w": across.extent},
            **{"p": down.positions, "q": across.positions, "r": down.taps, "s": across.taps},
            "window": window_of(self.axes[:spatial]),
        }

    def interleaved(self) -> Values:
        depth, down, across = self.axes
        return {
            **{"c": depth.extent, "h": down.extent},
            **{"p": down.positions, "q": across.positions, "r": down.taps, "s": across.taps},
            "window": window_of([down, across]),
        }

    def convolve(self, X: Array, B: Array) -> Array:
        return np.array([B.flatten(order="F")[w] @ X[x] for x, w in self.reads])

    def backward_data(self, C: Array, E: Array, B: Array) -> Array:
        total = C.copy()
        for gradient, (x, w) in zip(E, self.reads, strict=True):
            total[x] += np.outer(B.flatten(order="F")[w], gradient)
        return total

    def backward_kernel(self, C: Array, E: Array, X: Array) -> Array:
        total = C.flatten(order="F")
        for gradient, (x, w) in zip(E, self.reads, strict=True):
            total[w] += X[x] @ gradient
        return total.reshape(C.shape, order="F")

    def maxima(self, X: Array) -> Array:
        return np.array([np.fmax.reduce(X[x]) for x, _ in self.reads])

    def to_first_maximum(self, C: Array, E: Array, X: Array) -> Array:
        total, Y = C.copy(), self.maxima(X)
        for r, j in np.ndindex(Y.shape):
            total[[x for x in self.reads[r][0] if X[x, j] >= Y[r, j]][:1], j] += E[r, j]
        return total

    def to_every_maximum(self, C: Array, E: Array, X: Array, Y: Array) -> Array:
        total = C.copy()
        for r, (x, _) in enumerate(self.reads):
            total[x] += E[r] * (X[x] == Y[r])
        return total

    def averages(self, X: Array) -> Array:
        return np.array([X[x].mean(axis=0) for x, _ in self.reads])

    def spread_evenly(self, C: Array, E: Array) -> Array:
        total = C.copy()
        for gradient, (x, _) in zip(E, self.reads, strict=True):
            total[x] += gradient / len(x)
        return total


def with_gaps(shape: str) -> Function:
    """Mostly NaN and -inf, so that some windows have nothing else."""
    return lambda draw: draw.rng.choice([NAN, -INF, 1], draw.shape(shape), p=[0.7, 0.2, 0.1])


class KernelGradient(Gradient):
    VARIABLE = "B"


# ---- By a geometry ----

ACROSS, DOWN = Axis(5, 3, lower=1), Axis(3, 2, stride=2, upper=1)
CHANNELS = Axis(2, 2, maps=3)
USUAL = Sweep(ACROSS, DOWN, CHANNELS)
POOL = Sweep(Axis(5, 3, stride=2, lower=1, upper=1), Axis(3, 2, upper=1), Axis(2, 1))


def forward(variant: str, sweep: Sweep, spatial: int = 2, **sizes: int) -> Case:
    return Case(
        f"ConvolutionForward{variant}",
        lambda X, B: {"Y": sweep.convolve(X, B)},
        X=sweep.input,
        B=sweep.kernels,
        **sweep.planar(spatial) | sizes,
    )


def unshared(across: Axis, down: Axis) -> Case:
    d, g = (1 if a.shared else a.positions for a in (across, down))
    return forward(" (unshared)", Sweep(across, down, replace(CHANNELS, maps=2)), g=g, d=d)


def padded_automatically(across: Axis, down: Axis) -> Case:
    axes = (replace(a, automatic=True) for a in (across, down))
    return forward(" (automatic padding)", Sweep(*axes, Axis(1, 1, maps=2)))


def pooling(name: str, sweep: Sweep, reduce: Function, sizes: Values, **more: object) -> Case:
    return Case(name, lambda X: {"Y": reduce(X)}, **{"X": sweep.input} | sizes | more)


def averaging_gradients(name: str, sweep: Sweep, sizes: Values) -> list[Case]:
    return [
        Case(name, sweep.spread_evenly, C=sweep.input, E=sweep.output, **sizes),
        Gradient(name, sweep.averages, X=sweep.input, **sizes),
    ]


KERNELS: Values = {"B": USUAL.kernels} | USUAL.planar()
IMAGES: Values = {"X": USUAL.input} | USUAL.planar()
POOLED: Values = {"C": POOL.input, "E": POOL.output} | POOL.planar()
SKIPPING: Values = {"X": with_gaps(POOL.input), "T": POOL.input, "U": POOL.output}

BY_GEOMETRY = [
    forward("", USUAL),
    Case("ConvolutionBackwardData", USUAL.backward_data, C=USUAL.input, E=USUAL.output, **KERNELS),
    Gradient("ConvolutionBackwardData", USUAL.convolve, **IMAGES | KERNELS),
    Case(
        "ConvolutionBackwardKernel",
        USUAL.backward_kernel,
        C=USUAL.kernels,
        E=USUAL.output,
        **IMAGES,
    ),
    KernelGradient("ConvolutionBackwardKernel", USUAL.convolve, **IMAGES | KERNELS),
    unshared(Axis(3, 2, upper=1, shared=False), Axis(2, 1, shared=False)),
    unshared(Axis(3, 2, upper=1), Axis(2, 1, shared=False)),
    forward(
        " (along the channels)", Sweep(Axis(3, 2), Axis(2, 1), Axis(4, 2, maps=2)), 3, d=2, g=3
    ),
    forward(" (maps on the fastest axis)", Sweep(replace(ACROSS, maps=2), DOWN, CHANNELS), g=2),
    padded_automatically(Axis(6, 4, stride=2), Axis(4, 3)),
    padded_automatically(Axis(8, 2, stride=4), Axis(6, 5, stride=3)),
    pooling("MaxPoolingForward", POOL, POOL.maxima, POOL.planar()),
    pooling("MaxPoolingForward (skipping NaN)", POOL, POOL.maxima, POOL.planar(), **SKIPPING),
    Case("MaxPoolingBackward", POOL.to_first_maximum, X=few_values(POOL.input), **POOLED),
    Case(
        "MaxPoolingBackward (skipping NaN)",
        POOL.to_first_maximum,
        **POOLED | SKIPPING,
        Y=POOL.maxima,
    ),
    pooling("AveragePoolingForward", POOL, POOL.averages, POOL.planar()),
    *averaging_gradients("AveragePoolingBackward", POOL, POOL.planar()),
]

# ---- With the channels fastest ----

PLAIN = Sweep(Axis(2, 1), Axis(4, 2), Axis(6, 3, stride=2))
ZERO_PADDED = Sweep(Axis(2, 1), Axis(3, 2, 1, lower=1, upper=1), Axis(4, 3, 2, lower=1, upper=1))


def packing(sweep: Sweep) -> list[Case]:
    depth, down, across = sweep.axes
    rows = [down.taps, across.taps, depth.extent]
    columns = [down.positions, across.positions, sweep.BATCH]

    def pairs() -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
        """Each place in the packed matrix that lies on the image, and that place in the input."""
        for row, (u, v, c) in enumerate(counting(rows)):
            for column, (p, q, j) in enumerate(counting(columns)):
                h, w = p * down.stride + u - down.lower, q * across.stride + v - across.lower
                if 0 <= h < down.extent and 0 <= w < across.extent:
                    yield (row, column), (c + depth.extent * (h + down.extent * w), j)

    def pack(X: Array) -> Array:
        packed = np.zeros((math.prod(rows), math.prod(columns)))
        for to, source in pairs():
            packed[to] = X[source]
        return packed

    def unpack(C: Array, E: Array) -> Array:
        total = C.copy()
        for source, to in pairs():
            total[to] += E[source]
        return total

    sizes = sweep.interleaved()
    return [
        Case("AssignPackedConvolutionInput", pack, X=sweep.input, **sizes),
        Case("UnpackConvolutionInput", unpack, C=sweep.input, E=words(rows, columns), **sizes),
    ]


def maxima_from_minus_infinity(X: Array) -> Array:
    return np.fmax(PLAIN.maxima(X), -INF)


CHANNELS_FASTEST = [
    *packing(PLAIN),
    *packing(ZERO_PADDED),
    *(
        pooling(
            "AssignMaxPoolingResult",
            PLAIN,
            maxima_from_minus_infinity,
            PLAIN.interleaved(),
            X=X,
            T=PLAIN.input,
        )
        for X in (PLAIN.input, with_gaps(PLAIN.input))
    ),
    Case(
        "AddMaxPoolingGradient",
        PLAIN.to_every_maximum,
        C=PLAIN.input,
        E=PLAIN.output,
        X=lambda draw: draw.rng.choice([NAN, -1, 0, 1], draw.shape(PLAIN.input)),
        Y=maxima_from_minus_infinity,
        **PLAIN.interleaved(),
        T=lambda s, r, c, q, p: np.zeros((s, r, PLAIN.BATCH, c, q, p)),
    ),
    pooling("AssignAveragePoolingResult", PLAIN, PLAIN.averages, PLAIN.interleaved()),
    *averaging_gradients("AddAveragePoolingGradient", PLAIN, PLAIN.interleaved()),
]

# ---- Sparse signals ----


def steps(G: Sparse, k: int, c: int, s: int, p: int) -> int:
    return math.ceil(G.shape[0] / (s * c)) if p else 1 + (G.shape[0] - k) // (s * c)


def correlate(
    C: Array, A: Array, G: Sparse, alpha: float, beta: float, k: int, c: int, s: int, p: int
) -> Array:
    sums = np.zeros((steps(G, k, c, s, p), len(A), G.shape[1]))
    for t, (row, j, x) in itertools.product(range(len(sums)), G.entries):
        if 0 <= row - t * s * c < k:
            sums[t, :, j] += A[:, row - t * s * c] * x
    return blend(alpha, sums.reshape(C.shape), beta, C)


SPARSE_SIGNALS = [
    Case(
        "ConvolveAndWeightedAdd",
        correlate,
        [
            *variants("G", "62 3"),
            {"p": 1},
            {"p": 1, "s": 1, "G": sparse(CSC, "7 3"), "k": 3, "A": "2 3"},
            with_nan("23 3"),
            {"A": spoilt("2 4", (0, 1))},
        ],
        **{"k": 4, "c": 2, "s": 2, "p": 0},
        A="2 4",
        G=sparse(CSC, "62 3"),
        C=lambda draw, G, k, c, s, p: draw.reals(f"2{steps(G, k, c, s, p)} 3"),
    ),
    Case(
        "ConvolveAndWeightedAdd (channelwise)",
        lambda A, k, c: {"T": A[:, [q % c * (k // c) + q // c for q in range(k)]]},
        A="2 6",
        k=6,
        c=2,
    ),
]

CASES = [*BY_GEOMETRY, *CHANNELS_FASTEST, *SPARSE_SIGNALS]
