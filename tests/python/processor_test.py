"""ImageProcessor as a Python user meets it. tests/images compares its bits with those of transformers."""

import gc
import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
import qkern
import torch
from PIL import Image
from samples import pixels

CONFIG = {"image_processor_type": "CLIPImageProcessor", "size": 12, "crop_size": 10}
IMAGE = pixels(30, 20, 3)


def values(processor, *arguments, **settings):
    return processor(*arguments, **settings)["pixel_values"]


@pytest.fixture(name="expected")
def expected_values():
    return values(qkern.ImageProcessor(CONFIG), IMAGE)


def test_every_way_to_give_an_image(expected):
    processor = qkern.ImageProcessor(CONFIG)
    planar = np.ascontiguousarray(IMAGE.transpose(2, 0, 1))
    mirrored = np.ascontiguousarray(IMAGE[::-1, ::-1, ::-1])[::-1, ::-1, ::-1]
    for image in [Image.fromarray(IMAGE), planar, torch.from_numpy(planar), mirrored, IMAGE[None], [[IMAGE]], (IMAGE,)]:
        np.testing.assert_array_equal(values(processor, image), expected, strict=True)
    np.testing.assert_array_equal(values(processor, np.rot90(IMAGE), orient=qkern.Orient(exif=6)), expected)


def test_a_frame_is_its_rgb():
    frame = qkern.YuvFrame.from_buffer(pixels(36, 20), "nv12", width=20, height=24)
    processor = qkern.ImageProcessor(CONFIG)
    for matrix in ["bt601_limited", "bt709_full"]:
        rgb = qkern.yuv_to_rgb(frame, matrix=matrix)
        np.testing.assert_array_equal(values(processor, frame, matrix=matrix), values(processor, rgb))


def test_a_pil_image_lends_its_pixels_for_as_long_as_they_are_needed():
    image = Image.fromarray(IMAGE)
    lent = qkern.as_image(image).data
    image.putpixel((0, 0), (1, 2, 3))
    image.close()
    del image
    gc.collect()
    assert lent[0, 0].tolist() == [1, 2, 3] and np.array_equal(lent[1:], IMAGE[1:])


def test_a_pil_image_of_several_blocks():
    large = np.tile(IMAGE, (80, 100, 1))
    np.testing.assert_array_equal(qkern.as_image(Image.fromarray(large)).data, large)


def test_a_pil_image_in_anothers_memory():
    rows = pixels(9, 12, 4)
    image = Image.frombuffer("RGBA", (10, 9), rows, "raw", "RGBA", 48, -1)
    np.testing.assert_array_equal(qkern.as_image(image).data, rows[::-1, :10])


def test_overrides_may_be_numpys_and_must_matter(expected):
    processor = qkern.ImageProcessor(CONFIG | {"crop_size": 3}, crop_size=np.array([10, 10]))
    np.testing.assert_array_equal(values(processor, IMAGE), expected)
    with pytest.raises(ValueError, match='the override "size" would have no effect'):
        qkern.ImageProcessor({"min_pixels": 100, "max_pixels": 900}, family="Qwen2VL", size={"longest_edge": 400})


def test_a_kept_plan_is_not_taken_for_parameters_with_the_same_bytes():
    processor = qkern.ImageProcessor(CONFIG)
    processor(IMAGE, to=qkern.To("QAsymmS8", scale=0.1, zero_point=np.int8(-56)))
    with pytest.raises(ValueError, match="zero point 200 is outside"):
        processor(IMAGE, to=qkern.To("QAsymmS8", scale=0.1, zero_point=np.uint8(200)))


def test_other_types_and_layouts(expected):
    processor = qkern.ImageProcessor(CONFIG)
    np.testing.assert_array_equal(values(processor, IMAGE, channels_last=True), expected.transpose(0, 2, 3, 1))
    for name, dtype in [("Float16", np.float16), ("BFloat16", ml_dtypes.bfloat16)]:
        np.testing.assert_array_equal(values(processor, IMAGE, to=name), expected.astype(dtype), strict=True)
    for scale in [0.02, 0.020000003]:
        codes = np.clip(np.rint(expected / np.float32(scale)) + 3, -128, 127).astype(np.int8)
        to = qkern.To("QAsymmS8", scale=scale, zero_point=3)
        np.testing.assert_array_equal(values(processor, IMAGE, to=to), codes, strict=True)

    batch = torch.zeros(3, 3, 10, 10, dtype=torch.float16).contiguous(memory_format=torch.channels_last)
    values(processor, IMAGE, out=batch[1:2])
    assert torch.equal(batch[1:2], torch.from_numpy(expected).half()) and not batch[::2].any()


def test_pickling_keeps_the_family_the_back_end_and_the_overrides(tmp_path):
    (tmp_path / "preprocessor_config.json").write_text('{"size": 9}')
    (tmp_path / "config.json").write_text('{"model_type": "vit"}')
    processor = qkern.ImageProcessor.from_pretrained(tmp_path, backend="pil", image_mean=0.25)
    before = values(processor, IMAGE)
    for path in tmp_path.iterdir():
        path.unlink()
    copy = pickle.loads(pickle.dumps(processor))
    assert (copy.family, copy.backend) == ("ViT", "pil")
    np.testing.assert_array_equal(values(copy, IMAGE), before)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_in_a_data_loaders_workers(start, expected):
    processor = qkern.ImageProcessor(CONFIG)
    values(processor, IMAGE, threads=2)
    images = [Image.fromarray(IMAGE)] * 4
    loader = torch.utils.data.DataLoader(images, 2, num_workers=2, collate_fn=processor, multiprocessing_context=start)
    np.testing.assert_array_equal(np.concatenate([batch["pixel_values"] for batch in loader]), expected.repeat(4, 0))


def test_threads_share_it_over_more_sizes_than_it_keeps_plans_for():
    images = [pixels(10 + i, 20, 3) for i in range(150)]
    processor = qkern.ImageProcessor(CONFIG)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda image: values(processor, image), images))
    np.testing.assert_array_equal(np.concatenate(results), values(processor, images))


def test_a_hub_name_needs_the_hubs_client(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(ValueError, match="no file or folder some/model; .* install huggingface_hub"):
        qkern.ImageProcessor.from_pretrained("some/model")


@pytest.mark.parametrize(
    ("image", "words"),
    [
        (IMAGE / 255, "must hold uint8"),
        (IMAGE[:3], "could be first or last; give input_data_format"),
        (IMAGE[..., :2], r"1, 3 or 4 channels, but is \[30, 20, 2\]"),
        (IMAGE[0, 0], "must have 2 or 3 axes"),
        ([], "there are no images"),
    ],
)
def test_refusals(image, words):
    out = np.ones((1, 3, 10, 10), np.float32)
    with pytest.raises(ValueError, match=words):
        qkern.ImageProcessor(json.dumps(CONFIG))(image, out=out)
    assert out.all()


def test_a_palette_is_never_taken_for_grey():
    with pytest.raises(ValueError, match="an image has mode P"):
        qkern.ImageProcessor({}, family="ViT")(Image.fromarray(IMAGE).convert("P"))
