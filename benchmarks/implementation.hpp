#pragma once

#include <qkern/core/context.hpp>

#include "problem.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace qkern::bench {

/// One timed call, which reads the problem's input and writes its output.
using Run = std::function<void()>;

/// How an implementation's output is checked against the reference's.
enum class Check : std::uint8_t { Exact, WithinOneCode, None };

/// A column of the table. Define one as a static object, in any file of the program, and it runs.
struct Implementation {
  /// Whether it can do this operation on these tensors.
  using Supports = bool (*)(const Operation& operation, const TensorInfo& in, const TensorInfo& out);
  /// Does all the set-up, which is not timed.
  using Prepare = Run (*)(const Problem& problem);

  Implementation(const char* label, Check how_checked, Supports can_do, Prepare set_up)
      : name(label), check(how_checked), supports(can_do), prepare(set_up) {
    all().push_back(this);
  }

  static std::vector<const Implementation*>& all() {
    static std::vector<const Implementation*> implementations;
    return implementations;
  }

  static bool anything(const Operation& /*operation*/, const TensorInfo& /*in*/, const TensorInfo& /*out*/) {
    return true;
  }

  std::string name;
  Check check;
  Supports supports;
  Prepare prepare;
};

/// The implementation that the others are checked against.
extern const Implementation reference;

/// qkern's call for a problem, on the context's target and threads.
Run prepare_qkern(const Problem& problem, const Context& context = {});

/// The name of the target that qkern picks here.
const char* target_name();

/// A memcpy that moves the same traffic: half of the bytes read plus written.
Run prepare_memcpy(const Problem& problem);

}  // namespace qkern::bench
