"""The forms of file that must be read, those that must be refused, and the command's own contract."""

import os
import re
import struct
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import operators as o
from models import OPERATOR_NAMES, Operator, Tensor, model_of, packed, small_network, table, with_outside_buffers
from support import EFFORT, AdvisorTest


def changed(path: str, value: Any) -> Any:
    """The small network, with the attribute at a path such as subgraphs.0.name set."""
    model = part = model_of(small_network())
    *steps, last = path.split(".")
    for step in steps:
        part = part[int(step)] if step.isdigit() else getattr(part, step)
    assert hasattr(part, last), path
    setattr(part, last, value)
    return model


class OrdinaryFormsTest(AdvisorTest):
    def test_every_operator_has_its_name_by_either_code(self) -> None:
        model = model_of([o.unary(name) for name in OPERATOR_NAMES.values()] + [o.unary("ABS")])
        model.operatorCodes[-1].builtinCode = 5000
        for code in model.operatorCodes:
            if code.builtinCode < 127:
                code.builtinCode = 0
        entries = self.report(self.save(model))["operators"]
        self.assertEqual([entry["type"] for entry in entries], [*OPERATOR_NAMES.values(), "BUILTIN_5000"])
        self.assertEqual(entries[-1]["placement"], "unchecked")

    def test_misaligned_buffers_after_the_tables(self) -> None:
        operators = [*small_network(), o.with_input(o.dense(), 1, dtype="float32", data=np.arange(64, dtype="f4"))]
        words = ["--performance", "--cluster", 8]
        inside = self.report(self.save(model_of(operators)), *words)
        self.assertEqual(self.report(self.save(with_outside_buffers(model_of(operators))), *words), inside)

    def test_absent_parts(self) -> None:
        state = Tensor([1, 4], is_variable=True, name=b"")
        model = model_of(
            [Operator("SVDF", [Tensor([1, 4], signature=[-1, 4]), None, state], [Tensor([1, 4], name=b"")])]
        )
        model.subgraphs[0].tensors[0].quantization = None
        model.subgraphs.append(table("SubGraph"))
        report = self.report(self.save(model), "--performance", "--prune")
        self.assertEqual(
            [(e["type"], e["name"], e["macs_counted"]) for e in report["operators"]], [("SVDF", "", False)]
        )
        self.assertEqual(report["performance"]["peak_activation_bytes"], 12)

    def test_float_activations_with_int8_weights(self) -> None:
        report = self.report(self.save(model_of([o.with_activations(o.dense(), dtype="float32", scales=())])))
        self.assertEqual((report["operators"][0]["placement"], report["operators"][0]["macs"]), ("cpu", 64))
        self.assertIn("floats", [advice["kind"] for advice in report["advice"]])

    def test_names_stay_text(self) -> None:
        hostile = 'a"b\\,\n]]>\x1b[2J\x07\x7f\x9b\u202e$(id)%s é猫\0'
        operators = [
            o.with_output(o.conv(), name=hostile.encode()),
            replace(o.with_output(o.unary("CUSTOM"), name=b"\xff\xc0\xaf\xe7\x8c"), custom_code=b"\x1b]0;x\x07"),
        ]
        model = self.save(model_of(operators), "-$(id) \x1b'.tflite")
        report = self.report(model, "--performance", "--fit", vela=True)
        self.assertEqual(report["operators"][0]["name"], hostile)
        self.assertEqual(set(report["operators"][1]["name"]), {"\ufffd"})
        self.assertGreater(report["performance"]["layers"][0]["cycles"], 0)

        text = self.advise(model, "--details", "--fit", vela=True).stdout
        text += self.advise(model.with_suffix(".absent"), status=2).stderr
        self.assertTrue(text.replace("\n", "").isprintable())
        self.assertIn(r'a"b\,\x0a]]>\x1b[2J', text)
        self.assertIn(
            "é猫", self.advise(self.save(model_of([o.with_output(o.conv(), name="é猫".encode())])), "--details").stdout
        )


