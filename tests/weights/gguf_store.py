"""Prints tests/kernels/convert_blocks/stored_cases.inl: results of ggml, for the suite that runs without it."""

import zlib

import ggml
import numpy as np
from samples import MODEL, hard_weights, real_weights


def lines():
    # Each run of 32 hard weights is of another kind: zeros, all the kinds at an ordinary size, and some at extremes.
    hard = hard_weights(32)
    pieces = [hard[:3], hard[3 + 12 * 12 : 3 + 12 * 13], hard[4::29], np.zeros((7, 32), np.float32)]
    values = np.concatenate([real_weights()[0, :512].astype(np.float32), *(piece.ravel() for piece in pieces)])
    bits = (values.view(np.uint32) >> 16)[: 6 * 256]
    weights = (bits << 16).view(np.float32).reshape(3, 512)
    importance = np.float32(np.arange(512) * 37 % 101) / 16

    yield "// What the ggml of llama.cpp 9222 gives. `tests/weights/run --store` writes it."
    yield f"// The weights are bf16. The first row is from {MODEL} (Apache-2.0), and the rest are hard."
    yield "// clang-format off"
    yield "constexpr std::array<std::uint16_t, 1536> stored_weights = {"
    for row in bits.reshape(-1, 16):
        yield " ".join(f"{value:#06x}," for value in row)
    yield "};"
    yield f"constexpr std::array<StoredBlocks, {len(ggml.TYPES)}> stored_blocks = {{{{"
    for type in ggml.TYPES:
        plain = ggml.quantize(type, weights)
        results = plain, ggml.quantize(type, weights, importance), ggml.dequantize(type, plain[:1])
        yield f"{{DataType::Gguf{type}, {', '.join(f'{zlib.crc32(result.tobytes()):#010x}' for result in results)}}},"
    yield "}};"
    yield "// clang-format on"


if __name__ == "__main__":
    print(*lines(), sep="\n")
