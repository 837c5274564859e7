// Refuses weights that hold NaN or infinity. A scale that is chosen from one would spoil all the weights that share it.
#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/checks.hpp>
#include <qkern/engine/element.hpp>
#include <qkern/engine/parallel.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// Takes whole chunks of 32-bit words. `exponents` has the exponent bits of the one or two floats in a word.
using FiniteLoop = bool (*)(Index words, const std::uint32_t* in, std::uint32_t exponents, Traffic traffic);

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/engine/finite_loops.inl"
#include <qkern/simd/for_each_target.inl>

namespace qkern::inline QKERN_ISA::detail {

/// For an array of f32, f16 or bf16, on a SIMD target.
QKERN_LAZY bool all_finite(Index n, const void* values, DataType type, Target target,
                           Traffic traffic = Traffic::Cached) {
  const auto loop = SimdTargets::pick<FiniteLoop>(target, [](auto tag) { return finite_loop_of(tag); });
  const std::uint32_t exponents = type == DataType::Float32   ? f32_infinity
                                  : type == DataType::Float16 ? 0x7c00'7c00
                                                              : 0x7f80'7f80;
  const Index bytes = n * facts_for(type).bytes;
  const Index whole = whole_chunks(bytes / 4);
  std::uint32_t tail[std::size_t{chunk}] = {};  // NOLINT(modernize-avoid-c-arrays): see `Tile`.
  std::memcpy(tail, static_cast<const std::byte*>(values) + 4 * whole, to_size(bytes - 4 * whole));
  return loop(whole, static_cast<const std::uint32_t*>(values), exponents, traffic) &&
         loop(chunk, tail, exponents, Traffic::Cached);
}

/// For a tensor that is not empty, on a SIMD target. It follows the tensor's memory, whatever its order of axes is.
QKERN_LAZY QKERN_NOINLINE bool all_finite(const Source& in, Target target, Executor* executor) {
  const TensorInfo info = is_blocked(in.info.quantization) ? in.info : with_axes(in.info, memory_order(in.info));
  const Index count = info.element_count();
  const bool is_array = info.type <= DataType::BFloat16 && Layout(info).is_dense();
  std::size_t failures = 0;
  for_each_share(executor, count, tile_length, count / 2, [&](Index first, Index end) {
    bool passed = true;
    if (is_array) {
      passed = all_finite(end - first, in.data + first * in.type.bytes, info.type, target, traffic_for(count));
    } else {
      const Source ordered = described_as(in, info);
      WithScratch<Reader> reader(ordered, target);
      Tile<float> tile;
      for_each_tile(end - first, [&](Index done, Index n) {
        passed = passed && all_finite(n, reader.read(first + done, n, tile.data()), DataType::Float32, target);
      });
    }
    if (!passed) QKERN_ATOMIC_INCREMENT(failures);
  });
  return failures == 0;
}

QKERN_COLD inline bool refuse_not_finite(Checks& check, const char* name, const Dims& at, float value) {
  return check.refuse({name, at, " is ", is_nan(value) ? "NaN" : "infinite", ", but weights must be finite"});
}

/// For a valid input, after `check.context`. The refusal names the first element that is not finite.
QKERN_LAZY bool check_finite(Checks& check, const char* name, const Source& in) {
  const Shape& shape = in.info.shape;
  const Index count = in.info.element_count();
  if (count == 0 || (is_simd(check.target()) && all_finite(in, check.target(), check.executor()))) return true;
  reference::Coordinates at = reference::coordinates_of(shape, 0);
  for (Index i = 0; i < count; ++i, reference::advance(at, shape, 0, shape.rank())) {
    if (const float value = reference::load(in, at); !is_finite(value))
      return refuse_not_finite(check, name, at, value);
  }
  return true;
}

}  // namespace qkern::inline QKERN_ISA::detail
