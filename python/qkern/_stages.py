"""What all stages share, and how a kernel's function runs its stage by itself."""

from abc import ABC, abstractmethod

from . import _core
from ._arrays import Out
from ._outputs import prepare_output
from ._targets import native_context
from ._tensor import TensorLike, as_tensor, native_info, native_input, with_channel_axis

DEFAULT_ROUNDING = _core.Rounding.of("onnx")


class Stage(ABC):
    """One step of a `Pipeline`. It is a kernel's settings, which are checked when the pipeline is planned."""

    @abstractmethod
    def _add_to(self, pipeline: _core.Pipeline) -> None: ...


class KernelStage(Stage):
    """A stage that is one descriptor of the library."""

    @abstractmethod
    def _kernel(self) -> _core.Kernel: ...

    def _add_to(self, pipeline: _core.Pipeline) -> None:
        pipeline.add(self._kernel())


def run_keeping_type(kernel: _core.Kernel, x: TensorLike, out: Out | None, threads: int, *, is_hw: bool = False) -> Out:
    """Runs a kernel whose result has the type and the parameters of its input."""
    tensor = as_tensor(x)
    info = native_info(tensor)
    result, target = prepare_output(kernel.output_info(info), out, is_hw=is_hw)
    kernel.run(native_input(tensor, info), target, DEFAULT_ROUNDING, native_context(threads))
    return result


def run_on_image(kernel: _core.Kernel, image: TensorLike, out: Out | None, threads: int) -> Out:
    """`run_keeping_type`, where an HW image counts as one channel, and gives an HW result."""
    tensor = as_tensor(image)
    is_hw = len(tensor.shape) == 2
    return run_keeping_type(kernel, with_channel_axis(tensor) if is_hw else tensor, out, threads, is_hw=is_hw)
