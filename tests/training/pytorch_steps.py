"""Takes a few steps with each optimizer that PyTorch has, in double, for test_pytorch.c.

PYTHONPATH=tests/common python3 -B tests/training/pytorch_steps.py >tests/training/pytorch_steps.txt
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import optim

from golden import Values, print_record, print_source

Maker = Callable[..., optim.Optimizer]

RATES = [0.5, 0.25, 0.25, 0.125, 0.375]
ROWS, COLS = 4, 2

# Adamax and SparseAdam put epsilon elsewhere in their formulas, so it must be too small to count.
NEGLIGIBLE = 1e-30

# Tandem's names for PyTorch's state.
STATES = {
    "momentum_buffer": "velocity",
    "sum": "squares",
    "square_avg": "squares",
    "acc_delta": "updates",
    "exp_avg": "mean",
    "exp_avg_sq": "variance",
    "exp_inf": "variance",
}

rng = np.random.default_rng(1)


def draw(*shape: int) -> torch.Tensor:
    """Exact in float, and never 0."""
    return torch.from_numpy((rng.integers(-32, 32, shape) + 0.5) / 16)


def record(kind: str, make: Maker, **options: float) -> None:
    """An option that is left out has Tandem's default. Some rows of each gradient are 0."""
    start = draw(ROWS, COLS)
    gradients = draw(len(RATES), ROWS, COLS)
    gradients[torch.from_numpy(rng.random((len(RATES), ROWS)) < 0.4)] = 0

    weights = start.clone()
    optimizer = make([weights])
    for rate, gradient in zip(RATES, gradients, strict=True):
        optimizer.param_groups[0]["lr"] = rate
        weights.grad = gradient.to_sparse(1) if options.get("lazy") else gradient
        optimizer.step()

    state = {STATES[name]: x for name, x in optimizer.state[weights].items() if name != "step"}
    fields: dict[str, Values] = {"start": start, "rates": RATES, "gradients": gradients}
    print_record(kind, options | fields | {"weights": weights} | state)


def main() -> None:
    torch.sparse.check_sparse_tensor_invariants.enable()
    print_source("PyTorch", torch.__version__, "pytorch_steps.py")

    record("sgd", partial(optim.SGD, momentum=0.9))
    for nesterov in False, True:
        sgd = {"momentum": 0.6, "weight_decay": 0.1, "nesterov": nesterov}
        record("sgd", partial(optim.SGD, **sgd), **sgd)

    record("adagrad", optim.Adagrad)
    record("adagrad", partial(optim.Adagrad, eps=0.1), epsilon=0.1)
    record("adagrad", partial(optim.Adagrad, eps=0.1), epsilon=0.1, lazy=True)

    record("rmsprop", optim.RMSprop)
    record("rmsprop", partial(optim.RMSprop, alpha=0.8, eps=0.1), decay=0.8, epsilon=0.1)

    betas = {"beta1": 0.6, "beta2": 0.8}
    record("adam", optim.Adam)
    record("adam", partial(optim.Adam, betas=(0.6, 0.8), eps=0.1), **betas, epsilon=0.1)
    record("adam", partial(optim.AdamW, weight_decay=0.2), weight_decay=0.2)
    adamax = partial(optim.Adamax, betas=(0.6, 0.8), eps=NEGLIGIBLE)
    record("adam", adamax, **betas, epsilon=NEGLIGIBLE, adamax=True)
    sparse_adam = partial(optim.SparseAdam, betas=(0.6, 0.8), eps=NEGLIGIBLE)
    record("adam", sparse_adam, **betas, epsilon=NEGLIGIBLE, lazy=True)

    record("adadelta", optim.Adadelta)
    record("adadelta", partial(optim.Adadelta, rho=0.6, eps=0.1), decay=0.6, inner_epsilon=0.1)


if __name__ == "__main__":
    main()
