"""Compares the image kernels, on every target, with the libraries whose bytes they promise."""

import io

import cv2
import libraries
import numpy as np
import pytest
import qkern
import torch
from cases import random_extent, random_image, random_sizes, trials
from PIL import Image, ImageOps
from targets import on_each_target, require
from torchvision.transforms.v2 import functional
from transformers import CLIPImageProcessor, CLIPImageProcessorPil
from transformers.image_utils import SizeDict
from ultralytics.data.augment import LetterBox

FILTERS = ["nearest", "bilinear", "bicubic", "lanczos"]


def resize(image, preset, interpolation, nearest=None, **settings):
    rules = qkern.Resampling(preset, nearest=nearest)
    return on_each_target(qkern.resize, image, interpolation=interpolation, resampling=rules, **settings)


def compare_resizes(preset, interpolation, library, within=0, count=400, channels=None, **members):
    for random in trials(count):
        *size, height, width = random_sizes(random)
        image = random_image(random, *size, channels)
        results = resize(image, preset, interpolation, width=width, height=height, **members)
        require(results, library(image, interpolation, width, height), (image.shape, height, width), within)


@pytest.mark.parametrize("interpolation", [*FILTERS, "area"])
def test_pillow(interpolation):
    compare_resizes("pillow", interpolation, libraries.pillow)


@pytest.mark.parametrize("channels", [2, 4])
@pytest.mark.parametrize("interpolation", ["nearest", "bicubic"])
def test_pillow_with_alpha(interpolation, channels):
    compare_resizes(
        "pillow", interpolation, lambda *case: libraries.pillow(*case, has_alpha=True), 0, 100, channels, has_alpha=True
    )


@pytest.mark.parametrize("interpolation", FILTERS)
def test_torchvision(interpolation):
    compare_resizes("torchvision", interpolation, libraries.torchvision)


def test_torchvision_nearest_exact():
    compare_resizes(
        "torchvision",
        "nearest",
        lambda image, _, *size: libraries.torchvision(image, "nearest-exact", *size),
        nearest="torch_exact",
    )


@pytest.mark.parametrize(
    ("interpolation", "within"), [("nearest", 0), ("bilinear", 0), ("area", 1), ("bicubic", 1), ("lanczos", 1)]
)
def test_opencv(interpolation, within):
    compare_resizes("opencv", interpolation, libraries.opencv, within)


@pytest.mark.parametrize("preset", ["pillow", "torchvision", "opencv"])
def test_the_sizes_of_cameras_and_models(preset):
    random = np.random.default_rng(0)
    for size, height, width in [
        ((1080, 1920), 224, 224),
        ((1920, 1080), 384, 384),
        ((3024, 4032), 256, 341),
        ((375, 500), 800, 1066),
    ]:
        image = random_image(random, *size, 3)
        for interpolation in FILTERS[: 2 if preset == "opencv" else 3]:
            results = resize(image, preset, interpolation, width=width, height=height)
            require(results, getattr(libraries, preset)(image, interpolation, width, height), (size, interpolation))


@pytest.mark.parametrize("interpolation", FILTERS[1:])
def test_floats_follow_pillow(interpolation):
    for random in trials(100):
        height, width, out_height, out_width = (random_extent(random, 200) for _ in range(4))
        image = random.random((height, width, 1), np.float32)
        expected = np.asarray(
            Image.fromarray(image[:, :, 0]).resize((out_width, out_height), libraries.PILLOW_FILTERS[interpolation])
        )
        results = resize(image, "pillow", interpolation, width=out_width, height=out_height)
        require(results, expected[:, :, None], image.shape, 2e-6)


def test_edges_follow_torchvision():
    for random in trials(300):
        image = random_image(random, *random.integers(20, 300, 2), 1)
        shortest = int(random.integers(20, 100))
        longest = shortest + int(random.integers(1, 100))
        for edges in [(shortest, None), (shortest, longest), (None, longest)]:
            expected = libraries.from_torch(functional.resize(libraries.to_torch(image), edges[0], max_size=edges[1]))
            results = resize(image, "torchvision", "bilinear", shortest_edge=edges[0], longest_edge=edges[1])
            require(results, expected, (image.shape, edges))


