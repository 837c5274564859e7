"""A model's input, from the model's own config."""

import importlib
import json
import os
import re
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, Self, cast

import numpy as np

from . import _core
from ._arrays import SupportsDLPack
from ._batches import Images, Pixels, samples_of
from ._conversions import To
from ._dtypes import DTYPES, unit_of
from ._frames import YuvFrame
from ._framing import Orient
from ._names import ChannelOrder, DataType, ProcessorBackend, TensorKind, YuvMatrix
from ._outputs import prepare_output, real_type_for
from ._targets import native_context
from ._tensor import Tensor, native_input

CONFIG_FILES = ["preprocessor_config.json", "processor_config.json", "config.json"]
MOST_KEPT_PLANS = 64


class ImageProcessor:
    """The preprocessing of a vision model, with the very bits that transformers gives.

    Threads can share it, and it can be pickled, so data loaders' workers can use it.

    Args:
        config: The contents of a `preprocessor_config.json`, a `processor_config.json` or timm's `config.json`.
        backend: Which of the two implementations in transformers to match.
        family: Such as "ViT". It replaces the one that the config names, if that names any.
        **overrides: Settings that replace the config's, such as `size={"height": 384, "width": 384}`.
    """

    def __init__(
        self,
        config: Mapping[str, Any] | str | bytes,
        *,
        backend: ProcessorBackend = "torchvision",
        family: str | None = None,
        **overrides: Any,
    ) -> None:
        if isinstance(config, os.PathLike) or (isinstance(config, str) and "{" not in config):
            raise ValueError("config must be a dict or JSON text; for a path or a name, call from_pretrained")
        text = config if isinstance(config, str | bytes) else _json_of(config)
        encoded = text.encode() if isinstance(text, str) else text
        self._adopt(_core.ImageProcessor.from_json(encoded, backend, family or "", _json_of(overrides)), backend)

    @classmethod
    def from_pretrained(
        cls,
        name_or_path: str | os.PathLike[str],
        *,
        backend: ProcessorBackend = "torchvision",
        family: str | None = None,
        revision: str | None = None,
        **overrides: Any,
    ) -> Self:
        """Reads a model's folder or its config file. With `huggingface_hub`, it also takes a name on the hub.

        `revision` is a branch, tag or commit there. The other arguments are those of the class.
        """
        path = Path(name_or_path)
        if isinstance(name_or_path, str) and not path.exists() and _is_hub_name(name_or_path):
            path = _downloaded(name_or_path, revision)
        processor = cls.__new__(cls)
        processor._adopt(
            _core.ImageProcessor.from_pretrained(path, backend, family or "", _json_of(overrides)), backend
        )
        return processor

    @property
    def family(self) -> str:
        """The name of its class in transformers, without "ImageProcessor"."""
        return self._native.family

    @property
    def backend(self) -> ProcessorBackend:
        """The implementation in transformers that it matches."""
        return self._backend

    def __call__(
        self,
        images: Images,
        *,
        return_tensors: TensorKind = "np",
        to: To | DataType | None = None,
        channels_last: bool = False,
        input_data_format: ChannelOrder | None = None,
        orient: Orient | None = None,
        matrix: YuvMatrix = "bt601_limited",
        out: SupportsDLPack | None = None,
        threads: int = 1,
    ) -> dict[str, Any]:
        """Gives `pixel_values`, and the family's masks, grids and sizes, under the keys that transformers has.

        Args:
            images: PIL images, uint8 arrays or tensors, or `YuvFrame`s: one, or a list. For Idefics3, a list of lists
                is a batch of samples.
            return_tensors: "np" gives numpy arrays, and "pt" torch tensors.
            to: The type of `pixel_values`, such as "BFloat16" or `To("QAsymmS8", scale=0.02)`. By default it is that of
                `out`, or else "Float32".
            channels_last: Whether the channels of `pixel_values` come last.
            input_data_format: Where an array's channels are. It is needed only if the shape leaves that open.
            orient: What sets the images upright first.
            matrix: How a `YuvFrame` becomes RGB.
            out: Where to write `pixel_values`.
            threads: The most threads to use. The bits are the same for any number.
        """
        if return_tensors not in ("np", "pt"):
            raise ValueError(f"return_tensors must be one of 'np', 'pt', but is {return_tensors!r}")
        if orient is not None and not isinstance(orient, Orient):
            raise TypeError(f"orient must be an Orient, such as qkern.Orient(exif=6), but is {orient!r}")
        samples = samples_of(images, self._native.converts_to_rgb, input_data_format)
        pictures = [image for sample in samples for image in sample]
        sample_sizes = tuple(map(len, samples))
        turn = orient._turn() if orient else (0, False)
        sources = [_source_of(image, matrix, turn) for image in pictures]
        conversion = to if isinstance(to, To) else To(to or real_type_for(out))
        if conversion.in_integers is not None:
            raise ValueError("to: in_integers is for requantize and for pipelines")

        context = native_context(threads)
        shapes = tuple(
            (each.height, each.width) if isinstance(each, YuvFrame) else (each.data.shape, each.is_array)
            for each in pictures
        )
        key = (shapes, sample_sizes, turn, matrix, _key_of(conversion), channels_last, threads, context.target)
        plan = self._plans.get(key)
        if plan is None:
            if len(self._plans) >= MOST_KEPT_PLANS:
                self._plans.clear()
            element = conversion._info(())
            plan = self._native.plan(sources, sample_sizes, element, conversion._rule(), channels_last, context)
            self._plans[key] = plan

        if out is None and return_tensors == "pt":
            out = _empty_torch_tensor(plan.output)
        pixel_values, target = prepare_output(plan.output, out)
        plan.run(sources, target)
        sides = {side.name: _value_of(side, sample_sizes, return_tensors) for side in plan.side_outputs}
        return {"pixel_values": pixel_values, **sides}

    def __getstate__(self) -> tuple[bytes, ProcessorBackend, str, str]:
        return self._native.json, self._backend, self._native.family, self._native.overrides

    def __setstate__(self, state: tuple[bytes, ProcessorBackend, str, str]) -> None:
        self._adopt(_core.ImageProcessor.from_json(*state), state[1])

    def __repr__(self) -> str:
        return f"ImageProcessor(family={self.family!r}, backend={self.backend!r})"

    def _adopt(self, native: _core.ImageProcessor, backend: ProcessorBackend) -> None:
        self._native = native
        self._backend = backend
        self._plans: dict[Hashable, _core.ProcessorPlan] = {}


