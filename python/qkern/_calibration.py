"""Choosing a scale and a zero point."""

from collections.abc import Callable

import numpy as np

from . import _core
from ._arrays import SupportsDLPack
from ._names import Calibration, DataType, Rounding
from ._outputs import prepare_output
from ._quantization import NO_QUANTIZATION, Quantization, parameter_shape
from ._targets import native_context
from ._tensor import Tensor, TensorLike, as_tensor, native_input


def choose_quantization(
    x: TensorLike,
    type: DataType,
    *,
    axis: int | None = None,
    block_size: int | None = None,
    calibration: Calibration = "onnx",
    symmetric: bool = False,
    narrow: bool = False,
    reduce_range: bool = False,
    threads: int = 1,
) -> Quantization:
    """Gives the parameters with which an integer type covers zero and all the values of `x`, which must be finite.

    Args:
        x: Real values.
        type: The type of the codes.
        axis: Asks for parameters for each index along this axis.
        block_size: Asks for them for each block of this many elements along `axis`.
        calibration: The tool whose scale and zero point to give, to the last bit.
        symmetric: Puts the zero point on the middle code.
        narrow: Leaves out the type's lowest code.
        reduce_range: Fits the range to half of the codes.
        threads: The most threads to use.

    Returns:
        The keywords for `quantize`, `Tensor` or `To`.
    """
    tensor = as_tensor(x)
    rule = _core.Calibration.of(calibration, symmetric, narrow, reduce_range)
    source, context = native_input(tensor), native_context(threads)
    return _chosen(
        lambda along: _core.choose_quantization(source, type, along, rule, context), tensor, axis, block_size, narrow
    )


def choose_quantization_for_range(
    lowest: float,
    highest: float,
    type: DataType,
    *,
    calibration: Calibration = "onnx",
    symmetric: bool = False,
    narrow: bool = False,
    reduce_range: bool = False,
) -> Quantization:
    """`choose_quantization` for the values from `lowest` to `highest`."""
    rule = _core.Calibration.of(calibration, symmetric, narrow, reduce_range)
    scale, zero_point = _core.choose_for_range(lowest, highest, type, rule)
    return {"scale": scale, "zero_point": zero_point, "narrow": narrow}


def dynamic_quantize(
    x: TensorLike,
    type: DataType,
    *,
    axis: int | None = None,
    block_size: int | None = None,
    calibration: Calibration = "onnx",
    symmetric: bool = False,
    narrow: bool = False,
    reduce_range: bool = False,
    rounding: Rounding = "onnx",
    out: SupportsDLPack | None = None,
    threads: int = 1,
) -> Tensor:
    """Chooses parameters as `choose_quantization` does, and quantizes with them.

    Returns:
        The codes with their parameters, which `dequantize` takes as they are. Its `data` is in `out`, if that is given.
    """
    tensor = as_tensor(x)
    choice, rule = _core.Calibration.of(calibration, symmetric, narrow, reduce_range), _core.Rounding.of(rounding)
    codes, target = prepare_output(_core.TensorInfo(type, tensor.shape, NO_QUANTIZATION), out)
    source, context = native_input(tensor), native_context(threads)
    chosen = _chosen(
        lambda along: _core.dynamic_quantize(source, target, along, choice, rule, context),
        tensor,
        axis,
        block_size,
        narrow,
    )
    return Tensor(codes, type, shape=tensor.shape, **chosen)


def _chosen(
    choose: Callable[[_core.AlongAxis | None], tuple[float, int]],
    tensor: Tensor,
    axis: int | None,
    block_size: int | None,
    narrow: bool,
) -> Quantization:
    if axis is None:
        if block_size is not None:
            raise ValueError("block_size needs an axis")
        scale, zero_point = choose(None)
        return {"scale": scale, "zero_point": zero_point, "narrow": narrow}
    shape = parameter_shape(tensor.shape, axis, block_size)
    scales, zero_points = np.empty(shape, np.float32), np.empty(shape, np.int32)
    choose(_core.AlongAxis(axis, block_size or 0, scales, zero_points))
    return {"scale": scales, "zero_point": zero_points, "axis": axis, "block_size": block_size, "narrow": narrow}
