"""Quantizes a GGUF model of bf16, f16 or f32 weights to one type, with the bytes that llama-quantize gives it."""

import argparse
import contextlib
import math
import os
import signal
import sys
import tempfile
import time
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeAlias, cast

import gguf
import numpy as np
import numpy.typing as npt
import qkern
from gguf import GGMLQuantizationType as Type
from model_writer import ModelWriter, stored_size
from tensor_types import FILE_TYPES, type_for
from tqdm import tqdm

Array: TypeAlias = npt.NDArray[Any]

# What qkern calls each type of real values, and the dtype that holds its bits.
REAL_TYPES: dict[Type, tuple[qkern.DataType, npt.DTypeLike]] = {
    Type.F32: ("Float32", np.float32),
    Type.F16: ("Float16", np.float16),
    Type.BF16: ("BFloat16", np.uint16),
}
WEIGHTS_PER_TASK = 1 << 17  # Few enough to stay in a core's cache while their error is measured.


def read_model(path: Path) -> gguf.GGUFReader:
    try:
        model = gguf.GGUFReader(path)
    except (ValueError, IndexError, KeyError) as error:
        raise ValueError(f"{path} is not a whole GGUF file: {error}") from None
    if model.endianess != gguf.GGUFEndian.LITTLE:
        raise ValueError(f"{path} is big-endian, and qkern writes little-endian blocks")
    if (split := model.get_field(gguf.Keys.Split.LLM_KV_SPLIT_COUNT)) and split.contents() > 1:
        raise ValueError(f"{path} is one part of a split model; join the parts with llama-gguf-split --merge")
    if model.get_field(gguf.Keys.General.ARCHITECTURE) is None:
        raise ValueError(f"{path} names no architecture, so it is not a model")
    return model


def convert_rows(weights: qkern.Tensor, type: Type, out: Array) -> tuple[float, float]:
    """Fills `out` with the bytes. Returns the sums of the squares of the weights, and of their errors."""
    reals = qkern.cast(weights, "Float32")
    if type == Type.F16:
        decoded = qkern.cast(qkern.cast(reals, "Float16", out=out.view(np.float16)), "Float32")
    else:
        block_type = cast(qkern.DataType, f"Gguf{type.name}")
        decoded = qkern.dequantize(qkern.Tensor(qkern.quantize(reals, block_type, out=out), block_type))
    decoded -= reals
    return float(np.einsum("ij,ij", reals, reals)), float(np.einsum("ij,ij", decoded, decoded))


def convert_tensor(stored: Array, tensor: gguf.ReaderTensor, type: Type, pool: Executor) -> tuple[Array, float]:
    """Returns the new bytes, and the RMS error as a share of the RMS weight."""
    real_type, dtype = REAL_TYPES[tensor.tensor_type]
    rows = stored.view(dtype).reshape(-1, int(tensor.shape[0]))
    out = np.empty((len(rows), stored_size(rows.shape[1], type)), np.uint8)
    step = max(WEIGHTS_PER_TASK // rows.shape[1], 1)

    def convert_from(first: int) -> tuple[float, float]:
        try:
            return convert_rows(qkern.Tensor(rows[first : first + step], real_type), type, out[first : first + step])
        except ValueError as error:
            raise ValueError(f"{tensor.name}, counting rows from {first}: {error}") from None

    weight_squares, error_squares = np.sum(list(pool.map(convert_from, range(0, len(rows), step))), axis=0)
    if not math.isfinite(error_squares):
        raise ValueError(f"{tensor.name} has weights that {type.name} cannot hold")
    return out, math.sqrt(error_squares / weight_squares) if weight_squares > 0 else 0


def write_tensors(
    writer: ModelWriter, source: Path, tensors: list[gguf.ReaderTensor], types: list[Type], threads: int
) -> None:
    total = sum(tensor.n_elements for tensor in tensors)
    with ThreadPoolExecutor(threads) as pool, tqdm(total=total, unit=" weights", unit_scale=True, leave=False) as bar:
        for tensor, type in zip(tensors, types, strict=True):
            # A read, since the pages of the reader's own mapping would stay in memory.
            stored = np.fromfile(source, np.uint8, tensor.n_bytes, offset=tensor.data_offset)
            outcome = "kept"
            if type != tensor.tensor_type:
                stored, error = convert_tensor(stored, tensor, type, pool)
                outcome = f"error {error:.2%}"
            writer.append(stored.data)
            shape = " x ".join(map(str, tensor.shape[::-1]))
            bar.write(f"{ascii(tensor.name)[1:-1]:36} {shape:>16}  {type.name:6}  {outcome}")
            bar.update(tensor.n_elements)


def convert(source: Path, destination: Path, wanted: Type, threads: int) -> None:
    if destination.exists() and destination.samefile(source):
        raise ValueError(f"{destination} is the input, which is never overwritten")
    if destination.exists() and not destination.is_file():
        raise ValueError(f"{destination} is not a regular file")
    if not destination.parent.is_dir():
        raise ValueError(f"there is no folder {destination.parent}")
    model = read_model(source)
    types = [type_for(tensor, wanted) for tensor in model.tensors]
    for tensor, type in zip(model.tensors, types, strict=True):
        if type != tensor.tensor_type and tensor.tensor_type not in REAL_TYPES:
            raise ValueError(f"{tensor.name} is already {tensor.tensor_type.name}; start from a bf16, f16 or f32 model")

    # The file gets its name only once it is whole.
    with tempfile.TemporaryDirectory(prefix=".converting-", dir=destination.parent) as folder:
        partial = Path(folder, "partial")
        with contextlib.closing(ModelWriter(partial, model)) as writer:
            writer.write_head(model.tensors, types, FILE_TYPES[wanted])
            write_tensors(writer, source, model.tensors, types, threads)
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(destination)


def main() -> None:
    parser = argparse.ArgumentParser(prog="examples/gguf/run", description=__doc__)
    parser.add_argument("source", type=Path, help="the model to read")
    parser.add_argument("destination", type=Path, help="the model to write")
    parser.add_argument("type", type=str.upper, choices=[type.name for type in FILE_TYPES])
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="by default, one for each core")
    arguments = parser.parse_args()
    if arguments.threads < 1:
        parser.error("--threads must be at least 1")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the partial file is removed then too.
    start = time.perf_counter()
    try:
        convert(arguments.source, arguments.destination, Type[arguments.type], arguments.threads)
    except OSError as error:  # A write to an open file names no file.
        sys.exit(f"error: {error.filename or arguments.destination}: {error.strerror}")
    except ValueError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("error: stopped, and nothing was written")
    before, after = (path.stat().st_size / 1e6 for path in (arguments.source, arguments.destination))
    print(f"{arguments.destination}: {after:,.0f} MB from {before:,.0f} MB, in {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
