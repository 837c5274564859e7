// The checks of one tensor, for calls that have an input or an output but not both.
#pragma once

#include <qkern/kernels/checks.hpp>

#include <cstddef>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

inline bool check_lone_input(Checks& check, const Tensor<const std::byte>& in) {
  const View<DataType::Float32> nothing(std::span<float>(), {0});
  return check.operands(in, erase<std::byte>(nothing), InPlace::Refused);
}

inline bool check_lone_output(Checks& check, const Tensor<std::byte>& out) {
  const View<DataType::Float32> nothing(std::span<float>(), {0});
  return check.operands(erase<const std::byte>(nothing), out, InPlace::Refused);
}

}  // namespace qkern::inline QKERN_ISA::detail
