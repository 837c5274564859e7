"""Whether a model fits, against what Vela itself allocates and writes."""

import re
from collections import Counter
from pathlib import Path

import operators as o
from models import Operator, model_of, small_network, streaming_model, weights
from support import EFFORT, REAL_MODELS, U55, U65, U85, AdvisorTest, Json, advice_on, compiled_file

BOARD_INI = """; Déjà vu
[System_Config.Board]
core_clock=100e6
axi0_port=Sram
axi1_port=OffChipFlash
Sram_clock_scale=1.0
OffChipFlash_clock_scale=0.25

[Memory_Mode.Tight]
const_mem_area=Axi1
arena_mem_area=Axi0
cache_mem_area=Axi0
arena_cache_size=40000
"""
BOARD = ("--system-config", "Board", "--memory-mode", "Tight")


def wide_middle() -> list[Operator]:
    """Three convolutions with 32 KiB between each two, which Vela can also compute a few rows at a time."""
    chain = [o.conv((1, 32, 32, 4), filters=32), o.conv((1, 32, 32, 32), filters=32), o.conv((1, 32, 32, 32))]
    for number in (1, 2):
        chain[number - 1].outputs[0].name = f'wide "{number}", é'.encode()
    return o.chained(*chain)


def needs_of(results: Path | None) -> tuple[int, int]:
    """The SRAM that Vela allocates for any subgraph, and the size of the file that it writes."""
    assert results is not None
    sizes = re.findall(r"Allocation, memory Sram.*?Peak Tensor Size: (\d+)", (results / "log").read_text(), re.DOTALL)
    return max(map(int, sizes), default=0), compiled_file(results).stat().st_size


def live_bytes(results: Path | None) -> list[list[int]]:
    """The sizes of the allocations in SRAM at each tick, from what --verbose-allocation prints."""
    assert results is not None
    table = (results / "log").read_text().partition("Allocation, memory Sram")[2].partition("Allocation Peak")[0]
    rows = set(re.findall(r"(\d+) - +(\d+): +(0x\w+) - +0x\w+: +(\d+):", table))
    ticks = range(max((int(last) for _, last, _, _ in rows), default=0) + 1)
    return [[int(size) for first, last, _, size in rows if int(first) <= tick <= int(last)] for tick in ticks]


def kinds_of(report: Json) -> list[str]:
    return [advice["kind"] for advice in report["advice"]]


