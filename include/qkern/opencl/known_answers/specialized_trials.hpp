// The known-answer test of a specialized program: it must give the bytes of the general one, which has already given
// the reference's. So the program that is tested is the very one that will run.
#pragma once

#include <qkern/opencl/known_answers/trial.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// Makes up small tensors and hard tables for a form, and runs both programs on them.
class SpecializedTrials {
 public:
  SpecializedTrials(const Runtime& runtime, Traversal traversal, const Form& form)
      : runtime_(runtime), traversal_(traversal) {
    arguments_.form = form;
    choose_axes();
  }

  /// Whether the two agreed on every byte.
  Result<bool> run(const Program& specialized, const Program& general) {
    Score score;
    // A transform without an axis has one set of parameters in each round.
    for (std::size_t round = 0; round < 3 && score.is_perfect(); ++round) {
      const Recipe recipe = recipe_of(round);
      const Bytes in = input();
      const Result<Answer> want = answer_of(runtime_, general, recipe, in);
      if (!want.ok()) return want.status();
      score.add(answer_of(runtime_, specialized, recipe, in), [&](const Answer& got) {
        return got.out == want->out && got.mean == want->mean && got.inverse_stddev == want->inverse_stddev;
      });
    }
    return score.verdict();
  }

 private:
  /// Which NaN a normalization gives is not promised, so its trials stay finite.
  [[nodiscard]] bool stays_finite() const {
    return traversal_ == Traversal::Groups || traversal_ == Traversal::Windows;
  }

  [[nodiscard]] uint extent_of(int axis) const { return arguments_.axes[axis].extent.value; }

  /// Both tensors get the same extents, which keep what the form says of quads. Each is dense in its own order.
  void choose_axes() {
    const Form& form = arguments_.form;
    const int last = form.rank - 1;
    const uint length = form.rank == 1 ? 1028 : form.rank == 2 && !stays_finite() ? 68 : 20;
    arguments_.count = 1;
    for (int axis = last; axis >= 0; --axis) {
      uint extent = form.rank <= 4 ? 5 : 2;
      if (axis == form.near_axis) extent = form.in_quads != 0 ? length : length - 1;
      if (axis == last) extent = form.out_quads != 0 ? length : length - 1;
      arguments_.axes[axis] = {divisor_of(extent), 1, arguments_.count};
      arguments_.count *= extent;
    }
    uint stride = extent_of(form.near_axis);
    for (int axis = last; axis >= 0; --axis) {
      if (axis == form.near_axis) continue;
      arguments_.axes[axis].in_stride = stride;
      stride *= extent_of(axis);
    }
  }

  Recipe recipe_of(std::size_t round) {
    tables_.clear();
    for (int s = 0; s < arguments_.form.transform_count; ++s) add_table(s, round);
    if (!stays_finite()) return {arguments_, tables_, nullptr, runtime_.abilities()};

    const Index length = extent_of(arguments_.form.rank - 1);
    const TensorInfo reals{DataType::Float32, {arguments_.count / length, length}};
    std::vector<float> weights(to_size(length));
    for (float& weight : weights) weight = 40 * inputs_.unit();
    const auto with = [&](const auto& descriptor) {
      const Operation norm = trial_operation(&descriptor, reals, reals);
      return Recipe(arguments_, tables_, &norm, runtime_.abilities());
    };
    if (traversal_ == Traversal::Windows) return with(LocalResponseNorm{.size = 3, .axis = round == 0 ? 0 : 1});
    const LayerNorm layer{.gamma = weights, .beta = weights};
    if (round == 0) return with(KeptLayerNorm{layer, {}, {}});
    return round == 1 ? with(RmsNorm{.gamma = weights}) : with(L2Norm{0});
  }

  void add_table(int s, std::size_t round) {
    const ChainTransform& transform = arguments_.form.transforms[s];
    uint channels = transform.axis >= 0 ? extent_of(transform.axis) : 1;
    for (int axis = 0; transform.axis == EveryAxis && axis < MostAxes; ++axis) {
      const Divisor size = divisor_of(1 + axis % 3);
      add_words(size.value, size.multiplier, size.shift, 1);
      channels += extent_of(axis);
    }
    arguments_.tables[s] = static_cast<int>(tables_.size());
    if (transform.action == DoBorder) {
      return channels > 4 ? add_words(1, channels - 3, 2) : add_words(0, 1, 1);
    }
    for (std::size_t c = 0; c < channels; ++c) add_channel(transform, c + round * round, channels);
  }

  /// `choice` picks among the hard parameters.
  void add_channel(const ChainTransform& transform, std::size_t choice, uint channels) {
    const uint scale = bits_of(hard_scales[choice % (stays_finite() ? 4 : hard_scales.size())]);
    const int zero_point = transform.format.family == Integer ? inputs_.between(0, 100) : 0;
    const FixedPoint ratio = hard_ratios[choice % hard_ratios.size()];
    const int offset = inputs_.between(-150, 20);
    switch (transform.action) {
      case DoStandardize: return add_words(bits_of(inputs_.unit()), scale);
      case DoRescale:
        return add_words(offset, offset < 0 ? -1 : 0, ratio.multiplier, ratio.shift, zero_point, -30000, 30000);
      case DoEncode: return add_words(scale, zero_point, inputs_.between(0, 1));
      case DoFill: return add_words(inputs_.between(1, 100));
      case DoSelect: return add_words(inputs_.bits() % channels);
      default: return add_words(scale, zero_point);
    }
  }

  template <class... Integers>
  void add_words(Integers... words) {
    tables_.insert(tables_.end(), {static_cast<uint>(words)...});
  }

  /// A form does not name its input's type, so four bytes are by turns a hard f32 and a hard integer.
  Bytes input() {
    const std::size_t size = arguments_.form.in_bytes;
    Bytes memory(size * arguments_.count);
    for (std::size_t i = 0; i < arguments_.count; ++i) {
      uint word = size == 4 && i % 3 != 0 ? inputs_.real(hard_scales[i % 2]) : inputs_.code(static_cast<Index>(size));
      // With its top exponent bit clear and its lowest bit set, a float of any type is finite.
      if (stays_finite()) word = (word & ~(uint{1} << (8 * size - 2))) | 1;
      std::memcpy(memory.data() + size * i, &word, size);
    }
    return memory;
  }

  const Runtime& runtime_;
  Traversal traversal_;
  Arguments arguments_{};
  std::vector<uint> tables_;
  HardInputs inputs_;
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
