"""The Markdown that sets the results against their targets."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

import targets
from results import Outcome, Result
from targets import BARE_CUDA, CALL, EPOCH, START, TANDEM, TITLES, Target

MIB = 1 << 20


def micros(seconds: float | None) -> str:
    if seconds is None:
        return ""
    value = seconds * 1e6
    return f"{value:,.{2 if value < 10 else 1 if value < 1000 else 0}f}"


def flag(text: str, *, missed: bool) -> str:
    return f"**{text}**" if missed else text


def row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def time_cell(result: Result) -> str:
    return "failed" if result.error else micros(result.seconds)


def target_cell(target: Target) -> str:
    if target is targets.NO_TARGET:
        return ""
    if target.beyond_launch:
        return f"{target.ratio:g}, or launch + {target.beyond_launch * 1e6:g}"
    return f"{target.ratio:g}" + (f" ({TITLES[target.against]})" if target.against else "")


def odd_cell(case: str, own: Result) -> str:
    if not own.seconds or not own.odd_seconds:
        return ""
    loss = own.odd_seconds / own.seconds - 1
    missed = loss > targets.GREATEST_ODD_LOSS and case not in targets.VENDOR_KERNELS
    return flag(f"{round(100 * loss):+}%", missed=missed)


def table(outcome: Outcome) -> Iterator[str]:
    sides = [TANDEM, *outcome.peers]
    yield row(["Case", *(TITLES[side] for side in sides), "Floor", "Ratio", "Target", "Odd size"])
    yield "|---|" + "--:|" * (len(sides) + 4)
    for case in outcome.cases:
        ratio = outcome.ratio(case)
        yield row(
            [
                case,
                *(time_cell(outcome.result(case, side)) for side in sides),
                micros(outcome.floor(case)),
                flag(f"{ratio:.2f}", missed=outcome.is_missed(case)) if ratio else "",
                target_cell(outcome.target(case)),
                odd_cell(case, outcome.result(case)),
            ]
        )


@dataclass(frozen=True)
class Rule:
    """A target that is not one case's ratio."""

    name: str
    measured: str
    target: str
    missed: bool


def speed_rules(outcome: Outcome) -> Iterator[Rule]:
    bound = [case for case in outcome.cases if outcome.target(case) is targets.MEMORY_BOUND]
    if ratios := [ratio for case in bound if (ratio := outcome.ratio(case))]:
        mean, least = statistics.geometric_mean(ratios), targets.MEMORY_BOUND_MEAN
        name = f"Geometric mean of {len(ratios)} memory-bound ratios"
        yield Rule(name, f"{mean:.2f}", f"at least {least}", mean < least)

    small, large = (outcome.result(case).seconds for case in ("nce-10k", "nce-1m"))
    if small and large and outcome.device == "cuda":
        cost, most = large / small, targets.GREATEST_TABLE_COST
        yield Rule("Time of nce-1m over nce-10k", f"{cost:.2f}", f"at most {most}", cost > most)


def overhead_rules(outcome: Outcome) -> Iterator[Rule]:
    if call := outcome.result(CALL).seconds:
        most = targets.GREATEST_CALL
        name = "A call's checks and dispatch"
        yield Rule(name, f"{call * 1e9:.0f} ns", f"under {most * 1e9:.0f} ns", call >= most)

    start, bare = outcome.result(START), outcome.result(START, BARE_CUDA).seconds
    if start.seconds and bare:
        delay, most = start.seconds - bare, targets.GREATEST_START
        name = f"First result, beyond CUDA's own start-up of {bare:.2f} s"
        yield Rule(name, f"{delay:.2f} s", f"at most {most} s", delay > most)
    if start.seconds and outcome.device == "cpu":
        name = f"CUDA libraries loaded by the first result, after {start.seconds * 1e3:.0f} ms"
        yield Rule(name, f"{start.cuda_libraries}", "0", bool(start.cuda_libraries))


def memory_rules(outcome: Outcome) -> Iterator[Rule]:
    results = {case: outcome.result(case) for case in outcome.cases}
    uses = {
        case: (r.scratch or 0, r.scratch_limit) for case, r in results.items() if r.scratch_limit
    }
    if not uses:
        return
    nearest = max(uses, key=lambda case: uses[case][0] / uses[case][1])
    scratch, limit = uses[nearest]
    name = f"Scratch space of {nearest}, the nearest to its limit"
    yield Rule(name, f"{scratch / MIB:.0f} MiB", f"at most {limit / MIB:.0f} MiB", scratch > limit)

    allocating = [case for case, result in results.items() if result.allocations]
    name = "Cases that allocate after their first call"
    yield Rule(name, ", ".join(allocating) or "none", "none", bool(allocating))


def growth_rules(outcome: Outcome) -> Iterator[Rule]:
    """Names every case that grows too fast, or else the nearest."""
    most = targets.GREATEST_GROWTH
    growths = {case: growth for case in outcome.cases if (growth := outcome.growth(case))}
    for cost in ("time", "memory") if growths else ():
        ranked = sorted(((getattr(g, cost), case) for case, g in growths.items()), reverse=True)
        named = [(times, case) for times, case in ranked if times > most] or ranked[:1]
        name = f"Greatest growth in {cost}, with {targets.GROWTH} times the elements"
        measured = ", ".join(f"{times:.1f} ({case})" for times, case in named)
        yield Rule(name, measured, f"at most {most}", ranked[0][0] > most)


def rules(outcome: Outcome) -> Iterator[str]:
    kinds = speed_rules, overhead_rules, memory_rules, growth_rules
    if found := [rule for kind in kinds for rule in kind(outcome)]:
        yield "| Rule | Measured | Target |"
        yield "|---|--:|--:|"
        for rule in found:
            yield row([rule.name, flag(rule.measured, missed=rule.missed), rule.target])


def notes(outcome: Outcome) -> Iterator[str]:
    if rates := [f"{rate / 1e9:,.0f}" for run in outcome.runs if (rate := run.bandwidth())]:
        yield f"- Floors are at the fastest copy's {' or '.join(dict.fromkeys(rates))} GB/s."
    if launch := outcome.empty_launch("small-add"):
        yield f"- An empty launch takes {micros(launch)} µs."
    for side in [TANDEM, *outcome.peers]:
        if accuracy := outcome.result(EPOCH, side).accuracy:
            yield f"- {TITLES[side]} reached a test accuracy of {accuracy:.2%}."
    if mixed := [case for case in outcome.cases if outcome.is_mixed(case)]:
        yield f"- A peer's time is from another run than Tandem's in {', '.join(mixed)}."
    for (side, error), cases in outcome.failures().items():
        yield f"- {TITLES[side]} failed {', '.join(cases)}: {error}"


def heading(outcome: Outcome) -> Iterator[str]:
    machines: dict[str, list[str]] = {}
    for case in outcome.cases:
        if run := outcome.run_of(case):
            machines.setdefault(run.hardware, []).append(case)
    usual, *others = sorted(machines, key=lambda name: -len(machines[name])) or [
        outcome.runs[-1].hardware
    ]
    side = outcome.runs[0].side
    yield f"{usual}. X is {side} x {side}."
    for other in others:
        yield f"For {', '.join(machines[other])}: {other}."
    if versions := dict.fromkeys(version for run in outcome.runs for version in run.versions):
        yield f"{', '.join(versions)}."
    yield "Times are in microseconds, and bold marks a missed target."


def markdown(outcome: Outcome) -> str:
    parts = ("\n".join(part(outcome)) for part in (heading, table, rules, notes))
    return "\n\n".join(part for part in parts if part)
