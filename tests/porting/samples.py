"""Turns NumPy definitions of operations into samples for the recipes of docs/porting/.

A sample is a line of tab-separated fields: the recipe's name, NAME=INPUT for each input, and
NAME>OUTPUT for each expected output. Values are numbers, arrays as parse_array() reads them, or
sparse matrices and their formats as parse_sparse() does. The value of `path` is the file's bytes.
"""

import argparse
import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from sparse_matrix import Format, Sparse

Array = Any
Values = dict[str, Any]
Function = Callable[..., Any]

INF, NAN = math.inf, math.nan

# By the number of matrices, since an elementwise sample has every combination of them.
SPECIAL_VALUES = {
    1: [-INF, -100, -1.5, -(2.0**-116), -0.0, 0, 2.0**-116, 1.5, 100, INF, NAN],
    2: [-INF, -1.5, 0, 2.0**-116, 1.5, INF, NAN],
    3: [-1.5, 0, 1.5, NAN],
}

# What an input is, unless its case says otherwise. Text is the shape of random reals.
DEFAULTS: Values = {
    **dict.fromkeys("ABCDEHXY", "m n"),
    **dict.fromkeys("VW", "n"),
    **{"S": "1", "alpha": 0.75, "beta": -1.5, "value": 0.625, "low": -0.5, "high": 1.25},
}
SIZES = {"m": 3, "n": 4, "k": 5, "g": 2, "h": 2, "w": 3}
TYPE_NAMES = {"float64": "", "float32": "f32 ", "int32": "i32 ", "int64": "i64 ", "uint8": "u8 "}


class Draw:
    """Random values, in shapes such as "m ng": a word is the product of its sizes and digits."""

    def __init__(self, seed: Sequence[int], sizes: dict[str, int]) -> None:
        self.rng = np.random.default_rng(seed)
        self.sizes = sizes

    def extent(self, word: str) -> int:
        return math.prod(int(x) if x.isdigit() else self.sizes[x] for x in word)

    def shape(self, words: str) -> list[int]:
        return [self.extent(word) for word in words.split()]

    def positive(self, words: str) -> Array:
        """Distinct, at most 2, and exact in float, so both types see the same numbers."""
        shape = self.shape(words)
        steps = max(64, 1 << math.prod(shape).bit_length())
        return (self.rng.choice(steps, shape, replace=False) + 1) * (2 / steps)

    def reals(self, words: str) -> Array:
        return self.positive(words) * self.rng.choice([-1, 1], self.shape(words))

    def integers(self, words: str, below: str) -> Array:
        return self.rng.integers(self.extent(below), size=self.shape(words), dtype=np.int32)


def positive(words: str = "m n") -> Function:
    return lambda draw: draw.positive(words) + 0.25


def in_float(words: str = "m n") -> Function:
    """Float in both runs of a sample, for an output that depends on the type."""
    return lambda draw: np.float32(draw.reals(words))


def few_values(words: str = "m n") -> Function:
    """So that there are ties and zeros."""
    return lambda draw: draw.integers(words, "3") - 1.0


def indices(words: str, below: str) -> Function:
    """With a repeat and a -1."""

    def make(draw: Draw) -> Array:
        chosen = draw.integers(words, below)
        chosen[1], chosen[2] = -1, chosen[0]
        return chosen

    return make


def places(draw: Draw) -> Array:
    """k rows and columns of an m by n matrix, with a repeat."""
    pairs = np.stack([draw.integers("k", "m"), draw.integers("k", "n")], axis=1)
    pairs[1] = pairs[0]
    return pairs


def with_nan(C: str) -> Values:
    """For outputs that a beta of 0 must not read."""
    return {"beta": 0, "C": lambda draw: draw.reals(C) * NAN}


def generator(draw: Draw) -> Array:
    return draw.rng.integers(1 << 40, size=2)


def call(function: Function, known: Values) -> Array:
    """Passes each parameter the value of its name."""
    return function(*(known[name] for name in inspect.signature(function).parameters))


class Case:
    """A recipe's definition, whose parameters name the inputs and whose result is C.

    It returns a dictionary for other outputs. Keywords give inputs and scratch space: a shape, a
    value, or a function of earlier ones and `draw`. Each of `edges` overrides some of those, for
    one more sample.
    """

    def __init__(
        self, name: str, definition: Function, edges: Iterable[Values] = (), /, **inputs: object
    ) -> None:
        self.name, self.definition, self.edges = name, definition, list(edges)
        wanted = [x for x in inspect.signature(definition).parameters if x not in SIZES]
        self.inputs = {x: DEFAULTS[x] for x in wanted if x not in inputs} | inputs

    def make_inputs(self, draw: Draw, overrides: Values) -> Values:
        known: Values = dict(draw.sizes)
        for name, spec in (self.inputs | overrides).items():
            if isinstance(spec, str):
                known[name] = draw.reals(spec)
            elif callable(spec):
                known[name] = call(spec, known | {"draw": draw})
            else:
                known[name] = np.array(spec, float) if isinstance(spec, list) else spec
        return known

    def evaluate(self, inputs: Values) -> Values:
        result = call(self.definition, inputs)
        return result if isinstance(result, dict) else {"C": result}

    def samples(self, draw: Draw, with_edges: bool) -> Iterator[tuple[Values, Values]]:
        for overrides in [{}, *self.edges] if with_edges else [{}]:
            inputs = self.make_inputs(draw, overrides)
            yield inputs, self.evaluate(inputs)


