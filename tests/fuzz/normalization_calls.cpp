#include "fuzz/kinds.hpp"

#include <qkern/qkern.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

namespace qkern::fuzz {
namespace {

/// A call with the arguments that most normalizations share.
struct Normalization {
  Normalization(Choices& choose, const char* name, bool has_channels)
      : shape(choose_shape(choose, 1)),
        call(same_shape_call(choose, name, shape, Values::Moderate)),
        epsilon(choose.spoiled(1e-5f)) {
    const int index = choose.below(shape.rank());
    axis = choose.spelled(index, shape);
    channels = shape[index];
    const Index count = !has_channels ? detail::product(shape, index, shape.rank()) : choose.one_in(4) ? 1 : channels;
    gamma = choose_array(choose, count, -2, 2);
    beta = choose_array(choose, count, -2, 2);
  }

  /// The call, with `kernel(arguments, in, out, rule, context)` as its kernel.
  template <class Kernel>
  Call with(const Kernel& kernel) {
    Call result = std::move(call);
    result.kernel = std::bind_front(kernel, std::move(*this));
    return result;
  }

  Shape shape;
  Call call;
  float epsilon;
  int axis;
  Index channels;
  std::vector<float> gamma;
  std::vector<float> beta;
};

Call standardize_call(Choices& choose) {
  const Shape shape = choose_shape(choose, 1);
  const int axis = choose.below(shape.rank());
  Call call = same_shape_call(choose, "standardize", shape, Values::Hard);
  call.kernel = [axis = choose.spelled(axis, shape),
                 mean = choose_array(choose, choose.one_in(4) ? 1 : shape[axis], -3, 3),
                 stddev = choose_array(choose, choose.one_in(4) ? 1 : shape[axis], 0.01, 3)](
                    In in, Out out, Rounding rule, const Context& c) {
    return standardize(in, out, {axis, mean, stddev}, rule, c);
  };
  return call;
}

Call layer_norm_call(Choices& choose) {
  return Normalization(choose, "layer_norm", false).with([](const Normalization& n, In in, Out out, auto... rest) {
    return layer_norm(in, out, LayerNorm{n.axis, n.epsilon, n.gamma, n.beta}, rest...);
  });
}

Call rms_norm_call(Choices& choose) {
  return Normalization(choose, "rms_norm", false).with([](const Normalization& n, In in, Out out, auto... rest) {
    return rms_norm(in, out, RmsNorm{n.axis, n.epsilon, n.gamma}, rest...);
  });
}

Call instance_norm_call(Choices& choose) {
  return Normalization(choose, "instance_norm", true).with([](const Normalization& n, In in, Out out, auto... rest) {
    return instance_norm(in, out, InstanceNorm{n.axis, n.epsilon, n.gamma, n.beta}, rest...);
  });
}

Call group_norm_call(Choices& choose) {
  Normalization arguments(choose, "group_norm", true);
  Index groups = choose.between(1, std::max<Index>(arguments.channels, 1));
  while (arguments.channels % groups != 0) --groups;
  return arguments.with([groups = choose.spoiled(groups)](const Normalization& n, In in, Out out, auto... rest) {
    return group_norm(in, out, GroupNorm{groups, n.axis, n.epsilon, n.gamma, n.beta}, rest...);
  });
}

Call batch_norm_call(Choices& choose) {
  Normalization arguments(choose, "batch_norm", true);
  return arguments.with([mean = choose_array(choose, arguments.channels, -2, 2),
                         variance = choose_array(choose, arguments.channels, 0.5, 2)](const Normalization& n, In in,
                                                                                      Out out, auto... rest) {
    return batch_norm(in, out, BatchNorm{n.axis, n.epsilon, mean, variance, n.gamma, n.beta}, rest...);
  });
}

Call l1_norm_call(Choices& choose) {
  return Normalization(choose, "l1_norm", true).with([](const Normalization& n, In in, Out out, auto... rest) {
    return l1_norm(in, out, L1Norm{n.axis, n.epsilon}, rest...);
  });
}

Call l2_norm_call(Choices& choose) {
  const L2Norm::Floor floor = choose.up_to(L2Norm::Floor::SumOfSquares);
  return Normalization(choose, "l2_norm", true).with([floor](const Normalization& n, In in, Out out, auto... rest) {
    return l2_norm(in, out, L2Norm{n.axis, n.epsilon, floor}, rest...);
  });
}

Call softmax_call(Choices& choose) {
  const float beta = choose.spoiled(choose.generator().uniform(0.1, 4));
  return Normalization(choose, "softmax", true).with([beta](const Normalization& n, In in, Out out, auto... rest) {
    return softmax(in, out, Softmax{n.axis, beta}, rest...);
  });
}

Call local_response_norm_call(Choices& choose) {
  using Lrn = LocalResponseNorm;
  const Lrn::Region region = choose.up_to(Lrn::Region::InMap2D);
  const Shape shape = choose_shape(choose, region == Lrn::Region::CrossMap ? 1 : 3);
  const Lrn norm{.size = choose.spoiled(choose.between(1, 9)),
                 .alpha = choose.spoiled(choose.generator().uniform(0, 1)),
                 .beta = choose.spoiled(choose.pick(std::array{0.75f, 0.5f, 1.0f, choose.generator().uniform(-1, 3)})),
                 .bias = choose.spoiled(choose.generator().uniform(0.5, 2)),
                 .axis = choose.axis(shape),
                 .region = region,
                 .even_window = choose.up_to(Lrn::EvenWindow::Widened),
                 .averages = choose.one_in(2)};
  Call call = call_between(choose, "local_response_norm", shape, shape, Values::Moderate);
  call.kernel = [norm](In in, Out out, Rounding rule, const Context& c) {
    return local_response_norm(in, out, norm, rule, c);
  };
  return call;
}

}  // namespace

Call normalization_call(Choices& choose) {
  return choose.pick(std::array{standardize_call, layer_norm_call, rms_norm_call, instance_norm_call, group_norm_call,
                                batch_norm_call, l1_norm_call, l2_norm_call, softmax_call,
                                local_response_norm_call})(choose);
}

}  // namespace qkern::fuzz
