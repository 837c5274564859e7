"""Rewrites the committed conformance vectors by running real runtimes on seeded inputs."""

import argparse
import importlib
import platform
import sys
from importlib.metadata import version
from pathlib import Path

from cases import write

HERE = Path(__file__).resolve().parent
RUNTIMES = ["litert", "onnxruntime", "pytorch"]


def check_environment() -> None:
    """The docs name the versions and the CPU that made the vectors, and the runtimes' bytes depend on both."""
    if platform.machine() != "x86_64":
        sys.exit("generate: the vectors are made on x86-64")
    for line in (HERE / "requirements.txt").read_text().split():
        package, pinned = line.split("==")
        if version(package) != pinned:
            sys.exit(f"generate: {package} is {version(package)}, but requirements.txt pins {pinned}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runtimes", nargs="*", metavar="RUNTIME", help=f"any of {', '.join(RUNTIMES)}; default: all")
    runtimes = parser.parse_args().runtimes or RUNTIMES
    if unknown := [name for name in runtimes if name not in RUNTIMES]:
        parser.error(f"unknown runtime {unknown[0]}")

    check_environment()
    for name in [runtime + part for runtime in runtimes for part in ["", "_calibration"]]:
        # from_NAME.py makes vectors/NAME.json.
        cases = list(importlib.import_module(f"from_{name}").cases())
        write(cases, HERE.parent / "vectors" / f"{name}.json")
        print(f"{name}.json: {len(cases)} cases")


if __name__ == "__main__":
    main()
