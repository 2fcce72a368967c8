"""What a run measured, its file, and the outcome of one or more runs."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import targets
from targets import BARE_CUDA, COPY, EMPTY_LAUNCH, GROWN, TANDEM, Target


@dataclass(frozen=True)
class Result:
    """One side's run of one case. With neither a time nor an error, the side has no such case."""

    seconds: float | None = None
    odd_seconds: float | None = None
    error: str | None = None
    accuracy: float | None = None
    bytes_moved: int | None = None
    memory: int | None = None
    scratch: int | None = None
    scratch_limit: int | None = None
    allocations: int | None = None
    cuda_libraries: int | None = None


@dataclass(frozen=True)
class Growth:
    """How many times as much a case takes at the larger size."""

    time: float
    memory: float


@dataclass
class Run:
    device: str
    side: int  # of X
    hardware: str
    versions: list[str] = field(default_factory=list)
    results: dict[str, dict[str, Result]] = field(default_factory=dict)  # by case, then side

    def save(self, path: Path) -> None:
        known = asdict(self, dict_factory=lambda pairs: {k: v for k, v in pairs if v is not None})
        path.write_text(json.dumps(known, indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Run":
        run = Run(**(saved := json.loads(path.read_text())))
        run.results = {
            case: {side: Result(**result) for side, result in sides.items()}
            for case, sides in saved["results"].items()
        }
        return run

    def bandwidth(self) -> float | None:
        """In bytes read and written each second, by the fastest side's copy."""
        copies = self.results.get(COPY, {})
        moved = copies.get(TANDEM, Result()).bytes_moved
        return moved / min(r.seconds for r in copies.values() if r.seconds) if moved else None


class Outcome:
    """The latest result of each case and side, in some runs of one device and size."""

    def __init__(self, runs: list[Run]) -> None:
        self.runs = runs
        self.device = runs[0].device
        if any((run.device, run.side) != (self.device, runs[0].side) for run in runs):
            raise ValueError("the runs differ in their device, or in the side of X")
        self.cases = [case for case in targets.cases_of(self.device) if self.run_of(case)]
        self.peers = [
            peer
            for peer in targets.PEERS
            if any(peer in sides for run in runs for sides in run.results.values())
        ]

    def run_of(self, case: str, side: str = TANDEM, like: Run | None = None) -> Run | None:
        for run in reversed(self.runs):
            if side in run.results.get(case, {}) and (not like or run.hardware == like.hardware):
                return run
        return None

    def source(self, case: str, side: str) -> tuple[str, Run | None]:
        """The case and run that hold a side's result, on the machine of Tandem's."""
        if side == TANDEM:
            return case, self.run_of(case)
        stand_in = self.target(case).peers_run or case
        return stand_in, self.run_of(stand_in, side, self.run_of(case))

    def result(self, case: str, side: str = TANDEM) -> Result:
        case, run = self.source(case, side)
        return run.results[case][side] if run else Result()

    def is_mixed(self, case: str) -> bool:
        """Whether a peer's time is from another run than Tandem's."""
        runs = (
            self.source(case, peer)[1] for peer in self.peers if self.result(case, peer).seconds
        )
        return any(run is not self.run_of(case) for run in runs)

    def target(self, case: str) -> Target:
        return targets.TARGETS.get(case, {}).get(self.device, targets.NO_TARGET)

    def best_peer(self, case: str) -> float | None:
        against = self.target(case).against
        rivals = (self.result(case, peer) for peer in self.peers if against in (None, peer))
        return min((rival.seconds for rival in rivals if rival.seconds), default=None)

    def ratio(self, case: str) -> float | None:
        best, own = self.best_peer(case), self.result(case).seconds
        return best / own if best and own else None

    def floor(self, case: str) -> float | None:
        run, moved = self.run_of(case), self.result(case).bytes_moved
        bandwidth = run.bandwidth() if run else None
        return moved / bandwidth if moved and bandwidth and targets.has_floor(case) else None

    def growth(self, case: str) -> Growth | None:
        """Scaled to exactly GROWTH times the bytes, which whole shapes can only come near."""
        run = self.run_of(case, GROWN, self.run_of(case))
        if not run:
            return None
        usual, grown = run.results[case][TANDEM], run.results[case][GROWN]
        if not (usual.seconds and usual.memory and usual.bytes_moved):
            return None
        if not (grown.seconds and grown.memory and grown.bytes_moved):
            return None
        scale = targets.GROWTH * usual.bytes_moved / grown.bytes_moved
        return Growth(scale * grown.seconds / usual.seconds, scale * grown.memory / usual.memory)

    def empty_launch(self, case: str) -> float | None:
        """In the run of that case."""
        run = self.run_of(case)
        return run.results.get(EMPTY_LAUNCH, {}).get(BARE_CUDA, Result()).seconds if run else None

    def is_missed(self, case: str) -> bool:
        target, ratio, own = self.target(case), self.ratio(case), self.result(case).seconds
        launch = self.empty_launch(case)
        if target.beyond_launch and launch and own and own <= launch + target.beyond_launch:
            return False
        return ratio is not None and ratio < target.ratio

    def failures(self) -> dict[tuple[str, str], list[str]]:
        """The cases, by side and cause."""
        latest = {
            (case, side): result
            for run in self.runs
            for case, sides in run.results.items()
            for side, result in sides.items()
        }
        failed: dict[tuple[str, str], list[str]] = {}
        for (case, side), result in latest.items():
            if result.error:
                failed.setdefault((side, result.error), []).append(case)
        return failed
