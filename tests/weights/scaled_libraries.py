"""What the library that defines each format with scales beside the codes makes of some weights, and reads back."""

import dataclasses
import functools
from collections.abc import Callable

import bitsandbytes
import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from torchao.prototype.mx_formats.mx_tensor import ScaleCalculationMode, to_dtype, to_mx
from torchao.prototype.mx_formats.nvfp4_tensor import NVFP4Tensor, per_tensor_amax_to_scale
from torchao.quantization import Float8Tensor, Int8Tensor
from torchao.quantization.granularity import PerBlock, PerRow

MX_ELEMENTS = {"mxfp8_e4m3": torch.float8_e4m3fn, "mxfp8_e5m2": torch.float8_e5m2, "mxfp4": torch.float4_e2m1fn_x2}


@dataclasses.dataclass
class Made:
    arrays: dict[str, np.ndarray]  # By their names in qkern.Packed.
    read: Callable[[torch.dtype], torch.Tensor]


def to_torch(array):
    if array.dtype == ml_dtypes.bfloat16:
        return torch.from_numpy(array.view(np.uint16).copy()).view(torch.bfloat16)
    return torch.from_numpy(array.copy())


def to_numpy(tensor):
    """The floats of 8 bits or fewer come as their bytes."""
    if tensor.dtype == torch.bfloat16:
        return tensor.view(torch.uint16).numpy().view(ml_dtypes.bfloat16)
    return (tensor.view(torch.uint8) if tensor.itemsize == 1 and tensor.is_floating_point() else tensor).numpy()


def made_by_library(weights, format, **settings):
    return MAKERS[format](weights, **settings)


def _made(read, **tensors):
    return Made({name: to_numpy(tensor) for name, tensor in tensors.items()}, read)


def _widened(weights):
    """torchao's MX and NVFP4 take no f16, and widen the other types first."""
    return to_torch(weights.astype(np.float32) if weights.dtype == np.float16 else weights)


def _mx(element, weights, scale_mode="floor"):
    scales, data = to_mx(_widened(weights), element, 32, ScaleCalculationMode(scale_mode))

    def read(dtype):
        return to_dtype(data, scales, element, 32, torch.float32 if dtype == torch.float16 else dtype).to(dtype)

    return _made(read, data=data, scales=scales)


def _nvfp4(weights):
    x = _widened(weights)
    made = NVFP4Tensor.to_nvfp4(x, per_tensor_scale=per_tensor_amax_to_scale(x.abs().max()))
    return _made(made.dequantize, data=made.qdata, scales=made.scale, global_scale=made.per_tensor_scale)


def _torchao_tensor(kind, granularity, weights):
    made = kind.from_hp(to_torch(weights), granularity=granularity)
    return _made(made.dequantize, data=made.qdata, scales=made.scale)


def _nf4(weights, block_size=64):
    data, state = bitsandbytes.functional.quantize_4bit(to_torch(weights), blocksize=block_size, quant_type="nf4")

    def dequantize(dtype):
        state.dtype = dtype
        return bitsandbytes.functional.dequantize_4bit(data, state)

    def read(dtype):
        """With AVX-512 BF16 it narrows subnormals to zero. Its f32 results give what it writes on other CPUs."""
        wide = dequantize(torch.float32)
        return torch.where(wide.abs() < 2.0**-126, wide.to(dtype), dequantize(dtype))

    return _made(read, data=data, scales=state.absmax)


def _matmul_nbits(weights, bits=4, block_size=128, symmetric=False):
    """Quantizes a model of one MatMul. Its weights are read back by running it on the identity matrix."""
    n, k = weights.shape
    kind = onnx.helper.np_dtype_to_tensor_dtype(weights.dtype)
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("MatMul", ["a", "b"], ["y"], "matmul")],
        "one_matmul",
        [onnx.helper.make_tensor_value_info("a", kind, [k, k])],
        [onnx.helper.make_tensor_value_info("y", kind, [k, n])],
        [onnx.numpy_helper.from_array(np.ascontiguousarray(weights.T), "b")],
    )
    model = onnx.helper.make_model(graph, ir_version=10, opset_imports=[onnx.helper.make_opsetid("", 21)])
    quantizer = MatMulNBitsQuantizer(model, bits=bits, block_size=block_size, is_symmetric=symmetric)
    quantizer.process()
    model = quantizer.model.model
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    names = zip(["data", "scales", "zero_points"], model.graph.node[0].input[1:], strict=False)

    def read(dtype):
        session = onnxruntime.InferenceSession(model.SerializeToString())
        return to_torch(session.run(None, {"a": np.eye(k, dtype=weights.dtype)})[0].T).to(dtype)

    return Made({ours: stored[theirs] for ours, theirs in names}, read)


MAKERS = {name: functools.partial(_mx, element) for name, element in MX_ELEMENTS.items()} | {
    "nvfp4": _nvfp4,
    "fp8_per_row": functools.partial(_torchao_tensor, Float8Tensor, PerRow()),
    "fp8_block": functools.partial(_torchao_tensor, Float8Tensor, PerBlock([128, 128])),
    "int8_per_row": functools.partial(_torchao_tensor, Int8Tensor, PerRow()),
    "matmul_nbits": _matmul_nbits,
    "nf4": _nf4,
}
