"""Cases from PyTorch on the CPU."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from cases import CLOSE, CLOSE_AFTER_CANCELLING, DTYPES, Array, Case, parameters
from inputs import Inputs, along
from torch.ao.quantization.observer import MinMaxObserver
from torch.nn import functional
from torchao.quantization.quant_primitives import dequantize_affine, quantize_affine

QUANTIZED = {"u8": torch.quint8, "i8": torch.qint8}
ZERO_POINTS = {"u8": 131, "i8": -7}
FLOATS = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f8e4m3fn": torch.float8_e4m3fn,
    "f8e4m3fnuz": torch.float8_e4m3fnuz,
    "f8e5m2": torch.float8_e5m2,
    "f8e5m2fnuz": torch.float8_e5m2fnuz,
    "f8e8m0": torch.float8_e8m0fnu,
}


def case(name: str, op: str, inputs: dict[str, Array], y: Any, **rest: Any) -> Case:
    if isinstance(y, torch.Tensor):
        y = (y.int_repr() if y.is_quantized else y).numpy()
    return Case(f"pytorch/{op}_{name}", op, "torch", inputs, {"y": y}, **rest)


def quantize(make: Inputs) -> Iterator[Case]:
    def both_ways(name: str, x: Array, codes: Any, given: dict[str, Array], **attrs: int) -> Iterator[Case]:
        yield case(name, "quantize", {"x": x, **given}, codes, attrs=attrs)
        yield case(name, "dequantize", {"x": codes.int_repr().numpy(), **given}, codes.dequantize(), attrs=attrs)

    for dtype, zero_point in ZERO_POINTS.items():
        for scale, count in [(0.5, 67), (0.1, 7), (0.3, 67)]:
            x = make.near_ties(dtype, (count,), scale, zero_point)
            codes = torch.quantize_per_tensor(torch.tensor(x), float(np.float32(scale)), zero_point, QUANTIZED[dtype])
            yield from both_ways(f"{dtype}_scale_{scale}", x, codes, parameters(scale, zero_point))

        shape = (3, 17)
        for axis, extent in enumerate(shape):
            scales, zero_points = make.scales((extent,)), make.codes(dtype, (extent,)).astype(np.int64)
            x = make.near_ties(dtype, shape, along(axis, 2, scales), along(axis, 2, zero_points))
            codes = torch.quantize_per_channel(
                torch.tensor(x), torch.tensor(scales).double(), torch.tensor(zero_points), axis, QUANTIZED[dtype]
            )
            yield from both_ways(f"{dtype}_axis_{axis}", x, codes, parameters(scales, zero_points), axis=axis)


def observed(x: Array, torch_type: Any, scheme: Any) -> Any:
    """`x`, quantized with the parameters that an observer chooses for it."""
    observer = MinMaxObserver(dtype=torch_type, qscheme=scheme)
    observer(torch.tensor(x))
    scale, zero_point = observer.calculate_qparams()
    return torch.quantize_per_tensor(torch.tensor(x), float(scale), int(zero_point), torch_type)


def dynamic_quantize(make: Inputs) -> Iterator[Case]:
    inputs = {
        "mixed": make.reals((19,), -3, 5),
        "positive": make.reals((19,), 1, 5),
        "negative": make.reals((19,), -5, -1),
        "tied_zero_point": np.linspace(-1, 1, 19, dtype=np.float32),
        "small": make.reals((19,), -1e-3, 2e-3),  # Below the smallest scale of the dynamic rule,
        "tiny": make.reals((19,), -1e-6, 2e-6),  # and of the observer's.
        "zeros": np.zeros(5, np.float32),
    }
    for name, x in inputs.items():
        for dtype, torch_type in QUANTIZED.items():
            for convention, codes in {
                "torch": torch.quantize_per_tensor_dynamic(torch.tensor(x), torch_type, reduce_range=False),
                "torch_observer": observed(x, torch_type, torch.per_tensor_affine),
                "torch_observer_symmetric": observed(x, torch_type, torch.per_tensor_symmetric),
            }.items():
                outputs = {"y": codes.int_repr().numpy(), **parameters(codes.q_scale(), codes.q_zero_point())}
                full_name = f"pytorch/dynamic_quantize{convention.removeprefix('torch')}_{dtype}_{name}"
                yield Case(full_name, "dynamic_quantize", convention, {"x": x}, outputs)


def cast(make: Inputs) -> Iterator[Case]:
    for dtype, torch_type in FLOATS.items():
        x = np.append(make.float_ties(dtype, 45), np.array([465, 1e5, -3.4e38, np.inf, np.nan], np.float32))
        if dtype == "f8e8m0":
            x = x[x > 0]  # It has no sign and no zero.
        y = torch.tensor(x).to(torch_type).view(torch.uint8).numpy().view(DTYPES[dtype])
        yield case(dtype, "cast", {"x": x}, y)


def half_scales(make: Inputs) -> Iterator[Case]:
    """torchao's arithmetic, which follows the types of both the input and the scale."""
    shape = (3, 48)
    for scale_type in ["f16", "bf16"]:
        for input_type in [scale_type, "f32"]:
            for dtype, torch_type in {"i8": torch.int8, "u8": torch.uint8}.items():
                scale = (make.scales((3, 3)) * np.array([1, -1, 1])).astype(DTYPES[scale_type])
                zero_point = make.codes(dtype, (3, 3)).astype(np.int32)
                spread = [np.repeat(values, 16, axis=1) for values in (scale.astype(np.float32), zero_point)]
                x = make.near_ties(dtype, shape, *spread).astype(DTYPES[input_type])
                how = ((1, 16), tensor_of(scale, scale_type), torch.tensor(zero_point), torch_type)
                codes = quantize_affine(tensor_of(x, input_type), *how)
                reals = dequantize_affine(codes, *how, output_dtype=FLOATS.get(input_type, torch.float32))
                name = f"torchao_{input_type}_{dtype}_{scale_type}_scales"
                given, attrs = {"scale": scale, "zero_point": zero_point}, {"axis": 1, "block_size": 16}
                yield case(name, "quantize", {"x": x, **given}, codes, attrs=attrs)
                y = reals.float().numpy().astype(DTYPES[input_type])
                yield case(name, "dequantize", {"x": codes.numpy(), **given}, y, attrs=attrs)