class BadInputTest(AdvisorTest):
    def test_other_files(self) -> None:
        self.assert_refused("No such file", self.folder / "absent.tflite")
        self.assert_refused("not a regular file", self.folder)
        os.mkfifo(self.folder / "pipe")
        self.assert_refused("not a regular file", self.folder / "pipe")
        self.assert_refused("empty", self.save(b""))
        self.assert_refused("not a TFLite model", self.save(b"\x89PNG\r\n\x1a\n" + bytes(100)))
        os.truncate(self.save(model_of(small_network())), 2**30 + 1)
        self.assert_refused("oversized.*1073741825 bytes.*1 GiB", self.folder / "model.tflite")

    def test_truncated_files(self) -> None:
        whole = packed(model_of([o.conv(), o.softmax()]))
        last_needed = len(whole.rstrip(b"\0"))  # Zeros at the end may be padding.
        for size in [*range(1, last_needed, 1 if EFFORT > 1 else 13), last_needed - 1]:
            with self.subTest(size=size):
                self.assert_refused("truncated", self.save(whole[:size]))
        self.assert_refused("truncated.*buffer 6", self.save(with_outside_buffers(model_of(small_network()))[:-70]))

    def test_corrupt_files(self) -> None:
        tensor, operator = "subgraphs.0.tensors.1.", "subgraphs.0.operators.0."
        for path, value, cause in [
            ("version", 4, "schema version 4"),
            ("subgraphs", [], "subgraph list: it is empty"),
            ("operatorCodes.0.builtinCode", -2, "its code is -1"),
            ("buffers.1.offset", 2**64 - 1, "buffer 1: its data does not fit"),
            ("subgraphs.0.outputs", [-1], "output list has tensor -1"),
            (operator + "opcodeIndex", 5, "operator 0: it refers to operator code 5, but there are 5"),
            (operator + "inputs", [0, 13], "input list has tensor 13, but there are 13"),
            (operator + "inputs", [-2], "input list has tensor -2"),
            (operator + "intermediates", [99], "tensor 99"),
            (tensor + "buffer", 8, "tensor 1: it refers to buffer 8, but there are 8"),
            (tensor + "type", -3, "its type has the code -3"),
            (tensor + "shape", [32, 3, 3, 4], "needs 1152 bytes, but its buffer has 864"),
            (tensor + "shape", [32, -3, 3, 3], "negative extent"),
            (tensor + "shape", [2**16] * 4, r"oversized.*limit of 2\^36 elements"),
            (tensor + "shape", [1] * 17, "17 axes, and the limit is 16"),
            (tensor + "quantization.quantizedDimension", 4, "32 scales along axis 4"),
            (tensor + "quantization.zeroPoint", [0, 0], "32 scales, but 2 zero points"),
        ]:
            with self.subTest(cause=cause):
                model = changed(path, value)
                model.operatorCodes[0].deprecatedBuiltinCode = -1
                self.assert_refused(cause, self.save(model), "--json")
        whole = packed(model_of(small_network()))
        self.assert_refused("root table", self.save(struct.pack("<I", 2**31) + whole[4:]))

    def test_buffers_are_the_same_or_apart(self) -> None:
        def with_second_weights_at(shift: int, size: int = 64) -> Path:
            model = model_of([o.dense(16, 4), o.dense(16, 4)])
            for index, offset, length in [(1, 4096, 64), (3, 4096 + shift, size)]:
                model.buffers[index] = table("Buffer", offset=offset, size=length)
            return self.save(packed(model).ljust(8192, b"\1"))

        for shift, layers in [(0, 1), (64, 2), (-64, 2)]:
            report = self.report(with_second_weights_at(shift), "--weight-formats")
            self.assertEqual(len(report["weight_formats"]), layers)
        for shift, size in [(1, 64), (63, 64), (0, 65)]:
            self.assert_refused("corrupt: buffer 3: it overlaps buffer 1", with_second_weights_at(shift, size))
        for shift, size in [(-63, 64), (-8, 128)]:
            self.assert_refused("corrupt: buffer 1: it overlaps buffer 3", with_second_weights_at(shift, size))

    def test_a_small_file_that_unfolds_to_a_vast_one(self) -> None:
        named = Tensor([1], name=b"n" * 10**6)
        self.assert_refused(
            "oversized.*256 MiB", self.save(model_of([Operator("ADD_N", [named] * 300, [Tensor([1])])]))
        )

    def test_bad_arguments(self) -> None:
        model = self.save(model_of(small_network()))
        self.assert_refused("must be one of ethos-u55-128, .*'ethos-u55'", model, target="ethos-u55")
        self.assert_refused("MODEL is required")
        for cause, *words in [
            ("--bogus", "--bogus"),
            ("prune must be from 0 to below 1, but is 1", "--prune", "1"),
            ("prune must", "--prune=-0.1"),
            ("prune must", "--prune", "nan"),
            ("--prune", "--prune", "half"),
            ("clusters must be from 2 to 256, but is 1", "--cluster", "1"),
            ("clusters must", "--cluster", "0"),
            ("clusters must", "--cluster", "257"),
            ("--cluster", "--cluster", "2.5"),
            ("--out requires", "--out", str(self.folder / "out")),
            ("cannot be written", "--prune", "--out", str(self.folder / "absent/out")),
            ("--time-limit", "--time-limit", "0"),
        ]:
            with self.subTest(words=words):
                self.assert_refused(cause, model, *words)


class CommandTest(AdvisorTest):
    def test_only_a_requirement_gives_status_1(self) -> None:
        for operator, status in [(o.conv(), 0), (o.unary("SQRT"), 1), (o.softmax((1, 65537)), 1)]:
            model = self.save(model_of([operator]))
            self.advise(model)
            self.assertIn(operator.type, self.advise(model, "--require-npu", "--details", status=status).stdout)

    def test_the_table_is_aligned(self) -> None:
        lines = self.advise(self.save(model_of(small_network())), "--details").stdout.splitlines()
        heading = next(line for line in lines if "Placement" in line)
        rows = [line for line in lines if re.match(r" +\d+  [A-Z]", line)]
        self.assertEqual([row.index("npu") for row in rows], [heading.index("Placement")] * 5)
        self.assertEqual(rows[0][: heading.index("MACs") + 4].split()[-1], "221,184")

    def test_no_vela_starts_no_program(self) -> None:
        marker, model = self.folder / "ran", self.save(model_of(small_network()))
        self.script(f": >{marker}").rename(self.folder / "vela")
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.report(model, "--no-vela", "--performance", "--fit", "--prune", vela=True)
            self.assertFalse(marker.exists())
            self.report(model, vela=True)
            self.assertTrue(marker.exists())
