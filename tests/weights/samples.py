"""Weights to test with: a real model's, and rows that are hard to quantize."""

import functools

import huggingface_hub
import ml_dtypes
import numpy as np
import safetensors

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@functools.cache
def real_weights(layer=11):
    """A [576, 1536] matrix of bf16, which hits ties far more often than f32 does."""
    with safetensors.safe_open(huggingface_hub.hf_hub_download(MODEL, "model.safetensors"), "numpy") as file:
        weights = file.get_tensor(f"model.layers.{layer}.mlp.down_proj.weight")
    assert weights.dtype == ml_dtypes.bfloat16
    return weights


def hard_weights(row_length, seed=0):
    """Rows of finite f32, each of one hard kind, at magnitudes from the subnormals to the largest floats."""
    random = np.random.default_rng(seed)

    def normal():
        return random.standard_normal(row_length)

    def few(share):
        return random.random(row_length) < share

    def in_runs(values):
        return np.repeat(values, 16)[:row_length]

    kinds = [
        normal,
        lambda: np.abs(normal()),
        lambda: -np.abs(normal()),
        lambda: np.full(row_length, normal()[0]),
        lambda: in_runs(normal()),
        lambda: 5 + normal() / 1000,
        lambda: np.sign(normal()),  # The peak comes with both signs.
        lambda: random.integers(-16, 17, row_length) / 16,  # Ties.
        lambda: normal() * few(0.05),  # Zeros of both signs.
        lambda: normal() * np.where(few(0.01), 1e4, 1),  # Outliers.
        lambda: normal() * in_runs(10.0 ** random.integers(-6, 1, row_length) * few(0.8)),
        lambda: np.sign(normal()) * (1 - in_runs(random.integers(0, 64, row_length)) * 2.0**-24),  # Just under 2^k.
    ]
    exponents = [
        -149,
        -140,
        -130,
        -126,
        -120,
        -100,
        -64,
        -50,
        -40,
        -26,
        -20,
        -14,
        -6,
        0,
        4,
        12,
        20,
        30,
        50,
        64,
        100,
        127,
    ]
    largest = np.finfo(np.float32).max
    rows = [np.clip(kind() * 2.0**exponent, -largest, largest) for exponent in exponents for kind in kinds]
    zeros = [np.zeros(row_length), -np.zeros(row_length), np.where(few(0.5), 0.0, -0.0)]
    return np.array(zeros + rows, np.float32)
