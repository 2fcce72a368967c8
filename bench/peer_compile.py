"""The cases under torch.compile, for fixed shapes. It does best when it allocates the outputs.

It would hand top-k, Cholesky and products of every type to the eager kernels, so most of those are
left out.
"""

from collections.abc import Callable
from functools import cache, partial

import torch

import torch_step
from peer_numpy import BETA1, BETA2, EPSILON, STEP_SIZE, VARIANCE_SCALE, Array, Call
from peer_torch import convolve, download, normalize, release, upload, wait

__all__ = ["CASES", "download", "release", "upload", "version", "wait"]


def version(device: str) -> str:
    wait(device)
    return f"torch.compile {torch.__version__}"


@cache
def fuse(function: Callable[..., Array]) -> Array:
    return torch.compile(function, dynamic=False, fullgraph=True)


def compiled(function: Callable[..., Array], unused_outputs: int = 1) -> Callable[..., Call]:
    return lambda *operands: partial(fuse(function), *operands[unused_outputs:])


def softmax_xent(x: Array, labels: Array) -> tuple[Array, Array]:
    log_p = torch.log_softmax(x, 1)
    is_label = torch.arange(x.shape[1], device=x.device) == labels[:, None]
    return -log_p.gather(1, labels[:, None]), log_p.exp() - is_label.to(x.dtype)


def adam(weights: Array, mean: Array, variance: Array, gradient: Array) -> tuple[Array, ...]:
    mean.add_((1 - BETA1) * (gradient - mean))
    variance.add_((1 - BETA2) * (gradient * gradient - variance))
    weights.sub_(STEP_SIZE * mean / ((variance * VARIANCE_SCALE).sqrt() + EPSILON))
    return weights, mean, variance


CASES: dict[str, Callable[..., Call]] = {
    "add": compiled(lambda a, b: a + b),
    "bias-relu": compiled(lambda x, row: (x + row).relu()),
    "gated-cell": compiled(lambda a, b, c, d: a.sigmoid() * b + c.sigmoid() * d.tanh()),
    "transpose": compiled(lambda x: x.T.contiguous()),
    "sum-all": compiled(lambda x: x.sum()),
    "sum-axis0": compiled(lambda x: x.sum(0)),
    "sum-narrow": compiled(lambda x: x.sum(1)),
    "argmax": compiled(lambda x: x.argmax(1)),
    "group-pnorm": compiled(lambda x: torch.linalg.vector_norm(x, 2, 1)),
    "softmax-32": compiled(lambda x: x.softmax(1)),
    "softmax-1024": compiled(lambda x: x.softmax(1)),
    "softmax-65536": compiled(lambda x: x.softmax(1)),
    "softmax-axis0": compiled(lambda x: x.softmax(0)),
    "softmax-xent": compiled(softmax_xent, unused_outputs=2),
    "gather-rows": compiled(lambda x, rows: x.index_select(0, rows)),
    "scatter-add": compiled(lambda out, x, rows: out.index_add_(0, rows, x), unused_outputs=0),
    "randn": compiled(lambda out, _: torch.randn_like(out), unused_outputs=0),
    "batchnorm-train": compiled(normalize),
    "adam": compiled(adam, unused_outputs=0),
    "gemm-f32": compiled(lambda a, b: a @ b),
    "conv3x3": compiled(convolve),
    "small-add": compiled(lambda a, b: a + b),
    "wide-step": lambda *operands: torch_step.stepper(fuse(torch_step.forward), *operands),
}
