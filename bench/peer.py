"""Checks and times one peer for compare.py, and prints JSON as tandem bench does.

Usage: peer.py PEER DEVICE CASES, where CASES is a JSON list of tandem bench's descriptions. It
pauses before and after the timing, as tandem bench --pause does.

The module peer_PEER has the members of `Peer`. Each of its CASES takes the operands, outputs
first, and returns a call without arguments. That call is what is timed, and it returns its output
or a tuple of them. Where the best form depends on the data, it returns a list of calls, and the
fastest counts.
"""

import functools
import importlib
import json
import math
import statistics
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from typing import Any, Protocol, cast

import numpy as np

import patterns
import peer_numpy
from peer_numpy import Array, Call
from targets import EPOCH

# timing.c has the same rule.
HEAT_SECONDS, WARM_SECONDS, BATCH_SECONDS = 1.5, 0.01, 0.005
BATCHES = 11

# As a share of an output's greatest magnitude. Any order of float sums passes, and TF32 does not.
TOLERANCE = 5e-5

# The first call picks a method by one timing of each, so it must have the device to itself.
SELF_TUNING = {"conv3x3"}

TRAINING = {"mlp-step", "wide-step"}

# A larger operand repeats its values.
MOST_NORMAL_VALUES = 1 << 26

# NumPy has no bfloat16, so a peer narrows such operands itself. They are exact in it.
TYPES = {"bf16": np.float32, "f32": np.float32, "f64": np.float64, "i64": np.int64}

Record = dict[str, Any]


class Peer(Protocol):
    CASES: Mapping[str, Callable[..., Call | list[Call]]]

    def version(self, device: str) -> str:
        """Raises if the peer cannot run on that device."""

    def upload(self, host: Array, device: str) -> Array:
        """Returns a copy, in memory of the peer's own, of an array or of SciPy's CSR matrix."""

    def download(self, array: Array) -> Array: ...

    def wait(self, device: str) -> None: ...

    def release(self, device: str) -> None:
        """Gives cached memory back to the device."""


@functools.cache
def normal_values(count: int, dtype: type) -> Array:
    """Drawing them is slower than any case, so operands are cut from one supply.

    Doubles are not widened floats, whose zero bits take less power and so run faster on a GPU.
    """
    return np.random.default_rng(1).standard_normal(count, dtype=dtype)


@functools.lru_cache(maxsize=4)
def poison(count: int, dtype: type) -> Array:
    return np.full(count, -1 if dtype is np.int64 else np.nan, dtype)


def make_operand(operand: Record, position: int) -> Array:
    shape, dtype, fill = operand["shape"], TYPES[operand["type"]], operand["fill"]
    count = math.prod(shape)
    if fill == "poison":
        return poison(count, dtype).reshape(shape)
    if fill == "zeros":
        return np.zeros(shape, dtype)
    if fill == "index":
        return np.random.default_rng(position).integers(operand["bound"], size=shape, dtype=dtype)
    if fill == "word":
        return (operand["bound"] * np.random.default_rng(position).random(shape) ** 4).astype(dtype)
    if fill == "stencil":
        return patterns.stencil(shape[0], operand["grid_width"])
    if fill == "power-law":
        return patterns.power_law(shape[0], operand["draws_per_row"])
    supply = normal_values(min(count, MOST_NORMAL_VALUES) + 1024, dtype)[16 * position :]
    values = supply[:count].reshape(shape) if count <= len(supply) else np.resize(supply, shape)
    if operand["type"] == "bf16":
        return (values.view(np.uint32) & 0xFFFF0000).view(dtype)
    if fill == "small":
        return values / 32
    if fill == "definite":
        noise = np.tril(values) * (0.5 / math.sqrt(shape[0]))
        values = noise + np.tril(noise, -1).T + 2 * np.eye(shape[0])
    return (np.abs(values) if fill == "positive" else values).astype(dtype, copy=False)


def sample(case: Record, position: int, host: Array) -> Array:
    """Returns a widened copy of the part of an operand that is checked."""
    operand = case["operands"][position]
    part = host.reshape(operand["shape"])
    if (axis := operand["sampled_axis"]) >= 0:
        first = (part.shape[axis] - 1) % case["stride"]  # so that the last is in
        part = part[(slice(None),) * axis + (slice(first, None, case["stride"]),)]
    return part.astype(np.float64 if part.dtype.kind == "f" else np.int64)


def forms_of(prepared: Call | list[Call]) -> list[Call]:
    return prepared if isinstance(prepared, list) else [prepared]


def outputs_of(call: Call) -> tuple[Array, ...]:
    result = call()
    return result if isinstance(result, tuple) else (result,)


def check_normal(values: Array) -> None:
    """Each peer has its own generator, so only the variance can be checked."""
    variance = np.square(values).mean(dtype=np.float64)
    if not abs(variance - 1) < 6 * math.sqrt(2 / values.size):
        raise ArithmeticError(f"the variance is {variance:g}")


