#pragma once

#include <qkern/core/abi.hpp>

#include <cfenv>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// While it lives, the thread rounds to nearest, keeps denormals and traps nothing. Otherwise the caller's mode would
/// reach a kernel's tables, and a verdict that all threads share.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
