"""One well-formed operator of each kind, with the knobs that Vela's constraints are about."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from models import Operator, Tensor, constant, weights

Pair = tuple[int, int]
Shape = Sequence[int]
SAME, VALID = 0, 1
IMAGE = (1, 8, 8, 4)


def sliding(shape: Shape, kernel: Pair, stride: Pair, padding: int, dilation: Pair = (1, 1)) -> list[int]:
    """The height and width of a window's output."""
    reach = [1 if padding == SAME else (k - 1) * d + 1 for k, d in zip(kernel, dilation, strict=True)]
    return [(n - r) // s + 1 for n, r, s in zip(shape[1:3], reach, stride, strict=True)]


def window_fields(stride: Pair, padding: int) -> dict[str, Any]:
    return {"strideH": stride[0], "strideW": stride[1], "padding": padding}


def bias(count: int) -> Tensor:
    return constant(np.arange(count), scales=[0.0001])


def conv(
    shape: Shape = IMAGE,
    kernel: Pair = (3, 3),
    stride: Pair = (1, 1),
    padding: int = SAME,
    dilation: Pair = (1, 1),
    groups: int = 1,
    filters: int = 4,
) -> Operator:
    inputs = [Tensor(shape), weights([filters, *kernel, shape[3] // groups], 0), bias(filters)]
    out = Tensor([shape[0], *sliding(shape, kernel, stride, padding, dilation), filters])
    fields = window_fields(stride, padding) | {"dilationHFactor": dilation[0], "dilationWFactor": dilation[1]}
    return Operator("CONV_2D", inputs, [out], "Conv2D", fields)


def depthwise(shape: Shape = IMAGE, kernel: Pair = (3, 3), stride: Pair = (1, 1), multiplier: int = 1) -> Operator:
    depth = shape[3] * multiplier
    inputs = [Tensor(shape), weights([1, *kernel, depth], 3), bias(depth)]
    out = Tensor([shape[0], *sliding(shape, kernel, stride, SAME), depth])
    fields = window_fields(stride, SAME) | {"depthMultiplier": multiplier}
    return Operator("DEPTHWISE_CONV_2D", inputs, [out], "DepthwiseConv2D", fields)


def transposed(shape: Shape = IMAGE, kernel: Pair = (3, 3), stride: Pair = (2, 2), padding: int = SAME) -> Operator:
    extra = [0 if padding == SAME else max(k - s, 0) for k, s in zip(kernel, stride, strict=True)]
    out = [shape[0], shape[1] * stride[0] + extra[0], shape[2] * stride[1] + extra[1], 4]
    inputs = [constant(out), weights([4, *kernel, shape[3]], 0), Tensor(shape), bias(4)]
    return Operator("TRANSPOSE_CONV", inputs, [Tensor(out)], "TransposeConv", window_fields(stride, padding))


def dense(inputs: int = 16, outputs: int = 4, batch: int = 1) -> Operator:
    operands = [Tensor([batch, inputs]), weights([outputs, inputs]), bias(outputs)]
    return Operator("FULLY_CONNECTED", operands, [Tensor([batch, outputs])], "FullyConnected")


def matmul(rows: int = 2, inner: int = 8, columns: int = 4) -> Operator:
    inputs = [Tensor([1, rows, inner]), Tensor([1, inner, columns])]
    return Operator("BATCH_MATMUL", inputs, [Tensor([1, rows, columns])], "BatchMatMul")


def pool(
    kind: str, shape: Shape = IMAGE, kernel: Pair = (2, 2), stride: Pair = (1, 1), padding: int = VALID
) -> Operator:
    out = Tensor([shape[0], *sliding(shape, kernel, stride, padding), shape[3]])
    fields = window_fields(stride, padding) | {"filterHeight": kernel[0], "filterWidth": kernel[1]}
    return Operator(kind + "_POOL_2D", [Tensor(shape)], [out], "Pool2D", fields)


def reduce(kind: str, shape: Shape = IMAGE, axes: Shape = (1, 2)) -> Operator:
    out = Tensor([1 if axis in axes or axis - len(shape) in axes else n for axis, n in enumerate(shape)])
    return Operator(kind, [Tensor(shape), constant(axes)], [out], "Reducer", {"keepDims": True})


def arg_max(shape: Shape = IMAGE, axis: int = -1) -> Operator:
    out = Tensor(np.delete(shape, axis).tolist(), "int32", ())
    return Operator("ARG_MAX", [Tensor(shape), constant(axis)], [out], "ArgMax", {"outputType": 2})


def resize(
    kind: str, start: Pair = (4, 4), end: Pair = (8, 8), corners: bool = False, centers: bool = False
) -> Operator:
    options = {"BILINEAR": "ResizeBilinear", "NEAREST_NEIGHBOR": "ResizeNearestNeighbor"}[kind]
    fields = {"alignCorners": corners, "halfPixelCenters": centers}
    return Operator("RESIZE_" + kind, [Tensor([1, *start, 4]), constant(end)], [Tensor([1, *end, 4])], options, fields)


def unary(kind: str, shape: Shape = IMAGE, options: str = "", **fields: Any) -> Operator:
    return Operator(kind, [Tensor(shape)], [Tensor(shape)], options, fields)


def softmax(shape: Shape = (1, 10), beta: float = 1) -> Operator:
    return Operator("SOFTMAX", [Tensor(shape)], [Tensor(shape, "int8", [1 / 256], -128)], "Softmax", {"beta": beta})


def binary(kind: str, left: Shape = IMAGE, right: Shape = IMAGE) -> Operator:
    out = Tensor(np.broadcast_shapes(tuple(left), tuple(right)))
    return Operator(kind, [Tensor(left), Tensor(right)], [out], kind.title() if len(kind) == 3 else "")


def prelu(shape: Shape = IMAGE) -> Operator:
    return Operator("PRELU", [Tensor(shape), weights([shape[-1]])], [Tensor(shape)])


def reshape(shape: Shape = IMAGE) -> Operator:
    out = [1, int(np.prod(shape))]
    return Operator("RESHAPE", [Tensor(shape), constant(out)], [Tensor(out)])


def squeeze(shape: Shape = IMAGE) -> Operator:
    return Operator("SQUEEZE", [Tensor([1, *shape])], [Tensor(shape)], "Squeeze", {"squeezeDims": [0]})


def expand_dims(shape: Shape = IMAGE) -> Operator:
    return Operator("EXPAND_DIMS", [Tensor(shape), constant(0)], [Tensor([1, *shape])], "ExpandDims")


def scaled(shape: Shape, axis: int, factor: int) -> list[int]:
    return [n * factor if i == axis % len(shape) else n for i, n in enumerate(shape)]


def concatenate(shape: Shape = IMAGE, axis: int = -1) -> Operator:
    out = Tensor(scaled(shape, axis, 2))
    return Operator("CONCATENATION", [Tensor(shape), Tensor(shape)], [out], "Concatenation", {"axis": axis})


def pack(shape: Shape = IMAGE[1:]) -> Operator:
    return Operator("PACK", [Tensor(shape), Tensor(shape)], [Tensor([2, *shape])], "Pack", {"valuesCount": 2})


def unpack(shape: Shape = IMAGE[1:]) -> Operator:
    return Operator("UNPACK", [Tensor([2, *shape])], [Tensor(shape), Tensor(shape)], "Unpack", {"num": 2})


def split(shape: Shape = IMAGE, axis: int = -1) -> Operator:
    inputs = [constant(axis), Tensor(scaled(shape, axis, 2))]
    return Operator("SPLIT", inputs, [Tensor(shape), Tensor(shape)], "Split", {"numSplits": 2})


def sized_split(shape: Shape = IMAGE) -> Operator:
    inputs = [Tensor(scaled(shape, -1, 2)), constant([shape[-1], -1]), constant(len(shape) - 1)]
    return Operator("SPLIT_V", inputs, [Tensor(shape), Tensor(shape)], "SplitV", {"numSplits": 2})


def crop(shape: Shape = IMAGE) -> Operator:
    inputs = [Tensor([n + 1 for n in shape]), constant([1] * len(shape)), constant(shape)]
    return Operator("SLICE", inputs, [Tensor(shape)], "Slice")


def strided(shape: Shape = IMAGE, strides: Shape = ()) -> Operator:
    strides = strides or [1] * len(shape)
    out = Tensor([-(-n // abs(s)) for n, s in zip(shape, strides, strict=True)])
    inputs = [Tensor(shape), constant([0] * len(shape)), constant(shape), constant(strides)]
    return Operator("STRIDED_SLICE", inputs, [out], "StridedSlice", {"beginMask": 255, "endMask": 255})


def tile(shape: Shape = IMAGE) -> Operator:
    return Operator("TILE", [Tensor(shape), constant(scaled([1] * len(shape), -1, 2))], [Tensor(scaled(shape, -1, 2))])


def pad(kind: str, shape: Shape = IMAGE, axes: Shape = (1, 2)) -> Operator:
    amounts = [[1, 1] if axis in axes else [0, 0] for axis in range(len(shape))]
    inputs = [Tensor(shape), constant(amounts)] + [constant([3], "int8", [0.05])] * (kind == "PADV2")
    out = Tensor([n + sum(pair) for n, pair in zip(shape, amounts, strict=True)])
    return Operator(kind, inputs, [out], {"PAD": "Pad", "PADV2": "PadV2", "MIRROR_PAD": "MirrorPad"}[kind])


def transpose(shape: Shape = IMAGE, order: Shape = (0, 3, 1, 2)) -> Operator:
    return Operator(
        "TRANSPOSE", [Tensor(shape), constant(order)], [Tensor([shape[axis] for axis in order])], "Transpose"
    )


def reverse(axis: int, shape: Shape = IMAGE) -> Operator:
    return Operator("REVERSE_V2", [Tensor(shape), constant([axis])], [Tensor(shape)])


def lstm(batch: int = 1, steps: int = 2, features: int = 8, cells: int = 4, time_major: bool = False) -> Operator:
    """As the converter writes one: four gates, and no peephole, projection or normalization."""
    outer = [steps, batch] if time_major else [batch, steps]
    gates = [weights([cells, depth]) for depth in (features, cells) for _ in range(4)]
    states = [Tensor([batch, cells], is_variable=True), Tensor([batch, cells], "int16", [2**-12], is_variable=True)]
    inputs = [Tensor([*outer, features]), *gates, *[None] * 3, *(bias(cells) for _ in range(4)), None, None, *states]
    return Operator(
        "UNIDIRECTIONAL_SEQUENCE_LSTM",
        [*inputs, *[None] * 4],
        [Tensor([*outer, cells])],
        "UnidirectionalSequenceLSTM",
        {"fusedActivationFunction": 4, "cellClip": 10.0, "timeMajor": time_major},
        intermediates=[*(Tensor([0], "float32", ()) for _ in range(4)), Tensor([0])],
    )


def flags(shape: Shape = IMAGE) -> Tensor:
    return Tensor(shape, "bool", ())


def compare(kind: str, left: Shape = IMAGE, right: Shape = IMAGE) -> Operator:
    return Operator(kind, [Tensor(left), Tensor(right)], [flags(np.broadcast_shapes(tuple(left), tuple(right)))])


def logical(kind: str, shape: Shape = IMAGE) -> Operator:
    return Operator("LOGICAL_" + kind, [flags(shape) for _ in range(1 if kind == "NOT" else 2)], [flags(shape)])


def select(kind: str, shape: Shape = IMAGE) -> Operator:
    return Operator(kind, [flags(shape), Tensor(shape), Tensor(shape)], [Tensor(shape)])


def cast(start: str, end: str, shape: Shape = IMAGE) -> Operator:
    return Operator("CAST", [Tensor(shape, start, [1])], [Tensor(shape, end, [1])])


def gather(shape: Shape = (6, 4), axis: int = 0, batch_axes: int = 0) -> Operator:
    indices = Tensor([*shape[:batch_axes], 3], "int32", ())
    out = Tensor([3 if i == axis % len(shape) else n for i, n in enumerate(shape)])
    return Operator("GATHER", [Tensor(shape), indices], [out], "Gather", {"axis": axis, "batchDims": batch_axes})


def scatter(indices: Sequence[Shape] = ((4,), (0,), (2,)), shape: Shape = (6, 4)) -> Operator:
    updates = Tensor([len(indices), *shape[len(indices[0]) :]])
    return Operator("SCATTER_ND", [constant(indices), updates, constant(shape)], [Tensor(shape)], "ScatterNd")


def with_input(operator: Operator, position: int, **changes: Any) -> Operator:
    return replace(
        operator, inputs=[replace(t, **changes) if t and i == position else t for i, t in enumerate(operator.inputs)]
    )


def with_operand(operator: Operator, position: int, tensor: Tensor | None) -> Operator:
    return replace(operator, inputs=[tensor if i == position else t for i, t in enumerate(operator.inputs)])


def with_output(operator: Operator, **changes: Any) -> Operator:
    return replace(operator, outputs=[replace(tensor, **changes) for tensor in operator.outputs])


def with_fields(operator: Operator, **fields: Any) -> Operator:
    return replace(operator, fields=operator.fields | fields)


def with_activations(operator: Operator, **changes: Any) -> Operator:
    """Changes each computed tensor of codes. Indices, flags and an LSTM's state stay as they are."""

    def changed(tensor: Tensor) -> Tensor:
        return (
            replace(tensor, **changes) if tensor.data is None and tensor.scales and not tensor.is_variable else tensor
        )

    inputs = [tensor and changed(tensor) for tensor in operator.inputs]
    return replace(operator, inputs=inputs, outputs=[changed(tensor) for tensor in operator.outputs])


def as_type(operator: Operator, dtype: str) -> Operator:
    return with_activations(operator, dtype=dtype, zero_point=0)


UNARY = ["ABS", "ELU", "EXP", "HARD_SWISH", "LOG", "LOGISTIC", "NEG", "QUANTIZE", "RSQRT", "TANH"]
UNARY += ["RELU", "RELU6", "RELU_0_TO_1", "RELU_N1_TO_1"]
BINARY = ["ADD", "SUB", "MUL", "MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE"]


def of_any_rank(shape: Shape) -> list[Operator]:
    """Each operator that takes a tensor of any rank."""
    last = len(shape) - 1
    return [
        *(unary(kind, shape) for kind in UNARY),
        unary("GELU", shape, "Gelu"),
        unary("LEAKY_RELU", shape, "LeakyRelu", alpha=0.1),
        *(binary(kind, shape, shape) for kind in BINARY),
        *(reduce(kind, shape, [max(last - 1, 0)]) for kind in ("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN")),
        *(pad(kind, shape, [max(last - 1, 0)]) for kind in ("PAD", "PADV2", "MIRROR_PAD")),
        *(make(shape) for make in (softmax, prelu, reshape, squeeze, expand_dims, concatenate, pack, unpack)),
        *(make(shape) for make in (sized_split, crop, strided, tile, arg_max)),
        split(shape, last),
        transpose(shape, [*range(1, last + 1), 0]),
    ]


def only_on_the_u85(shape: Shape = IMAGE) -> list[Operator]:
    """Each operator that the U55 and U65 lack, or have in no useful form."""
    comparisons = ["EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"]
    reductions = [
        with_activations(reduce(kind, shape, [0]), dtype="bool", scales=()) for kind in ("REDUCE_ALL", "REDUCE_ANY")
    ]
    return [
        *(compare(kind, shape, shape[-1:]) for kind in comparisons),
        *(logical(kind, shape) for kind in ("AND", "OR", "NOT")),
        *(select(kind, shape) for kind in ("SELECT", "SELECT_V2")),
        *reductions,
        *(binary("DIV", shape, shape), cast("int8", "int32", shape), gather(shape), scatter([[0]], shape)),
        reverse(len(shape) - 1, shape),
    ]


def every_operator() -> list[Operator]:
    """One of each type that every NPU can run, and that the rules cover."""
    windows = [conv(), depthwise(), transposed(), pool("AVERAGE"), pool("MAX")]
    return [*windows, dense(), matmul(), lstm(), resize("BILINEAR"), resize("NEAREST_NEIGHBOR"), *of_any_rank(IMAGE)]


def chained(*operators: Operator) -> list[Operator]:
    """Each takes the output of the one before as its first input."""
    return [operators[0], *(with_operand(after, 0, before.outputs[0]) for before, after in pairwise(operators))]
