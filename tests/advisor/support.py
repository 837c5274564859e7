"""Runs the advisor as a user does, and Vela as its oracle."""

import json
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from ethosu.vela import vela
from models import operator_types, packed, unpacked

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("QKERN_ADVISE", str(ROOT / "build/advisor/examples/advise/qkern-advise"))
SHARED_MODELS = sorted((ROOT.parent / "shared/models").glob("*.tflite"))
EFFORT = float(os.environ.get("QKERN_TEST_EFFORT", "1"))
VELA_SECONDS = 30  # Of CPU time. It needs hours for some large shapes.

U55, U65, U85 = "ethos-u55-128", "ethos-u65-256", "ethos-u85-256"
PROFILES = {
    U55: ("Ethos_U55_High_End_Embedded", "Shared_Sram"),
    U65: ("Ethos_U65_High_End", "Dedicated_Sram"),
    U85: ("Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram"),
}

Json = dict[str, Any]

if not SHARED_MODELS:
    print("SKIPPED: the real models, as there are none in ../shared/models", flush=True)


class AdvisorTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, model: Any, name: str = "model.tflite") -> Path:
        path = self.folder / name
        path.write_bytes(model if isinstance(model, bytes) else packed(model))
        return path

    def script(self, body: str) -> Path:
        """A program to stand in for Vela."""
        path = self.save(f"#!/bin/sh\n{body}\n".encode(), "stand-in")
        path.chmod(0o755)
        return path

    def advise(self, *words: object, target: str = U55, status: int = 0) -> subprocess.CompletedProcess[str]:
        command = [COMMAND, "--target", target, *map(str, words)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=900, check=False)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def report(self, *words: object, target: str = U55) -> Json:
        result = self.advise(*words, "--json", target=target)
        self.assertEqual(result.stderr, "")
        report: Json = json.loads(result.stdout)
        return report

    def assert_refused(self, cause: str, *words: object, target: str = U55) -> None:
        result = self.advise(*words, target=target, status=2)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, cause)

    def run_vela(self, model: Path, target: str = U55, *more: str) -> Path | None:
        """The folder of its results, or None if it failed. A fork saves its start-up time, and survives its crashes."""
        results = Path(tempfile.mkdtemp(dir=self.folder))
        system, memory = PROFILES[target]
        words = [str(model), "--config", "Arm/vela.ini", "--accelerator-config", target, "--output-dir", str(results)]
        child = os.fork()
        if child == 0:
            try:
                resource.setrlimit(resource.RLIMIT_CPU, (VELA_SECONDS, VELA_SECONDS))
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                log = os.open(results / "log", os.O_WRONLY | os.O_CREAT)
                os.dup2(log, 1)
                os.dup2(log, 2)
                os._exit(vela.main([*words, "--system-config", system, "--memory-mode", memory, *more]))
            finally:
                os._exit(1)
        return results if os.waitpid(child, 0)[1] == 0 else None

    def left_on_cpu(self, model: Path, target: str = U55) -> list[str] | None:
        """The types of the operators that are still in the compiled model, or None if Vela failed."""
        results = self.run_vela(model, target)
        if results is None:
            return None
        compiled = unpacked(next(results.glob("*_vela.tflite")).read_bytes())
        return [name for name in operator_types(compiled) if name != "ethos-u"]
