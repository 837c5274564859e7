// The readers of a resize that filters: one changes the height, and one the width. Either can read from the other.
#pragma once

#include <qkern/engine/rows/row_maker.hpp>
#include <qkern/kernels/resize/loops.hpp>
#include <qkern/kernels/resize/reference.hpp>
#include <qkern/kernels/resize/weight_table.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// With more, the low parts of long weights could overflow their sum.
inline constexpr Index most_looped_taps = Index{1} << 15;

/// Some consecutive indices along an axis.
struct Extent {
  Index first;
  Index count;
};

/// Those of the input that a filter reads for some of the output.
inline Extent filtered_extent(const Filter& filter, const Extent& out) {
  const Index first = filter.taps(out.first).first;
  const Taps last = filter.taps(out.first + out.count - 1);
  return {first, last.first + last.count - first};
}

/// Changes the height.
QKERN_LAZY class RowFilterer final : public RowReader {
 public:
  /// `source` has the rows `from`.
  RowFilterer(const Rows& source, const Extent& from, const Extent& out, const FilterPass& pass,
              const FilterLoops& loops, Arena& arena)
      : loop_(source.row_bytes >= 4 * loops.lanes ? loops.filter_rows : nullptr),
        out_(out),
        row_bytes_(source.row_bytes),
        batch_(WeightTable<Unused...>::batch_for(pass.filter)),
        table_(pass, loops.weigh, loop_ != nullptr ? loops.format : WeightFormat{.is_real = loops.format.is_real},
               Sheaves::Own, from.first, batch_, arena),
        ring_(source, pass.filter.most_taps(), arena),
        rows_(arena.array<const std::byte*>(table_.most_taps())) {}

  const std::byte* read(Index y, std::byte* room) override {
    if (y < first_ || y >= first_ + batch_) {
      first_ = y - y % batch_;
      table_.fill(out_.first + first_, lesser(batch_, out_.count - first_));
    }
    const auto [first, count] = table_.range(y - first_);
    ring_.read(first, count, rows_);
    for (Index k = count; k < table_.most_taps(); ++k) rows_[k] = rows_[0];  // These have no weight.
    if (loop_ != nullptr) {
      loop_(row_bytes_, room, rows_, count, table_.words(y - first_), table_.bits());
    } else {
      filter_short_rows(count, table_.words(y - first_), room);
    }
    return room;
  }

 private:
  void filter_short_rows(Index count, const std::int32_t* weights, std::byte* out) const {
    const bool is_real = table_.format().is_real;
    for (Index i = 0; !is_real && i < row_bytes_; ++i) {
      std::int32_t sum = 0;
      for (Index k = 0; k < count; ++k) sum += weights[k] * static_cast<std::int32_t>(rows_[k][i]);
      out[i] = static_cast<std::byte>(rounded_level(sum, table_.bits()));
    }
    for (Index i = 0; is_real && i < row_bytes_; i += Index{sizeof(float)}) {
      float sum = -0.0f;
      for (Index k = 0; k < count; ++k) {
        sum +=
            rounded_product(QKERN_BIT_CAST(float, weights[k]), decode_one<detail_formats::Float32>(rows_[k] + i, {}));
      }
      std::memcpy(out + i, &sum, sizeof sum);
    }
  }

  RowFilterLoop loop_;  // Null for rows that are shorter than a vector.
  Extent out_;
  Index row_bytes_;
  Index batch_;            // The table has the weights of this many rows,
  Index first_ = -batch_;  // from this one.
  WeightTable<Unused...> table_;
  RowRing ring_;
  const std::byte** rows_;
};

