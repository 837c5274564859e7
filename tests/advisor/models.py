"""Makes and reads .tflite files with LiteRT's own schema, which shares nothing with the advisor's reader."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import ArrayLike, NDArray

OPERATOR_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}


@dataclass(eq=False)
class Tensor:
    shape: Sequence[int]
    dtype: str = "int8"
    scales: Sequence[float] = (0.05,)
    zero_point: int = 0
    axis: int = 0
    data: NDArray[Any] | None = None
    name: bytes | None = None
    signature: Sequence[int] | None = None
    is_variable: bool = False


@dataclass
class Operator:
    type: str
    inputs: Sequence[Tensor | None]
    outputs: Sequence[Tensor]
    options: str = ""
    fields: dict[str, Any] = field(default_factory=dict)
    custom_code: bytes | None = None
    intermediates: Sequence[Tensor] = ()


def constant(values: ArrayLike, dtype: str = "int32", scales: Sequence[float] = (), axis: int = 0) -> Tensor:
    data = np.asarray(values, dtype)
    return Tensor(data.shape, dtype, scales, axis=axis, data=data)


def weights(shape: Sequence[int], axis: int | None = None, dtype: str = "int8") -> Tensor:
    """Bell-shaped codes, with one scale, or a different one for each index along an axis."""
    random = np.random.default_rng(int(np.prod(shape)))
    codes = np.clip(np.round(random.normal(0, 35, shape)), -127, 127).astype(np.int32)
    scales = [0.002] if axis is None else [0.001 * (1 + i % 5) for i in range(shape[axis])]
    return constant(codes.astype(dtype), dtype, scales, axis or 0)


def packed(model: Any) -> bytes:
    builder = flatbuffers.Builder(1024)
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def unpacked(content: bytes) -> Any:
    return schema.ModelT.InitFromPackedBuf(bytearray(content), 0)


def table(kind: str, **fields: Any) -> Any:
    result = getattr(schema, kind + "T")()
    for name, value in fields.items():
        assert hasattr(result, name), f"{kind} has no {name}"
        setattr(result, name, value)
    return result


def add_subgraph(model: Any, operators: Sequence[Operator]) -> None:
    """Its inputs are the tensors that nothing makes, and its outputs those that nothing reads."""
    read = [tensor for operator in operators for tensor in operator.inputs if tensor]
    made = [tensor for operator in operators for tensor in operator.outputs]
    inner = [tensor for operator in operators for tensor in operator.intermediates]
    index = {tensor: i for i, tensor in enumerate(dict.fromkeys(read + made + inner))}
    graph = table("SubGraph", tensors=[], operators=[], outputs=[index[t] for t in made if t not in read])
    graph.inputs = [i for t, i in index.items() if t not in made + inner and t.data is None and not t.is_variable]

    for tensor, i in index.items():
        entry = table("Tensor", shape=list(tensor.shape), type=getattr(schema.TensorType, tensor.dtype.upper()))
        entry.name = f"t{len(model.subgraphs)}_{i}" if tensor.name is None else tensor.name or None
        entry.shapeSignature, entry.isVariable = tensor.signature, tensor.is_variable
        entry.quantization = table("QuantizationParameters", quantizedDimension=tensor.axis)
        if tensor.scales:
            entry.quantization.scale = list(tensor.scales)
            entry.quantization.zeroPoint = [tensor.zero_point] * len(tensor.scales)
        if tensor.data is not None:
            entry.buffer = len(model.buffers)
            model.buffers.append(table("Buffer", data=np.frombuffer(tensor.data.tobytes(), np.uint8)))
        graph.tensors.append(entry)

    for operator in operators:
        code = getattr(schema.BuiltinOperator, operator.type)
        entry = table("Operator", opcodeIndex=len(model.operatorCodes), outputs=[index[t] for t in operator.outputs])
        entry.inputs = [index[t] if t else -1 for t in operator.inputs]
        entry.intermediates = [index[t] for t in operator.intermediates] or None
        if operator.options:
            entry.builtinOptionsType = getattr(schema.BuiltinOptions, operator.options + "Options")
            entry.builtinOptions = table(operator.options + "Options", **operator.fields)
        graph.operators.append(entry)
        model.operatorCodes.append(
            table(
                "OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127), customCode=operator.custom_code
            )
        )
    model.subgraphs.append(graph)


def model_of(*subgraphs: Sequence[Operator]) -> Any:
    model = table("Model", version=3, description="test", operatorCodes=[], subgraphs=[], buffers=[table("Buffer")])
    for operators in subgraphs:
        add_subgraph(model, operators)
    return model


def with_outside_buffers(model: Any) -> bytes:
    """The form for large models, with the data after the tables. Each buffer starts at an odd offset."""
    filled = [(buffer, buffer.data.tobytes()) for buffer in model.buffers if buffer.data is not None]
    for buffer, data in filled:
        buffer.data, buffer.offset, buffer.size = None, 2, len(data)
    start, tail = len(packed(model)), b""
    for buffer, data in filled:
        tail += bytes(1 - len(tail) % 2)
        buffer.offset = start + len(tail)
        tail += data
    return packed(model) + tail


def operator_types(model: Any) -> list[str]:
    """In order, through all the subgraphs. Vela's own operator is called ethos-u."""
    codes = [model.operatorCodes[op.opcodeIndex] for graph in model.subgraphs for op in graph.operators or []]
    return [
        "ethos-u" if c.customCode == b"ethos-u" else OPERATOR_NAMES[max(c.builtinCode, c.deprecatedBuiltinCode)]
        for c in codes
    ]


