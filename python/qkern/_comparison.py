"""How two tensors differ."""

from dataclasses import dataclass
from typing import get_args

from . import _core
from ._dtypes import is_block
from ._names import Rounding
from ._tensor import TensorLike, as_tensor, native_input


@dataclass(frozen=True)
class Comparison:
    """How one tensor differs from another.

    Attributes:
        count: The elements in each.
        mismatches: How many are stored differently. Any NaN matches any other.
        first_index: The row-major position of the first mismatch, or -1.
        max_steps: The largest difference in codes, or in a float's last places.
        max_error: The largest difference in real value, where both are finite.
        sqnr_db: The ratio of the expected values' power to the error's, in decibels.
    """

    count: int
    mismatches: int
    first_index: int
    max_steps: float
    max_error: float
    sqnr_db: float


def compare(actual: TensorLike, expected: TensorLike, *, rounding: Rounding = "onnx") -> Comparison:
    """Compares two tensors of one shape, element by element.

    Where their types or parameters differ, mismatches are counted after storing `expected` as `actual` does, by
    `rounding`. So a `Tensor` of correct codes has none against its real values, and gives the SQNR of its quantization.
    """
    views = native_input(as_tensor(actual)), native_input(as_tensor(expected))
    return Comparison(*_core.compare(*views, _core.Rounding.of(rounding)))


def explain_rounding(reals: TensorLike, codes: TensorLike) -> dict[Rounding, Comparison]:
    """Compares a `Tensor` of someone's codes with what each preset makes of the real values.

    A preset with no mismatches explains them. Ordinary data often fits all; `qkern.testing` has inputs that do not.
    """
    if is_block(type := as_tensor(codes).type):
        raise ValueError(f"codes: {type} is a block type, which has a rounding of its own")
    return {preset: compare(codes, reals, rounding=preset) for preset in get_args(Rounding)}
