"""The targets, and the Markdown that sets the results against them."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

TANDEM = "tandem"
EPOCH = "epoch"
PEER_TITLES = {
    "torch": "PyTorch",
    "compile": "torch.compile",
    "cupy": "CuPy",
    "numpy": "NumPy/SciPy",
    "openblas": "OpenBLAS",
}


@dataclass(frozen=True)
class Target:
    """The least ratio of a peer's time to Tandem's."""

    ratio: float
    against: str | None = None  # the best peer, if none is named


MEMORY_BOUND = Target(0.95)  # on the CPU, each such case
MEMORY_BOUND_MEAN = 1.5  # and their geometric mean
NO_TARGET = Target(0)
GREATEST_ODD_LOSS = 0.25
GREATEST_TABLE_COST = 2  # on the GPU, the time of nce-1m over that of nce-10k
VENDOR_KERNELS = {"gemm-f32", "gemm-f64", "cholesky"}  # whose loss at an odd size is not Tandem's

TARGETS = {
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
    "gemm-f64": {"cuda": Target(0.97), "cpu": Target(0.95, "openblas")},
    "cholesky": {"cuda": Target(1.0), "cpu": Target(0.95, "openblas")},
    "conv3x3": {"cuda": Target(0.97), "cpu": Target(0.6)},
    "nce-10k": {"cuda": NO_TARGET, "cpu": NO_TARGET},
    "nce-1m": {"cuda": NO_TARGET, "cpu": NO_TARGET},
    "small-add": {"cuda": Target(2), "cpu": Target(2, "numpy")},
    EPOCH: {"cuda": Target(2, "torch"), "cpu": Target(1.5, "torch")},
}


@dataclass(frozen=True)
class Result:
    """One side's run of one case. With neither a time nor an error, the side has no such case."""

    seconds: float | None = None
    odd_seconds: float | None = None
    accuracy: float | None = None
    error: str | None = None

    def __str__(self) -> str:
        return f"failed: {self.error}" if self.error else f"{time_cell(self)} µs"


@dataclass
class Outcome:
    device: str
    cases: list[str]
    peers: list[str]
    versions: list[str] = field(default_factory=list)
    results: dict[tuple[str, str], Result] = field(default_factory=dict)  # by case and side

    def target(self, case: str) -> Target:
        return TARGETS[case][self.device]

    def ratio(self, case: str) -> float | None:
        against = self.target(case).against
        rivals = [self.results[case, peer] for peer in self.peers if against in (None, peer)]
        times = [rival.seconds for rival in rivals if rival.seconds]
        own = self.results[case, TANDEM].seconds
        return min(times) / own if times and own else None


def title(side: str) -> str:
    return "Tandem" if side == TANDEM else PEER_TITLES[side]


def time_cell(result: Result) -> str:
    if result.seconds is None:
        return "failed" if result.error else ""
    micros = result.seconds * 1e6
    return f"{micros:,.{2 if micros < 10 else 1 if micros < 1000 else 0}f}"


def flag(text: str, *, missed: bool) -> str:
    return f"**{text}**" if missed else text


def target_cell(target: Target) -> str:
    if target is NO_TARGET:
        return ""
    return f"{target.ratio:g}" + (f" ({title(target.against)})" if target.against else "")


def odd_cell(case: str, own: Result) -> str:
    if not own.seconds or not own.odd_seconds:
        return ""
    loss = own.odd_seconds / own.seconds - 1
    missed = loss > GREATEST_ODD_LOSS and case not in VENDOR_KERNELS
    return flag(f"{round(100 * loss):+}%", missed=missed)


def table(outcome: Outcome) -> Iterator[str]:
    sides = [TANDEM, *outcome.peers]
    yield f"| Case | {' | '.join(map(title, sides))} | Ratio | Target | Odd size |"
    yield "|---|" + "--:|" * (len(sides) + 3)
    for case in outcome.cases:
        ratio, target = outcome.ratio(case), outcome.target(case)
        cells = [
            case,
            *(time_cell(outcome.results[case, side]) for side in sides),
            flag(f"{ratio:.2f}", missed=ratio < target.ratio) if ratio else "",
            target_cell(target),
            odd_cell(case, outcome.results[case, TANDEM]),
        ]
        yield f"| {' | '.join(cells)} |"


def table_cost_note(outcome: Outcome) -> Iterator[str]:
    small, large = (outcome.results.get((case, TANDEM), Result()) for case in ("nce-10k", "nce-1m"))
    if small.seconds and large.seconds:
        cost, on_gpu = large.seconds / small.seconds, outcome.device == "cuda"
        figure = flag(f"{cost:.2f}", missed=on_gpu and cost > GREATEST_TABLE_COST)
        target = f" (target at most {GREATEST_TABLE_COST})" if on_gpu else ""
        yield f"- Tandem's time for nce-1m over that for nce-10k: {figure}{target}."


def notes(outcome: Outcome) -> Iterator[str]:
    bound = [case for case in outcome.cases if outcome.target(case) is MEMORY_BOUND]
    if ratios := [ratio for case in bound if (ratio := outcome.ratio(case))]:
        mean = statistics.geometric_mean(ratios)
        figure = flag(f"{mean:.2f}", missed=mean < MEMORY_BOUND_MEAN)
        yield (
            f"- Geometric mean of {len(ratios)} memory-bound ratios: {figure} "
            f"(target {MEMORY_BOUND_MEAN})."
        )
    yield from table_cost_note(outcome)

    failures = defaultdict(list)
    for (case, side), result in outcome.results.items():
        if result.accuracy:
            yield f"- {title(side)} reached a test accuracy of {result.accuracy:.2%}."
        if result.error:
            failures[side, result.error].append(case)
    for (side, error), cases in failures.items():
        yield f"- {title(side)} failed {', '.join(cases)}: {error}"


def markdown(outcome: Outcome) -> str:
    lines = [f"{', '.join(outcome.versions)}."] if outcome.versions else []
    lines += ["Times are in microseconds, and bold marks a missed target.", "", *table(outcome)]
    return "\n".join([*lines, "", *notes(outcome)]).rstrip()
