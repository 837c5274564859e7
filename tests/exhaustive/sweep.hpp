#pragma once

#include <qkern/core/context.hpp>
#include <qkern/core/data_type.hpp>
#include <qkern/core/quantization.hpp>
#include <qkern/core/rounding.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace qkern::exhaustive {

/// One way to encode a float.
struct Encoding {
  DataType type;
  std::optional<Affine> affine;  // None means a cast.
  Rounding rule;
};

/// How much to check, and where.
struct Coverage {
  std::vector<Target> targets;
  std::uint32_t every = 1;  // Checks one in this many chunks of consecutive floats.
  unsigned threads = 1;
};

/// Describes a float that some target encodes wrongly, or gives "" if there is none.
std::string sweep(const Encoding& encoding, const Coverage& coverage);

}  // namespace qkern::exhaustive
