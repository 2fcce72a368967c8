#!/usr/bin/env python3
"""Runs Tandem's benchmark beside its peers, prints the comparison as Markdown, and draws it.

docs/performance.md gives the method. X is 8192 x 8192 on cuda and 4096 x 4096 on cpu.

The ratio is the best peer's time over Tandem's, unless the target names a peer. The
exit status is 1 if a side failed a case; a missed target only shows in the table.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import chart
import report
import targets
from results import Outcome, Run
from runner import Record, Runner, Settings
from targets import CALL, COPY, EPOCH, START

SIDES = {"cuda": 8192, "cpu": 4096}
DEFAULT_PEERS = {"cuda": ["torch", "compile", "cupy"], "cpu": ["torch", "numpy", "openblas"]}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("--device", choices=SIDES)
    source(
        "--load",
        nargs="+",
        type=Path,
        metavar="JSON",
        help="run nothing, and use saved runs; a later one's results replace an earlier one's",
    )
    add = parser.add_argument
    add(
        "--cases",
        nargs="+",
        metavar="CASE",
        help=f"cases of tandem bench, {EPOCH}, {CALL} or {START} (all)",
    )
    add(
        "--peers",
        nargs="*",
        choices=targets.PEERS,
        help="give none to run Tandem alone (torch compile cupy, or torch numpy openblas)",
    )
    add("--output", metavar="NAME", help="write NAME.json and NAME.svg (bench-DEVICE)")
    add("--build", type=Path, default=Path("build"), help="the build directory (%(default)s)")
    add("--data", default="/usr/share/datasets/fashion-mnist", help="Fashion-MNIST (%(default)s)")
    add(
        "--threads",
        type=int,
        default=len(os.sched_getaffinity(0)),
        help="of the host (%(default)s)",
    )
    add("--growth", action="store_true", help="time the linear cases again, ten times as large")
    add("--side", type=int, help="of X, for a trial at another size")
    add("--timeout", type=int, default=900, help="seconds for each process (%(default)s)")
    args = parser.parse_args()

    if args.threads < 1 or args.timeout < 1:
        parser.error("--threads and --timeout must be at least 1")
    if args.device and not (tandem := args.build / "tools/tandem").is_file():
        parser.error(f"{tandem} is missing: build Tandem, or use --build DIR")
    return args


def output_path(args: argparse.Namespace, device: str, suffix: str) -> Path:
    return Path((args.output or f"bench-{device}") + suffix)


def choose_cases(args: argparse.Namespace) -> list[str]:
    """A case that has a floor brings the copy with it."""
    known = [*targets.cases_of(args.device), CALL, START]
    chosen = set(args.cases or known)
    for name in sorted(chosen.difference(known)):
        sys.exit(f"{args.device} has no case '{name}'; choose from {' '.join(known)}")
    if any(targets.has_floor(case) for case in chosen):
        chosen.add(COPY)
    return [case for case in known if case in chosen]


def describe_cases(settings: Settings) -> dict[str, Record]:
    listing = subprocess.run(settings.bench("--list"), stdout=subprocess.PIPE, check=False)
    if listing.returncode:
        sys.exit(listing.returncode)
    return {case["case"]: case for case in map(json.loads, listing.stdout.splitlines())}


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


def measure(args: argparse.Namespace) -> Run:
    settings = Settings(
        device=args.device,
        side=SIDES[args.device] if args.side is None else args.side,
        peers=list(dict.fromkeys(DEFAULT_PEERS[args.device] if args.peers is None else args.peers)),
        build=args.build.resolve(),
        data=args.data,
        threads=args.threads,
        timeout=args.timeout,
        output=output_path(args, args.device, ".json"),
    )
    cases, described = choose_cases(args), describe_cases(settings)
    run = Run(args.device, settings.side, describe_hardware(args))
    run.save(settings.output)  # so that a bad path shows at once
    runner = Runner(settings, run)
    runner.run_sides(cases, described)
    if args.growth:
        runner.run_grown([case for case in cases if targets.is_linear(case)])
    return run


def load(paths: list[Path]) -> Outcome:
    try:
        return Outcome([Run.load(path) for path in paths])
    except (ValueError, TypeError, KeyError) as error:
        sys.exit(f"cannot use the saved runs: {error}")


def main() -> int:
    args = parse_arguments()
    outcome = load(args.load) if args.load else Outcome([measure(args)])
    print(report.markdown(outcome))
    if drawing := chart.svg(outcome):
        output_path(args, outcome.device, ".svg").write_text(drawing, encoding="utf-8")
    return int(bool(outcome.failures()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as trouble:
        sys.exit(str(trouble))
