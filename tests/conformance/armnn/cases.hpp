#pragma once

#include "case.hpp"
#include "runtime.hpp"

#include <cstdint>
#include <vector>

namespace conformance {

/// One random case of each operation, with the outputs that Arm NN gives for it.
std::vector<Case> armnn_cases(ArmNn& runtime, std::uint32_t seed);

}  // namespace conformance
