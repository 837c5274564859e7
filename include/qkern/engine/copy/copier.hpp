// Moves stored elements as a `CopyNest` says, a run of adjacent bytes at a time.
#pragma once

#include <qkern/engine/access/storage.hpp>
#include <qkern/engine/copy/loops.hpp>
#include <qkern/engine/copy/nest.hpp>
#include <qkern/engine/copy/series_copier.hpp>
#include <qkern/engine/element.hpp>
#include <qkern/engine/movers.hpp>
#include <qkern/engine/operands.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/reorder/move_channels.hpp>
#include <qkern/engine/reorder/transposer.hpp>
#include <qkern/engine/tile.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// A stack buffer as a tensor that a `Copier` can pair with `other`. A packed code takes a whole byte of it.
template <class Byte, class OtherByte>
Tensor<Byte> buffer_for(Byte* data, const Tensor<OtherByte>& other) {
  return {data, 0, other.info, other.type.is_packed() ? facts_of<Codec<DataType::QAsymmU8>> : other.type};
}

/// What copying every element of `out` costs, for `task_count`. Plain bytes move twice as fast as a simple kernel.
inline Index copy_work(const Tensor<std::byte>& out) { return out.info.element_count() / (out.type.bits == 8 ? 2 : 1); }

/// The nest in which axis i of `out` reads axis `order[i]` of `in`. It follows the output's memory.
QKERN_NOINLINE inline CopyNest nest_between(const TensorInfo& in, const TensorInfo& out, const Dims& order) {
  const Dims in_strides = strides_of(in);
  const Dims out_strides = strides_of(out);
  const Dims by_memory = memory_order(out);
  CopyNest nest;
  for (int place = order.rank() - 1; place >= 0; --place) {
    const int axis = static_cast<int>(by_memory[place]);
    nest.add_outer(out.shape[axis], in_strides[static_cast<int>(order[axis])], out_strides[axis]);
  }
  return nest;
}

class Copier {
 public:
  /// The target must have loops. Without `reorder`, axes that are contiguous on different sides go element by element.
  Copier(Target target, PackedCopy packed_copy, const ReorderLoops* reorder = nullptr)
      : target_(target), reorder_(reorder), packed_copy_(packed_copy), loop_(copy_loop_on(target)) {}

  [[nodiscard]] Target target() const { return target_; }

  /// Uses up `nest`.
  void copy(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, CopyNest& nest) const {
    const bool has_runs = nest[0].from_stride == 1 && nest[0].to_stride == 1;
    if (reorder_ == nullptr || has_runs || !transpose(in, out, nest)) move(in, out, nest, false);
  }

  /// For tensors of one shape, which are not empty.
  QKERN_NOINLINE void copy_all(const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                               Executor* executor) const {
    Dims same;
    for (int axis = 0; axis < out.info.shape.rank(); ++axis) same.push_back(axis);
    const CopyNest whole = nest_between(in.info, out.info, same);
    const int outermost = whole.outermost();
    for_each_share(out.type.is_packed() ? nullptr : executor, whole[outermost].count, 1, copy_work(out),
                   [&](Index first, Index end) {
                     CopyNest part = whole;
                     part.narrow(outermost, first, end);
                     copy(in, out, part);
                   });
  }

  /// Uses up `nest`, whose source offset and strides must be 0.
  QKERN_NOINLINE void fill(const ElementBytes& element, const Tensor<std::byte>& out, CopyNest& nest) const {
    ElementBytes word;
    for (std::size_t i = 0; i < word.size(); ++i) word[i] = element[i & to_size(out.type.bytes - 1)];
    std::array<std::uint32_t, pattern_bytes / sizeof word> pattern;
    for (std::uint32_t& part : pattern) part = QKERN_BIT_CAST(std::uint32_t, word);
    move(buffer_for(reinterpret_cast<const std::byte*>(pattern.data()), out), out, nest, true);
  }

 private:
  /// Where the outer axis comes back for the rest of each cache line, the inner one goes in strips of this many, so
  /// that those lines are still in L1.
  static constexpr Index strip_turns = 128;

