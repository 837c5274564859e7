"""What a kernel reads."""

import operator
from collections.abc import Sequence
from typing import TypeAlias, Unpack

import numpy as np

from . import _core
from ._arrays import Array, ArrayLike, as_bits, readable
from ._dtypes import require_storage, shares_bytes, stored_shape, type_of, unit_of
from ._names import DataType
from ._pillow import is_pil_image, pixels_of, without_palette
from ._quantization import Quantization, native_quantization


class Tensor:
    """An array, with what its dtype cannot say: a packed type, or the meaning of its codes. Every kernel takes one.

    Args:
        data: A numpy array, a DLPack tensor or a PIL image. Another `Tensor` also gives the defaults of the rest.
        type: By default, the dtype says. A packed or block type is given as bytes, and bf16 or fp8 may be its bits.
        shape: For bytes. By default it is that of the bytes, with as many elements as the last axis holds.
        **quantization: `scale`, `zero_point` and the other keywords of `Quantization`.

    Attributes:
        data: A numpy array over the same memory. If numpy lacks a DLPack tensor's dtype, it holds the bits.
        type: How the elements are stored.
        shape: In elements.
        quantization: The keywords that were given.
    """

    __slots__ = ("data", "quantization", "shape", "type")

    data: Array
    type: DataType
    shape: tuple[int, ...]
    quantization: Quantization

    def __init__(
        self,
        data: "TensorLike",
        type: DataType | None = None,
        *,
        shape: Sequence[int] | None = None,
        **quantization: Unpack[Quantization],
    ) -> None:
        if isinstance(data, Tensor):
            shape = data.shape if shape is None and type in (None, data.type) else shape
            type, quantization = type or data.type, data.quantization | quantization
            data = data.data
        self.data, dtype = readable(without_palette(data) if is_pil_image(data) else data)
        if type is not None:
            require_storage("data", dtype, type)
        self.type = type or type_of(dtype)
        self.shape = self._whole_shape() if shape is None else self._checked_shape(tuple(map(operator.index, shape)))
        self.quantization = quantization

    def __repr__(self) -> str:
        keywords = "".join(f", {name}={value!r}" for name, value in self.quantization.items())
        return f"Tensor({self.data!r}, {self.type!r}, shape={self.shape}{keywords})"

    def _whole_shape(self) -> tuple[int, ...]:
        if not shares_bytes(self.type):
            return self.data.shape
        *rows, row_bytes = self.data.shape or (1,)
        unit = unit_of(self.type)
        if row_bytes % unit.bytes != 0:
            raise ValueError(
                f"data: a row of {row_bytes} bytes is not whole blocks of {self.type}, which have {unit.bytes}"
            )
        return (*rows, row_bytes // unit.bytes * unit.elements)

    def _checked_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        stored = stored_shape(self.type, shape)
        if self.data.shape != stored and not (shares_bytes(self.type) and self.data.shape == (np.prod(stored),)):
            raise ValueError(
                f"data: shape must be {list(stored)} for {self.type} of shape {list(shape)}, "
                f"but is {list(self.data.shape)}"
            )
        return shape


TensorLike: TypeAlias = ArrayLike | Tensor


def as_tensor(source: TensorLike) -> Tensor:
    """The source, as a `Tensor` if it is not one."""
    return source if isinstance(source, Tensor) else Tensor(source)


def as_image(image: TensorLike) -> Tensor:
    """Takes a PIL image as the array of its own mode, which for a palette holds the indices.

    RGB and RGBA pixels stay in Pillow's memory where they can. Any array is taken as it is, without a copy.
    """
    return Tensor(pixels_of(image)) if is_pil_image(image) else as_tensor(image)


def with_channel_axis(image: Tensor) -> Tensor:
    """An HW image as HWC."""
    data = image.data.reshape(-1) if shares_bytes(image.type) else image.data[..., np.newaxis]
    return Tensor(data, image.type, shape=(*image.shape, 1), **image.quantization)


def native_info(tensor: Tensor) -> _core.TensorInfo:
    """The extension's description of a tensor."""
    return _core.TensorInfo(tensor.type, tensor.shape, native_quantization(tensor.quantization, tensor.shape))


def native_input(tensor: Tensor, info: _core.TensorInfo | None = None) -> _core.Input:
    """The extension's view of a tensor. `info` has its type and shape, and by default its parameters too."""
    data = np.ascontiguousarray(tensor.data) if shares_bytes(tensor.type) else as_bits(tensor.data)
    return _core.Input(data, info or native_info(tensor))
