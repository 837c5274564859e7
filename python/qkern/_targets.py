"""Which code runs the kernels."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from . import _core

_target = ContextVar("qkern_target", default="auto")


def available_targets() -> list[str]:
    """Gives the targets that this build and this CPU can run, such as "reference" and "avx2"."""
    return _core.targets()


def selected_target() -> str:
    """Gives the target that kernels run on. It is the fastest, except inside `use_target`."""
    return native_context(1).target


@contextmanager
def use_target(target: str) -> Iterator[None]:
    """Within a `with` block, and on this thread alone, runs kernels and makes plans on one of `available_targets()`."""
    token = _target.set(_core.Context(target, 1).target)
    try:
        yield
    finally:
        _target.reset(token)


def native_context(threads: int) -> _core.Context:
    """The extension's context for a call."""
    return _core.Context(_target.get(), threads)
