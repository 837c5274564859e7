"""The newer parts of the format: external buffers, blockwise quantization and further tensor types."""

import os
from typing import Any

import numpy as np
import operators as o
from ai_edge_litert import schema_py_generated as schema
from models import blockwise_model, constant, model_of, table, with_external_weights
from support import AdvisorTest, Json


class ExternalBufferTest(AdvisorTest):
    def setUp(self) -> None:
        super().setUp()
        self.outside = self.folder
        self.folder /= "model"
        (self.folder / "below").mkdir(parents=True)

    def model_with(self, name: str = "weights.bin") -> Any:
        model = model_of([o.dense(16, 4), o.conv()])
        content = with_external_weights(model, name)
        for folder in (self.outside, self.folder, self.folder / "below"):
            (folder / "weights.bin").write_bytes(content)
        return model

    def test_the_weights_are_read(self) -> None:
        words = ["--performance", "--weight-formats"]
        inside = self.report(self.save(model_of([o.dense(16, 4), o.conv()])), *words)
        (self.folder / "link").symlink_to("below/weights.bin")
        for name in ("weights.bin", "./below/weights.bin", "link"):
            report = self.report(self.save(self.model_with(name)), *words)
            self.assertEqual(report["performance"]["weight_bytes"], 64 + 16 + 144 + 16)
            self.assertEqual(report["weight_formats"], inside["weight_formats"])

    def test_vela_would_compile_it_without_them(self) -> None:
        model = self.model_with()
        del model.subgraphs[0].operators[1], model.subgraphs[0].outputs[1]
        path = self.save(model)
        self.assertEqual(self.left_on_cpu(path), [])
        report = self.report(path, "--performance", "--require-npu", status=1, vela=True)
        self.assertIn("in an external file", report["operators"][0]["reasons"][0])
        self.assertIn("external files", report["performance"]["cycles"]["reason"])

    def test_only_the_models_own_folder_is_read(self) -> None:
        (self.folder / "link").symlink_to(self.outside / "weights.bin")
        (self.folder / "up").symlink_to(self.outside)
        os.mkfifo(self.folder / "pipe")
        for name, cause in [
            ("../weights.bin", "within the model's folder"),
            ("below/../../weights.bin", "within the model's folder"),
            (str(self.outside / "weights.bin"), "within the model's folder"),
            ("weights.bin\0", "weights.bin"),
            ("link", "leads out of the model's folder"),
            ("up/weights.bin", "leads out of the model's folder"),
            ("absent.bin", "'absent.bin': it cannot be read: No such file"),
            ("pipe", "not a regular file"),
            ("", "not a regular file"),
        ]:
            with self.subTest(name=name):
                self.assert_refused(cause, self.save(self.model_with(name)))

    def test_faults(self) -> None:
        for field, value, cause in [
            ("offset", 2**64 - 1, f"it has 214 bytes, but the model needs 144 from offset {2**64 - 1}"),
            ("length", 145, "it has 214 bytes, but the model needs 145 from offset 70"),
            ("length", 143, "needs 144 bytes, but its buffer has 143"),
            ("offset", 60, "overlaps the external buffer"),
            ("group", 2, "external file 2, but there are 2"),
            ("id", 7, "external buffer with id 2147483649, but there is none"),
            ("id", 2**31, "same id"),
        ]:
            with self.subTest(cause=cause):
                model = self.model_with()
                setattr(model.externalBuffers[1], field, value)
                self.assert_refused(cause, self.save(model))
        path = self.save(self.model_with())
        os.truncate(self.folder / "weights.bin", 2**30)
        self.assert_refused("over the limit of 1 GiB", path)

    def test_packed_weights_are_counted_but_not_decoded(self) -> None:
        model = self.model_with()
        model.externalBuffers[0].packing, model.externalBuffers[0].length = "tiled", 50
        layer = self.report(self.save(model), "--weight-formats")["weight_formats"][0]
        self.assertEqual((layer["stored_bytes"], layer["formats"]["status"]), (50 + 4, "unavailable"))

    def test_they_are_never_changed(self) -> None:
        path, file = self.save(self.model_with()), self.folder / "weights.bin"
        content = file.read_bytes()
        self.assertIn("they are in an external file", self.report(path, "--prune")["warnings"][0])
        self.assert_refused("never overwritten", path, "--prune", "--out", file)
        self.assertEqual(file.read_bytes(), content)


