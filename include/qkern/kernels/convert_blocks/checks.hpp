#pragma once

#include <qkern/engine/access/block_reader.hpp>
#include <qkern/engine/finite_check.hpp>
#include <qkern/engine/offload.hpp>

#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// `check.context`. No back end takes block types, so one that is asked for falls back.
inline bool check_on_cpu(Checks& check, const Context& context) {
  if (uses_backend(context) && !context.allow_fallback) {
    const Status refusal = fallback_refused(context.target, block_obstacle);
    return check.refuse({refusal.message()}, refusal.code());
  }
  return check_offloadable(check, context);
}

/// Only the `quantize` that takes an importance gets here without a block type.
inline bool check_has_blocks(Checks& check, const TypeFacts& in, const TypeFacts& out) {
  return in.is_block() || out.is_block() ||
         check.refuse({"out: ", out.name, " is not a block type, so it takes no Importance"});
}

inline bool check_importance(Checks& check, std::span<const float> importance, const Tensor<std::byte>& out) {
  const Index columns = row_length_of(out.info.shape);
  if (!importance.empty() && std::ssize(importance) != columns) {
    return check.refuse({"importance has ", importance.size(), " values, but a row has ", columns});
  }
  return check.reals("", "importance", importance, Sign::NotNegative) && check.unwritten("importance", importance);
}

/// `check_finite`, for an input of any type.
QKERN_LAZY QKERN_NOINLINE bool check_weights(Checks& check, const BlockSource& in) {
  if (!in.type.is_block()) return check_finite(check, "in", in);
  Tile<float> tile;
  for (Index done = 0; done < in.info.element_count(); done += tile_length) {
    const Index n = lesser(tile_length, in.info.element_count() - done);
    read_blocks(in, done, n, tile.data(), check.target());
    if (is_simd(check.target()) && all_finite(n, tile.data(), DataType::Float32, check.target())) continue;
    for (Index i = 0; i < n; ++i) {
      const float value = tile.data()[i];
      if (!is_finite(value))
        return refuse_not_finite(check, "in", reference::coordinates_of(in.info.shape, done + i), value);
    }
  }
  return true;
}

}  // namespace qkern::inline QKERN_ISA::detail
