"""What goes in and comes out: numpy, DLPack and PIL, with any strides, and without copies."""

import gc
import sys
import tracemalloc
import weakref

import ml_dtypes
import numpy as np
import pytest
import qkern
import torch
from PIL import Image
from samples import assert_same, pixels, reals
from transformers.image_transforms import convert_to_rgb

LAYOUTS = {
    "dense": lambda x: x,
    "reversed": lambda x: x[::-1, :, ::-1],
    "gaps": lambda x: x[::2, 1:, ::3],
    "transposed": lambda x: x.transpose(2, 0, 1),
    "broadcast": lambda x: np.broadcast_to(x[:1], x.shape),
    "one reversed row": lambda x: x[:1][::-1],
    "empty": lambda x: x[:0, ::-1],
    "scalar": lambda x: x[1, 2, 3, ...],
}
SMALL_FLOATS = {
    "BFloat16": "bfloat16",
    "Float8E4M3FN": "float8_e4m3fn",
    "Float8E4M3FNUZ": "float8_e4m3fnuz",
    "Float8E5M2": "float8_e5m2",
    "Float8E5M2FNUZ": "float8_e5m2fnuz",
    "Float8E8M0": "float8_e8m0fnu",
}


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDLPack])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_strides(layout, wrap):
    x = LAYOUTS[layout](reals(4, 5, 70))
    assert_same(qkern.cast(wrap(x), "Float16"), x.astype(np.float16))


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDLPack, lambda x: x.view(ml_dtypes.bfloat16)])
@pytest.mark.parametrize("layout", ["dense", "reversed", "gaps", "transposed", "broadcast"])
def test_nothing_is_copied(layout, wrap):
    x = wrap(LAYOUTS[layout](np.ones((100, 100, 100), np.float16)))
    out = qkern.quantize(x, "QAsymmS8", scale=1)
    tracemalloc.start()
    qkern.quantize(x, "QAsymmS8", scale=1, out=out)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < out.size / 4


def test_a_tensor_shares_torchs_memory_and_keeps_it():
    source = torch.arange(12, dtype=torch.float32).reshape(3, 4).T[1:]
    tensor = qkern.Tensor(source)
    assert tensor.data.ctypes.data == source.data_ptr()
    expected = source.numpy().copy()
    del source
    gc.collect()
    assert_same(tensor.data, expected)


def test_no_array_outlives_its_last_use():
    x, scales, out = torch.ones(2, 4), np.ones(2, np.float32), np.empty((2, 4), np.int8)
    qkern.quantize(x, "QAsymmS8", scale=scales, axis=0, out=out)
    qkern.Pipeline(qkern.To("QAsymmS8", scale=scales, axis=0))(x, out=out)
    with pytest.raises(ValueError, match="needs 4 scales"):
        qkern.quantize(x, "QAsymmS8", scale=scales, axis=1, out=out)
    references = [weakref.ref(each) for each in (x, scales, out)]
    del x, scales, out
    gc.collect()
    assert all(reference() is None for reference in references)


def test_a_models_parameters_go_in():
    layer = torch.nn.Linear(4, 3)
    assert_same(qkern.cast(layer.weight, "Float16"), layer.weight.detach().half().numpy())


def test_swapped_and_misaligned_elements_keep_their_values():
    x = reals(9)
    records = np.zeros(9, [("flag", np.uint8), ("value", np.float32)])
    records["value"] = x
    for odd in (x.astype(x.dtype.newbyteorder()), records["value"]):
        assert_same(qkern.cast(odd, "Float32"), x)
        with pytest.raises(ValueError, match="out: the elements must be aligned"):
            qkern.cast(x, "Float32", out=odd)


@pytest.mark.parametrize(("type", "dtype"), SMALL_FLOATS.items())
def test_small_floats_of_torch_and_ml_dtypes(type, dtype):
    x = np.abs(reals(6, 40))
    narrow = torch.from_numpy(x).to(getattr(torch, dtype))
    widened = narrow.float().numpy()
    assert_same(qkern.cast(narrow.T, "Float32"), widened.T)

    result = qkern.cast(x, type, rounding="pytorch")
    assert_same(result, widened.astype(getattr(ml_dtypes, dtype)))
    assert_same(qkern.cast(result[::-1], "Float32"), widened[::-1])

    out = torch.empty_like(narrow)
    assert qkern.cast(x, type, rounding="pytorch", out=out) is out
    assert_same(out.float().numpy(), widened)


