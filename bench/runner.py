"""Runs the sides' programs, and gathers what they print.

Starting, compiling and checking take far longer than timing does. So all sides do those at once,
and pause. Then each is timed while the others sleep.
"""

import json
import math
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import report
from results import Result, Run
from targets import BARE_CUDA, CALL, EMPTY_LAUNCH, EPOCH, GROWN, GROWTH, START, TANDEM, TARGETS

EPOCHS = 5
LEAST_ACCURACY = 0.86
STARTS = 3
TIMED_OUT = 124  # the exit status of timeout(1)

# How many processes share a side's cases on a GPU, for every 16 cores of its host.
PROCESSES = {TANDEM: 5, "torch": 2, "compile": 5, "cupy": 2}

Record = dict[str, Any]


@dataclass(frozen=True)
class Settings:
    device: str
    side: int
    peers: list[str]
    build: Path
    data: str
    threads: int
    timeout: int
    output: Path  # for the results so far

    def bench(self, *arguments: str) -> list[str]:
        tandem = str(self.build / "tools/tandem")
        return [tandem, "bench", "--json", f"--side={self.side}", *arguments]

    def environment(self) -> dict[str, str]:
        modules = [os.environ.get("TANDEM_PATH", ""), str(self.build / "bench/.libs")]
        settings = {
            "TANDEM_BACKEND": self.device,
            "TANDEM_PLUGINS": "",
            "TANDEM_PATH": ":".join(modules),
            "CUPY_TF32": "0",
            "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE": "0",
            "TORCHINDUCTOR_COMPILE_THREADS": "1",  # a pool would still be starting in the timing
        }
        if self.device == "cpu":
            settings["TANDEM_BACKEND"] = f"cpu:threads={self.threads}"
        for library in ("OMP", "OPENBLAS", "MKL"):
            settings[f"{library}_NUM_THREADS"] = str(self.threads if self.device == "cpu" else 2)
        return {**os.environ, **settings}


def read_records(lines: Iterator[str]) -> Iterator[Record]:
    """Passes on lines of JSON, and makes one record of the example's lines."""
    epochs = []
    for line in lines:
        if line.startswith('{"'):
            yield json.loads(line)
        elif match := re.fullmatch(r"epoch \d+ loss \S+ accuracy (\S+) seconds (\S+)\n", line):
            epochs.append(float(match[2]))
            if len(epochs) == EPOCHS:
                yield {"case": EPOCH, "epochs": epochs, "accuracy": float(match[1])}
        else:
            sys.stderr.write(line)


def to_result(record: Record) -> Result:
    if "epochs" not in record:
        return Result(**record)
    if not record["accuracy"] >= LEAST_ACCURACY:
        return Result(error=f"reached an accuracy of only {record['accuracy']:.2%}")
    return Result(statistics.median(record["epochs"][1:]), accuracy=record["accuracy"])


