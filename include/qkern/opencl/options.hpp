#pragma once

#include <qkern/core/dims.hpp>

#include <cstdint>
#include <string>

namespace qkern::opencl {

/// How a `Device` builds its programs. Whatever they say, the programs must pass their known-answer tests.
struct Options {
  /// A kernel that writes this many elements gets a program for its own types and transforms. Smaller ones share four
  /// general programs, which are slower but soon built.
  Index specialize_from = Index{1} << 16;
  bool trust_division = true;   ///< If false, divide as on a device that does not round quotients correctly.
  bool trust_denormals = true;  ///< If false, let the device flush denormals, and work as on one that must.
  std::string build_options{};  ///< For the device's compiler, after qkern's own.
  /// The most work items in a group. A kernel gets fewer if the driver says that it allows fewer.
  Index most_work_items = 128;
};

/// What a `Device` has done so far.
struct Counters {
  std::uint64_t programs_built = 0;  ///< Each is built once.
  std::uint64_t kernels_run = 0;     ///< One for each call, and one for each pass of a plan.
  std::uint64_t uploads = 0;         ///< Tensors that went from the host to the device.
  std::uint64_t downloads = 0;       ///< Tensors that came back.
  std::uint64_t tests_passed = 0;    ///< Known-answer tests, each run once. Their kernels and copies are not counted.
  std::uint64_t tests_failed = 0;    ///< Each keeps a kind of work off the device, or a specialized program out of use.
};

}  // namespace qkern::opencl
