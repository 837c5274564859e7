"""Runs the probe under qemu, and reads instruction counts and loops from its trace."""

import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

MARK = b"qkern_trace_mark"


@dataclass(eq=False)
class Block:
    """Instructions that qemu runs as one: they end at a branch or a page boundary."""

    function: str
    address: int = 0
    words: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Loop:
    """One path round a loop, and how often it was taken."""

    blocks: tuple[Block, ...]
    trips: int

    @property
    def words(self) -> list[int]:
        return [word for block in self.blocks for word in block.words]

    @property
    def instructions(self) -> int:
        return len(self.words) * self.trips


@dataclass(frozen=True)
class Call:
    """One call of a workload, from its checks to its return."""

    name: str
    elements: int
    path: list[Block]

    @property
    def instructions(self) -> int:
        return sum(len(block.words) for block in self.path)

    def loops(self) -> list[Loop]:
        """The hottest first. Each time that the path returns to a block, the cycle is cut out of it and counted."""
        cycles: Counter[tuple[Block, ...]] = Counter()
        rest: list[Block] = []
        places: dict[Block, int] = {}
        for block in self.path:
            if block in places:
                cycle = tuple(rest[places[block] :])
                cycles[cycle] += 1
                for passed in cycle:
                    del places[passed]
                del rest[-len(cycle) :]
            places[block] = len(rest)
            rest.append(block)

        rotated: Counter[tuple[Block, ...]] = Counter()
        for cycle, trips in cycles.items():
            top = cycle.index(min(cycle, key=lambda block: block.address))
            rotated[cycle[top:] + cycle[:top]] += trips
        return sorted((Loop(*item) for item in rotated.items()), key=lambda loop: -loop.instructions)


def marked_paths(log: Iterable[bytes]) -> Iterator[list[Block]]:
    """The blocks that ran between each pair of marks. qemu lists a block's code just before it first runs."""
    blocks: dict[bytes, Block] = {}
    listed = Block("")
    path: list[Block] | None = None
    for line in log:
        block = blocks.get(line)
        if block is None:
            if line.startswith(b"IN:"):
                listed = Block(line[3:].strip().decode())
            elif line.startswith(b"0x"):
                address, word = line.split()[:2]
                listed.address = listed.address or int(address[:-1], 16)
                listed.words.append(int(word, 16))
            elif line.startswith(b"Trace") and line.rstrip().endswith(MARK):
                if path is not None:
                    yield path
                path = [] if path is None else None
            elif line.startswith(b"Trace"):
                if not listed.words:
                    raise SystemExit("error: this qemu does not list instructions. It must be built with Capstone")
                block = blocks[line] = listed
        if block is not None and path is not None:
            path.append(block)


def trace(probe: str, target: str, most_elements: int, name_part: str) -> list[Call]:
    """Calls each workload whose name holds `name_part`, shrunk to `most_elements`."""
    # A fixed CPU and an empty environment keep libc's choice of memcpy, and so the counts, the same everywhere.
    qemu = [shutil.which("qemu-aarch64") or "qemu-aarch64", "-cpu", "neoverse-n1", "-d", "in_asm,exec,nochain"]
    with tempfile.TemporaryFile() as log:
        run = subprocess.run(
            [*qemu, probe, target, str(most_elements), name_part], stdout=subprocess.PIPE, stderr=log, env={}, text=True
        )
        if run.returncode != 0:
            raise SystemExit(f"error: the probe ended with status {run.returncode}\n{run.stdout}")
        log.seek(0)
        rows = [line.split() for line in run.stdout.splitlines()]
        return [Call(name, int(count), path) for (name, count), path in zip(rows, marked_paths(log), strict=True)]