  /// The strides are in bytes.
  void copy_runs(std::byte* to, const std::byte* from, const CopyAxis& inner, const CopyAxis& outer, Index bytes,
                 bool repeats) const {
    if (bytes <= short_run_bytes) return short_loop_on(target_, bytes)(to, from, inner, outer, bytes);
    // Beyond the cache memcpy is as fast as the loop, and knows when to stream.
    const CopyLoop loop = !repeats && bytes >= cache_bytes() / 4 ? &copy_by_memcpy : loop_;
    for (Index j = 0; j < outer.count; ++j)
      loop(to + j * outer.to_stride, from + j * outer.from_stride, inner, bytes, repeats);
  }

  /// Returns false, having copied nothing, unless the tensors are contiguous along different axes, for long enough
  /// to fill vectors.
  QKERN_NOINLINE bool transpose(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, CopyNest& nest) const {
    if (out.type.is_packed()) return false;
    nest.face_forwards();
    if (move_channels(in, out, *reorder_, target_, nest)) return true;
    Transposer transposer(in, out, *reorder_, nest);
    if (transposer.fills_vectors()) transposer.run_direct();
    return transposer.fills_vectors();
  }

  /// Returns false, and leaves `nest` as it is, unless its two innermost axes are dense in `out` and suit a shuffle.
  QKERN_NOINLINE bool shuffle(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, CopyNest& nest) const {
    const Index size = out.type.bytes;
    const CopyAxis run = nest[0];
    const bool has_series = nest.depth() > 1 && nest[1].to_stride == run.count;
    const CopyAxis runs = has_series ? nest[1] : CopyNest::once;
    if (run.to_stride != 1 || run.count * runs.count * size < chunk) return false;
    const SeriesCopier copier({size, run.count, run.from_stride, runs.from_stride}, target_, true);
    if (!copier.shuffles(run.count, runs.count)) return false;
    for (int axes = has_series ? 2 : 1; axes > 0; --axes) nest.take(0);
    do {
      copier.gather(run.count, runs.count, out.data + nest.to * size, in.data + nest.from * size);
    } while (nest.advance());
    return true;
  }

  QKERN_NOINLINE void move(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, CopyNest& nest,
                           bool repeats) const {
    if (in.type.is_packed() || out.type.is_packed()) return packed_copy_(in, out, nest, target_);
    if (!repeats && shuffle(in, out, nest)) return;
    const Index size = out.type.bytes;
    const Index bytes = nest.take_run(repeats) * size;

    // A loop over two or three short runs costs more than they do, so a longer loop then goes first.
    int first = 0;
    for (int level = 1; level < nest.depth() && nest[first].count < 4 && bytes < cache_line; ++level) {
      if (nest[level].count > nest[first].count) first = level;
    }
    const CopyAxis inner = nest.take(first);
    const CopyAxis outer = nest.take(0);
    const bool shares_lines =
        first > 0 || (outer.count > 1 && !repeats && absolute(outer.from_stride) * size < cache_line);
    const Index strip = shares_lines ? strip_turns : inner.count;
    do {
      for (Index i = 0; i < inner.count; i += strip) {
        copy_runs(out.data + (nest.to + i * inner.to_stride) * size,
                  in.data + (nest.from + i * inner.from_stride) * size,
                  {lesser(strip, inner.count - i), inner.from_stride * size, inner.to_stride * size},
                  {outer.count, outer.from_stride * size, outer.to_stride * size}, bytes, repeats);
      }
    } while (nest.advance());
  }

  Target target_;
  const ReorderLoops* reorder_;
  PackedCopy packed_copy_;
  CopyLoop loop_;
};

/// Copies the stored elements between tensors of one shape and one size of element.
QKERN_LAZY void copy_tensor(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, Target target,
                            Executor* executor) {
  if (out.info.element_count() == 0) return;
  if (!can_move(in.movers, target)) {
    return reference::for_each_element(out.info.shape, [&](const reference::Coordinates& at) {
      reference::store_bytes(out, at, reference::load_bytes(in, at).data());
    });
  }
  Copier(target, packed_copy_of(in.movers), reorder_loops_of(in.movers, target)).copy_all(in, out, executor);
}

}  // namespace qkern::inline QKERN_ISA::detail
