"""The normalizations and softmax. Each reads any type, and writes the type that `to` names."""

from dataclasses import dataclass

import numpy as np

from . import _core
from ._arrays import Array, ArrayLike, Out, floats
from ._conversions import To, run_converting
from ._names import DataType, L2Preset, LrnPreset, LrnRegion
from ._stages import KernelStage
from ._tensor import TensorLike, as_tensor


@dataclass(frozen=True, kw_only=True, eq=False)
class Standardize(KernelStage):
    """`standardize` as a stage."""

    mean: ArrayLike | None = None
    stddev: ArrayLike | None = None
    axis: int | None = None

    def _kernel(self) -> _core.Kernel:
        mean, stddev = floats("mean", self.mean), floats("stddev", self.stddev)
        if self.axis is None and max(mean.size, stddev.size) > 1:
            raise ValueError("standardize: several means or stddevs need an axis, such as -1 for HWC or 1 for NCHW")
        return _core.standardize(self.axis or 0, mean, stddev)


def standardize(
    x: TensorLike,
    *,
    mean: ArrayLike | None = None,
    stddev: ArrayLike | None = None,
    axis: int | None = None,
    to: To | DataType | None = None,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Gives `(x - mean) / stddev`, computed in float32.

    Args:
        x: Any type. Codes with no parameters count as pixel values.
        mean: One value, or one for each channel. The default is 0.
        stddev: The same. The default is 1.
        axis: The channel axis, which several values need.
        to: The type of the result, or a `To` with its parameters. By default it is that of `out`, or else "Float32".
        out: Where to write the result, which is then returned.
        threads: The most threads to use.
    """
    return run_converting(Standardize(mean=mean, stddev=stddev, axis=axis)._kernel(), x, to, out, threads)


@dataclass(frozen=True, kw_only=True, eq=False)
class LayerNorm(KernelStage):
    """`layer_norm` as a stage."""

    gamma: ArrayLike | None = None
    beta: ArrayLike | None = None
    axis: int = -1
    epsilon: float = 1e-5

    def _kernel(self) -> _core.Kernel:
        return _core.layer_norm(self.axis, self.epsilon, floats("gamma", self.gamma), floats("beta", self.beta))


def layer_norm(
    x: TensorLike,
    *,
    gamma: ArrayLike | None = None,
    beta: ArrayLike | None = None,
    axis: int = -1,
    epsilon: float = 1e-5,
    to: To | DataType | None = None,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Gives `(x - mean) / sqrt(variance + epsilon) * gamma + beta`, over `axis` and all the axes after it.

    `gamma` and `beta` have one value for each element of those axes. The last arguments are as in `standardize`.
    """
    return run_converting(LayerNorm(gamma=gamma, beta=beta, axis=axis, epsilon=epsilon)._kernel(), x, to, out, threads)


def layer_norm_with_statistics(
    x: TensorLike,
    *,
    gamma: ArrayLike | None = None,
    beta: ArrayLike | None = None,
    axis: int = -1,
    epsilon: float = 1e-5,
    to: To | DataType | None = None,
    out: Out | None = None,
    threads: int = 1,
) -> tuple[Out, Array, Array]:
    """Gives the result of `layer_norm`, each group's mean, and its `1 / sqrt(variance + epsilon)`.

    Those two have the shape of the axes before `axis`.
    """
    tensor = as_tensor(x)
    mean, inverse_stddev = (np.empty(tensor.shape[:axis], np.float32) for _ in range(2))
    kernel = _core.layer_norm_with_statistics(
        axis, epsilon, floats("gamma", gamma), floats("beta", beta), mean, inverse_stddev
    )
    return run_converting(kernel, tensor, to, out, threads), mean, inverse_stddev


@dataclass(frozen=True, kw_only=True, eq=False)
class RmsNorm(KernelStage):
    """`rms_norm` as a stage."""

    gamma: ArrayLike | None = None
    axis: int = -1
    epsilon: float = 1e-5

    def _kernel(self) -> _core.Kernel:
        return _core.rms_norm(self.axis, self.epsilon, floats("gamma", self.gamma))


def rms_norm(
    x: TensorLike,
    *,
    gamma: ArrayLike | None = None,
    axis: int = -1,
    epsilon: float = 1e-5,
    to: To | DataType | None = None,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Gives `x / sqrt(mean(x**2) + epsilon) * gamma`, over `axis` and all the axes after it.

    `gamma` has one value for each element of those axes. The last arguments are as in `standardize`.
    """
    return run_converting(RmsNorm(gamma=gamma, axis=axis, epsilon=epsilon)._kernel(), x, to, out, threads)


@dataclass(frozen=True, kw_only=True, eq=False)
class InstanceNorm(KernelStage):
    """`instance_norm` as a stage."""

    gamma: ArrayLike | None = None
    beta: ArrayLike | None = None
    axis: int = 1
    epsilon: float = 1e-5

    def _kernel(self) -> _core.Kernel:
        return _core.instance_norm(self.axis, self.epsilon, floats("gamma", self.gamma), floats("beta", self.beta))


def instance_norm(
    x: TensorLike,
    *,
    gamma: ArrayLike | None = None,
    beta: ArrayLike | None = None,
    axis: int = 1,
    epsilon: float = 1e-5,
    to: To | DataType | None = None,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Normalizes each channel of each sample by its own mean and variance.

    `axis` is the channel axis: 1 for NCHW, and -1 for NHWC. `gamma` and `beta` have one value for each channel, or one
    for all. The last arguments are as in `standardize`.
    """
    stage = InstanceNorm(gamma=gamma, beta=beta, axis=axis, epsilon=epsilon)
    return run_converting(stage._kernel(), x, to, out, threads)


@dataclass(frozen=True, kw_only=True, eq=False)
class GroupNorm(KernelStage):
    """`group_norm` as a stage."""

    groups: int
    gamma: ArrayLike | None = None
    beta: ArrayLike | None = None
    axis: int = 1
    epsilon: float = 1e-5

    def _kernel(self) -> _core.Kernel:
        gamma, beta = floats("gamma", self.gamma), floats("beta", self.beta)
        return _core.group_norm(self.groups, self.axis, self.epsilon, gamma, beta)


def group_norm(
    x: TensorLike,
    *,
    groups: int,
    gamma: ArrayLike | None = None,
    beta: ArrayLike | None = None,
    axis: int = 1,
    epsilon: float = 1e-5,
    to: To | DataType | None = None,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """`instance_norm` in which neighbouring channels form `groups` groups, each with one mean and variance."""
    stage = GroupNorm(groups=groups, gamma=gamma, beta=beta, axis=axis, epsilon=epsilon)
    return run_converting(stage._kernel(), x, to, out, threads)


@dataclass(frozen=True, kw_only=True, eq=False)
class BatchNorm(KernelStage):
    """`batch_norm` as a stage."""

    mean: ArrayLike | None = None
    variance: ArrayLike | None = None
    gamma: ArrayLike | None = None
    beta: ArrayLike | None = None
    axis: int = 1
    epsilon: float = 1e-5

    def _kernel(self) -> _core.Kernel:
        mean, variance = floats("mean", self.mean), floats("variance", self.variance)
        gamma, beta = floats("gamma", self.gamma), floats("beta", self.beta)
        return _core.batch_norm(self.axis, self.epsilon, mean, variance, gamma, beta)


def batch_norm(
    x: TensorLike,
    *,
    mean: ArrayLike | None = None,
    variance: ArrayLike | None = None,
    gamma: ArrayLike | None = None,
    beta: ArrayLike | None = None,
    axis: int = 1,
    epsilon: float = 1e-5,
    to: To | DataType | None = None,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Gives `(x - mean) / sqrt(variance + epsilon) * gamma + beta`, as in inference.

    Each array has one value for each channel along `axis`, or one for all. The last arguments are as in `standardize`.
    """
    stage = BatchNorm(mean=mean, variance=variance, gamma=gamma, beta=beta, axis=axis, epsilon=epsilon)
    return run_converting(stage._kernel(), x, to, out, threads)


@dataclass(frozen=True, kw_only=True, eq=False)
class L1Norm(KernelStage):
    """`l1_norm` as a stage."""

    axis: int = -1
    epsilon: float = 0

    def _kernel(self) -> _core.Kernel:
        return _core.l1_norm(self.axis, self.epsilon)


def l1_norm(
    x: TensorLike,
    *,
    axis: int = -1,
    epsilon: float = 0,
    to: To | DataType | None = None,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Gives `x / max(sum(abs(x)), epsilon)` along an axis, or zeros where that divisor is 0.

    The last arguments are as in `standardize`.
    """
    return run_converting(L1Norm(axis=axis, epsilon=epsilon)._kernel(), x, to, out, threads)


@dataclass(frozen=True, kw_only=True, eq=False)
class L2Norm(KernelStage):
    """`l2_norm` as a stage."""

    axis: int | None = None
    epsilon: float | None = None
    preset: L2Preset = "onnx"

    def _kernel(self) -> _core.Kernel:
        return _core.l2_norm(self.preset, self.axis, self.epsilon)


def l2_norm(
    x: TensorLike,
    *,
    axis: int | None = None,
    epsilon: float | None = None,
    preset: L2Preset = "onnx",
    to: To | DataType | None = None,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Gives `x / sqrt(sum(x**2))` along an axis, or zeros where that divisor is 0.

    `preset` names the runtime that says where epsilon goes, and gives the defaults of `axis` and `epsilon`. Those of
    "onnx" are -1 and 0. The last arguments are as in `standardize`.
    """
    return run_converting(L2Norm(axis=axis, epsilon=epsilon, preset=preset)._kernel(), x, to, out, threads)


@dataclass(frozen=True, kw_only=True, eq=False)
class LocalResponseNorm(KernelStage):
    """`local_response_norm` as a stage."""

    size: int
    alpha: float = 1e-4
    beta: float = 0.75
    bias: float = 1
    axis: int | None = None
    region: LrnRegion = "cross_map"
    preset: LrnPreset = "onnx"

    def _kernel(self) -> _core.Kernel:
        return _core.local_response_norm(
            self.preset, self.size, self.alpha, self.beta, self.bias, self.axis, self.region
        )


def local_response_norm(
    x: TensorLike,
    *,
    size: int,
    alpha: float = 1e-4,
    beta: float = 0.75,
    bias: float = 1,
    axis: int | None = None,
    region: LrnRegion = "cross_map",
    preset: LrnPreset = "onnx",
    to: To | DataType | None = None,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Gives `x / (bias + alpha * S)**beta`, where S sums the squares in a window around x.

    `size` is the window's length, so for TensorFlow it is twice the radius plus one. `region` says whether it spans
    channels, columns, or columns and rows. `preset` names the runtime that says where an even window lies and whether
    alpha is divided by the size. The channel axis is 1 by default, or -1 for "tensorflow". The last arguments are as in
    `standardize`.
    """
    stage = LocalResponseNorm(size=size, alpha=alpha, beta=beta, bias=bias, axis=axis, region=region, preset=preset)
    return run_converting(stage._kernel(), x, to, out, threads)


@dataclass(frozen=True, kw_only=True, eq=False)
class Softmax(KernelStage):
    """`softmax` as a stage."""

    axis: int = -1
    beta: float = 1

    def _kernel(self) -> _core.Kernel:
        return _core.softmax(self.axis, self.beta)


def softmax(
    x: TensorLike,
    *,
    axis: int = -1,
    beta: float = 1,
    to: To | DataType | None = None,
    out: Out | None = None,
    threads: int = 1,
) -> Out:
    """Gives `exp(beta * x)`, divided by its sum along an axis. The last arguments are as in `standardize`."""
    return run_converting(Softmax(axis=axis, beta=beta)._kernel(), x, to, out, threads)
