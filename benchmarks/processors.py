"""Times ImageProcessor beside transformers, from Python, on one thread. The two take turns, and must agree."""

import platform
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import qkern
import torch
import transformers
from PIL import Image

WORKLOADS = {"processor_clip": ("CLIP", 8), "processor_qwen2_vl": ("Qwen2VL", 4)}
ROUNDS = 15
CALLS = 5  # In each turn, so that most find the caches as a loop over images would leave them.


def median_microseconds(*calls: Callable[[], object]) -> list[float]:
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, taken in zip(calls, times, strict=True):
            for _ in range(CALLS):
                start = time.perf_counter()
                call()
                taken.append(time.perf_counter() - start)
    return [statistics.median(taken) * 1e6 for taken in times]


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
