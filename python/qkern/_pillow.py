"""PIL images as arrays. Pillow is never imported here: whoever has such an image has imported it."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from . import _core
from ._arrays import Array

if TYPE_CHECKING:
    from PIL.Image import Image


def is_pil_image(source: object) -> TypeGuard["Image"]:
    """Whether this is a PIL image."""
    module = sys.modules.get("PIL.Image")
    return module is not None and isinstance(source, module.Image)


def pixels_of(image: "Image") -> Array:
    """The array of the image's mode. It is Pillow's own memory if that holds RGB, in one block with no gaps."""
    image.load()
    pillow = sys.modules["PIL.Image"]
    can_lend = hasattr(image, "__arrow_c_array__") and not image.readonly and pillow.core.get_alignment() == 1
    if image.mode == "RGB" and can_lend and image.width * image.height > 0:
        with suppress(ValueError):  # A large image lies in several blocks.
            return _core.rgb_in_arrow_array(image.__arrow_c_array__()[1], image.height, image.width)
    return np.asarray(image)


def without_palette(image: "Image") -> "Image":
    """The image, with colours in place of any indices into a palette. No colour changes."""
    if image.mode not in ("P", "PA"):
        return image
    return image.convert("RGBA" if image.has_transparency_data else "RGB")


def rgb_on_white(image: "Image") -> "Image":
    """The image in RGB, and over white where it is transparent, as `convert_to_rgb` in transformers makes it."""
    if "A" not in image.getbands() and image.info.get("transparency") is None:
        return image if image.mode == "RGB" else image.convert("RGB")
    canvas: Image = sys.modules["PIL.Image"].new("RGBA", image.size, "white")
    canvas.alpha_composite(image.convert("RGBA"))
    return canvas.convert("RGB")
