"""Prints tests/kernels/resize/stored_cases.inl: results of the libraries, for the suite that runs without them."""

import zlib
from importlib.metadata import version

import cv2
import libraries
import numpy as np
import PIL
from cases import random_extent

PRESETS = {
    "pillow": ["nearest", "bilinear", "bicubic", "lanczos", "area"],
    "torchvision": ["nearest", "bilinear", "bicubic", "lanczos"],
    "opencv": ["nearest", "bilinear"],
}
# Pillow's two orders, an exact half, and extreme ratios.
SIZES = [(90, 40, 20, 30), (40, 90, 20, 30), (26, 70, 13, 35), (2, 3000, 3, 2), (1, 2, 2, 900), (700, 1, 3, 2)]


def noise(height, width, channels):
    """As resize_test.cpp makes it."""
    index = np.arange(height * width * channels, dtype=np.uint32)
    return (index * index * np.uint32(2654435761) >> 24).astype(np.uint8).reshape(height, width, channels)


def lines():
    libraries_used = f"Pillow {PIL.__version__}, torchvision {version('torchvision')} and OpenCV {cv2.__version__}"
    yield f"// The CRC-32 of what {libraries_used} give. `tests/images/run --store` writes it."
    yield "// clang-format off"
    random = np.random.default_rng(0)
    for preset, interpolations in PRESETS.items():
        for interpolation in interpolations:
            sizes = SIZES + [[random_extent(random, 120) for _ in range(4)] for _ in range(6)]
            for index, (height, width, out_height, out_width) in enumerate(sizes):
                channels = 1 + (index + 3) % 4
                alpha = {"has_alpha": True} if preset == "pillow" and index in (0, 6) else {}
                result = getattr(libraries, preset)(
                    noise(height, width, channels), interpolation, out_width, out_height, **alpha
                )
                case = (
                    f"{preset}, {interpolation.title()}, {{{height}, {width}, {channels}}}, {out_height}, {out_width}"
                )
                yield f"{{{case}, {str(bool(alpha)).lower()}, {zlib.crc32(result.tobytes()):#010x}}},"
    yield "    // clang-format on"


if __name__ == "__main__":
    print(*lines(), sep="\n")
