"""Weights in the formats that runtimes load."""

import itertools
import math
import operator
from collections.abc import Sequence
from typing import cast, get_args

import numpy as np

from . import _conversions, _core
from ._arrays import Array, ArrayLike, Out, floats, readable, writable
from ._dtypes import DTYPES, is_block, require_storage, result_dtype, stored_shape, type_of
from ._names import DataType, MxScaleMode, WeightFormat
from ._outputs import prepare_output, real_type_for
from ._quantization import NO_QUANTIZATION
from ._targets import native_context
from ._tensor import Tensor, TensorLike, as_tensor, native_input

_FORMATS: tuple[WeightFormat, ...] = get_args(WeightFormat)
_BLOCK_TYPES: dict[str, DataType] = {
    "gguf_" + type.removeprefix("Gguf").lower(): type for type in get_args(DataType) if is_block(type)
}
_SETTINGS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(_BLOCK_TYPES, ("importance",)),
    **dict.fromkeys(("mxfp8_e4m3", "mxfp8_e5m2", "mxfp4"), ("scale_mode",)),
    "matmul_nbits": ("bits", "block_size", "symmetric", "scale_type"),
    "nf4": ("block_size",),
}
_ARRAYS = ("data", "scales", "zero_points", "global_scale")  # In the extension's order.
_WITH_FLOAT32_SCALES = ("fp8_per_row", "fp8_block", "int8_per_row", "nf4")
_NO_BYTES = np.empty(0, np.uint8)


class Packed:
    """Weights as a runtime stores them. `pack` returns one. Make your own to `unpack` what another tool packed.

    Each array has the runtime's shape, or that with axes joined or split, and then `shape` is needed. It may be
    numpy's or a DLPack tensor, and is not copied. Only 16-bit scales are, where the format has them in float32.

    Args:
        format: Such as "gguf_q4_k" or "nvfp4".
        data: The codes. Floats of 8 bits or fewer may be given as their bytes, here and in `scales`.
        scales: One for each block. A GGUF format has none, since they lie inside `data`.
        zero_points: For "matmul_nbits". None means that it is symmetric.
        global_scale: For "nvfp4".
        shape: That of the weights. "matmul_nbits" and "nf4" need it, and for the others `data` says.
        bits: "matmul_nbits" needs it.
        block_size: "matmul_nbits" needs it. For "nf4" it is 64 by default.

    Attributes:
        format: As given.
        data: A numpy array, as are the next three unless they are None. Floats of 8 bits or fewer come as uint8.
        scales: See above.
        zero_points: See above.
        global_scale: A float32 with no axes.
        shape: That of the weights.
        bits: None unless the format has this setting.
        block_size: Likewise.
    """

    def __init__(
        self,
        format: WeightFormat,
        data: ArrayLike,
        *,
        scales: ArrayLike | None = None,
        zero_points: ArrayLike | None = None,
        global_scale: ArrayLike | None = None,
        shape: Sequence[int] | None = None,
        bits: int | None = None,
        block_size: int | None = None,
    ) -> None:
        _check_settings(format, bits=bits, block_size=block_size)
        if format == "matmul_nbits":
            _require_given(format, scales=scales, shape=shape, bits=bits, block_size=block_size)
        if global_scale is not None:
            global_scale = floats("global_scale", global_scale)
        if scales is not None and format in _WITH_FLOAT32_SCALES and readable(scales)[1] in ("float16", "bfloat16"):
            scales = floats("scales", scales)  # Checkpoints often keep them in the model's own type.
        sources = zip(_ARRAYS, (data, scales, zero_points, global_scale), strict=True)
        given = {name: readable(source) for name, source in sources if source is not None}

        self.format: WeightFormat = format
        self.data: Array = given["data"][0]
        self.scales: Array | None = None if scales is None else given["scales"][0]
        self.zero_points: Array | None = None if zero_points is None else given["zero_points"][0]
        self.global_scale: Array | None = None if global_scale is None else given["global_scale"][0]
        self.shape: tuple[int, ...] = self._shape_of_data() if shape is None else tuple(map(operator.index, shape))
        self.bits = bits
        self.block_size = block_size
        self._scale_type: DataType = type_of(given["scales"][1]) if format == "matmul_nbits" else "Float32"

        if format in _BLOCK_TYPES:
            infos = {"data": _core.TensorInfo(_BLOCK_TYPES[format], self.shape, NO_QUANTIZATION)}
        else:
            native = self._native()
            self.block_size = native.block_size
            infos = _array_infos(native, format, self.shape, symmetric=zero_points is None)
        _check_arrays(format, given, infos, may_regroup=shape is not None)

    @property
    def nbytes(self) -> int:
        """The size of all the arrays."""
        return sum(array.nbytes for array in self._arrays() if array is not None)

    def __repr__(self) -> str:
        return f"<qkern.Packed {self.format} of shape {self.shape}, in {self.nbytes} bytes>"

    def _arrays(self) -> list[Array | None]:
        return [self.data, self.scales, self.zero_points, self.global_scale]

    def _native(self) -> _core.ScaledFormat:
        is_symmetric = self.zero_points is None
        return _core.ScaledFormat.of(self.format, "floor", self.bits, self.block_size, is_symmetric, self._scale_type)

    def _shape_of_data(self) -> tuple[int, ...]:
        if self.format == "nf4":
            raise ValueError("nf4 needs shape")
        if self.format in _BLOCK_TYPES:
            return Tensor(self.data, _BLOCK_TYPES[self.format]).shape
        return Tensor(self.data, "QAsymmU4").shape if self.format in ("mxfp4", "nvfp4") else self.data.shape


