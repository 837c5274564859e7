// The properties that quantization code should have. Each check returns the smallest failing case that it finds.
#pragma once

#include <qkern/testing/harness.hpp>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::testing {

/// A kernel that turns real values into `Type`. A packed type's output holds several codes in each byte.
template <DataType Type>
using EncodeKernel = std::function<void(std::span<const float> in, std::span<StorageOf<Type>> out, Affine affine)>;

/// A kernel that turns `Type` into real values.
template <DataType Type>
using DecodeKernel = std::function<void(std::span<const StorageOf<Type>> in, std::span<float> out, Affine affine)>;

/// That the kernel gives the reference's codes under `options.rounding`. Any NaN matches any other.
template <DataType Type>
Report check_encodes(const EncodeKernel<Type>& kernel, const Options& options = {}) {
  return detail::search_encoder<Type>(kernel, options, detail::judge_equality<Type>);
}

/// That the kernel gives the reference's real values, bit for bit. Any NaN matches any other.
template <DataType Type>
Report check_decodes(const DecodeKernel<Type>& kernel, const Options& options = {}) {
  using namespace detail;
  const Harness<StorageOf<Type>, float> harness(kernel, options.max_length);
  const auto property = [&](const Case& input) -> std::string {
    const Encoded<Type> codes(input, options.rounding);
    std::vector<float> got(input.values.size());
    if (!harness.run(codes.view().buffer(), got, input.affine)) return stray_write;
    for (std::size_t i = 0; i < got.size(); ++i) {
      if (bits_of(got[i]) == bits_of(codes.real(i)) || (is_nan(got[i]) && is_nan(codes.real(i)))) continue;
      return codes.describe(i) + ", but the kernel gives " + shortest_text(got[i]);
    }
    return {};
  };
  return check_property<Type>(property, options);
}

/// That a greater value never comes back as a lesser one.
template <DataType Type>
Report check_monotonic(const EncodeKernel<Type>& kernel, const Options& options = {}) {
  return detail::search_encoder<Type>(kernel, options, detail::judge_order<Type>);
}

/// That a value beyond the range takes its end, or infinity if the type has one.
template <DataType Type>
Report check_saturates(const EncodeKernel<Type>& kernel, const Options& options = {}) {
  return detail::search_encoder<Type>(kernel, options, detail::judge_saturation<Type>);
}

/// That a value within the range comes back within half a step, whichever way its ties go.
template <DataType Type>
Report check_round_trip(const EncodeKernel<Type>& kernel, const Options& options = {}) {
  return detail::search_encoder<Type>(kernel, options, detail::judge_round_trip<Type>);
}

/// That `Codec<Type>` itself saturates, is monotonic, and makes the round trip. Neighbouring codes, or bit patterns,
/// must hold neighbouring values.
template <DataType Type>
Report check_codec(const Options& options = {}) {
  using namespace detail;
  const auto property = [&](const Case& input) {
    const Encoded<Type> codes(input, options.rounding);
    for (const auto judge : {judge_saturation<Type>, judge_order<Type>, judge_round_trip<Type>}) {
      if (std::string fault = judge(input, codes, options.rounding); !fault.empty()) return fault;
    }
    return std::string();
  };
  return check_property<Type>(property, options);
}

}  // namespace qkern::inline QKERN_ISA::testing
