"""The image kernels that only move pixels. Each takes an HW, HWC or NHWC image, and keeps its type."""

from dataclasses import dataclass

from . import _core
from ._arrays import Out
from ._geometry import PointMap
from ._names import CenterRounding
from ._stages import KernelStage, run_on_image
from ._tensor import TensorLike


@dataclass(frozen=True, kw_only=True, eq=False)
class Crop(KernelStage):
    """`crop` as a stage."""

    x: int = 0
    y: int = 0
    width: int
    height: int

    def _kernel(self) -> _core.Kernel:
        return _core.crop(self.x, self.y, self.width, self.height)


def crop(
    image: TensorLike, *, x: int = 0, y: int = 0, width: int, height: int, out: Out | None = None, threads: int = 1
) -> Out:
    """Copies the rectangle that starts at column `x` and row `y`. It must lie within the image."""
    return run_on_image(Crop(x=x, y=y, width=width, height=height)._kernel(), image, out, threads)


@dataclass(frozen=True, kw_only=True, eq=False)
class CenterCrop(KernelStage):
    """`center_crop` as a stage."""

    width: int
    height: int
    rounding: CenterRounding = "torchvision"

    def _kernel(self) -> _core.Kernel:
        return _core.center_crop(self.width, self.height, self.rounding)


def center_crop(
    image: TensorLike,
    *,
    width: int,
    height: int,
    rounding: CenterRounding = "torchvision",
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Copies the centre of an image. One that is too small gets a border of real zeros.

    `rounding` names the library that says which way to lean when an odd number of pixels is left over.
    """
    return run_on_image(CenterCrop(width=width, height=height, rounding=rounding)._kernel(), image, out, threads)


@dataclass(frozen=True, kw_only=True, eq=False)
class PadToMultiple(KernelStage):
    """`pad_to_multiple` as a stage."""

    width: int
    height: int
    fill: float = 0
    fill_is_code: bool = False

    def _kernel(self) -> _core.Kernel:
        return _core.pad_to_multiple(self.width, self.height, self.fill, self.fill_is_code)


def pad_to_multiple(
    image: TensorLike,
    *,
    width: int,
    height: int,
    fill: float = 0,
    fill_is_code: bool = False,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Pads an image at the right and the bottom, up to multiples of `width` and `height`. The fill is as in `pad`."""
    stage = PadToMultiple(width=width, height=height, fill=fill, fill_is_code=fill_is_code)
    return run_on_image(stage._kernel(), image, out, threads)


@dataclass(frozen=True, kw_only=True, eq=False)
class Orient(KernelStage):
    """`orient` as a stage."""

    quarter_turns: int = 0
    mirror: bool = False
    exif: int | None = None

    def source_map(self, *, source_width: int, source_height: int) -> PointMap:
        """Gives the map from the result back to an input of this size."""
        return PointMap(*_core.PointMap.of_orient(*self._turn(), source_width, source_height).members)

    def _turn(self) -> tuple[int, bool]:
        if self.exif is None:
            return self.quarter_turns, bool(self.mirror)
        if self.quarter_turns or self.mirror:
            raise ValueError("orient: give exif, or quarter_turns and mirror, but not both")
        return _core.exif_turn(self.exif)

    def _kernel(self) -> _core.Kernel:
        return _core.orient(*self._turn())


def orient(
    image: TensorLike,
    *,
    quarter_turns: int = 0,
    mirror: bool = False,
    exif: int | None = None,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Turns an image clockwise by -3 to 3 quarters, and then, with `mirror`, swaps its left and right.

    Or give a photograph's `exif` orientation, from 1 to 8 or 0 for none, to set it upright.
    """
    return run_on_image(Orient(quarter_turns=quarter_turns, mirror=mirror, exif=exif)._kernel(), image, out, threads)
