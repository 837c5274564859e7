"""A plan gives the bytes of its kernels, called one by one."""

import inspect
import pickle

import numpy as np
import pytest
import qkern
from samples import assert_same, pixels, reals

IMAGE, TENSOR = pixels(12, 10, 3), reals(2, 4, 6)
STAGES = [
    (qkern.Resize, qkern.resize, IMAGE, {"width": 5, "height": 7, "interpolation": "lanczos"}),
    (qkern.Letterbox, qkern.letterbox, IMAGE, {"width": 8, "height": 8}),
    (qkern.Warp, qkern.warp, IMAGE, {"map": qkern.PointMap(xy=0.3), "width": 8, "height": 6}),
    (qkern.Crop, qkern.crop, IMAGE, {"x": 1, "width": 4, "height": 5}),
    (qkern.CenterCrop, qkern.center_crop, IMAGE, {"width": 3, "height": 5}),
    (qkern.PadToMultiple, qkern.pad_to_multiple, IMAGE, {"width": 8, "height": 8}),
    (qkern.Orient, qkern.orient, IMAGE, {"exif": 6}),
    (qkern.SelectChannels, qkern.select_channels, IMAGE, {"channels": (2, 0)}),
    (qkern.YuvToRgb, qkern.yuv_to_rgb, pixels(6, 4), {"format": "i420", "matrix": "bt709_full"}),
    (qkern.Pad, qkern.pad, TENSOR, {"before": (0, 1, 2), "mode": "edge"}),
    (qkern.Permute, qkern.permute, TENSOR, {"order": (2, 0, 1)}),
    (qkern.Reshape, qkern.reshape, TENSOR, {"shape": (3, -1)}),
    (qkern.Standardize, qkern.standardize, TENSOR, {"mean": (1, 2), "axis": 0}),
    (qkern.LayerNorm, qkern.layer_norm, TENSOR, {"axis": 1, "gamma": reals(4, 6)}),
    (qkern.RmsNorm, qkern.rms_norm, TENSOR, {}),
    (qkern.InstanceNorm, qkern.instance_norm, TENSOR, {"beta": 2}),
    (qkern.GroupNorm, qkern.group_norm, TENSOR, {"groups": 2}),
    (qkern.BatchNorm, qkern.batch_norm, TENSOR, {"variance": reals(4) ** 2}),
    (qkern.L1Norm, qkern.l1_norm, TENSOR, {}),
    (qkern.L2Norm, qkern.l2_norm, TENSOR, {"preset": "pytorch"}),
    (qkern.LocalResponseNorm, qkern.local_response_norm, TENSOR, {"size": 3}),
    (qkern.Softmax, qkern.softmax, TENSOR, {"beta": 2}),
]


@pytest.mark.parametrize(("stage", "kernel", "x", "settings"), STAGES, ids=[row[0].__name__ for row in STAGES])
def test_a_stage_is_its_kernel(stage, kernel, x, settings):
    pipeline = pickle.loads(pickle.dumps(qkern.Pipeline(stage(**settings))))
    assert_same(pipeline(x), kernel(x, **settings))
    of_kernel = inspect.signature(kernel).parameters
    assert all(each == of_kernel[name] for name, each in inspect.signature(stage).parameters.items())


@pytest.mark.parametrize("fuse", [True, False])
def test_a_chain(fuse):
    statistics = {"mean": [120, 110, 100], "stddev": [58, 57, 56], "axis": -1}
    parameters = {"scale": 0.02, "zero_point": -14, "rounding": "armnn"}
    plan = qkern.Pipeline(
        qkern.Letterbox(width=16, height=8),
        qkern.SelectChannels((2, 1, 0)),
        qkern.Standardize(**statistics),
        qkern.Permute((2, 0, 1)),
        qkern.To("QAsymmS8", **parameters),
    ).plan(np.empty_like(IMAGE), fuse=fuse)
    standardized = qkern.standardize(qkern.letterbox(IMAGE[::-1], width=16, height=8)[..., ::-1], **statistics)
    expected = qkern.quantize(standardized.transpose(2, 0, 1), "QAsymmS8", **parameters)

    assert (plan.output_shape, plan.output_type) == ((3, 8, 16), "QAsymmS8")
    assert "letterbox" in str(plan)
    assert fuse or plan.workspace_bytes >= standardized.nbytes
    assert_same(plan(IMAGE[::-1]), expected)
    out = np.empty_like(expected)
    assert plan(IMAGE[::-1], out=out) is out
    assert_same(out, expected)


def test_a_plan_keeps_its_own_parameters():
    scales = np.array([1, 2], np.float32)
    codes = np.array([3, 4], np.int8)
    plan = qkern.Pipeline(qkern.To("QAsymmS16", scale=scales / 2, axis=0)).plan(
        qkern.Tensor(codes, scale=scales, axis=0)
    )
    scales[:] = 9
    assert plan(codes).tolist() == [6, 8]
    with pytest.raises(ValueError, match="scale|quantization"):
        plan(qkern.Tensor(codes, scale=5))


def test_conversions_as_stages():
    how = {"in_integers": qkern.Requantize(multiplier=2**30, shift=-1, bias=[0, 8])}
    assert qkern.Pipeline(qkern.To("QAsymmS8", **how))(np.array([40, 40], np.int32)).tolist() == [10, 12]
    blocks = {"scale": np.abs(reals(8, 2)), "axis": 1, "block_size": 3}
    pipeline = qkern.Pipeline(qkern.Reshape((8, 6)), qkern.To("QAsymmS4", **blocks))
    assert_same(pipeline(TENSOR), qkern.quantize(TENSOR.reshape(8, 6), "QAsymmS4", **blocks))


def test_regions_of_a_frame():
    nv21 = pixels(18, 16)
    frame = qkern.YuvFrame.from_buffer(nv21, "nv21", width=16, height=12)
    plan = qkern.Pipeline(qkern.YuvToRgb(), qkern.Regions(count=2, width=4, height=5)).plan(frame)
    rgb = qkern.yuv_to_rgb(nv21, format="nv21")
    for places in ([[0, 0, 8, 8], [3, 2, 16, 9]], [qkern.PointMap(xx=2)], []):
        assert_same(plan(frame, places), qkern.extract_regions(rgb, places, count=2, width=4, height=5))


def test_refusals():
    with pytest.raises(ValueError, match="stage 2, standardize: mean has 2 values"):
        qkern.Pipeline(qkern.Orient(), qkern.Standardize(mean=[1, 2], axis=-1)).plan(IMAGE)
    with pytest.raises(ValueError, match="shape"):
        qkern.Pipeline(qkern.Orient()).plan(IMAGE)(IMAGE[1:])
    with pytest.raises(TypeError, match="stage 1 must be a Stage"):
        qkern.Pipeline(qkern.resize)
