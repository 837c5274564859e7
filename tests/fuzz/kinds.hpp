// What the files that make calls share. To fuzz a new kernel, add a function to one of them.
#pragma once

#include "fuzz/calls.hpp"

#include <vector>

namespace qkern::fuzz {

using In = const AnyConstView&;
using Out = const AnyView&;

Call arithmetic_call(Choices& choose);
Call image_call(Choices& choose);
Call movement_call(Choices& choose);
Call normalization_call(Choices& choose);
Call pack_call(Choices& choose);

/// A call between any two types, with no kernel yet.
Call call_between(Choices& choose, const char* name, const Shape& in, const Shape& out, Values values);

/// The same, for a kernel that keeps the shape and can work in place.
Call same_shape_call(Choices& choose, const char* name, const Shape& shape, Values values);

/// A descriptor's array: `count` values, or none.
std::vector<float> choose_array(Choices& choose, Index count, double low, double high);

}  // namespace qkern::fuzz
