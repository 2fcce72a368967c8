"""The system's OpenBLAS, which Tandem also uses, called directly and with its own threads."""

import ctypes
from collections.abc import Callable

import peer_numpy
from peer_numpy import Array, Call, download, upload, wait

__all__ = ["CASES", "download", "upload", "version", "wait"]

ROW_MAJOR, NO_TRANSPOSE = 101, 111

blas = ctypes.CDLL("libopenblas.so.0")
blas.openblas_get_config.restype = ctypes.c_char_p


def version(device: str) -> str:
    peer_numpy.version(device)
    return " ".join(blas.openblas_get_config().decode().split()[:2])


def gemm(out: Array, a: Array, b: Array) -> Call:
    (m, k), n = a.shape, b.shape[1]
    layout = (ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE)
    alpha, beta = ctypes.c_float(1), ctypes.c_float(0)

    def call() -> Array:
        blas.cblas_sgemm(*layout, m, n, k, alpha, a.ctypes, k, b.ctypes, n, beta, out.ctypes, n)
        return out

    return call


CASES: dict[str, Callable[..., Call]] = {"gemm-f32": gemm}
