#pragma once

#include <qkern/opencl/device.hpp>

#include "support/random.hpp"

#include <cstdlib>
#include <iostream>
#include <limits>

namespace qkern::test {

inline constexpr Index never = std::numeric_limits<Index>::max();

/// A device that flushes denormals, has small work groups, and whose quotients are up to 3 units off, as OpenCL allows.
inline opencl::Options limited_options(Index specialize_from = never) {
  return {.specialize_from = specialize_from,
          .trust_division = false,
          .trust_denormals = false,
          .build_options = "-DQUOTIENT(a,b)=as_float(as_uint((a)/(b))+as_uint(b)%7-3)",
          .most_work_items = 32};
}

/// Ends the program if there is none, so that no test passes by not running.
inline opencl::Device device_with(const opencl::Options& options) {
  const Result<opencl::Device> made = opencl::Device::create(options);
  if (made.ok()) return *made;
  std::cerr << made.status().message() << '\n';
  std::exit(EXIT_FAILURE);
}

/// The device that QKERN_TEST_DEVICE describes.
inline const opencl::Device& device() { return static_cast<const opencl::Device&>(*backend_context.backend); }

/// Forbids falling back.
inline Context only(const opencl::Device& chosen = device()) {
  return {.target = Target::OpenCl, .allow_fallback = false, .backend = &chosen};
}

/// Allows it.
inline Context preferring(const opencl::Device& chosen) { return {.target = Target::OpenCl, .backend = &chosen}; }

inline std::string message_of(const Status& status) { return status.message(); }

}  // namespace qkern::test