class Job:
    """One process, which prints a record for each of its cases."""

    def __init__(self, runner: "Runner", side: str, command: list[str], cases: list[str]) -> None:
        self.runner, self.side, self.pending = runner, side, dict.fromkeys(cases)
        self.process = subprocess.Popen(
            ["timeout", "--foreground", str(runner.settings.timeout), *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=runner.settings.environment(),
        )

    def listen(self) -> bool:
        """Takes down results until the process pauses or ends, and returns whether it paused."""
        assert self.process.stdout
        for record in read_records(iter(self.process.stdout)):
            if "pause" in record:
                return True
            if "version" in record:
                self.runner.note_version(record["version"])
            elif (case := record.pop("case")) in self.pending:
                del self.pending[case]
                self.runner.note(case, self.side, to_result(record))

        status = self.process.wait()
        cause = "ran out of time" if status == TIMED_OUT else f"ended with status {status}"
        for case in self.pending:
            self.runner.note(case, self.side, Result(error=f"its process {cause}"))
        return False

    def resume(self) -> None:
        assert self.process.stdin
        if self.process.poll() is None:
            os.write(self.process.stdin.fileno(), b"\n")
        self.listen()


class Runner:
    def __init__(self, settings: Settings, run: Run) -> None:
        self.settings, self.run = settings, run

    def note_version(self, version: str) -> None:
        if version not in self.run.versions:
            self.run.versions.append(version)

    def note(self, case: str, side: str, result: Result) -> None:
        """Saves at once, so that a run that is cut short loses only what was still to come."""
        self.run.results.setdefault(case, {})[side] = result
        self.run.save(self.settings.output)
        if result.seconds or result.error:
            words = f"failed: {result.error}" if result.error else report.micros(result.seconds)
            print(f"{side:8} {case:15} {words}", file=sys.stderr, flush=True)

    def run_alone(self, side: str, cases: list[str], program: str, *arguments: str) -> None:
        job = Job(self, side, [str(self.settings.build / program), *arguments], cases)
        with job.process:
            job.listen()

    def shares(self, side: str, cases: list[str]) -> list[list[str]]:
        on_gpu = self.settings.device == "cuda"
        count = max(1, PROCESSES.get(side, 1) * min(self.settings.threads, 16) // 16 * on_gpu)
        return [cases[first::count] for first in range(min(count, len(cases)))]

    def start_sides(self, cases: list[str], described: dict[str, Record]) -> Iterator[Job]:
        settings = self.settings
        for share in self.shares(TANDEM, [case for case in cases if case in described]):
            yield Job(self, TANDEM, settings.bench("--pause", *share), share)

        described = {**described, EPOCH: {"case": EPOCH, "data": settings.data, "epochs": EPOCHS}}
        stand_ins = (TARGETS[c][settings.device].peers_run or c for c in cases if c in described)
        theirs = list(dict.fromkeys(stand_ins))
        worker = [sys.executable, str(Path(__file__).with_name("peer.py"))]
        for peer in settings.peers:
            for share in self.shares(peer, theirs):
                listing = json.dumps([described[case] for case in share])
                yield Job(self, peer, [*worker, peer, settings.device, listing], share)

    def run_sides(self, cases: list[str], described: dict[str, Record]) -> None:
        with ExitStack() as stack:
            jobs = list(self.start_sides(cases, described))
            for job in jobs:
                stack.enter_context(job.process)
            for job in [job for job in jobs if job.listen()]:
                job.resume()
            self.run_programs(cases)
            for job in jobs:  # so that they all end at once
                assert job.process.stdin
                job.process.stdin.close()

    def run_grown(self, cases: list[str]) -> None:
        """The side stays a multiple of 64, so that no row loses its alignment."""
        side = 64 * math.ceil(self.settings.side * math.sqrt(GROWTH) / 64)
        # At a GPU's size, the reference would take many minutes.
        checker = "cpu" if self.settings.device == "cuda" else "reference"
        command = replace(self.settings, side=side).bench(f"--against={checker}", *cases)
        if cases:
            self.run_alone(GROWN, cases, *command)

    def time_starts(self) -> None:
        """The sides take turns. A round before them fills the caches."""
        programs = {TANDEM: ["bench/overheads", START]}
        if self.settings.device == "cuda":
            programs[BARE_CUDA] = ["bench/bare_cuda"]
        self.run_alone(TANDEM, [START], *programs[TANDEM])
        rounds = []
        for _ in range(STARTS):
            for side, command in programs.items():
                self.run_alone(side, [START], *command)
            rounds.append(dict(self.run.results[START]))
        for side in programs:
            ranked = sorted((each[side] for each in rounds), key=lambda r: r.seconds or 0)
            self.note(START, side, ranked[0] if ranked[0].error else ranked[STARTS // 2])

    def run_programs(self, cases: list[str]) -> None:
        if EPOCH in cases:
            arguments = f"--epochs={EPOCHS}", f"--data={self.settings.data}"
            self.run_alone(TANDEM, [EPOCH], "examples/fashion_mlp", *arguments)
        if "small-add" in cases and self.settings.device == "cuda":
            self.run_alone(BARE_CUDA, [EMPTY_LAUNCH], "bench/bare_cuda")
        if CALL in cases:
            self.run_alone(TANDEM, [CALL], "bench/overheads", CALL)
        if START in cases:
            self.time_starts()
