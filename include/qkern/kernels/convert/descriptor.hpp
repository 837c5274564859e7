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
