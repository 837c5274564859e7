"""Searches for inputs that break a quantizer of your own, and shrinks the first that does.

A quantizer is a function `(x, scale, zero_point)` of a float32 numpy array with one axis, a float and an int. It
returns one code for each value, in numpy or torch. Integer codes may have any dtype, and those of a packed type are not
packed. An 8-bit or 4-bit float has its own dtype, or is its bits as uint8.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias, TypedDict, Unpack, get_args

import numpy as np
import numpy.typing as npt

from . import _core
from ._arrays import Array, ArrayLike, as_bits, readable
from ._comparison import compare
from ._conversions import codes_where, dequantize, quantize
from ._dtypes import DTYPES, is_numpys, shares_bytes, stored_shape
from ._names import DataType, Rounding
from ._tensor import Tensor

__all__ = [
    "Case",
    "Options",
    "Report",
    "check_decodes",
    "check_encodes",
    "check_monotonic",
    "check_property",
    "check_round_trip",
    "check_saturates",
    "matching_presets",
]

Kernel: TypeAlias = Callable[[Array, float, int], ArrayLike]


class Options(TypedDict, total=False):
    """The keywords that say what to search.

    Attributes:
        seed: The same seed repeats the same search. The default is 0.
        trials: How many cases to try. The default is 500.
        max_length: The most values in a case. The default is 200.
        finite_only: Leaves out NaN and the infinities.
        scale: Fixes the scale, for a quantizer that has it built in.
        zero_point: Goes with `scale`. The default is 0.
    """

    seed: int
    trials: int
    max_length: int
    finite_only: bool
    scale: float
    zero_point: int


@dataclass(frozen=True, eq=False)
class Case:
    """One input: at least one value, and the parameters."""

    values: npt.NDArray[np.float32]
    scale: float
    zero_point: int


@dataclass(frozen=True)
class Report:
    """The outcome of a search. It is true if every case passed, so a test can say `assert report, report.message`.

    Attributes:
        failure: The smallest failing case that was found. The shrinking is greedy, so a smaller one may exist.
        message: That case and what went wrong, on one line.
        presets: From `check_encodes`, the presets that the quantizer does follow.
    """

    failure: Case | None = None
    message: str = ""
    presets: tuple[Rounding, ...] = ()

    def __bool__(self) -> bool:
        return self.failure is None


def check_encodes(
    quantizer: Kernel, type: DataType, *, rounding: Rounding = "onnx", **options: Unpack[Options]
) -> Report:
    """Checks that a quantizer gives the codes of a preset, and finds all the presets whose codes it gives."""
    report = _check_encoder("encodes", quantizer, type, rounding, options)
    presets = matching_presets(quantizer, type, **options)
    if report:
        return replace(report, presets=presets)
    followed = " and ".join(presets) or "no preset"
    return replace(report, message=f"{report.message}; the quantizer follows {followed}", presets=presets)


def matching_presets(quantizer: Kernel, type: DataType, **options: Unpack[Options]) -> tuple[Rounding, ...]:
    """Gives the presets from which no case tells the quantizer apart. Some presets quantize some types alike."""
    return tuple(preset for preset in get_args(Rounding) if _check_encoder("encodes", quantizer, type, preset, options))


def check_monotonic(quantizer: Kernel, type: DataType, **options: Unpack[Options]) -> Report:
    """Checks that a greater value never comes back as a lesser one."""
    return _check_encoder("monotonic", quantizer, type, "onnx", options)


def check_saturates(quantizer: Kernel, type: DataType, **options: Unpack[Options]) -> Report:
    """Checks that a value beyond the range takes its end, or infinity if the type has one."""
    return _check_encoder("saturates", quantizer, type, "onnx", options)


def check_round_trip(quantizer: Kernel, type: DataType, **options: Unpack[Options]) -> Report:
    """Checks that a value within the range comes back within half a step, whichever way its ties go."""
    return _check_encoder("round_trip", quantizer, type, "onnx", options)


def check_decodes(dequantizer: Kernel, type: DataType, **options: Unpack[Options]) -> Report:
    """Checks that a function `(codes, scale, zero_point)` gives the right float32 values, bit for bit.

    It gets one code for each element. Those of an 8-bit or 4-bit float are its bits, as uint8.
    """

    def fault_in(case: Case) -> str:
        code_type = _code_type(type)
        stored = np.empty(stored_shape(type, case.values.shape), DTYPES[code_type])
        quantize(case.values, type, scale=case.scale, zero_point=case.zero_point, out=stored)
        expected = dequantize(
            Tensor(stored, type, shape=case.values.shape), scale=case.scale, zero_point=case.zero_point
        )
        if shares_bytes(type):
            codes = dequantize(Tensor(stored, code_type, shape=case.values.shape), scale=1)
            stored = codes.astype(np.int8 if _codes_of(code_type).start < 0 else np.uint8)
        values, dtype = _result(dequantizer(stored.copy(), case.scale, case.zero_point), case)
        if dtype != "float32":
            raise ValueError(f"the dequantizer must return float32, but returns {dtype}")
        i = compare(values, expected).first_index
        return "" if i < 0 else f"element {i} is code {stored[i]} ({expected[i]!s}), but the kernel gives {values[i]!s}"

    return check_property(fault_in, type, **options)


def check_property(property: Callable[[Case], str | None], type: DataType, **options: Unpack[Options]) -> Report:
    """Tries a function of your own on cases that are hard for `type`. It describes a fault, or returns nothing."""

    def fault_in(values: Sequence[float], scale: float, zero_point: int) -> str:
        return property(Case(np.array(values, np.float32), scale, zero_point)) or ""

    with np.errstate(all="ignore"):  # The cases overflow on purpose.
        return _report(_core.check_property(type, fault_in, _native_options("onnx", **options)))


def _check_encoder(property: str, quantizer: Kernel, type: DataType, rounding: Rounding, options: Options) -> Report:
    def encode(values: Sequence[float], scale: float, zero_point: int) -> tuple[str, bytes]:
        case = Case(np.array(values, np.float32), scale, zero_point)
        return _stored(*_result(quantizer(case.values, scale, zero_point), case), type)

    with np.errstate(all="ignore"):
        return _report(_core.check_encoder(type, property, encode, _native_options(rounding, **options)))


def _result(returned: ArrayLike, case: Case) -> tuple[Array, str]:
    array, dtype = readable(returned)
    if array.shape != case.values.shape:
        raise ValueError(f"the result's shape must be {list(case.values.shape)}, but is {list(array.shape)}")
    return array, dtype


def _stored(codes: Array, dtype: str, type: DataType) -> tuple[str, bytes]:
    """A fault and no bytes, or else "" and the codes as `type` stores them."""
    code_type = _code_type(type)
    if code_type != type and dtype not in ("uint8", DTYPES[type].removesuffix("_x2")):
        raise ValueError(f"the quantizer must return {type} or its bits as uint8, but returns {dtype}")
    if code_type == type and not is_numpys(dtype):
        raise ValueError(f"the quantizer must return a dtype of numpy's for {type}, but returns {dtype}")
    allowed = _codes_of(code_type)
    numbers = as_bits(codes).astype(np.float64)
    is_code = (numbers == np.trunc(numbers)) & (allowed.start <= numbers) & (numbers < allowed.stop)
    if not is_code.all():
        i = is_code.argmin()
        return f"element {i} is {codes[i]!s}, which is not a code of {type}", b""
    if shares_bytes(type):
        return "", quantize(numbers.astype(np.float32), code_type, scale=1).tobytes()
    return "", numbers.astype(DTYPES[code_type]).tobytes()


def _code_type(type: DataType) -> DataType:
    """The type itself if it holds integers, and else the one whose codes are its bits."""
    return type if is_numpys(DTYPES[type]) else "QAsymmU4" if shares_bytes(type) else "QAsymmU8"


def _codes_of(type: DataType) -> range:
    return codes_where(type, "at_most", math.inf, scale=1)


def _native_options(
    rounding: Rounding,
    *,
    seed: int = 0,
    trials: int = 500,
    max_length: int = 200,
    finite_only: bool = False,
    scale: float | None = None,
    zero_point: int | None = None,
) -> _core.SearchOptions:
    if scale is None and zero_point is not None:
        raise ValueError("zero_point needs a scale")
    affine = None if scale is None else (scale, zero_point or 0)
    return _core.SearchOptions.of(_core.Rounding.of(rounding), seed, trials, max_length, finite_only, affine)


def _report(failure: tuple[list[float], float, int, str] | None) -> Report:
    if failure is None:
        return Report()
    values, scale, zero_point, message = failure
    return Report(Case(np.array(values, np.float32), scale, zero_point), message)
