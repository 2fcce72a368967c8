"""The cases in NumPy and SciPy. In double they are also what every peer is checked against."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import _sparsetools, csr_array
from scipy.special import expit

Array = Any  # of whichever library
Call = Callable[[], Any]

# Adam's settings are those of cases.c.
RATE, STEP, BETA1, BETA2, EPSILON = 1e-3, 10, 0.9, 0.999, 1e-8
STEP_SIZE = RATE / (1 - BETA1**STEP)
VARIANCE_SCALE = 1 / (1 - BETA2**STEP)

# Those of batch normalisation are Tandem's defaults, and PyTorch's.
NORM_MOMENTUM, NORM_EPSILON = 0.1, 1e-5

# Those of a step of noise-contrastive estimation are in cases.c too.
NCE_RATE, LOG_NOISE, ADAGRAD_EPSILON = 0.1, -2, 1e-10

# That of training.h.
TRAINING_RATE = 1e-5


def version(device: str) -> str:
    if device != "cpu":
        raise ValueError("it runs on cpu only")
    return f"NumPy {np.__version__}, SciPy {scipy.__version__}"


def upload(host: Array, _device: str) -> Array:
    return host.copy()


def download(array: Array) -> Array:
    return np.asarray(array)


def wait(_device: str) -> None:
    pass


def release(_device: str) -> None:
    pass


def add(out: Array, a: Array, b: Array) -> Call:
    return partial(np.add, a, b, out)


def bias_relu(out: Array, x: Array, row: Array) -> Call:
    return lambda: np.maximum(np.add(x, row, out=out), 0, out=out)


def gated_cell(out: Array, a: Array, b: Array, c: Array, d: Array) -> Call:
    scratch = np.empty_like(out)

    def sigmoid_divisor(x: Array) -> Array:
        np.exp(np.negative(x, out=scratch), out=scratch)
        return np.add(scratch, 1, out=scratch)

    def call() -> Array:
        np.divide(np.tanh(d, out=out), sigmoid_divisor(c), out=out)
        return np.add(out, np.divide(b, sigmoid_divisor(a), out=scratch), out=out)

    return call


def copy(out: Array, x: Array) -> Call:
    def call() -> Array:
        out[...] = x
        return out

    return call


def top_k(values: Array, _positions: Array, x: Array) -> Call:
    k = values.shape[1]

    def call() -> tuple[Array, Array]:
        best = np.sort(np.argpartition(x, -k, axis=1)[:, -k:], axis=1)
        order = np.argsort(-np.take_along_axis(x, best, 1), axis=1, kind="stable")
        positions = np.take_along_axis(best, order, 1)
        return np.take_along_axis(x, positions, 1), positions

    return call


def scatter_add(out: Array, x: Array, rows: Array) -> Call:
    def call() -> Array:
        np.add.at(out, rows, x)
        return out

    return call


def softmax(out: Array, x: Array, axis: int = 1) -> Call:
    def call() -> Array:
        np.exp(np.subtract(x, x.max(axis=axis, keepdims=True), out=out), out=out)
        return np.divide(out, out.sum(axis=axis, keepdims=True), out=out)

    return call


def softmax_xent(loss: Array, gradient: Array, x: Array, labels: Array) -> Call:
    rows = np.arange(len(x))

    def call() -> tuple[Array, Array]:
        picked = np.subtract(x, x.max(axis=1, keepdims=True), out=gradient)[rows, labels]
        totals = np.exp(gradient, out=gradient).sum(axis=1)
        np.divide(gradient, totals[:, None], out=gradient)
        gradient[rows, labels] -= 1
        return np.subtract(np.log(totals), picked, out=loss), gradient

    return call


def advance_statistics(running: tuple[Array, Array], mean: Array, variance: Array, n: int) -> None:
    for old, new in zip(running, (mean, variance * (n / (n - 1))), strict=True):
        old += NORM_MOMENTUM * (new.ravel() - old)


def batch_norm(
    out: Array, means: Array, variances: Array, x: Array, scale: Array, bias: Array, *_saved: Array
) -> Call:
    count = x.size // len(scale)

    def call() -> tuple[Array, Array, Array]:
        mean = x.mean(axis=(0, 2, 3), keepdims=True)
        variance = np.einsum("nchw,nchw->c", np.subtract(x, mean, out=out), out) / count
        np.multiply(out, (scale / np.sqrt(variance + NORM_EPSILON))[:, None, None], out=out)
        advance_statistics((means, variances), mean, variance, count)
        return np.add(out, bias[:, None, None], out=out), means, variances

    return call


def adam(weights: Array, mean: Array, variance: Array, gradient: Array) -> Call:
    t = np.empty_like(weights)

    def call() -> tuple[Array, Array, Array]:
        np.multiply(np.subtract(gradient, mean, out=t), 1 - BETA1, out=t)
        np.add(mean, t, out=mean)
        np.multiply(np.subtract(np.square(gradient, out=t), variance, out=t), 1 - BETA2, out=t)
        np.add(variance, t, out=variance)
        np.add(np.sqrt(np.multiply(variance, VARIANCE_SCALE, out=t), out=t), EPSILON, out=t)
        np.multiply(np.divide(mean, t, out=t), STEP_SIZE, out=t)
        return np.subtract(weights, t, out=weights), mean, variance

    return call


def sparse_product(out: Array, x: Array, matrix: Array) -> Call:
    """These are the kernels behind `matrix @ x`, which would allocate its result."""
    kernel = _sparsetools.csr_matvec if x.ndim == 1 else _sparsetools.csr_matvecs
    sizes = (*matrix.shape, *x.shape[1:])

    def call() -> Array:
        out.fill(0)
        kernel(*sizes, matrix.indptr, matrix.indices, matrix.data, x, out)
        return out

    return call


def gemm(out: Array, a: Array, b: Array) -> Call:
    return partial(np.matmul, a, b, out=out)


def convolve(out: Array, x: Array, kernels: Array) -> Call:
    """One product for each image, whose patches then stay in the cache."""
    channels, height, width = x.shape[1:]
    padded = np.zeros((channels, height + 2, width + 2), x.dtype)
    patches = sliding_window_view(padded, (height, width), axis=(1, 2))
    weights = kernels.reshape(len(kernels), -1)

    def call() -> Array:
        for image, result in zip(x, out.reshape(len(x), len(kernels), -1), strict=True):
            padded[:, 1:-1, 1:-1] = image
            np.matmul(weights, patches.reshape(-1, height * width), out=result)
        return out

    return call


def lazy_adagrad(weights: Array, squares: Array, rows: Array, gradient: Array) -> None:
    squares[rows] = totals = squares[rows] + np.square(gradient)
    weights[rows] -= NCE_RATE * gradient / (np.sqrt(totals) + ADAGRAD_EPSILON)


def nce_step(*operands: Array) -> Call:
    table, table_squares, bias, bias_squares, _, hidden, words = operands[2:]
    batch, count = words.shape
    offset = math.log(count - 1) + LOG_NOISE
    signs = np.array([-1] + [1] * (count - 1), hidden.dtype)
    starts = np.arange(batch + 1) * count

    def call() -> tuple[Array, ...]:
        vectors = table[words]
        against = signs * (np.einsum("nd,nsd->ns", hidden, vectors) + bias[words] - offset)
        slopes = signs * expit(against)
        rows, places = np.unique(words.ravel(), return_inverse=True)
        by_word = csr_array((slopes.ravel(), places, starts)).T
        lazy_adagrad(table, table_squares, rows, by_word @ hidden)
        lazy_adagrad(bias, bias_squares, rows, by_word.sum(axis=1))
        loss = np.logaddexp(0, against).sum(axis=1)
        return loss, np.einsum("ns,nsd->nd", slopes, vectors), *operands[2:6]

    return call


def cut_layers(logits: Array, x: Array, weights: Array, hidden: Array) -> Iterator[list[Array]]:
    """Yields each layer's matrix and bias, as training.c cuts them."""
    widths = [x.shape[1], hidden.shape[1], hidden.shape[1], logits.shape[1]]
    for rows, cols in itertools.pairwise(widths):
        layer, weights = (
            weights[: (rows + 1) * cols].reshape(-1, cols),
            weights[(rows + 1) * cols :],
        )
        yield [layer[:-1], layer[-1]]


