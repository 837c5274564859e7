"""Chains of kernels that run in as few passes over memory as they can."""

from typing import cast

from . import _core
from ._arrays import Out
from ._frames import YuvFrame
from ._names import DataType
from ._outputs import prepare_output
from ._resizing import Places, native_places
from ._stages import Stage
from ._targets import native_context
from ._tensor import Tensor, TensorLike, as_tensor, native_input


class Plan:
    """A pipeline that is ready to run on inputs of one shape and type. `Pipeline.plan` makes one.

    It never changes, so threads can share it. Print it to see each stage's shape and type, and what was fused.
    """

    def __init__(self, native: _core.Plan) -> None:
        self._native = native

    @property
    def output_shape(self) -> tuple[int, ...]:
        """The shape of the result, in elements."""
        return tuple(self._native.output.shape)

    @property
    def output_type(self) -> DataType:
        """The type of the result."""
        return cast(DataType, self._native.output.type)

    @property
    def workspace_bytes(self) -> int:
        """The memory that a run needs besides its input and its result."""
        return self._native.workspace_bytes

    def __call__(self, x: TensorLike | YuvFrame, places: Places | None = None, *, out: Out | None = None) -> Out:
        """Runs the stages. The bytes are those of their kernels, called one by one.

        Args:
            x: An input like the planned one, with any strides. An array takes the planned parameters.
            places: The boxes or maps for a `Regions` stage.
            out: Where to write the result, which is then returned.
        """
        found = None if places is None else native_places(places)
        result, target = prepare_output(self._native.output, out)
        if isinstance(x, YuvFrame):
            self._native.run(x._native, found, target)
        else:
            self._native.run(self._input(as_tensor(x)), found, target)
        return result

    def __str__(self) -> str:
        return self._native.describe()

    def _input(self, tensor: Tensor) -> _core.Input:
        if tensor.quantization:
            return native_input(tensor)
        return native_input(tensor, _core.TensorInfo(tensor.type, tensor.shape, self._native.input.quantization))


class Pipeline:
    """A list of stages, such as `Resize(...)`, `Standardize(...)` and `To(...)`. It can be pickled.

    The image stages need a channel axis, so give an HW image as `image[..., None]`.

    Attributes:
        stages: In the order in which they run.
    """

    def __init__(self, *stages: Stage) -> None:
        for position, stage in enumerate(stages, 1):
            if not isinstance(stage, Stage):
                raise TypeError(f"stage {position} must be a Stage, such as qkern.Resize(...), but is {stage!r}")
        self.stages = stages

    def plan(self, like: TensorLike | YuvFrame, *, threads: int = 1, fuse: bool = True) -> Plan:
        """Checks the stages and fuses them. The plan keeps a copy of their arrays.

        Args:
            like: An input with the shape, type, strides and parameters to plan for. Its elements are not read.
            threads: The most threads that each run uses.
            fuse: Whether stages may share a pass. The bytes are the same either way.
        """
        pipeline = _core.Pipeline(
            like._native.info if isinstance(like, YuvFrame) else native_input(as_tensor(like)).info
        )
        for stage in self.stages:
            stage._add_to(pipeline)
        return Plan(pipeline.plan(native_context(threads), fuse))

    def __call__(
        self, x: TensorLike | YuvFrame, places: Places | None = None, *, out: Out | None = None, threads: int = 1
    ) -> Out:
        """Plans for `x`, and runs once. For many inputs of one shape, keep the `plan` instead."""
        source = x if isinstance(x, YuvFrame) else as_tensor(x)
        return self.plan(source, threads=threads)(source, places, out=out)

    def __repr__(self) -> str:
        return f"Pipeline({', '.join(map(repr, self.stages))})"
