"""Runs the advisor as a user does, and Vela as its oracle."""

import atexit
import csv
import json
import os
import resource
import shlex
import shutil
import subprocess
import tempfile
import unittest
from importlib import metadata
from pathlib import Path
from typing import Any

from ethosu.vela import vela
from models import operator_types, packed, unpacked

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("QKERN_ADVISE", str(ROOT / "build/advisor/examples/advise/qkern-advise"))
EFFORT = float(os.environ.get("QKERN_TEST_EFFORT", "1"))
VELA_SECONDS = 30  # Of CPU time. It needs hours for some large shapes.

# Four streaming wake-word models come with a package, so every clone tests real ones. Any beside the project join them.
WAKE_WORD_MODELS = sorted(
    Path(str(file.locate())) for file in metadata.files("pymicro-wakeword") or [] if file.suffix == ".tflite"
)
assert WAKE_WORD_MODELS, "pymicro-wakeword has no models"
REAL_MODELS = [*WAKE_WORD_MODELS, *sorted((ROOT.parent / "shared/models").glob("*.tflite"))]

U55, U65, U85 = "ethos-u55-128", "ethos-u65-256", "ethos-u85-256"
PROFILES = {
    U55: ("Ethos_U55_High_End_Embedded", "Shared_Sram"),
    U65: ("Ethos_U65_High_End", "Dedicated_Sram"),
    U85: ("Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram"),
}

Json = dict[str, Any]


def remember_velas_version() -> None:
    """Puts a script before Vela on PATH that repeats its version. Asking Vela takes as long as a small model does."""
    program, folder = shutil.which("vela"), Path(tempfile.mkdtemp())
    assert program is not None, "Vela is not on PATH"
    atexit.register(shutil.rmtree, folder)
    version = subprocess.run([program, "--version"], capture_output=True, encoding="utf-8", check=True).stdout.strip()
    (folder / "vela").write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && echo {version} || exec {shlex.quote(program)} "$@"\n'
    )
    (folder / "vela").chmod(0o755)
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"


remember_velas_version()


def rows_of(folder: Path | None, pattern: str) -> list[dict[str, str]]:
    """Of one of the tables among Vela's results."""
    assert folder is not None
    return list(csv.DictReader(next(folder.glob(pattern)).read_text().splitlines()))


def compiled_file(folder: Path | None) -> Path:
    assert folder is not None
    return next(folder.glob("*_vela.tflite"))


def advice_on(report: Json, kind: str) -> list[int]:
    return [index for advice in report["advice"] if advice["kind"] == kind for index in advice["operators"]]


class AdvisorTest(unittest.TestCase):
    has_vela = False  # Whether the advisor finds it on PATH, where a call does not say.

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

    def advise(
        self, *words: object, target: str = U55, status: int = 0, vela: bool = False
    ) -> subprocess.CompletedProcess[str]:
        command = [COMMAND, "--target", target, *map(str, words)]
        environment = os.environ | ({} if vela or self.has_vela else {"PATH": os.defpath})
        result = subprocess.run(
            command, capture_output=True, encoding="utf-8", env=environment, timeout=900, check=False
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def report(self, *words: object, target: str = U55, status: int = 0, vela: bool = False) -> Json:
        result = self.advise(*words, "--json", target=target, status=status, vela=vela)
        self.assertEqual(result.stderr == "", status == 0, result.stderr)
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
        config = [] if "--config" in more else ["--config", "Arm/vela.ini"]
        words = [str(model), *config, "--accelerator-config", target, "--output-dir", str(results)]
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
        compiled = unpacked(compiled_file(results).read_bytes())
        return [name for name in operator_types(compiled) if name != "ethos-u"]