def test_center_crops():
    processor, pil_processor = CLIPImageProcessor(), CLIPImageProcessorPil()
    for random in trials(300):
        image = random_image(random, *random.integers(1, 30, 2), 3)
        height, width = random.integers(1, 30, 2).tolist()
        size = SizeDict(height=height, width=width)
        tensor = libraries.to_torch(image)
        crops = {
            "torchvision": functional.center_crop(tensor, [height, width]),
            "transformers": processor.center_crop(tensor, size),
            "transformers_pil": torch.from_numpy(pil_processor.center_crop(tensor.numpy(), size)),
        }
        for rounding, expected in crops.items():
            require(
                on_each_target(qkern.center_crop, image, width=width, height=height, rounding=rounding),
                libraries.from_torch(expected),
                (image.shape, size, rounding),
            )


def test_letterbox_is_ultralytics():
    cases = [((725, 3712), 320, 320), ((1080, 1920), 640, 640)]
    cases += [(random.integers(1, 400, 2), *random.integers(1, 200, 2).tolist()) for random in trials(600)]
    for size, height, width in cases:
        image = random_image(np.random.default_rng(0), *size, 3)
        require(
            on_each_target(qkern.letterbox, image, width=width, height=height),
            LetterBox((height, width))(image=image),
            (size, height, width),
        )


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientations_are_pillows(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    for random in trials(20):
        image = random_image(random, *random.integers(1, 150, 2), 3)
        libraries.to_pillow(image).save(file := io.BytesIO(), "PNG", exif=exif)
        expected = libraries.from_pillow(ImageOps.exif_transpose(Image.open(file)))
        require(on_each_target(qkern.orient, image, exif=orientation), expected, image.shape)


@pytest.mark.parametrize("name", ["NV12", "NV21", "I420", "YV12", "YUYV", "UYVY"])
def test_frames_are_opencvs(name):
    def compare(frame):
        expected = cv2.cvtColor(frame, getattr(cv2, f"COLOR_YUV2RGB_{name}"))
        require(on_each_target(qkern.yuv_to_rgb, frame, format=name.lower()), expected, frame.shape)

    for random in trials(100):
        rows, columns = random_extent(random, 20), 2 * random_extent(random, 200)
        compare(
            random_image(random, rows, columns, 2)
            if name in ("YUYV", "UYVY")
            else random_image(random, 3 * rows, columns, 1)
        )
    if name == "NV12":  # Each 16 by 16 pixels hold every luma under one pair of chroma.
        y, x = np.indices((4096, 4096))
        compare(np.vstack([y % 16 * 16 + x % 16, (np.where(x % 2, y, x) // 16)[::2]]).astype(np.uint8))


def test_regions_are_pillows_crop_and_resize():
    for random in trials(100):
        image = random_image(random, *random.integers(20, 200, 2))
        corners = np.round(random.uniform(-40, 200, (3, 2)) * 2) / 2  # Halves, so that some are ties.
        boxes = np.hstack([corners, corners + random.uniform(2, 150, (3, 2))]).astype(np.float32)
        height, width = random.integers(1, 64, 2).tolist()
        picture = libraries.to_pillow(image)
        expected = np.stack(
            [
                libraries.from_pillow(picture.crop(box.tolist()).resize((width, height), Image.Resampling.BILINEAR))
                for box in boxes
            ]
        )
        require(
            on_each_target(qkern.extract_regions, image, boxes, width=width, height=height),
            expected,
            (image.shape, boxes),
        )


def test_warp_is_within_a_level_of_opencv():
    for random in trials(100):
        image = random_image(random, *random.integers(1, 200, 2), random.choice([1, 3, 4]))
        height, width = random.integers(1, 150, 2).tolist()
        matrix = cv2.getRotationMatrix2D(
            random.uniform(0, 100, 2).tolist(), random.uniform(0, 360), random.uniform(0.2, 3)
        )
        expected = cv2.warpAffine(image, matrix, (width, height)).reshape(height, width, -1)
        require(
            on_each_target(qkern.warp, image, qkern.PointMap.from_opencv(matrix), width=width, height=height),
            expected,
            (image.shape, matrix),
            1,
        )
