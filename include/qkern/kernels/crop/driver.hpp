#pragma once

#include <qkern/kernels/crop/checks.hpp>
#include <qkern/kernels/pad/driver.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

template <int Bits>
Status run_crop(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Crop& crop,
                const Context& context) {
  Checks check("crop");
  Shape cropped;
  if (!check_offloadable(check, context) || !check.operands(in, out, InPlace::Refused) ||
      !check_crop(check, crop, in.info, cropped) || !check_same_codes(check, in, out, cropped)) {
    return check.status();
  }
  // With the same codes and no border, nothing is decoded or encoded.
  return run_pad<Bits, false>({{in, nullptr}, nullptr}, {{out, nullptr, {}}, nullptr}, as_pad(crop, in.info.shape),
                              context);
}

QKERN_INSTANTIATE(run_crop<any_bits>);

}  // namespace qkern::detail_abi::inline QKERN_HOME
