"""The shapes, keywords, frames and maps of the image kernels. tests/images compares their pixels at length."""

import cv2
import numpy as np
import pytest
import qkern
from PIL import Image
from samples import assert_same, pixels

SHIFT = qkern.PointMap(x0=2, y0=-1)
KERNELS = {
    "resize": lambda image, **more: qkern.resize(image, shortest_edge=5, **more),
    "letterbox": lambda image, **more: qkern.letterbox(image, width=8, height=8, **more),
    "crop": lambda image, **more: qkern.crop(image, x=1, y=2, width=3, height=4, **more),
    "center_crop": lambda image, **more: qkern.center_crop(image, width=20, height=4, **more),
    "pad_to_multiple": lambda image, **more: qkern.pad_to_multiple(image, width=8, height=4, **more),
    "orient": lambda image, **more: qkern.orient(image, exif=5, **more),
    "warp": lambda image, **more: qkern.warp(image, SHIFT, width=6, height=5, **more),
}


@pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)
def test_hw_hwc_and_nhwc_agree(kernel):
    batch = pixels(2, 9, 13, 3)[:, ::-1]
    results = kernel(batch)
    assert_same(kernel(batch[1].copy()), results[1])
    assert_same(kernel(batch[1, :, :, 2]), results[1, :, :, 2])
    out = np.empty_like(results[0, :, :, 0])
    assert kernel(batch[0, :, :, 0], out=out) is out
    assert_same(out, results[0, :, :, 0])


def test_moving_pixels_is_numpys():
    image = pixels(9, 13, 3)
    assert_same(qkern.crop(image, x=1, y=2, width=3, height=4), image[2:6, 1:4])
    assert_same(qkern.center_crop(image, width=3, height=5), image[2:7, 5:8])
    assert_same(qkern.orient(image, quarter_turns=1, mirror=True), np.rot90(image, -1)[:, ::-1])
    padded = np.pad(image, ((0, 3), (0, 2), (0, 0)), constant_values=7)
    assert_same(qkern.pad_to_multiple(image, width=5, height=4, fill=7), padded)


def test_a_warp_has_its_colour_around_it():
    image = pixels(9, 13, 3)
    result = qkern.warp(image, SHIFT, width=6, height=5, color=(1, 2, 3))
    assert result[0].tolist() == [[1, 2, 3]] * 6
    assert_same(result[1:], image[:4, 2:8])


def test_letterbox_and_its_geometry():
    result = qkern.letterbox(np.zeros((20, 40), np.uint8), width=10, height=10, color=9)
    assert result[:, 0].tolist() == [9] * 2 + [0] * 5 + [9] * 3
    geometry = qkern.Letterbox(width=10, height=10).geometry(source_width=40, source_height=20)
    assert geometry == qkern.LetterboxGeometry(width=10, height=5, left=0, top=2, source_width=40, source_height=20)
    assert geometry.source_points([[1, 3], [0, 0]]).tolist() == [[4, 4], [0, -8]]
    assert geometry.source_boxes([1, 0, 5, 10]).tolist() == [4, 0, 20, 20]
    assert geometry.source_map() == qkern.PointMap(xx=4, yy=4, y0=-8)
    assert geometry.source_boxes(np.empty((0, 4))).shape == (0, 4)


def test_point_maps():
    turn = qkern.PointMap.from_corners((4, 0), (4, 6), (0, 0), width=3, height=2)
    assert turn.source_points([[0, 0], [3, 0], [0, 2]]).tolist() == [[4, 0], [4, 6], [0, 0]]
    assert turn.source_boxes([[0, 0, 3, 1]]).tolist() == [[2, 0, 4, 6]]
    assert turn.then(turn.inverse()) == qkern.PointMap()
    assert turn.then(SHIFT).source_points((0, 0)).tolist() == [6, -1]
    assert qkern.PointMap.aligning([[4, 0], [4, 6]], [[0, 0], [3, 0]]) == turn
    assert qkern.PointMap.from_opencv([[1, 0, -2], [0, 1, 1]]) == SHIFT


def test_the_map_of_a_turn_leads_to_the_same_pixel():
    image = pixels(3, 5)
    back = qkern.Orient(exif=7).source_map(source_width=5, source_height=3)
    centres = np.stack(np.meshgrid(np.arange(3), np.arange(5)), -1) + 0.5
    x, y = np.moveaxis(back.source_points(centres).astype(int), -1, 0)
    assert_same(qkern.orient(image, exif=7), image[y, x])


