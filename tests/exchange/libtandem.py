"""Tandem's loading and saving, through ctypes. TANDEM_LIBRARY names the library.

A dense object is a NumPy array, a sparse one SciPy's, and the rest have classes here. Keywords are
the fields of tdm_load_options and tdm_save_options.
"""

import ctypes
import os
from ctypes import (
    POINTER,
    Structure,
    byref,
    c_bool,
    c_char_p,
    c_float,
    c_int,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
    sizeof,
)
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

Array = Any
Value = Any
Table = dict[str, Value]

F32, F64, F16, BF16, I32, I64, U8 = range(1, 8)
DTYPES = {F32: "float32", F64: "float64", F16: "float16", I32: "int32", I64: "int64", U8: "uint8"}
DENSE, SPARSE, PACKED, BLOCKS, CODES = range(1, 6)
CSR = 1
SYMMETRIES = {"general": 0, "symmetric": 1, "skew-symmetric": 2}


@dataclass
class Packed:
    values: Array


@dataclass
class Blocks:
    matrices: list[Array]


class TandemError(Exception):
    pass


# ---- The interface ----


class Tensor(Structure):
    _fields_ = (
        ("type", c_int),
        ("rank", c_int),
        ("shape", c_int64 * 8),
        ("rest", c_int64 * 16),
    )


class Sparse(Structure):
    _fields_ = (
        ("type", c_int),
        ("format", c_int),
        ("shape", c_int64 * 2),
        ("rest", c_int64 * 7),
    )


class Object(Structure):
    _fields_ = (
        ("kind", c_int),
        ("tensor", Tensor),
        ("sparse", Sparse),
        ("block_count", c_size_t),
        ("blocks", POINTER(Tensor)),
        ("headers", Tensor),
        ("low", c_float),
        ("range", c_float),
        ("format", c_int),
        ("compression", c_int),
        ("text", c_bool),
        ("reserved", c_uint64 * 4),
    )


class LoadOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("format", c_int),
        ("kind", c_int),
        ("rank", c_int),
        ("type", c_int),
        ("sparse_format", c_int),
        ("most_bytes", c_size_t),
    )


class SaveOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("format", c_int),
        ("type", c_int),
        ("text", c_bool),
        ("compression", c_int),
        ("symmetry", c_int),
        ("pattern", c_bool),
    )


lib = ctypes.CDLL(os.environ["TANDEM_LIBRARY"])
lib.tdm_last_error.restype = c_char_p
lib.tdm_zeros.restype = lib.tdm_sparse_values.restype = Tensor
lib.tdm_sparse_from_coo.restype = Sparse


def check(status: int) -> None:
    if status != 0:
        raise TandemError(lib.tdm_last_error().decode(errors="replace"))


# One context owns all that the tests make.
ctx = c_void_p()
check(lib.tdm_open(byref(ctx), None, None))


# ---- Values ----


def to_tensor(array: Array) -> Tensor:
    code = next(code for code, name in DTYPES.items() if name == array.dtype.name)
    tensor: Tensor = lib.tdm_zeros(ctx, code, array.ndim, (c_int64 * array.ndim)(*array.shape))
    check(lib.tdm_write(tensor, array.tobytes(), c_size_t(array.nbytes)))
    return tensor


def to_array(tensor: Tensor) -> Array:
    array = np.empty(tensor.shape[: tensor.rank], DTYPES[tensor.type])
    check(lib.tdm_read(c_void_p(array.ctypes.data), c_size_t(array.nbytes), tensor))
    return array


def to_object(value: Value) -> Object:
    if isinstance(value, Packed):
        return Object(PACKED, to_tensor(value.values))
    if isinstance(value, Blocks):
        blocks = (Tensor * len(value.matrices))(*map(to_tensor, value.matrices))
        return Object(BLOCKS, block_count=len(blocks), blocks=blocks)
    if sparse.issparse(value):
        coo = value.tocoo()
        arrays = map(to_tensor, (coo.row, coo.col, coo.data))
        matrix = lib.tdm_sparse_from_coo(ctx, CSR, *map(c_int64, coo.shape), *arrays)
        return Object(SPARSE, sparse=matrix)
    return Object(DENSE, to_tensor(value))


def to_value(loaded: Object) -> Value:
    if loaded.kind == PACKED:
        return Packed(to_array(loaded.tensor))
    if loaded.kind == BLOCKS:
        return Blocks([to_array(block) for block in loaded.blocks[: loaded.block_count]])
    if loaded.kind == SPARSE:
        values = to_array(lib.tdm_sparse_values(loaded.sparse))
        rows, cols = (to_tensor(np.zeros(values.shape, np.int64)) for _ in range(2))
        check(lib.tdm_sparse_coordinates(rows, cols, loaded.sparse))
        positions = to_array(rows), to_array(cols)
        return sparse.coo_array((values, positions), tuple(loaded.sparse.shape))
    return to_array(loaded.tensor)


# ---- Files ----


def load(location: str, **options: int) -> Value:
    loaded, wanted = Object(), LoadOptions(sizeof(LoadOptions), **options)
    check(lib.tdm_load(byref(loaded), ctx, location.encode(), byref(wanted)))
    return to_value(loaded)


def save(path: str, value: Value, **options: int) -> None:
    wanted = SaveOptions(sizeof(SaveOptions), **options)
    check(lib.tdm_save(path.encode(), byref(to_object(value)), byref(wanted)))


def read_table(specifier: str, **options: int) -> Table:
    reader, wanted = c_void_p(), LoadOptions(sizeof(LoadOptions), **options)
    check(lib.tdm_reader_open(byref(reader), ctx, specifier.encode(), byref(wanted)))
    table: Table = {}
    while True:
        loaded, key = Object(), c_char_p()
        check(lib.tdm_reader_next(byref(loaded), byref(key), reader))
        if not loaded.kind:
            lib.tdm_reader_close(reader)
            return table
        table[ctypes.string_at(key).decode()] = to_value(loaded)


def write_table(specifier: str, table: Table, **options: int) -> None:
    writer, wanted = c_void_p(), SaveOptions(sizeof(SaveOptions), **options)
    check(lib.tdm_writer_open(byref(writer), ctx, specifier.encode(), byref(wanted)))
    for key, value in table.items():
        check(lib.tdm_writer_put(writer, key.encode(), byref(to_object(value))))
    check(lib.tdm_writer_close(writer))
