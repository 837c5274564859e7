// Opt-in: a run-time check that this file's compiler flags, and this thread's floating-point mode, keep qkern exact.
#pragma once

#include <qkern/kernels/convert.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// A value whose code changes if the arithmetic is not IEEE.
struct Probe {
  std::uint32_t value_bits;
  std::uint32_t scale_bits;
  std::int8_t code;
  const char* fault;
};

inline constexpr std::array<Probe, 8> probes = {{
    {bits_of(2.5f), bits_of(1.0f), 2, "the rounding mode is not to nearest"},
    {bits_of(3.5f), bits_of(1.0f), 4, "the rounding mode is not to nearest"},
    {bits_of(0.35f), bits_of(0.1f), 4, "the rounding mode is not to nearest"},  // The quotient rounds up to a tie.
    {bits_of(0.85f), bits_of(0.1f), 8, "the rounding mode is not to nearest"},  // And this one down.
    {bits_of(1.55f), bits_of(0.1f), 15, "division is not exact"},
    {f32_quiet_nan, bits_of(1.0f), 0, "NaN is not honoured"},
    {f32_infinity, bits_of(1.0f), 127, "infinity is not honoured"},
    {12, 4, 3, "subnormals are flushed"},
}};

inline bool passes(const Probe& probe, Target target) {
  const volatile std::uint32_t value_bits = probe.value_bits;  // Volatile, so that the compiler cannot fold the call.
  const volatile std::uint32_t scale_bits = probe.scale_bits;
  const std::array value = {float_of(value_bits)};
  std::array<std::int8_t, 1> code = {};
  const Status status =
      quantize(view<DataType::Float32>(value, {1}),
               view<DataType::QAsymmS8>(code, {1}, {.scale = float_of(scale_bits)}), {.target = target});
  return status.ok() && code[0] == probe.code;
}

/// x86 has one flag that flushes subnormal inputs, which the probes find, and another for results.
inline bool keeps_subnormal_results() {
  const volatile float least_normal = 0x1p-126f;
  return bits_of(rounded_product(least_normal, 0.5f)) != 0;
}

/// What is wrong on a target, or null.
inline const char* fault_on(Target target) {
  for (const Probe& probe : probes) {
    if (!passes(probe, target)) return probe.fault;
  }
  return keeps_subnormal_results() ? nullptr : "subnormals are flushed";
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Quantizes a few hard values on each available target, in microseconds. It catches what the preprocessor cannot:
/// clang's partial fast-math flags, flush-to-zero, and a changed rounding mode.
inline Status self_check() noexcept {
  for (const Target target : all_targets) {
    if (const char* fault = is_available(target) ? detail::fault_on(target) : nullptr) {
      return detail::Message()
          .append({"self_check: on target ", name(target), ", ", fault,
                   "; look for fast-math flags, or code that changes the floating-point mode"})
          .status(StatusCode::Unavailable);
    }
  }
  return {};
}

}  // namespace qkern::inline QKERN_ISA
