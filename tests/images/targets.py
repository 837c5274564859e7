"""Runs a kernel on every target that can run here, and compares the results with what is expected."""

import numpy as np
import qkern


def on_each_target(kernel, *arguments, **settings):
    results = {}
    for target in qkern.available_targets():
        with qkern.use_target(target):
            results[target] = kernel(*arguments, **settings)
    return results


def require(results, expected, case, within=0):
    assert "reference" in results
    for target, result in results.items():
        assert result.shape == expected.shape, (case, target)
        assert np.abs(result.astype(np.float64) - expected).max() <= within, (case, target)
