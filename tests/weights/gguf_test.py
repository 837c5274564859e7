"""The GGUF formats against ggml itself."""

import ggml
import gguf
import ml_dtypes
import numpy as np
import pytest
import qkern
from samples import hard_weights, real_weights

pytestmark = pytest.mark.parametrize("type", ggml.TYPES)


def importances(length):
    """None, one that spans orders of magnitude as real ones do, and one of mostly zeros."""
    random = np.random.default_rng(length)
    return None, np.exp(random.normal(0, 3, length), dtype=np.float32), np.float32(random.random(length) < 0.1)


def on_each_target():
    for target in qkern.available_targets():
        with qkern.use_target(target):
            yield target


def same_values(a, b):
    return np.all((a.view(np.uint32) == b.view(np.uint32)) | (np.isnan(a) & np.isnan(b)))


@pytest.mark.parametrize("sample", [lambda: real_weights()[:37], lambda: hard_weights(512)], ids=["real", "hard"])
def test_the_bytes_are_ggmls(type, sample):
    weights = sample()
    for importance in importances(weights.shape[1]):
        expected = ggml.quantize(type, weights, importance)
        for target in on_each_target():
            packed = qkern.pack(weights, f"gguf_{type.lower()}", importance=importance, threads=2)
            assert np.array_equal(packed.data, expected), target


def test_any_bytes_decode_as_in_ggml(type):
    random = np.random.default_rng(0)
    data = random.integers(0, 256, (300, 3 * ggml.sizes(type)[1]), np.uint8)
    data[:200] &= 0xBB  # No f16 is then NaN, which would send its neighbours to the reference.
    expected = ggml.dequantize(type, data)
    for target in on_each_target():
        assert same_values(qkern.unpack(qkern.Packed(f"gguf_{type.lower()}", data)), expected), target


def test_the_gguf_package_reads_the_same_values(type):
    packed = qkern.pack(real_weights()[:8], f"gguf_{type.lower()}")
    expected = gguf.dequantize(packed.data, gguf.GGMLQuantizationType[type])
    assert np.array_equal(qkern.unpack(packed), expected)
    assert np.array_equal(qkern.unpack(packed, "BFloat16"), expected.astype(ml_dtypes.bfloat16))
    assert np.array_equal(qkern.unpack(packed, "Float16"), expected.astype(np.float16))
