"""Weight formats against numpy, and patched models against LiteRT and Vela."""

import itertools
import os
from pathlib import Path
from typing import Any

import numpy as np
import operators as o
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from models import Operator, Tensor, constant, model_of, packed, small_network, unpacked, weights
from numpy.typing import NDArray
from support import REAL_MODELS, AdvisorTest, Json

Array = NDArray[Any]


def run_in_litert(model: Path) -> Array:
    interpreter = Interpreter(str(model), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    for entry in interpreter.get_input_details():
        values = np.random.default_rng(0).integers(-100, 100, entry["shape"])
        interpreter.set_tensor(entry["index"], values.astype(entry["dtype"]))
    interpreter.invoke()
    return np.asarray(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]))


def codes_of(model: Path, operator: int) -> Array:
    content = unpacked(model.read_bytes())
    tensor = content.subgraphs[0].tensors[content.subgraphs[0].operators[operator].inputs[1]]
    return np.frombuffer(content.buffers[tensor.buffer].data, np.int8).reshape(tensor.shape).astype(np.int64)


def real_values(tensor: Tensor, codes: Array | None = None) -> Array:
    values = np.asarray(tensor.data if codes is None else codes, np.float32) - np.float32(tensor.zero_point)
    shape = [-1 if axis == tensor.axis else 1 for axis in range(values.ndim)]
    return np.asarray(values * np.array(tensor.scales or [1], np.float32).reshape(shape))


def sqnr(original: Array, changed: Array) -> float:
    return float(10 * np.log10(np.sum(original.astype("f8") ** 2) / np.sum((changed.astype("f8") - original) ** 2)))


def requantized(groups: list[Array], bits: int) -> Array:
    """Each group by itself, symmetrically, with ties away from zero."""
    scales = [np.float32(np.abs(group).max().astype("f8") / (2 ** (bits - 1) - 1)) for group in groups]
    steps = [(group / scale).astype("f8") for group, scale in zip(groups, scales, strict=True)]
    return np.concatenate(
        [np.trunc(s + np.copysign(0.5, s)).astype("f4") * k for s, k in zip(steps, scales, strict=True)]
    )


class WeightFormatsTest(AdvisorTest):
    def formats(self, *operators: Operator) -> list[Json]:
        layers: list[Json] = self.report(self.save(model_of(operators)), "--weight-formats")["weight_formats"]
        return layers

    def test_errors_and_sizes(self) -> None:
        reals = np.random.default_rng(0).normal(size=(5, 45)) * np.arange(1, 6)[:, None]
        for operator, channel_axis in [
            (o.conv((1, 8, 8, 5), filters=3), 0),
            (o.depthwise((1, 8, 8, 3), (7, 7)), 3),
            (o.with_input(o.dense(45, 5), 1, dtype="float32", scales=(), data=reals.astype("f4")), 0),
            (o.with_input(o.dense(45, 5), 1, dtype="float16", scales=(), data=reals.astype("f2")), 0),
            (o.with_input(o.dense(45, 5), 1, dtype="uint8", zero_point=9, data=np.abs(reals * 9).astype("u1")), 0),
        ]:
            tensor = operator.inputs[1]
            assert tensor is not None
            rows = np.moveaxis(real_values(tensor), channel_axis, 0).reshape(tensor.shape[channel_axis], -1)
            blocks = [row[start : start + 32] for row in rows for start in range(0, len(row), 32)]
            groupings = {"tensor": [rows.ravel()], "channel": list(rows), "block": blocks}
            formats = self.formats(operator)[0]["formats"]
            for found, (bits, name) in zip(formats, itertools.product((8, 4), groupings), strict=True):
                with self.subTest(type=operator.type, dtype=tensor.dtype, bits=bits, name=name):
                    self.assertEqual((found["type"], found["granularity"]), (f"int{bits}", name))
                    self.assertEqual(found["packed_bytes"], -(-rows.size * bits // 8) + 4 * len(groupings[name]))
                    expected = requantized(groupings[name], bits)
                    self.assertAlmostEqual(found["max_error"], np.abs(expected.astype("f8") - rows.ravel()).max(), 12)
                    self.assertAlmostEqual(found["sqnr_db"], sqnr(rows.ravel(), expected), 6)

    def test_weights_behind_a_dequantize(self) -> None:
        widened, dense = Tensor([4, 16], "float32", ()), o.dense()
        dense.inputs = [dense.inputs[0], widened]
        layers = self.formats(Operator("DEQUANTIZE", [constant(np.eye(4, 16), "float16")], [widened]), dense)
        self.assertEqual([(layer["index"], layer["stored_type"]) for layer in layers], [(1, "FLOAT16")])

    def test_weights_that_are_not_finite(self) -> None:
        layers = self.formats(o.with_input(o.dense(), 1, dtype="float32", data=np.full((4, 16), np.nan, "f4")))
        self.assertIn("finite", layers[0]["formats"]["reason"])

    def test_there_is_a_total_only_of_layers_with_formats(self) -> None:
        unreadable = o.with_input(o.dense(), 1, dtype="int32", data=np.ones((4, 16), "i4"))
        self.assertNotIn("Total", self.advise(self.save(model_of([unreadable])), "--weight-formats").stdout)
        text = self.advise(self.save(model_of([unreadable, o.dense()])), "--weight-formats").stdout
        self.assertRegex(text, "Total +68 +68 +80 +80 +36 +48 +48\n")


class PatchTest(AdvisorTest):
    def setUp(self) -> None:
        super().setUp()
        self.model = self.save(model_of(small_network()))
        self.out = self.folder / "out.tflite"

    def test_pruning_takes_the_smallest(self) -> None:
        self.report(self.model, "--prune", 0.37, "--out", self.out)
        for operator in (0, 1, 3):
            before, after = codes_of(self.model, operator), codes_of(self.out, operator)
            self.assertEqual(np.sum(after == 0), np.ceil(0.37 * before.size))
            np.testing.assert_array_equal(after[after != 0], before[after != 0])
            self.assertLessEqual(np.abs(before[after == 0]).max(), np.abs(before[after != 0]).min())

    def test_pruning_goes_to_the_zero_point(self) -> None:
        model = self.save(model_of([o.with_input(o.dense(), 1, zero_point=20)]))
        self.report(model, "--prune", "--out", self.out)
        self.assertEqual(np.sum(codes_of(self.out, 0) == 20), 32)

    def test_clusters_are_the_best_there_are(self) -> None:
        codes = np.array([[-128, -90, -88, -40, 3, 7, 7, 7, 30, 31, 77, 127]])
        model = self.save(model_of([o.with_input(o.dense(12, 1), 1, data=codes.astype(np.int8))]))
        for clusters in (2, 3, 5):
            self.report(model, "--cluster", clusters, "--out", self.out)
            least = min(
                sum(np.sum((run - np.round(run.mean())) ** 2) for run in np.split(codes[0], cuts))
                for cuts in itertools.combinations(range(1, 12), clusters - 1)
            )
            self.assertEqual(len(np.unique(codes_of(self.out, 0))), clusters)
            self.assertEqual(np.sum((codes_of(self.out, 0) - codes) ** 2), least)

    def test_both_together(self) -> None:
        original = self.model.read_bytes()
        report = self.report(self.model, "--prune", "--cluster", "--out", self.out, vela=True)
        found = report["optimization"]
        self.assertEqual(self.model.read_bytes(), original)
        self.assertEqual((found["prune"], found["clusters"], found["accuracy"]), (0.5, 32, "not evaluated"))
        self.assertEqual(len(report["weight_formats"]), 3)

        expected = small_network()
        for layer, index in zip(found["layers"], (0, 1, 3), strict=True):
            tensor, codes = expected[index].inputs[1], codes_of(self.out, index)
            assert tensor is not None
            self.assertEqual((layer["zeros"], layer["distinct_codes"]), (codes.size // 2, 32))
            self.assertEqual((np.sum(codes == 0), len(np.unique(codes))), (codes.size // 2, 32))
            self.assertAlmostEqual(layer["sqnr_db"], sqnr(real_values(tensor), real_values(tensor, codes)), 6)
            tensor.data = codes.astype(np.int8)
        self.assertEqual(self.out.read_bytes(), packed(model_of(expected)))  # Nothing else has changed.
        self.assertEqual(run_in_litert(self.out).shape, (1, 10))

        before, after = (
            self.report(path, "--performance", vela=True)["performance"] for path in (self.model, self.out)
        )
        for key in ("cycles", "flash_bytes"):
            self.assertEqual((found[key]["original"], found[key]["optimized"]), (before[key], after[key]))
            self.assertAlmostEqual(found[key]["improvement"], 1 - after[key] / before[key])
            self.assertGreater(found[key]["improvement"], 0)

    def test_without_vela_the_gain_is_unavailable(self) -> None:
        gain = self.report(self.model, "--prune")["optimization"]["cycles"]
        self.assertEqual([figure["status"] for figure in gain.values()], ["unavailable"] * 3)
        self.assertIn("Accuracy was not evaluated", self.advise(self.model, "--prune").stdout)

    def test_a_wrong_quantized_dimension_is_repaired(self) -> None:
        operators = small_network()
        operators[1] = o.with_input(operators[1], 2, axis=3)
        wrong = self.save(model_of(operators), "wrong.tflite")
        self.assertRaisesRegex(ValueError, "quantized_dimension", run_in_litert, wrong)
        report = self.report(wrong, "--cluster", 256, "--out", self.out)
        self.assertIn("quantized_dimension", report["warnings"][0])
        np.testing.assert_array_equal(run_in_litert(self.out), run_in_litert(self.model))

    def test_shared_buffers(self) -> None:
        twice, also_added = weights([4, 16]), weights([4, 8])
        first, second, third = o.dense(), o.dense(), o.dense(8)
        for operator, tensor in [(first, twice), (second, twice), (third, also_added)]:
            operator.inputs = [operator.inputs[0], tensor]
        model = self.save(
            model_of([first, second, third, Operator("ADD", [Tensor([4, 8]), also_added], [Tensor([4, 8])])])
        )
        report = self.report(model, "--prune", "--out", self.out)
        self.assertEqual([(layer["index"], layer["zeros"]) for layer in report["optimization"]["layers"]], [(0, 32)])
        self.assertEqual(
            report["warnings"], ["the weights of operator 2 were not patched: their buffer has another use"]
        )
        np.testing.assert_array_equal(codes_of(self.out, 2), also_added.data)

    def test_the_input_is_never_overwritten(self) -> None:
        original = self.model.read_bytes()
        (self.folder / "soft").symlink_to(self.model)
        os.link(self.model, self.folder / "hard")
        for name in ("model.tflite", "soft", "hard", f"../{self.folder.name}/model.tflite"):
            self.assert_refused("never overwritten", self.model, "--prune", "--out", self.folder / name)
        self.assertEqual(self.model.read_bytes(), original)

    def test_real_models_run_in_litert(self) -> None:
        needs_custom_kernels = {"audio_preprocessor_int8", "keyword_scrambled_8bit"}
        for model in [self.model, *REAL_MODELS]:
            with self.subTest(model=model.name):
                report = self.report(model, "--prune", "--cluster", "--out", self.out)
                self.assertEqual([layer for layer in report["weight_formats"] if "reason" in layer["formats"]], [])
                self.assertEqual(self.report(self.out)["warnings"], [])
                if model.stem not in needs_custom_kernels:
                    self.assertTrue(np.isfinite(run_in_litert(self.out)).all())
