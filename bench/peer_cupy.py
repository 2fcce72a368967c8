"""The cases in CuPy, with a fused kernel wherever a formula has several steps.

It has no convolution of many channels.
"""

from collections.abc import Callable
from functools import partial

import cupy as cp
from cupyx import cusparse
from cupyx.scipy.sparse import csr_matrix
from scipy import sparse

import peer_numpy
from peer_numpy import BETA1, BETA2, EPSILON, NORM_EPSILON, STEP_SIZE, VARIANCE_SCALE, Array, Call


def version(device: str) -> str:
    if device != "cuda":
        raise ValueError("it runs on cuda only")
    wait(device)
    return f"CuPy {cp.__version__}"


def upload(host: Array, _device: str) -> Array:
    return csr_matrix(host) if sparse.issparse(host) else cp.asarray(host)


def download(array: Array) -> Array:
    return cp.asnumpy(array)


def wait(_device: str) -> None:
    cp.cuda.get_current_stream().synchronize()


def release(_device: str) -> None:
    cp.get_default_memory_pool().free_all_blocks()


def add(out: Array, a: Array, b: Array) -> Call:
    return partial(cp.add, a, b, out)


def bias_relu(out: Array, x: Array, row: Array) -> Call:
    kernel = cp.ElementwiseKernel("T x, T row", "T y", "y = fmaxf(x + row, 0.0f)", "bias_relu")
    return partial(kernel, x, row, out)


def gated_cell(out: Array, *inputs: Array) -> Call:
    body = "y = b / (1.0f + expf(-a)) + tanhf(d) / (1.0f + expf(-c))"
    return partial(cp.ElementwiseKernel("T a, T b, T c, T d", "T y", body, "gated"), *inputs, out)


shifted_exp = cp.ElementwiseKernel("T x, T top", "T y", "y = expf(x - top)", "shifted_exp")


def softmax(out: Array, x: Array, axis: int = 1) -> Call:
    def call() -> Array:
        shifted_exp(x, x.max(axis=axis, keepdims=True), out)
        return cp.divide(out, out.sum(axis=axis, keepdims=True), out=out)

    return call


def softmax_xent(loss: Array, gradient: Array, x: Array, labels: Array) -> Call:
    body = "y = e / total - (column == label ? 1.0f : 0.0f)"
    finish = cp.ElementwiseKernel("T e, T total, int64 column, int64 label", "T y", body, "finish")
    rows, columns = cp.arange(x.shape[0]), cp.arange(x.shape[1], dtype=cp.int64)

    def call() -> tuple[Array, Array]:
        tops = x.max(axis=1)
        totals = shifted_exp(x, tops[:, None], gradient).sum(axis=1)
        finish(gradient, totals[:, None], columns, labels[:, None], gradient)
        return cp.subtract(cp.log(totals) + tops, x[rows, labels], out=loss), gradient

    return call


def batch_norm(
    out: Array, means: Array, variances: Array, x: Array, scale: Array, bias: Array, *_saved: Array
) -> Call:
    term = "(x - mean) * (x - mean)"
    squares = cp.ReductionKernel("T x, T mean", "T y", term, "a + b", "y = a", "0", "squares")
    body = f"y = (x - mean) * (scale * rsqrtf(variance + {NORM_EPSILON}f)) + bias"
    apply = cp.ElementwiseKernel("T x, T mean, T variance, T scale, T bias", "T y", body, "apply")
    count = x.size // len(scale)

    def call() -> tuple[Array, Array, Array]:
        mean = x.mean(axis=(0, 2, 3), keepdims=True)
        variance = squares(x, mean, axis=(0, 2, 3), keepdims=True) / count
        apply(x, mean, variance, scale[:, None, None], bias[:, None, None], out)
        peer_numpy.advance_statistics((means, variances), mean, variance, count)
        return out, means, variances

    return call


def adam(weights: Array, mean: Array, variance: Array, gradient: Array) -> Call:
    body = f"""
        m += {1 - BETA1}f * (g - m);
        v += {1 - BETA2}f * (g * g - v);
        w -= {STEP_SIZE}f * m / (sqrtf(v * {VARIANCE_SCALE}f) + {EPSILON}f);
    """
    kernel = cp.ElementwiseKernel("T g", "T w, T m, T v", body, "adam")
    return partial(kernel, gradient, weights, mean, variance)


def norm(out: Array, x: Array) -> Call:
    kernel = cp.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "length")
    return partial(kernel, x, out, axis=1, keepdims=True)


def scatter_add(out: Array, x: Array, rows: Array) -> Call:
    def call() -> Array:
        cp.add.at(out, rows, x)
        return out

    return call


def spmv(out: Array, x: Array, matrix: Array) -> Call:
    """Outputs start as the zeros that CuPy itself would give cuSPARSE, here and below."""
    return partial(cusparse.spmv, matrix, x, cp.zeros_like(out))


def spmm(out: Array, x: Array, matrix: Array) -> list[Call]:
    """CuPy takes only column-major arrays: a rearranged x, or x as it lies for its transpose."""
    product = partial(cusparse.spmm, matrix)
    return [
        partial(product, cp.asfortranarray(x), cp.zeros_like(out, order="F")),
        partial(product, x.T, cp.zeros_like(out, order="F"), transb=True),
    ]


def gemm(out: Array, a: Array, b: Array) -> Call:
    return partial(cp.matmul, a, b, out=out)


# These use only methods of the array, which CuPy spells as NumPy does.
SHARED = ("copy", "transpose", "sum-all", "sum-axis0", "sum-narrow", "argmax")

CASES: dict[str, Callable[..., Call | list[Call]]] = {
    **{name: peer_numpy.CASES[name] for name in SHARED},
    "add": add,
    "bias-relu": bias_relu,
    "gated-cell": gated_cell,
    "group-pnorm": norm,
    "softmax-32": softmax,
    "softmax-1024": softmax,
    "softmax-65536": softmax,
    "softmax-axis0": partial(softmax, axis=0),
    "softmax-xent": softmax_xent,
    "gather-rows": lambda out, x, rows: partial(x.take, rows, axis=0, out=out),
    "scatter-add": scatter_add,
    "randn": lambda out, _: partial(cp.random.RandomState(1).randn, *out.shape, dtype=out.dtype),
    "batchnorm-train": batch_norm,
    "adam": adam,
    "spmv-stencil": spmv,
    "spmm64-stencil": spmm,
    "spmv-powerlaw": spmv,
    "spmm64-powerlaw": spmm,
    "gemm-f32": gemm,
    "gemm-f64": gemm,
    "cholesky": lambda _, a: partial(cp.linalg.cholesky, a),
    "small-add": add,
}