def tensor_of(values: Array, dtype: str) -> Any:
    return torch.tensor(values.astype(np.float32)).to(FLOATS.get(dtype, torch.float32))


def pad(make: Inputs) -> Iterator[Case]:
    x, before, after = make.reals((1, 2, 3, 4)), [0, 0, 2, 1], [0, 0, 1, 3]
    amounts = [before[3], after[3], before[2], after[2]]  # Innermost first.
    for mode, torch_mode in {"reflect": "reflect", "edge": "replicate", "wrap": "circular"}.items():
        y = functional.pad(torch.tensor(x), amounts, torch_mode)
        yield case(mode, "pad", {"x": x}, y, attrs={"mode": mode, "before": before, "after": after})

    for dtype, zero_point in ZERO_POINTS.items():
        codes = torch.quantize_per_tensor(torch.tensor(x), 0.125, zero_point, QUANTIZED[dtype])
        given = parameters(0.125, zero_point) | parameters(0.125, zero_point, "out_")
        for value in [0, 2.7]:
            inputs = {"x": codes.int_repr().numpy(), "value": np.array(value, np.float32), **given}
            attrs = {"mode": "constant", "before": before, "after": after}
            yield case(
                f"{dtype}_value_{value}", "pad", inputs, functional.pad(codes, amounts, value=value), attrs=attrs
            )


def normalizations(make: Inputs) -> Iterator[Case]:
    x = make.reals((1, 6, 1, 9))
    for size in [2, 3, 4]:
        y = functional.local_response_norm(torch.tensor(x), size, alpha=0.375, beta=0.75, k=1.5)
        attrs = {"region": "across", "layout": "NCHW", "size": size, "alpha": 0.375, "beta": 0.75, "bias": 1.5}
        yield case(f"size_{size}", "lrn", {"x": x}, y, attrs=attrs, compare=CLOSE)

    for p, epsilon in [(1, 6), (2, 3)]:  # Each epsilon exceeds about half of the norms.
        y = functional.normalize(torch.tensor(x), p, dim=1, eps=epsilon)
        yield case(f"p_{p}", "l2_norm", {"x": x}, y, attrs={"axis": 1, "p": p, "epsilon": epsilon}, compare=CLOSE)

    inputs = {"x": x, "gamma": make.reals((6,)), "beta": make.reals((6,))}
    y = functional.group_norm(torch.tensor(x), 3, torch.tensor(inputs["gamma"]), torch.tensor(inputs["beta"]), 2**-10)
    attrs = {"layout": "NCHW", "groups": 3, "epsilon": 2**-10}
    yield case("groups_3", "group_norm", inputs, y, attrs=attrs, compare=CLOSE_AFTER_CANCELLING)


def cases() -> Iterator[Case]:
    for seed, family in enumerate([quantize, dynamic_quantize, cast, pad, normalizations, half_scales]):
        yield from family(Inputs(seed))
