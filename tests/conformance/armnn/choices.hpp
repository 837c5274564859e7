#pragma once

#include "case.hpp"

#include <cstdint>
#include <vector>

namespace conformance {

/// A case of `choose_quantization` for each of Arm NN's types: random ranges, and the parameters from its quantizer.
std::vector<Case> armnn_choices(std::uint32_t seed);

}  // namespace conformance