class Elementwise(Case):
    """Also sampled at zeros, infinities and NaN."""

    def __init__(
        self, name: str, definition: Function, edges: Iterable[Values] = (), /, **inputs: object
    ) -> None:
        super().__init__(name, definition, (), **inputs)
        matrices = [x for x in inspect.signature(definition).parameters if x in set("ABCDEXY")]
        rows = np.array(list(itertools.product(*[SPECIAL_VALUES[len(matrices)]] * len(matrices))))
        special = {x: rows[np.newaxis, :, i] for i, x in enumerate(matrices)}
        self.edges = [special | edge for edge in [{}, *edges]]


class Saving(Case):
    """The definition gives the bytes of `path`, which must take the place of an older file's."""

    def evaluate(self, inputs: Values) -> Values:
        inputs["path"] = b"older"
        return {"path": call(self.definition, inputs)}


class Loading(Case):
    """The definition gives the bytes of `path`, and then the outputs of loading it."""

    def samples(self, draw: Draw, with_edges: bool) -> Iterator[tuple[Values, Values]]:
        for overrides in [{}, *self.edges] if with_edges else [{}]:
            content, outputs = call(self.definition, self.make_inputs(draw, overrides))
            yield {"path": content}, outputs


class Gradient(Case):
    """C as the gradient of sum(E Y) at X, by central differences of the definition Y = f(X)."""

    STEP = 2.0**-20
    ACCURACY = 1e-8
    VARIABLE = "X"

    def samples(self, draw: Draw, with_edges: bool) -> Iterator[tuple[Values, Values]]:
        if not with_edges:
            return
        inputs = self.make_inputs(draw, {})
        X, Y = inputs[self.VARIABLE], call(self.definition, inputs)
        E = np.round(draw.rng.uniform(-64, 64, Y.shape)) / 32
        slopes = np.zeros_like(X)
        for at in np.ndindex(X.shape):
            step = np.zeros_like(X)
            step[at] = self.STEP
            moved = (inputs | {self.VARIABLE: X + s} for s in (step, -step))
            above, below = (call(self.definition, x) for x in moved)
            slopes[at] = np.sum(E * (above - below)) / (2 * self.STEP)
        given = {"Y": Y, "E": E, "C": np.zeros_like(X), "accuracy": self.ACCURACY}
        yield inputs | given, {"C": slopes}


def as_operand(name: str, value: Array) -> Array:
    """Small letters are numbers, and the rest are arrays or sparse matrices."""
    if isinstance(value, Sparse) or (name.islower() and name != "host"):
        return value
    array = np.atleast_1d(value)
    return array.astype(float) if array.dtype == bool else array


def text_of(value: Array) -> str:
    if isinstance(value, bytes):
        return text_of(np.frombuffer(value, np.uint8))
    if isinstance(value, Format):
        return value.value
    if isinstance(value, Sparse):
        heading = f"{text_of(value.format)} {value.shape[0]}x{value.shape[1]}"
        return "|".join([heading, *map(text_of, value.arrays())])
    if not isinstance(value, np.ndarray):
        return repr(float(value)).removesuffix(".0")
    write = str if value.dtype == np.int64 else text_of
    shape = "x".join(map(str, value.shape))
    return f"{TYPE_NAMES[value.dtype.name]}{shape}: {' '.join(map(write, value.flat))}"


def line_of(name: str, inputs: Values, outputs: Values) -> str:
    outputs = {x: as_operand(x, value) for x, value in outputs.items()}

    # An output that is no input starts as something that it must not stay: if sparse, invalid.
    for x, value in outputs.items():
        if x not in inputs and not isinstance(value, Sparse):
            inputs[x] = np.full_like(value, 99) if isinstance(value, np.ndarray) else 99
    if "C" in inputs:
        inputs["m"], inputs["n"] = (inputs | outputs)["C"].shape
    elif "F" in outputs:
        inputs["m"], inputs["n"] = outputs["F"].shape

    fields = [f"{x}={text_of(value)}" for x, value in inputs.items()]
    return "\t".join([name, *fields, *(f"{x}>{text_of(value)}" for x, value in outputs.items())])


def main(cases: Sequence[Case]) -> None:
    parser = argparse.ArgumentParser(description="Prints samples for the porting recipes.")
    parser.add_argument("--random", type=int, metavar="N", help="N rounds of random sizes instead")
    rounds = parser.parse_args().random
    np.seterr(all="ignore")

    for seed in range(1, rounds + 1) if rounds else [0]:
        sizes = SIZES
        if rounds:
            rng = np.random.default_rng(seed)
            sizes = {x: int(rng.integers(3, 70 if x in "mnk" else 6)) for x in SIZES}
        for case in cases:
            draw = Draw([seed, *case.name.encode()], sizes)
            for inputs, outputs in case.samples(draw, with_edges=not rounds):
                print(line_of(case.name, inputs, outputs))
