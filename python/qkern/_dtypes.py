"""How qkern's types relate to those of numpy, ml_dtypes and DLPack. A dtype goes by its name here."""

import functools
import importlib
import math
from typing import Any, NamedTuple, get_args

import numpy as np

from . import _core
from ._names import DataType

# A packed type is bytes to numpy. Where types share a dtype, an array is taken as the first of them.
DTYPES: dict[DataType, str] = {
    "Float32": "float32",
    "Float16": "float16",
    "BFloat16": "bfloat16",
    "QAsymmU8": "uint8",
    "QAsymmS8": "int8",
    "QSymmS8": "int8",
    "QAsymmS16": "int16",
    "QSymmS16": "int16",
    "Signed32": "int32",
    "Boolean": "bool",
    "QAsymmU16": "uint16",
    "QAsymmU4": "uint8",
    "QAsymmS4": "uint8",
    "QAsymmU2": "uint8",
    "QAsymmS2": "uint8",
    "Float8E4M3FN": "float8_e4m3fn",
    "Float8E4M3FNUZ": "float8_e4m3fnuz",
    "Float8E5M2": "float8_e5m2",
    "Float8E5M2FNUZ": "float8_e5m2fnuz",
    "Float4E2M1": "float4_e2m1fn_x2",
    "Float8E8M0": "float8_e8m0fnu",
    **{type: "uint8" for type in get_args(DataType) if type.startswith("Gguf")},
}
_TYPES = {dtype: type for type, dtype in reversed(DTYPES.items())}

# DLPack's type codes, from dlpack.h. A name that has no width takes that of the tensor.
_DLPACK_NAMES = {
    0: "int{}",
    1: "uint{}",
    2: "float{}",
    4: "bfloat{}",
    5: "complex{}",
    6: "bool",
    10: "float8_e4m3fn",
    11: "float8_e4m3fnuz",
    12: "float8_e5m2",
    13: "float8_e5m2fnuz",
    14: "float8_e8m0fnu",
    17: "float4_e2m1fn",
}


class Unit(NamedTuple):
    """The fewest elements of a type that fill whole bytes, and those bytes."""

    elements: int
    bytes: int


@functools.cache
def unit_of(type: DataType) -> Unit:
    """One element, a byte of packed codes, or a block."""
    return Unit(*_core.unit_of(type))


def dlpack_dtype(code: int, bits: int, lanes: int) -> str:
    """The name of a DLPack type, as torch spells it."""
    if code not in _DLPACK_NAMES:
        raise ValueError(f"the array has DLPack's type code {code}, which no type has")
    return _DLPACK_NAMES[code].format(bits) + (f"_x{lanes}" if lanes != 1 else "")


@functools.cache  # numpy works out a name anew each time, which takes longer than a small kernel.
def name_of(dtype: np.dtype[Any]) -> str:
    """The name of a dtype."""
    return dtype.name


def is_numpys(dtype: str) -> bool:
    """Whether numpy has this dtype by itself."""
    return not dtype.startswith(("bfloat", "float8_", "float4_")) and "_x" not in dtype


def type_of(dtype: str) -> DataType:
    """The type that an array of this dtype is taken as."""
    if dtype not in _TYPES:
        raise ValueError(
            f"an array's dtype must be one of {', '.join(sorted(_TYPES))}, but is {dtype}; "
            "qkern converts no input by itself, since that could change its values"
        )
    return _TYPES[dtype]


def require_storage(argument: str, dtype: str, type: DataType) -> None:
    """Refuses a dtype that does not store `type`. Unsigned integers can hold the bits of one that numpy lacks."""
    allowed = [DTYPES[type]] if is_numpys(DTYPES[type]) else [DTYPES[type], f"uint{8 * unit_of(type).bytes}"]
    if dtype not in allowed:
        raise ValueError(f"{argument}: dtype must be {' or '.join(allowed)} for {type}, but is {dtype}")


def result_dtype(type: DataType) -> np.dtype[Any]:
    """The dtype of a new array of this type."""
    if shares_bytes(type):
        return np.dtype(np.uint8)
    if is_numpys(DTYPES[type]):
        return np.dtype(DTYPES[type])
    try:
        ml_dtypes = importlib.import_module("ml_dtypes")
    except ImportError as error:
        raise ImportError(
            f"numpy has no dtype for {type}; install ml_dtypes, or give out= a torch tensor or unsigned integers"
        ) from error
    dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, DTYPES[type]))
    return dtype


def shares_bytes(type: DataType) -> bool:
    """Whether several elements share their bytes, as 4-bit codes and the elements of a block do."""
    return unit_of(type).elements > 1


def is_block(type: DataType) -> bool:
    """Whether the type is blocks that hold their own scales."""
    return shares_bytes(type) and unit_of(type).bytes > 1


def stored_shape(type: DataType, shape: tuple[int, ...]) -> tuple[int, ...]:
    """The shape of the array that holds a tensor. Packed rows keep their own axes unless they end inside a byte."""
    if not shares_bytes(type):
        return shape
    unit, row = unit_of(type), shape[-1] if shape else 1
    if row % unit.elements == 0:
        return (*shape[:-1], row // unit.elements * unit.bytes)
    if is_block(type):
        raise ValueError(f"a row of {row} is not whole blocks of {unit.elements}, as {type} needs")
    return (-(-math.prod(shape) // unit.elements),)
