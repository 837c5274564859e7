"""ImageProcessor in the places where users run it: before a real model, and under Ray Data."""

import numpy as np
import pytest
import qkern
import ray
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForImageClassification

MODEL = "microsoft/resnet-50"


def photo(seed):
    coarse = np.random.default_rng(seed).integers(0, 256, (9, 12, 3), np.uint8)
    return Image.fromarray(coarse).resize((640, 427), Image.BICUBIC)


@pytest.mark.parametrize("backend", ["torchvision", "pil"])
def test_a_real_model_gives_equal_logits(backend):
    model = AutoModelForImageClassification.from_pretrained(MODEL).eval()
    images = [photo(1), photo(2)]
    with torch.no_grad():
        ours = model(**qkern.ImageProcessor.from_pretrained(MODEL, backend=backend)(images, return_tensors="pt")).logits
        theirs = model(**AutoImageProcessor.from_pretrained(MODEL, backend=backend)(images, return_tensors="pt")).logits
    assert torch.equal(ours, theirs) and not torch.equal(ours[0], ours[1])


def test_under_ray_data():
    processor = qkern.ImageProcessor.from_pretrained(MODEL)
    images = np.stack([np.asarray(photo(seed)) for seed in range(6)])
    ray.init(address="local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
    try:
        dataset = ray.data.from_numpy([images[:3], images[3:]])
        rows = dataset.map_batches(lambda batch: {"data": batch["data"], **processor(batch["data"])}).take_all()
    finally:
        ray.shutdown()
    assert len(rows) == len(images)
    for row in rows:
        np.testing.assert_array_equal(row["pixel_values"], processor(row["data"])["pixel_values"][0], strict=True)
