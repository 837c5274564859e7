"""The formats with scales beside the codes give the bytes of torchao, ONNX Runtime and bitsandbytes, and read them."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import qkern
import scaled_store
import torch
from samples import hard_weights, real_weights
from scaled_libraries import MX_ELEMENTS, made_by_library, to_numpy, to_torch

DTYPES = [np.float32, np.float16, ml_dtypes.bfloat16]
CASES = [
    *((format, {"scale_mode": mode}) for format in MX_ELEMENTS for mode in ("floor", "rceil")),
    *((format, {}) for format in ("nvfp4", "fp8_per_row", "fp8_block", "int8_per_row", "matmul_nbits", "nf4")),
    *(
        ("matmul_nbits", {"bits": bits, "block_size": block_size, "symmetric": symmetric})
        for bits, block_size in [(4, 16), (4, 32), (8, 64), (8, 256)]
        for symmetric in (False, True)
    ),
    ("nf4", {"block_size": 32}),
    ("nf4", {"block_size": 4096}),
]
TAKE_ANY_ROW = [case for case in CASES if case[0] in ("fp8_per_row", "int8_per_row", "matmul_nbits", "nf4")]


def each_case(cases):
    names = ["-".join(map(str, [format, *settings.values()])) for format, settings in cases]
    return pytest.mark.parametrize(("format", "settings"), cases, ids=names)


def hard_weights_as(dtype, row_length):
    largest = float(ml_dtypes.finfo(dtype).max)
    return np.clip(hard_weights(row_length), -largest, largest).astype(dtype)


def nibbles_of(data):
    return np.stack([data & 15, data >> 4], axis=-1).reshape(len(data), -1)


def joined(nibbles, shape):
    return (nibbles[:, ::2] | nibbles[:, 1::2] << 4).reshape(shape)


def with_defects_mended(arrays, weights, format, settings):
    """A library's arrays, with what docs/scaled-weights.md says that qkern writes in place of its defects."""
    data, signs = arrays["data"], np.signbit(weights).astype(np.uint8)
    if format.startswith("fp8"):  # 0 / 0 is NaN.
        return arrays | {"data": np.where((data & 0x7F == 0x7F) & (weights == 0), signs << 7, data)}
    if format == "nvfp4" and arrays["global_scale"] == 0:  # Likewise.
        return arrays | {"data": joined(signs << 3, data.shape), "scales": np.full_like(arrays["scales"], 0x08)}
    if format == "nvfp4" and arrays["global_scale"] < 2.0**-120:  # So is 0 times a reciprocal that overflowed.
        return arrays | {"data": joined(np.where(weights == 0, signs << 3, nibbles_of(data)), data.shape)}
    if format == "matmul_nbits" and settings.get("bits", 4) == 4 and weights.shape[1] % 2 == 1:
        codes = nibbles_of(data)
        codes[:, weights.shape[1]] = 0  # The first code of the padding is left over from the byte before.
        return arrays | {"data": joined(codes, data.shape)}
    return arrays


def assert_same_bits(actual, expected, what):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), what
    np.testing.assert_array_equal(actual.view(f"u{actual.itemsize}"), expected.view(f"u{actual.itemsize}"), what)


def check_writes(weights, format, settings, made):
    expected = with_defects_mended(made.arrays, weights, format, settings)
    for target in qkern.available_targets():
        with qkern.use_target(target):
            packed = qkern.pack(weights, format, **settings)
        for name in ("data", "scales", "zero_points", "global_scale"):
            if name in expected:
                assert_same_bits(getattr(packed, name), expected[name], f"{name} on {target}")
            else:
                assert getattr(packed, name) is None
    return packed


def check_reads(weights, packed, made):
    theirs = qkern.Packed(
        packed.format, **made.arrays, shape=weights.shape, bits=packed.bits, block_size=packed.block_size
    )
    expected = to_numpy(made.read(to_torch(weights).dtype)).reshape(weights.shape)
    for target in qkern.available_targets():
        with qkern.use_target(target):
            actual = qkern.unpack(theirs, out=np.empty_like(weights))
        if packed.format == "matmul_nbits":  # A product drops the sign of zero, and spreads what is not finite.
            rows = np.isfinite(expected).all(axis=1)
            np.testing.assert_array_equal(np.isfinite(actual).all(axis=1), rows)
            np.testing.assert_array_equal(actual[rows], expected[rows], target)
        else:
            is_nan = np.isnan(expected)
            np.testing.assert_array_equal(np.isnan(actual), is_nan)
            assert_same_bits(actual[~is_nan], expected[~is_nan], target)


