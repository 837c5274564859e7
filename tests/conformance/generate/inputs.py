"""Seeded inputs that tell one rounding rule from another."""

import ml_dtypes
import numpy as np
from cases import DTYPES, Array
from numpy.typing import ArrayLike

Shape = tuple[int, ...]


class Inputs:
    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)

    def reals(self, shape: Shape, low: float = -2, high: float = 2) -> Array:
        return np.asarray(self._random.uniform(low, high, shape), np.float32)

    def scales(self, shape: Shape) -> Array:
        return self.reals(shape, 0.01, 0.9)

    def codes(self, dtype: str, shape: Shape, limit: int = 2**31) -> Array:
        """Codes of the type, no further than `limit` from 0."""
        info = ml_dtypes.iinfo(DTYPES[dtype])
        codes = self._random.integers(max(int(info.min), -limit), min(int(info.max), limit), shape, endpoint=True)
        return np.asarray(codes).astype(DTYPES[dtype])

    def every_code(self, dtype: str, count: int) -> Array:
        """The 256 codes of an 8-bit type in a random order, repeated or cut to `count`."""
        return np.resize(self._random.permutation(256).astype(np.uint8).view(DTYPES[dtype]), count)

    def near_ties(self, dtype: str, shape: Shape, scale: ArrayLike, zero_point: ArrayLike) -> Array:
        """Reals nearest to halfway between two codes, some of which saturate. The parameters broadcast to `shape`.

        A scale that is a power of two gives exact ties. Any other gives values on which dividing by it, and multiplying
        by its reciprocal, often round apart.
        """
        info = ml_dtypes.iinfo(DTYPES[dtype])
        margin = (int(info.max) - int(info.min)) // 16 + 2
        codes = self._random.integers(int(info.min) - margin, int(info.max) + margin, shape)
        return np.asarray((codes + 0.5 - np.asarray(zero_point)) * np.asarray(scale, np.float32), np.float32)

    def float_ties(self, dtype: str, count: int) -> Array:
        """Reals halfway between neighbouring values of a narrow float type, their own neighbours, and both zeros."""
        narrow = np.dtype(DTYPES[dtype])
        with np.errstate(invalid="ignore"):
            values = np.arange(256**narrow.itemsize, dtype=f"u{narrow.itemsize}").view(narrow).astype(np.float64)
        values = np.unique(values[np.isfinite(values)])
        ties = self._random.choice((values[1:] + values[:-1]) / 2, count // 3).astype(np.float32)
        zeros = np.array([0.0, -0.0], np.float32)
        return np.concatenate([ties, np.nextafter(ties, np.float32(np.inf)), np.nextafter(ties, zeros[0]), zeros])

    def ranges(self, count: int, steps: int) -> Array:
        """Rows of a min and a max, which tell apart the rules that spread about `steps` steps over a range."""
        tiny, huge = np.finfo(np.float32).smallest_subnormal, np.finfo(np.float32).max
        edges = [
            (0, 0),
            (-1, 1),
            (-1, 3),
            (2, 2),
            (-2, -2),
            (-tiny, 0),
            (0, tiny),
            (-huge, 0),
            (0, huge),
            (-huge, huge),
        ]
        rows = edges + [self._range(steps) for _ in range(count - len(edges))]
        return np.array(rows, np.float32)

    def _range(self, steps: int) -> tuple[float, float]:
        random = self._random
        # Powers of two for the size: usual, around PyTorch's least scales, around the subnormal scales, huge, and any.
        sizes = [(-6, 8), (-26, 3), (-149, -105), (120, 127.9), (-149, 127.9)]
        size = 2 ** random.uniform(*sizes[random.choice(len(sizes), p=[0.5, 0.2, 0.15, 0.05, 0.1])])
        part = size * random.random()
        tie = size * (random.integers(steps) + 0.5) / steps  # The zero point falls halfway between two codes.
        kinds = [(-part, size), (-size, size), (-tie, size - tie), (0, size), (part, size)]
        low, high = kinds[random.choice(len(kinds), p=[0.3, 0.2, 0.3, 0.1, 0.1])]
        return (low, high) if random.random() < 0.5 else (-high, -low)


def along(axis: int, rank: int, values: Array) -> Array:
    """One value per index along `axis`, shaped to broadcast."""
    return values.reshape([-1 if each == axis else 1 for each in range(rank)])
