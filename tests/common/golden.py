"""Writes the records that golden.h reads. A script that uses this runs as

PYTHONPATH=tests/common python3 -B SCRIPT.py >SCRIPT.txt
"""

from typing import Any

import numpy as np

Values = Any  # a number, a list, or an array of NumPy or PyTorch


def print_source(library: str, version: str, script: str) -> None:
    print(f"# Made with {library} {version} by {script}. Do not edit.")


def as_text(value: Values) -> str:
    """Every digit is kept."""
    array = np.asarray(value.detach() if hasattr(value, "detach") else value)
    numbers = " ".join(repr(float(x)).removesuffix(".0") for x in array.flat)
    if array.ndim == 0:
        return numbers
    type_name = "i64 " if array.dtype.kind == "i" else ""
    return f"{type_name}{'x'.join(map(str, array.shape))}: {numbers}"


def print_record(kind: str, fields: dict[str, Values]) -> None:
    print(f"\n{kind}")
    for name, value in fields.items():
        print(f"  {name} {as_text(value)}")
