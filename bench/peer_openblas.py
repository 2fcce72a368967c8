"""The system's OpenBLAS, which Tandem also uses, called directly and with its own threads."""

import ctypes
from collections.abc import Callable

import numpy as np

import peer_numpy
from peer_numpy import Array, Call, download, release, upload, wait

__all__ = ["CASES", "download", "release", "upload", "version", "wait"]

ROW_MAJOR, NO_TRANSPOSE = 101, 111

blas = ctypes.CDLL("libopenblas.so.0")
blas.openblas_get_config.restype = ctypes.c_char_p


def version(device: str) -> str:
    peer_numpy.version(device)
    return " ".join(blas.openblas_get_config().decode().split()[:2])


def gemm(out: Array, a: Array, b: Array) -> Call:
    (m, k), n = a.shape, b.shape[1]
    layout = (ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE)
    real = np.ctypeslib.as_ctypes_type(out.dtype)
    multiply = blas.cblas_sgemm if out.dtype == np.float32 else blas.cblas_dgemm

    def call() -> Array:
        multiply(*layout, m, n, k, real(1), a.ctypes, k, b.ctypes, n, real(0), out.ctypes, n)
        return out

    return call


def cholesky(out: Array, a: Array) -> Call:
    """LAPACK sees the transposes, so its lower factor is our upper one."""
    order, failure = ctypes.byref(ctypes.c_int(len(a))), ctypes.byref(ctypes.c_int())
    upper = np.triu(a)

    def call() -> Array:
        np.copyto(out, upper)
        blas.spotrf_(b"L", order, out.ctypes, order, failure)
        return out.T

    return call


CASES: dict[str, Callable[..., Call]] = {"gemm-f32": gemm, "gemm-f64": gemm, "cholesky": cholesky}
