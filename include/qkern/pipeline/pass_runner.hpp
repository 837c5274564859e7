// Runs a fused pass, a block of rows at a time.
#pragma once

#include <qkern/kernels/drivers/parallel.hpp>
#include <qkern/pipeline/loop_nest.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>

namespace qkern::inline QKERN_ISA::detail {

/// Rows of elements in memory. The strides are in elements.
template <class Byte>
struct Matrix {
  Byte* data;
  Index row_stride;
  Index stride;
};

/// Copies matrices of one element size, with the target's transposes where they fit.
class MatrixCopier {
 public:
  MatrixCopier(DataType type, Target target)
      : type_(type),
        size_(facts_for(type).bytes),
        target_(target),
        rows_(reorder_rows_for(AnyView({}, {type}))(target)) {}

  void operator()(Index rows, Index n, const Matrix<std::byte>& to, const Matrix<const std::byte>& from) const {
    const bool splits = holds_pixels(from, rows) && to.stride == 1;
    if (rows_ != nullptr && (splits || (holds_pixels(to, rows) && from.stride == 1))) {
      if (const ChannelRow row = rows_->channel_row(splits, rows, n)) {
        return row(n, to.data, from.data, (splits ? to.row_stride : from.row_stride) * size_, rows);
      }
    }
    if (rows_ != nullptr && rows > few_channels && n >= block && from.stride > 0) {
      // These arguments are valid by construction.
      return static_cast<void>(permute(as_view(from, rows, n), as_view(to, rows, n), {0, 1}, {.target = target_}));
    }
    for (Index k = 0; k < rows; ++k) {
      copy_run(size_, n, to.data + k * to.row_stride * size_, to.stride, from.data + k * from.row_stride * size_,
               from.stride);
    }
  }

 private:
  template <class Byte>
  static bool holds_pixels(const Matrix<Byte>& matrix, Index rows) {
    return matrix.row_stride == 1 && matrix.stride == rows;
  }

  template <class Byte>
  BasicAnyView<Byte> as_view(const Matrix<Byte>& matrix, Index rows, Index n) const {
    const TensorInfo info{type_, {rows, n}, {}, {matrix.row_stride, matrix.stride}};
    return {{matrix.data, storage_bytes(info)}, info};
  }

  DataType type_;
  Index size_;
  Target target_;
  const ReorderRows* rows_;
};

/// One task's share of a pass. A unit of work is one stretch of the line, at one place in the outer loops.
class PassRunner {
 public:
  PassRunner(const FusedPass& pass, const LoopNest& nest, const Tensor<const std::byte>& in,
             const Tensor<std::byte>& out, std::byte* workspace)
      : pass_(pass),
        nest_(nest),
        in_(in.data),
        out_(out.data),
        in_size_(facts_for(pass.source().type).bytes),
        out_size_(out.type.bytes),
        stretch_(stretch_for(nest, std::max(in_size_, out_size_))),
        copy_in_(pass.source().type, pass.target()),
        copy_out_(out.info.type, pass.target()) {
    if (!pass.chain().empty()) chain_.emplace(pass.chain(), in, workspace);
  }

  /// The length of line that fits a block.
  static Index stretch_for(const LoopNest& nest, Index size) {
    return whole_blocks(block_bytes / size /
                        std::min(most_rows, std::max(nest.across.extent, nest.across.source_extent)));
  }

  void run(Index first_unit, Index end_unit) {
    const Index stretches = (nest_.line.extent + stretch_ - 1) / stretch_;
    for (Index unit = first_unit; unit < end_unit; ++unit) {
      const Place place = locate(unit / stretches);
      const Index first = unit % stretches * stretch_;
      for (Index k = 0; k < nest_.across.extent;)
        k = run_block(place, k, first, std::min(stretch_, nest_.line.extent - first));
    }
  }

 private:
  static constexpr Index block_bytes = 12288;
  static constexpr Index most_rows = 32;

