#pragma once

#include <qkern/core/dims.hpp>

#include <concepts>

namespace qkern {

/// Describes `select_channels`. Channels lie along the last axis, and may be repeated or left out.
class SelectChannels {
 public:
  static constexpr const char* kernel = "select_channels";  ///< Its name in messages and plans.

  /// Output channel i is input channel `channels[i]`. So `{2, 1, 0}` makes RGB of BGR or BGRA.
  template <std::integral... Integers>
  QKERN_ISA_TAG constexpr SelectChannels(Integers... channels) noexcept : channels_(channels...) {}

  /// The same, from any range of integers.
  template <std::convertible_to<Dims> Range>
    requires(!std::integral<Range>)
  QKERN_ISA_TAG constexpr SelectChannels(const Range& channels) noexcept : channels_(channels) {}

  /// The input channel of each output channel.
  [[nodiscard]] constexpr const Dims& channels() const noexcept { return channels_; }

 private:
  Dims channels_;
};

}  // namespace qkern
