"""The sides, the cases that each device runs, and what each must reach."""

from dataclasses import dataclass

TANDEM = "tandem"
GROWN = "grown"  # Tandem, with GROWTH times the elements
BARE_CUDA = "cuda"  # bare_cuda.c
TITLES = {
    TANDEM: "Tandem",
    GROWN: "Tandem at the larger size",
    BARE_CUDA: "CUDA alone",
    "torch": "PyTorch",
    "compile": "torch.compile",
    "cupy": "CuPy",
    "numpy": "NumPy/SciPy",
    "openblas": "OpenBLAS",
}
PEERS = [side for side in TITLES if side not in (TANDEM, GROWN, BARE_CUDA)]

COPY = "copy"  # which gives the machine's bandwidth
EPOCH = "epoch"
START, CALL = "start", "call"  # of overheads.c
EMPTY_LAUNCH = "empty-launch"


@dataclass(frozen=True)
class Target:
    """The least ratio of a peer's time to Tandem's."""

    ratio: float
    against: str | None = None  # the best peer, if none is named
    peers_run: str | None = None  # another case, whose work is the same
    beyond_launch: float | None = None  # or else at most these seconds more than an empty launch


MEMORY_BOUND = Target(0.95)  # on the CPU, each such case
MEMORY_BOUND_MEAN = 1.5  # and their geometric mean
NO_TARGET = Target(0)
GREATEST_ODD_LOSS = 0.25
GROWTH, GREATEST_GROWTH = 10, 12  # of a linear case's elements, and then of its time and memory
GREATEST_TABLE_COST = 2  # on the GPU, the time of nce-1m over that of nce-10k
GREATEST_CALL = 100e-9  # seconds in the core
GREATEST_START = 0.3  # seconds beyond CUDA's own

# Their loss at an odd size is not Tandem's.
VENDOR_KERNELS = {"gemm-f32", "gemm-tf32", "gemm-bf16", "gemm-f64", "cholesky"}

TARGETS = {
    COPY: {"cuda": NO_TARGET, "cpu": NO_TARGET},
    "add": {"cuda": Target(0.97), "cpu": MEMORY_BOUND},
    "bias-relu": {"cuda": Target(1.0), "cpu": MEMORY_BOUND},
    "gated-cell": {"cuda": Target(1.0), "cpu": MEMORY_BOUND},
    "transpose": {"cuda": Target(1.05), "cpu": MEMORY_BOUND},
    "sum-all": {"cuda": Target(0.97), "cpu": MEMORY_BOUND},
    "sum-axis0": {"cuda": Target(1.05), "cpu": MEMORY_BOUND},
    "sum-narrow": {"cuda": Target(1.2), "cpu": MEMORY_BOUND},
    "argmax": {"cuda": Target(1.1), "cpu": MEMORY_BOUND},
    "top-5": {"cuda": Target(6), "cpu": MEMORY_BOUND},
    "group-pnorm": {"cuda": Target(1.0), "cpu": MEMORY_BOUND},
    "softmax-32": {"cuda": Target(1.05), "cpu": MEMORY_BOUND},
    "softmax-1024": {"cuda": Target(1.0), "cpu": MEMORY_BOUND},
    "softmax-65536": {"cuda": Target(1.15), "cpu": MEMORY_BOUND},
    "softmax-axis0": {"cuda": Target(1.2), "cpu": MEMORY_BOUND},
    "softmax-xent": {"cuda": Target(1.5), "cpu": MEMORY_BOUND},
    "gather-rows": {"cuda": Target(0.97), "cpu": MEMORY_BOUND},
    "scatter-add": {"cuda": Target(1.3), "cpu": MEMORY_BOUND},
    "randn": {"cuda": Target(1.3), "cpu": MEMORY_BOUND},
    "batchnorm-train": {"cuda": Target(1.1), "cpu": MEMORY_BOUND},
    "adam": {"cuda": Target(1.15), "cpu": MEMORY_BOUND},
    "spmv-stencil": {"cuda": Target(1.3), "cpu": MEMORY_BOUND},
    "spmm64-stencil": {"cuda": Target(2), "cpu": MEMORY_BOUND},
    "spmv-powerlaw": {"cuda": Target(1.1), "cpu": MEMORY_BOUND},
    "spmm64-powerlaw": {"cuda": Target(1.5), "cpu": MEMORY_BOUND},
    "gemm-f32": {"cuda": Target(0.97), "cpu": Target(0.95, "openblas")},
    "gemm-split": {"cuda": Target(2.5, peers_run="gemm-f32")},
    "gemm-tf32": {"cuda": Target(0.97)},
    "gemm-bf16": {"cuda": Target(0.97)},
    "gemm-f64": {"cuda": Target(0.97), "cpu": Target(0.95, "openblas")},
    "cholesky": {"cuda": Target(1.0), "cpu": Target(0.95, "openblas")},
    "conv3x3": {"cuda": Target(0.97), "cpu": Target(0.6)},
    "nce-10k": {"cuda": NO_TARGET, "cpu": NO_TARGET},
    "nce-1m": {"cuda": NO_TARGET, "cpu": NO_TARGET},
    "small-add": {"cuda": Target(2, beyond_launch=1e-6), "cpu": Target(2, "numpy")},
    "mlp-step": {"cuda": Target(1.3), "cpu": NO_TARGET},
    "wide-step": {"cuda": Target(1.0)},
    "wide-split": {"cuda": Target(2, peers_run="wide-step")},
    EPOCH: {"cuda": Target(2, "torch"), "cpu": Target(1.5, "torch")},
}


def cases_of(device: str) -> list[str]:
    return [case for case, targets in TARGETS.items() if device in targets]


def is_linear(case: str) -> bool:
    return case == COPY or TARGETS.get(case, {}).get("cpu") is MEMORY_BOUND


def has_floor(case: str) -> bool:
    """What a scatter must move depends on how often its indices repeat."""
    return is_linear(case) and case != "scatter-add"
