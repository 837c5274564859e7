"""Quantized tensor and image kernels: the exact bytes your runtime would produce, at memory speed.

A kernel reads a numpy array, a DLPack tensor, a PIL image or a `Tensor`, and returns a new numpy array. With `out=` it
writes there instead, and returns that. It releases the GIL, and uses up to `threads=` threads. A refusal is a
`ValueError` that names the cause, and nothing has then been written.
"""

from . import _core, testing
from ._calibration import choose_quantization, choose_quantization_for_range, dynamic_quantize
from ._comparison import Comparison, compare, explain_rounding
from ._conversions import Requantize, To, cast, codes_where, dequantize, quantize, requantize, to_fixed_point
from ._frames import YuvFrame, YuvToRgb, yuv_to_rgb
from ._framing import CenterCrop, Crop, Orient, PadToMultiple, center_crop, crop, orient, pad_to_multiple
from ._geometry import LetterboxGeometry, PointMap
from ._movements import Pad, Permute, Reshape, SelectChannels, pad, permute, reshape, select_channels
from ._names import Calibration, DataType, Interpolation, Rounding, WeightFormat
from ._normalizations import (
    BatchNorm,
    GroupNorm,
    InstanceNorm,
    L1Norm,
    L2Norm,
    LayerNorm,
    LocalResponseNorm,
    RmsNorm,
    Softmax,
    Standardize,
    batch_norm,
    group_norm,
    instance_norm,
    l1_norm,
    l2_norm,
    layer_norm,
    layer_norm_with_statistics,
    local_response_norm,
    rms_norm,
    softmax,
    standardize,
)
from ._pipeline import Pipeline, Plan
from ._processor import ImageProcessor
from ._quantization import Quantization
from ._resizing import Letterbox, Regions, Resampling, Resize, Warp, extract_regions, letterbox, resize, warp
from ._stages import Stage
from ._targets import available_targets, selected_target, use_target
from ._tensor import Tensor, as_image
from ._weights import Packed, pack, unpack

__version__: str = _core.version

__all__ = [
    "BatchNorm",
    "Calibration",
    "CenterCrop",
    "Comparison",
    "Crop",
    "DataType",
    "GroupNorm",
    "ImageProcessor",
    "InstanceNorm",
    "Interpolation",
    "L1Norm",
    "L2Norm",
    "LayerNorm",
    "Letterbox",
    "LetterboxGeometry",
    "LocalResponseNorm",
    "Orient",
    "Packed",
    "Pad",
    "PadToMultiple",
    "Permute",
    "Pipeline",
    "Plan",
    "PointMap",
    "Quantization",
    "Regions",
    "Requantize",
    "Resampling",
    "Reshape",
    "Resize",
    "RmsNorm",
    "Rounding",
    "SelectChannels",
    "Softmax",
    "Stage",
    "Standardize",
    "Tensor",
    "To",
    "Warp",
    "WeightFormat",
    "YuvFrame",
    "YuvToRgb",
    "as_image",
    "available_targets",
    "batch_norm",
    "cast",
    "center_crop",
    "choose_quantization",
    "choose_quantization_for_range",
    "codes_where",
    "compare",
    "crop",
    "dequantize",
    "dynamic_quantize",
    "explain_rounding",
    "extract_regions",
    "group_norm",
    "instance_norm",
    "l1_norm",
    "l2_norm",
    "layer_norm",
    "layer_norm_with_statistics",
    "letterbox",
    "local_response_norm",
    "orient",
    "pack",
    "pad",
    "pad_to_multiple",
    "permute",
    "quantize",
    "requantize",
    "reshape",
    "resize",
    "rms_norm",
    "select_channels",
    "selected_target",
    "softmax",
    "standardize",
    "testing",
    "to_fixed_point",
    "unpack",
    "use_target",
    "warp",
    "yuv_to_rgb",
]
