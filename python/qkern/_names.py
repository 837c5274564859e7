"""The strings that stand for types, presets and enums. The extension checks them; these let a type checker do so."""

from typing import Literal, TypeAlias

DataType: TypeAlias = Literal[
    "Float32",
    "Float16",
    "BFloat16",
    "QAsymmU8",
    "QAsymmS8",
    "QSymmS8",
    "QSymmS16",
    "QAsymmS16",
    "Signed32",
    "Boolean",
    "QAsymmU16",
    "QAsymmU4",
    "QAsymmS4",
    "QAsymmU2",
    "QAsymmS2",
    "Float8E4M3FN",
    "Float8E4M3FNUZ",
    "Float8E5M2",
    "Float8E5M2FNUZ",
    "Float4E2M1",
    "Float8E8M0",
    "GgufQ4_0",
    "GgufQ4_1",
    "GgufQ5_0",
    "GgufQ5_1",
    "GgufQ8_0",
    "GgufQ2_K",
    "GgufQ3_K",
    "GgufQ4_K",
    "GgufQ5_K",
    "GgufQ6_K",
    "GgufIQ4_NL",
    "GgufIQ4_XS",
    "GgufMXFP4",
]
"""How a tensor stores its elements."""

WeightFormat: TypeAlias = Literal[
    "gguf_q4_0",
    "gguf_q4_1",
    "gguf_q5_0",
    "gguf_q5_1",
    "gguf_q8_0",
    "gguf_q2_k",
    "gguf_q3_k",
    "gguf_q4_k",
    "gguf_q5_k",
    "gguf_q6_k",
    "gguf_iq4_nl",
    "gguf_iq4_xs",
    "gguf_mxfp4",
    "mxfp8_e4m3",
    "mxfp8_e5m2",
    "mxfp4",
    "nvfp4",
    "fp8_per_row",
    "fp8_block",
    "int8_per_row",
    "matmul_nbits",
    "nf4",
]
"""A format that runtimes load weights in."""

Rounding: TypeAlias = Literal["onnx", "tflite_reference", "armnn", "pytorch", "xnnpack"]
"""The runtime whose rule turns real values into codes."""

Calibration: TypeAlias = Literal["onnx", "onnx_static", "tflite", "armnn", "pytorch_dynamic", "pytorch_observer"]
"""The tool whose rule chooses a scale and a zero point."""

Interpolation: TypeAlias = Literal["bilinear", "nearest", "bicubic", "lanczos", "area"]
"""The filter with which a resize makes a pixel."""

Rescaling: TypeAlias = Literal["through_float", "fixed_point_double", "fixed_point_single", "xnnpack"]
MxScaleMode: TypeAlias = Literal["floor", "rceil"]
Relation: TypeAlias = Literal["below", "at_most", "equal", "at_least", "above"]
PadMode: TypeAlias = Literal["constant", "reflect", "symmetric", "edge", "wrap"]
L2Preset: TypeAlias = Literal["onnx", "pytorch", "tflite", "armnn", "compute_library"]
LrnPreset: TypeAlias = Literal["onnx", "pytorch", "armnn", "compute_library", "tensorflow"]
LrnRegion: TypeAlias = Literal["cross_map", "in_map_1d", "in_map_2d"]
ResamplingPreset: TypeAlias = Literal["pillow", "torchvision", "opencv", "plain"]
ResizeArithmetic: TypeAlias = Literal["pillow", "torchvision", "opencv", "float"]
CoordinateMode: TypeAlias = Literal[
    "half_pixel", "pytorch_half_pixel", "half_pixel_symmetric", "align_corners", "asymmetric", "tf_crop_and_resize"
]
NearestRule: TypeAlias = Literal[
    "pillow", "opencv", "torch", "torch_exact", "tflite", "floor", "ceil", "round_prefer_floor", "round_prefer_ceil"
]
CenterRounding: TypeAlias = Literal["torchvision", "transformers", "transformers_pil"]
EdgeRounding: TypeAlias = Literal["torchvision", "transformers"]
ProcessorBackend: TypeAlias = Literal["torchvision", "pil"]
ChannelOrder: TypeAlias = Literal["channels_first", "channels_last"]
TensorKind: TypeAlias = Literal["np", "pt"]
YuvFormat: TypeAlias = Literal["nv12", "nv21", "i420", "yv12", "yuyv", "uyvy", "p010"]
YuvMatrix: TypeAlias = Literal[
    "bt601_limited", "bt601_full", "bt709_limited", "bt709_full", "bt2020_limited", "bt2020_full"
]
