"""The cases in eager PyTorch."""

import math
import warnings
from collections.abc import Callable
from functools import partial

import torch
from scipy import sparse
from torch.nn import functional

import torch_epoch
import torch_step
from peer_numpy import LOG_NOISE, NCE_RATE, NORM_EPSILON, NORM_MOMENTUM, RATE, STEP, Array, Call
from targets import EPOCH

warnings.filterwarnings("ignore", "Sparse (CSR tensor support is in beta|invariant checks)")

torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True


def version(device: str) -> str:
    wait(device)
    return f"PyTorch {torch.__version__}"


def upload(host: Array, device: str) -> Array:
    if sparse.issparse(host):
        arrays = (upload(array, device) for array in (host.indptr, host.indices, host.data))
        return torch.sparse_csr_tensor(*arrays, size=host.shape, device=device)
    return torch.from_numpy(host).to(device, copy=True)


def download(array: Array) -> Array:
    return (array.float() if array.dtype == torch.bfloat16 else array).detach().cpu().numpy()


def wait(device: str) -> None:
    if device == "cuda":
        torch.cuda.synchronize()


def release(device: str) -> None:
    if device == "cuda":
        torch.cuda.empty_cache()


def add(out: Array, a: Array, b: Array) -> Call:
    return partial(torch.add, a, b, out=out)


def bias_relu(out: Array, x: Array, row: Array) -> Call:
    return lambda: torch.add(x, row, out=out).relu_()


def gated_cell(out: Array, a: Array, b: Array, c: Array, d: Array) -> Call:
    gate = torch.empty_like(out)

    def call() -> Array:
        torch.tanh(d, out=out).mul_(torch.sigmoid(c, out=gate))
        return out.addcmul_(torch.sigmoid(a, out=gate), b)

    return call


def softmax_xent(_loss: Array, gradient: Array, x: Array, labels: Array) -> Call:
    """Written out, this takes fewer passes than cross_entropy and autograd do."""
    column = labels[:, None]
    minus_ones = torch.full_like(column, -1, dtype=x.dtype)

    def call() -> tuple[Array, Array]:
        loss = torch.log_softmax(x, 1, out=gradient).gather(1, column).neg_()
        return loss, gradient.exp_().scatter_add_(1, column, minus_ones)

    return call


def normalize(
    means: Array, variances: Array, x: Array, scale: Array, bias: Array, *_saved: Array
) -> tuple[Array, Array, Array]:
    out = functional.batch_norm(x, means, variances, scale, bias, training=True)
    return out, means, variances


def batch_norm(
    out: Array, means: Array, variances: Array, x: Array, scale: Array, bias: Array, *saved: Array
) -> list[Call]:
    """The usual call goes to cuDNN on a GPU. PyTorch's own kernels may be faster."""
    running = means.clone(), variances.clone()
    settings = True, NORM_MOMENTUM, NORM_EPSILON

    def native() -> tuple[Array, ...]:
        torch.native_batch_norm(x, scale, bias, *running, *settings, out=(out, *saved))
        return out, *running

    return [partial(normalize, means, variances, x, scale, bias), native]


def adam(weights: Array, mean: Array, variance: Array, gradient: Array) -> Call:
    weights.grad = gradient
    optimizer = torch.optim.Adam([weights], lr=RATE, fused=True)
    done = torch.tensor(STEP - 1, dtype=torch.float32, device=weights.device)
    optimizer.state[weights] = {"step": done, "exp_avg": mean, "exp_avg_sq": variance}

    def call() -> tuple[Array, Array, Array]:
        optimizer.step()
        return weights, mean, variance

    return call


def total(*axes: int) -> Callable[..., Call]:
    return lambda out, x: partial(torch.sum, x, axes, keepdim=True, out=out)


def softmax(out: Array, x: Array, axis: int = 1) -> Call:
    return partial(torch.softmax, x, axis, out=out)


def spmv(out: Array, x: Array, matrix: Array) -> Call:
    return partial(torch.addmv, out, matrix, x, beta=0, out=out)


