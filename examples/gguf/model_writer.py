"""Writes a GGUF model with the metadata of another."""

import math
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import gguf
from gguf import GGMLQuantizationType as Type

KEYS = gguf.Keys.General


class StoredValue(NamedTuple):
    """A value's type and contents, as the file had them."""

    encoded: bytes


def stored_size(elements: int, type: Type) -> int:
    """In bytes."""
    block_size, block_bytes = gguf.GGML_QUANT_SIZES[type]
    return int(elements // block_size * block_bytes)


class ModelWriter(gguf.GGUFWriter):  # type: ignore[misc]  # The checker does not follow the package.
    """Copies metadata without decoding it, since not every valid value survives that, and loses no write's error."""

    def __init__(self, path: Path, like: gguf.GGUFReader) -> None:
        super().__init__(path, like.fields[KEYS.ARCHITECTURE].contents())
        self.data_alignment = int(like.alignment)
        for name, field in like.fields.items():
            if not name.startswith("GGUF.") and name not in (
                KEYS.ARCHITECTURE,
                KEYS.FILE_TYPE,
                KEYS.QUANTIZATION_VERSION,
            ):
                self.add_key_value(name, StoredValue(b"".join(field.parts[2:])), field.types[0])

    def write_head(self, tensors: list[gguf.ReaderTensor], types: list[Type], file_type: gguf.LlamaFileType) -> None:
        """Writes all that comes before the tensors' data."""
        self.add_quantization_version(gguf.GGML_QUANT_VERSION)
        self.add_file_type(file_type)
        for tensor, type in zip(tensors, types, strict=True):
            shape = tensor.shape[::-1].tolist()  # GGUF lists the axes from the innermost.
            self.add_tensor_info(tensor.name, shape, None, stored_size(math.prod(shape), type), type)
        self.write_header_to_file()
        self.write_kv_data_to_file()
        self.write_ti_data_to_file()
        self.append(b"")

    def append(self, data: bytes | memoryview) -> None:
        """Writes the next tensor. The package's own way, through `ndarray.tofile`, can miss that the disk is full."""
        file: BinaryIO = self.fout[0]
        file.write(data)
        self.write_padding(file, file.tell())

    def _pack_val(self, val: Any, *args: Any, **kwargs: Any) -> bytes:
        return val.encoded if isinstance(val, StoredValue) else bytes(super()._pack_val(val, *args, **kwargs))
