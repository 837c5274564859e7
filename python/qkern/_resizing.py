"""The image kernels that make new pixels. Each takes an HW, HWC or NHWC image, and keeps its type."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TypeAlias, cast

from . import _core
from ._arrays import Array, ArrayLike, Out, floats
from ._geometry import LetterboxGeometry, PointMap, rows
from ._names import CoordinateMode, EdgeRounding, Interpolation, NearestRule, ResamplingPreset, ResizeArithmetic
from ._pillow import is_pil_image
from ._stages import KernelStage, run_on_image
from ._tensor import TensorLike

Places: TypeAlias = ArrayLike | Sequence[PointMap]

_MAX_COLOR_CHANNELS = 4


@dataclass(frozen=True)
class Resampling:
    """A preset's rules for resizing, with some of them changed to suit another runtime. None keeps the preset's.

    Attributes:
        preset: The library to start from. "plain" has the defaults of ONNX's Resize.
        coordinates: Where each pixel is sampled. The names are ONNX's.
        nearest: Which pixel the filter "nearest" copies.
        arithmetic: How 8-bit codes are weighted and rounded.
        antialias: Whether the filter widens as the image shrinks, so that every pixel counts.
        excludes_outside: Whether the filter stops at an edge. If not, the edge's pixel repeats beyond it.
        lanczos_lobes: From 2 to 4.
        cubic_a: The parameter of Keys' cubic, from -1 to 0.
    """

    preset: ResamplingPreset
    _: KW_ONLY
    coordinates: CoordinateMode | None = None
    nearest: NearestRule | None = None
    arithmetic: ResizeArithmetic | None = None
    antialias: bool | None = None
    excludes_outside: bool | None = None
    lanczos_lobes: int | None = None
    cubic_a: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Resize(KernelStage):
    """`resize` as a stage."""

    width: int | None = None
    height: int | None = None
    shortest_edge: int | None = None
    longest_edge: int | None = None
    edge_rounding: EdgeRounding = "torchvision"
    scale_x: float | None = None
    scale_y: float | None = None
    interpolation: Interpolation = "bilinear"
    resampling: ResamplingPreset | Resampling = "pillow"
    has_alpha: bool | None = None
    roi: Sequence[float] = (0, 0, 1, 1)
    channels_last: bool = False

    def _kernel(self) -> _core.Kernel:
        return _core.resize(
            width=self.width or 0,
            height=self.height or 0,
            shortest_edge=self.shortest_edge or 0,
            longest_edge=self.longest_edge or 0,
            edge_rounding=self.edge_rounding,
            scale_x=self.scale_x or 0,
            scale_y=self.scale_y or 0,
            interpolation=self.interpolation,
            resampling=_native_resampling(self.resampling),
            has_alpha=bool(self.has_alpha),
            roi=self.roi,
            is_channels_last=self.channels_last,
        )


def resize(
    image: TensorLike,
    *,
    width: int | None = None,
    height: int | None = None,
    shortest_edge: int | None = None,
    longest_edge: int | None = None,
    edge_rounding: EdgeRounding = "torchvision",
    scale_x: float | None = None,
    scale_y: float | None = None,
    interpolation: Interpolation = "bilinear",
    resampling: ResamplingPreset | Resampling = "pillow",
    has_alpha: bool | None = None,
    roi: Sequence[float] = (0, 0, 1, 1),
    channels_last: bool = False,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Stretches or shrinks an image, by default exactly as Pillow does. Give a size, an edge, or scales.

    Args:
        image: An HW, HWC or NHWC array, or a PIL image.
        width: Of the result.
        height: Of the result.
        shortest_edge: The length of the shorter edge. The other keeps the proportions.
        longest_edge: The same for the longer edge. Beside `shortest_edge` it is a limit, as torchvision's `max_size`.
        edge_rounding: Whose rule rounds the other edge. "transformers" is that of its DETR and SAM.
        scale_x: Output pixels for each input pixel, as ONNX's `scales`.
        scale_y: The same for the height.
        interpolation: The filter.
        resampling: The library whose bytes to give.
        has_alpha: Whether the last of 2 or 4 channels weights the others. By default it does where Pillow would: for
            a PIL image in mode LA or RGBA, under "pillow".
        roi: Left, top, right and bottom from 0 to 1, for the coordinates "tf_crop_and_resize".
        channels_last: Vouches for a shape that would be refused because it looks channels-first.
        out: Where to write the result, which is then returned.
        threads: The most threads to use. The bytes are the same for any number.
    """
    if has_alpha is None:
        has_alpha = resampling == "pillow" and is_pil_image(image) and image.mode in ("LA", "RGBA")
    stage = Resize(
        width=width,
        height=height,
        shortest_edge=shortest_edge,
        longest_edge=longest_edge,
        edge_rounding=edge_rounding,
        scale_x=scale_x,
        scale_y=scale_y,
        interpolation=interpolation,
        resampling=resampling,
        has_alpha=has_alpha,
        roi=roi,
        channels_last=channels_last,
    )
    return run_on_image(stage._kernel(), image, out, threads)


