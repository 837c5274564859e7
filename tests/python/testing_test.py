"""The fuzzing kit finds faults, shrinks them, and tells the presets apart."""

import ml_dtypes
import numpy as np
import pytest
import torch
from qkern import testing

FEW = {"trials": 60, "finite_only": True}


def dividing(lowest, highest):
    return lambda x, scale, zero_point: np.clip(np.rint(x / scale).astype(float) + zero_point, lowest, highest)


def with_torch(x, scale, zero_point):
    return (torch.round(torch.from_numpy(x) * (1 / scale)) + zero_point).clamp(-128, 127).to(torch.int8)


def truncating(x, scale, zero_point):
    return np.clip(np.trunc(x / scale) + zero_point, -128, 127)


@pytest.mark.parametrize(
    ("type", "lowest", "highest"),
    [
        ("QAsymmS8", -128, 127),
        ("QAsymmU16", 0, 65535),
        ("QAsymmS4", -8, 7),
        ("QAsymmU2", 0, 3),
        ("Signed32", -(2**31), 2**31 - 1),
    ],
)
def test_a_right_quantizer_passes(type, lowest, highest):
    quantizer = dividing(lowest, highest)
    report = testing.check_encodes(quantizer, type, **FEW)
    assert report and report.presets == ("onnx",), report.message
    for check in (testing.check_monotonic, testing.check_saturates, testing.check_round_trip):
        assert check(quantizer, type, **FEW)


def test_a_torch_quantizer_is_told_its_preset():
    report = testing.check_encodes(with_torch, "QAsymmS8", **FEW)
    assert not report
    assert report.presets == ("pytorch", "xnnpack")
    assert report.message.endswith("follows pytorch and xnnpack")
    case = report.failure
    assert case.values.shape == (1,)
    arguments = (case.values, case.scale, case.zero_point)
    assert with_torch(*arguments).item() != dividing(-128, 127)(*arguments).item()
    assert testing.check_encodes(with_torch, "QAsymmS8", rounding="pytorch", **FEW)


def test_each_property_catches_its_fault():
    def wrapping(x, scale, zero_point):
        return dividing(-1000, 1000)(x, scale, zero_point).astype(int).astype(np.int8)

    assert "not monotonic" in testing.check_monotonic(wrapping, "QAsymmS8", **FEW).message
    assert "does not saturate" in testing.check_saturates(wrapping, "QAsymmS8", **FEW).message
    assert "half a step off" in testing.check_round_trip(truncating, "QAsymmS8", **FEW).message
    assert testing.matching_presets(truncating, "QAsymmS8", **FEW) == ()


def test_what_is_not_a_code_is_a_failure():
    report = testing.check_encodes(dividing(-8, 8), "QAsymmS4", **FEW)
    assert "is 8.0, which is not a code of QAsymmS4" in report.message
    assert np.isnan(testing.check_encodes(dividing(0, 255), "QAsymmU8").failure.values).all()


def test_small_floats():
    def saturating(x, scale, _):
        return (torch.from_numpy(x) / scale).clamp(-448, 448).to(torch.float8_e4m3fn)

    def overflowing(x, scale, _):
        return (x / scale).astype(ml_dtypes.float8_e4m3fn)

    def to_fp4(x, scale, _):
        return np.clip(x / scale, -6, 6).astype(ml_dtypes.float4_e2m1fn)

    assert testing.check_encodes(saturating, "Float8E4M3FN", scale=0.5, **FEW)
    assert not testing.check_saturates(overflowing, "Float8E4M3FN", **FEW)
    assert testing.check_round_trip(to_fp4, "Float4E2M1", **FEW)


@pytest.mark.parametrize("type", ["QAsymmU8", "QAsymmS4"])
def test_dequantizers(type):
    assert testing.check_decodes(lambda codes, scale, zero: (codes.astype(np.float32) - zero) * scale, type, **FEW)
    report = testing.check_decodes(
        lambda codes, scale, zero: codes.astype(np.float32) * scale - zero * scale, type, **FEW
    )
    assert "but the kernel gives" in report.message


def test_a_property_is_shrunk():
    report = testing.check_property(
        lambda case: "long" if len(case.values) > 2 else None, "QAsymmU8", scale=2, zero_point=3
    )
    assert report.message == "for {0, 0, 0} at scale 2 and zero point 3: long"


def test_misuse():
    with pytest.raises(ZeroDivisionError):
        testing.check_encodes(lambda *_: 1 // 0, "QAsymmS8")
    with pytest.raises(ValueError, match="shape must be"):
        testing.check_encodes(lambda *_: 0, "QAsymmS8")
    with pytest.raises(ValueError, match="type must take a scale"):
        testing.check_encodes(truncating, "Float16")
    with pytest.raises(ValueError, match="trials and max_length must be at least 1"):
        testing.check_encodes(truncating, "QAsymmS8", trials=0)
