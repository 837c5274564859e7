"""Random cases. QKERN_TEST_EFFORT multiplies their number, and QKERN_TEST_SEED picks others."""

import math
import os

import numpy as np


def trials(count):
    first = int(os.environ.get("QKERN_TEST_SEED", "0"))
    for seed in range(first, first + int(count * float(os.environ.get("QKERN_TEST_EFFORT", "1")))):
        yield np.random.default_rng(seed)


def random_extent(random, most):
    """Small ones are as likely as large ones."""
    return int(math.exp(random.uniform(0, math.log(most + 1))))


def random_sizes(random):
    """The input's height and width, and then the output's. Some are thin and very long, and some keep an extent."""
    tall, wide = random.choice([(300, 300)] * 6 + [(8, 20000), (20000, 8)])
    height, width, out_height, out_width = (random_extent(random, most) for most in (tall, wide, tall, wide))
    kind = random.integers(12)
    if kind == 0:
        factor = int(random.integers(1, 5))
        return out_height * factor, out_width * factor, out_height, out_width
    return height, width, height if kind == 1 else out_height, width if kind == 2 else out_width


def random_image(random, height, width, channels=None):
    """Any levels, or only black and white, which bring out errors in weights."""
    shape = (height, width, channels or random.integers(1, 5))
    return (
        random.integers(0, 256, shape, np.uint8) if random.integers(3) else random.integers(0, 2, shape, np.uint8) * 255
    )