@dataclass(frozen=True, kw_only=True, eq=False)
class Letterbox(KernelStage):
    """`letterbox` as a stage."""

    width: int
    height: int
    color: ArrayLike | None = None
    interpolation: Interpolation = "bilinear"
    resampling: ResamplingPreset | Resampling = "opencv"

    def geometry(self, *, source_width: int, source_height: int) -> LetterboxGeometry:
        """Gives where the picture lies for an input of this size, which leads a detector's boxes back to that input."""
        picture = _core.letterbox_picture(source_width, source_height, self.width, self.height)
        return LetterboxGeometry(*picture, source_width, source_height)

    def _kernel(self) -> _core.Kernel:
        color = None if self.color is None else _native_color(self.color)
        return _core.letterbox(self.width, self.height, color, self.interpolation, _native_resampling(self.resampling))


def letterbox(
    image: TensorLike,
    *,
    width: int,
    height: int,
    color: ArrayLike | None = None,
    interpolation: Interpolation = "bilinear",
    resampling: ResamplingPreset | Resampling = "opencv",
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Resizes an image to fit `width` by `height` with its proportions kept, and centres it between borders.

    The defaults are those that YOLO models are trained with. `color` holds one real value for all channels, or one for
    each. Without it, an 8-bit image gets the grey level 114. `Letterbox.geometry` says where the picture lies.
    """
    stage = Letterbox(width=width, height=height, color=color, interpolation=interpolation, resampling=resampling)
    return run_on_image(stage._kernel(), image, out, threads)


@dataclass(frozen=True, eq=False)
class Warp(KernelStage):
    """`warp` as a stage."""

    map: PointMap
    _: KW_ONLY
    width: int
    height: int
    color: ArrayLike = 0

    def _kernel(self) -> _core.Kernel:
        if not isinstance(self.map, PointMap):
            raise TypeError("warp: map must be a PointMap; PointMap.from_opencv makes one of a matrix")
        return _core.warp(self.width, self.height, self.map._native(), _native_color(self.color))


def warp(
    image: TensorLike,
    map: PointMap,
    *,
    width: int,
    height: int,
    color: ArrayLike = 0,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Samples an 8-bit image bilinearly, along a map from the result to the image. `color` lies all around it."""
    return run_on_image(Warp(map, width=width, height=height, color=color)._kernel(), image, out, threads)


@dataclass(frozen=True, kw_only=True, eq=False)
class Regions(KernelStage):
    """`extract_regions` as a stage. Each run of the plan brings the places, of which there may be up to `count`."""

    count: int
    width: int
    height: int
    color: ArrayLike = 0
    interpolation: Interpolation = "bilinear"
    resampling: ResamplingPreset | Resampling = "pillow"

    def source_map(self, box: ArrayLike) -> PointMap:
        """Gives the map from the image that is made for a box back to the input."""
        (edges,) = rows("box", box, 4)
        return PointMap(*_core.PointMap.of_region(edges, self.width, self.height).members)

    def _kernel(self, places: _core.Places | None = None) -> _core.Kernel:
        rules, color = _native_resampling(self.resampling), _native_color(self.color)
        places = native_places([]) if places is None else places
        return _core.regions(self.count, self.width, self.height, self.interpolation, rules, color, places)


def extract_regions(
    image: TensorLike,
    places: Places,
    *,
    count: int | None = None,
    width: int,
    height: int,
    color: ArrayLike = 0,
    interpolation: Interpolation = "bilinear",
    resampling: ResamplingPreset | Resampling = "pillow",
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Cuts regions out of one image, and makes a batch of images of one size from them.

    Args:
        image: An HW or HWC array, or a PIL image.
        places: Boxes as `[N, 4]` left, top, right and bottom, which are cropped and resized as in Pillow. Or a
            `PointMap` for each region, by which it is warped.
        count: The size of the batch, if it is more than the places. The rest hold the colour.
        width: Of each image.
        height: Of each image.
        color: Of all that lies around the input: one real value for all channels, or one for each.
        interpolation: The filter for boxes.
        resampling: The library whose bytes to give for boxes.
        out: Where to write the result, which is then returned.
        threads: The most threads to use.
    """
    found = native_places(places)
    wanted = len(found) if count is None else count
    # A detector may find nothing, but the library's batch needs an image.
    is_empty = wanted == len(found) == 0 and out is None
    stage = Regions(
        count=1 if is_empty else wanted,
        width=width,
        height=height,
        color=color,
        interpolation=interpolation,
        resampling=resampling,
    )
    batch = run_on_image(stage._kernel(found), image, out, threads)
    return cast(Out, cast(Array, batch)[:0]) if is_empty else batch


def native_places(places: Places) -> _core.Places:
    """The extension's form of boxes or maps."""
    if isinstance(places, Sequence) and all(isinstance(place, PointMap) for place in places):
        return _core.Places.of_maps([place._members() for place in cast(Sequence[PointMap], places)])
    return _core.Places.of_boxes(rows("places", cast(ArrayLike, places), 4))


def _native_resampling(resampling: ResamplingPreset | Resampling) -> _core.Resampling:
    return _core.Resampling.of(**vars(resampling if isinstance(resampling, Resampling) else Resampling(resampling)))


def _native_color(color: ArrayLike) -> list[float]:
    values: list[float] = floats("color", color).ravel().tolist()
    if not 1 <= len(values) <= _MAX_COLOR_CHANNELS:
        raise ValueError(f"color must have from 1 to {_MAX_COLOR_CHANNELS} values, but has {len(values)}")
    return values * _MAX_COLOR_CHANNELS if len(values) == 1 else values + [0] * (_MAX_COLOR_CHANNELS - len(values))