def small_network() -> list[Operator]:
    """A convolution, a depthwise one, a reshape, a dense layer and a softmax, which LiteRT and Vela both take."""

    def bias(of: Tensor, count: int) -> Tensor:
        return constant(np.arange(count), "int32", [0.05 * scale for scale in of.scales])

    image, wide, small = Tensor([1, 16, 16, 3]), Tensor([1, 16, 16, 32]), Tensor([1, 8, 8, 32])
    flat, logits, scores = Tensor([1, 2048]), Tensor([1, 10], scales=[0.5]), Tensor([1, 10], "int8", [1 / 256], -128)
    first, second, third = weights([32, 3, 3, 3], 0), weights([1, 3, 3, 32], 3), weights([10, 2048])
    halving = {"strideW": 2, "strideH": 2, "depthMultiplier": 1}
    return [
        Operator("CONV_2D", [image, first, bias(first, 32)], [wide], "Conv2D", {"strideW": 1, "strideH": 1}),
        Operator("DEPTHWISE_CONV_2D", [wide, second, bias(second, 32)], [small], "DepthwiseConv2D", halving),
        Operator("RESHAPE", [small, constant([1, 2048])], [flat]),
        Operator("FULLY_CONNECTED", [flat, third, bias(third, 10)], [logits], "FullyConnected"),
        Operator("SOFTMAX", [logits], [scores], "Softmax", {"beta": 1.0}),
    ]


def streaming_model() -> Any:
    """A convolution over a variable that holds the last frames, and a start-up subgraph with more work than that."""

    def handle() -> tuple[Operator, Tensor]:
        tensor = Tensor([], "resource", ())
        return Operator("VAR_HANDLE", [], [tensor], "VarHandle", {"sharedName": "frames", "container": ""}), tensor

    def conv(start: Tensor, end: Tensor, size: int) -> Operator:
        inputs = [start, weights([8, size, size, start.shape[3]], 0), constant(np.arange(8), scales=[0.0001])]
        return Operator("CONV_2D", inputs, [end], "Conv2D", {"strideW": 1, "strideH": 1})

    frame, old, joined, new = (Tensor([1, 4, 4, 8]) for _ in range(4))
    find, variable = handle()
    inference = [
        Operator("CALL_ONCE", [], [], "CallOnce", {"initSubgraphIndex": 1}),
        Operator("TANH", [Tensor(frame.shape)], [frame]),
        find,
        Operator("READ_VARIABLE", [variable], [old]),
        Operator("ADD", [old, frame], [joined], "Add"),
        Operator("ASSIGN_VARIABLE", [variable, joined], []),
        conv(joined, new, 1),
    ]
    find, variable = handle()
    initial = Tensor(frame.shape)
    start_up = [find, conv(weights([1, 4, 4, 64]), initial, 3), Operator("ASSIGN_VARIABLE", [variable, initial], [])]
    return model_of(inference, start_up)


def with_external_weights(model: Any, name: str = "weights.bin", gap: int = 3) -> bytes:
    """Moves the weights of each operator out of the model. It returns the content of the file that they are then in."""
    model.externalBufferGroups = [table("ExternalBufferGroup", name=group) for group in ("unused", name)]
    model.externalBuffers, content = [], b""
    for graph in model.subgraphs:
        for operator in graph.operators:
            tensor = graph.tensors[operator.inputs[1]]
            data, model.buffers[tensor.buffer].data = model.buffers[tensor.buffer].data.tobytes(), None
            tensor.buffer, tensor.externalBuffer = 0, 2**31 + len(model.externalBuffers)
            content += bytes(gap)
            place = {"id": tensor.externalBuffer, "group": 1, "offset": len(content), "length": len(data)}
            model.externalBuffers.append(table("ExternalBuffer", **place))
            content += data
    return content


def blockwise_model(codes: NDArray[Any], scales: NDArray[Any], zero_points: NDArray[Any] | None, **block: Any) -> Any:
    """One dense layer on floats, with int4 weights whose parameters are in tensors of their own."""
    nibbles = codes.ravel().astype(np.uint8) & 15
    packed_codes = Tensor(codes.shape, "int4", (), data=nibbles[::2] | nibbles[1::2] << 4)
    floats = [Tensor([1, extent], "float32", ()) for extent in codes.shape]
    parameters = [constant(values, values.dtype.name) for values in (scales, zero_points) if values is not None]
    model = model_of(
        [Operator("FULLY_CONNECTED", [floats[1], packed_codes], [floats[0]], "FullyConnected", {}, None, parameters)]
    )
    graph = model.subgraphs[0]
    indices, graph.operators[0].intermediates = [*graph.operators[0].intermediates, -1], None
    graph.tensors[1].quantization.detailsType = schema.QuantizationDetails.BlockwiseQuantization
    graph.tensors[1].quantization.details = table(
        "BlockwiseQuantization", scales=indices[0], zeroPoints=indices[1], **block
    )
    return model