def pack(
    weights: TensorLike,
    format: WeightFormat,
    *,
    importance: ArrayLike | None = None,
    scale_mode: MxScaleMode | None = None,
    bits: int | None = None,
    block_size: int | None = None,
    symmetric: bool | None = None,
    scale_type: DataType | None = None,
    threads: int = 1,
) -> Packed:
    """Chooses scales for weights and encodes them, with the bytes of the tool that defines the format.

    Blocks follow the last axis, so give a matrix as `[outputs, inputs]`. A setting that the format lacks is refused.

    Args:
        weights: Finite values of float32, float16 or bfloat16.
        format: Such as "gguf_q4_k", "mxfp4" or "matmul_nbits".
        importance: For the GGUF formats: how much each column's errors matter, as in llama.cpp's importance matrix.
        scale_mode: For "mxfp8_e4m3", "mxfp8_e5m2" and "mxfp4": "floor", which is the default, or "rceil".
        bits: For "matmul_nbits": 4, which is the default, or 8.
        block_size: For "matmul_nbits", where it is 128 by default, and "nf4", where it is 64.
        symmetric: For "matmul_nbits": whether to do without zero points. The default is False.
        scale_type: For "matmul_nbits". By default it is the weights' type, as in ONNX Runtime.
        threads: The most threads to use. The bytes are the same for any number.
    """
    _check_settings(
        format,
        importance=importance,
        scale_mode=scale_mode,
        bits=bits,
        block_size=block_size,
        symmetric=symmetric,
        scale_type=scale_type,
    )
    tensor = as_tensor(weights)
    _real_type("the weights' type", tensor.type)
    tensor = _in_rows(tensor, threads)
    if format in _BLOCK_TYPES:
        data: Array = _conversions.quantize(tensor, _BLOCK_TYPES[format], importance=importance, threads=threads)
        return Packed(format, data, shape=tensor.shape)

    native = _core.ScaledFormat.of(
        format, scale_mode or "floor", bits, block_size, bool(symmetric), scale_type or tensor.type
    )
    infos = _array_infos(native, format, tensor.shape, symmetric=bool(symmetric))
    arrays = {name: _new_array(info) for name, info in infos.items()}
    native.pack(native_input(tensor), [_bytes_of(arrays.get(name)) for name in _ARRAYS], native_context(threads))
    return Packed(format, **arrays, shape=tensor.shape, bits=native.bits, block_size=native.block_size)


def unpack(packed: Packed, type: DataType | None = None, *, out: Out | None = None, threads: int = 1) -> Out:
    """Gives the real values of packed weights. Their bytes may come from any tool, and may be anything at all.

    Args:
        packed: What `pack` returned, or a `Packed` of your own arrays.
        type: "Float32", "Float16" or "BFloat16". By default it is that of `out`, or else "Float32".
        out: Where to write the result, which is then returned.
        threads: The most threads to use.
    """
    if not isinstance(packed, Packed):
        raise TypeError(f"packed must be a qkern.Packed, but is a {packed.__class__.__name__}")
    type = _real_type("type", type or real_type_for(out))
    if out is not None and _is_transposed(writable(out)[0]):
        return _conversions.cast(Tensor(_unpack_to_bits(packed, type, threads), type), type, out=out, threads=threads)
    if packed.format in _BLOCK_TYPES:
        blocks = Tensor(packed.data.reshape(-1), _BLOCK_TYPES[packed.format], shape=packed.shape)
        return _conversions.dequantize(blocks, type, out=out, threads=threads)
    result, target = prepare_output(_core.TensorInfo(type, packed.shape, NO_QUANTIZATION), out)
    packed._native().unpack([_bytes_of(array) for array in packed._arrays()], target, native_context(threads))
    return result


