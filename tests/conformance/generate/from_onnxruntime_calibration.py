"""The parameters that ONNX Runtime chooses: in DynamicQuantizeLinear, and in its static quantizer."""

from collections.abc import Iterator
from itertools import product

from cases import Array, Case
from choices import Form, choices
from from_onnxruntime import onnx_type, run
from onnxruntime.quantization.quant_utils import compute_scale_zp, get_qmin_qmax_for_qType


def dynamic(ends: Array, _dtype: str, _form: Form) -> tuple[float, int]:
    outputs = run("DynamicQuantizeLinear", [ends], ["y", "scale", "zero_point"])
    return float(outputs["scale"]), int(outputs["zero_point"])


def static(ends: Array, dtype: str, form: Form) -> tuple[float, int]:
    """The two calls that `quantize_static` makes for an activation, and for a tensor or a channel of weights."""
    lowest, highest = get_qmin_qmax_for_qType(onnx_type(dtype), form.reduce_range, form.symmetric)
    zero_point, scale = compute_scale_zp(ends[0], ends[1], lowest, highest, form.symmetric)
    return float(scale), int(zero_point)


def cases() -> Iterator[Case]:
    yield from choices("onnxruntime/dynamic", "onnx", dynamic, Form(), ["u8"])
    for symmetric, reduce_range in product([False, True], repeat=2):
        form = Form(symmetric=symmetric, reduce_range=reduce_range)
        yield from choices("onnxruntime/static", "onnx_static", static, form, ["u8", "i8", "u16", "i16", "u4", "i4"])
