#pragma once

#include <qkern/core/arrays.hpp>

namespace qkern {

/// How much the errors in each column of some weights matter, as in llama.cpp's importance matrix. A GGUF type then
/// searches longer, for the scales with the least weighted error. Q8_0, MXFP4 and a codec of your own ignore it.
struct Importance {
  Values<float> columns{};  ///< One for each index of the last axis, finite and at least 0. None means no importance.
};

}  // namespace qkern
