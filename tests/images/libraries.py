"""What each library makes of an HWC array."""

import cv2
import numpy as np
import torch
from PIL import Image
from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2 import functional

PILLOW_FILTERS = {
    "nearest": Image.Resampling.NEAREST,
    "bilinear": Image.Resampling.BILINEAR,
    "bicubic": Image.Resampling.BICUBIC,
    "lanczos": Image.Resampling.LANCZOS,
    "area": Image.Resampling.BOX,
}
OPENCV_FILTERS = {
    "nearest": cv2.INTER_NEAREST,
    "bilinear": cv2.INTER_LINEAR,
    "bicubic": cv2.INTER_CUBIC,
    "lanczos": cv2.INTER_LANCZOS4,
    "area": cv2.INTER_AREA,
}


def to_pillow(image, has_alpha=False):
    height, width, channels = image.shape
    mode = {1: "L", 2: "LA" if has_alpha else "La", 3: "RGB", 4: "RGBA" if has_alpha else "RGBX"}[channels]
    return Image.frombytes(mode, (width, height), image.tobytes())


def from_pillow(picture):
    return np.frombuffer(picture.tobytes(), np.uint8).reshape(picture.height, picture.width, -1)


def to_torch(image):
    return torch.from_numpy(image).permute(2, 0, 1)


def from_torch(tensor):
    return tensor.permute(1, 2, 0).numpy()


def pillow(image, interpolation, width, height, has_alpha=False):
    return from_pillow(to_pillow(image, has_alpha).resize((width, height), PILLOW_FILTERS[interpolation]))


def torchvision(image, interpolation, width, height, antialias=True):
    return from_torch(
        functional.resize(to_torch(image), [height, width], InterpolationMode(interpolation), antialias=antialias)
    )


def opencv(image, interpolation, width, height):
    return cv2.resize(image, (width, height), interpolation=OPENCV_FILTERS[interpolation]).reshape(height, width, -1)
