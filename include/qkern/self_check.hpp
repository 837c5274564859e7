// Opt-in: a run-time check that this file's compiler flags keep qkern exact.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/core/message.hpp>
#include <qkern/engine/target.hpp>
#include <qkern/kernels/convert/convert.hpp>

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

inline constexpr std::array<Probe, 3> probes = {{
    {bits_of(1.55f), bits_of(0.1f), 15, "division is not exact"},
    {f32_quiet_nan, bits_of(1.0f), 0, "NaN is not honoured"},
    {f32_infinity, bits_of(1.0f), 127, "infinity is not honoured"},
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

/// A compiler that may multiply by a reciprocal does so in only some of the loops, but always for a constant divisor.
inline bool divides_by_constants() {
  return in_default_float_mode([] {
    const volatile float value = 1.55f;
    const volatile float quotient = value / 0.1f;
    return quotient < 15.5f;
  });
}

/// What is wrong on a target, or null.
inline const char* fault_on(Target target) {
  if (!divides_by_constants()) return probes[0].fault;
  for (const Probe& probe : probes) {
    if (!passes(probe, target)) return probe.fault;
  }
  return nullptr;
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Quantizes a few hard values on each available target, in microseconds. It catches what the preprocessor cannot:
/// clang's partial fast-math flags.
inline Status self_check() noexcept {
  for (const Target target : all_targets) {
    if (const char* fault = is_available(target) ? detail::fault_on(target) : nullptr) {
      return detail::Message()
          .append({"self_check: on target ", name(target), ", ", fault, "; look for fast-math flags"})
          .status(StatusCode::Unavailable);
    }
  }
  return {};
}

}  // namespace qkern::inline QKERN_ISA

#include <qkern/core/restore_macros.inl>
