"""Pillow and torchvision, for python_peers.cpp. It reads requests, and answers each with a line and perhaps an image.

A request is one of:
    prepare PEER FILTER H W C RESIZED_H RESIZED_W CROP, and the image: answers with the job's number
    run JOB: answers with the seconds that one call took
    result JOB: answers with an empty line, and the image that the job last made
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from PIL import Image
from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2 import functional


def prepare(peer: str, interpolation: str, *numbers: str) -> Callable[[], Any]:
    height, width, channels, resized_height, resized_width, crop = map(int, numbers)
    pixels = bytearray(sys.stdin.buffer.read(height * width * channels))
    if peer == "pillow":
        image = Image.frombytes("RGB", (width, height), pixels)
        size, resample = (resized_width, resized_height), Image.Resampling[interpolation.upper()]
        left, top = round((resized_width - crop) / 2), round((resized_height - crop) / 2)
        if crop:
            return lambda: image.resize(size, resample).crop((left, top, left + crop, top + crop))
        return lambda: image.resize(size, resample)
    # Channels last, which is its fastest.
    tensor = torch.frombuffer(pixels, dtype=torch.uint8).view(1, height, width, channels).permute(0, 3, 1, 2)
    mode = InterpolationMode(interpolation)
    return lambda: functional.resize(tensor, [resized_height, resized_width], mode)


def answer(line: object, image: bytes = b"") -> None:
    sys.stdout.buffer.write(f"{line}\n".encode() + image)
    sys.stdout.buffer.flush()


def main() -> None:
    torch.set_num_threads(1)
    jobs: list[Callable[[], Any]] = []
    results: dict[str, Any] = {}
    while line := sys.stdin.buffer.readline():
        request, *arguments = line.decode().split()
        if request == "prepare":
            jobs.append(prepare(*arguments))
            answer(len(jobs) - 1)
        elif request == "run":
            job = jobs[int(arguments[0])]
            start = time.perf_counter()
            result = job()
            answer(time.perf_counter() - start)
            results[arguments[0]] = result
        else:
            result = results[arguments[0]]
            answer("", (result if isinstance(result, Image.Image) else result[0].permute(1, 2, 0).numpy()).tobytes())


if __name__ == "__main__":
    main()