def _unpack_to_bits(packed: Packed, type: DataType, threads: int) -> Array:
    """A dense result that needs no ml_dtypes."""
    return unpack(
        packed, type, out=np.empty(packed.shape, "u2" if type == "BFloat16" else DTYPES[type]), threads=threads
    )


def _real_type(argument: str, type: DataType) -> DataType:
    if type not in ("Float32", "Float16", "BFloat16"):
        raise ValueError(f"{argument} must be Float32, Float16 or BFloat16, but is {type}")
    return type


def _is_transposed(array: Array) -> bool:
    """As ONNX's matrices are. Copying one takes a fraction of the time of working on it where it lies."""
    strides = [abs(stride) for stride, extent in zip(array.strides, array.shape, strict=True) if extent > 1]
    return len(strides) > 1 and 0 < min(strides) < strides[-1]


def _in_rows(tensor: Tensor, threads: int) -> Tensor:
    if not _is_transposed(tensor.data):
        return tensor
    rows = np.empty(tensor.data.shape, tensor.data.dtype)
    return Tensor(_conversions.cast(tensor, tensor.type, out=rows, threads=threads), tensor.type)


def _check_settings(format: WeightFormat, **settings: object) -> None:
    if format not in _FORMATS:
        raise ValueError(f"format must be one of {', '.join(map(repr, _FORMATS))}, but is {format!r}")
    for name, value in settings.items():
        if value is not None and name not in _SETTINGS.get(format, ()):
            raise ValueError(f"{format} takes no {name}")


def _require_given(format: WeightFormat, **arguments: object) -> None:
    if missing := [name for name, value in arguments.items() if value is None]:
        raise ValueError(f"{format} needs {' and '.join(missing)}")


def _array_infos(
    native: _core.ScaledFormat, format: WeightFormat, shape: tuple[int, ...], *, symmetric: bool
) -> dict[str, _core.TensorInfo]:
    """The arrays that a format has. Their sizes cannot say, since the weights may be empty."""
    is_present = (True, True, format == "matmul_nbits" and not symmetric, format == "nvfp4")
    described = zip(_ARRAYS, native.array_infos(shape), is_present, strict=True)
    return {name: info for name, info, present in described if present}


def _stored(info: _core.TensorInfo) -> tuple[DataType, tuple[int, ...]]:
    type = cast(DataType, info.type)
    return type, stored_shape(type, tuple(info.shape))


def _check_arrays(
    format: WeightFormat, given: dict[str, tuple[Array, str]], infos: dict[str, _core.TensorInfo], *, may_regroup: bool
) -> None:
    if surplus := given.keys() - infos.keys():
        raise ValueError(f"{format} takes no {min(surplus)}")
    _require_given(format, **{name: given.get(name) for name in infos})
    for name, (array, dtype) in given.items():
        type, shape = _stored(infos[name])
        require_storage(name, dtype, type)
        if not _has_order_of(array.shape, shape, may_regroup=may_regroup):
            raise ValueError(f"{name}: shape must be {list(shape)} for {format}, but is {list(array.shape)}")


def _has_order_of(given: tuple[int, ...], wanted: tuple[int, ...], *, may_regroup: bool) -> bool:
    """Whether two shapes differ only by axes of 1, or if allowed by joined or split axes. A transpose does neither."""
    ends = [set(itertools.accumulate(shape, operator.mul, initial=1)) for shape in (given, wanted)]
    is_regrouped = ends[0] <= ends[1] or ends[1] <= ends[0]
    return math.prod(given) == math.prod(wanted) and (is_regrouped if may_regroup else ends[0] == ends[1])


def _new_array(info: _core.TensorInfo) -> Array:
    type, shape = _stored(info)
    return np.empty(shape, np.uint8 if type.startswith("Float8") else result_dtype(type))


def _bytes_of(array: Array | None) -> Array:
    return _NO_BYTES if array is None else array.ravel().view(np.uint8)
