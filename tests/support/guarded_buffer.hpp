#pragma once

#include <qkern/testing/guarded_buffer.hpp>

namespace qkern::test {

using testing::GuardedBuffer;

}  // namespace qkern::test
