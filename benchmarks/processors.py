"""Times ImageProcessor beside transformers, from Python, on one thread. The two take turns, and must agree."""

import platform
from functools import partial
from typing import Any

import numpy as np
import qkern
import torch
import transformers
from PIL import Image
from taking_turns import median_microseconds

WORKLOADS = {"processor_clip": ("CLIP", 8), "processor_qwen2_vl": ("Qwen2VL", 4)}


def main() -> None:
    torch.set_num_threads(1)
    pixels = np.random.default_rng(1).integers(0, 256, (1080, 1920, 3), np.uint8)
    photo = Image.fromarray(pixels).resize((4032, 3024))
    inputs: dict[str, Any] = {"PIL image": Image.fromarray(pixels), "numpy array": pixels, "12 MP PIL image": photo}
    print(f"qkern on {qkern.selected_target()}, transformers {transformers.__version__}, ", end="")
    print(f"Python {platform.python_version()}\n")
    print("| Workload | Input | qkern, µs | transformers, µs | Ratio | Goal |\n|---|---|---|---|---|---|")
    for name, (family, goal) in WORKLOADS.items():
        ours = partial(qkern.ImageProcessor({}, family=family), return_tensors="pt")
        theirs = partial(getattr(transformers, f"{family}ImageProcessor")(), return_tensors="pt")
        for kind, image in inputs.items():
            if not torch.equal(ours(image)["pixel_values"], theirs(image)["pixel_values"]):
                raise SystemExit(f"{name}: the results differ")
            mine, peer = median_microseconds(partial(ours, image), partial(theirs, image))
            wanted = "" if image is photo else goal
            print(f"| {name} | {kind} | {mine:,.0f} | {peer:,.0f} | {peer / mine:.1f} | {wanted} |")


if __name__ == "__main__":
    main()
