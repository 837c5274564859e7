// An erased view brings in the rows of every type and target, which is half of the build. This compiles them once.
#pragma once

#include <qkern/engine/operands.hpp>

namespace qkern::inline QKERN_ISA::detail {

extern template Source source(const AnyConstView& view);
extern template Sink sink<Scale::Applied>(const AnyView& view, Rounding rule);
extern template Sink sink<Scale::Absent>(const AnyView& view, Rounding rule);

}  // namespace qkern::inline QKERN_ISA::detail
