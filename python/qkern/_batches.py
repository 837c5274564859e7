"""The many ways in which transformers takes images, as lists of HWC pixels and frames."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ._arrays import Array, ArrayLike, readable
from ._frames import YuvFrame
from ._names import ChannelOrder
from ._pillow import as_rgb_or_rgba, is_pil_image, pixels_of

Picture: TypeAlias = ArrayLike | YuvFrame
Images: TypeAlias = Picture | Sequence[Picture] | Sequence[Sequence[Picture]]

CHANNEL_COUNTS = (1, 3, 4)


class Pixels(NamedTuple):
    """An image as HWC bytes."""

    data: Array
    is_array: bool  # Whether it came as an array or a tensor, and not as a PIL image.


def samples_of(images: Images, convert_rgb: bool, order: ChannelOrder | None) -> list[list[Pixels | YuvFrame]]:
    """The images of each sample. Only a list of lists, or of batches, has more than one sample."""
    if order not in (None, "channels_first", "channels_last"):
        raise ValueError(f"input_data_format must be one of 'channels_first', 'channels_last', but is {order!r}")
    items = images if isinstance(images, list | tuple) else [images]
    groups = [_flattened(item, convert_rgb, order) for item in items]
    is_nested = any(isinstance(item, list | tuple) or getattr(item, "ndim", 0) == 4 for item in items)
    return groups if is_nested else [[image for group in groups for image in group]]


def _flattened(item: object, convert_rgb: bool, order: ChannelOrder | None) -> list[Pixels | YuvFrame]:
    if isinstance(item, YuvFrame):
        return [item]
    if isinstance(item, list | tuple):
        return [image for each in item for image in _flattened(each, convert_rgb, order)]
    if is_pil_image(item):
        if not convert_rgb and item.mode not in ("L", "RGB", "RGBA"):
            raise ValueError(f"the config does not convert to RGB, and an image has mode {item.mode}; convert it first")
        return [Pixels(np.atleast_3d(pixels_of(as_rgb_or_rgba(item) if convert_rgb else item)), False)]
    if not hasattr(item, "__dlpack__") and not hasattr(item, "__array_interface__"):
        raise TypeError(f"an image must be a PIL image, an array, a tensor or a YuvFrame, not {type(item).__name__}")
    array, dtype = readable(item)
    if dtype != "uint8":
        raise ValueError(f"an image must hold uint8, as a decoder gives it, but holds {dtype}")
    return [Pixels(_channels_last(each, order), True) for each in (array if array.ndim == 4 else [array])]


def _channels_last(array: Array, order: ChannelOrder | None) -> Array:
    if array.ndim == 2:
        return array[..., np.newaxis]
    if array.ndim != 3:
        raise ValueError(f"an image must have 2 or 3 axes, or 4 as a batch, but has shape {list(array.shape)}")
    if order is None:
        may_be_first, may_be_last = array.shape[0] in CHANNEL_COUNTS, array.shape[2] in CHANNEL_COUNTS
        if may_be_first and may_be_last:
            raise ValueError(
                f"the channels of shape {list(array.shape)} could be first or last; give input_data_format"
            )
        order = "channels_first" if may_be_first else "channels_last"
    return array.transpose(1, 2, 0) if order == "channels_first" else array
