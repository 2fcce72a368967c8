"""examples/fashion_mlp in eager PyTorch: the same model, start, schedule and work in an epoch."""

import gzip
import time
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn.functional import cross_entropy

BATCH = 128
FIRST_RATE = 1e-3


def read_idx(path: Path, header_bytes: int) -> torch.Tensor:
    packed = path.with_suffix(".gz")
    data = gzip.decompress(packed.read_bytes()) if packed.exists() else path.read_bytes()
    return torch.frombuffer(bytearray(data), dtype=torch.uint8, offset=header_bytes)


def load(data: str, prefix: str, device: str) -> tuple[torch.Tensor, torch.Tensor]:
    images = read_idx(Path(data, f"{prefix}-images-idx3-ubyte"), 16).to(device)
    labels = read_idx(Path(data, f"{prefix}-labels-idx1-ubyte"), 8).to(device)
    return images.view(-1, 784) / 255, labels.long()


def linear(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.kaiming_normal_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


def train(device: str, data: str, epochs: int) -> dict[str, Any]:
    """Returns the seconds of each epoch, and the last one's scores on the test set."""
    torch.manual_seed(1)
    images, labels = load(data, "train", device)
    test_images, test_labels = load(data, "t10k", device)
    shuffled = torch.empty_like(images)
    layers = [linear(784, 512), nn.ReLU(inplace=True), linear(512, 512), nn.ReLU(inplace=True)]
    model = nn.Sequential(*layers, linear(512, 10)).to(device)
    optimizer = torch.optim.Adam(model.parameters(), fused=True)

    seconds = []
    steps = epochs * len(labels.split(BATCH))
    rates = (FIRST_RATE * (1 - step / steps) for step in range(steps))
    for _ in range(epochs):
        start = time.perf_counter()
        order = torch.randperm(len(images), device=device)
        torch.index_select(images, 0, order, out=shuffled)
        for x, y in zip(shuffled.split(BATCH), labels[order].split(BATCH), strict=True):
            optimizer.param_groups[0]["lr"] = next(rates)
            optimizer.zero_grad()
            cross_entropy(model(x), y).backward()
            optimizer.step()
        with torch.inference_mode():
            logits = model(test_images)
            right = (logits.argmax(1) == test_labels).float().mean()
            loss, accuracy = torch.stack([cross_entropy(logits, test_labels), right]).tolist()
        seconds.append(time.perf_counter() - start)
    return {"epochs": seconds, "loss": loss, "accuracy": accuracy}
