// A permute is a copy between two tensors of one shape whose strides differ. Unless their innermost axes agree, it is a
// matrix transpose: some axes make rows that are contiguous in the input, others make rows that are contiguous in the
// output, and the rest repeat the job. Several short axes can make up one row, so small extents still fill vectors.
#pragma once

#include <qkern/kernels/drivers/elements.hpp>
#include <qkern/kernels/drivers/parallel.hpp>
#include <qkern/kernels/drivers/tile.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail::driver {

class Transposer {
 public:
  /// `in` and `out` have one shape.
  Transposer(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const ReorderRows& rows, Target target)
      : in_(in, target), out_(out, target), size_(in.type.bytes), rows_(rows) {
    const Dims in_strides = strides_of(in.info);
    const Dims out_strides = strides_of(out.info);
    Dims left = in.info.shape;
    const auto extend_in = [&] { return in_row_.extend(left, in_strides, out_strides); };
    const auto extend_out = [&] { return out_row_.extend(left, out_strides, in_strides); };
    for (bool extended = true; extended;) {  // The shorter row gets first choice.
      extended = in_row_.length < out_row_.length ? extend_in() || extend_out() : extend_out() || extend_in();
    }
    for (int axis = left.rank() - 1; axis >= 0; --axis) {
      in_outer_.add_outer(left[axis], in_strides[axis]);
      out_outer_.add_outer(left[axis], out_strides[axis]);
      repeats_ *= left[axis];
    }
  }

  /// Whether there is a matrix to transpose.
  [[nodiscard]] bool applies() const { return in_row_.length > 1 && out_row_.length > 1; }

  void run() const {
    for (Index repeat = 0; repeat < repeats_; ++repeat) {
      const Index from = in_outer_.offset(repeat);
      const Index to = out_outer_.offset(repeat);
      if (holds_channels(in_row_, out_row_)) {
        move_channels(rows_.split, in_row_, out_row_, in_.address(from), out_.address(to));
      } else if (holds_channels(out_row_, in_row_)) {
        move_channels(rows_.merge, out_row_, in_row_, in_.address(from), out_.address(to));
      } else {
        transpose(from, to);
      }
    }
  }

 private:
  /// The matrix is cut into patches that fill half of L1, and cover whole cache lines on both sides.
  static constexpr Index patch_bytes = 16384;
  static constexpr Index most_in_rows = 64;
  static constexpr Index most_out_rows = patch_bytes / most_in_rows;
  using Offsets = std::array<Index, most_out_rows>;

  /// Elements that are contiguous in one tensor.
  struct Row {
    Index length = 1;
    Layout across;  // Where they lie in the other tensor.

    /// Takes the axis that continues the row, if it is still `left`.
    bool extend(Dims& left, const Dims& own_strides, const Dims& other_strides) {
      for (int axis = 0; axis < left.rank(); ++axis) {
        if (left[axis] == 1 || own_strides[axis] != length) continue;
        across.add_outer(left[axis], other_strides[axis]);
        length *= left[axis];
        left[axis] = 1;
        return true;
      }
      return false;
    }
  };

  /// Whether `pixel` is a few channels, packed pixel after pixel, that become the rows `plane`.
  [[nodiscard]] bool holds_channels(const Row& pixel, const Row& plane) const {
    return !in_.is_packed() && pixel.length <= ReorderRows::most_channels && pixel.across.is_one_run() &&
           plane.across.run_stride() == pixel.length && plane.across.run_length() >= rows_.least_pixels;
  }

  template <class ChannelRows>
  void move_channels(const ChannelRows& rows, const Row& pixel, const Row& plane, const std::byte* in,
                     std::byte* out) const {
    const ChannelRow row = rows[to_size(pixel.length - ReorderRows::least_channels)];
    const bool splits = &pixel == &in_row_;
    Index done = 0;
    plane.across.for_each_run(0, plane.length, [&](Index packed, Index n) {
      row(n, out + (splits ? done : packed) * size_, in + (splits ? packed : done) * size_,
          pixel.across.run_stride() * size_);
      done += n;
    });
  }

  /// Calls `visit(first, n, offsets)` for each piece of `row`. A short last piece moves back to have `least` elements.
  template <class Visit>
  void for_each_piece(const Row& row, Index least, Index most, const Visit& visit) const {
    Offsets offsets;
    for (Index next = 0; next < row.length; next += most) {
      const Index first = std::min(next, std::max<Index>(row.length - least, 0));
      const Index n = std::min(most, row.length - first);
      const Index stride = row.across.run_stride() * size_;
      Index* to = offsets.data();
      row.across.for_each_run(first, n, [&](Index offset, Index count) {
        for (Index k = 0, at = offset * size_; k < count; ++k, at += stride) *to++ = at;
      });
      visit(first, n, offsets.data());
    }
  }

  void transpose(Index from, Index to) const {
    const Index height = std::min(most_in_rows, 128 / size_);
    const Index width = patch_bytes / (height * size_);
    for_each_piece(in_row_, rows_.least_out_rows, width, [&](Index j, Index out_rows, const Index* out_offsets) {
      for_each_piece(out_row_, rows_.least_in_rows, height, [&](Index i, Index in_rows, const Index* in_offsets) {
        transpose_patch(from + j, to + i, {nullptr, in_offsets, in_rows, nullptr, out_offsets, out_rows});
      });
    });
  }

