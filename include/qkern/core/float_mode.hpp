// Shields qkern's arithmetic from the calling thread's rounding mode, flush-to-zero and floating-point traps.
#pragma once

#include <qkern/core/abi.hpp>

#include <cstdint>
#include <type_traits>

#if defined(QKERN_HAS_GNU_EXTENSIONS) && defined(__SSE2__)

namespace qkern::inline QKERN_ISA::detail::float_control {

using State = std::uint32_t;  // MXCSR. Its low six bits only record exceptions.

QKERN_INLINE State read() {
  State state;
  asm volatile("stmxcsr %0" : "=m"(state));
  return state;
}
inline void write(State state) { asm volatile("ldmxcsr %0" : : "m"(state) : "memory"); }
QKERN_INLINE bool is_default(State state) { return (state & ~0x3fU) == 0x1f80; }
inline void write_default() { write(0x1f80); }

}  // namespace qkern::inline QKERN_ISA::detail::float_control

#elif defined(QKERN_HAS_GNU_EXTENSIONS) && defined(__ARM_FP)

namespace qkern::inline QKERN_ISA::detail::float_control {

using State = std::uintptr_t;  // FPCR or FPSCR.

/// The half-precision format, default NaN, flushing, rounding and the traps. Each is zero by default.
inline constexpr State mode_bits = 0x07c8'9f00;

#if defined(__aarch64__)
QKERN_INLINE State read() {
  State state;
  asm volatile("mrs %0, fpcr" : "=r"(state));
  return state;
}
inline void write(State state) { asm volatile("msr fpcr, %0" : : "r"(state) : "memory"); }
#else
QKERN_INLINE State read() {
  State state;
  asm volatile("vmrs %0, fpscr" : "=r"(state));
  return state;
}
inline void write(State state) { asm volatile("vmsr fpscr, %0" : : "r"(state) : "memory"); }
#endif
QKERN_INLINE bool is_default(State state) { return (state & mode_bits) == 0; }
inline void write_default() { write(read() & ~mode_bits); }

}  // namespace qkern::inline QKERN_ISA::detail::float_control

#elif defined(__wasm__)

namespace qkern::inline QKERN_ISA::detail::float_control {

struct State {};  // WebAssembly has only the default mode.

QKERN_INLINE State read() { return {}; }
inline void write(State /*state*/) {}
QKERN_INLINE bool is_default(State /*state*/) { return true; }
inline void write_default() {}

}  // namespace qkern::inline QKERN_ISA::detail::float_control

#else

#include <cfenv>

namespace qkern::inline QKERN_ISA::detail::float_control {

/// The C library is slow to read the mode, so a little arithmetic first finds out whether it matters.
struct State {
  bool is_default;
  std::fenv_t environment;
};

inline State read() {
  const volatile float one = 1;
  const volatile float least_normal = 0x1p-126f;
  const volatile float up = one + 0x1.8p-24f;  // Three quarters of the last place, and then one quarter.
  const volatile float down = one + 0x1p-25f;
  const volatile float subnormal = least_normal / 2;
  State state{up > 1 && down == 1 && subnormal > 0, {}};
  if (!state.is_default) std::fegetenv(&state.environment);
  return state;
}
inline void write(const State& state) { std::fesetenv(&state.environment); }
inline bool is_default(const State& state) { return state.is_default; }
inline void write_default() { std::fesetenv(FE_DFL_ENV); }

}  // namespace qkern::inline QKERN_ISA::detail::float_control

#endif

namespace qkern::inline QKERN_ISA::detail {

/// Gives this thread IEEE's default mode while it lives, and then restores the mode that it found.
/// The compiler keeps loads and stores within its life, but not arithmetic on values in registers. For a function from
/// values to a value, use `in_default_float_mode`.
class DefaultFloatMode {
 public:
  QKERN_INLINE DefaultFloatMode() : found_(float_control::read()) {
    if (!float_control::is_default(found_)) [[unlikely]]
      float_control::write_default();
  }
  QKERN_INLINE ~DefaultFloatMode() {
    if (!float_control::is_default(found_)) [[unlikely]]
      float_control::write(found_);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  float_control::State found_;
};

/// Runs `compute`, which must leave its results in memory. Returns whether no subnormal can have been flushed in it.
/// Only Armv7 needs to ask, and its vector unit records that.
template <class Compute>
bool runs_without_flushing([[maybe_unused]] const Compute& compute) {
#if defined(QKERN_HAS_GNU_EXTENSIONS) && defined(__ARM_FP) && !defined(__aarch64__)
  constexpr float_control::State flushes = 0x88;  // Of an input, and of a result.
  const float_control::State before = float_control::read();
  float_control::write(before & ~flushes);
  compute();
  asm volatile("" ::: "memory");
  const float_control::State after = float_control::read();
  float_control::write(before | after);
  return (after & flushes) == 0;
#else
  return false;
#endif
}

/// The compiler cannot see through a volatile pointer, so it cannot move arithmetic out of the call.
template <class Compute>
QKERN_COLD auto after_switching_float_mode(const Compute& compute) {
  std::invoke_result_t<Compute> (*const volatile call)(const Compute&) = [](const Compute& f) { return f(); };
  const DefaultFloatMode mode;
  return call(compute);
}

/// `compute()`, in IEEE's default mode.
template <class Compute>
constexpr auto in_default_float_mode(const Compute& compute) {
  if (!std::is_constant_evaluated() && !float_control::is_default(float_control::read())) [[unlikely]]
    return after_switching_float_mode(compute);
  return compute();
}

}  // namespace qkern::inline QKERN_ISA::detail