def test_regions():
    image, box = pixels(20, 30), [2, 3, 18, 11]
    expected = np.asarray(Image.fromarray(image).crop(box).resize((4, 4), Image.Resampling.BILINEAR))
    assert_same(qkern.extract_regions(image, [box], width=4, height=4), expected[None])
    assert_same(
        qkern.extract_regions(image, [box], count=2, width=4, height=4, color=5)[1], np.full((4, 4), 5, np.uint8)
    )
    assert_same(qkern.extract_regions(image, [qkern.PointMap(x0=3)], width=4, height=2), image[None, :2, 3:7])
    assert qkern.extract_regions(image, np.empty((0, 4)), width=4, height=2).shape == (0, 2, 4)
    assert qkern.Regions(count=1, width=4, height=4).source_map(box).source_boxes([0, 0, 4, 4]).tolist() == box


def test_frames_in_any_form_are_opencvs():
    nv12 = pixels(9, 8)
    expected = cv2.cvtColor(nv12, cv2.COLOR_YUV2RGB_NV12)
    pairs = nv12[6:].reshape(3, 4, 2).copy()
    padded = np.pad(nv12, ((0, 0), (0, 8)))
    for frame in (
        nv12,
        qkern.YuvFrame(padded[:6, :8], pairs[..., 0], pairs[..., 1]),
        qkern.YuvFrame(nv12[:6], pairs[..., 0].copy(), pairs[..., 1].copy()),
        qkern.YuvFrame.from_buffer(padded.tobytes(), "nv12", width=8, height=6, row_stride=16),
        qkern.YuvFrame.from_buffer(bytearray(nv12), "nv12", width=8, height=6),
    ):
        assert_same(qkern.yuv_to_rgb(frame), expected)
    assert_same(qkern.yuv_to_rgb(qkern.YuvFrame(nv12[:1, :3], *np.moveaxis(pairs[:1, :2], -1, 0))), expected[:1, :3])

    yuyv = pixels(4, 6, 2)
    frame = qkern.YuvFrame(yuyv[..., 0], yuyv[:, ::2, 1], yuyv[:, 1::2, 1])
    assert (frame.width, frame.height) == (6, 4)
    assert_same(qkern.yuv_to_rgb(frame), cv2.cvtColor(yuyv, cv2.COLOR_YUV2RGB_YUYV))


def test_ten_bits_and_full_range():
    grey = np.full((1, 1), 512 << 6, np.uint16)
    frame = qkern.YuvFrame(np.array([[64, 940]], np.uint16) << 6, grey, grey)
    assert qkern.yuv_to_rgb(frame, matrix="bt2020_limited").tolist() == [[[0] * 3, [255] * 3]]
    assert qkern.yuv_to_rgb(frame, matrix="bt709_full").tolist() == [[[16] * 3, [234] * 3]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: qkern.resize(pixels(3, 20, 20), width=2, height=2), "looks channels-first"),
        (lambda: qkern.resize(pixels(5), width=2, height=2), "shape must be"),
        (lambda: qkern.resize(pixels(5, 5), width=2), "height"),
        (lambda: qkern.crop(pixels(5, 5), x=4, width=2, height=2), "crop: "),
        (lambda: qkern.orient(pixels(5, 5), exif=9), "exif must be from 0 to 8, but is 9"),
        (lambda: qkern.orient(pixels(5, 5), exif=3, mirror=True), "not both"),
        (lambda: qkern.letterbox(pixels(5, 5), width=2, height=2, color=[1] * 5), "color must have from 1 to 4"),
        (lambda: qkern.extract_regions(pixels(5, 5), [[0, 0, 1]], width=2, height=2), "last axis must have extent 4"),
        (lambda: qkern.extract_regions(pixels(5, 5), [], width=2, height=2, interpolation="x"), "interpolation"),
        (lambda: qkern.warp(pixels(5, 5), qkern.PointMap(xx=0).inverse(), width=2, height=2), "warp: map"),
        (lambda: qkern.YuvFrame(pixels(4, 4), pixels(2, 2), pixels(2, 1)), "shapes of u and v"),
        (lambda: qkern.YuvFrame(pixels(4, 4), pixels(2, 2), np.zeros((2, 2))), "must all be uint8"),
        (lambda: qkern.yuv_to_rgb(qkern.YuvFrame(pixels(4, 4)[::-1], pixels(2, 2), pixels(2, 2))), "y: row_stride"),
        (lambda: qkern.yuv_to_rgb(qkern.YuvFrame.from_buffer(bytes(23), "nv12", width=4, height=4)), "the buffer has"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