/// Changes the width, of as many rows at once as a vector has lanes. loops.hpp says how they are laid out for that.
QKERN_LAZY class ColumnFilterer final : public BandReader {
 public:
  /// `source` has `height` rows, of the columns `from`. It may have gaps only if the loops take them and `height`
  /// is at least a band.
  ColumnFilterer(const Rows& source, Index height, const Extent& from, const Extent& out, Index channels,
                 const FilterPass& pass, const FilterLoops& loops, Arena& arena)
      : BandReader(loops.lanes, height, (source.spacing(from.count) - source.gap) * out.count, 4 * loops.lanes, arena),
        source_(source),
        borrows_(source.lends && height >= loops.lanes),
        from_(from),
        out_(out),
        channels_(channels),
        spacing_(source.spacing(from.count)),
        pixel_bytes_(spacing_ - source.gap),
        loops_(loops),
        table_(pass, loops.weigh, loops.format, Sheaves::Shared, from.first, out.count, arena),
        turn_(loops.plane_width * channels / pixel_bytes_),
        words_per_source_pixel_(channels * loops.lanes / loops.format.taps),
        capacity_(lesser(larger(transposed_bytes / (4 * words_per_source_pixel_), table_.most_taps() + turn_),
                         from.count + turn_)),
        copies_(arena.array<std::byte>(copied_bytes())),
        sheaves_(arena.array<std::int32_t>(capacity_ * words_per_source_pixel_)) {}

 private:
  /// The transposed pixels are used while they are in L1, so only so many are made at once.
  static constexpr Index transposed_bytes = 10240;

  void fill_table() {
    table_.fill(out_.first, out_.count);
    std::memset(copies_, 0, to_size(copied_bytes()));
    has_table_ = true;
  }

  /// It allows for gaps even where there are none, since a plan measures its workspace before it knows.
  [[nodiscard]] Index tail_pitch() const { return turn_ * (pixel_bytes_ == 3 ? 4 : pixel_bytes_) + overread_bytes; }

  /// The ends of rows that it borrows, or else whole rows, and what a last turn reads beyond them.
  [[nodiscard]] Index copied_bytes() const {
    return larger(loops_.lanes * tail_pitch(), borrows_ ? 0 : loops_.lanes * source_.row_bytes + tail_pitch());
  }

  const std::byte* read_rows(Index first, Index count) {
    if (borrows_) return source_.read(first, nullptr);
    for (Index r = 0; r < count; ++r) source_.copy(first + r, copies_ + r * source_.row_bytes);
    return copies_;
  }

  /// Transposes whole turns of pixels, from `first` up to `end`. Those that reach the end of borrowed rows go through a
  /// copy.
  void spread(const std::byte* rows, Index pitch, Index first, Index end, std::int32_t* to) const {
    const Index elements = pixel_bytes_ > channels_ ? channels_ : 1;  // Floats are transposed as one channel.
    const SpreadLoop loop = source_.gap > 0 ? loops_.spread_spaced : loops_.spread;
    Index whole = end;
    while (borrows_ && whole > first && whole * spacing_ + overread_bytes > source_.row_bytes) whole -= turn_;
    loop((whole - first) * elements, to, rows + first * spacing_, pitch);
    for (; whole < end; whole += turn_) {
      for (Index r = 0; r < loops_.lanes; ++r) {
        copy_bytes(copies_ + r * tail_pitch(), rows + r * pitch + whole * spacing_,
                   lesser(from_.count - whole, turn_) * spacing_ - source_.gap);
      }
      loop(turn_ * elements, to + (whole - first) * words_per_source_pixel_, copies_, tail_pitch());
    }
  }

  /// The source pixel after the last that an output pixel weights.
  [[nodiscard]] Index end_of(Index i) const { return table_.range(i).first + table_.range(i).count; }

  /// How many output pixels from `first` read nothing from source pixel `end` on. Whole vectors of them are fastest.
  [[nodiscard]] Index pixels_within(Index first, Index end) const {
    const auto fits = [&](Index n) { return end_of(lesser(first + n, out_.count) - 1) <= end; };
    const Index step = fits(loops_.lanes) ? loops_.lanes : 1;
    Index n = step;
    while (first + n < out_.count && fits(n + step)) n += step;
    return lesser(n, out_.count - first);
  }

  void make_band(Index first_row, Index count, std::byte* band, Index band_pitch) override {
    if (!has_table_) fill_table();
    const std::byte* const rows = read_rows(first_row, count);
    const Index pitch = borrows_ ? source_.pitch : source_.row_bytes;
    Index first = 0;  // The pixels from this one up to `end` are transposed.
    Index end = 0;
    for (Index i = 0; i < out_.count;) {
      const Index needed = table_.range(i).first;
      if (needed < end) {
        std::memmove(sheaves_, sheaves_ + (needed - first) * words_per_source_pixel_,
                     to_size(4 * (end - needed) * words_per_source_pixel_));
      }
      first = needed;
      const Index start = larger(end, needed);
      const Index n = pixels_within(i, start + ((first + capacity_ - start) & -turn_));
      end = start + ((end_of(i + n - 1) - start + turn_ - 1) & -turn_);
      spread(rows, pitch, start, end, sheaves_ + (start - first) * words_per_source_pixel_);
      const Index next_offset = i + n < out_.count ? end * spacing_ : loops_.lanes * pitch;
      loops_.filter_columns({sheaves_,
                             &table_.range(i),
                             table_.words(i),
                             table_.pitch(),
                             channels_,
                             table_.bits(),
                             {band + i * pixel_bytes_, n, band_pitch, nullptr},
                             rows,
                             pitch,
                             next_offset,
                             borrows_ ? source_.row_bytes / out_.count + 1 : 0});
      i += n;
    }
  }

  Rows source_;
  bool borrows_;  // Whether it transposes the source's rows where they lie.
  Extent from_;
  Extent out_;
  Index channels_;
  Index spacing_;  // From one source pixel to the next.
  Index pixel_bytes_;
  FilterLoops loops_;
  WeightTable<Unused...> table_;
  Index turn_;  // The pixels that the loop transposes at a time: a power of two.
  Index words_per_source_pixel_;
  Index capacity_;  // In transposed pixels.
  std::byte* copies_;
  std::int32_t* sheaves_;
  bool has_table_ = false;
};

}  // namespace qkern::inline QKERN_ISA::detail
