"""The parameters that LiteRT's converter chooses, read from the models that it quantizes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert._pywrap_tensorflow_lite_calibration_wrapper import CalibrationWrapper
from cases import DTYPES, Array, Case
from choices import Form, choices
from from_litert import REFERENCE_RULE, Tensor, one_operator_model


def quantized_graph(model: bytes, x: Array, dtype: str) -> Any:
    """Calibrates the model on its input `x`, and quantizes it to take and give `dtype`."""
    # There are no u8 activations: the converter puts a conversion at each end of an i8 model.
    activations, bias = (np.int16, np.int64) if dtype == "i16" else (np.int8, np.int32)
    ends, activations_type, bias_type = (np.dtype(each).num for each in [DTYPES[dtype], activations, bias])
    allow_float = disable_per_channel = False
    converter = CalibrationWrapper(model, [], [])
    converter.Prepare()
    converter.FeedTensor([x])
    result = converter.QuantizeModel(
        ends, ends, allow_float, activations_type, bias_type, disable_per_channel, disable_per_channel
    )
    return schema.Model.GetRootAs(result).Subgraphs(0)


def parameters_of(tensor: Any, dtype: str) -> tuple[float, int]:
    if tensor.Type() != getattr(schema.TensorType, np.dtype(DTYPES[dtype]).name.upper()):
        raise ValueError(f"the converter did not make the tensor {dtype}")
    return tensor.Quantization().Scale(0), tensor.Quantization().ZeroPoint(0)


def activation(ends: Array, dtype: str, _: Form) -> tuple[float, int]:
    model = one_operator_model("RESHAPE", [Tensor(ends), Tensor(np.array([2], np.int32)), Tensor(ends)], None)
    graph = quantized_graph(model, ends, dtype)
    return parameters_of(graph.Tensors(graph.Inputs(0)), dtype)


def weight(ends: Array, dtype: str, _: Form) -> tuple[float, int]:
    """The first of two channels. The layer has no bias, for which the converter could raise the scale."""
    x, weights = np.zeros((1, 2), np.float32), np.array([ends, [-1, 1]], np.float32)
    operands = [Tensor(x), Tensor(weights), Tensor(x)]
    model = one_operator_model("FULLY_CONNECTED", operands, schema.FullyConnectedOptionsT())
    return parameters_of(quantized_graph(model, x, dtype).Tensors(1), dtype)


def cases() -> Iterator[Case]:
    yield from choices("litert/activation", REFERENCE_RULE, activation, Form(), ["i8", "u8"])
    yield from choices("litert/activation", REFERENCE_RULE, activation, Form(symmetric=True), ["i16"])
    yield from choices("litert/weight", REFERENCE_RULE, weight, Form(symmetric=True, narrow=True), ["i8"])
