// Converts between tensors that are contiguous along different axes, such as a column-major matrix and a row-major one.
// Each is walked in its own order, and a patch of real values is transposed between them.
#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/copy/nest.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/engine/reorder/matrix_copier.hpp>

#include <algorithm>

namespace qkern::inline QKERN_ISA::detail::driver {

/// A patch's columns are runs of the input, and its rows are runs of the output. Strides and offsets are in positions.
QKERN_LAZY class PatchConverter {
 public:
  PatchConverter(const Source& in, const Sink& out, Target target)
      : copy_(sizeof(float), reorder_loops_on<32>(target, sizeof(float))), reader_(in, target), writer_(out, target) {}

  /// Uses up `nest`, which pairs the two tensors' positions.
  void run(CopyNest& nest) {
    const CopyAxis row = nest.take(nest.find(&CopyAxis::to_stride, 1));
    const CopyAxis column = nest.take(nest.find(&CopyAxis::from_stride, 1));
    // A plain side is transposed where it lies, so a cache line of it is enough. The other needs long runs.
    const Index usual = reader_.is_plain() ? 256 : writer_.is_plain() ? 16 : 64;
    const Index width = std::min(row.count, std::max(usual, whole_chunks(patch_length / column.count)));
    const Index height = column.count * width <= patch_length ? column.count : patch_length / width / 16 * 16;
    do {
      for (Index i = 0; i < column.count; i += height) {
        for (Index j = 0; j < row.count; j += width) {
          convert_patch(nest.from + i + j * row.from_stride, nest.to + i * column.to_stride + j,
                        {std::min(width, row.count - j), row.from_stride, 1},
                        {std::min(height, column.count - i), 1, column.to_stride});
        }
      }
    } while (nest.advance());
  }

 private:
  static constexpr Index patch_length = 4096;

  void convert_patch(Index from, Index to, const CopyAxis& row, const CopyAxis& column) {
    const Index size = row.count * column.count;
    const Index read_length = row.from_stride == column.count ? size : column.count;  // Runs may lie end to end.
    const Index write_length = column.to_stride == row.count ? size : row.count;
    for (Index done = 0, at = from; done < size && !reader_.is_plain(); done += read_length, at += row.from_stride) {
      reader_.read_into(at, read_length, columns_.data() + done);
    }
    copy_(column.count, row.count,
          writer_.is_plain() ? matrix_of(writer_.destination(to, 1, nullptr), column.to_stride, 1)
                             : matrix_of(rows_.data(), row.count, 1),
          reader_.is_plain() ? matrix_of(reader_.read(from, 1, nullptr), 1, row.from_stride)
                             : matrix_of<const float>(columns_.data(), 1, column.count));
    for (Index done = 0; done < size && !writer_.is_plain(); done += write_length, to += column.to_stride) {
      writer_.write(to, write_length, rows_.data() + done);
    }
  }

  MatrixCopier copy_;
  WithScratch<Reader, short_scratch> reader_;
  WithScratch<Writer, short_scratch> writer_;
  Tile<float, patch_length> columns_;
  Tile<float, patch_length> rows_;
};

/// The order of axes in which to walk a tensor: that of its memory, unless blocks of parameters fix it.
inline Dims walking_order(const TensorInfo& info) {
  return memory_order(is_blocked(info.quantization) ? TensorInfo{.shape = info.shape} : info);
}

/// Returns false, having written nothing, unless the tensors suit patches.
QKERN_LAZY QKERN_NOINLINE bool convert_by_patches(const Source& in, const Sink& out, Target target,
                                                  Executor* executor) {
  const Dims in_order = walking_order(in.info);
  const Dims out_order = walking_order(out.info);
  const TensorInfo in_info = with_axes(in.info, in_order);
  const TensorInfo out_info = with_axes(out.info, out_order);
  CopyNest whole;
  for (int place = out_order.rank() - 1; place >= 0; --place) {
    int in_place = 0;
    while (in_order[in_place] != out_order[place]) ++in_place;
    whole.add_outer(out_info.shape[place], dense_stride(in_info.shape, in_place), dense_stride(out_info.shape, place));
  }

  const int column = whole.find(&CopyAxis::from_stride, 1);
  if (column == 0 || whole[0].count * whole[column].count < long_run) return false;
  const int cut = whole[0].count > whole[column].count ? 0 : column;
  for_each_share(out.type.is_packed() ? nullptr : executor, whole[cut].count, chunk, 2 * in.info.element_count(),
                 [&](Index first, Index end) {
                   CopyNest part = whole;
                   part.narrow(cut, first, end);
                   PatchConverter<>(described_as(in, in_info), described_as(out, out_info), target).run(part);
                 });
  return true;
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
