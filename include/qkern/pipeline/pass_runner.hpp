// Runs a fused pass, a block of rows at a time.
#pragma once

#include <qkern/kernels/drivers/parallel.hpp>
#include <qkern/pipeline/loop_nest.hpp>
#include <qkern/pipeline/matrix_copier.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <optional>

namespace qkern::inline QKERN_ISA::detail {

/// Runs a range of a pass, on one thread. A unit of work is one stretch of the line, at one place in the outer loops.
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
        copy_out_(out.info.type, pass.target()),
        lines_(pass.lines()),
        pixel_row_(lines_ != nullptr && makes_planes_from_pixels(nest) ? lines_->pixel_row(nest.line.in_stride)
                                                                       : nullptr) {
    if (!pass.chain().empty()) chain_.emplace(pass.chain(), in, workspace);
  }

  /// The length of line that fits a block.
  static Index stretch_for(const LoopNest& nest, Index size) {
    return whole_blocks(block_bytes / size /
                        std::min(most_rows, std::max(nest.across.extent, nest.across.source_extent)));
  }

  void run(Index first_unit, Index end_unit) {
    const Index stretches = (nest_.line.extent + stretch_ - 1) / stretch_;
    // A pixel row needs no block, so it takes the stretches of a line in one call.
    const bool joins = pixel_row_ != nullptr && nest_.line.out_stride == 1;
    for (Index unit = first_unit; unit < end_unit;) {
      const Place place = locate(unit / stretches);
      const Index first = unit % stretches * stretch_;
      const Index units = joins ? std::min(end_unit - unit, stretches - unit % stretches) : 1;
      const Index n = std::min(units * stretch_, nest_.line.extent - first);
      for (Index k = 0; k < nest_.across.extent;) k = run_block(place, k, first, n);
      unit += units;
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

  /// Whether each row is another channel of packed pixels, as a `PixelLinesRow` needs.
  static bool makes_planes_from_pixels(const LoopNest& nest) {
    const Index channels = nest.across.source_extent;
    if (channels > few_channels || nest.line.is_channel) return false;
    if (nest.across.in_stride != 1 || nest.line.in_stride != channels) return false;
    if (nest.across.extent < channels && channels < 4) return false;
    for (Index k = 0; k < nest.across.extent; ++k) {
      const IndexMap::Run row = nest.across.from(k);
      if (row.fill != IndexMap::no_fill) return false;
      for (Index earlier = 0; earlier < k; ++earlier) {
        if (nest.across.from(earlier).source == row.source) return false;
      }
    }
    return true;
  }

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
      IndexMap::Run run = line.from(first + done, n - done);
      const Matrix<std::byte> to{dense.data + done * out_size_, dense.row_stride, 1};
      if (pixel_row_ != nullptr && run.step == 1 && std::max(place.fill, run.fill) == IndexMap::no_fill) {
        write_planes_from_pixels(place, run, to);
      } else {
        run.length = std::min(run.length, stretch_);
        write_run(place, run, to);
      }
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

  void write_planes_from_pixels(const Place& place, const IndexMap::Run& run, const Matrix<std::byte>& out) {
    const std::byte* pixels = place.in + run.source * nest_.line.in_stride;
    const bool is_short = run.length < block;  // It then goes through a block that is long enough.
    Tile<std::byte, few_channels * block> short_planes;
    if (is_short) {
      std::memset(in_block_.data(), 0, few_channels * block);
      copy_bytes(in_block_.data(), pixels, run.length * nest_.line.in_stride);
      pixels = in_block_.data();
    }
    PlaneLines planes;
    for (Index r = 0; r < rows_.count; ++r) {
      const IndexMap::Run& row = rows_.each[to_size(r)];
      planes[to_size(row.source)] = {is_short ? short_planes.data() + r * block : out.data + r * out.row_stride,
                                     lines_->of(channel_of(place, run, row).first)};
    }
    pixel_row_(std::max(run.length, block), pixels, planes);
    for (Index r = 0; is_short && r < rows_.count; ++r) {
      copy_bytes(out.data + r * out.row_stride, short_planes.data() + r * block, run.length);
    }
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
  const Lines* lines_;
  PixelLinesRow pixel_row_;  // Null unless the pass can split pixels and apply its lines at once.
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