class FitTest(AdvisorTest):
    has_vela = True

    def setUp(self) -> None:
        super().setUp()
        self.model = self.save(model_of(wide_middle()), "wide.tflite")

    def needs(self, model: Path, target: str = U55, *options: str) -> tuple[int, int]:
        return needs_of(self.run_vela(model, target, "--verbose-allocation", *options))

    def test_the_figures_are_velas(self) -> None:
        floats = o.with_activations(o.unary("TANH", (1, 5000)), dtype="float32", scales=())
        mixed = self.save(model_of([*small_network(), floats]), "mixed.tflite")
        cases = [(self.model, U55, ("--optimise", "Size")), (mixed, U55, ()), (mixed, U85, ())]
        if EFFORT > 1:
            settings = [(U55, ()), (U55, ("--optimise", "Size")), (U65, ("--arena-cache-size", "20000")), (U85, ())]
            cases += [(model, target, options) for model in REAL_MODELS for target, options in settings]
        for model, target, options in cases:
            with self.subTest(model=model.name, target=target, options=options):
                fit = self.report(model, "--fit", *options, target=target)["fit"]
                results = self.run_vela(model, target, "--verbose-allocation", *options)
                self.assertEqual((fit["sram_bytes"], fit["flash_bytes"]), needs_of(results))
                self.assertIsNone(fit["fits"])

                live = live_bytes(results)
                fullest = max(live, key=sum)
                self.assertEqual(Counter(tensor["bytes"] for tensor in fit["peak_tensors"]), Counter(fullest))
                layers = {layer["index"]: n for layer in fit["layers"] if isinstance(n := layer["sram_bytes"], int)}
                self.assertEqual(max(layers.values()), sum(fullest))
                self.assertEqual({layers[index] for index in fit["peak_operators"]}, {sum(fullest)} - {0})

    def test_each_layer_and_the_tensors_of_the_peak(self) -> None:
        fit = self.report(self.model, "--fit")["fit"]
        live = live_bytes(self.run_vela(self.model, U55, "--verbose-allocation"))
        expected = [max(sum(live[tick]), sum(live[tick + 1])) for tick in (0, 2, 4)]  # A layer takes two ticks.
        self.assertEqual([layer["sram_bytes"] for layer in fit["layers"]], expected)
        self.assertEqual(fit["peak_operators"], [1])
        tensors = {tensor["name"]: tensor["bytes"] for tensor in fit["peak_tensors"] if not tensor["weight_buffer"]}
        self.assertEqual(tensors, {'wide "1", é': 32768, 'wide "2", é': 32768})

    def test_the_status_turns_at_the_very_byte(self) -> None:
        model = self.save(model_of([o.unary("TANH")]))
        sram, flash = self.needs(model)
        self.assertTrue(self.report(model, "--sram", sram, "--flash", flash)["fit"]["fits"])
        for option, size in [("--sram", sram), ("--flash", flash)]:
            result = self.advise(model, option, size - 1, status=1)
            self.assertEqual(result.stderr, f"qkern-advise: {option}: the model does not fit\n")
            self.assertRegex(result.stdout.splitlines()[2], r"^It does not fit: .*\(1 over the budget\)")

    def test_what_is_not_known_does_not_pass(self) -> None:
        for words in (["--no-vela"], ["--vela", "/absent"]):
            fit = self.report(self.model, "--sram", "1GiB", *words, status=1)["fit"]
            self.assertEqual((fit["fits"], fit["sram_bytes"]["status"]), (None, "unavailable"))

    def test_a_compiled_model_has_only_its_flash(self) -> None:
        compiled = compiled_file(self.run_vela(self.model))
        self.assertEqual(self.report(compiled, "--flash", "1M")["fit"]["flash_bytes"], compiled.stat().st_size)
        self.assertIn("already compiled", self.advise(compiled, "--sram", "1M", status=1).stderr)

    def test_sizes(self) -> None:
        for text, size in [("300", 300), ("256K", 2**18), ("256 KB", 2**18), ("2MiB", 2**21), ("0x400", 1024)]:
            self.assertEqual(self.report(self.model, "--sram", text, "--no-vela", status=1)["fit"]["sram_budget"], size)
        for text in ["", "-1", "1.5M", "1,024", "much", "3 pages", "99999999999999999999", "2000G"]:
            with self.subTest(text=text):
                self.assert_refused("--flash", self.model, "--flash", text)

    def test_a_remedy_for_sram_is_one_that_vela_bears_out(self) -> None:
        least = self.needs(self.model, U55, "--optimise", "Size")[0]
        report = self.report(self.model, "--sram", 40000, status=1)
        trial = report["fit"]["trials"][-1]
        self.assertEqual((trial["options"], trial["fits"]), ("--arena-cache-size 40000", True))
        self.assertEqual(
            (trial["sram_bytes"], trial["flash_bytes"]), self.needs(self.model, U55, *trial["options"].split())
        )
        self.assertIn("fits_with", kinds_of(report))

        report = self.report(self.model, "--sram", least - 1, status=1)
        self.assertEqual(min(trial["sram_bytes"] for trial in report["fit"]["trials"]), least)
        self.assertNotIn("fits_with", kinds_of(report))
        self.assertIn(1, advice_on(report, "shrink_tensors"))

    def test_a_remedy_for_flash_is_one_that_vela_bears_out(self) -> None:
        budget, out = self.needs(self.model)[1] - 1000, self.folder / "patched.tflite"
        trial = self.report(self.model, "--flash", budget, status=1)["fit"]["trials"][-1]
        self.assertEqual((trial["options"], trial["fits"]), ("--cluster 32", True))
        self.advise(self.model, "--flash", budget, *trial["options"].split(), "--out", out)
        self.assertEqual(self.needs(out)[1], trial["flash_bytes"])

    def test_float_weights_are_not_told_to_cluster(self) -> None:
        dense = o.with_activations(o.dense(64, 64), dtype="float32", scales=())
        floats = o.with_input(dense, 1, dtype="float32", scales=(), data=weights([64, 64], dtype="float32").data)
        report = self.report(self.save(model_of([floats])), "--flash", "8K", status=1)
        self.assertEqual((report["fit"]["sram_bytes"], report["fit"]["trials"]), (2 * 64 * 4, []))
        self.assertIn("Quantize its float weights", report["advice"][kinds_of(report).index("shrink_model")]["text"])

    def test_sram_only_holds_the_model_too(self) -> None:
        model = self.save(model_of([o.dense(256, 256)]))
        arena, file = self.needs(model, U55, "--memory-mode", "Sram_Only")
        fit = self.report(model, "--memory-mode", "Sram_Only", "--sram", "32K", status=1)["fit"]
        self.assertEqual((fit["sram_bytes"], fit["model_in_sram"]), (arena + file, True))
        self.assertRegex(fit["trials"][-1]["options"], "^--memory-mode Shared_Sram")
        self.assertTrue(fit["trials"][-1]["fits"])

    def test_start_up_has_no_part_in_the_layers(self) -> None:
        fit = self.report(self.save(streaming_model()), "--fit")["fit"]
        self.assertEqual({layer["subgraph"] for layer in fit["layers"] if isinstance(layer["sram_bytes"], int)}, {0})

    def test_the_users_own_config(self) -> None:
        clean = self.save(BOARD_INI.encode(), "board.ini")
        expected = self.needs(self.model, U55, "--config", str(clean), *BOARD)
        self.assertLessEqual(expected[0], 40000)
        from_windows = self.save(BOARD_INI.replace("\n", "\r\n").encode("utf-8-sig"), "my board.txt")
        for config in (clean, from_windows):
            report = self.report(self.model, "--sram", 40000, "--performance", "--config", config, *BOARD)
            self.assertEqual((report["fit"]["sram_bytes"], report["fit"]["flash_bytes"]), expected)
            self.assertAlmostEqual(report["performance"]["seconds"], report["performance"]["cycles"] / 100e6)

    def test_bad_settings_are_bad_input(self) -> None:
        out = self.folder / "out.tflite"
        for cause, *words in [
            ("absent.ini: it cannot be read: No such file", "--config", str(self.folder / "absent.ini")),
            ("not UTF-8", "--config", str(self.save(BOARD_INI.encode("utf-16"), "wide.ini"))),
            ("line 2 starts with #", "--config", str(self.save(b"[a]\n  # b", "hash.ini"))),
            ("limit is 1 MiB", "--config", str(self.save(b";" * (2**20 + 1), "long.ini"))),
            (
                "settings.*System_Config.Ethos_U55_High_End_Embedded not found",
                "--config",
                str(self.save(b"", "empty.ini")),
            ),
            ("settings.*arena_mem_area=OffChipFlash", "--memory-mode", "Dedicated_Sram"),
            ("--config: it is empty", "--config", ""),
            ("--memory-mode: it is empty", "--memory-mode", ""),
            ("--optimise", "--optimise", "speed"),
        ]:
            with self.subTest(cause=cause):
                self.assert_refused(cause, self.model, "--fit", "--prune", "--out", out, *words)
                self.assertFalse(out.exists())
