"""A program that needs numpy alone. The python check runs it, and has mypy read it against the installed package."""

from typing import Any, assert_type

import numpy as np
import numpy.typing as npt
import qkern

x = np.array([0.25, 0.75, -100], np.float32)
codes = assert_type(qkern.quantize(x, "QAsymmS8", scale=0.5), npt.NDArray[Any])
assert codes.tolist() == [0, 2, -128]

out: npt.NDArray[np.float16] = np.empty(3, np.float16)
assert assert_type(qkern.dequantize(codes, scale=0.5, out=out), npt.NDArray[np.float16]) is out

chosen = qkern.choose_quantization_for_range(0, 255, "QAsymmU8")
plan = qkern.Pipeline(qkern.Pad(after=[1], fill=7), qkern.To("QAsymmU8", **chosen)).plan(x)
assert assert_type(plan(x), npt.NDArray[Any]).tolist() == [0, 1, 0, 7]

try:
    qkern.quantize(x, "QAsymmS8", scale=1, rounding="tflite")  # type: ignore[arg-type]  # mypy must object too.
except ValueError:
    pass
else:
    raise AssertionError("an unknown preset must be refused")

assert qkern.selected_target() != "reference", "the package has no vector code"
