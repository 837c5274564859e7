// All that the runner asks of qkern's kernels, so that only one file compiles them.
#pragma once

#include "case.hpp"

#include <qkern/core/context.hpp>

#include <vector>

namespace conformance {

/// What qkern's public API gives for the case. Throws if the case is unsupported, or a kernel refuses it.
Tensors run(const Case& test, const qkern::Context& context);

/// The targets that this build and this CPU can run, the fastest last.
std::vector<qkern::Target> available_targets();

}  // namespace conformance
