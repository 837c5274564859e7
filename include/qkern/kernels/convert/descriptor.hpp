#pragma once

#include <qkern/config.hpp>

#include <cstdint>

namespace qkern::detail_abi {

/// The kernel that converts between two kinds of type.
enum class Conversion : std::uint8_t { Cast, Quantize, Dequantize, Requantize };

/// Stands for the descriptor that these kernels lack, where a back end is told of them.
struct Convert {
  static constexpr const char* kernel = "convert";
};

}  // namespace qkern::detail_abi

namespace qkern::inline QKERN_ISA::detail {

constexpr Conversion conversion_between(bool reads_codes, bool writes_codes) {
  return static_cast<Conversion>((reads_codes ? 2 : 0) + (writes_codes ? 1 : 0));
}

}  // namespace qkern::inline QKERN_ISA::detail
