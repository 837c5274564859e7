"""Random configs for each family, and random images to go with them."""

import numpy as np
from PIL import Image


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def side(rng, least=4, most=90):
    return int(rng.integers(least, most))


def box(rng):
    return {"height": side(rng), "width": side(rng)}


def any_size(rng):
    edges = {"shortest_edge": side(rng), "longest_edge": side(rng, 30, 140)}
    limits = {"max_height": side(rng, 20), "max_width": side(rng, 20)}
    return pick(rng, box(rng), {"shortest_edge": side(rng)}, edges, limits, side(rng), [side(rng), side(rng)])


def some(rng, **settings):
    """Each setting is given, left out, or null."""
    chances = {key: rng.random() for key in settings}
    return {key: None if chances[key] < 0.05 else value for key, value in settings.items() if chances[key] < 0.7}


def switch(rng, chance):
    return bool(rng.random() < chance)


def shared_settings(rng, backend):
    statistics = pick(rng, 3, 3, 3, None)
    return some(
        rng,
        do_resize=switch(rng, 0.85),
        resample=int(rng.integers(5 if backend == "pil" else 4)),
        do_rescale=switch(rng, 0.8),
        rescale_factor=pick(rng, 1 / 255, 1 / 127.5, 1 / 256, rng.uniform(0.001, 2)),
        do_normalize=switch(rng, 0.8),
        image_mean=np.asarray(rng.uniform(-1, 1, statistics)).tolist(),
        image_std=np.asarray(rng.uniform(0.1, 2, statistics)).tolist(),
        do_convert_rgb=switch(rng, 0.7),
        do_center_crop=switch(rng, 0.5),
        do_pad=switch(rng, 0.5),
        pad_size=pick(rng, None, None, {"height": side(rng, 80, 160), "width": side(rng, 80, 160)}),
    ) | {"crop_size": pick(rng, box(rng), side(rng))}


def plain(rng):
    return {"size": any_size(rng)} | some(rng, default_to_square=switch(rng, 0.5))


def detr(rng):
    return {"size": any_size(rng)} | some(rng, max_size=side(rng, 40, 140), pad_and_return_pixel_mask=switch(rng, 0.7))


def gemma3(rng):
    return {
        "size": pick(rng, box(rng), side(rng)),
        "do_pan_and_scan": switch(rng, 0.7),
        "pan_and_scan_min_crop_size": side(rng, 3, 50),
        "pan_and_scan_max_num_crops": side(rng, 1, 6),
        "pan_and_scan_min_ratio_to_activate": rng.uniform(1, 2),
    }


def qwen2_vl(rng):
    least, most = side(rng, 16, 4000), side(rng, 4000, 12000)
    budget = {"min_pixels": least, "max_pixels": most}
    return pick(
        rng, {"size": {"shortest_edge": least, "longest_edge": most}}, budget, budget | {"size": budget}
    ) | some(rng, patch_size=side(rng, 1, 20), merge_size=side(rng, 1, 4), temporal_patch_size=side(rng, 1, 6))


def idefics3(rng):
    return {
        "size": pick(rng, {"longest_edge": side(rng, 10, 150)}, box(rng)),
        "max_image_size": {"longest_edge": side(rng, 8, 60)},
    } | some(rng, do_image_splitting=switch(rng, 0.7), return_row_col_info=True)


def timm(rng):
    height = side(rng)
    return {"input_size": [3, height, pick(rng, height, side(rng))]} | some(
        rng,
        interpolation=pick(rng, "nearest", "bilinear", "bicubic", "lanczos", "box"),
        crop_pct=pick(rng, 0.875, 0.95, 1.0, rng.uniform(0.6, 1.2)),
        crop_mode=pick(rng, "center", "squash", "border"),
        mean=rng.uniform(0, 1, 3).tolist(),
        std=rng.uniform(0.1, 2, 3).tolist(),
    )


FAMILIES = {
    "ViT": plain,
    "DeiT": plain,
    "CLIP": lambda rng: plain(rng) | {"use_square_size": switch(rng, 0.1)},
    "Siglip": plain,
    "Bit": plain,
    "ConvNext": lambda rng: (
        {"size": pick(rng, side(rng), side(rng), {"shortest_edge": side(rng, 380, 388)})}
        | some(rng, crop_pct=rng.uniform(0.5, 1.3))
    ),
    "MobileNetV2": plain,
    "Detr": detr,
    "RTDetr": lambda rng: {"size": pick(rng, box(rng), any_size(rng))},
    "Sam": lambda rng: {"size": {"longest_edge": side(rng)}, "pad_size": side(rng, 90, 130)},
    "Gemma3": gemma3,
    "Qwen2VL": qwen2_vl,
    "Idefics3": idefics3,
    "SmolVLM": idefics3,
    "Pixtral": lambda rng: (
        {"size": pick(rng, {"longest_edge": side(rng)}, box(rng))}
        | some(rng, patch_size=pick(rng, side(rng, 1, 20), {"height": side(rng, 1, 20), "width": side(rng, 1, 20)}))
    ),
}


def random_config(rng, family, backend):
    if family == "TimmWrapper":
        return {"architecture": "resnet18", "pretrained_cfg": timm(rng)}
    return {"image_processor_type": f"{family}ImageProcessor"} | shared_settings(rng, backend) | FAMILIES[family](rng)


def random_image(rng, size):
    """A PIL image or an array. Its sides are over 4, so that no array's layout is in doubt."""
    channels = pick(rng, 3, 3, 3, 3, 3, 3, 1, 4)
    pixels = rng.integers(0, 256, (*size, channels), np.uint8)
    if channels == 4:
        pixels[::2, :, 3] = 255
    image = Image.fromarray(pixels[..., 0] if channels == 1 else pixels)
    return pick(rng, image, pixels, np.ascontiguousarray(pixels.transpose(2, 0, 1)))


def random_images(rng, family):
    def size():
        return pick(rng, (side(rng, 5, 130), side(rng, 5, 130)), (side(rng, 5, 40), side(rng, 100, 400)), (84, 56))

    first = size()

    def several():
        return [random_image(rng, pick(rng, first, size())) for _ in range(pick(rng, 1, 1, 2, 3))]

    return [several(), several()] if family in ("Idefics3", "SmolVLM") and switch(rng, 0.5) else several()
