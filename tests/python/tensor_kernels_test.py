"""The normalizations against torch, and the movements against numpy."""

import numpy as np
import pytest
import qkern
import torch
from samples import assert_same, pixels, reals
from torch.nn import functional

X = torch.from_numpy(reals(2, 6, 4, 5))
GAMMA, BETA, MEAN = (torch.from_numpy(reals(6, seed=seed)) for seed in (1, 2, 3))
VARIANCE = MEAN.abs() + 1
PLANE = torch.from_numpy(reals(4, 5, seed=4))


@pytest.mark.parametrize(
    ("kernel", "settings", "expected"),
    [
        (qkern.softmax, {"axis": 1, "beta": 2}, functional.softmax(2 * X, 1)),
        (qkern.l1_norm, {"axis": 2, "epsilon": 9}, functional.normalize(X, 1, 2, 9)),
        (qkern.l2_norm, {}, functional.normalize(X, 2, -1)),
        (qkern.l2_norm, {"preset": "pytorch", "epsilon": 7}, functional.normalize(X, eps=7)),
        (qkern.l2_norm, {"preset": "armnn", "epsilon": 49}, functional.normalize(X, eps=7)),
        (qkern.rms_norm, {"axis": 2, "gamma": PLANE, "epsilon": 1}, functional.rms_norm(X, (4, 5), PLANE, 1)),
        (
            qkern.layer_norm,
            {"axis": -2, "gamma": PLANE, "beta": -PLANE, "epsilon": 1},
            functional.layer_norm(X, (4, 5), PLANE, -PLANE, 1),
        ),
        (qkern.instance_norm, {"gamma": GAMMA, "beta": BETA}, functional.instance_norm(X, weight=GAMMA, bias=BETA)),
        (qkern.group_norm, {"groups": 3, "gamma": GAMMA, "beta": BETA}, functional.group_norm(X, 3, GAMMA, BETA)),
        (
            qkern.batch_norm,
            {"mean": MEAN, "variance": VARIANCE, "gamma": GAMMA, "beta": BETA},
            functional.batch_norm(X, MEAN, VARIANCE, GAMMA, BETA),
        ),
        (
            qkern.local_response_norm,
            {"size": 4, "alpha": 0.5, "beta": 0.6, "bias": 2, "preset": "pytorch"},
            functional.local_response_norm(X, 4, 0.5, 0.6, 2),
        ),
        (
            qkern.local_response_norm,
            {"size": 3, "alpha": 0.5, "preset": "tensorflow"},
            functional.local_response_norm(X.movedim(-1, 1), 3, 1.5).movedim(1, -1),
        ),
        (
            qkern.local_response_norm,
            {"size": 3, "alpha": 1, "region": "in_map_2d", "preset": "compute_library"},
            X / (1 + functional.avg_pool2d(X * X, 3, 1, 1)) ** 0.75,
        ),
    ],
)
def test_normalizations_are_torchs(kernel, settings, expected):
    np.testing.assert_allclose(kernel(X, **settings), expected.numpy(), rtol=2e-5, atol=2e-5, strict=True)


def test_layer_norm_with_statistics():
    result, mean, inverse_stddev = qkern.layer_norm_with_statistics(X, axis=2)
    assert_same(result, qkern.layer_norm(X, axis=2))
    _, *expected = torch.native_layer_norm(X, (4, 5), None, None, 1e-5)
    np.testing.assert_allclose([mean, inverse_stddev], [each.reshape(2, 6).numpy() for each in expected], atol=1e-5)


def test_a_normalization_reads_and_writes_codes():
    codes = qkern.Tensor(pixels(3, 20), scale=0.05, zero_point=100)
    to = {"scale": 1 / 256, "zero_point": -128, "rounding": "armnn"}
    expected = qkern.quantize(qkern.softmax(qkern.dequantize(codes)), "QAsymmS8", **to)
    assert_same(qkern.softmax(codes, to=qkern.To("QAsymmS8", **to)), expected)


def test_parameters_may_be_bf16_or_strided():
    gamma = PLANE[:, 0].bfloat16()
    assert_same(
        qkern.rms_norm(PLANE.T, gamma=gamma), qkern.rms_norm(PLANE.T, gamma=gamma.float().repeat_interleave(2)[::2])
    )


def test_standardize():
    image, mean, stddev = pixels(4, 5, 3), [120, 110.5, 100], [58, 57, 56.1]
    expected = (image - np.float32(mean)) / np.float32(stddev)
    assert_same(qkern.standardize(image, mean=mean, stddev=stddev, axis=-1), expected)
    assert_same(qkern.standardize(image, mean=mean, stddev=stddev, axis=-1, to="Float16"), expected.astype(np.float16))
    with pytest.raises(ValueError, match="need an axis"):
        qkern.standardize(image, mean=mean)


@pytest.mark.parametrize("mode", ["constant", "reflect", "symmetric", "edge", "wrap"])
def test_pad_is_numpys(mode):
    x = reals(3, 4)
    assert_same(qkern.pad(x, before=(1, 2), after=(0, 5), mode=mode), np.pad(x, ((1, 0), (2, 5)), mode))


def test_pad_fills_with_a_value_or_a_code():
    codes = qkern.Tensor(np.array([20, 30], np.uint8), scale=0.5, zero_point=10)
    assert qkern.pad(codes, before=[1]).tolist() == [10, 20, 30]
    assert qkern.pad(codes, before=[1], after=[-1], fill=2).tolist() == [14, 20]
    assert qkern.pad(codes, before=[1], fill=2, fill_is_code=True).tolist() == [2, 20, 30]
    assert qkern.pad(codes, before=[1], fill=2, to="Float32").tolist() == [2, 5, 10]


def test_permute_reshape_and_select_channels_are_numpys():
    x = pixels(2, 3, 4)[:, ::-1]
    assert_same(qkern.permute(x, (1, 2, 0)), x.transpose(1, 2, 0))
    assert_same(qkern.permute(x, (1, 2, 0), inverse=True), np.moveaxis(x, (0, 1, 2), (1, 2, 0)))
    assert_same(qkern.reshape(x, (-1, 8)), x.reshape(-1, 8))
    assert_same(qkern.select_channels(x, (2, 1, 0)), x[..., [2, 1, 0]])
    assert_same(qkern.select_channels(x[0], (0, 0, 0)), np.dstack([x[0]] * 3))


def test_permute_moves_packed_codes():
    blocks = qkern.Tensor(
        np.array([[0x21], [0x43]], np.uint8), "QAsymmU4", scale=[[1, 2], [3, 4]], axis=1, block_size=1
    )
    assert qkern.permute(blocks, (1, 0)).tolist() == [[0x31], [0x42]]
