"""ImageProcessor gives the bits of transformers, for random configs and for those of real models."""

import copy
import os

import numpy as np
import pytest
import qkern
import torch
import transformers
from PIL import Image
from processor_cases import FAMILIES, pick, random_config, random_images
from transformers import AutoImageProcessor

TRIALS = int(120 * float(os.environ.get("QKERN_TEST_EFFORT", "1")))
BACKENDS = ["torchvision", "pil"]
MODELS = [
    "microsoft/resnet-50",
    "google/vit-base-patch16-224",
    "facebook/dinov2-small",
    "facebook/detr-resnet-50",
    "google/siglip-base-patch16-224",
    "HuggingFaceTB/SmolVLM-256M-Instruct",
    "timm/resnet18.a1_in1k",
]

transformers.logging.set_verbosity_error()


def their_class(family, backend):
    return getattr(
        transformers, f"{family}ImageProcessor{'Pil' if backend == 'pil' and family != 'TimmWrapper' else ''}"
    )


def require_same(ours, theirs, case):
    assert set(ours) == set(theirs), case
    for key, value in theirs.items():
        if key in ("rows", "cols"):
            assert [row[: len(mine)] for row, mine in zip(value, ours[key], strict=True)] == ours[key], (key, case)
            continue
        expected = value.numpy()
        if key == "pixel_values":  # With no rescaling and no normalizing, transformers leaves them as bytes.
            assert expected.dtype in (np.float32, np.uint8), case
            expected = expected.astype(np.float32)
        assert ours[key].dtype == expected.dtype and ours[key].shape == expected.shape, (key, case)
        assert ours[key].tobytes() == expected.tobytes(), (key, case)


def photo(rng, height, width):
    """Smooth shapes with noise on them."""
    coarse = Image.fromarray(rng.integers(0, 256, (9, 12, 3), np.uint8)).resize((width, height), Image.BICUBIC)
    return Image.fromarray(np.asarray(coarse) ^ rng.integers(0, 16, (height, width, 3), np.uint8))


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("family", [*FAMILIES, "TimmWrapper"])
def test_random_configs(family, backend):
    compared = 0
    for seed in range(TRIALS):
        rng = np.random.default_rng([seed, len(family), backend == "pil"])
        config, images = random_config(rng, family, backend), random_images(rng, family)
        try:
            theirs = their_class(family, backend).from_dict(copy.deepcopy(config))(images, return_tensors="pt")
        except (ValueError, RuntimeError, TypeError):
            continue  # The images do not stack, say, or their channels do not suit the statistics.
        compared += 1
        processor = qkern.ImageProcessor(config, backend=backend)
        with qkern.use_target(pick(rng, *qkern.available_targets())):
            require_same(processor(images, threads=pick(rng, 1, 3)), theirs, (seed, config))
    assert compared > TRIALS / 3


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("family", FAMILIES)
def test_the_defaults_and_the_file_that_transformers_saves(family, backend, tmp_path):
    theirs = their_class(family, backend)()
    theirs.save_pretrained(tmp_path)
    image = photo(np.random.default_rng(1), 517, 771)
    expected = theirs(image, return_tensors="pt")
    require_same(qkern.ImageProcessor({}, family=family, backend=backend)(image), expected, "defaults")
    require_same(qkern.ImageProcessor.from_pretrained(tmp_path, backend=backend)(image), expected, "saved")


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("model", MODELS)
def test_real_configs(model, backend):
    theirs = AutoImageProcessor.from_pretrained(model, **({} if model.startswith("timm/") else {"backend": backend}))
    ours = qkern.ImageProcessor.from_pretrained(model, backend=backend)
    rng = np.random.default_rng(2)
    for height, width in [(480, 640), (1201, 333), (57, 91)]:
        image = photo(rng, height, width)
        require_same(ours(image), theirs(image, return_tensors="pt"), (height, width))


@pytest.mark.parametrize("backend", BACKENDS)
def test_every_colour_under_every_alpha(backend):
    colour, alpha = np.meshgrid(np.arange(256, dtype=np.uint8), np.arange(256, dtype=np.uint8))
    pixels = np.stack([colour, colour, colour, alpha], axis=-1)
    theirs = their_class("Siglip", backend)(do_resize=False)
    ours = qkern.ImageProcessor({"do_resize": False}, family="Siglip", backend=backend)
    for image in [pixels, Image.fromarray(pixels), Image.fromarray(pixels).convert("P")]:
        require_same(ours(image), theirs(image, return_tensors="pt"), type(image))


def test_a_banner_that_grows_wider_than_a_fused_pass_takes():
    image = photo(np.random.default_rng(5), 10, 3000)
    expected = transformers.CLIPImageProcessor()(image, return_tensors="pt")
    require_same(qkern.ImageProcessor({}, family="CLIP")(image), expected, "banner")


def test_idefics3_beyond_its_own_limit():
    config = {"size": {"longest_edge": 5001}, "do_image_splitting": False, "resample": 2}
    image = photo(np.random.default_rng(3), 31, 413)
    expected = transformers.Idefics3ImageProcessor(**config)(image, return_tensors="pt")
    require_same(qkern.ImageProcessor(config, family="Idefics3")(image), expected, "4096")


@pytest.mark.parametrize("type", ["float16", "bfloat16"])
def test_half_floats_are_those_of_torch(type):
    image = photo(np.random.default_rng(4), 300, 200)
    expected = transformers.Qwen2VLImageProcessor()(image, return_tensors="pt")["pixel_values"].to(getattr(torch, type))
    name = {"float16": "Float16", "bfloat16": "BFloat16"}[type]
    ours = qkern.ImageProcessor({}, family="Qwen2VL")(image, to=name, return_tensors="pt")["pixel_values"]
    assert ours.dtype == expected.dtype and torch.equal(ours, expected)
