// A config or an image can be found wanting many calls deep. The processor throws there, and its public calls catch.
#pragma once

#include <qkern/core/dims.hpp>
#include <qkern/core/float_mode.hpp>
#include <qkern/core/status.hpp>

#include <stdexcept>
#include <string>
#include <utility>

namespace qkern::inline QKERN_ISA::detail::processor {

struct Refusal : std::runtime_error {
  explicit Refusal(const std::string& why, StatusCode kind = StatusCode::InvalidArgument)
      : std::runtime_error(why), code(kind) {}

  StatusCode code;
};

/// The value, if there is one.
template <class T>
T required(Result<T> result) {
  if (!result.ok()) throw Refusal(result.status().message(), result.status().code());
  return *std::move(result);
}

/// The result of `make()`, or its refusal.
template <class Make>
auto result_of(const Make& make) -> Result<decltype(make())> {
  const DefaultFloatMode mode;
  try {
    return make();
  } catch (const Refusal& refusal) {
    return Status(refusal.code, std::string("ImageProcessor: ") + refusal.what());
  }
}

}  // namespace qkern::inline QKERN_ISA::detail::processor