  /// What the outer loops settle.
  struct Place {
    const std::byte* in;
    std::byte* out;
    int fill = IndexMap::no_fill;
    Index channel = 0;
  };

  /// Some consecutive output rows, and the range of source rows that they read.
  struct Rows {
    std::array<IndexMap::Run, most_rows> each;
    Index first = -1;
    Index count = 0;
    Index lowest = 0;
    Index span = 0;
  };

  Place locate(Index position) {
    Place place{in_, out_};
    std::array<Index, 2> image_and_row{};
    for (std::size_t i = nest_.outer_count; i-- > 0;) {
      const Loop& loop = nest_.outer[i];
      const Index index = position % loop.extent;
      position /= loop.extent;
      const IndexMap::Run run = loop.from(index);
      place.out += index * loop.out_stride * out_size_;
      place.fill = std::max(place.fill, run.fill);
      if (loop.is_channel) place.channel = index;
      if (chain_) {
        image_and_row[loop.source_axis == pass_.source().shape.rank() - 3 ? 1 : 0] = run.source;
      } else {
        place.in += run.source * loop.in_stride * in_size_;
      }
    }
    if (chain_ && place.fill == IndexMap::no_fill) place.in = chain_->row(image_and_row[0], image_and_row[1]);
    return place;
  }

  void find_rows(Index first) {
    const Loop& across = nest_.across;
    const bool takes_all = across.source_extent <= few_channels;  // Whole pixels split fastest.
    Index lowest = takes_all ? 0 : across.source_extent;
    Index highest = takes_all ? across.source_extent - 1 : -1;
    for (rows_.count = 0; rows_.count < most_rows && first + rows_.count < across.extent; ++rows_.count) {
      const IndexMap::Run& run = rows_.each[to_size(rows_.count)] = across.from(first + rows_.count);
      if (run.fill != IndexMap::no_fill) continue;
      if (std::max(highest, run.source) - std::min(lowest, run.source) >= most_rows) break;
      lowest = std::min(lowest, run.source);
      highest = std::max(highest, run.source);
    }
    rows_.first = first;
    rows_.lowest = lowest;
    rows_.span = std::max<Index>(highest - lowest + 1, 0);
  }

  /// Writes `n` elements from `first` of the rows from `k` on. Returns the next row.
  Index run_block(const Place& place, Index k, Index first, Index n) {
    const Loop& line = nest_.line;
    if (k != rows_.first) find_rows(k);
    const Matrix<std::byte> out{place.out + (k * nest_.across.out_stride + first * line.out_stride) * out_size_,
                                nest_.across.out_stride, line.out_stride};
    const Matrix<std::byte> dense = out.stride == 1 ? out : Matrix<std::byte>{out_block_.data(), stretch_, 1};
    for (Index done = 0; done < n;) {
      const IndexMap::Run run = line.from(first + done, n - done);
      write_run(place, run, {dense.data + done * out_size_, dense.row_stride, 1});
      done += run.length;
    }
    if (out.stride != 1) copy_out_(rows_.count, n, out, {dense.data, dense.row_stride, 1});
    return k + rows_.count;
  }

  /// Writes one run of the line, in each row.
  void write_run(const Place& place, const IndexMap::Run& run, const Matrix<std::byte>& out) {
    const int line_fill = std::max(place.fill, run.fill);
    Matrix<const std::byte> in{};
    if (line_fill == IndexMap::no_fill && rows_.span > 0) {
      const Index offset = rows_.lowest * nest_.across.in_stride + run.source * nest_.line.in_stride;
      in = {place.in + offset * in_size_, nest_.across.in_stride, run.step * nest_.line.in_stride};
      if (write_planes_from_pixels(place, run, out, in)) return;
      if (in.stride != 1) {
        copy_in_(rows_.span, run.length, {in_block_.data(), stretch_, 1}, in);
        in = {in_block_.data(), stretch_, 1};
      }
    }
    for (Index r = 0; r < rows_.count; ++r) {
      const IndexMap::Run& row = rows_.each[to_size(r)];
      const Channel channel = channel_of(place, run, row);
      std::byte* to = out.data + r * out.row_stride * out_size_;
      if (const int fill = std::max(line_fill, row.fill); fill != IndexMap::no_fill) {
        write_border(pass_.border(fill).from(channel), run.length, to);
      } else {
        transform(run.length, to, in.data + (row.source - rows_.lowest) * in.row_stride * in_size_, channel);
      }
    }
  }

