"""The package as a whole: its names, its choices, and its manual."""

import doctest
import importlib.metadata
import inspect
import re
from pathlib import Path
from typing import get_args

import pytest
import qkern
from qkern import _names
from samples import pixels, reals

X, IMAGE = reals(2, 2, 2), pixels(6, 4)


def resize_by(**rules):
    return qkern.resize(IMAGE, width=2, height=2, resampling=qkern.Resampling("plain", **rules))


CHOOSERS = {
    "DataType": lambda name: qkern.cast(X, name),
    "WeightFormat": lambda name: qkern.pack(X, name),
    "MxScaleMode": lambda name: qkern.pack(X, "mxfp4", scale_mode=name),
    "Rounding": lambda name: qkern.cast(X, "Float16", rounding=name),
    "Rescaling": lambda name: qkern.requantize(IMAGE, "QAsymmS8", rescaling=name),
    "Calibration": lambda name: qkern.choose_quantization(X, "QAsymmS8", calibration=name),
    "Relation": lambda name: qkern.codes_where("QAsymmS8", name, 0, scale=1),
    "PadMode": lambda name: qkern.pad(X, mode=name),
    "L2Preset": lambda name: qkern.l2_norm(X, preset=name),
    "LrnPreset": lambda name: qkern.local_response_norm(X, size=1, preset=name),
    "LrnRegion": lambda name: qkern.local_response_norm(X, size=1, region=name),
    "Interpolation": lambda name: qkern.resize(IMAGE, interpolation=name),
    "ResamplingPreset": lambda name: qkern.resize(IMAGE, resampling=name),
    "ResizeArithmetic": lambda name: resize_by(arithmetic=name),
    "CoordinateMode": lambda name: resize_by(coordinates=name),
    "NearestRule": lambda name: resize_by(nearest=name),
    "EdgeRounding": lambda name: qkern.resize(IMAGE, shortest_edge=2, edge_rounding=name),
    "ProcessorBackend": lambda name: qkern.ImageProcessor({}, family="ViT", backend=name),
    "ChannelOrder": lambda name: qkern.ImageProcessor({}, family="ViT")(IMAGE, input_data_format=name),
    "TensorKind": lambda name: qkern.ImageProcessor({}, family="ViT")(IMAGE, return_tensors=name),
    "CenterRounding": lambda name: qkern.center_crop(IMAGE, width=1, height=1, rounding=name),
    "YuvFormat": lambda name: qkern.yuv_to_rgb(IMAGE, format=name),
    "YuvMatrix": lambda name: qkern.yuv_to_rgb(IMAGE, matrix=name),
}


@pytest.mark.parametrize("kind", [name for name, value in vars(_names).items() if get_args(value)])
def test_an_unknown_name_gets_the_choices_that_type_checkers_know(kind):
    choices = ", ".join(map(repr, get_args(getattr(_names, kind))))
    with pytest.raises(ValueError, match=re.escape(f" must be one of {choices}, but is 'other'")):
        CHOOSERS[kind]("other")


@pytest.mark.parametrize("module", [qkern, qkern.testing])
def test_every_public_name_has_a_doc(module):
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.isfunction(value) or inspect.isclass(value):
            assert value.__doc__ and not value.__doc__.startswith(f"{name}("), name


def test_the_version_is_the_wheels():
    assert qkern.__version__ == importlib.metadata.version("qkern")


def test_the_manuals_examples():
    page = Path(__file__).parents[2] / "docs/python.md"
    text = re.sub(r"^```$", "", page.read_text(), flags=re.MULTILINE)  # A blank line ends an example's output.
    failed, attempted = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    )
    assert failed == 0 and attempted > 0
