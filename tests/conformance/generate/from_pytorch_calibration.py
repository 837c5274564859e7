"""The parameters that PyTorch chooses: in dynamic quantization, and with MinMaxObserver."""

from collections.abc import Iterator

import numpy as np
import torch
from cases import DTYPES, Array, Case, parameters
from choices import Form, choices
from from_pytorch import QUANTIZED
from torch.ao.quantization.observer import MinMaxObserver

OBSERVED = QUANTIZED | {"u16": torch.uint16, "i16": torch.int16, "u4": torch.quint4x2}

# The observer ignores reduce_range beyond 8 bits, and refuses it for symmetric u8. It refuses narrow unsigned types,
# and gives symmetric u4 the zero point 0, which leaves no code for a negative value.
OBSERVER_FORMS = {
    Form(): ["u8", "i8", "u16", "i16", "u4"],
    Form(symmetric=True): ["u8", "i8", "u16", "i16"],
    Form(narrow=True): ["i8", "i16"],
    Form(symmetric=True, narrow=True): ["i8", "i16"],
    Form(reduce_range=True): ["u8", "i8"],
    Form(symmetric=True, reduce_range=True): ["i8"],
    Form(narrow=True, reduce_range=True): ["i8"],
    Form(symmetric=True, narrow=True, reduce_range=True): ["i8"],
}


def dynamic(ends: Array, dtype: str, form: Form) -> tuple[float, int]:
    codes = torch.quantize_per_tensor_dynamic(torch.tensor(ends), QUANTIZED[dtype], form.reduce_range)
    return codes.q_scale(), codes.q_zero_point()


def observer(ends: Array, dtype: str, form: Form) -> tuple[float, int]:
    limits = {}
    if form.narrow:
        info = np.iinfo(DTYPES[dtype])
        limits = {"quant_min": info.min + 1, "quant_max": info.max}
    scheme = torch.per_tensor_symmetric if form.symmetric else torch.per_tensor_affine
    observe = MinMaxObserver(dtype=OBSERVED[dtype], qscheme=scheme, reduce_range=form.reduce_range, **limits)
    observe(torch.tensor(ends))
    scale, zero_point = observe.calculate_qparams()
    return float(scale), int(zero_point)


def reduced_codes() -> Iterator[Case]:
    """The largest value here gets a code above the reduced range, since the clamp is to the whole type."""
    x = np.linspace(-1, 1, 19, dtype=np.float32)
    for dtype, torch_type in QUANTIZED.items():
        codes = torch.quantize_per_tensor_dynamic(torch.tensor(x), torch_type, reduce_range=True)
        outputs = {"y": codes.int_repr().numpy(), **parameters(codes.q_scale(), codes.q_zero_point())}
        name = f"pytorch/dynamic_quantize_{dtype}_reduce_range"
        yield Case(name, "dynamic_quantize", "torch", {"x": x}, outputs, {"reduce_range": True})


def cases() -> Iterator[Case]:
    for form in [Form(), Form(reduce_range=True)]:
        yield from choices("pytorch/dynamic", "torch", dynamic, form, ["u8", "i8"])
    for form, dtypes in OBSERVER_FORMS.items():
        yield from choices("pytorch/observer", "torch_observer", observer, form, dtypes)
    yield from reduced_codes()
