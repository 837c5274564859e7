"""Counts each workload's AArch64 instructions under qemu, and models its hot loops with llvm-mca. Nothing is timed."""

import argparse
import json
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from modelling import CPUS, cycles_per_trip, disassemble, function_names
from tracing import Call, Loop, trace

NEON_ELEMENTS = 1 << 17
REFERENCE_ELEMENTS = 1 << 9  # Its trace is a hundred times as long, and its cost per element hardly depends on size.
HOT_SHARE = 0.02  # Of a call's instructions.
HOT_TRIPS = 8
ALLOWED_GROWTH = 0.05

# For the loops that turn f32 into s8: instructions per element, and then cycles on each of CPUS.
LOOP_GOALS = {
    "quantize_s8_64k": (1.6, 2.5, 0.85, 0.45),
    "quantize_s8_64k_armnn": (1.6, 2.5, 0.85, 0.45),
    "quantize_s8_64k_pytorch": (1.3, 2.0, 0.67, 0.34),
}
REFERENCE_GOAL = 4  # Every other call takes at most a quarter of the reference's instructions.


def hot_loops(call: Call) -> list[Loop]:
    least = HOT_SHARE * call.instructions
    return [loop for loop in call.loops() if loop.instructions >= least and loop.trips >= HOT_TRIPS]


def per_element(call: Call) -> float:
    return call.instructions / call.elements


def print_table(rows: Sequence[Sequence[str]], markdown: bool) -> None:
    if markdown:
        rule = ["---", *["--:"] * (len(rows[0]) - 1)]
        for row in [rows[0], rule, *([f"`{name}`", *rest] for name, *rest in rows[1:])]:
            print("| " + " | ".join(row) + " |")
        return
    widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
    for name, *rest in rows:
        print(name.ljust(widths[0]), *(cell.rjust(width + 1) for cell, width in zip(rest, widths[1:], strict=True)))


def table(calls: Sequence[Call], references: Sequence[Call]) -> list[list[str]]:
    loops = {call.name: hot_loops(call) for call in calls}
    listings = disassemble([loop for hot in loops.values() for loop in hot])
    models = [cycles_per_trip(listings, cpu) for cpu in CPUS.values()]
    rows = [["Workload", "Reference", "Neon", "In loops", *CPUS, "Goal", "Met"]]
    for call, reference in zip(calls, references, strict=True):
        hot = loops[call.name]
        totals = [sum(loop.instructions for loop in hot), *(sum(m[loop] * loop.trips for loop in hot) for m in models)]
        figures = [round(total / call.elements, 2) for total in totals]
        if goals := LOOP_GOALS.get(call.name):
            goal = ", ".join(map(str, goals))
            met = bool(hot) and all(figure <= most for figure, most in zip(figures, goals, strict=True))
        else:
            goal = f"reference / {REFERENCE_GOAL}"
            met = per_element(call) <= per_element(reference) / REFERENCE_GOAL
        counts = [f"{per_element(reference):.0f}", f"{per_element(call):.2f}"]
        cells = [f"{figure:.2f}" if hot else "" for figure in figures]
        rows.append([call.name, *counts, *cells, goal, "yes" if met else "no"])
    return rows


def print_loops(call: Call) -> None:
    print(f"{call.name}: {call.instructions} instructions for {call.elements} elements")
    listings = disassemble(hot_loops(call))
    models = {name: cycles_per_trip(listings, cpu) for name, cpu in CPUS.items()}
    for loop, listing in listings.items():
        cycles = ", ".join(f"{name} {model[loop]:.1f}" for name, model in models.items())
        share = loop.instructions / call.instructions
        print(f"\n  {share:.0%}: {loop.trips} trips of {len(listing)} instructions. Modelled cycles a trip: {cycles}")
        print(*(f"  in {name}" for name in function_names(loop)), *(f"    {line}" for line in listing), sep="\n")
    print()


def check(calls: Sequence[Call], baseline: dict[str, float]) -> bool:
    """Prints each count that has clearly moved, and returns whether none has grown."""
    passed = True
    for call in calls:
        now, before = per_element(call), baseline.get(call.name)
        if before is None or now > before * (1 + ALLOWED_GROWTH):
            print(f"REGRESSION {call.name}: {now:.3f} instructions per element, and the baseline has {before}")
            passed = False
        elif now < before * (1 - ALLOWED_GROWTH):
            print(f"improved {call.name}: {now:.3f} instructions per element, and the baseline has {before}")
    print(f"{len(calls)} workloads counted. `benchmarks/neon --update` accepts their counts as the baseline.")
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/neon", description=__doc__)
    parser.add_argument("probe", help=argparse.SUPPRESS)
    parser.add_argument("--filter", default="", metavar="TEXT", help="only the workloads whose names hold TEXT")
    parser.add_argument("--baseline", type=Path, default=Path(__file__).with_name("baseline.json"), metavar="FILE")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--markdown", action="store_true", help="print the table as Markdown")
    mode.add_argument("--loops", action="store_true", help="print the hot loops' disassembly")
    mode.add_argument("--check", action="store_true", help="fail if a count is over 5%% above the baseline")
    mode.add_argument("--update", action="store_true", help="write the counts to the baseline")
    options = parser.parse_args()
    if options.check and not options.baseline.exists():
        parser.error(f"there is no baseline at {options.baseline}")

    calls = trace(options.probe, "neon", NEON_ELEMENTS, options.filter)
    if not calls:
        parser.error(f"no workload's name holds {options.filter!r}")
    if options.check:
        return 0 if check(calls, json.loads(options.baseline.read_text())) else 1
    if options.update:
        kept = json.loads(options.baseline.read_text()) if options.filter and options.baseline.exists() else {}
        counts = {call.name: round(per_element(call), 3) for call in calls}
        options.baseline.write_text(json.dumps(kept | counts, indent=2) + "\n")
    elif options.loops:
        for call in calls:
            print_loops(call)
    else:
        print(f"Per output element: instructions counted under qemu, and the hot loops' cycles on {', '.join(CPUS)}")
        print("as llvm-mca models them. These are not timings.\n")
        print_table(
            table(calls, trace(options.probe, "reference", REFERENCE_ELEMENTS, options.filter)), options.markdown
        )
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Ends quietly when piped into head.
    sys.exit(main())
