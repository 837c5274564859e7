"""PIL images as arrays. Pillow is never imported here: whoever has such an image has imported it."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np

from . import _core
from ._arrays import Array

if TYPE_CHECKING:
    from PIL.Image import Image

BAND_BYTES = 1 << 18  # It stays in the cache between its two copies.


def is_pil_image(source: object) -> TypeGuard["Image"]:
    """Whether this is a PIL image."""
    module = sys.modules.get("PIL.Image")
    return module is not None and isinstance(source, module.Image)


def pixels_of(image: "Image") -> Array:
    """The array of the image's mode. For RGB and RGBA it is Pillow's own memory, or one copy if that is in pieces."""
    image.load()
    can_lend = hasattr(image, "__arrow_c_array__") and sys.modules["PIL.Image"].core.get_alignment() == 1
    if not can_lend or image.mode not in ("RGB", "RGBA") or not 0 < 4 * image.width <= BAND_BYTES or not image.height:
        return np.asarray(image)
    if not image.readonly:  # That would be another's memory, whose rows may have gaps.
        with suppress(ValueError):  # An image of over 16 MB lies in several blocks.
            return _lent_by(image)[..., : len(image.mode)]
    pixels = np.empty((image.height, image.width, 4), np.uint8)
    rows = BAND_BYTES // (4 * image.width)
    for top in range(0, image.height, rows):
        pixels[top : top + rows] = _lent_by(image.crop((0, top, image.width, min(top + rows, image.height))))
    return pixels[..., : len(image.mode)]


def _lent_by(image: "Image") -> Array:
    capsule: Any = image.__arrow_c_array__()[1]
    return _core.pixels_in_arrow_array(capsule, image.height, image.width)


def as_rgb_or_rgba(image: "Image") -> "Image":
    """The image in RGBA if any of it can be transparent, and otherwise in RGB."""
    mode = "RGBA" if "A" in image.getbands() or image.info.get("transparency") is not None else "RGB"
    return image if image.mode == mode else image.convert(mode)


def without_palette(image: "Image") -> "Image":
    """The image, with colours in place of any indices into a palette. No colour changes."""
    if image.mode not in ("P", "PA"):
        return image
    return image.convert("RGBA" if image.has_transparency_data else "RGB")
