"""The native counts against sums done by hand, and the figures against Vela's own files."""

import itertools
import os
import signal
import subprocess
from pathlib import Path
from unittest import mock

import operators as o
from models import Operator, Tensor, model_of, small_network, streaming_model
from support import COMMAND, EFFORT, REAL_MODELS, U55, U65, U85, AdvisorTest, Json, advice_on, rows_of

FIGURES = ("cycles", "seconds", "sram_bytes", "dram_bytes", "flash_bytes")
KNOWN_MACS = {"kws_ref_model": 2656768, "pretrainedResnet": 12501632, "person_detect": 7157888}


class CountsTest(AdvisorTest):
    def counts(self, *operators: Operator) -> Json:
        result: Json = self.report(self.save(model_of(operators)), "--performance")["performance"]
        return result

    def test_macs(self) -> None:
        for operator, macs in [
            (o.conv((2, 8, 8, 4), (3, 2), (2, 2), groups=2, filters=6), (2 * 4 * 4 * 6) * (3 * 2 * 2)),
            (o.depthwise(multiplier=2), (8 * 8 * 8) * 9),
            (o.transposed((1, 8, 8, 5)), (8 * 8 * 5) * (3 * 3 * 4)),
            (o.dense(16, 4, 3), 3 * 16 * 4),
            (o.matmul(2, 8, 4), 2 * 8 * 4),
            (o.with_fields(o.with_input(o.matmul(2, 8, 4), 0, shape=[1, 8, 2]), adjX=True), 2 * 8 * 4),
            (o.pool("MAX"), 0),
        ]:
            self.assertEqual(self.counts(operator)["macs"], macs, operator.type)
        for model in REAL_MODELS:
            if model.stem in KNOWN_MACS:
                self.assertEqual(sum(e["macs"] for e in self.report(model)["operators"]), KNOWN_MACS[model.stem])

    def test_the_total_says_what_it_leaves_out(self) -> None:
        for operators, macs, uncounted, row in [
            ([o.dense()], 64, 0, "64"),
            ([o.pool("MAX")], 0, 0, "0"),
            ([o.dense(), o.unary("SVDF")], 64, 1, "64 +it leaves out 1 uncounted operator"),
            ([o.unary("CUSTOM"), o.unary("SVDF")], 0, 2, "not counted +it leaves out 2 uncounted operators"),
        ]:
            counts = self.counts(*operators)
            self.assertEqual((counts["macs"], counts["uncounted_operators"]), (macs, uncounted))
            text = self.advise(self.save(model_of(operators)), "--performance").stdout
            self.assertRegex(text, f"\n  MACs +{row}\n")

    def test_a_dynamic_shape_gets_a_warning(self) -> None:
        def warnings(*signature: int) -> list[str]:
            operator = o.with_activations(o.conv((1, 1, 1, 4)), signature=signature)
            found: list[str] = self.report(self.save(model_of([operator])))["warnings"]
            return found

        self.assertRegex("".join(warnings(1, -1, -1, 4)), "^the shape of 2 tensors is dynamic: .* placeholder sizes")
        self.assertEqual(warnings(-1, 1, 1, 4), [])

    def test_a_shared_buffer_counts_once(self) -> None:
        model = model_of([o.dense(16, 4), o.dense(16, 4)])
        model.subgraphs[0].tensors[4].buffer = model.subgraphs[0].tensors[1].buffer
        counts = self.report(self.save(model), "--performance")["performance"]
        self.assertEqual([layer["weight_bytes"] for layer in counts["layers"]], [80, 80])
        self.assertEqual(counts["weight_bytes"], 64 + 16 + 16)

    def test_a_skip_connection_stays_live(self) -> None:
        start, wide, narrow, end = Tensor([100]), Tensor([100], "int32"), Tensor([100], "int16"), Tensor([100])
        chain = [Operator("CAST", [start], [wide]), Operator("CAST", [wide], [narrow])]
        self.assertEqual(self.counts(*chain)["peak_activation_bytes"], 400 + 200)
        joined = self.counts(*chain, Operator("ADD", [narrow, start], [end]))
        self.assertEqual(joined["peak_activation_bytes"], 100 + 400 + 200)


