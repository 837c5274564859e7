"""The keywords that say what codes mean."""

from typing import TypedDict

import numpy as np

from . import _core
from ._arrays import ArrayLike, as_bits, floats, integers, readable


class Quantization(TypedDict, total=False):
    """The keywords that say what codes mean: `real = (code - zero_point) * scale`. Pass such a dict with `**`.

    Attributes:
        scale: One number, or with `axis` an array. A dtype of float16 or bfloat16 makes it a 16-bit scale, with which
            the runtimes round differently. Any other is rounded to float32.
        zero_point: One integer, or an array like the scales. The default is 0.
        axis: The axis along which there is one scale for each index, or for each block.
        block_size: How many elements along `axis` share a scale. The arrays then have the tensor's shape, with
            `ceil(extent / block_size)` along that axis.
        narrow: Whether the type's lowest code is left unused, as in -127 to 127.
    """

    scale: ArrayLike
    zero_point: ArrayLike
    axis: int | None
    block_size: int | None
    narrow: bool


NO_QUANTIZATION = _core.Quantization.per_tensor(None, 0, "Float32", False)
_SCALE_TYPES = {"float16": "Float16", "bfloat16": "BFloat16"}


def parameter_shape(shape: tuple[int, ...], axis: int, block_size: int | None) -> tuple[int, ...]:
    """The shape of the arrays of scales and zero points."""
    if not -len(shape) <= axis < len(shape):
        raise ValueError(f"axis {axis} is out of range for rank {len(shape)}")
    if block_size is None:
        return (shape[axis],)
    if block_size < 1:
        raise ValueError(f"block_size must be positive, but is {block_size}")
    blocks = list(shape)
    blocks[axis] = -(-shape[axis] // block_size)
    return tuple(blocks)


def native_quantization(given: Quantization, shape: tuple[int, ...]) -> _core.Quantization:
    """The extension's form of the parameters of a tensor that has this shape."""
    if not given:
        return NO_QUANTIZATION
    if unknown := given.keys() - Quantization.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    scale, axis, block_size = given.get("scale"), given.get("axis"), given.get("block_size")
    zero_points = integers("zero_point", given.get("zero_point", 0))
    narrow = bool(given.get("narrow"))
    scales, dtype = readable(() if scale is None else scale)
    scale_type = _SCALE_TYPES.get(dtype, "Float32")

    if axis is None:
        if (scale is not None and scales.size != 1) or zero_points.size != 1 or block_size is not None:
            raise ValueError("several scales or zero points, and a block_size, need an axis")
        single = None if scale is None else floats("scale", scale).item()
        return _core.Quantization.per_tensor(single, zero_points.item(), scale_type, narrow)

    if block_size is not None:  # The library sees only how many there are, and so could not tell a transposed array.
        expected = parameter_shape(shape, axis, block_size)
        for name, array in (("scale", scales), ("zero_point", zero_points)):
            if array.ndim > 1 and array.shape != expected:
                raise ValueError(f"{name}: shape must be {list(expected)}, but is {list(array.shape)}")
    scales = floats("scale", scale) if scale_type == "Float32" else np.ascontiguousarray(as_bits(scales))
    is_shared = zero_points.ndim == 0
    shared = _core.Quantization.per_tensor(None, zero_points.item() if is_shared else 0, scale_type, narrow)
    return shared.along_axis(axis, block_size, scales, np.empty(0, np.int32) if is_shared else zero_points)