def mean_loss(logits: Array, labels: Array) -> float:
    totals = np.log(np.exp(logits).sum(axis=1, dtype=np.float64))
    return float((totals - logits[np.arange(len(labels)), labels]).mean())


def check(peer: Peer, case: Record, call: Call, hosts: list[Array]) -> None:
    if case["case"] == "randn":
        check_normal(peer.download(call()))
        return
    if case["case"] == "cholesky":  # no row of a factor stands alone
        case = {**case, "stride": 1}
    repeated = {**case, "stride": 1} if case["coupled"] else case
    samples = [sample(repeated, i, host) for i, host in enumerate(hosts)]
    expected = outputs_of(peer_numpy.MODELS[case["case"]](*samples))
    results = outputs_of(call)
    for i in range(case["outputs"]):
        seen = sample(case, i, peer.download(results[i]))
        right = sample(case, i, expected[i]) if case["coupled"] else expected[i]
        error = np.abs(seen - right.reshape(seen.shape)).max()
        limit = max(TOLERANCE, case["tolerance"]) * np.abs(right).max()
        if not error <= limit:
            raise ArithmeticError(f"output {i} is off by {error:g}, and {limit:g} is allowed")
    if case["case"] in TRAINING:
        before = mean_loss(peer.download(results[0]), hosts[2])
        if not (after := mean_loss(peer.download(call()), hosts[2])) < before:
            raise ArithmeticError(f"a step took the loss from {before:g} to {after:g}")


def seconds_per_call(call: Call, wait: Callable[[], None], case: Record, heats: bool) -> float:
    def time_batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        return time.perf_counter() - start

    time_batch(1)  # CuPy and torch.compile may still have something to load
    hot = time.perf_counter() + HEAT_SECONDS * heats
    calls = 1
    while (seconds := time_batch(calls)) < WARM_SECONDS:
        calls *= 2
    calls = case["calls"] or 1 + int(calls * BATCH_SECONDS / seconds)
    while time.perf_counter() < hot:
        time_batch(calls)
    return statistics.median(time_batch(calls) / calls for _ in range(BATCHES))


def prepare(peer: Peer, device: str, case: Record) -> tuple[list[Call], list[Array]]:
    """Returns the forms of the call, and the operands as they were on the host."""
    hosts = [make_operand(operand, i) for i, operand in enumerate(case["operands"])]
    operands = (peer.upload(host, device) for host in hosts)
    return forms_of(peer.CASES[case["case"]](*operands)), hosts


def check_case(peer: Peer, device: str, case: Record) -> Record:
    calls, hosts = prepare(peer, device, case)
    for call in calls:
        check(peer, case, call, hosts)
    return {}


def time_case(peer: Peer, device: str, case: Record) -> Record:
    if case["case"] == EPOCH:
        return dict(forms_of(peer.CASES[EPOCH](device, case["data"], case["epochs"]))[0]())
    if case["case"] in SELF_TUNING:
        check_case(peer, device, case)
    calls, _ = prepare(peer, device, case)
    wait = functools.partial(peer.wait, device)
    heats = case["heats"] and device != "cpu"
    return {"seconds": min(seconds_per_call(call, wait, case, heats) for call in calls)}


def emit(record: Record) -> None:
    print(json.dumps(record), flush=True)


def pause() -> None:
    emit({"pause": True})
    sys.stdin.readline()


def failure(error: Exception) -> Record:
    traceback.print_exception(error, limit=-3)
    first_line = str(error).strip().partition("\n")[0]
    return {"error": f"{type(error).__name__}: {first_line}"}


def attempt(
    work: Callable[[Peer, str, Record], Record], peer: Peer, device: str, case: Record
) -> Record:
    """A peer can raise anything. It goes in the table, and the other cases go on."""
    try:
        record = work(peer, device, case)
        peer.release(device)
    except Exception as error:
        record = failure(error)
    return record


def main(name: str, device: str, cases: list[Record]) -> None:
    try:
        peer = cast(Peer, importlib.import_module(f"peer_{name}"))
        emit({"version": peer.version(device)})
    except Exception as error:
        cause = failure(error)
        for case in cases:
            emit({"case": case["case"], **cause})
        return

    sound = []
    for case in cases:
        if case["case"] not in peer.CASES:
            emit({"case": case["case"]})
        elif case["case"] in (EPOCH, *SELF_TUNING):
            sound.append(case)
        elif wrong := attempt(check_case, peer, device, case):
            emit({"case": case["case"], **wrong})
        else:
            sound.append(case)
    pause()
    for case in sound:
        emit({"case": case["case"], **attempt(time_case, peer, device, case)})
    pause()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], json.loads(sys.argv[3]))
