// From a pixel's 256 levels to the numbers that a model takes. Each library rounds in its own order, and a table can
// follow any of them.
#pragma once

#include <qkern/engine/image.hpp>
#include <qkern/engine/stage_bases.hpp>
#include <qkern/kernels/standardize/descriptor.hpp>
#include <qkern/processor/refusal.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::processor {

enum class LevelArithmetic : std::uint8_t {
  Torchvision,  // All in f32. With both steps, the mean and the deviation are divided by the factor instead.
  Pil,          // Rescales in f64.
  Timm,         // Divides by 255 in f32.
};

/// `(level * factor - mean) / stddev`
struct Normalization {
  LevelArithmetic arithmetic;
  double factor = 1;
  bool normalizes = false;
  std::vector<double> mean{0};  // One for all channels, or one for each.
  std::vector<double> stddev{1};

  [[nodiscard]] Index channels() const { return std::max(std::ssize(mean), std::ssize(stddev)); }

  /// If so, it is the `standardization` of the levels, whose loop is faster than a table.
  [[nodiscard]] bool standardizes_levels() const { return arithmetic == LevelArithmetic::Torchvision && normalizes; }

  [[nodiscard]] Standardize standardization() const {
    const auto in_levels = [inverse = static_cast<float>(1 / factor)](const std::vector<double>& values) {
      std::vector<float> scaled;
      scaled.reserve(values.size());
      for (const double value : values) scaled.push_back(static_cast<float>(value) * inverse);
      return scaled;
    };
    return {.axis = 2, .mean = in_levels(mean), .stddev = in_levels(stddev)};
  }

  /// For any other.
  [[nodiscard]] float value_of(int level, Index channel) const {
    const auto x = static_cast<float>(level);
    const auto m = static_cast<float>(mean[mean.size() > 1 ? to_size(channel) : 0]);
    const auto s = static_cast<float>(stddev[stddev.size() > 1 ? to_size(channel) : 0]);
    if (arithmetic == LevelArithmetic::Timm) return (x / 255 - m) / s;
    if (arithmetic == LevelArithmetic::Pil) return (static_cast<float>(level * factor) - m) / s;
    return x * static_cast<float>(factor);
  }
};

/// A stage from HWC levels to f32.
struct LookUpLevels {
  static constexpr const char* kernel = "look_up_levels";

  std::span<const float> table;  // 256 values for each channel.
};

class LevelStage final : public StageOf<LookUpLevels> {
 public:
  using StageOf::StageOf;

  Status run(const StageInput& in, const AnyView& out, const Context& /*context*/) const override {
    const InputImage from(erase<const std::byte>(in));
    const OutputImage to(erase<std::byte>(out));
    reference::for_each_pixel(to, [&](Index image, Index y, Index x) {
      for (Index c = 0; c < to.channels; ++c) {
        const Index entry = 256 * c + std::to_integer<Index>(*from.at(image, y, x, c));
        std::memcpy(to.at(image, y, x, c), &how().table[to_size(entry)], sizeof(float));
      }
    });
    return {};
  }

  bool fuse(Fuser& fuser, const TensorInfo& /*in*/, const TensorInfo& /*out*/) const override {
    return fuser.look_up(2, how().table);
  }

 private:
  bool infer_output(Checks& /*check*/, const TensorInfo& in, TensorInfo& out, PlanMemory& /*memory*/) const override {
    out = {DataType::Float32, in.shape};
    return true;
  }
};

inline const Stage& stage_for(const LookUpLevels& how, PlanMemory& memory) {
  return memory.make<LevelStage>(memory.make<LookUpLevels>(memory.copy(how.table)));
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
