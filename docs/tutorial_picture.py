"""Draws docs/tutorial.png. It needs the qkern package and Pillow."""

from pathlib import Path
from typing import Any

import numpy as np
import qkern
from PIL import Image, ImageDraw

SIDE = 200  # Of each panel.
GAP = 24
PANELS: dict[str, tuple[str, dict[str, Any]]] = {
    "ResNet: the centre": ("ConvNext", {"size": 224}),
    "ViT: all of it, squeezed": ("ViT", {}),
    "SAM: all of it, padded": ("Sam", {}),
    "SmolVLM: squares, then all of it": ("Idefics3", {"size": {"longest_edge": 1092}}),
}


def scene() -> Image.Image:
    image = Image.new("RGB", (1200, 750), "#9fd3f2")
    draw = ImageDraw.Draw(image)
    draw.circle((1060, 140), 95, "#ffd23f")
    draw.ellipse((-300, 480, 800, 1100), "#6cb85c")
    draw.ellipse((400, 520, 1600, 1200), "#4f9e4a")
    draw.rectangle((470, 370, 730, 600), "#f6efe0")
    draw.polygon([(435, 370), (600, 215), (765, 370)], "#c4483c")
    draw.rectangle((565, 470, 635, 600), "#6b4a34")
    draw.rectangle((115, 400, 150, 560), "#6b4a34")
    draw.circle((132, 335), 100, "#2f7d46")
    return image


def panel_of(image: Image.Image, family: str, config: dict[str, Any]) -> Image.Image:
    processor = qkern.ImageProcessor(config, family=family, do_rescale=False, do_normalize=False)
    pixels = processor(image, to=qkern.To("QAsymmU8", scale=1), channels_last=True)["pixel_values"]
    squares = pixels.reshape(-1, *pixels.shape[-3:])
    across = int(np.ceil(np.sqrt(len(squares))))
    step = (SIDE + 4) // across
    panel = Image.new("RGB", (SIDE, SIDE), "white")
    for i, square in enumerate(squares):
        panel.paste(Image.fromarray(square).resize((step - 4, step - 4)), (i % across * step, i // across * step))
    return panel


def main() -> None:
    image = scene()
    panels = {"The picture": image.resize((SIDE * image.width // image.height, SIDE))}
    panels |= {title: panel_of(image, *how) for title, how in PANELS.items()}
    figure = Image.new("RGB", (sum(panel.width + GAP for panel in panels.values()) + GAP, SIDE + 3 * GAP), "white")
    left = GAP
    for title, panel in panels.items():
        figure.paste(panel, (left, GAP))
        ImageDraw.Draw(figure).text((left, SIDE + GAP + 8), title, "black", font_size=14)
        left += panel.width + GAP
    figure.save(Path(__file__).with_name("tutorial.png"), optimize=True)


if __name__ == "__main__":
    main()
