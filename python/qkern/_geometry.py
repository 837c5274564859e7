"""Places in an image. Pixel i covers the coordinates from i to i + 1, so its centre is at i + 0.5."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from typing import Any, Self

import numpy as np

from . import _core
from ._arrays import Array, ArrayLike, floats


@dataclass(frozen=True)
class PointMap:
    """An affine map from the points of an output to those of its source.

    x becomes `xx * x + xy * y + x0`, and y becomes `yx * x + yy * y + y0`.
    """

    xx: float = 1
    xy: float = 0
    x0: float = 0
    yx: float = 0
    yy: float = 1
    y0: float = 0

    @classmethod
    def from_opencv(cls, matrix: ArrayLike) -> Self:
        """Gives the same map as a 2 by 3 matrix for `cv2.warpAffine`, which leads the other way."""
        members = np.asarray(matrix, np.float64)
        if members.shape != (2, 3):
            raise ValueError(f"matrix: shape must be [2, 3], but is {list(members.shape)}")
        return cls(*_core.PointMap.from_opencv(cls(*members.ravel().tolist())._native()).members)

    @classmethod
    def from_corners(
        cls, top_left: ArrayLike, top_right: ArrayLike, bottom_left: ArrayLike, *, width: int, height: int
    ) -> Self:
        """Gives the map that fills an output of this size with a parallelogram, such as a rotated box."""
        corners = [point for corner in (top_left, top_right, bottom_left) for point in rows("a corner", corner, 2)]
        return cls(*_core.PointMap.from_corners(corners, width, height).members)

    @classmethod
    def aligning(cls, landmarks: ArrayLike, wanted: ArrayLike) -> Self:
        """Gives the turn, scale and shift that put the source's `landmarks` nearest to where they are `wanted`.

        Both are `[N, 2]`, as in face alignment. Unless two points differ, there is no such map, and kernels refuse it.
        """
        found, goals = rows("landmarks", landmarks, 2), rows("wanted", wanted, 2)
        if len(found) != len(goals):
            raise ValueError(f"there are {len(found)} landmarks, but {len(goals)} are wanted")
        return cls(*_core.PointMap.aligning(found, goals).members)

    def then(self, earlier: "PointMap") -> "PointMap":
        """Gives this map followed by that of an earlier stage, whose output is this one's source."""
        return PointMap(*self._native().then(earlier._native()).members)

    def inverse(self) -> "PointMap":
        """Gives the map from the source to the output. If there is none, its members are not finite."""
        return PointMap(*self._native().inverse().members)

    def source_points(self, points: ArrayLike) -> Array:
        """Gives where points of the output lie in the source. The last axis holds x and y."""
        return _mapped(self._native().source_points, "points", points, 2)

    def source_boxes(self, boxes: ArrayLike) -> Array:
        """Gives the least upright boxes that hold those of the output. The last axis is left, top, right and bottom."""
        return _mapped(self._native().source_boxes, "boxes", boxes, 4)

    def _members(self) -> tuple[float, ...]:
        return self.xx, self.xy, self.x0, self.yx, self.yy, self.y0

    def _native(self) -> _core.PointMap:
        return _core.PointMap.of(self._members())


@dataclass(frozen=True)
class LetterboxGeometry:
    """Where `letterbox` puts the picture. `Letterbox.geometry` gives one.

    Attributes:
        width: Of the resized picture.
        height: Of the resized picture.
        left: The columns of border before it.
        top: The rows of border above it.
        source_width: Of the input.
        source_height: Of the input.
    """

    width: int
    height: int
    left: int
    top: int
    source_width: int
    source_height: int

    def source_points(self, points: ArrayLike) -> Array:
        """Maps points of the output to the input. One in a border lands outside it."""
        return _mapped(self._native().source_points, "points", points, 2)

    def source_boxes(self, boxes: ArrayLike) -> Array:
        """Maps boxes of the output to the input, and clips them to it. The last axis is left, top, right and bottom."""
        return _mapped(self._native().source_boxes, "boxes", boxes, 4)

    def source_map(self) -> PointMap:
        """Gives `source_points` as a map, which can be joined to those of earlier stages."""
        return PointMap(*self._native().source_map().members)

    def _native(self) -> _core.LetterboxGeometry:
        return _core.LetterboxGeometry(*astuple(self))


def rows(argument: str, values: ArrayLike, length: int) -> list[Any]:
    """The points or boxes along the last axis of an array, as lists of `length` numbers."""
    array = floats(argument, values)
    if array.shape[-1:] != (length,) and array.shape != (0,):
        raise ValueError(f"{argument}: the last axis must have extent {length}, but the shape is {list(array.shape)}")
    return list(array.reshape(-1, length).tolist())


def _mapped(map_rows: Callable[[list[Any]], object], argument: str, values: ArrayLike, length: int) -> Array:
    array = floats(argument, values)
    return np.array(map_rows(rows(argument, array, length)), np.float32).reshape(array.shape)
