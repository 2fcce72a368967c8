"""The ratios as a chart in SVG: a bar for each case, on a logarithmic scale."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

import targets
from results import Outcome

WIDTH, MARGIN = 760, 20
PLOT_LEFT, PLOT_RIGHT, PLOT_TOP = 140, 690, 112
FONTS = "Helvetica, Arial, sans-serif"
ROW, BAR = 19, 12
TICKS = [0.1, 0.2, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 20, 50, 100]

INK, FAINT, GRID = "#1f2328", "#656d76", "#e4e7eb"
MET, MISSED, UNJUDGED = "#2b6cb0", "#c9700a", "#8c959f"


@dataclass(frozen=True)
class Bar:
    case: str
    ratio: float
    target: float  # or 0
    at_floor: float | None  # the ratio of a time at the floor
    colour: str


@dataclass(frozen=True)
class Scale:
    least: float
    most: float

    def x(self, ratio: float) -> float:
        share = math.log(ratio / self.least) / math.log(self.most / self.least)
        return round(PLOT_LEFT + share * (PLOT_RIGHT - PLOT_LEFT), 1)


def text(x: float, y: float, words: str, anchor: str = "start", fill: str = INK) -> str:
    """`y` is the middle of the line."""
    return f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}" fill="{fill}">{escape(words)}</text>'


def upright(x: float, top: float, bottom: float, colour: str, width: float = 1) -> str:
    return f'<path d="M{x} {top}V{bottom}" stroke="{colour}" stroke-width="{width}"/>'


def block(left: float, right: float, y: float, colour: str) -> str:
    size = f'width="{max(right - left, 1):.1f}" height="{BAR}"'
    return f'<rect x="{left}" y="{y - BAR / 2}" {size} fill="{colour}"/>'


def target_mark(x: float, y: float) -> str:
    return upright(x, y - 8, y + 8, INK, 2)


def floor_mark(x: float, y: float) -> str:
    return f'<circle cx="{x}" cy="{y}" r="3" fill="white" stroke="{FAINT}"/>'


def bars_of(outcome: Outcome) -> Iterator[Bar]:
    for case in outcome.cases:
        ratio, best, floor = outcome.ratio(case), outcome.best_peer(case), outcome.floor(case)
        if ratio and best and case != targets.COPY:
            target = outcome.target(case).ratio
            colour = MISSED if outcome.is_missed(case) else MET if target else UNJUDGED
            yield Bar(case, ratio, target, best / floor if floor else None, colour)


def heading(outcome: Outcome) -> Iterator[str]:
    title = text(MARGIN, 26, "The best peer's time over Tandem's: more is faster")
    yield f'<g font-size="16" font-weight="bold">{title}</g>'
    machines = dict.fromkeys(run.hardware.partition(",")[0] for run in outcome.runs)
    peers = ", ".join(targets.TITLES[peer] for peer in outcome.peers)
    yield text(MARGIN, 48, f"{' and '.join(machines)}, against {peers}", fill=FAINT)

    y = 74
    legend = [(PLOT_LEFT, MET, "target met"), (240, MISSED, "missed"), (320, UNJUDGED, "no target")]
    for x, colour, words in legend:
        yield block(x, x + BAR, y, colour) + text(x + 18, y, words)
    yield target_mark(424, y) + text(434, y, "target")
    yield floor_mark(498, y) + text(508, y, "at the bandwidth of a copy")


def axis(scale: Scale, bottom: float) -> Iterator[str]:
    for tick in TICKS:
        if scale.least <= tick <= scale.most:
            yield upright(scale.x(tick), PLOT_TOP - 4, bottom, FAINT if tick == 1 else GRID)
            for y in (PLOT_TOP - 12, bottom + 10):
                yield text(scale.x(tick), y, f"{tick:g}", "middle", FAINT)


def draw(bar: Bar, scale: Scale, y: float) -> Iterator[str]:
    yield text(PLOT_LEFT - 12, y, bar.case, "end")
    yield block(scale.x(min(bar.ratio, 1)), scale.x(max(bar.ratio, 1)), y, bar.colour)
    if bar.target:
        yield target_mark(scale.x(bar.target), y)
    if bar.at_floor and scale.least <= bar.at_floor <= scale.most:
        yield floor_mark(scale.x(bar.at_floor), y)
    yield text(WIDTH - MARGIN, y, f"{bar.ratio:.2f}", "end", bar.colour)


def svg(outcome: Outcome) -> str | None:
    """None if no case has a ratio."""
    if not (bars := list(bars_of(outcome))):
        return None
    values = [1.0, *(value for bar in bars for value in (bar.ratio, bar.target) if value)]
    scale = Scale(min(values) / 1.1, max(values) * 1.1)
    bottom = PLOT_TOP + len(bars) * ROW
    height = bottom + 32

    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="{FONTS}" font-size="12">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        *heading(outcome),
        *axis(scale, bottom),
    ]
    for i, bar in enumerate(bars):
        lines.append("".join(draw(bar, scale, PLOT_TOP + (i + 0.5) * ROW)))
    return "\n".join([*lines, "</svg>", ""])
