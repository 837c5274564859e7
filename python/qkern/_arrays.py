"""Other libraries' arrays as numpy's, and parameters as the extension takes them."""

from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, TypeVar

import numpy as np
import numpy.typing as npt

from . import _core
from ._dtypes import dlpack_dtype, is_numpys, name_of, type_of


class SupportsDLPack(Protocol):
    """A tensor of torch, JAX or the like."""

    def __dlpack__(self) -> object: ...


class SupportsArrayInterface(Protocol):
    """A PIL image, among others."""

    @property
    def __array_interface__(self) -> Any: ...


Array: TypeAlias = npt.NDArray[Any]
ArrayLike: TypeAlias = npt.ArrayLike | SupportsDLPack | SupportsArrayInterface

# A kernel returns its `out`, or else a new array. Python has such defaults only from 3.13, and only checkers need them.
if TYPE_CHECKING:
    import typing_extensions

    Out = typing_extensions.TypeVar("Out", bound=SupportsDLPack, default=Array)
else:
    Out = TypeVar("Out")


def readable(source: object) -> tuple[Array, str]:
    """Gives an array over the same memory, and the name of the source's dtype.

    A DLPack tensor of a dtype that numpy lacks comes as its bits. Only misaligned or byte-swapped elements are copied.
    """
    if hasattr(source, "mask") and isinstance(source, np.ma.MaskedArray):  # Naming np.ma imports it, slowly.
        raise ValueError("a masked array would lose its mask; give its filled() or its data")
    array, dtype = _imported(source, "readable") if _is_foreign(source) else _named(np.asarray(source))
    if not _is_plain(array):
        array = array.astype(array.dtype.newbyteorder("="))
    return array, dtype


def writable(out: object) -> tuple[Array, str]:
    """`readable`, for an output. It never copies."""
    if not isinstance(out, np.ndarray) and not _is_foreign(out):
        raise TypeError(f"out must be a numpy array or a DLPack tensor, but is a {type(out).__name__}")
    array, dtype = _named(out) if isinstance(out, np.ndarray) else _imported(out, "writable")
    if not array.flags.writeable:
        raise ValueError("out: the array is read-only")
    if not _is_plain(array):
        raise ValueError("out: the elements must be aligned, and in this machine's byte order")
    return array, dtype


def as_bits(array: Array) -> Array:
    """The array, or unsigned integers in place of a dtype of ml_dtypes, which numpy cannot export."""
    is_user_defined = array.dtype.isbuiltin == 2
    return array.view(f"u{array.itemsize}") if is_user_defined else array


def floats(argument: str, values: ArrayLike | None) -> npt.NDArray[np.float32]:
    """Real parameters as a dense array. They are f32 in every kernel, so doubles are rounded. None gives no values."""
    if values is None:
        return np.empty(0, np.float32)
    array, dtype = readable(values)
    if not is_numpys(dtype):
        return _widened(array, dtype)
    if array.dtype.kind not in "fiu":
        raise ValueError(f"{argument} must hold real numbers, but has dtype {dtype}")
    return np.asarray(array, np.float32, order="C")


def integers(argument: str, values: ArrayLike | None) -> npt.NDArray[np.int32]:
    """Integer parameters as a dense array. None gives no values."""
    if values is None:
        return np.empty(0, np.int32)
    array, dtype = readable(values)
    if dtype.startswith(("int", "uint")) or array.size == 0:
        narrowed = np.asarray(array, np.int32, order="C")
        if array.dtype == np.int32 or np.array_equal(narrowed, array):
            return narrowed
    raise ValueError(f"{argument} must hold integers that fit in 32 bits, but is {np.array2string(array, threshold=8)}")


def _is_foreign(source: object) -> bool:
    return not isinstance(source, np.ndarray) and hasattr(source, "__dlpack__")


def _is_plain(array: Array) -> bool:
    return array.flags.aligned and array.dtype.isnative


def _named(array: Array) -> tuple[Array, str]:
    return array, name_of(array.dtype)


def _imported(source: object, access: Literal["readable", "writable"]) -> tuple[Array, str]:
    if hasattr(source, "is_neg") and source.is_neg():  # torch exports such a view without its sign.
        raise ValueError("the tensor is a negated view; give its resolve_neg()")
    import_dlpack: Any = _core.import_writable if access == "writable" else _core.import_readable
    try:
        bits, dlpack_type = import_dlpack(source)
    except TypeError:
        raise ValueError(f"this {type(source).__name__} does not export {access} memory through DLPack") from None
    dtype = dlpack_dtype(*dlpack_type)
    return bits.view(dtype) if is_numpys(dtype) else bits, dtype


def _widened(array: Array, dtype: str) -> npt.NDArray[np.float32]:
    result = np.empty(array.shape, np.float32)
    unscaled = _core.Quantization.per_tensor(None, 0, "Float32", False)
    source = _core.Input(as_bits(array), _core.TensorInfo(type_of(dtype), array.shape, unscaled))
    target = _core.Output(result, _core.TensorInfo("Float32", array.shape, unscaled))
    _core.cast(source, target, _core.Rounding.of("onnx"), _core.Context("auto", 1))
    return result