def forward(logits: Array, x: Array, _labels: Array, weights: Array, hidden: Array) -> Call:
    def call() -> Array:
        values = x
        for depth, (matrix, bias) in enumerate(cut_layers(logits, x, weights, hidden)):
            values = (np.maximum(values, 0) if depth else values) @ matrix + bias
        return values

    return call


CASES: dict[str, Callable[..., Call]] = {
    "copy": copy,
    "add": add,
    "bias-relu": bias_relu,
    "gated-cell": gated_cell,
    "transpose": lambda out, x: copy(out, x.T),
    "sum-all": lambda _, x: x.sum,
    "sum-axis0": lambda _, x: partial(x.sum, axis=0),
    "sum-narrow": lambda _, x: partial(x.sum, axis=1),
    "argmax": lambda _, x: partial(x.argmax, axis=1),
    "top-5": top_k,
    "group-pnorm": lambda _, x: lambda: np.sqrt(np.einsum("ij,ij->i", x, x)),
    "softmax-32": softmax,
    "softmax-1024": softmax,
    "softmax-65536": softmax,
    "softmax-axis0": partial(softmax, axis=0),
    "softmax-xent": softmax_xent,
    # The default mode would write to a buffer first.
    "gather-rows": lambda out, x, rows: partial(x.take, rows, axis=0, out=out, mode="clip"),
    "scatter-add": scatter_add,
    "randn": lambda out, _: partial(
        np.random.default_rng(1).standard_normal, dtype=out.dtype, out=out
    ),
    "batchnorm-train": batch_norm,
    "adam": adam,
    "spmv-stencil": sparse_product,
    "spmm64-stencil": sparse_product,
    "spmv-powerlaw": sparse_product,
    "spmm64-powerlaw": sparse_product,
    "gemm-f32": gemm,
    "gemm-f64": gemm,
    "cholesky": lambda _, a: partial(np.linalg.cholesky, a),
    "conv3x3": convolve,
    "nce-10k": nce_step,
    "nce-1m": nce_step,
    "small-add": add,
}

# What a peer is checked against, which includes cases that NumPy does not run itself.
MODELS: dict[str, Callable[..., Call]] = {
    **CASES,
    "gemm-tf32": gemm,
    "gemm-bf16": gemm,
    "mlp-step": forward,
    "wide-step": forward,
}
