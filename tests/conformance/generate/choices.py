"""Cases of `choose_quantization`: many ranges, and the parameters that a tool chooses for each."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass

import ml_dtypes
import numpy as np
from cases import DTYPES, Array, Case
from inputs import Inputs

RANGES_PER_FORM = 2100  # Shared among the form's types.


@dataclass(frozen=True)
class Form:
    """The modifiers of a calibration. Their names are the case's attributes."""

    symmetric: bool = False
    narrow: bool = False
    reduce_range: bool = False


# From a min and a max, a dtype and a form, to a scale and a zero point.
Tool = Callable[[Array, str, Form], tuple[float, int]]


def choices(prefix: str, convention: str, tool: Tool, form: Form, dtypes: Sequence[str]) -> Iterator[Case]:
    """One case for each type. A range is left out only if the tool's scale is 0 or infinite, which qkern's never is."""
    attrs = {name: True for name, is_set in asdict(form).items() if is_set}
    for dtype in dtypes:
        name = "_".join([prefix, dtype, *attrs])
        steps = 2 ** (ml_dtypes.iinfo(DTYPES[dtype]).bits - form.reduce_range) - 1 - form.narrow
        ranges = Inputs(zlib.crc32(name.encode())).ranges(RANGES_PER_FORM // len(dtypes), steps)
        chosen = np.array([tool(ends, dtype, form) for ends in ranges], np.float64)
        scales, zero_points = chosen[:, 0].astype(np.float32), chosen[:, 1].astype(np.int64)
        usable = np.isfinite(scales) & (scales > 0)
        outputs = {"scale": scales[usable], "zero_point": zero_points[usable].astype(DTYPES[dtype])}
        yield Case(name, "choose_quantization", convention, {"x": ranges[usable]}, outputs, attrs)
