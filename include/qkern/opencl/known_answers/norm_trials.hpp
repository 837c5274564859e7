// The known-answer tests of the normalizations, which must keep the error bounds of docs/types.md.
#pragma once

#include <qkern/opencl/known_answers/skills.hpp>
#include <qkern/opencl/known_answers/trial.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <limits>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// Tests one normalization of a general program, from f32 to f32.
class NormTrials {
 public:
  NormTrials(const Runtime& runtime, const Program& program) : runtime_(runtime), program_(program) {}

  /// Whether every result was within its bound.
  Result<bool> run(Task task) {
    if (task == Task::LayerNorm || task == Task::RmsNorm) {
      try_last_axis(task, 601, 0);  // Each lane has several members.
      try_last_axis(task, 7, 1e-5f);
    } else if (task == Task::L2Norm) {
      try_l2({samples, 601}, L2Norm::onnx());
      try_l2({samples, 19, 5}, L2Norm::pytorch());
    } else {
      try_windows({.alpha = 0.5f});
      try_windows(LocalResponseNorm::armnn(3, 1, 0.5f, 0, 1, LocalResponseNorm::Region::InMap2D));
    }
    return score_.verdict();
  }

 private:
  static constexpr Index samples = 7;

  void try_last_axis(Task task, Index size, float epsilon) {
    std::vector<float> gamma;
    std::vector<float> beta;
    for (Index i = 0; i < size; ++i) {
      gamma.push_back(inputs_.unit() + 2);
      beta.push_back(inputs_.unit());
    }
    const LayerNorm layer{-1, epsilon, gamma, beta};
    const RmsNorm rms{-1, epsilon, gamma};
    std::array<float, samples> unused{};  // The statistics come back in the answer.
    const KeptLayerNorm kept{layer, unused, unused};
    task == Task::LayerNorm ? try_groups(NormKind::Measured, {samples, size}, kept, layer)
                            : try_groups(NormKind::Rms, {samples, size}, rms, rms);
  }

  void try_l2(const Shape& shape, const L2Norm& norm) { try_groups(NormKind::L2, shape, norm, norm); }

  template <class Descriptor, class Norm>
  void try_groups(NormKind kind, const Shape& shape, const Descriptor& descriptor, const Norm& described) {
    const TensorInfo info{DataType::Float32, shape};
    const Bytes x = hard_samples(info, 1e30f);
    const Input in = reference_input(x, info);
    const Normalization norm = normalization_of(described, in);
    attempt(trial_operation(&descriptor, info, info), x, [&](const Answer& answer) {
      bool is_right = true;
      for (Index group = 0; group < norm.grouping.count(); ++group) {
        is_right = is_right && is_group_right(kind, in, norm, group, answer);
      }
      return is_right;
    });
  }

  static bool is_group_right(NormKind kind, const Input& in, const Normalization& norm, Index group,
                             const Answer& answer) {
    const GroupStatistics want = reference::statistics_of(kind, in, norm, group);
    const bool is_layer = kind == NormKind::Measured;
    bool is_right =
        !is_layer ||
        (is_within(answer.mean[to_size(group)], want.mean, 4e-6 / want.factor + 1e-7 * std::fabs(want.mean) + 1e-44) &&
         is_within(answer.inverse_stddev[to_size(group)], want.factor, 4e-6 * want.factor + 1e-44));
    reference::for_each_member(in, norm.grouping, group, [&](Index position, double x) {
      const double z = (x - want.mean) * want.factor;
      const double gamma = Normalization::value_at(norm.gamma, position % norm.parameter_count, 1);
      const double beta = Normalization::value_at(norm.beta, position % norm.parameter_count, 0);
      const double bound = is_layer ? 4e-6 * ((1 + std::fabs(z)) * gamma + std::fabs(beta))
                                    : 4e-6 * std::fabs(z) * gamma + 1e-37 * (1 + gamma);
      is_right = is_right && is_within(real_at(answer.out, position), z * gamma + beta, bound);
    });
    return is_right;
  }

  void try_windows(const LocalResponseNorm& norm) {
    const TensorInfo info{DataType::Float32, {samples, 6, 4, 5}};
    const Bytes x = hard_samples(info, 1e17f);
    Bytes expected(x.size());
    reference::local_response_norm(reference_input(x, info), reference_output(expected, info, {}),
                                   LrnWindow::of(norm, info.shape));
    const Index window = norm.region == LocalResponseNorm::Region::InMap2D ? norm.size * norm.size : norm.size;
    const double relative = (8 + static_cast<double>(norm.beta) * static_cast<double>(window + 6)) * 0x1p-24;
    attempt(trial_operation(&norm, info, info), x, [&](const Answer& answer) {
      for (Index i = 0; i < info.element_count(); ++i) {
        const auto want = static_cast<double>(real_at(expected, i));
        if (!is_within(real_at(answer.out, i), want, relative * std::fabs(want) + 1e-37)) return false;
      }
      return true;
    });
  }

  template <class Judge>
  void attempt(const Operation& operation, const Bytes& x, const Judge& is_right) {
    if (!score_.is_perfect()) return;
    const Recipe recipe({&operation, 1}, *operation.in, *operation.out, runtime_.abilities());
    score_.add(answer_of(runtime_, program_, recipe, x), is_right);
  }

  /// The samples are ordinary, far from zero, huge, tiny, denormal and zero, and the last holds a NaN.
  Bytes hard_samples(const TensorInfo& info, float huge) {
    const std::array<float, samples> spreads = {3, 1, huge, 1e-25f, 1e-40f, 0, 1};
    std::vector<float> values;
    for (std::size_t sample = 0; sample < spreads.size(); ++sample) {
      for (Index i = 0; i < info.element_count() / samples; ++i) {
        values.push_back(inputs_.unit() * spreads[sample] + (sample == 1 ? 1e4f : 0.0f));
      }
    }
    values.back() = std::numeric_limits<float>::quiet_NaN();
    const auto bytes = std::as_bytes(std::span(values));
    return {bytes.begin(), bytes.end()};
  }

  static float real_at(const Bytes& memory, Index position) {
    float value = 0;
    std::memcpy(&value, memory.data() + sizeof value * to_size(position), sizeof value);
    return value;
  }

  static bool is_within(float got, double want, double bound) {
    if (std::isnan(want)) return std::isnan(got);
    if (std::fabs(want) > static_cast<double>(std::numeric_limits<float>::max())) return std::isinf(got);
    return std::fabs(static_cast<double>(got) - want) <= bound;
  }

  const Runtime& runtime_;
  const Program& program_;
  HardInputs inputs_;
  Score score_;
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
