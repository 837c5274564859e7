"""ggml's own quantizers, from the library that QKERN_GGML names."""

import ctypes
import functools
import os

import gguf
import numpy as np

TYPES = ["Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0", "Q2_K", "Q3_K", "Q4_K", "Q5_K", "Q6_K", "IQ4_NL", "IQ4_XS", "MXFP4"]


@functools.cache
def library():
    return ctypes.CDLL(os.environ["QKERN_GGML"])


def address(array):
    return ctypes.c_void_p(None if array is None else array.ctypes.data)


def sizes(type):
    """The elements and the bytes of a block."""
    return gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[type]]


def quantize(type, weights, importance=None, out=None):
    """`ggml_quantize_chunk` of a matrix."""
    weights = np.ascontiguousarray(weights, np.float32)
    rows, columns = weights.shape
    size, block_bytes = sizes(type)
    out = np.zeros((rows, columns // size * block_bytes), np.uint8) if out is None else out
    extents = map(ctypes.c_int64, (0, rows, columns))
    number = int(gguf.GGMLQuantizationType[type])
    library().ggml_quantize_chunk(number, address(weights), address(out), *extents, address(importance))
    return out


def dequantize(type, data, out=None):
    size, block_bytes = sizes(type)
    out = np.empty((len(data), data.shape[1] // block_bytes * size), np.float32) if out is None else out
    function = getattr(library(), "dequantize_row_" + type.lower().replace("_k", "_K"))
    function(address(data), address(out), ctypes.c_int64(out.size))
    return out
