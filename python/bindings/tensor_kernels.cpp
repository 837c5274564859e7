// The kernels that take any tensor: normalizations, and those that move elements.
#include "arrays.hpp"
#include "choices.hpp"
#include "kernel.hpp"

namespace qkern::python {
namespace {

using Floats = DenseArray<const float>;

/// A copy, since a descriptor outlives the call that makes it.
Values<float> kept(const Floats& array) { return std::vector(array.data(), array.data() + array.size()); }

Kernel l2_norm_kernel(std::string_view preset, std::optional<int> axis, std::optional<float> epsilon) {
  auto norm = choose<L2Norm>("preset", preset,
                             {{"onnx", L2Norm::onnx()},
                              {"pytorch", L2Norm::pytorch()},
                              {"tflite", L2Norm::tflite()},
                              {"armnn", L2Norm::armnn()},
                              {"compute_library", L2Norm::compute_library(0)}});
  if (preset == "compute_library" && !axis) throw std::invalid_argument("l2_norm: compute_library has no default axis");
  norm.axis = axis.value_or(norm.axis);
  norm.epsilon = epsilon.value_or(norm.epsilon);
  return converting(norm, l2_norm);
}

Kernel local_response_norm_kernel(std::string_view preset, Index size, float alpha, float beta, float bias,
                                  std::optional<int> axis, std::string_view region) {
  using Lrn = LocalResponseNorm;
  Lrn norm = choose<Lrn>("preset", preset,
                         {{"onnx", Lrn::onnx(size, alpha, beta, bias)},
                          {"pytorch", Lrn::pytorch(size, alpha, beta, bias)},
                          {"armnn", Lrn::armnn(size, alpha, beta, bias)},
                          {"compute_library", Lrn::compute_library(size, alpha, beta, bias)},
                          {"tensorflow", Lrn::tensorflow(0, alpha, beta, bias)}});
  norm.size = size;  // TensorFlow's preset took a radius.
  norm.axis = axis.value_or(norm.axis);
  norm.region = choose<Lrn::Region>(
      "region", region,
      {{"cross_map", Lrn::Region::CrossMap}, {"in_map_1d", Lrn::Region::InMap1D}, {"in_map_2d", Lrn::Region::InMap2D}});
  return converting(norm, local_response_norm);
}

Kernel pad_kernel(const std::vector<Index>& before, const std::vector<Index>& after, std::string_view mode, double fill,
                  bool fill_is_code) {
  const auto border = choose<PadMode>("mode", mode,
                                      {{"constant", PadMode::Constant},
                                       {"reflect", PadMode::Reflect},
                                       {"symmetric", PadMode::Symmetric},
                                       {"edge", PadMode::Edge},
                                       {"wrap", PadMode::Wrap}});
  return converting(Pad{before, after, border, {fill, fill_is_code}}, pad);
}

void bind_normalizations(nb::module_& module) {
  module.def(
      "standardize",
      [](int axis, const Floats& mean, const Floats& stddev) {
        return converting(Standardize{axis, kept(mean), kept(stddev)}, standardize);
      },
      "axis"_a, "mean"_a, "stddev"_a);
  module.def(
      "layer_norm",
      [](int axis, float epsilon, const Floats& gamma, const Floats& beta) {
        return converting(LayerNorm{axis, epsilon, kept(gamma), kept(beta)}, layer_norm);
      },
      "axis"_a, "epsilon"_a, "gamma"_a, "beta"_a);
  module.def(
      "layer_norm_with_statistics",
      [](int axis, float epsilon, const Floats& gamma, const Floats& beta, const DenseArray<float>& mean,
         const DenseArray<float>& inverse_stddev) {
        return make_kernel(LayerNorm{axis, epsilon, kept(gamma), kept(beta)},
                           [mean, inverse_stddev](const AnyConstView& in, const AnyView& out, const LayerNorm& norm,
                                                  Rounding rule, const Context& context) {
                             return layer_norm(in, out, norm, span_of(mean), span_of(inverse_stddev), rule, context);
                           });
      },
      "axis"_a, "epsilon"_a, "gamma"_a, "beta"_a, "mean"_a.noconvert(), "inverse_stddev"_a.noconvert());
  module.def(
      "rms_norm",
      [](int axis, float epsilon, const Floats& gamma) {
        return converting(RmsNorm{axis, epsilon, kept(gamma)}, rms_norm);
      },
      "axis"_a, "epsilon"_a, "gamma"_a);
  module.def(
      "instance_norm",
      [](int axis, float epsilon, const Floats& gamma, const Floats& beta) {
        return converting(InstanceNorm{axis, epsilon, kept(gamma), kept(beta)}, instance_norm);
      },
      "axis"_a, "epsilon"_a, "gamma"_a, "beta"_a);
  module.def(
      "group_norm",
      [](Index groups, int axis, float epsilon, const Floats& gamma, const Floats& beta) {
        return converting(GroupNorm{groups, axis, epsilon, kept(gamma), kept(beta)}, group_norm);
      },
      "groups"_a, "axis"_a, "epsilon"_a, "gamma"_a, "beta"_a);
  module.def(
      "batch_norm",
      [](int axis, float epsilon, const Floats& mean, const Floats& variance, const Floats& gamma, const Floats& beta) {
        return converting(BatchNorm{axis, epsilon, kept(mean), kept(variance), kept(gamma), kept(beta)}, batch_norm);
      },
      "axis"_a, "epsilon"_a, "mean"_a, "variance"_a, "gamma"_a, "beta"_a);
  module.def(
      "l1_norm", [](int axis, float epsilon) { return converting(L1Norm{axis, epsilon}, l1_norm); }, "axis"_a,
      "epsilon"_a);
  module.def("l2_norm", &l2_norm_kernel, "preset"_a, "axis"_a.none(), "epsilon"_a.none());
  module.def("local_response_norm", &local_response_norm_kernel, "preset"_a, "size"_a, "alpha"_a, "beta"_a, "bias"_a,
             "axis"_a.none(), "region"_a);
  module.def(
      "softmax", [](int axis, float beta) { return converting(Softmax{axis, beta}, softmax); }, "axis"_a, "beta"_a);
}

void bind_movements(nb::module_& module) {
  module.def("pad", &pad_kernel, "before"_a, "after"_a, "mode"_a, "fill"_a, "fill_is_code"_a);
  module.def(
      "permute",
      [](const std::vector<Index>& order, bool is_inverse) {
        return keeping_type(is_inverse ? Permute::armnn(order) : Permute(order), permute);
      },
      "order"_a, "is_inverse"_a);
  module.def(
      "reshape", [](const std::vector<Index>& shape) { return keeping_type(Reshape{shape}, reshape); }, "shape"_a);
  module.def(
      "select_channels",
      [](const std::vector<Index>& channels) { return keeping_type(SelectChannels(channels), select_channels); },
      "channels"_a);
}

}  // namespace

void bind_tensor_kernels(nb::module_& module) {
  bind_normalizations(module);
  bind_movements(module);
}

}  // namespace qkern::python
