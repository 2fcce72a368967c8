#!/usr/bin/env python3
"""Runs Tandem's benchmark beside its peers, and prints the comparison as Markdown.

docs/performance.md gives the method. X is 8192 x 8192 on cuda and 4096 x 4096 on cpu.

The ratio is the best peer's time over Tandem's, unless the target names a peer. The
exit status is 1 if a side failed a case; a missed target only shows in the table.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import report
from report import EPOCH, TANDEM, Result

SIDES = {"cuda": 8192, "cpu": 4096}
DEFAULT_PEERS = {"cuda": ["torch", "compile", "cupy"], "cpu": ["torch", "numpy", "openblas"]}
EPOCHS = 5
LEAST_ACCURACY = 0.86
TIMED_OUT = 124  # the exit status of timeout(1)

Record = dict[str, Any]


@dataclass
class Job:
    """One process, which prints a record for each of its cases."""

    side: str
    command: list[str]
    cases: list[str]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--device", required=True, choices=SIDES)
    add("--cases", nargs="+", metavar="CASE", help=f"cases of tandem bench, or {EPOCH} (all)")
    add(
        "--peers",
        nargs="*",
        choices=report.PEER_TITLES,
        help="give none to run Tandem alone (torch compile cupy, or torch numpy openblas)",
    )
    add("--build", type=Path, default=Path("build"), help="the build directory (%(default)s)")
    add("--data", default="/usr/share/datasets/fashion-mnist", help="Fashion-MNIST (%(default)s)")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="on cpu (%(default)s)")
    add("--side", type=int, help="of X, for a trial at another size")
    add("--timeout", type=int, default=300, help="seconds for each process (%(default)s)")
    args = parser.parse_args()

    if args.threads < 1 or args.timeout < 1:
        parser.error("--threads and --timeout must be at least 1")
    args.build = args.build.resolve()
    tandem = args.build / "tools/tandem"
    if not tandem.is_file():
        parser.error(f"{tandem} is missing: build Tandem, or use --build DIR")
    if args.side is None:
        args.side = SIDES[args.device]
    args.bench = [str(tandem), "bench", "--json", f"--side={args.side}"]
    if args.peers is None:
        args.peers = DEFAULT_PEERS[args.device]
    args.peers = list(dict.fromkeys(args.peers))
    return args


def choose_cases(args: argparse.Namespace) -> list[Record]:
    """Returns the chosen cases as tandem bench describes them, and then the epoch."""
    listing = subprocess.run([*args.bench, "--list"], stdout=subprocess.PIPE, check=False)
    if listing.returncode:
        sys.exit(listing.returncode)
    known = [json.loads(line) for line in listing.stdout.splitlines()]
    known.append({"case": EPOCH, "data": args.data, "epochs": EPOCHS})
    names = [case["case"] for case in known]
    for name in args.cases or []:
        if name not in names:
            sys.exit(f"there is no case '{name}'; choose from {' '.join(names)}")
    return [case for case in known if case["case"] in (args.cases or names)]


def plan(args: argparse.Namespace, cases: list[Record]) -> Iterator[Job]:
    names = [case["case"] for case in cases]
    if kernels := [name for name in names if name != EPOCH]:
        yield Job(TANDEM, [*args.bench, *kernels], kernels)
    if EPOCH in names:
        example = str(args.build / "examples/fashion_mlp")
        yield Job(TANDEM, [example, f"--epochs={EPOCHS}", f"--data={args.data}"], [EPOCH])
    worker = str(Path(__file__).with_name("peer.py"))
    for peer in args.peers:
        yield Job(peer, [sys.executable, worker, peer, args.device, json.dumps(cases)], names)


def environment(args: argparse.Namespace) -> dict[str, str]:
    settings = {
        "TANDEM_BACKEND": args.device,
        "TANDEM_PLUGINS": "",
        "CUPY_TF32": "0",
        "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE": "0",
        "TORCHINDUCTOR_COMPILE_THREADS": "1",  # a pool would still be starting during the timing
    }
    if args.device == "cpu":
        settings["TANDEM_BACKEND"] = f"cpu:threads={args.threads}"
        for library in ("OMP", "OPENBLAS", "MKL"):
            settings[f"{library}_NUM_THREADS"] = str(args.threads)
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
        return Result(record.get("seconds"), record.get("odd_seconds"), error=record.get("error"))
    if not record["accuracy"] >= LEAST_ACCURACY:
        return Result(error=f"reached an accuracy of only {record['accuracy']:.2%}")
    return Result(statistics.median(record["epochs"][1:]), accuracy=record["accuracy"])


def run(job: Job, args: argparse.Namespace, outcome: report.Outcome) -> None:
    """Adds to `outcome` as results arrive, so that a crash loses only what was still to come."""
    command = ["timeout", "--foreground", str(args.timeout), *job.command]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment(args)) as p:
        assert p.stdout
        for record in read_records(iter(p.stdout)):
            if "version" in record:
                outcome.versions.append(record["version"])
                continue
            result = outcome.results[record["case"], job.side] = to_result(record)
            if result.seconds or result.error:
                print(f"{job.side:8} {record['case']:15} {result}", file=sys.stderr, flush=True)
    cause = "ran out of time" if p.returncode == TIMED_OUT else f"ended with status {p.returncode}"
    for case in job.cases:
        outcome.results.setdefault((case, job.side), Result(error=f"its process {cause}"))


def describe_hardware(args: argparse.Namespace) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cpu = model[1] if model else os.uname().machine
    if args.device == "cpu":
        return f"{cpu}, threads: {args.threads}"
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        gpus = subprocess.run(query, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        gpus = "A GPU that nvidia-smi could not name"
    names = dict.fromkeys(gpus.replace(", ", ", driver ").splitlines())
    return f"{' or '.join(names)}; host {cpu}"


def main() -> int:
    args = parse_arguments()
    cases = choose_cases(args)
    outcome = report.Outcome(args.device, [case["case"] for case in cases], args.peers)
    for job in plan(args, cases):
        run(job, args, outcome)
    print(f"{describe_hardware(args)}. X is {args.side} x {args.side}.")
    print(report.markdown(outcome))
    return int(any(result.error for result in outcome.results.values()))


if __name__ == "__main__":
    sys.exit(main())
