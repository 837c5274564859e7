"""Cases from LiteRT, with its reference kernels and with its default ones.

A case's convention is the rule that gives its bytes. The default kernels leave some work to the reference's rule, so
some of their cases have the convention `tflite_reference`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from cases import CLOSE, DTYPES, Array, Case, parameters
from inputs import Inputs, along
from numpy.typing import ArrayLike

REFERENCE_RULE = "tflite_reference"
ZERO_POINTS = {"i8": -7, "u8": 131, "i16": 0, "i32": 0}  # Odd where allowed, to show when it is added.


@dataclass
class Tensor:
    """An operand. An output gives only its type and shape."""

    data: Array
    scale: ArrayLike | None = None
    zero_point: ArrayLike = 0
    axis: int = 0

    def to_schema(self) -> Any:
        tensor = schema.TensorT()
        tensor.shape = list(self.data.shape)
        tensor.type = getattr(schema.TensorType, self.data.dtype.name.upper())
        if self.scale is not None:
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale = np.ravel(self.scale).tolist()
            tensor.quantization.zeroPoint = np.ravel(self.zero_point).tolist()
            tensor.quantization.quantizedDimension = self.axis
        return tensor


def one_operator_model(name: str, tensors: Sequence[Tensor], options: Any) -> bytes:
    """The first tensor is the input, the last is the output, and those between are constants."""
    model, graph = schema.ModelT(), schema.SubGraphT()
    code, operator = schema.OperatorCodeT(), schema.OperatorT()
    code.builtinCode = code.deprecatedBuiltinCode = getattr(schema.BuiltinOperator, name)
    if options is not None:
        operator.builtinOptions = options
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))

    last = len(tensors) - 1
    graph.tensors = [tensor.to_schema() for tensor in tensors]
    graph.inputs, operator.inputs = [0], list(range(last))
    graph.outputs = operator.outputs = [last]
    graph.operators = [operator]
    model.version, model.operatorCodes, model.subgraphs = 3, [code], [graph]
    model.buffers = [schema.BufferT() for _ in range(last)]  # Buffer 0 stays empty, and means "not constant".
    for index in range(1, last):
        model.buffers[index].data = np.frombuffer(tensors[index].data.tobytes(), np.uint8)
        graph.tensors[index].buffer = index

    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


@dataclass
class Kernels:
    name: str
    convention: str
    resolver: Any

    def run(self, operator: str, *tensors: Tensor, options: Any = None) -> dict[str, Array]:
        model = one_operator_model(operator, tensors, options)
        interpreter = Interpreter(model_content=model, experimental_op_resolver_type=self.resolver)
        interpreter.allocate_tensors()
        interpreter.set_tensor(0, tensors[0].data)
        interpreter.invoke()
        return {"y": interpreter.get_tensor(len(tensors) - 1)}


REFERENCE = Kernels("litert_reference", REFERENCE_RULE, OpResolverType.BUILTIN_REF)
DEFAULT = Kernels("litert_default", "xnnpack", OpResolverType.AUTO)


def quantize(kernels: Kernels, make: Inputs) -> Iterator[Case]:
    for dtype in ["i8", "u8", "i16"]:
        zero_point = ZERO_POINTS[dtype]
        for scale, count in [(0.5, 7), (0.5, 67), (0.1, 7), (0.1, 64), (0.3, 45)]:
            convention = kernels.convention
            if kernels is DEFAULT and dtype == "i16":
                # Only whole groups of 8 follow XNNPACK's rule. The rest divide in f64 and send ties away, which no
                # preset does, but which is the reference's rule where the quotient is exact.
                is_exact_tail = count < 8 and scale == 0.5
                count, convention = (count, REFERENCE_RULE) if is_exact_tail else (-(-count // 8) * 8, convention)
            x = make.near_ties(dtype, (count,), scale, zero_point)
            y = kernels.run("QUANTIZE", Tensor(x), Tensor(np.zeros(count, DTYPES[dtype]), scale, zero_point))
            name = f"{kernels.name}/quantize_{dtype}_scale_{scale}_count_{count}"
            yield Case(name, "quantize", convention, {"x": x, **parameters(scale, zero_point)}, y)


def per_axis(kernels: Kernels, make: Inputs) -> Iterator[Case]:
    shape = (3, 17)
    for dtype, axis in [("i8", 0), ("u8", 1)]:
        scales, zero_points = make.scales((shape[axis],)), make.codes(dtype, (shape[axis],))
        given, attrs = parameters(scales, zero_points), {"axis": axis}
        reals = make.near_ties(dtype, shape, along(axis, 2, scales), along(axis, 2, zero_points))
        codes = Tensor(make.codes(dtype, shape), scales, zero_points, axis)
        for op, x, y in [("quantize", Tensor(reals), codes), ("dequantize", codes, Tensor(reals))]:
            name = f"{kernels.name}/{op}_{dtype}_axis_{axis}"
            yield Case(name, op, REFERENCE_RULE, {"x": x.data, **given}, kernels.run(op.upper(), x, y), attrs)


def dequantize(kernels: Kernels, make: Inputs) -> Iterator[Case]:
    for dtype in ["i8", "u8", "i16"]:
        x, scale, zero_point = make.codes(dtype, (43,)), make.scales(()), ZERO_POINTS[dtype]
        y = kernels.run("DEQUANTIZE", Tensor(x, scale, zero_point), Tensor(x.astype(np.float32)))
        inputs = {"x": x, **parameters(scale, zero_point)}
        yield Case(f"{kernels.name}/dequantize_{dtype}", "dequantize", kernels.convention, inputs, y)


def requantize_case(kernels: Kernels, convention: str, x: Array, source: str, sink: str, ratio: float) -> Case:
    out_scale = np.float32(0.3)
    scale = np.float32(float(out_scale) * ratio)
    y = kernels.run(
        "QUANTIZE",
        Tensor(x, scale, ZERO_POINTS[source]),
        Tensor(np.zeros(x.shape, DTYPES[sink]), out_scale, ZERO_POINTS[sink]),
    )
    name = f"{kernels.name}/requantize_{source}_{sink}_ratio_{ratio:.6g}_count_{x.size}"
    inputs = {"x": x, **parameters(scale, ZERO_POINTS[source]), **parameters(out_scale, ZERO_POINTS[sink], "out_")}
    return Case(name, "requantize", convention, inputs, y)


def requantize(kernels: Kernels, make: Inputs) -> Iterator[Case]:
    # XNNPACK serves ratios from 2^-8 to 2^7, in 256ths. Some here are ties in that unit, and some lie at its limits.
    same_type = [0.25, 0.7, 1.37, 100.5 / 256, 37.5 / 256, 1 / 256, 128]
    for dtype, ratios in [("i8", same_type[:4]), ("u8", same_type)]:
        for ratio in ratios:
            yield requantize_case(kernels, kernels.convention, make.every_code(dtype, 263), dtype, dtype, ratio)

    # Elsewhere from 8 bits to 8, the default kernels round whole groups of 16 their own way, and the rest as usual.
    for ratio in [0.0039, 130]:  # At the first, 128 steps below the zero point is a tie.
        yield requantize_case(kernels, kernels.convention, make.every_code("u8", 256), "u8", "u8", ratio)
    for source, sink in [("i8", "u8"), ("u8", "i8")]:
        for ratio in [0.25, 0.3, 1]:
            yield requantize_case(kernels, kernels.convention, make.every_code(source, 256), source, sink, ratio)
        ties = (ZERO_POINTS[source] + 4 * np.arange(-8, 7) + 2).astype(DTYPES[source])
        yield requantize_case(kernels, REFERENCE_RULE, ties, source, sink, 0.25)

    for source, sink in [("i8", "i16"), ("i16", "i8"), ("i16", "i16"), ("i16", "i32"), ("i32", "i8"), ("i32", "i16")]:
        for ratio in [0.25, 0.0123, 3.3]:
            limit = int(1.1 * min(np.iinfo(DTYPES[sink]).max, 2**20) / ratio)  # So that few saturate.
            yield requantize_case(kernels, kernels.convention, make.codes(source, (35,), limit), source, sink, ratio)


def pad(kernels: Kernels, make: Inputs) -> Iterator[Case]:
    shape, before, after = (1, 3, 4, 2), [0, 2, 1, 0], [0, 1, 3, 1]
    amounts = Tensor(np.array([before, after], np.int32).T)
    padded = [sum(parts) for parts in zip(before, shape, after, strict=True)]
    for dtype in ["f32", "i8", "u8", "i16"]:
        is_real = dtype == "f32"
        scale, zero_point = (None, 0) if is_real else (0.5, ZERO_POINTS[dtype])
        x = Tensor(make.reals(shape) if is_real else make.codes(dtype, shape), scale, zero_point)
        y = Tensor(np.zeros(padded, DTYPES[dtype]), scale, zero_point)
        value = Tensor(np.array(42, DTYPES[dtype]), scale, zero_point)
        inputs = {"x": x.data}
        if scale is not None:
            inputs |= parameters(scale, zero_point) | parameters(scale, zero_point, "out_")

        results = {
            "constant": kernels.run("PAD", x, amounts, y),
            "constant_value": kernels.run("PADV2", x, amounts, value, y),
        }
        for mode in ["reflect", "symmetric"]:
            options = schema.MirrorPadOptionsT()
            options.mode = getattr(schema.MirrorPadMode, mode.upper())
            results[mode] = kernels.run("MIRROR_PAD", x, amounts, y, options=options)

        for kind, outputs in results.items():
            given = inputs | {"value": value.data} if kind == "constant_value" else inputs
            attrs = {"mode": kind.removesuffix("_value"), "before": before, "after": after}
            yield Case(f"{kernels.name}/pad_{dtype}_{kind}", "pad", kernels.convention, given, outputs, attrs)


def lrn(kernels: Kernels, make: Inputs) -> Iterator[Case]:
    for radius, channels, beta in [(1, 3, 1.0), (2, 19, 0.75), (5, 4, 0.5), (3, 9, 0.625)]:
        x = Tensor(make.reals((1, 1, 2, channels)))
        options = schema.LocalResponseNormalizationOptionsT()
        options.radius, options.alpha, options.beta, options.bias = radius, 0.375, beta, 1.5
        y = kernels.run("LOCAL_RESPONSE_NORMALIZATION", x, x, options=options)
        size = 2 * radius if kernels is REFERENCE else 2 * radius + 1  # The reference's window ends one short.
        attrs = {"region": "across", "layout": "NHWC", "size": size, "alpha": 0.375, "beta": beta, "bias": 1.5}
        yield Case(f"{kernels.name}/lrn_radius_{radius}", "lrn", kernels.convention, {"x": x.data}, y, attrs, CLOSE)


def l2_norm(kernels: Kernels, make: Inputs) -> Iterator[Case]:
    x = Tensor(make.reals((3, 11)) * np.array([[1], [1e-7], [0]], np.float32))  # Epsilon decides the last two rows.
    y = kernels.run("L2_NORMALIZATION", x, x, options=schema.L2NormOptionsT())
    attrs = {"axis": 1, "p": 2, "epsilon": np.float32(1e-6)}
    yield Case(f"{kernels.name}/l2_norm", "l2_norm", kernels.convention, {"x": x.data}, y, attrs, CLOSE)


def cases() -> Iterator[Case]:
    for kernels in [REFERENCE, DEFAULT]:
        for seed, family in enumerate([quantize, per_axis, dequantize, requantize, pad, lrn, l2_norm]):
            yield from family(kernels, Inputs(seed))
