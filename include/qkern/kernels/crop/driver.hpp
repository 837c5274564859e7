#pragma once

#include <qkern/kernels/crop/checks.hpp>
#include <qkern/kernels/pad/driver.hpp>

#include <cstddef>

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_crop(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Crop& crop,
                            const Context& context) {
  Checks check("crop");
  Shape cropped;
  if (!check_offloadable(check, context) || !check.operands(in, out, InPlace::Refused) ||
      !check_crop(check, crop, in.info, cropped) || !check_same_codes(check, in, out, cropped)) {
    return check.status();
  }
  // With the same codes and no border, nothing is decoded or encoded.
  return run_pad<false>({{in, nullptr}, nullptr}, {{out, nullptr, {}}, nullptr}, as_pad(crop, in.info.shape), context);
}

template <class Descriptor>
Status run_fitted(const Tensor<const std::byte>& in, const Sink& out, const Descriptor& how, const Context& context) {
  Checks check(Descriptor::kernel);
  Shape fitted;
  if (!check_offloadable(check, context) || !check.operands(in, out, InPlace::Refused) ||
      !check_fitted(check, how, in.info, fitted) || !check_same_codes(check, in, out, fitted)) {
    return check.status();
  }
  // The codes of an image mean their own values, unless it says otherwise.
  TensorInfo from = in.info;
  TensorInfo to = out.info;
  if (!is_given(to.quantization)) to.quantization.scale = 1;
  from.quantization = to.quantization;
  return run_pad<false>({{in.seen_as(from), nullptr}, nullptr}, described_as(out, to), as_pad(how, in.info.shape),
                        context);
}

QKERN_INSTANTIATE(run_fitted<CenterCrop>);
QKERN_INSTANTIATE(run_fitted<PadToMultiple>);

}  // namespace qkern::detail_abi::inline QKERN_HOME
