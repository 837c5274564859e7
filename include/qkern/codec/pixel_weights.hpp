// The fixed-point weights that the camera kernels' references and loops share.
#pragma once

#include <qkern/core/abi.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// Turns Y and the two chroma bytes, in the order in which they are stored, into R, G and B.
struct YuvWeights {
  static constexpr int fraction_bits = 20;
  static constexpr std::int32_t half = 1 << (fraction_bits - 1);
  static constexpr std::int32_t no_chroma = 128;

  bool v_is_first;
  std::int32_t black;
  std::int32_t luma;
  std::int32_t v_to_red;
  std::int32_t u_to_green;
  std::int32_t v_to_green;
  std::int32_t u_to_blue;
};

/// The two weights of a bilinear blend add up to this.
inline constexpr std::uint32_t whole_weight = 1 << 15;

}  // namespace qkern::inline QKERN_ISA::detail