def spmm(out: Array, x: Array, matrix: Array) -> Call:
    return partial(torch.addmm, out, matrix, x, beta=0, out=out)


def gemm(out: Array, a: Array, b: Array) -> Call:
    return partial(torch.mm, a, b, out=out)


def gemm_tf32(out: Array, a: Array, b: Array) -> Call:
    def call() -> Array:
        torch.backends.cuda.matmul.allow_tf32 = True
        try:
            return torch.mm(a, b, out=out)
        finally:
            torch.backends.cuda.matmul.allow_tf32 = False

    return call


def convolve(x: Array, kernels: Array) -> Array:
    return functional.conv2d(x, kernels, padding=1)


def nce_step(*operands: Array) -> Call:
    """Sparse embeddings, whose gradients PyTorch's Adagrad applies lazily."""
    table, table_squares, bias, bias_squares, _, hidden, words = operands[2:]
    count = words.shape[1]
    offset = math.log(count - 1) + LOG_NOISE
    signs = hidden.new_tensor([-1] + [1] * (count - 1))
    bias = bias[:, None]
    optimizer = torch.optim.Adagrad([table.requires_grad_(), bias.requires_grad_()], lr=NCE_RATE)
    optimizer.state[table]["sum"] = table_squares
    optimizer.state[bias]["sum"] = bias_squares[:, None]
    hidden.requires_grad_()

    def call() -> tuple[Array, ...]:
        table.grad = bias.grad = hidden.grad = None
        vectors, biases = (functional.embedding(words, t, sparse=True) for t in (table, bias))
        scores = (vectors * hidden[:, None]).sum(2) + biases.squeeze(2) - offset
        loss = functional.softplus(signs * scores).sum(1)
        loss.sum().backward()
        optimizer.step()
        return loss, hidden.grad, *operands[2:6]

    return call


CASES: dict[str, Callable[..., Call | list[Call]]] = {
    "copy": lambda out, x: partial(out.copy_, x),
    "add": add,
    "bias-relu": bias_relu,
    "gated-cell": gated_cell,
    "transpose": lambda out, x: partial(out.copy_, x.T),
    "sum-all": total(0, 1),
    "sum-axis0": total(0),
    "sum-narrow": total(1),
    "argmax": lambda out, x: partial(torch.argmax, x, 1, keepdim=True, out=out),
    "top-5": lambda values, positions, x: partial(torch.topk, x, 5, 1, out=(values, positions)),
    "group-pnorm": lambda out, x: partial(torch.linalg.vector_norm, x, 2, 1, True, out=out),
    "softmax-32": softmax,
    "softmax-1024": softmax,
    "softmax-65536": softmax,
    "softmax-axis0": partial(softmax, axis=0),
    "softmax-xent": softmax_xent,
    "gather-rows": lambda out, x, rows: partial(torch.index_select, x, 0, rows, out=out),
    "scatter-add": lambda out, x, rows: partial(out.index_add_, 0, rows, x),
    "randn": lambda out, _: out.normal_,
    "batchnorm-train": batch_norm,
    "adam": adam,
    "spmv-stencil": spmv,
    "spmm64-stencil": spmm,
    "spmv-powerlaw": spmv,
    "spmm64-powerlaw": spmm,
    "gemm-f32": gemm,
    "gemm-tf32": gemm_tf32,
    "gemm-bf16": lambda *operands: gemm(*(x.bfloat16() for x in operands)),
    "gemm-f64": gemm,
    "cholesky": lambda _, a: partial(torch.linalg.cholesky_ex, a),  # which does not wait
    "conv3x3": lambda _, x, kernels: partial(convolve, x, kernels),
    "nce-10k": nce_step,
    "nce-1m": nce_step,
    "small-add": add,
    "mlp-step": torch_step.replayed,
    "wide-step": partial(torch_step.stepper, torch_step.forward),
    EPOCH: lambda *settings: partial(torch_epoch.train, *settings),
}
