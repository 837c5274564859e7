"""Classifies a photograph with an 8-bit .tflite model. qkern prepares the input and dequantizes the scores."""

import argparse
import ctypes
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from numpy.typing import NDArray
from PIL import Image, ImageOps

LIBRARY = Path(__file__).resolve().parents[2] / "build/litert/examples/litert/litert_steps.so"
RESOLVERS = {"default": OpResolverType.AUTO, "reference": OpResolverType.BUILTIN_REF}
MODES = {1: "L", 3: "RGB"}  # Pillow's name for each number of channels.


class Parameters(ctypes.Structure):
    _fields_ = (("scale", ctypes.c_float), ("zero_point", ctypes.c_int32))


class Tensor:
    """Lends an array to C, as a DLManagedTensor*, for as long as this object lives."""

    def __init__(self, array: NDArray[Any]) -> None:
        self.capsule = array.__dlpack__()
        signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        pointer_in = signature(("PyCapsule_GetPointer", ctypes.pythonapi))
        self._as_parameter_ = ctypes.c_void_p(pointer_in(self.capsule, b"dltensor"))


def call(name: str, *arguments: object) -> None:
    """Calls a function of steps.cpp, and raises its refusal."""
    function = ctypes.CDLL(str(LIBRARY))[name]
    function.restype = ctypes.c_char_p
    if refusal := function(*arguments):
        raise ValueError(refusal.decode())


def per_channel(flag: str, values: list[float], channels: int) -> ctypes.Array[ctypes.c_float]:
    if len(values) not in (1, channels):
        raise ValueError(f"{flag} has {len(values)} values, but the model's input has {channels} channel(s)")
    return (ctypes.c_float * channels)(*values * (channels // len(values)))


def read_pixels(path: str, channels: int) -> NDArray[np.uint8]:
    """Returns the image as 8-bit NHWC, turned upright."""
    with Image.open(path) as stored:
        image = ImageOps.exif_transpose(stored)
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey at 255.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.array(image.convert(MODES[channels])).reshape(1, image.height, image.width, channels)


def classify(options: argparse.Namespace) -> tuple[NDArray[Any], NDArray[np.float32]]:
    """Returns the model's input and its scores."""
    model = Interpreter(model_path=options.model, experimental_op_resolver_type=RESOLVERS[options.kernels])
    model.allocate_tensors()
    source, result = model.get_input_details()[0], model.get_output_details()[0]
    shape = source["shape"].tolist()
    if source["dtype"] not in (np.int8, np.uint8) or len(shape) != 4 or shape[0] != 1 or shape[3] not in MODES:
        found = f"{np.dtype(source['dtype'])} {shape}"
        raise ValueError(f"the model's input must be int8 or uint8 [1, H, W, 1 or 3], but is {found}")
    if result["quantization"][0] == 0:
        raise ValueError("the model's output must be quantized")

    pixels = read_pixels(options.image, shape[3])

    # These are views of LiteRT's own memory. It refuses to run while one is alive, so they stay temporaries.
    model_input, model_output = model.tensor(source["index"]), model.tensor(result["index"])
    call(
        "prepare_input",
        Tensor(pixels),
        Tensor(model_input()),
        Parameters(*source["quantization"]),
        per_channel("--mean", options.mean, shape[3]),
        per_channel("--std", options.std, shape[3]),
        ctypes.c_bool(options.kernels == "reference"),
    )
    prepared = model_input().copy()  # For --out. The run may overwrite it.
    model.invoke()
    scores = np.empty(model_output().shape, np.float32)
    call("read_scores", Tensor(model_output()), Parameters(*result["quantization"]), Tensor(scores))
    return prepared, scores


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def main() -> int:
    parser = argparse.ArgumentParser(prog="examples/litert/run", description=__doc__)
    parser.add_argument("model", help="a .tflite file whose input is an int8 or uint8 image")
    parser.add_argument("image", help="a photograph, of which the centre is used")
    parser.add_argument("--mean", type=numbers, default=[0.0], metavar="a[,b,c]", help="of the 0..255 pixels (0)")
    parser.add_argument("--std", type=numbers, default=[1.0], metavar="a[,b,c]", help="their standard deviation (1)")
    parser.add_argument("--kernels", choices=RESOLVERS, default="default", help="LiteRT's, which pick qkern's rounding")
    parser.add_argument("--out", metavar="FILE.npz", help="save the arrays `input` and `scores`")
    options = parser.parse_args()
    try:
        prepared, scores = classify(options)
        if options.out:
            out = Path(options.out.removesuffix(".npz") + ".npz")  # As numpy would name it.
            if out.exists() and (out.samefile(options.image) or out.samefile(options.model)):
                raise ValueError("--out would overwrite an input")
            np.savez(out, input=prepared, scores=scores)
    except (OSError, RuntimeError, ValueError, Image.DecompressionBombError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    for label in np.argsort(-scores.ravel(), kind="stable")[:3]:
        print(f"class {label}: {scores.flat[label]:.4f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
