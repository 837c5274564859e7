"""What a report leads with, what makes --require-npu fail, and which remedy goes to which operator."""

from dataclasses import replace
from pathlib import Path

import operators as o
from models import Operator, Tensor, constant, model_of, small_network, streaming_model, unpacked
from support import EFFORT, U55, U65, U85, AdvisorTest, Json, advice_on, compiled_file


def in_floats(operator: Operator) -> Operator:
    return o.with_activations(operator, dtype="float32", scales=())


def causes_of(report: Json) -> list[tuple[str, list[int]]]:
    return [(cause["kind"], cause["operators"]) for cause in report["compatibility"]["causes"]]


class SummaryTest(AdvisorTest):
    def test_a_float_model_is_one_cause_however_long_it_is(self) -> None:
        model = self.save(model_of([in_floats(o.conv()) for _ in range(100)]))
        lines = self.advise(model).stdout.splitlines()
        self.assertEqual(lines[1], "No operator runs on the NPU.")
        self.assertRegex(lines[2], "^The main cause, for 100 operators: the tensors are floats")
        self.assertLess(len(lines), 20)
        self.assertLess(len(self.advise(model, "--compatibility", "--performance").stdout.splitlines()), 40)

        report = self.report(model)
        self.assertEqual(report["verdict"], lines[1:3])
        reasons = [reason for entry in report["operators"] for reason in entry["reasons"]]
        self.assertEqual(len(reasons), 200)  # Each input and each output.
        details = self.advise(model, "--details").stdout.splitlines()
        self.assertEqual([line.strip(" -") for line in details if "FLOAT32" in line], reasons)

    def test_the_main_cause_has_the_most_work(self) -> None:
        operators = [
            *(o.unary("SQRT") for _ in range(3)),
            o.depthwise(stride=(4, 4)),
            o.depthwise(stride=(5, 5)),
            o.conv(),
        ]
        report = self.report(self.save(model_of(operators)))
        self.assertEqual(causes_of(report), [("constraint", [3, 4]), ("unsupported", [0, 1, 2])])
        self.assertIn("DEPTHWISE_CONV_2D, for example operator 3, the stride's height is 4", report["verdict"][1])
        report = self.report(self.save(model_of([*operators, o.softmax(beta=-1)])))
        self.assertEqual(causes_of(report)[0], ("refusal", [6]))

    def test_only_what_quantizing_would_move_is_told_to_quantize(self) -> None:
        a, b, c, d = (Tensor(o.IMAGE) for _ in range(4))
        start, before, after, end = (Tensor(o.IMAGE, "float32", ()) for _ in range(4))
        operators = [
            Operator("QUANTIZE", [start], [a]),
            Operator("TANH", [a], [b]),
            Operator("DEQUANTIZE", [b], [before]),
            Operator("SIN", [before], [after]),
            Operator("QUANTIZE", [after], [c]),
            Operator("TANH", [c], [d]),
            Operator("DEQUANTIZE", [d], [end]),
            in_floats(o.unary("TANH")),
            o.gather(),
        ]
        report = self.report(self.save(model_of(operators)))
        remedies = {kind: advice_on(report, kind) for kind in ("floats", "float_edges", "unsupported", "constraints")}
        self.assertEqual(remedies, {"floats": [7], "float_edges": [0, 6], "unsupported": [3, 8], "constraints": []})
        self.assertIn("An Ethos-U85 has GATHER.", self.advise(self.save(model_of(operators))).stdout)

    def test_variables_get_no_remedy(self) -> None:
        report = self.report(self.save(streaming_model()))
        self.assertEqual((causes_of(report), report["advice"]), ([("state", [0, 2, 3, 5, 7, 9])], []))


class RefusalTest(AdvisorTest):
    def test_the_rules_foresee_that_vela_refuses_a_float_lstm(self) -> None:
        model = self.save(model_of([in_floats(o.lstm()), o.conv()]))
        self.assertIsNone(self.run_vela(model))
        for vela in (False, True):
            report = self.report(model, vela=vela)
            self.assertTrue(report["compatibility"]["refused_by_vela"])
            self.assertRegex(report["verdict"][0], "^Vela does not compile this model")

    def test_a_refusal_that_only_vela_knows_of(self) -> None:
        model = self.save(model_of([o.lstm(cells=1)]))
        self.assertFalse(self.report(model)["compatibility"]["refused_by_vela"])
        report = self.report(model, "--memory-mode", "Sram_Only", vela=True)
        self.assertTrue(report["compatibility"]["refused_by_vela"])
        self.assertRegex(report["verdict"][1], "^The cause: Vela (crashed|exited)")

    def test_require_npu_fails_only_if_the_fault_is_the_models(self) -> None:
        model = self.save(model_of(small_network()))
        refuses_large_files = '[ "$1" = --version ] || [ "$(wc -c <"$1")" -lt 200 ]'
        for body, status in [(refuses_large_files, 1), ('[ "$1" = --version ]', 0), ("exit 1", 0), ("sleep 9", 0)]:
            with self.subTest(body=body):
                words = ["--require-npu", "--vela", self.script(body), "--time-limit", 0.2 if "sleep" in body else 60]
                report = self.report(model, *words, status=status)
                self.assertEqual(report["compatibility"]["refused_by_vela"], status == 1)


class CompiledModelTest(AdvisorTest):
    def compiled(self, target: str, *options: str) -> Path:
        return compiled_file(self.run_vela(self.save(model_of([o.conv()])), target, *options))

    def test_it_runs_only_on_the_target_that_it_was_compiled_for(self) -> None:
        targets = [U55, "ethos-u55-256", U65, "ethos-u65-512", "ethos-u85-128", U85, "ethos-u85-2048"]
        for number, made_for in enumerate([*targets, "ethos-u55-32"]):
            profile = next(known for known in (U55, U65, U85) if made_for.startswith(known[:9]))
            for form in ("COP1", "COP2") if EFFORT > 1 else (("COP1", "COP2")[number % 2],):
                model = self.compiled(profile, "--accelerator-config", made_for, "--cop-format", form)
                for target in targets:
                    with self.subTest(made_for=made_for, form=form, target=target):
                        report = self.report(model, "--require-npu", target=target, status=int(target != made_for))
                        mismatch = f"it was compiled for {made_for}, so it cannot run on {target}"
                        self.assertEqual(report["operators"][0]["reasons"], [mismatch] * (target != made_for))
        self.assertEqual(self.report(model)["verdict"][0], "It does not run on this target.")

    def test_vela_is_not_asked(self) -> None:
        report = self.report(self.compiled(U55), "--performance", "--require-npu", target=U85, status=1, vela=True)
        self.assertIn("already compiled", report["warnings"][0])
        self.assertIn("already compiled", report["performance"]["cycles"]["reason"])

    def test_a_command_stream_that_does_not_say_is_unchecked(self) -> None:
        compiled = unpacked(self.compiled(U55).read_bytes())
        graph = compiled.subgraphs[0]
        stream = compiled.buffers[graph.tensors[graph.operators[0].inputs[0]].buffer].data.tobytes()
        for payload in [stream[:11], b"COP9" + stream[4:], stream[:11] + b"\x70" + stream[12:], b"COP2" + stream[4:]]:
            operator = replace(o.unary("CUSTOM"), inputs=[constant(list(payload), "uint8")], custom_code=b"ethos-u")
            report = self.report(self.save(model_of([operator])), "--require-npu", status=1)
            self.assertEqual(report["operators"][0]["placement"], "unchecked")