class VelaTest(AdvisorTest):
    has_vela = True

    def setUp(self) -> None:
        super().setUp()
        self.model = self.save(model_of(small_network()), "small.tflite")
        self.temporary = self.folder / "temporary"
        self.temporary.mkdir()
        self.enterContext(mock.patch.dict(os.environ, TMPDIR=str(self.temporary)))

    def tearDown(self) -> None:
        self.assertEqual(list(self.temporary.iterdir()), [])

    def assert_unavailable(self, reason: str, report: Json) -> None:
        figures = [report["performance"][key] for key in FIGURES] + [report["performance"]["layers"][0]["cycles"]]
        for figure in figures:
            self.assertEqual(figure["status"], "unavailable")
            self.assertRegex(figure["reason"], reason)

    def test_the_figures_are_velas(self) -> None:
        for target, absent in [(U55, "dram_bytes"), (U65, "flash_bytes"), (U85, "flash_bytes")]:
            found = self.report(self.model, "--performance", target=target)["performance"]
            results = self.run_vela(self.model, target, "--verbose-performance")
            summary = rows_of(results, "*_summary_*.csv")[0]
            self.assertEqual(found["vela_version"], "5.2.0")
            self.assertEqual(found["cycles"], int(summary["cycles_total"]))
            self.assertEqual(found["seconds"], float(summary["inference_time"]))
            self.assertEqual(found[absent]["status"], "unavailable")
            for key, column in [("sram_bytes", "sram"), ("dram_bytes", "dram"), ("flash_bytes", "off_chip_flash")]:
                if key != absent:
                    self.assertEqual(found[key], 1024 * float(summary[column + "_memory_used"]))

            rows = rows_of(results, "*_per-layer.csv")
            for index, name in [(0, "Conv2D"), (1, "DepthwiseConv2D"), (3, "FullyConnected"), (4, "Softmax")]:
                own = [row for row in rows if row["Original Operator"] == name]
                layer = found["layers"][index]
                self.assertEqual(layer["cycles"], sum(int(row["Op Cycles"]) for row in own))
                self.assertEqual(layer["npu_cycles"], sum(int(row["NPU"]) for row in own))
                if len(own) == 1:
                    self.assertAlmostEqual(100 * layer["mac_use"], float(own[0]["Util% (MAC)"]))
                    self.assertEqual(layer["memory_cycles"], max(int(v) for k, v in own[0].items() if k[-3:] == " AC"))

    def test_every_target_has_a_profile_that_vela_knows(self) -> None:
        model = self.save(model_of([o.conv()]))
        for target in ["u85-128", "u85-2048"] + ["u55-256", "u65-512", "u85-512", "u85-1024"] * (EFFORT > 1):
            self.assertGreater(
                self.report(model, "--performance", target="ethos-" + target)["performance"]["cycles"], 0
            )

    def test_advice(self) -> None:
        full, thin = o.conv((1, 32, 32, 64), filters=64), o.conv((1, 128, 128, 1), (5, 5))
        strided = o.depthwise((1, 64, 64, 1), (1, 1), (3, 3))
        model = self.save(model_of([o.dense(4096, 512), full, thin, o.depthwise((1, 8, 8, 16)), strided]))
        report = self.report(model, "--performance")
        self.assertEqual(advice_on(report, "hot_layers"), [0, 1, 2])
        self.assertEqual(advice_on(report, "low_mac_use"), [2, 4])
        self.assertEqual(advice_on(report, "memory_bound")[0], 0)
        self.assertNotIn(1, advice_on(report, "memory_bound"))
        self.assertEqual(
            len(
                advice_on(
                    self.report(self.save(model_of([o.conv() for _ in range(12)])), "--performance"), "hot_layers"
                )
            ),
            10,
        )

    def test_work_on_the_cpu_has_no_figure(self) -> None:
        self.assert_unavailable("on the CPU", self.report(self.save(model_of([o.unary("SQRT")])), "--performance"))
        found = self.report(self.save(model_of([o.unary("SQRT"), o.conv()])), "--performance")["performance"]
        self.assertIn("on the CPU", found["layers"][0]["cycles"]["reason"])
        self.assertEqual(found["cpu_cycles"]["status"], "unavailable")
        self.assertEqual(found["cycles"], found["layers"][1]["cycles"])

    def test_several_subgraphs(self) -> None:
        model = self.save(model_of([o.conv(), o.unary("SQRT")], [o.dense()], [o.dense()]))
        found = self.report(model, "--performance")["performance"]
        self.assertIn("on the CPU", found["layers"][1]["cycles"]["reason"])
        self.assertIn("the first and the last subgraph", found["layers"][2]["cycles"]["reason"])
        self.assertEqual(found["cycles"], found["layers"][0]["cycles"] + 2 * found["layers"][3]["cycles"])

    def test_start_up_is_no_part_of_an_inference(self) -> None:
        model = self.save(streaming_model())
        for target in (U55, U85):
            report = self.report(model, "--performance", target=target)
            layers = report["performance"]["layers"]
            self.assertEqual([layer["index"] for layer in layers if layer.get("at_start_up")], [7, 8, 9])
            self.assertIn(6, advice_on(report, "hot_layers"))
            self.assertLess(max(index for advice in report["advice"] for index in advice["operators"]), 7)

            results = self.run_vela(model, target, "--verbose-performance")
            start_up = sum(int(row["Op Cycles"]) for row in rows_of(results, "*_per-layer.csv"))  # The last subgraph's.
            whole = int(rows_of(results, "*_summary_*.csv")[0]["cycles_total"])
            self.assertEqual(report["performance"]["cycles"], whole - start_up)

    def test_only_ragged_channels_are_told_to_round(self) -> None:
        def chain(channels: int) -> Json:
            """The 3 channels at either end are not the author's to choose."""
            depths = [3, 16, channels, 16, 3]
            layers = [o.conv((1, 32, 32, a), filters=b) for a, b in itertools.pairwise(depths)]
            return self.report(self.save(model_of(o.chained(*layers))), "--performance")

        ragged, rounded = chain(5), chain(16)
        self.assertEqual(
            [sorted(advice_on(report, "low_mac_use")) for report in (ragged, rounded)], [[0, 1, 2, 3], [0, 3]]
        )
        self.assertEqual([sorted(advice_on(report, "round_channels")) for report in (ragged, rounded)], [[1, 2], []])

    def test_only_layers_that_wait_for_weights_are_told_to_prune(self) -> None:
        softmax = o.with_output(o.softmax((1, 2)), dtype="int16", scales=[1 / 65536], zero_point=-32768)
        model = self.save(model_of([o.dense(1024, 256), softmax, o.conv((1, 32, 32, 16), (1, 1), filters=5)]))
        out = self.folder / "pruned.tflite"
        self.advise(model, "--prune", "--out", out, "--no-vela")
        report, pruned = (self.report(path, "--performance") for path in (model, out))
        self.assertEqual(sorted(advice_on(report, "memory_bound")), [0, 1, 2])
        self.assertEqual(advice_on(report, "shrink_weights"), [0])
        layers = zip(report["performance"]["layers"], pruned["performance"]["layers"], strict=True)
        self.assertEqual([after["cycles"] < 0.9 * before["cycles"] for before, after in layers], [True, False, False])

    def test_a_u85_that_waits_for_biases_is_not_told_to_prune(self) -> None:
        model = self.save(model_of(o.chained(*(o.conv((1, 25, 5, 64), (1, 1), filters=64) for _ in range(3)))))
        report = self.report(model, "--performance", target=U85)
        self.assertIn(1, advice_on(report, "memory_bound"))
        self.assertEqual(advice_on(report, "shrink_weights"), [])

    def test_a_vela_that_fails(self) -> None:
        self.assert_unavailable(
            "not found.*pipx install", self.report(self.model, "--performance", "--vela", "no-such-vela")
        )
        for body, reason in [
            ("kill -SEGV $$", "crashed with signal 11"),
            ("echo 'ValueError: too bad' >&2; exit 1", "exited with status 1: ValueError: too bad"),
            ("echo noise", "wrote no summary"),
            ("echo a,b >model_summary_Ethos_U55_High_End_Embedded.csv", "debug database"),
        ]:
            with self.subTest(body=body):
                vela = self.script(f'[ "$1" = --version ] && echo 9.9 && exit\n{body}')
                report = self.report(self.model, "--performance", "--vela", vela)
                self.assert_unavailable(reason, report)
                self.assertEqual(
                    (report["performance"]["vela_version"], report["performance"]["macs"]), ("9.9", 260096)
                )
        refused = self.save(model_of([o.softmax(beta=-1)]))
        self.assert_unavailable("exited with status 1.*Beta", self.report(refused, "--performance"))

    def stuck_vela(self) -> tuple[Path, Path]:
        """A script that never ends, and a pipe that its child holds open for as long as it lives."""
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        return self.script(f"sleep 600 >{pipe} &\nwait"), pipe

    def test_the_time_limit(self) -> None:
        report = self.report(self.model, "--performance", "--vela", self.script("sleep 600"), "--time-limit", 0.2)
        self.assert_unavailable("time limit of 0.2 s", report)

    def test_an_interrupt_stops_vela_and_its_children(self) -> None:
        vela, pipe = self.stuck_vela()
        command = [COMMAND, str(self.model), "--target", U55, "--performance", "--vela", str(vela)]
        with subprocess.Popen(command) as advisor, pipe.open() as held:
            advisor.terminate()
            self.assertEqual(held.read(), "")
            self.assertEqual(advisor.wait(), -signal.SIGTERM)