def _is_hub_name(text: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", text) is not None and not text.endswith(".json")


def _downloaded(name: str, revision: str | None) -> Path:
    try:
        hub = importlib.import_module("huggingface_hub")
    except ImportError:
        raise ValueError(f"there is no file or folder {name}; for a name on the hub, install huggingface_hub") from None
    return Path(hub.snapshot_download(name, revision=revision, allow_patterns=CONFIG_FILES))


def _source_of(image: Pixels | YuvFrame, matrix: YuvMatrix, turn: tuple[int, bool]) -> _core.SourceImage:
    if isinstance(image, YuvFrame):
        return _core.SourceImage.of_frame(image._native, matrix, *turn)
    return _core.SourceImage.of_pixels(native_input(Tensor(image.data)), image.is_array, *turn)


def _key_of(to: To) -> Hashable:
    """Its parameters by their bytes, since printing may round them."""
    arrays = {name: np.asarray(value) for name, value in to.quantization.items() if value is not None}
    return to.type, to.rounding, *((name, each.dtype, each.shape, each.tobytes()) for name, each in arrays.items())


def _json_of(settings: Mapping[str, Any]) -> str:
    return json.dumps(dict(settings), default=_plain_value)


def _plain_value(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"a setting must be a number, a string, a list or a dict, but is {value!r}")
    return value.tolist()


def _empty_torch_tensor(info: _core.TensorInfo) -> SupportsDLPack:
    """numpy allocates it, since it asks for huge pages, which are much faster to touch first."""
    torch = importlib.import_module("torch")
    storage = np.empty(info.shape, f"i{unit_of(cast(DataType, info.type)).bytes}")
    tensor: SupportsDLPack = torch.from_numpy(storage).view(getattr(torch, DTYPES[cast(DataType, info.type)]))
    return tensor


def _value_of(side: _core.SideOutput, sample_sizes: tuple[int, ...], kind: TensorKind) -> Any:
    values = np.empty(side.shape, np.int64)
    side.write(values)
    if side.name in ("rows", "cols"):  # Samples may differ in length, so these stay lists.
        return [part.tolist() for part in np.split(values, np.cumsum(sample_sizes)[:-1])]
    return values if kind == "np" else importlib.import_module("torch").from_numpy(values)
