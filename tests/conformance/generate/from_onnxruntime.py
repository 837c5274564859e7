"""Cases from ONNX Runtime's CPU provider, with graph optimizations off."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import onnxruntime
from cases import CLOSE, CLOSE_AFTER_CANCELLING, DTYPES, Array, Case, parameters
from inputs import Inputs, Shape, along
from onnx import TensorProto, helper, numpy_helper

OPSET = 25
INTEGERS = ["u8", "i8", "u16", "i16", "u4", "i4", "u2", "i2"]
FLOAT8 = ["f8e4m3fn", "f8e4m3fnuz", "f8e5m2", "f8e5m2fnuz"]


def onnx_type(dtype: str) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(DTYPES[dtype])))


def run(operator: str, inputs: Sequence[Array], outputs: Sequence[str] = ("y",), **attrs: Any) -> dict[str, Array]:
    """Runs one node. Operands go in as constants and come out as raw bytes, since numpy lacks the narrow types."""
    constants = [numpy_helper.from_array(array, f"input{index}") for index, array in enumerate(inputs)]
    node = helper.make_node(operator, [constant.name for constant in constants], outputs, **attrs)
    graph = helper.make_graph([node], operator, [], list(map(helper.make_empty_tensor_value_info, outputs)), constants)
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", OPSET)])

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    results = {}
    for name, value in zip(outputs, session.run_with_ort_values(outputs, {}), strict=True):
        data = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
        results[name] = numpy_helper.to_array(
            TensorProto(data_type=value.element_type(), dims=value.shape(), raw_data=data)
        )
    return results


def case(name: str, op: str, inputs: dict[str, Array], outputs: dict[str, Array], **rest: Any) -> Case:
    return Case(f"onnxruntime/{op}_{name}", op, "onnx", inputs, outputs, **rest)


def integers(make: Inputs) -> Iterator[Case]:
    shape = (3, 13)  # Packed rows start within a byte, and the last block is short.
    granularities: list[tuple[str, Shape, dict[str, int]]] = [
        ("tensor", (), {}),
        ("axis", (3,), {"axis": 0}),
        ("block", (3, 4), {"axis": 1, "block_size": 4}),
    ]
    for dtype in INTEGERS:
        for granularity, parameter_shape, attrs in granularities:
            scale, zero_point = make.scales(parameter_shape), make.codes(dtype, parameter_shape)
            given = parameters(scale, zero_point)
            spread = [
                np.repeat(values, 4, axis=1)[:, :13] if granularity == "block" else along(0, 2, values)
                for values in given.values()
            ]
            for op, operator, x in [
                ("quantize", "QuantizeLinear", make.near_ties(dtype, shape, *spread)),
                ("dequantize", "DequantizeLinear", make.codes(dtype, shape)),
            ]:
                y = run(operator, [x, scale, zero_point], ("y",), **attrs)
                yield case(f"{dtype}_{granularity}", op, {"x": x, **given}, y, attrs=attrs)


def narrow_floats(make: Inputs) -> Iterator[Case]:
    attrs: dict[str, Any]
    for dtype in ["f16", "bf16", *FLOAT8]:
        x = np.append(make.float_ties(dtype, 45), np.array([1e5, -3.4e38, np.inf, -np.inf, np.nan], np.float32))
        for attrs in [{"saturate": True}, {"saturate": False}] if dtype in FLOAT8 else [{}]:
            y = run("Cast", [x], ("y",), to=onnx_type(dtype), **attrs)
            yield case(dtype + ("_saturated" if attrs.get("saturate") else ""), "cast", {"x": x}, y, attrs=attrs)

    for dtype in FLOAT8:
        scale, zero = np.array(0.3, np.float32), np.zeros((), DTYPES[dtype])
        given = {"scale": scale, "zero_point": np.zeros((), np.float32)}
        x = make.float_ties(dtype, 45) * scale
        y = run("QuantizeLinear", [x, scale, zero])
        yield case(dtype, "quantize", {"x": x, **given}, y, attrs={"saturate": True})
        yield case(dtype, "dequantize", {"x": y["y"], **given}, run("DequantizeLinear", [y["y"], scale, zero]))

    x = np.append(make.reals((30,), 0.01, 100), np.array([1, 1.25, 1.5, 1.75, 3, 2**-126, 2**127], np.float32))
    for mode in ["up", "nearest", "down"]:
        attrs = {"saturate": True, "round_mode": mode}
        y = run("Cast", [x], ("y",), to=onnx_type("f8e8m0"), **attrs)
        yield case(f"f8e8m0_{mode}", "cast", {"x": x}, y, attrs=attrs)


def dynamic_quantize(make: Inputs) -> Iterator[Case]:
    inputs = {
        "mixed": make.reals((37,), -3, 5),
        "positive": make.reals((37,), 1, 5),
        "negative": make.reals((37,), -5, -1),
        "tied_zero_point": np.linspace(-1, 1, 37, dtype=np.float32),
        "zeros": np.zeros(5, np.float32),
    }
    for name, x in inputs.items():
        outputs = run("DynamicQuantizeLinear", [x], ["y", "scale", "zero_point"])
        yield case(name, "dynamic_quantize", {"x": x}, outputs | parameters(outputs["scale"], outputs["zero_point"]))


def reorder(make: Inputs) -> Iterator[Case]:
    x, value = make.codes("i8", (2, 4, 5)), np.array(-9, np.int8)
    for mode in ["constant", "reflect", "edge", "wrap"]:
        for name, before, after in [("grow", [1, 2, 0], [0, 3, 4]), ("crop", [0, -1, 2], [0, 2, -1])]:
            y = run("Pad", [x, np.array(before + after, np.int64), value], mode=mode)
            attrs = {"mode": mode, "before": before, "after": after}
            yield case(f"{mode}_{name}", "pad", {"x": x, "value": value}, y, attrs=attrs)

    for dtype, order in [("u8", [1, 2, 0]), ("i16", [2, 0, 1]), ("u4", [2, 1, 0]), ("i2", [1, 2, 0])]:
        x = make.codes(dtype, (3, 5, 7))
        yield case(dtype, "transpose", {"x": x}, run("Transpose", [x], perm=order), attrs={"perm": order})


def normalizations(make: Inputs) -> Iterator[Case]:
    x, epsilon = make.reals((1, 4, 2, 9)), 2**-10

    lrn = {"size": 3, "alpha": 0.375, "beta": 0.75, "bias": 1.5}
    attrs: dict[str, Any] = {"region": "across", "layout": "NCHW", **lrn}
    yield case("size_3", "lrn", {"x": x}, run("LRN", [x], ("y",), **lrn), attrs=attrs, compare=CLOSE)

    for axis in [1, 3]:
        y = run("Softmax", [x], axis=axis)
        yield case(f"axis_{axis}", "softmax", {"x": x}, y, attrs={"axis": axis, "beta": 1}, compare=CLOSE)
        for p in [1, 2]:
            y, attrs = run("LpNormalization", [x], axis=axis, p=p), {"axis": axis, "p": p, "epsilon": 0}
            yield case(f"p_{p}_axis_{axis}", "l2_norm", {"x": x}, y, attrs=attrs, compare=CLOSE)

    inputs = {"x": x, "gamma": make.reals((2, 9))}
    attrs = {"axis": 2, "epsilon": epsilon}
    y = run("RMSNormalization", list(inputs.values()), **attrs)
    yield case("axis_2", "rms_norm", inputs, y, attrs=attrs, compare=CLOSE)
    inputs = inputs | {"beta": make.reals((2, 9))}
    y = run("LayerNormalization", list(inputs.values()), ["y", "mean", "inv_std"], **attrs)
    yield case("axis_2", "layer_norm", inputs, y, attrs=attrs, compare=CLOSE_AFTER_CANCELLING)

    inputs = {"x": x, "gamma": make.reals((4,)), "beta": make.reals((4,))}
    attrs = {"layout": "NCHW", "epsilon": epsilon}
    y = run("InstanceNormalization", list(inputs.values()), epsilon=epsilon)
    yield case("nchw", "instance_norm", inputs, y, attrs=attrs, compare=CLOSE_AFTER_CANCELLING)
    inputs = inputs | {"mean": make.reals((4,)), "var": make.reals((4,), 0.5, 2)}
    y = run("BatchNormalization", list(inputs.values()), epsilon=epsilon)
    yield case("nchw", "batch_norm", inputs, y, attrs=attrs, compare=CLOSE_AFTER_CANCELLING)


def unusual_scales(make: Inputs) -> Iterator[Case]:
    """Scales of f16, whatever the input's type is, and of both signs."""
    shape = (4, 37)
    for dtype in ["i8", "u16", "i4", "f8e4m3fn"]:
        for input_type, scale_type in [("f16", "f16"), ("f32", "f16"), ("f16", "f32")]:
            scale = (make.scales((4,)) * np.array([1, -1, -1, 1])).astype(DTYPES[scale_type])
            is_float = dtype in FLOAT8
            zero_point = np.zeros(4, DTYPES[dtype]) if is_float else make.codes(dtype, (4,))
            steps = make.reals(shape, -500, 500) if dtype != "i4" else make.reals(shape, -9, 9)
            x = (steps * along(0, 2, scale.astype(np.float32))).astype(DTYPES[input_type])
            given = {"scale": scale, "zero_point": zero_point.astype(np.int32)}
            name = f"{input_type}_{dtype}_{scale_type}_scales"
            codes = run("QuantizeLinear", [x, scale, zero_point], axis=0)
            yield case(name, "quantize", {"x": x, **given}, codes, attrs={"axis": 0})
            y = run("DequantizeLinear", [codes["y"], scale, zero_point], axis=0, output_dtype=onnx_type(input_type))
            yield case(name, "dequantize", {"x": codes["y"], **given}, y, attrs={"axis": 0})


def crops_past_the_end(make: Inputs) -> Iterator[Case]:
    x, value = make.reals((2, 3)), np.array(-1, np.float32)
    for name, before, after in [("start", [0, -4], [1, 3]), ("end", [4, 0], [-3, 1])]:
        y = run("Pad", [x, np.array(before + after, np.int64), value])
        attrs = {"mode": "constant", "before": before, "after": after}
        yield case(f"crops_past_from_the_{name}", "pad", {"x": x, "value": value}, y, attrs=attrs)


def cases() -> Iterator[Case]:
    for seed, family in enumerate(
        [integers, narrow_floats, dynamic_quantize, reorder, normalizations, unusual_scales, crops_past_the_end]
    ):
        yield from family(Inputs(seed))
