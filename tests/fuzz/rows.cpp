#include "fuzz/rows.hpp"

namespace qkern::inline QKERN_ISA::detail {

template Source source(const AnyConstView& view);
template Sink sink<Scale::Applied>(const AnyView& view, Rounding rule);
template Sink sink<Scale::Absent>(const AnyView& view, Rounding rule);

}  // namespace qkern::inline QKERN_ISA::detail
