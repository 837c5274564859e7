"""Calls bridge.cpp with numpy's arrays. Each function yields the result of every target that can run here."""

import ctypes
from pathlib import Path

import numpy as np

LIBRARY = ctypes.CDLL(str(Path(__file__).resolve().parents[2] / "build/images/tests/images/image_bridge.so"))
LIBRARY.has_target.restype = ctypes.c_bool
TARGETS = [
    name for name in (b"reference", b"sse2", b"avx2", b"avx512", b"neon", b"portable") if LIBRARY.has_target(name)
]

# Each list is in the order of its enum.
INTERPOLATIONS = ["bilinear", "nearest", "bicubic", "lanczos", "area"]
COORDINATES = [
    "half_pixel",
    "pytorch_half_pixel",
    "half_pixel_symmetric",
    "align_corners",
    "asymmetric",
    "tf_crop_and_resize",
]
NEAREST_RULES = [
    "pillow",
    "opencv",
    "torch",
    "torch_exact",
    "tflite",
    "floor",
    "ceil",
    "round_prefer_floor",
    "round_prefer_ceil",
]
YUV_FORMATS = ["NV12", "NV21", "I420", "YV12", "YUYV", "UYVY"]
TYPES = {"uint8": b"QAsymmU8", "uint16": b"QAsymmU16", "float32": b"Float32"}

INTEGERS = (
    "interpolation width height shortest_edge longest_edge has_alpha coordinates nearest antialias excludes_outside"
)


class Array(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_char_p),
        ("rank", ctypes.c_int64),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
    )


class Settings(ctypes.Structure):
    _fields_ = (
        ("target", ctypes.c_char_p),
        ("preset", ctypes.c_char_p),
        *((name, ctypes.c_int64) for name in INTEGERS.split()),
        *((name, ctypes.c_double) for name in ("cubic_a", "scale_x", "scale_y")),
        ("roi", ctypes.c_float * 4),
    )


def lent(array):
    assert array.flags.c_contiguous
    return ctypes.byref(
        Array(array.ctypes.data, TYPES[array.dtype.name], array.ndim, (ctypes.c_int64 * array.ndim)(*array.shape))
    )


def call(name, *arguments):
    function = LIBRARY[name]
    function.restype = ctypes.c_char_p
    if refusal := function(*arguments):
        raise ValueError(refusal.decode())


def run(kernel, image, shape, *arguments):
    for target in TARGETS:
        out = np.empty(shape, image.dtype)
        call(f"call_{kernel}", lent(image), lent(out), target, *arguments)
        yield out


def resize(image, preset, interpolation, coordinates=None, nearest=None, roi=(0, 0, 1, 1), **members):
    settings = Settings(
        preset=preset.encode(),
        interpolation=INTERPOLATIONS.index(interpolation),
        coordinates=COORDINATES.index(coordinates) if coordinates else -1,
        nearest=NEAREST_RULES.index(nearest) if nearest else -1,
        roi=(ctypes.c_float * 4)(*roi),
        **{"antialias": -1, "excludes_outside": -1, "cubic_a": 1} | members,
    )
    shape = (ctypes.c_int64 * image.ndim)()
    call("resized_shape", lent(image), ctypes.byref(settings), shape)
    for settings.target in TARGETS:
        out = np.empty(tuple(shape), image.dtype)
        call("call_resize", lent(image), lent(out), ctypes.byref(settings))
        yield out


def require(results, expected, case, within=0):
    for target, result in zip(TARGETS, results, strict=True):
        assert result.shape == expected.shape, (case, target)
        assert np.abs(result.astype(np.float64) - expected).max() <= within, (case, target)
