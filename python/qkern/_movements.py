"""The kernels that move the elements of any tensor."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from . import _core
from ._arrays import Out
from ._conversions import To, run_converting
from ._names import DataType, PadMode
from ._stages import KernelStage, run_keeping_type
from ._tensor import Tensor, TensorLike, as_tensor, with_channel_axis


@dataclass(frozen=True, kw_only=True, eq=False)
class Pad(KernelStage):
    """`pad` as a stage."""

    before: Sequence[int] = ()
    after: Sequence[int] = ()
    mode: PadMode = "constant"
    fill: float = 0
    fill_is_code: bool = False

    def _kernel(self) -> _core.Kernel:
        return _core.pad(self.before, self.after, self.mode, self.fill, self.fill_is_code)


def pad(
    x: TensorLike,
    *,
    before: Sequence[int] = (),
    after: Sequence[int] = (),
    mode: PadMode = "constant",
    fill: float = 0,
    fill_is_code: bool = False,
    to: To | DataType | None = None,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Adds borders.

    Args:
        x: Any type.
        before: The elements to add at the start of each axis. A negative amount crops.
        after: The same at the end.
        mode: What the borders hold. The names are those of `numpy.pad`.
        fill: The real value of a constant border, as in PyTorch. A `Tensor`'s parameters encode it.
        fill_is_code: Whether `fill` is a code instead, as in ONNX and TFLite.
        to: The type of the result, or a `To` with its parameters. By default they are those of `x`.
        out: Where to write the result, which is then returned.
        threads: The most threads to use.
    """
    kernel = Pad(before=before, after=after, mode=mode, fill=fill, fill_is_code=fill_is_code)._kernel()
    return run_keeping_type(kernel, x, out, threads) if to is None else run_converting(kernel, x, to, out, threads)


@dataclass(frozen=True, eq=False)
class Permute(KernelStage):
    """`permute` as a stage."""

    order: Sequence[int]
    _: KW_ONLY
    inverse: bool = False

    def _kernel(self) -> _core.Kernel:
        return _core.permute(self.order, self.inverse)


def permute(
    x: TensorLike, order: Sequence[int], *, inverse: bool = False, out: Out | None = None, threads: int = 1
) -> Out:
    """Copies a tensor so that axis i of the result is axis `order[i]` of `x`, as in `numpy.transpose`.

    With `inverse`, axis i of `x` becomes axis `order[i]`, as in Arm NN. Arrays of parameters are left to the caller.
    """
    tensor = as_tensor(x)
    codes = Tensor(tensor.data, tensor.type, shape=tensor.shape)
    return run_keeping_type(Permute(order, inverse=inverse)._kernel(), codes, out, threads)


@dataclass(frozen=True, eq=False)
class Reshape(KernelStage):
    """`reshape` as a stage."""

    shape: Sequence[int]

    def _kernel(self) -> _core.Kernel:
        return _core.reshape(self.shape)


def reshape(x: TensorLike, shape: Sequence[int], *, out: Out | None = None, threads: int = 1) -> Out:
    """Copies the elements, in row-major order, to a tensor of another shape. One extent may be -1, for what is left."""
    return run_keeping_type(Reshape(shape)._kernel(), x, out, threads)


@dataclass(frozen=True, eq=False)
class SelectChannels(KernelStage):
    """`select_channels` as a stage."""

    channels: Sequence[int]

    def _kernel(self) -> _core.Kernel:
        return _core.select_channels(self.channels)


def select_channels(image: TensorLike, channels: Sequence[int], *, out: Out | None = None, threads: int = 1) -> Out:
    """Picks up to 8 channels along the last axis. So `(2, 1, 0)` makes RGB of BGR or BGRA.

    Two axes count as an HW image of one channel, of which `(0, 0, 0)` makes RGB.
    """
    tensor = as_tensor(image)
    source = with_channel_axis(tensor) if len(tensor.shape) == 2 else tensor
    return run_keeping_type(SelectChannels(channels)._kernel(), source, out, threads)
