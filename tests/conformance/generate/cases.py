"""A conformance case, and its JSON form. tests/conformance/README.md describes the format."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

DTYPES: dict[str, Any] = {
    "f32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f8e4m3fn": ml_dtypes.float8_e4m3fn,
    "f8e4m3fnuz": ml_dtypes.float8_e4m3fnuz,
    "f8e5m2": ml_dtypes.float8_e5m2,
    "f8e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
    "f8e8m0": ml_dtypes.float8_e8m0fnu,
    "u8": np.uint8,
    "i8": np.int8,
    "u16": np.uint16,
    "i16": np.int16,
    "i32": np.int32,
    "u4": ml_dtypes.uint4,
    "i4": ml_dtypes.int4,
    "u2": ml_dtypes.uint2,
    "i2": ml_dtypes.int2,
}
PACKED_BITS = {"u4": 4, "i4": 4, "u2": 2, "i2": 2}


@dataclass
class Case:
    name: str  # It starts with the runtime that gave the outputs.
    op: str
    convention: str
    inputs: dict[str, Array]
    outputs: dict[str, Array]
    attrs: dict[str, Any] = field(default_factory=dict)
    compare: str | dict[str, float] = "exact"


# For results whose last bits depend on the order of a sum, or on the maths library.
CLOSE = {"rtol": 1e-5, "atol": 1e-7}
CLOSE_AFTER_CANCELLING = {"rtol": 1e-5, "atol": 2e-6}  # Subtracting a mean near 1 leaves its absolute error.


def parameters(scale: ArrayLike, zero_point: ArrayLike, prefix: str = "") -> dict[str, Array]:
    """The inputs that describe `x`, or with the prefix "out_", `y`."""
    return {
        f"{prefix}scale": np.asarray(scale, np.float32),
        f"{prefix}zero_point": np.asarray(zero_point, np.int32),
    }


def dtype_name(array: Array) -> str:
    return next(name for name, dtype in DTYPES.items() if array.dtype == dtype)


def to_bytes(array: Array) -> bytes:
    bits = PACKED_BITS.get(dtype_name(array))
    if bits is None:
        return array.tobytes()
    code_bits = np.unpackbits(array.astype(np.int8).view(np.uint8).reshape(-1, 1), axis=1, bitorder="little")
    return np.packbits(code_bits[:, :bits], bitorder="little").tobytes()


def to_json(value: Array | np.generic) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    return {"dtype": dtype_name(value), "shape": value.shape, "hex": to_bytes(value).hex()}


def write(cases: list[Case], path: Path) -> None:
    if len({case.name for case in cases}) != len(cases):
        raise ValueError(f"{path.name}: two cases share a name")
    lines = [json.dumps(vars(case), default=to_json, separators=(",", ":")) for case in cases]
    path.write_text("[\n" + ",\n".join(lines) + "\n]\n")
