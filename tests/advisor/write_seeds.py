"""write_seeds.py FOLDER  Writes small models of every form, for the fuzzer to start from."""

import sys
from pathlib import Path

import limits
import operators as o
from models import model_of, packed, with_outside_buffers
from support import SHARED_MODELS

MOST_BYTES = 16384


def main(folder: Path) -> None:
    outside = [pair[1] for pair in limits.all_limits()]
    operators = [*o.every_operator(), *outside, *limits.never_on_the_npu(), *limits.beyond_the_rules()]
    seeds = [packed(model_of([operator])) for operator in operators]
    seeds += [with_outside_buffers(model_of([o.conv()], [o.dense()])), *(model.read_bytes() for model in SHARED_MODELS)]
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        if len(seed) <= MOST_BYTES:
            (folder / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
