// A type brings the code that moves its stored elements, as it brings its codec's loops. So a file compiles transposes
// only for the sizes of element that it uses, and the copies of packed codes only if it has some.
#pragma once

#include <qkern/engine/copy/packed.hpp>
#include <qkern/engine/reorder/loops.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

using PackedCopy = void (*)(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, CopyNest& nest,
                            Target target);

struct Movers : AnyMovers {
  const ReorderLoops* (*reorder_loops)(Target target);
  PackedCopy packed_copy = nullptr;
};

template <int Bits>
inline constexpr Movers movers_of_size = [] {
  Movers movers{{}, &reorder_loops_on<(Bits + 7) / 8>};
  if constexpr (Bits < 8) movers.packed_copy = &copy_packed;
  return movers;
}();

/// Whether a kernel that only moves elements can run its driver, and not the reference.
inline bool can_move(const AnyMovers* movers, Target target) { return is_simd(target) && movers != nullptr; }

/// These two are null if the movers are.
inline const ReorderLoops* reorder_loops_of(const AnyMovers* movers, Target target) {
  return movers != nullptr ? static_cast<const Movers*>(movers)->reorder_loops(target) : nullptr;
}
inline PackedCopy packed_copy_of(const AnyMovers* movers) {
  return movers != nullptr ? static_cast<const Movers*>(movers)->packed_copy : nullptr;
}

}  // namespace qkern::inline QKERN_ISA::detail
