"""Checks that the members of a `Resampling` cover the Resize of ONNX, and the two resizes of TFLite."""

import math
import warnings

import numpy as np
import pytest
import qkern
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from cases import random_extent, trials
from flatbuffers import Builder
from onnx import helper
from onnx.backend.test.case.node import collect_testcases
from targets import on_each_target, require

with warnings.catch_warnings(action="ignore"):
    ONNX_CASES = {case.name: case for case in collect_testcases("Resize")}

# Its ROI passes the image's edge, beyond which ONNX writes a constant.
REFUSED = {"test_resize_tf_crop_and_resize_extrapolation_value"}


def resize_as_onnx(node, inputs):
    """Turns a node's attributes and inputs into a `Resize`, as a runtime would."""
    attributes = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
    text = {name: value.decode() for name, value in attributes.items() if isinstance(value, bytes)}
    image = inputs["X"].transpose(0, 2, 3, 1)
    axes = [axis % 4 for axis in attributes.get("axes", range(4))]
    members = {}
    if "scales" in inputs:
        scales = dict(zip(axes, inputs["scales"].tolist(), strict=True))
        members = {"scale_y": scales[2], "scale_x": scales[3]}
    else:
        sizes = dict(zip(axes, inputs["sizes"].tolist(), strict=True))
        members = {"height": sizes[2], "width": sizes[3]}
        if policy := {"not_larger": min, "not_smaller": max}.get(text.get("keep_aspect_ratio_policy")):
            scale = policy(sizes[2] / image.shape[1], sizes[3] / image.shape[2])
            height, width = (math.floor(scale * extent + 0.5) for extent in image.shape[1:3])
            members = {"height": height, "width": width, "scale_y": scale, "scale_x": scale}
    if "roi" in inputs:
        starts, ends = (dict(zip(axes, half, strict=True)) for half in np.split(inputs["roi"], 2))
        members["roi"] = (starts[3], starts[2], ends[3], ends[2])
    switches = {name: bool(value) for name, value in attributes.items() if name in ("antialias", "exclude_outside")}
    rules = qkern.Resampling(
        "plain",
        coordinates=text.get("coordinate_transformation_mode"),
        nearest=text.get("nearest_mode"),
        antialias=switches.get("antialias"),
        excludes_outside=switches.get("exclude_outside"),
        cubic_a=attributes.get("cubic_coeff_a"),
    )
    interpolation = {"nearest": "nearest", "linear": "bilinear", "cubic": "bicubic"}[text.get("mode", "nearest")]
    results = on_each_target(qkern.resize, image, interpolation=interpolation, resampling=rules, **members)
    return {target: result.transpose(0, 3, 1, 2) for target, result in results.items()}


@pytest.mark.parametrize("name", ONNX_CASES)
def test_onnx_node(name):
    case = ONNX_CASES[name]
    ((values, (expected,)),) = case.data_sets
    (node,) = case.model.graph.node
    inputs = dict(zip([each for each in node.input if each], values, strict=True))
    if name in REFUSED:
        with pytest.raises(ValueError, match="roi must lie from 0 to 1"):
            resize_as_onnx(node, inputs)
    else:
        require(resize_as_onnx(node, inputs), expected, name, 1e-5)


def resize_in_litert(image, interpolation, height, width, coordinates):
    is_nearest = interpolation == "nearest"
    operator = schema.BuiltinOperator.RESIZE_NEAREST_NEIGHBOR if is_nearest else schema.BuiltinOperator.RESIZE_BILINEAR
    kind = "ResizeNearestNeighborOptions" if is_nearest else "ResizeBilinearOptions"
    options = getattr(schema, kind + "T")(
        alignCorners=coordinates == "align_corners", halfPixelCenters=coordinates == "half_pixel"
    )
    graph = schema.SubGraphT(
        tensors=[
            schema.TensorT(shape=list(image.shape), type=schema.TensorType.FLOAT32),
            schema.TensorT(shape=[2], type=schema.TensorType.INT32, buffer=1),
            schema.TensorT(shape=[1, height, width, image.shape[3]], type=schema.TensorType.FLOAT32),
        ],
        inputs=[0],
        outputs=[2],
        operators=[
            schema.OperatorT(
                inputs=[0, 1],
                outputs=[2],
                builtinOptionsType=getattr(schema.BuiltinOptions, kind),
                builtinOptions=options,
            )
        ],
    )
    model = schema.ModelT(
        version=3,
        operatorCodes=[schema.OperatorCodeT(deprecatedBuiltinCode=operator, builtinCode=operator, version=3)],
        subgraphs=[graph],
        buffers=[schema.BufferT(), schema.BufferT(data=np.array([height, width], np.int32).view(np.uint8))],
    )
    builder = Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    interpreter = Interpreter(
        model_content=bytes(builder.Output()), experimental_op_resolver_type=OpResolverType.BUILTIN_REF
    )
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, image)
    interpreter.invoke()
    return interpreter.get_tensor(2)


@pytest.mark.parametrize("coordinates", ["asymmetric", "align_corners", "half_pixel"])
@pytest.mark.parametrize("interpolation", ["nearest", "bilinear"])
def test_tflite(interpolation, coordinates):
    rules = qkern.Resampling("plain", coordinates=coordinates, nearest="tflite")
    for random in trials(200):
        *size, height, width = (random_extent(random, 100) for _ in range(4))
        image = random.random((1, *size, 2), np.float32)
        results = on_each_target(
            qkern.resize, image, width=width, height=height, interpolation=interpolation, resampling=rules
        )
        # LiteRT finds its positions in f32, which is off by up to 2^-17 here, along each axis.
        within = 0 if interpolation == "nearest" else 2**-15
        require(
            results, resize_in_litert(image, interpolation, height, width, coordinates), (size, height, width), within
        )
