// Runs a fused pass, a patch of rows at a time.
#pragma once

#include <qkern/engine/parallel.hpp>
#include <qkern/engine/reorder/matrix_copier.hpp>
#include <qkern/pipeline/pass_order.hpp>
#include <qkern/pipeline/run_scatterer.hpp>

#include <array>
#include <cstddef>
#include <cstring>
#include <optional>

namespace qkern::inline QKERN_ISA::detail {

/// Runs a range of a pass, on one thread. A unit of work is one stretch of the rows, at one place in the outer axes.
QKERN_LAZY class PassRunner {
 public:
  PassRunner(const FusedPass& pass, const PassOrder& order, const Transform& first_transform, const Source& in,
             const RowInputs* for_chain, const Tensor<std::byte>& out, std::byte* workspace)
      : pass_(pass),
        order_(order),
        first_transform_(first_transform),
        in_(in.data),
        first_column_(pass.chain().window().x * order.along.unit),
        out_(out.data),
        in_size_(order.in_size),
        out_size_(order.out_size),
        rows_per_patch_(order.rows_per_patch()),
        stretch_(order.stretch()),
        copy_in_(in_size_, reorder_loops_for(in_size_, in, pass.target())),
        copy_out_(out_size_, reorder_loops_for(out_size_, out, pass.target())),
        ramps_(pass.pixel_ramps()),
        pixel_loop_(ramps_ != nullptr && makes_planes_from_pixels(order) ? ramps_->loops[to_size(order.along.in_stride)]
                                                                         : nullptr) {
    if (for_chain != nullptr) chain_.emplace(pass.chain(), *for_chain, workspace);
  }

  void run(Index first_unit, Index end_unit) {
    const Index stretches = (order_.along.extent + stretch_ - 1) / stretch_;
    // A pixel loop needs no patch, so it takes all the stretches of a row in one call.
    const bool joins = pixel_loop_ != nullptr && order_.writes_in_place();
    for (Index unit = first_unit; unit < end_unit;) {
      const Place place = locate(unit / stretches);
      const Index first = unit % stretches * stretch_;
      const Index units = joins ? lesser(end_unit - unit, stretches - unit % stretches) : 1;
      const Index n = lesser(units * stretch_, order_.along.extent - first);
      for (Index k = 0; k < order_.across.extent;) k = run_patch(place, k, first, n);
      unit += units;
    }
  }

 private:
  /// For the elements that the pass reads or writes, which a chain may have changed from the tensor's own. Every plan
  /// compiles the loops for 1 and 4 bytes. Those for 2 come only with a tensor of that size.
  template <class Byte>
  static const ReorderLoops* reorder_loops_for(Index size, const Tensor<Byte>& tensor, Target target) {
    if (size != 2) return size == 1 ? reorder_loops_on<1>(target) : reorder_loops_on<4>(target);
    return tensor.type.bytes == size ? reorder_loops_of(tensor.movers, target) : nullptr;
  }

  /// What the outer axes settle.
  struct Place {
    const std::byte* in;
    std::byte* out;
    Index fill = IndexMap::no_fill;
    Index channel = 0;
  };

  /// Some consecutive output rows, and the range of source rows that they read.
  struct PatchRows {
    std::array<IndexMap::Run, cache_line> each;
    Index first = -1;
    Index count = 0;
    Index lowest = 0;
    Index span = 0;
  };

  /// Whether each row is another channel of packed pixels, as a `PixelRampLoop` needs.
  static bool makes_planes_from_pixels(const PassOrder& order) {
    const Index channels = order.across.source_extent;
    if (channels > few_channels || order.along.is_channel || order.across.scattered != nullptr) return false;
    if (order.across.in_stride != 1 || order.along.in_stride != channels) return false;
    if (order.across.extent < channels && channels < 4) return false;
    for (Index k = 0; k < order.across.extent; ++k) {
      const IndexMap::Run row = order.across.from(k);
      if (row.fill != IndexMap::no_fill) return false;
      for (Index earlier = 0; earlier < k; ++earlier) {
        if (order.across.from(earlier).source == row.source) return false;
      }
    }
    return true;
  }

  Place locate(Index position) {
    Place place{in_, out_};
    Index image = 0;
    Index row = 0;
    for (std::size_t i = order_.outer_count; i-- > 0;) {
      const PassAxis& walked = order_.outer[i];
      const Index index = position % walked.extent;
      position /= walked.extent;
      const IndexMap::Run run = walked.from(index);
      place.out += walked.out_offset(index) * out_size_;
      place.fill = larger(place.fill, run.fill);
      if (walked.is_channel) place.channel = index % pass_.channel_count();
      if (chain_) {
        (walked.source_axis == pass_.source().shape.rank() - 3 ? row : image) = run.source;
      } else {
        place.in += run.source * walked.in_stride * in_size_;
      }
    }
    if (chain_ && place.fill == IndexMap::no_fill) place.in = chain_->row(image, row);
    return place;
  }

  void find_rows(Index first) {
    const PassAxis& across = order_.across;
    const bool takes_all = across.source_extent <= few_channels;  // Whole pixels split fastest.
    Index lowest = takes_all ? 0 : across.source_extent;
    Index highest = takes_all ? across.source_extent - 1 : -1;
    const Index most = across.even_from(first, lesser(rows_per_patch_, across.extent - first));
    for (rows_.count = 0; rows_.count < most; ++rows_.count) {
      const IndexMap::Run& run = rows_.each[to_size(rows_.count)] = across.from(first + rows_.count);
      if (run.fill != IndexMap::no_fill) continue;
      if (larger(highest, run.source) - lesser(lowest, run.source) >= rows_per_patch_) break;
      lowest = lesser(lowest, run.source);
      highest = larger(highest, run.source);
    }
    rows_.first = first;
    rows_.lowest = lowest;
    rows_.span = larger(highest - lowest + 1, 0);
  }

  /// Writes `n` elements from `first` of the rows from `k` on. Returns the next row.
  Index run_patch(const Place& place, Index k, Index first, Index n) {
    const PassAxis& along = order_.along;
    if (k != rows_.first) find_rows(k);
    std::byte* const rows = place.out + order_.across.out_offset(k) * out_size_;
    const Matrix<std::byte> dense = order_.writes_in_place()
                                        ? Matrix<std::byte>{rows + first * out_size_, order_.across.out_stride, 1}
                                        : Matrix<std::byte>{out_patch_.data(), stretch_, 1};
    for (Index done = 0; done < n;) {
      IndexMap::Run run = along.from(first + done, n - done);
      run.source -= first_column_;
      if (order_.scatters_each_row()) run.length = scatterer_.aim(*along.scattered, run.first, run.length, out_size_);
      const Matrix<std::byte> to{dense.data + done * out_size_, dense.row_stride, 1};
      if (pixel_loop_ != nullptr && run.direction == 1 && larger(place.fill, run.fill) == IndexMap::no_fill) {
        write_planes_from_pixels(place, run, to);
        for (Index r = 0; order_.scatters_each_row() && r < rows_.count; ++r)
          scatter_row(place, r, to.data + r * stretch_);
      } else {
        run.length = lesser(run.length, stretch_);
        write_run(place, run, to);
      }
      done += run.length;
    }
    if (!order_.writes_in_place() && !order_.scatters_each_row()) scatter_patch(rows, first, n);
    return k + rows_.count;
  }

  void scatter_patch(std::byte* rows, Index first, Index n) {
    const PassAxis& along = order_.along;
    const std::byte* from = out_patch_.data();
    const auto scatter = [&](Index offset, Index count) {
      copy_out_(rows_.count, count, {rows + offset * out_size_, order_.across.out_stride, along.out_stride},
                {from, stretch_, 1});
      from += count * out_size_;
    };
    along.scattered == nullptr ? scatter(first * along.out_stride, n)
                               : along.scattered->for_each_run(first, n, scatter);
  }

  void scatter_row(const Place& place, Index r, const std::byte* from) const {
    scatterer_.write(place.out + order_.across.out_offset(rows_.first + r) * out_size_, from);
  }

  /// Writes the same run of each row.
  void write_run(const Place& place, const IndexMap::Run& run, const Matrix<std::byte>& out) {
    const Index run_fill = larger(place.fill, run.fill);
    Matrix<const std::byte> in{};
    if (run_fill == IndexMap::no_fill && rows_.span > 0) {
      const Index offset = rows_.lowest * order_.across.in_stride + run.source * order_.along.in_stride;
      in = {place.in + offset * in_size_, order_.across.in_stride, run.direction * order_.along.in_stride};
      if (in.stride != 1 && out.row_stride == run.length && order_.may_join_rows()) {
        in.data += (rows_.first - rows_.lowest) * in.row_stride * in_size_;
        copy_in_(rows_.count, run.length, {in_patch_.data(), run.length, 1}, in);
        return write_transformed(rows_.count * run.length, out.data, in_patch_.data(), {place.channel});
      }
      if (in.stride != 1) {
        copy_in_(rows_.span, run.length, {in_patch_.data(), stretch_, 1}, in);
        in = {in_patch_.data(), stretch_, 1};
      }
    }
    for (Index r = 0; r < rows_.count; ++r) {
      const IndexMap::Run& row = rows_.each[to_size(r)];
      const Channel channel = channel_of(place, run, row);
      std::byte* to = order_.scatters_each_row() ? out.data : out.data + r * out.row_stride * out_size_;
      if (const Index fill = larger(run_fill, row.fill); fill != IndexMap::no_fill) {
        write_border(pass_.border(fill), channel, run.length, to);
      } else if (!order_.scatters_each_row() || !repeats_last_row(r)) {
        write_transformed(run.length, to, in.data + (row.source - rows_.lowest) * in.row_stride * in_size_, channel);
      }
      if (order_.scatters_each_row()) scatter_row(place, r, to);
    }
  }

  [[nodiscard]] bool repeats_last_row(Index r) const {
    if (r == 0 || !pass_.treats_copies_alike()) return false;
    const IndexMap::Run& last = rows_.each[to_size(r - 1)];
    return last.fill == IndexMap::no_fill && last.source == rows_.each[to_size(r)].source;
  }

  [[nodiscard]] Channel channel_of(const Place& place, const IndexMap::Run& run, const IndexMap::Run& row) const {
    const Index count = pass_.channel_count();
    if (order_.along.is_channel) return {run.first % count, count};
    return {order_.across.is_channel ? row.first % count : place.channel};
  }

  void write_planes_from_pixels(const Place& place, const IndexMap::Run& run, const Matrix<std::byte>& out) {
    const std::byte* pixels = place.in + run.source * order_.along.in_stride;
    const bool is_short = run.length < chunk;  // It then goes through a patch that is long enough.
    Tile<std::byte, few_channels * chunk> short_planes;
    if (is_short) {
      std::memset(in_patch_.data(), 0, few_channels * chunk);
      copy_bytes(in_patch_.data(), pixels, run.length * order_.along.in_stride);
      pixels = in_patch_.data();
    }
    PlaneRamps planes;
    for (Index r = 0; r < rows_.count; ++r) {
      const IndexMap::Run& row = rows_.each[to_size(r)];
      planes[to_size(row.source)] = {is_short ? short_planes.data() + r * chunk : out.data + r * out.row_stride,
                                     ramps_->ramps.at(channel_of(place, run, row).first)};
    }
    pixel_loop_(larger(run.length, chunk), pixels, planes);
    for (Index r = 0; is_short && r < rows_.count; ++r) {
      copy_bytes(out.data + r * out.row_stride, short_planes.data() + r * chunk, run.length);
    }
  }

  void write_transformed(Index n, std::byte* to, const std::byte* from, Channel channel) const {
    if (pass_.transforms().empty()) return copy_bytes(to, from, n * out_size_);
    run_transforms(first_transform_, pass_.transforms().subspan(1), n, to, from, channel);
  }

  void write_border(const PerChannel<ElementBytes>& border, Channel channel, Index n, std::byte* to) const {
    const auto [values, stride] = border.from(channel);
    const auto* first = reinterpret_cast<const std::byte*>(values);
    if (out_size_ == 1 && stride == 0) {
      std::memset(to, std::to_integer<int>(*first), to_size(n));
      return;
    }
    const Index head = lesser(n, stride == 0 ? 16 : channel.period);  // The rest are copies of these.
    copy_run(out_size_, head, to, 1, first, stride * Index{sizeof(ElementBytes)} / out_size_);
    repeat_period(to, head * out_size_, n * out_size_);
  }

  const FusedPass& pass_;
  const PassOrder& order_;
  const Transform& first_transform_;  // It stands in for the pass's own.
  const std::byte* in_;
  Index first_column_;  // The one with which the rows of a chain start.
  std::byte* out_;
  Index in_size_;
  Index out_size_;
  Index rows_per_patch_;
  Index stretch_;
  MatrixCopier copy_in_;
  MatrixCopier copy_out_;
  const PixelRamps* ramps_;
  PixelRampLoop pixel_loop_;  // Null unless the pass can split pixels and apply its ramps at once.
  std::optional<RowChain::Reader> chain_;
  PatchRows rows_;
  RunScatterer scatterer_;
  Tile<std::byte, PassOrder::patch_bytes> in_patch_;
  Tile<std::byte, PassOrder::patch_bytes> out_patch_;
};

/// The workspace holds `tasks` times what the pass's chain needs.
QKERN_LAZY void run_pass(const FusedPass& pass, const Source& in, const RunArguments& arguments,
                         const Tensor<std::byte>& out, std::byte* workspace, Executor* executor, int tasks) {
  std::optional<RowInputs> inputs;
  if (!pass.chain().empty()) inputs.emplace(RowInputs{InputImage(in), arguments});
  const PieceDecoder decoder(in, pass.target());
  Transform first_transform = pass.transforms().empty() ? Transform{} : pass.transforms().front();
  if (pass.awaits_decoder() && pass.source().type == in.info.type) first_transform.state = &decoder;
  const PassOrder order(pass, in.info, out.info);
  const Index stretch = order.stretch();
  const Index units = (order.along.extent + stretch - 1) / stretch * order.place_count();
  run_tasks(executor, static_cast<int>(lesser(tasks, units)), units, [&](int task, Index first, Index end) {
    PassRunner<>(pass, order, first_transform, in, inputs ? &*inputs : nullptr, out,
                 workspace + task * pass.chain().workspace_bytes())
        .run(first, end);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail
