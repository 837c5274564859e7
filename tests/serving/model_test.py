"""A real model cannot tell ImageProcessor from transformers."""

import numpy as np
import pytest
import qkern
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForImageClassification

MODEL = "microsoft/resnet-50"


@pytest.mark.parametrize("backend", ["torchvision", "pil"])
def test_equal_logits(backend):
    model = AutoModelForImageClassification.from_pretrained(MODEL).eval()
    shapes = np.random.default_rng(1).integers(0, 256, (2, 9, 12, 3), np.uint8)
    images = [Image.fromarray(each).resize((640, 427), Image.BICUBIC) for each in shapes]
    with torch.no_grad():
        ours = model(**qkern.ImageProcessor.from_pretrained(MODEL, backend=backend)(images, return_tensors="pt")).logits
        theirs = model(**AutoImageProcessor.from_pretrained(MODEL, backend=backend)(images, return_tensors="pt")).logits
    assert torch.equal(ours, theirs) and not torch.equal(ours[0], ours[1])
