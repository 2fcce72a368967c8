"""What PyTorch makes of small layers, for test_pytorch.c. From the root of the sources:

PYTHONPATH=tests/common python3 -B tests/layers/pytorch_layers.py >tests/layers/pytorch_layers.txt
"""

import math
from collections.abc import Callable

import torch
from torch.nn import functional

from golden import Values, print_record, print_source

Fields = dict[str, Values]


def draw(*shape: int) -> Values:
    """Distinct, between -2 and 2, and exact in float."""
    count = math.prod(shape)
    steps = 1 << count.bit_length()
    return ((torch.randperm(steps)[:count] - steps // 2) * (4 / steps)).reshape(shape)


def with_gradients(forward: Callable[..., Values], inputs: Fields) -> Fields:
    leaves = [x.requires_grad_() for x in inputs.values()]
    out = forward(*leaves)
    out_gradient = draw(*out.shape)
    gradients = torch.autograd.grad(out, leaves, out_gradient)
    names = [f"{name.replace('kernels', 'kernel')}_gradient" for name in inputs]
    results = {"out": out, "out_gradient": out_gradient}
    return inputs | results | dict(zip(names, gradients, strict=True))


def convolution(kind: str, image: Values, kernels: Values, **window: Values) -> None:
    convolve = getattr(functional, f"conv{image.ndim - 2}d")
    inputs = {"in": image, "kernels": kernels}
    print_record(kind, window | with_gradients(lambda x, w: convolve(x, w, **window), inputs))


def unfolding(image: Values, taps: list[int], positions: list[int], **window: Values) -> None:
    def unfold(x: Values) -> Values:
        return functional.unfold(x, taps, **window).reshape(*x.shape[:2], *taps, *positions)

    print_record("unfold", window | with_gradients(unfold, {"in": image}))


def max_pooling(image: Values, taps: list[int], **window: Values) -> None:
    """An overhang of the stride less 1 is PyTorch's ceil_mode, if no window starts in it."""
    pool = getattr(functional, f"max_pool{len(taps)}d")
    settings = {name: value for name, value in window.items() if name != "overhang"}
    fields = with_gradients(
        lambda x: pool(x, taps, ceil_mode="overhang" in window, **settings), {"in": image}
    )
    print_record("max_pool", {"taps": taps} | window | fields)


def average_pooling(image: Values, taps: list[int], counts_padding: bool, **window: Values) -> None:
    pool = getattr(functional, f"avg_pool{len(taps)}d")
    fields = with_gradients(
        lambda x: pool(x, taps, count_include_pad=counts_padding, **window), {"in": image}
    )
    print_record("average_pool", {"taps": taps, "counts_padding": counts_padding} | window | fields)


def moments(data: Values, axes: list[int]) -> None:
    variance, mean = torch.var_mean(data, axes, correction=0, keepdim=True)
    print_record("moments", {"in": data, "mean": mean, "variance": variance})


def batch_norm(data: Values, shape: list[int], **options: float) -> None:
    """`shape` is that of the parameters. PyTorch has one axis for them, so theirs are merged."""
    inputs = {"in": data, "scale": draw(*shape), "bias": draw(*shape)}
    old = {"running_mean": draw(*shape), "running_spread": draw(*shape) + 2.5}
    new = {f"new_{name}": value.clone() for name, value in old.items()}
    applied: Fields = {}

    def normalize(x: Values, scale: Values, bias: Values, training: bool = True) -> Values:
        vectors = [v.view(-1) for v in (scale, bias, *new.values())]
        merged = x.flatten(1, len(shape))
        momentum, epsilon = options.get("momentum", 0.1), options.get("epsilon", 1e-5)
        out, mean, inverse = torch.native_batch_norm(merged, *vectors, training, momentum, epsilon)
        if training:
            applied.update(mean=mean.view(shape), inverse_deviation=inverse.view(shape))
        return out.view(x.shape)

    inferred = normalize(data, inputs["scale"], inputs["bias"], training=False)
    print_record("batch_norm_inference", options | inputs | old | {"out": inferred})
    print_record("batch_norm", options | with_gradients(normalize, inputs) | applied | old | new)


def main() -> None:
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(1)
    print_source("PyTorch", torch.__version__, "pytorch_layers.py")

    convolution("convolve", draw(2, 2, 9), draw(3, 2, 3), stride=[2], dilation=[2], padding=[3])
    convolution(
        "convolve", draw(2, 4, 4, 5), draw(6, 2, 3, 2), stride=[1, 2], padding=[1, 0], groups=2
    )
    convolution(
        "convolve", draw(1, 2, 3, 4, 4), draw(2, 2, 2, 2, 3), dilation=[1, 2, 1], padding=[0, 0, 1]
    )
    convolution("convolve_sparse", draw(2, 3, 7).relu(), draw(2, 3, 3), stride=[2], padding=[1])
    unfolding(draw(1, 2, 4, 5), [2, 3], [3, 3], stride=[2, 1], dilation=[1, 2], padding=[1, 1])

    max_pooling(draw(2, 2, 9), [3], stride=[2], dilation=[2], padding=[1])
    max_pooling(draw(1, 2, 6, 5).round(), [3, 2], stride=[2, 2], overhang=[1, 1])
    max_pooling(draw(1, 1, 3, 4, 5), [2, 2, 3], stride=[1, 2, 2], padding=[1, 0, 1])

    average_pooling(draw(2, 2, 8), [3], False, stride=[2], padding=[1])
    average_pooling(draw(1, 2, 5, 4), [3, 2], True, stride=[2, 1], padding=[1, 1])
    average_pooling(draw(1, 1, 3, 4, 5), [2, 2, 3], False, stride=[1, 2, 2], padding=[1, 0, 1])

    moments(draw(3, 4, 5), [0, 2])
    moments(draw(3, 4, 5), [1])

    batch_norm(draw(6, 3), [3])
    batch_norm(draw(2, 3, 3, 2), [3], epsilon=0.125, momentum=0.25)
    batch_norm(draw(5, 2, 3), [2, 3], momentum=1)


if __name__ == "__main__":
    main()
