// The kernels, behind plain functions, so that one file compiles them for all the fuzzers.
#pragma once

#include "fuzz/tensor.hpp"

#include <qkern/core/status.hpp>

#include <functional>
#include <span>
#include <vector>

namespace qkern::fuzz {

/// A kernel with its arguments.
struct Call {
  const char* name = "";
  Tensor in{};
  Tensor out{};
  Rounding rule{};
  Values values = Values::Hard;  // Hard for the kernels that promise the same bytes on every target.
  bool allows_in_place = false;
  std::function<Status(const AnyConstView& in, const AnyView& out, Rounding rule, const Context& context)> kernel{};

  /// Runs it on copies of its tensors, and gives the output.
  [[nodiscard]] Tensor result(const Context& context) const;
};

/// Any kernel. Its tensors are valid, and so is its descriptor unless `choose` spoils it.
Call choose_call(Choices& choose);

/// Each target that can run here, the reference first.
const std::vector<Context>& contexts();

/// Whichever of cast, quantize, dequantize and requantize takes these tensors.
Status convert(const AnyConstView& in, const AnyView& out, Rounding rule, const Context& context);

/// All of a valid tensor, through an `Encoder` or a `Decoder`.
void encode(std::span<const float> reals, const AnyView& out, Rounding rule, const Context& context);
std::vector<float> decode(const AnyConstView& in, const Context& context);

std::ostream& operator<<(std::ostream& stream, const Call& call);

}  // namespace qkern::fuzz
