"""One-operator models on either side of each limit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import operators as o
from models import Operator, Tensor, constant, weights
from operators import SAME, VALID, as_type, with_activations, with_fields, with_input, with_operand, with_output

# One that the NPU runs, one that it does not, and part of the reason, with the actual value.
Limit = tuple[Operator, Operator, str]


def heavy_dense(total: int) -> Operator:
    """The absolute weights of its one output add up to `total`."""
    codes = np.zeros((1, 65536), np.int8)
    codes[0, : total // 128] = -128
    codes[0, -1] = total % 128
    return with_input(o.dense(65536, 1), 1, data=codes)


def wide_bias(value: int) -> Operator:
    return with_input(as_type(o.conv(), "int16"), 2, dtype="int64", data=np.array([0, value, 0, 0], np.int64))


def large_mean(dtype: str, height: int, width: int) -> Operator:
    return as_type(o.reduce("MEAN", (1, height, width, 1)), dtype)


def computed(operator: Operator, position: int) -> Operator:
    return with_input(operator, position, data=None)


def tensor_limits() -> Iterator[Limit]:
    add, relu, conv = o.binary("ADD"), o.unary("RELU"), o.conv()
    wide = as_type(add, "int32")
    yield add, with_activations(add, dtype="float32", scales=()), "input 1 is FLOAT32"
    yield wide, as_type(add, "int64"), "output 0 is INT64"
    yield as_type(relu, "int16"), as_type(relu, "int32"), "input 0 is INT32"
    yield with_activations(wide, scales=()), with_activations(add, scales=()), "input 0 (INT8) is not quantized"
    yield with_activations(o.pad("PAD"), scales=()), with_input(conv, 1, scales=()), "weight tensor (INT8) is not"
    yield with_input(relu, 0, signature=[-1, 8, 8, 4]), with_input(relu, 0, signature=[1, -1, 8, 4]), "[1, -1, 8, 4]"
    yield with_input(add, 1, shape=[], data=np.array(3, np.int8)), with_input(add, 1, shape=[]), "the shape []"
    yield conv, with_input(add, 0, scales=[0.1] * 4, axis=3), "with 4 scales"
    yield with_input(add, 0, zero_point=5), with_input(wide, 0, zero_point=5), "INT32 with the zero point 5"
    yield as_type(relu, "uint8"), with_input(as_type(relu, "uint8"), 0, zero_point=-1), "zero point -1"
    yield with_activations(relu, scales=[2.0**31]), with_activations(relu, scales=[2.0**32]), "scale 4294967296"
    yield relu, with_output(relu, scales=[float("inf")]), "scale inf"
    yield relu, with_output(relu, scales=[0.0]), "over the output's 0"
    yield with_fields(conv, fusedActivationFunction=4), with_fields(conv, fusedActivationFunction=5), "the code 5"
    yield with_fields(add, fusedActivationFunction=1), with_fields(wide, fusedActivationFunction=1), "not be INT32"
    yield add, with_input(add, 1, dtype="int16"), "INT8 and INT16"
    yield with_output(add, dtype="int16"), with_output(add, dtype="uint8"), "must be signed, but is UINT8"
    unsigned = as_type(add, "uint8")
    yield with_output(unsigned, dtype="int32"), with_output(unsigned, dtype="int8"), "but is INT8"
    for kind in ("MAXIMUM", "MINIMUM"):
        yield o.binary(kind, right=[4]), with_input(o.binary(kind), 1, zero_point=1), "scale 0.05 and zero point 1"
    yield with_output(o.unary("QUANTIZE"), dtype="uint8"), with_output(o.unary("ABS"), dtype="uint8"), "output UINT8"
    yield (
        with_input(o.unary("QUANTIZE"), 0, dtype="int16"),
        with_input(o.unary("QUANTIZE"), 0, dtype="float32"),
        "FLOAT",
    )
    widened = with_output(o.softmax(), dtype="int16", scales=[1 / 65536], zero_point=-32768)
    yield widened, with_input(o.softmax(), 0, dtype="int16"), "from INT16 to INT8"
    yield o.softmax(beta=0.5), o.softmax(beta=-0.5), "beta is -0.5"
    yield o.softmax([1, 256, 256, 2]), o.softmax([1, 256, 257, 2]), "65792"
    yield replace(add, options=""), replace(o.softmax(), options=""), "no option table"


def convolution_limits() -> Iterator[Limit]:
    big, conv, dense = (1, 16, 16, 4), o.conv(), o.dense()
    yield o.conv(big, stride=(3, 3)), o.conv(big, (5, 5), stride=(4, 3)), "stride is 4x3"
    yield o.conv(big, (5, 5), (3, 4), VALID), o.conv(big, (5, 5), (3, 4), SAME), "stride is 3x4"
    yield o.conv(big, (4, 4), (4, 4), SAME), o.conv(big, (5, 4), (4, 4), SAME), "with padding"
    yield o.conv((1, 4, 16, 4), (5, 5), (4, 1)), o.conv((1, 5, 16, 4), (5, 5), (4, 1)), "stride is 4x1"
    yield o.conv(big, (2, 2), (3, 3), VALID, (2, 2)), o.conv(big, (2, 2), (4, 4), VALID, (2, 2)), "dilation 2x2"
    yield o.conv(groups=2), o.conv(groups=2, filters=3), "3 filters"
    yield o.conv(big, dilation=(4, 3)), with_input(conv, 0, shape=[1, 8, 8, 6]), "6 channels"
    yield (
        o.conv((2, 70, 8, 1), (65, 1)),
        with_input(conv, 1, dtype="int16", data=np.ones((4, 3, 3, 4), np.int16)),
        "INT16",
    )
    yield replace(conv, inputs=[*conv.inputs[:2], None]), computed(conv, 2), "bias is computed"
    yield with_input(conv, 2, shape=[1, 1, 1, 4]), with_input(conv, 2, shape=[4, 1]), "bias is [4, 1]"
    yield conv, with_input(conv, 2, dtype="int16"), "bias is INT16"
    yield wide_bias(2**40 - 1), wide_bias(2**40), "1099511627776"
    yield heavy_dense(127 * 65536), heavy_dense(127 * 65536 + 1), "8323073"
    yield o.depthwise(stride=(3, 3)), o.depthwise(stride=(4, 1)), "height is 4"
    yield o.depthwise(stride=(1, 3)), o.depthwise(stride=(1, 4)), "width is 4"
    yield o.depthwise(multiplier=2), with_fields(o.depthwise(), depthMultiplier=2), "multiplier is 2"
    yield o.transposed(stride=(1, 1)), o.transposed(stride=(3, 3)), "stride is 3x3"
    yield o.transposed((1, 1, 8, 4), (1, 3), (1, 2)), o.transposed((1, 2, 8, 4), (1, 3), (1, 2)), "input 2x8"
    yield o.transposed((1, 8, 1, 4), (3, 1), (2, 1)), o.transposed((1, 8, 1, 4), (3, 2), (2, 1)), "kernel 3x2"
    yield o.transposed(padding=VALID), with_fields(o.transposed(padding=VALID), padding=SAME), "output is 17x17"
    yield with_input(dense, 1, shape=[4, 1, 1, 16]), with_input(dense, 1, shape=[4, 2, 8]), "[4, 2, 8]"
    yield o.dense(batch=5), with_fields(with_input(dense, 0, shape=[1, 1, 16]), keepNumDims=True), "[1, 1, 16]"
    yield computed(dense, 1), as_type(computed(dense, 1), "int16"), "the input is INT16"
    yield o.matmul(1, 65536, 1), o.matmul(1, 65537, 1), "65537"
    yield o.matmul(1, 1, 65536), o.matmul(1, 1, 65537), "65537"
    yield o.matmul(), with_output(o.matmul(), shape=[2, 4]), "[2, 4]"


def pooling_limits() -> Iterator[Limit]:
    big = (1, 16, 16, 4)
    for kind in ("AVERAGE", "MAX"):
        tall, wide = (1, 257, 1, 1), (1, 256, 257, 1)
        yield o.pool(kind, tall, (256, 1)), o.pool(kind, tall, (257, 1)), "height is 257"
        yield o.pool(kind, wide, (256, 256)), o.pool(kind, wide, (256, 257)), "area is 65792"
        yield o.pool(kind, big, (5, 5), (4, 4), VALID), o.pool(kind, big, (5, 5), (4, 4), SAME), "stride is 4x4"
        yield o.pool(kind), with_output(o.pool(kind), dtype="int16"), "output INT16"
    yield o.pool("AVERAGE", big, (8, 8), padding=SAME), o.pool("AVERAGE", big, (9, 8), padding=SAME), "height is 9"
    yield o.pool("MAX", big, (9, 9), padding=SAME), o.pool("AVERAGE", big, (8, 9), padding=SAME), "width is 9"
    yield o.reduce("MEAN"), o.reduce("MEAN", (2, 8, 8, 4)), "batch is 2"
    yield o.reduce("MEAN", (1, 1, 8, 4), [3]), o.reduce("MEAN", (1, 2, 8, 4), [-1]), "[1, 2, 8, 4]"
    yield o.reduce("MEAN", (1, 2, 4096, 1)), o.reduce("MEAN", (1, 2, 4097, 1)), "4097"
    yield large_mean("int16", 256, 256), large_mean("int16", 256, 257), "65792"
    # Vela takes many minutes over a mean of 2^23 elements, so this pair is tight on the outside only.
    yield large_mean("uint8", 256, 257), large_mean("uint8", 4096, 2049), "8392704, over the limit of 8388608"
    yield o.reduce("MEAN", axes=[1]), computed(o.reduce("MEAN"), 1), "input 1 is computed"
    yield o.arg_max((1, 2, 2, 127)), o.arg_max((1, 2, 2, 128)), "depth is 128"
    yield o.arg_max(axis=3), o.arg_max(axis=2), "axis 2"
    yield with_output(o.arg_max(), dtype="int64"), with_output(o.arg_max(), dtype="int16"), "INT16"
    for kind in ("BILINEAR", "NEAREST_NEIGHBOR"):
        yield o.resize(kind, end=(32, 32)), o.resize(kind, end=(64, 64)), "to 64x64"
        yield o.resize(kind, end=(16, 16)), o.resize(kind, end=(12, 12)), "to 12x12"
        yield o.resize(kind, end=(4, 4)), o.resize(kind, end=(2, 2)), "to 2x2"
        yield o.resize(kind, (1, 1), (5, 7)), o.resize(kind, end=(8, 16)), "to 8x16"
        yield o.resize(kind, (1, 4), (1, 8)), o.resize(kind, (2, 4), (2, 8)), "to 2x8"
        yield o.resize(kind, end=(7, 7), corners=True), o.resize(kind, corners=True), "aligned corners"
    yield o.resize("BILINEAR", centers=True), o.resize("BILINEAR", end=(16, 16), centers=True), "half-pixel"
    yield o.resize("NEAREST_NEIGHBOR", end=(4, 4), centers=True), o.resize("BILINEAR", end=(4, 4), centers=True), "4x4"


def movement_limits() -> Iterator[Limit]:
    def wide(shape: o.Shape, order: o.Shape) -> Operator:
        return as_type(o.transpose(shape, order), "int32")

    yield o.reshape(), with_output(o.reshape(), scales=[0.25]), "the output's 0.25"
    yield o.reshape((2, 3, 4, 5, 6)), with_output(o.reshape(), shape=[1, 255]), "[1, 255]"
    yield o.concatenate(axis=0), with_input(o.concatenate(), 1, shape=[1, 8, 7, 4]), "[1, 8, 7, 4]"
    yield with_input(o.concatenate(), 1, scales=[0.5]), with_input(o.concatenate(), 1, shape=[1, 8, 8, 5]), "up to 9"
    yield o.concatenate(axis=-4), with_fields(o.concatenate(), axis=-5), "no axis -5"
    yield o.split(axis=-3), o.split(axis=-4), "axis -4"
    yield o.split(axis=0), with_fields(o.split(), numSplits=4), "num_splits is 4"
    yield o.split(axis=1), with_input(o.split(), 1, shape=[1, 8, 8, 9]), "axis of 9"
    yield o.sized_split(), with_input(o.sized_split(), 1, data=np.array([-1, -1], np.int32)), "[-1, -1]"
    yield o.crop(), computed(o.crop(), 1), "input 1 is computed"
    yield o.strided(strides=[1, 2, 3, 1]), o.strided(strides=[1, 1, 1, 2]), "[1, 1, 1, 2]"
    yield o.strided(), o.strided(strides=[1, -1, 1, 1]), "negative"
    for kind in ("PAD", "PADV2", "MIRROR_PAD"):
        yield o.pad(kind, (2, 8, 8, 4), range(4)), computed(o.pad(kind), 1), "input 1 is computed"
    amounts = np.array([[0, 0], [1, 1], [1, 1], [0, 0]], np.int64)
    yield (
        with_input(o.pad("PAD"), 1, dtype="int64", data=amounts),
        with_input(o.pad("PADV2"), 1, dtype="int16"),
        "INT16",
    )
    yield o.pad("PAD"), with_output(o.pad("PAD"), shape=[1, 10, 11, 4]), "[1, 10, 11, 4]"
    yield o.transpose(), computed(o.transpose(), 1), "input 1 is computed"
    yield o.transpose([2] * 8, range(7, -1, -1)), o.transpose([2] * 9, range(8, -1, -1)), "rank is 9"
    yield o.transpose((65536, 2), (1, 0)), o.transpose((65537, 2), (1, 0)), "65537"
    yield o.transpose((2, 2, 256, 256)), o.transpose((2, 2, 256, 257)), "65792"
    yield wide(o.IMAGE, (0, 2, 1, 3)), wide(o.IMAGE, (0, 3, 1, 2)), "[0, 3, 1, 2]"
    yield wide((2, 32768), (0, 1)), wide((2, 32769), (0, 1)), "32769"
    yield wide((2, 2, 16384), (1, 0, 2)), wide((2, 2, 16385), (1, 0, 2)), "16385"
    yield wide((2, 2, 2, 2), (0, 1, 3, 2)), wide((2, 2, 2, 2), (0, 2, 1, 3)), "batch is 2"
    yield wide((256, 256, 2, 2), (0, 1, 3, 2)), wide((256, 257, 2, 2), (0, 1, 3, 2)), "65792"


def lstm_limits() -> Iterator[Limit]:
    lstm, gate = o.lstm(), weights([4], dtype="int16")
    yield o.lstm(2, time_major=True), with_operand(lstm, 1, None), "7 of the 8 gate weights"
    yield o.lstm(3), with_operand(lstm, 9, gate), "peephole"
    yield as_type(lstm, "int16"), with_operand(lstm, 16, weights([4, 4])), "projection"
    yield with_activations(lstm, zero_point=-5), with_operand(lstm, 20, gate), "normalizes"
    yield o.lstm(1, 1, 1, 2), with_operand(lstm, 2, weights([4, 8], 0)), "input 2 is quantized per axis"
    yield lstm, with_activations(lstm, dtype="float32", scales=()), "the input is FLOAT32"
    yield lstm, replace(lstm, intermediates=lstm.intermediates[1:]), "4 intermediate tensors"
    yield lstm, replace(lstm, inputs=lstm.inputs[:20]), "20 inputs"
    yield lstm, replace(lstm, intermediates=[Tensor([], "float32", ()), *lstm.intermediates[1:]]), "the shape []"


def u85_limits() -> Iterator[Limit]:
    relu, wide = o.unary("RELU"), as_type(o.unary("RELU"), "int16")
    yield with_input(relu, 0, zero_point=127), with_input(relu, 0, zero_point=128), "zero point 128"
    yield with_output(wide, zero_point=-128), with_output(wide, zero_point=-129), "from -128 to 127"
    yield with_input(o.binary("DIV"), 0, zero_point=300), with_input(wide, 0, zero_point=1), "but that must be 0"
    yield as_type(o.pad("PAD"), "int64"), as_type(o.pad("PAD"), "uint16"), "INT64 or BOOL"
    yield as_type(o.reduce("MEAN"), "int16"), as_type(o.reduce("MEAN"), "int32"), "the input is INT32"
    yield wide_bias(2**48 - 1), wide_bias(2**48), "281474976710656"
    yield as_type(heavy_dense(127 * 65536 + 1), "int16"), heavy_dense(127 * 65536 + 1), "8323073"
    yield o.resize("BILINEAR", end=(4, 64)), o.resize("BILINEAR", end=(12, 16)), "from 4 to 12"
    yield o.resize("BILINEAR", (1, 1), (3, 5)), o.resize("BILINEAR", end=(4, 2)), "power of 2"
    yield o.resize("BILINEAR", (1, 2), (1, 4096)), o.resize("BILINEAR", (1, 2), (1, 4096), centers=True), "at most 1024"
    nearest = "NEAREST_NEIGHBOR"
    yield o.resize(nearest, (1, 2), (1, 2049)), o.resize(nearest, (1, 2), (1, 2050)), "at most 1024"
    yield o.resize(nearest, end=(3, 9), corners=True), o.resize(nearest, corners=True, centers=True), "only one"
    yield o.resize(nearest, end=(1, 1)), o.resize(nearest, end=(1, 4), corners=True), "not vanish"
    yield o.gather((2, 6, 4), -2, 1), o.gather((2, 6, 4), 1), "batch_dims, which is 0"
    yield with_input(o.gather(), 1, dtype="int16"), with_input(o.gather(), 1, dtype="int8"), "indices are INT8"
    yield computed(o.conv(), 1), computed(o.conv(), 2), "bias is computed"
    yield o.scatter(), o.scatter([[4], [0], [4]]), "repeated indices is 1"
    yield o.scatter(), o.scatter([[0, 1], [2, 3]]), "[2, 2]"
    yield o.scatter(), computed(o.scatter(), 0), "indices are computed"
    yield o.cast("bool", "int64"), with_activations(o.cast("int8", "int32"), scales=()), "not quantized"


def all_limits() -> list[Limit]:
    """Those of the U55 and U65."""
    return [*lstm_limits(), *tensor_limits(), *convolution_limits(), *pooling_limits(), *movement_limits()]


def never_on_the_u55() -> list[Operator]:
    """The rest of qkern's own kernels, as TFLite operators, and others that CNNs use."""
    floats = Tensor(o.IMAGE, "float32", ())
    return [
        Operator("DEQUANTIZE", [Tensor(o.IMAGE)], [floats]),
        with_output(o.unary("CAST"), dtype="int16"),
        o.unary("L2_NORMALIZATION", options="L2Norm"),
        o.unary("LOCAL_RESPONSE_NORMALIZATION", options="LocalResponseNormalization", radius=1),
        Operator("GATHER", [Tensor(o.IMAGE), constant([2, 1, 0, 3])], [Tensor(o.IMAGE)], "Gather", {"axis": 3}),
        *(o.reverse(axis) for axis in range(4)),
        *(o.unary(kind) for kind in ("LOG_SOFTMAX", "SQRT", "SQUARE")),
        o.binary("DIV"),
        Operator("SPACE_TO_BATCH_ND", [floats, constant([1, 1]), constant([[0, 0], [0, 0]])], [replace(floats)]),
        o.pool("L2"),
        Operator("DEPTH_TO_SPACE", [Tensor(o.IMAGE)], [Tensor([1, 16, 16, 1])], "DepthToSpace", {"blockSize": 2}),
        replace(o.unary("CUSTOM"), custom_code=b"TFLite_Detection_PostProcess"),
    ]


def beyond_the_rules() -> list[Operator]:
    """Vela lists no constraint against these, but fails on them, or has rules that are not implemented."""
    batched = with_input(with_output(o.resize("BILINEAR"), shape=[2, 8, 8, 4]), 0, shape=[2, 4, 4, 4])
    blocks = [Tensor(o.IMAGE), constant([2, 2]), constant([[0, 0], [0, 0]])]
    return [
        o.dense(65537, 1),
        as_type(o.dense(), "int32"),
        o.conv((1, 1, 1, 65537), (1, 1), filters=1),
        computed(o.conv(), 1),
        replace(o.conv(), options=""),
        o.softmax((1, 65537)),
        o.reduce("MEAN", (1, 2, 1, 1, 7, 2), [0, 1]),
        o.arg_max((2, 3, 4, 6)),
        as_type(o.prelu(), "int16"),
        batched,
        o.resize("BILINEAR", (2, 2), (1, 3), corners=True),
        with_fields(o.strided(), ellipsisMask=1),
        Operator("SPACE_TO_BATCH_ND", blocks, [Tensor([4, 4, 4, 4])]),
    ]
