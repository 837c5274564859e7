#pragma once

#include <qkern/core/context.hpp>

#include "problem.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace qkern::bench {

/// One timed call, which reads the problem's input and writes its output.
using Run = std::function<void()>;

/// How an implementation's output is checked against the reference's.
enum class Check : std::uint8_t { Exact, WithinOneCode, None };

/// Who times a run.
enum class Timer : bool {
  Harness,
  Own,  // The run leaves its time in `own_seconds`, since the work is done in another process.
};

/// A column of the table. Define one as a static object, in any file of the program, and it runs.
struct Implementation {
  /// Whether it can do this operation on these tensors.
  using Supports = bool (*)(const Operation& operation, const TensorInfo& in, const TensorInfo& out);
  /// Does all the set-up, which is not timed.
  using Prepare = Run (*)(const Problem& problem);

  Implementation(const char* label, Check how_checked, Supports can_do, Prepare set_up, std::string release = {},
                 Timer timed_by = Timer::Harness)
      : name(label),
        version(std::move(release)),
        check(how_checked),
        supports(can_do),
        prepare(set_up),
        timer(timed_by) {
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
  std::string version;  ///< Of a peer library, with its name, such as "Eigen 3.4.0". Others have none.
  Check check;
  Supports supports;
  Prepare prepare;
  Timer timer;

  static inline double own_seconds = 0;
};

/// The implementation that the others are checked against.
extern const Implementation reference;

/// qkern's call for a problem.
Run prepare_qkern(const Problem& problem);

/// The same call, with a plan's stages run one after the other.
Run prepare_unfused(const Problem& problem);

/// The same call on an executor's threads.
Run prepare_threaded(const Problem& problem, Executor& executor);

/// The name of the target that runs when this one is asked for. It throws if this build or this CPU lacks it.
const char* target_name(Target target);

/// A memcpy that moves the same traffic: half of the bytes read plus written.
Run prepare_memcpy(const Problem& problem);

/// `dynamic_quantize` as a user might write it, with no checks: bf16 to u8, or f32 to symmetric and narrow s8.
Run prepare_bare_loop(const Problem& problem);

}  // namespace qkern::bench
