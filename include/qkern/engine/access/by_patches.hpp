// Converts between tensors that are contiguous along different axes, such as a column-major matrix and a row-major one.
// The walk follows the memory of one. The other is *patched*: its elements go through a patch that is transposed.
#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/copy/nest.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/reorder/matrix_copier.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail::driver {

/// In its nest, `from` counts the positions of the walk, and `to` the memory of the patched tensor.
QKERN_LAZY class PatchConverter {
 public:
  PatchConverter(const Source& in, const Sink& out, bool patches_out, Target target)
      : in_(in.data),
        out_(out.data),
        patches_out_(patches_out),
        size_(patches_out ? out.type.bytes : in.type.bytes),
        copy_(size_, size_ == 1 ? reorder_loops_on<8>(target, 1) : reorder_loops_on<32>(target, 4)),
        reader_(in, target),
        writer_(out, target) {}

  /// Uses up `nest`.
  void run(CopyNest& nest) {
    const CopyAxis row = nest.take(nest.find(&CopyAxis::from_stride, 1));
    const CopyAxis column = nest.take(nest.find(&CopyAxis::to_stride, 1));
    // A column of the patch is at least a cache line of the patched tensor, and its rows are as long as that allows.
    const Index line = cache_line / size_;
    const Index width = lesser(row.count, whole_chunks(patch_bytes / size_ / lesser(line, column.count)));
    const Index height = larger(patch_bytes / cache_line / width, 1) * line;
    do {
      for (Index i = 0; i < column.count; i += height) {
        for (Index j = 0; j < row.count; j += width) {
          convert_patch(nest.from + i * column.from_stride + j, nest.to + i + j * row.to_stride,
                        {lesser(width, row.count - j), 1, row.to_stride},
                        {lesser(height, column.count - i), column.from_stride, 1});
        }
      }
    } while (nest.advance());
  }

 private:
  static constexpr Index patch_bytes = 24576;  // It leaves room for the deepest encoder on a 64 KB stack.

  void convert_patch(Index position, Index offset, const CopyAxis& row, const CopyAxis& column) {
    std::byte* const patch = patch_.data();
    if (!patches_out_)
      copy_.by_longer_side(column.count, row.count, {patch, row.count, 1}, {in_ + offset * size_, 1, row.to_stride});
    const Index elements = row.count * column.count;
    const Index length = column.from_stride == row.count ? elements : row.count;  // The rows may lie end to end.
    for (Index done = 0; done < elements; done += length, position += column.from_stride) {
      patches_out_ ? writer_.redirect(position, patch + done * size_)
                   : reader_.redirect(position, patch + done * size_);
      transfer(reader_, position, writer_, position, length);
    }
    if (patches_out_)
      copy_.by_longer_side(column.count, row.count, {out_ + offset * size_, 1, row.to_stride}, {patch, row.count, 1});
  }

  const std::byte* in_;
  std::byte* out_;
  bool patches_out_;
  Index size_;  // Of a patched element.
  MatrixCopier copy_;
  WithScratch<Reader, short_scratch> reader_;
  WithScratch<Writer, short_scratch> writer_;
  Tile<std::byte, patch_bytes> patch_;
};

/// Blocks of parameters fix a tensor's order. Leaving out elements of 16 bits saves compiling their transposes.
template <class Byte>
bool can_patch(const Tensor<Byte>& tensor) {
  return (tensor.type.bits == 8 || tensor.type.bits == 32) && !is_blocked(tensor.info.quantization);
}

/// Returns false, having written nothing, unless the tensors suit patches.
QKERN_LAZY QKERN_NOINLINE bool convert_by_patches(const Source& in, const Sink& out, Target target,
                                                  Executor* executor) {
  const bool patches_out = can_patch(out) && (!can_patch(in) || out.type.bits <= in.type.bits);
  if (!patches_out && !can_patch(in)) return false;
  const TensorInfo& walked = patches_out ? in.info : out.info;
  const Dims order = memory_order(is_blocked(walked.quantization) ? TensorInfo{.shape = walked.shape} : walked);
  const TensorInfo in_info = with_axes(in.info, order);
  const TensorInfo out_info = with_axes(out.info, order);
  const Shape& shape = in_info.shape;
  const Dims strides = strides_of(patches_out ? out_info : in_info);
  CopyNest whole;
  for (int axis = shape.rank() - 1; axis >= 0; --axis)
    whole.add_outer(shape[axis], dense_stride(shape, axis), strides[axis]);

  const int column = whole.find(&CopyAxis::to_stride, 1);
  if (column == 0 || column == whole.depth() || whole[0].count * whole[column].count < long_run) return false;
  const int cut = whole[0].count > whole[column].count ? 0 : column;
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
