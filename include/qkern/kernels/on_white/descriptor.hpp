#pragma once

#include <qkern/core/status.hpp>
#include <qkern/core/tensor_info.hpp>

namespace qkern::detail_abi {

/// For an HWC image of four 8-bit channels.
struct OnWhite {
  static constexpr const char* kernel = "on_white";

  bool is_torchvision;  // That works in f32, and rounds down. Pillow and numpy round to nearest.
};

QKERN_ISA_TAG inline Result<TensorInfo> output_info(const TensorInfo& in, const OnWhite& /*how*/) {
  return TensorInfo{in.type, {in.shape[0], in.shape[1], 3}, in.quantization};
}

}  // namespace qkern::detail_abi
