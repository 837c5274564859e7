"""The conversions and the choice of parameters, against exact arithmetic and torch."""

import numpy as np
import pytest
import qkern
import torch
from samples import assert_same, reals
from torch.ao.quantization import MinMaxObserver, PerChannelMinMaxObserver

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")


@pytest.mark.parametrize(
    ("rounding", "at_a_tie", "beside_a_tie"),
    [("onnx", 2, 15), ("tflite_reference", 3, 15), ("armnn", 3, 15), ("pytorch", 2, 16), ("xnnpack", 2, 16)],
)
def test_each_preset(rounding, at_a_tie, beside_a_tie):
    assert qkern.quantize(np.float32(2.5), "QAsymmS8", scale=1, rounding=rounding) == at_a_tie
    assert qkern.quantize(np.float32(1.55), "QAsymmS8", scale=0.1, rounding=rounding) == beside_a_tie


@pytest.mark.parametrize(
    ("type", "dtype"),
    [
        ("QAsymmU8", np.uint8),
        ("QSymmS8", np.int8),
        ("QAsymmS16", np.int16),
        ("QAsymmU16", np.uint16),
        ("Signed32", np.int32),
    ],
)
def test_there_and_back(type, dtype):
    x = reals(50) * 40
    codes = qkern.quantize(x, type, scale=0.3, zero_point=5)
    limits = np.iinfo(dtype)
    assert_same(codes, np.clip(np.rint(x / np.float32(0.3)).astype(int) + 5, limits.min, limits.max).astype(dtype))
    expected = (codes.astype(np.float32) - 5) * np.float32(0.3)
    assert_same(qkern.dequantize(codes, scale=0.3, zero_point=5), expected)
    assert_same(
        qkern.dequantize(codes, scale=0.3, zero_point=5, out=np.empty(50, np.float16)), expected.astype(np.float16)
    )


def test_per_axis_is_torchs():
    x, scales, zero_points = torch.from_numpy(reals(3, 40)), torch.tensor([0.1, 0.02, 0.3]), torch.tensor([1, -7, 0])
    expected = torch.quantize_per_channel(x, scales, zero_points, 0, torch.qint8)
    codes = qkern.quantize(x, "QAsymmS8", scale=scales, zero_point=zero_points, axis=0, rounding="pytorch")
    assert_same(codes, expected.int_repr().numpy())
    assert_same(qkern.dequantize(codes, scale=scales, zero_point=zero_points, axis=0), expected.dequantize().numpy())


def test_packed_blocks():
    x = np.array([[1, 2, 30, -80], [4, 8, 0, 7]], np.float32)
    blocks = {"scale": [[1, 10], [4, 1]], "axis": 1, "block_size": 2}
    packed = qkern.quantize(x, "QAsymmS4", **blocks)
    assert packed.tolist() == [[0x21, 0x83], [0x21, 0x70]]
    assert_same(qkern.dequantize(qkern.Tensor(packed, "QAsymmS4"), **blocks), x)


def test_packed_rows_that_end_inside_a_byte():
    x = np.array([[1, 2, 3], [3, 0, 1]], np.float32)
    packed = qkern.quantize(x, "QAsymmU2", scale=1)
    assert packed.tolist() == [0b11_11_10_01, 0b01_00]
    assert_same(qkern.dequantize(qkern.Tensor(packed, "QAsymmU2", shape=(2, 3), scale=1)), x)


def test_a_scale_of_16_bits_keeps_its_type():
    x, scales = reals(2, 500) * 10, np.array([0.1, 0.3], np.float16)
    expected = np.clip(np.rint(x.astype(np.float16) / scales[:, None]), -128, 127).astype(np.int8)
    assert_same(qkern.quantize(x, "QAsymmS8", scale=scales, axis=0), expected)
    assert_same(qkern.quantize(x[0], "QAsymmS8", scale=scales[0]), expected[0])
    assert (qkern.quantize(x, "QAsymmS8", scale=scales.astype(np.float32), axis=0) != expected).any()

    x, scales = torch.from_numpy(x).bfloat16(), torch.tensor([0.1, 0.3]).bfloat16()
    expected = (x * (1 / scales[:, None])).round().clamp(-128, 127).to(torch.int8).numpy()
    assert_same(qkern.quantize(x, "QAsymmS8", scale=scales, axis=0, rounding="pytorch"), expected)
    assert_same(qkern.quantize(x[1], "QAsymmS8", scale=scales[1], rounding="pytorch"), expected[1])


def test_narrow_leaves_out_the_lowest_code():
    x = np.full((1, 2), -1000, np.float32)
    assert qkern.quantize(x, "QSymmS8", scale=1, narrow=True).tolist() == [[-127, -127]]
    assert qkern.quantize(x, "QSymmS8", scale=[1, 2], axis=1, narrow=True).tolist() == [[-127, -127]]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"scale": 0}, "quantize: out: scale must be finite and positive, but is zero"),
        ({}, "codes need a scale"),
        ({"scale": 1, "zero_point": 300}, "zero point 300 is outside the range of QAsymmS8"),
        ({"scale": 1, "zero_point": 1.5}, "zero_point must hold integers"),
        ({"scale": 1, "zero_point": 2**32}, "zero_point must hold integers that fit in 32 bits"),
        ({"scale": "1"}, "scale must hold real numbers"),
        ({"scale": [1, 2]}, "need an axis"),
        ({"scale": [1, 2], "axis": 1}, "axis 1 needs 6 scales, but has 2"),
        ({"scale": np.ones((3, 2)), "axis": 1, "block_size": 2}, r"scale: shape must be \[2, 3\], but is \[3, 2\]"),
        ({"scale": [1], "axis": 1, "block_size": 0}, "block_size must be positive"),
    ],
)
def test_wrong_parameters(parameters, message):
    with pytest.raises(ValueError, match=message):
        qkern.quantize(reals(2, 6), "QAsymmS8", **parameters)


