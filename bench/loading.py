#!/usr/bin/env python3
"""Times the loading of two large files beside NumPy and SciPy, and prints a table in Markdown.

docs/performance.md gives the method. The files take 1.4 GB in a temporary directory.
"""

import argparse
import ctypes
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse

ROUNDS = 5
SIDE = 16384
ORDER, ENTRIES = 1_000_000, 10_000_000


class Tandem:
    """The few calls that are needed, with room for a tdm_object in place of its fields."""

    def __init__(self, build: Path, backend: str) -> None:
        self.library = ctypes.CDLL(str(build.resolve() / "core/.libs/libtandem.so"))
        self.library.tdm_last_error.restype = ctypes.c_char_p
        self.context = ctypes.c_void_p()
        self.loaded = (ctypes.c_uint64 * 256)()
        self.call("tdm_open", ctypes.byref(self.context), backend.encode(), b"")

    def call(self, function: str, *arguments: object) -> None:
        if getattr(self.library, function)(*arguments) != 0:
            raise SystemExit(self.library.tdm_last_error().decode())

    def load(self, path: Path) -> None:
        self.call("tdm_load", self.loaded, self.context, bytes(path), None)
        self.call("tdm_sync", self.context)

    def save(self, path: Path) -> None:
        self.call("tdm_save", bytes(path), self.loaded, None)

    def forget(self) -> None:
        """So that each load takes fresh memory, as the peer's does."""
        self.call("tdm_object_free", self.loaded)
        self.call("tdm_trim", self.context)


def seconds(load: Callable[[Path], object], path: Path) -> float:
    start = time.perf_counter()
    kept = load(path)
    elapsed = time.perf_counter() - start
    del kept
    return elapsed


def compare(tandem: Tandem, path: Path, read: Callable[[Path], Any], target: float) -> str:
    """Checks that the peer reads Tandem's copy as it reads the file, then times both in turn."""
    copy = path.with_stem("copy")
    tandem.load(path)
    tandem.save(copy)
    tandem.forget()
    if (read(copy) != read(path)).sum() != 0:
        raise SystemExit(f"Tandem misread {path.name}")
    copy.unlink()

    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(seconds(tandem.load, path))
        tandem.forget()
        theirs.append(seconds(read, path))
    own, peer = statistics.median(ours), statistics.median(theirs)
    size = path.stat().st_size / 1e6
    return f"| {path.name} | {size:,.0f} | {own:.2f} | {peer:.2f} | {own / peer:.2f} | {target} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--backend", default="cpu")
    options = parser.parse_args()
    tandem = Tandem(options.build, options.backend)
    random = np.random.default_rng(1)

    print(f"NumPy {np.__version__}, SciPy {scipy.__version__}.\n")
    print("| File | MB | Tandem, s | Peer, s | Tandem over peer | At most |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as directory:
        dense, sparse = Path(directory, "dense.npy"), Path(directory, "sparse.mtx")
        np.save(dense, random.random((SIDE, SIDE), np.float32))
        print(compare(tandem, dense, np.load, 1.5), flush=True)
        dense.unlink()

        rows, cols = np.divmod(random.choice(ORDER**2, ENTRIES, replace=False), ORDER)
        entries = (random.standard_normal(ENTRIES), (rows, cols))
        scipy.io.mmwrite(sparse, scipy.sparse.coo_array(entries, (ORDER, ORDER)))
        print(compare(tandem, sparse, scipy.io.mmread, 3))


if __name__ == "__main__":
    main()