def check(weights, format, settings):
    made = made_by_library(weights, format, **settings)
    packed = check_writes(weights, format, settings, made)
    if format != "matmul_nbits" or weights.dtype != ml_dtypes.bfloat16:  # ONNX Runtime has no CPU kernel for that.
        check_reads(weights, packed, made)


@each_case(CASES)
def test_real_weights(format, settings):
    check(real_weights()[:256], format, settings)


@pytest.mark.parametrize("dtype", DTYPES)
@each_case(CASES)
def test_hard_blocks(format, settings, dtype):
    if format == "fp8_block":  # A block for every fifth row, since those of one block share a magnitude.
        check(np.repeat(hard_weights_as(dtype, 128)[[0, 1, *range(2, 267, 5)]], 128, axis=0), format, settings)
        return
    weights = hard_weights_as(dtype, 256)
    # The global scale of NVFP4 follows the largest row. And one extreme row sends its neighbours to the reference too.
    parts = [weights[:3], *np.split(weights[3:], 22)] if format == "nvfp4" else [weights[[0, 1, 2, *range(75, 243)]]]
    for part in [weights, *parts]:
        check(part, format, settings)


def test_short_fp8_blocks_are_those_of_a_matrix_padded_with_zeros():
    """torchao takes only whole blocks, but checkpoints such as DeepSeek-V3's have others."""
    stack = real_weights()[:400, :300].reshape(2, 200, 300)
    for target in qkern.available_targets():
        with qkern.use_target(target):
            packed = qkern.pack(stack, "fp8_block")
            values = qkern.unpack(packed, "BFloat16")
        for k, matrix in enumerate(stack):
            made = made_by_library(np.pad(matrix, [(0, 56), (0, 84)]), "fp8_block")
            assert_same_bits(packed.data[k], made.arrays["data"][:200, :300], target)
            assert_same_bits(packed.scales[k], made.arrays["scales"], target)
            assert_same_bits(values[k], to_numpy(made.read(torch.bfloat16))[:200, :300], target)


@pytest.mark.parametrize("row_length", [2, 35, 302])
@each_case(TAKE_ANY_ROW)
def test_rows_that_are_not_whole_blocks(format, settings, row_length):
    check(real_weights()[:33, :row_length].astype(np.float32), format, settings)


@pytest.mark.parametrize("format", MX_ELEMENTS)
def test_rceil_just_above_every_power_of_two(format):
    """torchao rounds a logarithm before it takes the ceiling, so up to 22 last places above a power stay with it."""
    largest = {"mxfp8_e4m3": 448, "mxfp8_e5m2": 57344, "mxfp4": 6}[format]
    powers = (largest * 2.0 ** np.arange(-128, 112)).astype(np.float32)
    peaks = (powers.view(np.int32)[:, None] + np.arange(-2, 46, dtype=np.int32)).view(np.float32)
    check(peaks.reshape(-1, 1) * np.linspace(-1, 0.9, 32, dtype=np.float32), format, {"scale_mode": "rceil"})


def test_nf4_at_every_threshold():
    levels = qkern.unpack(qkern.Packed("nf4", np.arange(16, dtype=np.uint8), scales=np.float32([1]), shape=[32]))[1::2]
    midpoints = (levels[:-1] + levels[1:]) / 2
    near = (midpoints.view(np.int32)[:, None] + np.arange(-31, 33, dtype=np.int32)).view(np.float32)
    near[:, 0] = 1
    check(near, "nf4", {})


def test_the_suites_stored_results_are_the_libraries():
    stored = Path(__file__).parents[1] / "kernels/pack/stored_cases.inl"
    assert stored.read_text().splitlines() == list(scaled_store.lines())