def test_a_dtype_is_not_a_type():
    with pytest.raises(ValueError, match="type must be one of 'Float32'"):
        qkern.quantize(reals(2), np.int8, scale=1)


def test_a_misspelt_keyword():
    with pytest.raises(TypeError, match="zero_pont"):
        qkern.quantize(reals(2), "QAsymmS8", scale=1, zero_pont=1)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"rounding": "armnn"}, [0, 1, -2, -1]),
        ({"rounding": "tflite_reference"}, [1, 2, -2, -1]),
        ({"rescaling": "fixed_point_single"}, [0, 1, -1, 0]),
    ],
)
def test_requantize(rule, expected):
    codes = qkern.Tensor(np.array([1, 5, -6, -2], np.int8), scale=1)
    assert qkern.requantize(codes, "QAsymmS8", scale=4, **rule).tolist() == expected


def test_requantize_in_integers():
    assert qkern.to_fixed_point(0.25) == (2**30, -1)
    sums = np.array([[40, 40], [400, -400]], np.int32)
    each = qkern.Requantize(multiplier=[2**30, 2**30], shift=[-1, 0], bias=[8, -8], clamp=(-100, 90))
    assert qkern.requantize(sums, "QAsymmS8", in_integers=each, zero_point=1).tolist() == [[13, 17], [90, -100]]
    one = qkern.Requantize(multiplier=2**30, shift=-1)
    assert qkern.requantize(sums, "QAsymmS8", in_integers=one).tolist() == [[10, 10], [100, -100]]


def test_codes_where():
    values = qkern.dequantize(np.arange(256, dtype=np.uint8), scale=0.1, zero_point=9)
    found = qkern.codes_where("QAsymmU8", "above", 2.5, scale=0.1, zero_point=9)
    assert list(found) == np.flatnonzero(values > 2.5).tolist()
    assert not qkern.codes_where("QAsymmU8", "below", -5, scale=0.1)


@pytest.mark.parametrize(
    ("calibration", "zero_point"),
    [
        ("onnx", 127),
        ("onnx_static", 128),
        ("tflite", 127),
        ("armnn", 128),
        ("pytorch_dynamic", 128),
        ("pytorch_observer", 127),
    ],
)
def test_each_calibration(calibration, zero_point):
    chosen = qkern.choose_quantization_for_range(-1, 1, "QAsymmU8", calibration=calibration)
    assert chosen == {"scale": np.float32(2 / 255), "zero_point": zero_point, "narrow": False}


def test_calibration_is_torchs():
    x = torch.from_numpy(reals(5, 30))
    whole = MinMaxObserver(reduce_range=True)
    rows = PerChannelMinMaxObserver(
        dtype=torch.qint8, qscheme=torch.per_channel_symmetric, quant_min=-127, quant_max=127
    )
    for observer, type, settings in [
        (whole, "QAsymmU8", {"reduce_range": True}),
        (rows, "QAsymmS8", {"axis": 0, "symmetric": True, "narrow": True}),
    ]:
        observer(x)
        scale, zero_point = observer.calculate_qparams()
        chosen = qkern.choose_quantization(x, type, calibration="pytorch_observer", **settings)
        assert np.ravel(chosen["scale"]).tolist() == scale.tolist()
        assert np.ravel(chosen["zero_point"]).tolist() == zero_point.tolist()


def test_dynamic_quantize_is_torchs():
    x = torch.from_numpy(reals(200))
    expected = torch.quantize_per_tensor_dynamic(x, torch.quint8, False)
    codes = qkern.dynamic_quantize(x, "QAsymmU8", calibration="pytorch_dynamic", rounding="pytorch")
    assert_same(codes.data, expected.int_repr().numpy())
    assert_same(qkern.dequantize(codes), expected.dequantize().numpy())


def test_dynamic_quantize_in_blocks():
    x = reals(3, 40)
    codes = qkern.dynamic_quantize(x, "QAsymmS4", axis=1, block_size=32, symmetric=True)
    peaks = np.stack([np.abs(x[:, :32]).max(1), np.abs(x[:, 32:]).max(1)], 1)
    assert_same(codes.quantization["scale"], peaks / np.float32(7))
    assert_same(codes.data, qkern.quantize(x, "QAsymmS4", **codes.quantization))


def test_calibration_refuses_nan():
    with pytest.raises(ValueError, match="finite|NaN"):
        qkern.dynamic_quantize(np.array([1, np.nan], np.float32), "QAsymmU8")


def test_comparisons():
    x = np.array([0.5, 1.5, 2.5, 3], np.float32)
    codes = qkern.Tensor(np.array([1, 2, 3, 3], np.int8), scale=1)
    sqnr = pytest.approx(10 * np.log10(17.75 / 0.75))
    assert qkern.compare(codes, x) == qkern.Comparison(4, 2, 0, 1, 0.5, sqnr)
    matches = qkern.explain_rounding(x, codes)
    assert [preset for preset in matches if matches[preset].mismatches == 0] == ["tflite_reference", "armnn"]
