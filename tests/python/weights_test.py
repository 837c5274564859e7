"""pack and unpack as Python calls, and the block types. tests/weights compares their bytes with the real libraries'."""

import pickle
import re
from typing import get_args

import ml_dtypes
import numpy as np
import pytest
import qkern
import torch
from samples import assert_same, reals

FORMATS = get_args(qkern.WeightFormat)
WEIGHTS = reals(128, 256)
ARRAYS = ("data", "scales", "zero_points", "global_scale")


def arrays_of(packed):
    return {name: getattr(packed, name) for name in ARRAYS if getattr(packed, name) is not None}


def assert_same_arrays(actual, expected):
    assert arrays_of(actual).keys() == arrays_of(expected).keys()
    for name, array in arrays_of(expected).items():
        assert_same(getattr(actual, name), array)


def refused(message):
    return pytest.raises(ValueError, match=re.escape(message))


@pytest.mark.parametrize("format", FORMATS)
def test_weights_come_back_as_nearly_as_their_bits_allow(format):
    packed = qkern.pack(WEIGHTS, format)
    bits = 8 * packed.nbytes / WEIGHTS.size
    assert 2.5 < bits < 8.6 and (packed.format, packed.shape) == (format, WEIGHTS.shape)
    assert qkern.compare(qkern.unpack(packed), WEIGHTS).sqnr_db > 3 * bits


@pytest.mark.parametrize("format", FORMATS)
def test_the_layout_of_the_weights_does_not_matter(format):
    halves = WEIGHTS.astype(ml_dtypes.bfloat16)
    by_columns = torch.from_numpy(WEIGHTS.T.copy()).bfloat16().T
    assert_same_arrays(qkern.pack(by_columns, format), qkern.pack(halves, format))
    stacked = qkern.pack(np.stack([WEIGHTS, WEIGHTS]), format)
    assert_same(qkern.unpack(stacked)[1], qkern.unpack(qkern.pack(WEIGHTS, format)))


@pytest.mark.parametrize("format", FORMATS)
def test_unpack_writes_the_type_or_the_array_that_it_is_given(format):
    packed = qkern.pack(WEIGHTS, format)
    values = qkern.unpack(packed)
    assert_same(qkern.unpack(packed, "Float16"), values.astype(np.float16))
    out = torch.empty(256, 128, dtype=torch.bfloat16).T
    assert qkern.unpack(packed, out=out) is out and torch.equal(out, torch.from_numpy(values).bfloat16())


@pytest.mark.parametrize("format", FORMATS)
def test_flat_arrays_and_pickles_are_read_alike(format):
    packed = qkern.pack(WEIGHTS, format)
    flat = {name: array.ravel() for name, array in arrays_of(packed).items()}
    own = qkern.Packed(format, **flat, shape=packed.shape, bits=packed.bits, block_size=packed.block_size)
    assert_same(qkern.unpack(pickle.loads(pickle.dumps(own))), qkern.unpack(packed))
    if format not in ("nf4", "matmul_nbits"):
        assert qkern.Packed(format, **arrays_of(packed)).shape == WEIGHTS.shape


@pytest.mark.parametrize("format", FORMATS)
def test_no_rows(format):
    assert qkern.unpack(qkern.pack(WEIGHTS[:0], format)).shape == (0, 256)


@pytest.mark.parametrize("format", ["gguf_q4_0", "nvfp4", "matmul_nbits"])
def test_any_number_of_threads_gives_the_same_bytes(format):
    large = np.tile(WEIGHTS, (8, 8))
    packed = qkern.pack(large, format, threads=3)
    assert_same_arrays(packed, qkern.pack(large, format))
    assert_same(qkern.unpack(packed, threads=3), qkern.unpack(packed))


def test_torchs_small_floats_are_read():
    data = torch.full((1, 8), 0x72, dtype=torch.uint8).view(torch.float4_e2m1fn_x2)  # 1 and then 6.
    scales = torch.tensor([[2.0]]).to(torch.float8_e4m3fn)
    assert qkern.unpack(qkern.Packed("nvfp4", data, scales=scales, global_scale=0.25)).tolist() == [[0.5, 3] * 8]


def test_importance_lessens_the_error_of_the_columns_that_have_it():
    importance = np.where(np.arange(256) % 16 == 0, 100, 1)

    def error(**given):
        return np.square(qkern.unpack(qkern.pack(WEIGHTS, "gguf_q4_k", **given)) - WEIGHTS)[:, ::16].mean()

    assert error(importance=importance) < 0.8 * error()


@pytest.mark.parametrize("format", FORMATS)
def test_weights_must_be_finite(format):
    weights = WEIGHTS.copy()
    weights[3, 200] = -np.inf
    with refused("in[3, 200] is infinite, but weights must be finite"):
        qkern.pack(weights, format)


@pytest.mark.parametrize(
    ("weights", "format", "settings", "message"),
    [
        (WEIGHTS[:, :48], "mxfp4", {}, "a row of 48 is not whole blocks of 32"),
        (WEIGHTS[:, :96], "gguf_q4_k", {}, "a row of 96 is not whole blocks of 256"),
        (WEIGHTS[0], "fp8_block", {}, "shape [256] must have at least two axes"),
        (WEIGHTS.astype(np.int8), "nf4", {}, "type must be Float32, Float16 or BFloat16, but is QAsymmS8"),
        (WEIGHTS, "nvfp4", {"scale_mode": "floor"}, "nvfp4 takes no scale_mode"),
        (WEIGHTS, "mxfp4", {"importance": np.ones(256)}, "mxfp4 takes no importance"),
        (WEIGHTS, "gguf_q4_0", {"block_size": 32}, "gguf_q4_0 takes no block_size"),
        (WEIGHTS, "gguf_q4_0", {"importance": np.ones(32)}, "importance has 32 values, but a row has 256"),
        (WEIGHTS, "gguf_q4_0", {"importance": []}, "importance must have one value for each column"),
        (WEIGHTS, "matmul_nbits", {"bits": 3}, "bits must be 4 or 8, but is 3"),
        (WEIGHTS, "nf4", {"block_size": 0}, "block_size must be a power of two from 32 to 4096, but is 0"),
    ],
)
def test_pack_names_what_is_wrong(weights, format, settings, message):
    with refused(message):
        qkern.pack(weights, format, **settings)


BYTES = np.zeros((2, 32), np.uint8)


@pytest.mark.parametrize(
    ("format", "arguments", "message"),
    [
        ("gguf_q4_0", {}, "data: a row of 32 bytes is not whole blocks of GgufQ4_0, which have 18"),
        ("gguf_q4_0", {"shape": (2, 32)}, "data: shape must be [2, 18] for gguf_q4_0, but is [2, 32]"),
        ("mxfp4", {}, "mxfp4 needs scales"),
        ("mxfp4", {"scales": BYTES[:1, :4]}, "scales: shape must be [2, 2] for mxfp4, but is [1, 4]"),
        ("mxfp4", {"scales": np.ones((2, 2), np.float32)}, "scales: dtype must be float8_e8m0fnu or uint8"),
        ("mxfp4", {"scales": BYTES[:, :2], "zero_points": BYTES}, "mxfp4 takes no zero_points"),
        ("nvfp4", {"scales": BYTES[:, :4]}, "nvfp4 needs global_scale"),
        ("nf4", {"scales": np.ones(2, np.float32)}, "nf4 needs shape"),
        ("matmul_nbits", {"scales": np.ones(2, np.float32), "shape": (2, 64)}, "needs bits and block_size"),
    ],
)
def test_packed_names_what_is_wrong(format, arguments, message):
    with refused(message):
        qkern.Packed(format, BYTES, **arguments)


def test_the_conversions_take_block_types():
    packed = qkern.pack(WEIGHTS, "gguf_q8_0")
    assert_same(qkern.quantize(WEIGHTS, "GgufQ8_0"), packed.data)
    blocks, values = qkern.Tensor(packed.data, "GgufQ8_0"), qkern.unpack(packed)
    assert blocks.shape == WEIGHTS.shape and qkern.compare(blocks, WEIGHTS).mismatches == 0
    assert_same(qkern.dequantize(blocks), values)
    assert_same(qkern.dequantize(qkern.Tensor(packed.data[::2], "GgufQ8_0")), values[::2])
    assert_same(qkern.requantize(blocks, "GgufQ4_K"), qkern.pack(values, "gguf_q4_k").data)
    with refused("GgufQ8_0 is a block type"):
        qkern.softmax(blocks)


def test_pipelines_take_block_types():
    blocks = qkern.Tensor(qkern.quantize(WEIGHTS, "GgufQ6_K"), "GgufQ6_K")
    plan = qkern.Pipeline(qkern.To("Float32"), qkern.Permute((1, 0)), qkern.To("GgufQ4_0")).plan(blocks)
    assert (plan.output_type, plan.output_shape) == ("GgufQ4_0", (256, 128))
    assert_same(plan(blocks), qkern.quantize(qkern.dequantize(blocks).T, "GgufQ4_0"))


def test_arrays_as_checkpoints_store_them():
    packed = qkern.pack(WEIGHTS, "mxfp4")
    split = qkern.Packed("mxfp4", packed.data.reshape(128, 8, 16), scales=packed.scales, shape=WEIGHTS.shape)
    assert np.array_equal(qkern.unpack(split), qkern.unpack(packed))
    with pytest.raises(ValueError, match=r"scales: shape must be \[128, 8\]"):
        qkern.Packed("mxfp4", packed.data, scales=packed.scales.T)

    codes, scales = np.arange(6, dtype=np.int8).reshape(2, 3), np.float16([[0.5], [2]])
    assert qkern.unpack(qkern.Packed("int8_per_row", codes, scales=scales)).tolist() == [[0, 0.5, 1], [6, 8, 10]]


def test_what_a_block_type_cannot_do_is_refused():
    packed = qkern.pack(WEIGHTS, "gguf_q8_0")
    with pytest.raises(ValueError, match="type must be Float32, Float16 or BFloat16, but is Boolean"):
        qkern.unpack(packed, "Boolean")
    with pytest.raises(ValueError, match="GgufQ8_0 is a block type"):
        qkern.explain_rounding(WEIGHTS, qkern.Tensor(packed.data, "GgufQ8_0"))