  [[nodiscard]] Channel channel_of(const Place& place, const IndexMap::Run& run, const IndexMap::Run& row) const {
    if (nest_.line.is_channel) return {run.first, true};
    return {nest_.across.is_channel ? row.first : place.channel};
  }

  /// The split and the multiply-add in one row, if the target has it and this is such a case.
  [[nodiscard]] bool write_planes_from_pixels(const Place& place, const IndexMap::Run& run,
                                              const Matrix<std::byte>& out, const Matrix<const std::byte>& in) const {
    const std::optional<Lines>& lines = pass_.lines();
    const PixelLinesRow pixel_row = lines ? lines->pixel_row(in.stride) : nullptr;
    if (!lines || pixel_row == nullptr || in.row_stride != 1 || in.stride != rows_.span || run.length < block ||
        nest_.line.is_channel)
      return false;
    if (rows_.count < in.stride && in.stride < 4) return false;
    PlaneLines planes;
    for (Index r = 0; r < rows_.count; ++r) {
      const IndexMap::Run& row = rows_.each[to_size(r)];
      if (row.fill != IndexMap::no_fill) return false;
      PlaneLine& plane = planes[to_size(row.source - rows_.lowest)];
      if (plane.out != nullptr) return false;  // A channel is selected twice.
      plane = {out.data + r * out.row_stride, lines->of(channel_of(place, run, row).first)};
    }
    pixel_row(run.length, in.data, planes);
    return true;
  }

  void transform(Index n, std::byte* to, const std::byte* from, Channel channel) const {
    if (pass_.steps().empty()) return copy_bytes(to, from, n * out_size_);
    run_steps(pass_.steps(), n, to, from, channel);
  }

  void write_border(const Stream<const ElementBytes>& values, Index n, std::byte* to) const {
    const auto* first = reinterpret_cast<const std::byte*>(values.data);
    if (out_size_ == 1 && values.stride == 0) {
      std::memset(to, std::to_integer<int>(*first), to_size(n));
    } else {
      copy_run(out_size_, n, to, 1, first, values.stride * Index{sizeof(ElementBytes)} / out_size_);
    }
  }

  const FusedPass& pass_;
  const LoopNest& nest_;
  const std::byte* in_;
  std::byte* out_;
  Index in_size_;
  Index out_size_;
  Index stretch_;
  MatrixCopier copy_in_;
  MatrixCopier copy_out_;
  std::optional<RowChain::Reader> chain_;
  Rows rows_;
  Tile<std::byte, block_bytes> in_block_;
  Tile<std::byte, block_bytes> out_block_;
};

/// The workspace holds `tasks` times what the pass's chain needs.
inline void run_pass(const FusedPass& pass, const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                     std::byte* workspace, Executor* executor, int tasks) {
  const LoopNest nest(pass, in.info, out.info);
  const Index stretch = PassRunner::stretch_for(nest, std::max(facts_for(pass.source().type).bytes, out.type.bytes));
  Index units = (nest.line.extent + stretch - 1) / stretch;
  for (std::size_t i = 0; i < nest.outer_count; ++i) units *= nest.outer[i].extent;
  run_tasks(executor, static_cast<int>(std::min<Index>(tasks, units)), units, [&](int task, Index first, Index end) {
    PassRunner(pass, nest, in, out, workspace + task * pass.chain().workspace_bytes()).run(first, end);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail
