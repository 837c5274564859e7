"""PIL images as arrays. Pillow is never imported here: whoever has such an image has imported it."""

import sys
from typing import TYPE_CHECKING, TypeGuard

if TYPE_CHECKING:
    from PIL.Image import Image


def is_pil_image(source: object) -> TypeGuard["Image"]:
    """Whether this is a PIL image."""
    module = sys.modules.get("PIL.Image")
    return module is not None and isinstance(source, module.Image)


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
