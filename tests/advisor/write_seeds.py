"""write_seeds.py FOLDER  Writes small models of every form, for the fuzzer to start from."""

import sys
from dataclasses import replace
from pathlib import Path

import limits
import numpy as np
import operators as o
from models import (
    Operator,
    blockwise_model,
    constant,
    model_of,
    packed,
    streaming_model,
    with_external_weights,
    with_outside_buffers,
)
from support import REAL_MODELS

MOST_BYTES = 16384


def command_streams() -> list[Operator]:
    """The start of a payload for an Ethos-U55-128, in each of the driver's formats."""
    config = (7).to_bytes(4, "little")
    payloads = [b"COP1\1\0\x10\0" + config + bytes(20), b"COP2" + bytes(24) + b"VEUM" + bytes(8) + config + bytes(20)]
    return [replace(o.unary("CUSTOM"), inputs=[constant(list(p), "uint8")], custom_code=b"ethos-u") for p in payloads]


def whole_models() -> list[bytes]:
    external = model_of([o.conv(), o.dense()])
    with_external_weights(external)  # The fuzzer has a file of that name.
    blockwise = blockwise_model(np.ones((4, 32)), np.ones((4, 2), np.float16), np.ones((4, 2), np.int32), blockSize=16)
    streaming = streaming_model()
    return [*map(packed, [external, blockwise, streaming]), with_outside_buffers(model_of([o.conv()], [o.dense()]))]


def main(folder: Path) -> None:
    outside = [pair[1] for pair in [*limits.all_limits(), *limits.u85_limits()]]
    operators = [*o.every_operator(), *outside, *limits.never_on_the_u55(), *limits.beyond_the_rules()]
    operators += [*o.only_on_the_u85(), *command_streams()]
    seeds = [packed(model_of([operator])) for operator in operators]
    seeds += [*whole_models(), *(model.read_bytes() for model in REAL_MODELS)]
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        if len(seed) <= MOST_BYTES:
            (folder / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