def test_pairs_of_fp4_from_torch():
    pairs = torch.tensor([[0x21, 0xF7]], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
    assert qkern.cast(pairs, "Float32").tolist() == [[0.5, 1, 6, -6]]


def test_without_ml_dtypes_small_floats_are_bits(monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    x = np.array([1, -2], np.float32)
    with pytest.raises(ImportError, match="install ml_dtypes"):
        qkern.cast(x, "BFloat16")
    bits = qkern.cast(x, "BFloat16", out=np.empty(2, np.uint16))
    assert bits.tolist() == [0x3F80, 0xC000]
    assert_same(qkern.cast(qkern.Tensor(bits, "BFloat16"), "Float32"), x)


@pytest.mark.parametrize(
    ("x", "dtype"),
    [
        (np.zeros(2), "float64"),
        ([0.1, 0.2], "float64"),
        (np.zeros(2, np.int64), "int64"),
        (np.zeros(2, np.complex64), "complex64"),
        (np.zeros(2, ml_dtypes.int4), "int4"),
        (torch.zeros(2, dtype=torch.float64), "float64"),
        (None, "object"),
    ],
)
def test_no_input_is_converted(x, dtype):
    with pytest.raises(ValueError, match=f"dtype must be one of .* but is {dtype};"):
        qkern.quantize(x, "QAsymmS8", scale=1)


def test_inputs_that_cannot_be_read():
    with pytest.raises(ValueError, match="does not export readable memory"):
        qkern.cast(torch.zeros(2).to_sparse(), "Float16")
    with pytest.raises(ValueError, match="negated view"):
        qkern.cast(torch.tensor([1 + 2j]).conj().imag, "Float16")
    with pytest.raises(ValueError, match="mask"):
        qkern.cast(np.ma.masked_less(reals(4), 0), "Float16")
    changed = qkern.Tensor(reals(2))
    changed.shape = (1000,)
    with pytest.raises(ValueError, match="does not have its tensor's shape"):
        qkern.cast(changed, "Float16")
    with pytest.raises(ValueError, match="more than 8 axes"):
        qkern.cast(np.zeros((1,) * 9, np.float32), "Float16")
    with pytest.raises(ValueError, match="data: dtype must be int8 for QSymmS8, but is uint8"):
        qkern.Tensor(pixels(2), "QSymmS8")
    with pytest.raises(ValueError, match=r"data: shape must be \[3, 2\] for QAsymmU4 of shape \[3, 4\]"):
        qkern.Tensor(pixels(2, 3), "QAsymmU4", shape=(3, 4))


def test_out_may_have_gaps_or_be_the_input():
    x = reals(3, 4)
    canvas = np.zeros((4, 6), np.float16)
    qkern.cast(x, "Float16", out=canvas[:, ::2].T)
    assert_same(canvas[:, ::2].T, x.astype(np.float16))
    assert not canvas[:, 1::2].any()
    halved = x / 2
    assert qkern.standardize(x, stddev=2, out=x) is x
    assert_same(x, halved)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda out: out.view(np.uint8), "out: dtype must be int8 for QAsymmS8, but is uint8"),
        (lambda out: out[:3], r"out: shape must be \[4\], but is \[3\]"),
        (lambda out: out[::-1], "must not be negative"),
        (lambda out: np.broadcast_to(out, 4), "read-only"),
        (lambda out: OnlyDLPack(np.broadcast_to(out, 4)), "writable"),
        (lambda out: torch.from_numpy(out)[:1].expand(4), "overlap"),
    ],
)
def test_a_wrong_out_is_refused_and_unwritten(spoil, message):
    out = np.full(4, 77, np.int8)
    with pytest.raises(ValueError, match=message):
        qkern.quantize(reals(4), "QAsymmS8", scale=1, out=spoil(out))
    assert out.tolist() == [77] * 4


def test_out_is_never_a_list():
    with pytest.raises(TypeError, match="out must be a numpy array"):
        qkern.cast(reals(2), "Float32", out=[0, 0])


def pictures():
    rgba = Image.fromarray(pixels(7, 9, 4))
    yield from (rgba.convert(mode) for mode in ("RGBA", "RGB", "L", "LA", "P", "PA", "CMYK", "1", "I", "F"))
    for mode in ("P", "L"):
        keyed = rgba.convert("RGB").convert(mode)
        keyed.info["transparency"] = keyed.getpixel((0, 0))
        yield keyed


@pytest.mark.parametrize("picture", list(pictures()), ids=lambda picture: picture.mode)
def test_pil_images_are_taken_as_transformers_takes_them(picture):
    processor = qkern.ImageProcessor({"do_resize": False, "do_convert_rgb": True}, family="ViT")
    assert_same(
        processor(picture)["pixel_values"], processor(convert_to_rgb(picture, return_numpy=True))["pixel_values"]
    )
    assert_same(qkern.as_image(picture).data, np.array(picture))


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_a_pil_image_is_resized_as_pillow_does(mode):
    picture = Image.fromarray(pixels(20, 30, 4)).convert(mode)
    assert_same(qkern.resize(picture, width=11, height=7, interpolation="bicubic"), picture.resize((11, 7)))


def test_a_kernel_sees_a_palettes_colours():
    picture = Image.fromarray(pixels(6, 8, 3)).convert("P")
    assert_same(qkern.orient(picture, mirror=True), np.asarray(picture.convert("RGB"))[:, ::-1])
