// Converts between tensors whose memory orders differ, such as a column-major one and a row-major one. The walk follows
// the memory of one. The other is *patched*: a box of it at a time goes through a dense patch in the walk's order.
#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/copy/copier.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/reordered.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail::driver {

/// In its nests, `from` counts the positions of the walk, and `to` the memory of the patched tensor.
QKERN_LAZY class PatchConverter {
 public:
  PatchConverter(const Source& in, const Sink& out, bool patches_out, Target target)
      : in_(in),
        out_(out),
        patches_out_(patches_out),
        size_(patches_out ? out.type.bytes : in.type.bytes),
        copier_(target, nullptr, reorder_loops_of(patches_out ? out.movers : in.movers, target)),
        reader_(in, target),
        writer_(out, target) {}

  void run(const CopyNest& nest) {
    const Dims box = box_for(nest);
    Dims corner;
    for (int level = 0; level < nest.depth(); ++level) corner.push_back(0);
    for (int turned = -1; turned < nest.depth();) {
      convert_box(nest, corner, box);
      for (turned = 0; turned < nest.depth() && (corner[turned] += box[turned]) >= nest[turned].count; ++turned)
        corner[turned] = 0;
    }
  }

 private:
  static constexpr Index patch_bytes = 24576;  // It leaves room for the deepest encoder on a 64 KB stack.

  /// The extents of a box, by level. It takes whole cache lines of the patched tensor, and then the longest stretches
  /// of the walk that fit.
  [[nodiscard]] Dims box_for(const CopyNest& nest) const {
    Index line = cache_line / size_;
    // Half a line will do if the walk can then take the whole box in one stretch.
    const Index stretch = nest[nest.find(&CopyAxis::to_stride, 1)].from_stride;
    if (stretch * cache_line > patch_bytes && stretch * cache_line / 2 <= patch_bytes) line /= 2;
    Dims box;
    for (int level = 0; level < nest.depth(); ++level) box.push_back(1);
    Index elements = 1;
    for (Index run = 1; run < line;) {
      const int level = nest.find(&CopyAxis::to_stride, run);
      if (level == nest.depth()) break;
      box[level] = lesser(nest[level].count, (line + run - 1) / run);
      elements *= box[level];
      run *= nest[level].count;
    }
    for (int level = 0; level < nest.depth(); ++level) {
      elements /= box[level];
      const Index room = patch_bytes / size_ / elements;
      // Whole chunks suit the loops of the walk, and whole lines suit the transpose.
      const Index multiple = room >= chunk ? chunk : nest[level].to_stride == 1 && room >= line ? line : 1;
      box[level] = nest[level].count <= room ? nest[level].count : room / multiple * multiple;
      elements *= box[level];
    }
    return box;
  }

  void convert_box(const CopyNest& nest, const Dims& corner, const Dims& box) {
    CopyNest copy;  // Between the patch and the patched tensor.
    CopyNest walk;  // From positions to the patch.
    Index offset = nest.to;
    walk.from = nest.from;
    Index dense = 1;
    for (int level = 0; level < nest.depth(); ++level) {
      const CopyAxis& axis = nest[level];
      // A last box that would be too thin to transpose in vectors moves back, unless the call is in place.
      const Index least = axis.to_stride == 1 && in_.data != out_.data ? lesser(box[level], cache_line / 2 / size_) : 1;
      const Index first = lesser(corner[level], axis.count - least);
      const Index count = lesser(box[level], axis.count - first);
      offset += first * axis.to_stride;
      walk.from += first * axis.from_stride;
      copy.add_outer(count, patches_out_ ? dense : axis.to_stride, patches_out_ ? axis.to_stride : dense);
      walk.add_outer(count, axis.from_stride, dense);
      dense *= count;
    }
    (patches_out_ ? copy.to : copy.from) = offset;

    std::byte* const patch = patch_.data();
    if (!patches_out_) copier_.copy(in_, buffer_for(patch, in_), copy);
    const Index length = walk.take_run(false);
    do {
      patches_out_ ? writer_.redirect(walk.from, patch + walk.to * size_)
                   : reader_.redirect(walk.from, patch + walk.to * size_);
      transfer(reader_, walk.from, writer_, walk.from, length);
    } while (walk.advance());
    if (patches_out_) copier_.copy(buffer_for<const std::byte>(patch, out_), out_, copy);
  }

  const Source& in_;
  const Sink& out_;
  bool patches_out_;
  Index size_;  // Of a patched element.
  Copier copier_;
  WithScratch<Reader, short_scratch> reader_;
  WithScratch<Writer, short_scratch> writer_;
  Tile<std::byte, patch_bytes> patch_;
};

/// Blocks of parameters fix a tensor's order.
template <class Byte>
bool can_patch(const Tensor<Byte>& tensor) {
  return !tensor.type.is_packed() && !is_blocked(tensor.info.quantization);
}

/// The tensor to patch is the one that could not be walked well, or else the one with fewer bytes.
inline bool is_out_patched(const Source& in, const Sink& out) {
  if (!can_patch(in) || !can_patch(out)) return can_patch(out);
  const bool can_walk_in = is_stored_in_runs(in.info);
  return can_walk_in == is_stored_in_runs(out.info) ? out.type.bits <= in.type.bits : can_walk_in;
}

/// Returns false, having written nothing, unless the tensors suit patches.
QKERN_LAZY QKERN_NOINLINE bool convert_by_patches(const Source& in, const Sink& out, Target target,
                                                  Executor* executor) {
  if (in.info.element_count() < long_run || (!can_patch(in) && !can_patch(out))) return false;
  const bool patches_out = is_out_patched(in, out);
  const TensorInfo& walked = patches_out ? in.info : out.info;
  const Dims order = memory_order(is_blocked(walked.quantization) ? TensorInfo{.shape = walked.shape} : walked);
  const TensorInfo in_info = with_axes(in.info, order);
  const TensorInfo out_info = with_axes(out.info, order);
  const Shape& shape = in_info.shape;
  const Dims strides = strides_of(patches_out ? out_info : in_info);
  CopyNest whole;
  for (int axis = shape.rank() - 1; axis >= 0; --axis)
    whole.add_outer(shape[axis], dense_stride(shape, axis), strides[axis]);

  // Where the orders agree, a patch still joins short runs faster than a reader or a writer does.
  const int column = whole.find(&CopyAxis::to_stride, 1);
  if (column == whole.depth() || (column == 0 && (whole[0].count >= 2 * paying_run || !is_stored_in_runs(walked))))
    return false;
  int cut = 0;
  for (int level = 1; level < whole.depth(); ++level) cut = whole[level].count >= whole[cut].count ? level : cut;
  for_each_share(
      out.type.is_packed() ? nullptr : executor, whole[cut].count, chunk, 2 * in_info.element_count(),
      [&](Index first, Index end) {
        CopyNest part = whole;
        part.narrow(cut, first, end);
        PatchConverter<>(described_as(in, in_info), described_as(out, out_info), patches_out, target).run(part);
      });
  return true;
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
