"""What a kernel writes."""

from typing import cast

import numpy as np

from . import _core
from ._arrays import Out, as_bits, writable
from ._dtypes import require_storage, result_dtype, shares_bytes, stored_shape, type_of
from ._names import DataType


def prepare_output(info: _core.TensorInfo, out: Out | None, *, is_hw: bool = False) -> tuple[Out, _core.Output]:
    """Checks `out`, or makes an array in its place. Gives what to return, and the extension's view of it.

    With `is_hw`, the caller's array lacks the last axis of `info`, whose extent is 1.
    """
    type = cast(DataType, info.type)
    shape = stored_shape(type, tuple(info.shape[:-1] if is_hw else info.shape))
    if out is None:
        array = np.empty(shape, result_dtype(type))
    else:
        array, dtype = writable(out)
        require_storage("out", dtype, type)
        if array.shape != shape:
            raise ValueError(f"out: shape must be {list(shape)}, but is {list(array.shape)}")
        if shares_bytes(type) and not array.flags.c_contiguous:
            raise ValueError(f"out: the bytes must be contiguous for {type}, which is packed")
    view = _core.Output(as_bits(array[..., np.newaxis] if is_hw else array), info)
    return cast(Out, array) if out is None else out, view


def real_type_for(out: object | None) -> DataType:
    """The type of a result of real values, where the caller names none."""
    return "Float32" if out is None else type_of(writable(out)[1])
