// The library's refusals as exceptions. nanobind raises std::invalid_argument as ValueError.
#pragma once

#include <qkern/core/status.hpp>

#include <stdexcept>
#include <utility>

namespace qkern::python {

/// Throws the message of a refusal. It does not need the GIL.
inline void require(const Status& status) {
  if (!status.ok()) throw std::invalid_argument(status.message());
}

/// The value of a call that was not refused.
template <class T>
T require(Result<T> result) {
  require(result.status());
  return *std::move(result);
}

}  // namespace qkern::python
