"""Prints tests/kernels/pack/stored_cases.inl: results of the libraries, for the suite that runs without them."""

import zlib
from importlib.metadata import version

import ml_dtypes
import numpy as np
import torch
from scaled_libraries import made_by_library

MX_DESCRIPTORS = {"mxfp8_e4m3": "MxFp8E4M3", "mxfp8_e5m2": "MxFp8E5M2", "mxfp4": "MxFp4"}
CASES = [
    *(
        (f"{descriptor}{{{mode.title()}}}", (3, 736), format, {"scale_mode": mode})
        for format, descriptor in MX_DESCRIPTORS.items()
        for mode in ("floor", "rceil")
    ),
    ("NvFp4{}", (3, 720), "nvfp4", {}),
    ("Fp8PerRow{}", (9, 150), "fp8_per_row", {}),
    ("Fp8Block{}", (128, 256), "fp8_block", {}),
    ("Int8PerRow{}", (9, 150), "int8_per_row", {}),
    *(
        (
            f"MatMulNBits{{{bits}, {block_size}, {str(symmetric).lower()}}}",
            (7, 210),
            "matmul_nbits",
            {"bits": bits, "block_size": block_size, "symmetric": symmetric},
        )
        for bits, block_size in [(4, 32), (8, 64)]
        for symmetric in (False, True)
    ),
    ("Nf4{}", (11, 211), "nf4", {}),
]


def stored_weights(shape):
    """As pack_test.cpp makes them."""
    i = np.arange(np.prod(shape), dtype=np.uint32)
    noise = (i + 1) * np.uint32(2654435761)
    noise = (noise ^ noise >> 15) * np.uint32(0x2C1B3C6D)
    weights = np.ldexp((noise.view(np.int32) >> 8).astype(np.float32), -23 - 2 * (i // 48 % 7).astype(np.int32))
    return np.where(i // 64 % 11 == 3, np.float32(0), weights).reshape(shape)


def crc_of(*arrays):
    return f"{zlib.crc32(b''.join(array.tobytes() for array in arrays)):#010x}"


def lines():
    libraries = ", ".join(f"{name} {version(name)}" for name in ("torchao", "onnxruntime", "bitsandbytes"))
    yield f"// CRC-32s from {libraries}. tests/weights/scaled_store.py prints this."
    yield "// clang-format off"
    for descriptor, shape, format, settings in CASES:
        weights = stored_weights(shape)
        made = [made_by_library(weights.astype(t), format, **settings) for t in ("f4", "f2", ml_dtypes.bfloat16)]
        written = ", ".join(crc_of(*each.arrays.values()) for each in made)
        read = crc_of(made[0].read(torch.float32).numpy() + np.float32(0))
        yield f"{{{descriptor}, {{{shape[0]}, {shape[1]}}}, {{{written}}}, {read}}},"
    yield "    // clang-format on"


if __name__ == "__main__":
    print(*lines(), sep="\n")
