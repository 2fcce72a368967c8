"""The step of training.c in PyTorch, with autograd and fused Adam. A step returns its logits."""

from collections.abc import Callable
from functools import partial

import torch
from torch.nn import functional

from peer_numpy import TRAINING_RATE, Array, Call, cut_layers

WARM_UP_STEPS = 3

Forward = Callable[[list[Array], Array, Array], tuple[Array, Array]]


def forward(parameters: list[Array], x: Array, labels: Array) -> tuple[Array, Array]:
    for i in range(0, len(parameters), 2):
        x = functional.linear(x.relu_() if i else x, parameters[i], parameters[i + 1])
    return functional.cross_entropy(x, labels), x.detach()


def make_parameters(logits: Array, x: Array, _labels: Array, *rest: Array) -> list[Array]:
    """They are separate tensors, and laid out as nn.Linear has them."""
    parts = (part.t() for layer in cut_layers(logits, x, *rest) for part in layer)
    return [part.clone(memory_format=torch.contiguous_format).requires_grad_() for part in parts]


def step(run: Forward, optimizer: torch.optim.Adam, x: Array, labels: Array) -> Array:
    optimizer.zero_grad()
    loss, logits = run(optimizer.param_groups[0]["params"], x, labels)
    loss.backward()
    optimizer.step()
    return logits


def stepper(run: Forward, *operands: Array) -> Call:
    optimizer = torch.optim.Adam(make_parameters(*operands), lr=TRAINING_RATE, fused=True)
    return partial(step, run, optimizer, *operands[1:3])


def replayed(*operands: Array) -> Call:
    """On a GPU, the step as a CUDA graph."""
    if not operands[0].is_cuda:
        return stepper(forward, *operands)
    parameters = make_parameters(*operands)
    optimizer = torch.optim.Adam(parameters, lr=TRAINING_RATE, fused=True, capturable=True)
    take_step = partial(step, forward, optimizer, *operands[1:3])

    aside = torch.cuda.Stream()
    aside.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(aside):
        for _ in range(WARM_UP_STEPS):
            take_step()
    torch.cuda.current_stream().wait_stream(aside)
    optimizer.zero_grad()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        logits = take_step()
    with torch.no_grad():
        for parameter, first in zip(parameters, make_parameters(*operands), strict=True):
            parameter.copy_(first)

    # The graph does not own the operands, the parameters or their state.
    def call(_owner: Call = take_step) -> Array:
        graph.replay()
        return logits

    return call
