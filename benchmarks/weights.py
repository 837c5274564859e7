"""Times the weight formats beside the libraries that define them, from Python, on one thread. The two must agree."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, cast, get_args

import ggml
import ml_dtypes
import numpy as np
import qkern
import torch
from onnxruntime.capi._pybind_state import quantize_matmul_4bits
from samples import real_weights
from scaled_libraries import to_numpy, to_torch
from taking_turns import median_microseconds
from torchao.prototype.mx_formats.mx_tensor import to_mx
from torchao.prototype.mx_formats.nvfp4_tensor import nvfp4_quantize, per_tensor_amax_to_scale


class Workload(NamedTuple):
    name: str
    peer: str
    goal: float
    ours: Callable[[], Any]  # Each gives its codes, or its real values.
    theirs: Callable[[], Any]


def block_type(type: str) -> qkern.DataType:
    return cast(qkern.DataType, f"Gguf{type}")


def gguf_packing(name: str, type: str, goal: float, weights: Any, importance: Any = None) -> Workload:
    out = ggml.quantize(type, weights)
    ours = partial(qkern.quantize, weights, block_type(type), importance=importance, out=out.copy())
    return Workload(name, "ggml", goal, ours, partial(ggml.quantize, type, weights, importance, out))


def gguf_unpacking(name: str, type: str, goal: float, weights: Any) -> Workload:
    blocks = qkern.Tensor(ggml.quantize(type, weights), block_type(type))
    ours = partial(qkern.dequantize, blocks, out=np.empty_like(weights))
    return Workload(name, "ggml", goal, ours, partial(ggml.dequantize, type, blocks.data, np.empty_like(weights)))


def matmul_nbits_packing(weights: Any) -> Workload:
    n, k = weights.shape
    columns = np.ascontiguousarray(weights.T)  # Each takes the order that it is made for.
    arrays = np.zeros((n, k // 32, 16), np.uint8), np.zeros((n, k // 32), np.float32), np.zeros((n, k // 64), np.uint8)

    def theirs() -> Any:
        quantize_matmul_4bits(arrays[0], columns, arrays[1], arrays[2], 32, n, k, False)
        return arrays[0]

    return Workload(
        "pack_matmul_nbits", "ONNX Runtime", 20, lambda: qkern.pack(weights, "matmul_nbits", block_size=32).data, theirs
    )


def workloads() -> Iterator[Workload]:
    random = np.random.default_rng(0)
    weights = random.normal(0, 0.02, (256, 4096)).astype(np.float32)
    yield gguf_packing("pack_q8_0", "Q8_0", 20, weights)
    yield gguf_packing("pack_q4_0", "Q4_0", 10, weights)
    yield gguf_packing("pack_q4_k", "Q4_K", 10, weights)
    yield gguf_packing("pack_q4_k_importance", "Q4_K", 10, weights, random.random(4096, np.float32))
    yield gguf_packing("pack_q6_k", "Q6_K", 10, weights)
    yield gguf_packing("pack_iq4_nl", "IQ4_NL", 30, weights)
    yield gguf_unpacking("unpack_q4_k", "Q4_K", 1.2, weights)
    yield gguf_unpacking("unpack_q6_k", "Q6_K", 4, weights)

    bf16 = weights.astype(ml_dtypes.bfloat16)
    tensor = to_torch(bf16)
    yield Workload(
        "pack_mxfp4",
        "torchao",
        40,
        lambda: qkern.pack(bf16, "mxfp4").data,
        lambda: to_numpy(to_mx(tensor, torch.float4_e2m1fn_x2, 32)[1]),
    )
    yield Workload(
        "pack_nvfp4",
        "torchao",
        30,
        lambda: qkern.pack(bf16, "nvfp4").data,
        lambda: to_numpy(nvfp4_quantize(tensor, 16, per_tensor_amax_to_scale(tensor.abs().max()))[1]),
    )
    yield matmul_nbits_packing(weights)

    large = np.tile(bf16, (16, 1))
    out = qkern.quantize(large, "GgufQ4_0")
    source = np.ones((large.nbytes + out.nbytes) // 2, np.uint8)  # The same traffic.
    ours = partial(qkern.quantize, large, "GgufQ4_0", out=out)
    yield Workload("pack_q4_0_large", "memcpy", 0.5, ours, partial(np.copyto, source.copy(), source))


def print_workloads() -> None:
    print("| Workload | qkern, µs | Peer | Its µs | Ratio | Goal |\n|---|---|---|---|---|---|")
    for name, peer, goal, ours, theirs in workloads():
        if peer != "memcpy" and not np.array_equal(ours(), theirs()):
            raise SystemExit(f"{name}: the results differ")
        mine, its = median_microseconds(ours, theirs, rounds=7, repeats=3)
        print(f"| {name} | {mine:,.0f} | {peer} | {its:,.0f} | {its / mine:.2f} | {goal} |", flush=True)


def print_formats() -> None:
    """The error is over the real model's 30 down projections, whose rows suit every format."""
    layers = [real_weights(layer)[:512] for layer in range(30)]  # Whole tiles of 128 rows.
    reals = [layer.astype(np.float32) for layer in layers]
    print("| Format | Bits | Error | Writes, ns | Reads, ns |\n|---|---|---|---|---|")
    for format in get_args(qkern.WeightFormat):
        packed = [qkern.pack(layer, format) for layer in layers]
        errors = [np.linalg.norm(qkern.unpack(p) - x) / np.linalg.norm(x) for p, x in zip(packed, reals, strict=True)]
        calls = partial(qkern.pack, layers[0], format), partial(qkern.unpack, packed[0], out=np.empty_like(reals[0]))
        writes, reads = (1000 * taken / layers[0].size for taken in median_microseconds(*calls, rounds=5))
        bits = 8 * packed[0].nbytes / layers[0].size
        print(f"| `{format}` | {bits:.2f} | {np.mean(errors):.2%} | {writes:.2f} | {reads:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/weights", description=__doc__)
    parser.add_argument("--formats", action="store_true", help="give each format's size, error and speed instead")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    print(f"qkern on {qkern.selected_target()}\n")
    print_formats() if arguments.formats else print_workloads()


if __name__ == "__main__":
    main()
