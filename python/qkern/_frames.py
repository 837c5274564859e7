"""Frames as a camera or a video decoder delivers them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from . import _core
from ._arrays import ArrayLike, Out, readable
from ._names import YuvFormat, YuvMatrix
from ._outputs import prepare_output
from ._stages import KernelStage, run_keeping_type
from ._targets import native_context
from ._tensor import TensorLike


class YuvFrame:
    """A frame's three planes, each wherever it lies. It borrows them, and `yuv_to_rgb` or a plan takes it.

    Args:
        y: Luma as `[H, W]`. It is uint8, or uint16 with ten bits at the top.
        u: Blue chroma, with half the columns, rounded up. It has half the rows, or for 8-bit 4:2:2 all of them.
        v: Red chroma, likewise. For NV12 with its pairs apart, these two are `pairs[..., 0]` and `pairs[..., 1]`.
    """

    def __init__(self, y: ArrayLike, u: ArrayLike, v: ArrayLike) -> None:
        planes, dtypes = zip(*map(readable, (y, u, v)), strict=True)
        if set(dtypes) not in ({"uint8"}, {"uint16"}):
            raise ValueError(f"frame: the planes must all be uint8 or all be uint16, but are {', '.join(dtypes)}")
        luma, blue, red = (list(plane.shape) for plane in planes)
        if len(luma) != 2:
            raise ValueError(f"frame: y: shape must be [H, W], but is {luma}")
        halves = [(extent + 1) // 2 for extent in luma]
        allowed = [halves, [luma[0], halves[1]]] if dtypes[0] == "uint8" else [halves]
        if blue not in allowed or red != blue:
            choices = " or ".join(map(str, allowed))
            raise ValueError(f"frame: the shapes of u and v must both be {choices}, but are {blue} and {red}")
        self._native = _core.YuvFrame.of_planes(*planes)

    @classmethod
    def from_buffer(cls, buffer: ArrayLike, format: YuvFormat, *, width: int, height: int, row_stride: int = 0) -> Self:
        """Gives the frame in one contiguous buffer, such as `bytes`, an `mmap` or an array.

        `row_stride` is that of the first plane, in bytes, and 0 means that rows have no padding. The chroma rows of
        "i420" and "yv12" have half of it.
        """
        array = np.frombuffer(buffer, np.uint8) if isinstance(buffer, bytes) else readable(buffer)[0]
        if array.dtype not in (np.uint8, np.uint16) or not array.flags.c_contiguous:
            raise ValueError("frame: the buffer must be contiguous, and hold uint8 or uint16")
        frame = cls.__new__(cls)
        frame._native = _core.YuvFrame.of_buffer(array.reshape(-1).view(np.uint8), format, width, height, row_stride)
        return frame

    @property
    def width(self) -> int:
        """In pixels."""
        return self._native.info.shape[1]

    @property
    def height(self) -> int:
        """In pixels."""
        return self._native.info.shape[0]


@dataclass(frozen=True, kw_only=True, eq=False)
class YuvToRgb(KernelStage):
    """`yuv_to_rgb` as a stage."""

    format: YuvFormat = "nv12"
    matrix: YuvMatrix = "bt601_limited"

    def _kernel(self) -> _core.Kernel:
        return _core.yuv_to_rgb(self.format, self.matrix)


def yuv_to_rgb(
    frame: YuvFrame | TensorLike,
    *,
    format: YuvFormat = "nv12",
    matrix: YuvMatrix = "bt601_limited",
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Makes `[H, W, 3]` RGB of a frame.

    Args:
        frame: A `YuvFrame`, or an array in OpenCV's shape: `[H, W, 2]` for "yuyv" and "uyvy", and `[H * 3 / 2, W]` for
            the others. A batch of those has four axes.
        format: How an array holds the frame. A `YuvFrame` says that itself.
        matrix: The coefficients and the range. The default gives the bytes of OpenCV's `cvtColor`.
        out: Where to write the result, which is then returned.
        threads: The most threads to use.
    """
    kernel = YuvToRgb(format=format, matrix=matrix)._kernel()
    if not isinstance(frame, YuvFrame):
        return run_keeping_type(kernel, frame, out, threads)
    result, target = prepare_output(kernel.output_info(frame._native.info), out)
    frame._native.to_rgb(target, matrix, native_context(threads))
    return result
