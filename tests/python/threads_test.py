"""Threads, forks, the GIL and targets."""

import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import qkern
from samples import assert_same, pixels, reals

LARGE = reals(2000, 2000)


def test_any_number_of_threads_gives_the_same_bytes():
    assert_same(qkern.quantize(LARGE, "QAsymmS8", scale=0.1, threads=5), qkern.quantize(LARGE, "QAsymmS8", scale=0.1))
    with pytest.raises(ValueError, match="threads must be at least 1, but is 0"):
        qkern.softmax(LARGE, threads=0)


def test_threads_share_a_plan():
    images = [pixels(900, 1200, 3, seed=seed) for seed in range(4)]
    pipeline = qkern.Pipeline(qkern.Resize(width=1000, height=800), qkern.Standardize(stddev=255))
    plan = pipeline.plan(images[0], threads=3)
    assert plan.workspace_bytes > pipeline.plan(images[0]).workspace_bytes  # Each task has rows of its own.
    with ThreadPoolExecutor(4) as pool:
        for image, result in zip(images, pool.map(plan, images), strict=True):
            assert_same(result, pipeline(image))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_work_after_a_fork():
    plan = qkern.Pipeline(qkern.To("Float16")).plan(LARGE, threads=3)
    expected = plan(LARGE)
    child = multiprocessing.get_context("fork").Process(target=lambda: assert_same(plan(LARGE), expected), daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda out: qkern.cast(LARGE, "Float32", out=out),
        lambda out: qkern.softmax(LARGE, out=out),
        lambda out: qkern.Pipeline(qkern.Softmax())(LARGE, out=out),
    ],
)
def test_the_gil_is_released(call):
    """Python code can see an output that is half written only if it runs during the call."""
    out, seen = LARGE.copy(), threading.Event()
    ends, mark = out.reshape(-1)[:: out.size - 1], -12345

    def call_until_seen():
        for _ in range(200):
            if not seen.is_set():
                ends[:] = mark
                call(out)

    with ThreadPoolExecutor(1) as pool:
        calls = pool.submit(call_until_seen)
        while not calls.done():
            first, last = ends.tolist()
            if first != mark and last == mark:
                seen.set()
    calls.result()
    assert seen.is_set()


def test_targets():
    fastest = qkern.selected_target()
    assert fastest in qkern.available_targets()
    with qkern.use_target("reference"):
        assert qkern.selected_target() == "reference"
        assert "reference" in str(qkern.Pipeline(qkern.Softmax()).plan(LARGE))
    assert qkern.selected_target() == fastest
    with pytest.raises(ValueError, match="target must be one of 'auto', 'reference'"), qkern.use_target("opencl"):
        pass
