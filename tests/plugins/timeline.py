"""Checks a timeline: timeline.py FILE LABEL..., with the label of each context in turn."""

import itertools
import json
import os
import sys
from pathlib import Path
from typing import Any

Event = dict[str, Any]


def nanoseconds(microseconds: float) -> int:
    return round(microseconds * 1000)


def end_of(event: Event) -> int:
    return nanoseconds(event["ts"]) + nanoseconds(event["dur"])


def check_context(calls: list[Event], regions: list[Event], label: str) -> None:
    assert all(call["args"]["label"] == label for call in calls)
    assert {"gemm", "map", "transfer"} <= {call["cat"] for call in calls}
    assert all(call["name"].startswith("tdm_") and call["dur"] >= 0 for call in calls)
    assert all(end_of(a) <= nanoseconds(b["ts"]) for a, b in itertools.pairwise(calls))

    numbers = [call["args"]["call"] for call in calls if call["cat"] != "transfer"]
    assert numbers == list(range(1, len(numbers) + 1))

    (region,) = regions
    assert region["name"] == label
    assert (region["ts"], end_of(region)) == (calls[0]["ts"], end_of(calls[-1]))


def main() -> None:
    events = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    labels = [os.fsencode(word).decode(errors="replace") for word in sys.argv[2:]]
    tracks = [event["tid"] for event in events if event["name"] == "thread_name"]
    spans = [[e for e in events if e["ph"] == "X" and e["tid"] == track] for track in tracks]
    assert any(event["ph"] == "C" and event["args"]["bytes"] > 0 for event in events)
    for calls, regions, label in zip(spans[::2], spans[1::2], labels, strict=True):
        check_context(calls, regions, label)


if __name__ == "__main__":
    main()