  void transpose_patch(Index from, Index to, const Transposition& patch) const {
    // The rows need whole vectors of whole bytes. If the tensors do not have those, dense copies on the stack do.
    const bool copies_both =
        in_.is_packed() || patch.in_rows < rows_.least_in_rows || patch.out_rows < rows_.least_out_rows;
    // Rows a large power of two apart share a few cache sets, and would evict each other before a line was used up.
    const bool copies_input = copies_both || out_row_.across.run_stride() * size_ % 512 == 0;

    Transposition job = patch;
    job.in_rows = std::max(patch.in_rows, rows_.least_in_rows);
    job.out_rows = std::max(patch.out_rows, rows_.least_out_rows);
    Tile<std::byte, patch_bytes> in;
    Tile<std::byte, patch_bytes> out;
    Offsets in_offsets;
    Offsets out_offsets;
    job.in = copies_input ? in.data() : in_.address(from);
    job.out = copies_both ? out.data() : out_.address(to);
    if (copies_both) {
      job.out_offsets = evenly_spaced(out_offsets, job.out_rows, job.in_rows * size_);
      std::memset(in.data(), 0, to_size(job.in_rows * job.out_rows * size_));
    }
    if (copies_input) job.in_offsets = evenly_spaced(in_offsets, job.in_rows, job.out_rows * size_);

    const Index shift = size_ / 2;  // From bytes to elements of 1, 2 or 4.
    for (Index i = 0; copies_input && i < patch.in_rows; ++i) {
      in_.read(from + (patch.in_offsets[i] >> shift), 1, patch.out_rows, in.data() + job.in_offsets[i]);
    }
    rows_.transpose(job);
    for (Index j = 0; copies_both && j < patch.out_rows; ++j) {
      out_.write(to + (patch.out_offsets[j] >> shift), 1, patch.in_rows, out.data() + job.out_offsets[j]);
    }
  }

  static const Index* evenly_spaced(Offsets& offsets, Index count, Index bytes) {
    for (Index i = 0; i < count; ++i) offsets[to_size(i)] = i * bytes;
    return offsets.data();
  }

  Storage<const std::byte> in_;
  Storage<std::byte> out_;
  Index size_;
  const ReorderRows& rows_;
  Row in_row_;
  Row out_row_;
  Layout in_outer_;
  Layout out_outer_;
  Index repeats_ = 1;
};

/// Copies between tensors of one shape.
inline void copy_tensor(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const ReorderRows& rows,
                        Target target) {
  if (const Transposer transposer(in, out, rows, target); transposer.applies()) return transposer.run();
  Elements(out, target).copy_from(0, out.info.element_count(), Elements(in, target), 0);
}

/// Where tasks divide a copy: along `axis`, at multiples of `multiple`.
struct Cut {
  int axis = 0;
  Index multiple = 1;

  /// The cut with most parts that leaves whole vectors on both sides. The axes are in the output's memory order.
  static Cut finest(const TensorInfo& in, const TensorInfo& out, bool is_packed) {
    Cut best;
    Index most = 0;
    for (int axis = 0; axis < out.shape.rank(); ++axis) {
      const Index multiple = std::min(in.strides[axis], out.strides[axis]) < block ? block : is_packed ? 4 : 1;
      if (const Index parts = (out.shape[axis] + multiple - 1) / multiple; parts > most) {
        best = {axis, multiple};
        most = parts;
      }
      if (is_packed && out.shape[axis] > 1) return {axis, multiple};  // Parts of an inner axis could share bytes.
    }
    return best;
  }
};

/// The tensor that `part` describes, `offset` elements into `whole`. It must start on a byte.
template <class Byte>
Tensor<Byte> part_of(const Tensor<Byte>& whole, const TensorInfo& part, Index offset) {
  const Index bytes = bytes_for(offset, whole.type);
  return {whole.data + bytes, whole.capacity - bytes, part, whole.type, whole.last_packed - offset};
}

/// Output axis i is input axis `order[i]`.
inline void permute(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Dims& order,
                    const ReorderRows& rows, Target target, Executor* executor = nullptr) {
  const Dims by_memory = memory_order(out.info);
  const TensorInfo in_info = with_axes(with_axes(in.info, order), by_memory);
  const TensorInfo out_info = with_axes(out.info, by_memory);
  if (executor == nullptr || order.rank() == 0) {
    return copy_tensor(in.seen_as(in_info), out.seen_as(out_info), rows, target);
  }
  const Cut cut = Cut::finest(in_info, out_info, out.type.is_packed());
  for_each_share(executor, out_info.shape[cut.axis], cut.multiple, out_info.element_count(),
                 [&](Index first, Index end) {
                   TensorInfo from = in_info;
                   TensorInfo to = out_info;
                   from.shape[cut.axis] = to.shape[cut.axis] = end - first;
                   copy_tensor(part_of(in, from, first * from.strides[cut.axis]),
                               part_of(out, to, first * to.strides[cut.axis]), rows, target);
                 });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