class QuantizationDetailsTest(AdvisorTest):
    random = np.random.default_rng(0)
    codes = random.integers(-8, 8, (6, 80))
    scales = random.uniform(0.5, 2, (6, 3)).astype(np.float16)

    def formats(self, model: Any) -> Json:
        layer: Json = self.report(self.save(model), "--weight-formats")["weight_formats"][0]
        return layer

    def test_blocks_have_the_values_of_their_own_scales(self) -> None:
        zero_points = self.random.integers(-3, 4, (3, 5)).astype(np.int32)
        cases: list[Any] = [
            (self.scales, None, (1, 32), {"blockSize": 32}),
            (self.random.uniform(0.5, 2, (3, 5)).astype("f4"), zero_points, (2, 16), {"blockShape": [2, 16]}),
        ]
        for scales, zeros, block, fields in cases:
            each_scale, each_zero = (
                np.kron(values, np.ones(block))[:, :80] for values in (scales, 0 * scales if zeros is None else zeros)
            )
            reals = constant((self.codes - each_zero) * each_scale, "float32")
            found = self.formats(blockwise_model(self.codes, scales, zeros, **fields))
            self.assertEqual(
                found["formats"], self.formats(model_of([o.with_operand(o.dense(80, 6), 1, reals)]))["formats"]
            )
            self.assertEqual(found["stored_bytes"], 240 + scales.nbytes + (0 if zeros is None else zeros.nbytes))

    def test_blockwise_weights_are_quantized(self) -> None:
        model = blockwise_model(self.codes, self.scales, None, blockSize=32)
        report = self.report(self.save(model), "--performance")
        reasons = "\n".join(report["operators"][0]["reasons"])
        self.assertIn("the weight tensor is quantized in blocks of [1, 32]", reasons)
        self.assertNotIn("not quantized", reasons)
        self.assertEqual(report["performance"]["weight_bytes"], 240 + 36)

        quantization = model.subgraphs[0].tensors[1].quantization
        quantization.detailsType = schema.QuantizationDetails.MultiAxisQuantization
        quantization.details = table("MultiAxisQuantization", scales=3, zeroPoints=-1, quantizedDimensions=[0, 1])
        self.assertIn(
            "quantized along several axes", "\n".join(self.report(self.save(model))["operators"][0]["reasons"])
        )
        self.assertEqual(self.formats(model)["formats"]["status"], "unavailable")

    def test_faults(self) -> None:
        def model(**block: Any) -> Any:
            return blockwise_model(self.codes, self.scales, None, **block)

        self.assertRegex(self.formats(model(blockSize=16))["formats"]["reason"], r"30 blocks .* FLOAT16 \[6, 3\]")
        self.assert_refused(r"corrupt.*blocks have the shape \[1, 0\]", self.save(model(blockSize=0)))
        self.assert_refused("corrupt.*blocks have 3 axes", self.save(model(blockShape=[1, 1, 32])))
        lost = model(blockSize=32)
        lost.subgraphs[0].tensors[1].quantization.details.scales = 4
        self.assert_refused("corrupt.*tensor 4, but there are 4", self.save(lost))


class TensorTypeTest(AdvisorTest):
    def test_each_type_of_the_schema_has_its_name(self) -> None:
        for name, code in vars(schema.TensorType).items():
            if name.isupper():
                model = model_of([o.dense(16, 4)])
                model.subgraphs[0].tensors[1].type, model.buffers[1].data = code, np.zeros(1024, np.uint8)
                self.assertEqual(
                    self.report(self.save(model), "--weight-formats")["weight_formats"][0]["stored_type"], name
                )

    def test_a_newer_type_is_not_corrupt(self) -> None:
        model = model_of([o.dense(16, 4), o.conv()])
        model.subgraphs[0].tensors[1].type = 99
        report = self.report(self.save(model), "--performance", "--prune")
        self.assertEqual([entry["placement"] for entry in report["operators"]], ["unchecked", "npu"])
        self.assertIn("type with code 99 is newer", report["warnings"][0])
        self.assertEqual(report["performance"]["layers"][0]["weight_bytes"], 64 + 16)
