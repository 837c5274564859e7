"""Changing a tensor's type."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Unpack

from . import _core
from ._arrays import ArrayLike, Out, floats, integers
from ._names import DataType, Relation, Rescaling, Rounding
from ._outputs import prepare_output, real_type_for
from ._quantization import Quantization, native_quantization
from ._stages import Stage
from ._targets import native_context
from ._tensor import Tensor, TensorLike, as_tensor, native_info, native_input


@dataclass(frozen=True, kw_only=True, eq=False)
class Requantize:
    """The last step of an integer convolution: `clamp(round((code - zero point + bias) * ratio) + new zero point)`.

    Attributes:
        multiplier: With `shift`, it gives the ratio as `multiplier * 2**(shift - 31)`; see `to_fixed_point`. Both are
            single integers, or arrays along `axis`. Without them, the ratio is that of the two scales.
        shift: A positive one shifts left.
        bias: One integer for each index along `axis`, in the input's steps.
        clamp: The lowest and the highest code to write.
        axis: The axis that the arrays follow.
    """

    multiplier: ArrayLike | None = None
    shift: ArrayLike | None = None
    bias: ArrayLike | None = None
    clamp: tuple[int, int] | None = None
    axis: int = -1

    def _native(self) -> _core.Requantize:
        multipliers, shifts = integers("multiplier", self.multiplier), integers("shift", self.shift)
        bias = integers("bias", self.bias).ravel().tolist()
        if multipliers.ndim == shifts.ndim == 0:
            return _core.Requantize.of((multipliers.item(), shifts.item()), self.axis, [], [], bias, self.clamp)
        return _core.Requantize.of(
            None, self.axis, multipliers.ravel().tolist(), shifts.ravel().tolist(), bias, self.clamp
        )


class To(Stage):
    """A type to convert to. As a stage it quantizes, dequantizes, requantizes or casts, as the two types need.

    The normalizations and `pad` also take one as `to=`, and then write that type in the same pass.
    The arguments are those of `requantize`.
    """

    def __init__(
        self,
        type: DataType,
        *,
        rounding: Rounding | None = None,
        rescaling: Rescaling | None = None,
        in_integers: Requantize | None = None,
        **quantization: Unpack[Quantization],
    ) -> None:
        self.type: DataType = type
        self.rounding: Rounding = rounding or ("onnx" if in_integers is None else "tflite_reference")
        self.rescaling = rescaling
        self.in_integers = in_integers
        self.quantization = quantization

    def __repr__(self) -> str:
        settings = vars(self) | {"type": None, "quantization": None} | dict(self.quantization)
        return f"To({self.type!r}{''.join(f', {name}={to!r}' for name, to in settings.items() if to is not None)})"

    def _info(self, shape: tuple[int, ...]) -> _core.TensorInfo:
        return _core.TensorInfo(str(self.type), shape, native_quantization(self.quantization, shape))

    def _rule(self) -> _core.Rounding:
        return _core.Rounding.of(self.rounding, self.rescaling)

    def _add_to(self, pipeline: _core.Pipeline) -> None:
        # Only the shape of blocked arrays is checked against the tensor's, which is known once the stages so far are.
        is_blocked = self.quantization.get("block_size") is not None
        shape = tuple(pipeline.plan(native_context(1), False).output.shape) if is_blocked else ()
        how = None if self.in_integers is None else self.in_integers._native()
        pipeline.add_conversion(str(self.type), native_quantization(self.quantization, shape), self._rule(), how)


def quantize(
    x: TensorLike,
    type: DataType,
    *,
    rounding: Rounding = "onnx",
    importance: ArrayLike | None = None,
    out: Out | None = None,
    threads: int = 1,
    **quantization: Unpack[Quantization],
) -> Out:
    """Turns real values into codes: `clamp(round(x / scale) + zero_point)`. NaN gives the zero point.

    A block type, such as "GgufQ4_K", instead chooses its own scales, and refuses values that are not finite.

    Args:
        x: Floats of any width up to 32 bits.
        type: The type of the codes, such as "QAsymmS8". A packed or block type gives its bytes.
        rounding: The runtime whose bytes to give.
        importance: For a block type: how much the errors at each index of the last axis matter.
        out: Where to write the result, which is then returned.
        threads: The most threads to use. The bytes are the same for any number.
        **quantization: `scale` and `zero_point`, and for several of them `axis` and `block_size`; see `Quantization`.
    """
    to = To(type, rounding=rounding, **quantization)
    if importance is None:
        return _convert(_core.quantize, x, to, out, threads)
    columns = floats("importance", importance)
    if columns.ndim != 1 or columns.size == 0:  # The library would take no values for no importance.
        raise ValueError(f"importance must have one value for each column, but has shape {list(columns.shape)}")

    def run(source: _core.Input, target: _core.Output, _: _core.Rounding, context: _core.Context) -> None:
        _core.quantize_with_importance(source, target, columns, context)

    return _convert(run, x, to, out, threads)


def dequantize(
    codes: TensorLike,
    type: DataType | None = None,
    *,
    rounding: Rounding = "onnx",
    out: Out | None = None,
    threads: int = 1,
    **quantization: Unpack[Quantization],
) -> Out:
    """Turns codes into real values: `(code - zero_point) * scale`.

    Args:
        codes: Integers or small floats. Give packed ones, and blocks, as a `Tensor`.
        type: The type of the result. By default it is that of `out`, or else "Float32".
        rounding: It matters only where the result is an 8-bit float.
        out: Where to write the result, which is then returned.
        threads: The most threads to use.
        **quantization: The parameters of `codes`, unless it is a `Tensor` that has them; see `Quantization`.
    """
    to = To(type or real_type_for(out), rounding=rounding)
    return _convert(_core.dequantize, Tensor(codes, **quantization), to, out, threads)


def requantize(
    codes: TensorLike,
    type: DataType,
    *,
    rounding: Rounding | None = None,
    rescaling: Rescaling | None = None,
    in_integers: Requantize | None = None,
    out: Out | None = None,
    threads: int = 1,
    **quantization: Unpack[Quantization],
) -> Out:
    """Turns codes into those of another type or scale.

    Args:
        codes: A `Tensor` with its parameters. With multipliers of your own, an array will do.
        type: The type of the result.
        rounding: The runtime whose bytes to give. It is "onnx" by default, or "tflite_reference" with `in_integers`.
        rescaling: Replaces that runtime's way from one scale to the other.
        in_integers: Multipliers, a bias and a clamp.
        out: Where to write the result, which is then returned.
        threads: The most threads to use.
        **quantization: The parameters of the result; see `Quantization`.
    """
    run = _core.requantize if in_integers is None else in_integers._native().run
    to = To(type, rounding=rounding, rescaling=rescaling, in_integers=in_integers, **quantization)
    return _convert(run, codes, to, out, threads)


def cast(
    x: TensorLike, type: DataType, *, rounding: Rounding = "onnx", out: Out | None = None, threads: int = 1
) -> Out:
    """Converts between the floats and "Boolean", with no scale. Ties go to even.

    `rounding` says what an 8-bit float does with a value beyond its range.
    """
    return _convert(_core.cast, x, To(type, rounding=rounding), out, threads)


def to_fixed_point(ratio: float) -> tuple[int, int]:
    """Gives the multiplier and the shift that are nearest to `ratio`, as TFLite finds them."""
    return _core.to_fixed_point(ratio)


def codes_where(type: DataType, relation: Relation, threshold: float, *, scale: float, zero_point: int = 0) -> range:
    """Gives exactly the codes whose dequantized values stand so to the threshold.

    If there are none, `start` is above every code and `stop` is not, so one comparison with either end stays right.
    """
    lowest, highest = _core.codes_where(type, relation, threshold, scale, zero_point)
    return range(lowest, highest + 1)


def run_converting(kernel: _core.Kernel, x: TensorLike, to: To | DataType | None, out: Out | None, threads: int) -> Out:
    """Runs a kernel that can write any type. Without `to`, that is the type of `out`, or else "Float32"."""
    if not isinstance(to, To):
        to = To(to or real_type_for(out))
    if to.in_integers is not None:
        raise ValueError("to: in_integers is for requantize and for pipelines")
    tensor = as_tensor(x)
    info = native_info(tensor)
    result, target = prepare_output(to._info(tuple(kernel.output_info(info).shape)), out)
    kernel.run(native_input(tensor, info), target, to._rule(), native_context(threads))
    return result


def _convert(
    run: Callable[[_core.Input, _core.Output, _core.Rounding, _core.Context], None],
    x: TensorLike,
    to: To,
    out: Out | None,
    threads: int,
) -> Out:
    tensor = as_tensor(x)
    result, target = prepare_output(to._info(tensor.shape), out)
    run(native_input(tensor), target, to._rule(), native_context(threads))
    return result
