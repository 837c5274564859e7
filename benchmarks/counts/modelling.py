"""Disassembles loops, and models their cycles with llvm-mca."""

import re
import subprocess
from collections.abc import Sequence

from tracing import Loop

# llvm-mca's cortex-a76 is really its A57 model, so neoverse-n1 stands for that core.
CPUS = {"A55": "cortex-a55", "N1": "neoverse-n1", "V2": "neoverse-v2"}


def tool(name: str, arguments: Sequence[str], text: str) -> str:
    run = subprocess.run([f"llvm-{name}-19", *arguments], input=text, capture_output=True, text=True)
    if run.returncode != 0:
        raise SystemExit(f"error: llvm-{name} failed\n{run.stderr}")
    return run.stdout


def disassemble(loops: Sequence[Loop]) -> dict[Loop, list[str]]:
    words = sorted({word for loop in loops for word in loop.words})
    text = "\n".join(" ".join(hex(byte) for byte in word.to_bytes(4, "little")) for word in words)
    lines = tool("mc", ["--disassemble", "-triple=aarch64", "-mcpu=neoverse-n1"], text).splitlines()
    code = [" ".join(line.split("//")[0].split()) for line in lines]
    listing = dict(zip(words, (line for line in code if line and line != ".text"), strict=True))
    return {loop: [listing[word] for word in loop.words] for loop in loops}


def function_names(loop: Loop) -> list[str]:
    mangled = dict.fromkeys(block.function for block in loop.blocks)
    return [re.sub(r"qkern::\w+::detail::", "", name) for name in tool("cxxfilt", [], "\n".join(mangled)).splitlines()]


def simulate(listings: dict[Loop, list[str]], cpu: str, trips: int) -> dict[Loop, float]:
    if not listings:
        return {}
    source = "".join("\n".join(["# LLVM-MCA-BEGIN", *listing, "# LLVM-MCA-END\n"]) for listing in listings.values())
    # llvm-mca charges a call 100 cycles for what it cannot see, but here the callee's instructions follow.
    source = re.sub(r"^bl(r?) ", r"b\1 ", source, flags=re.MULTILINE)
    views = ["-instruction-info=false", "-resource-pressure=false"]
    report = tool("mca", ["-mtriple=aarch64", f"-mcpu={cpu}", f"-iterations={trips}", *views], source)
    totals = re.findall(r"^Total Cycles: +(\d+)", report, flags=re.MULTILINE)
    return {loop: int(total) / trips for loop, total in zip(listings, totals, strict=True)}


def cycles_per_trip(listings: dict[Loop, list[str]], cpu: str) -> dict[Loop, float]:
    """In a steady state, with every load hitting L1 and every branch predicted."""
    # A short loop needs many trips to hide the filling of the pipeline.
    short = {loop: listing for loop, listing in listings.items() if len(listing) <= 160}
    long = {loop: listing for loop, listing in listings.items() if loop not in short}
    return simulate(short, cpu, 200) | simulate(long, cpu, 20)
