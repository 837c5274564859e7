// The readers of a resize that filters: one changes the height, and one the width. Either can read from the other.
#pragma once

#include <qkern/engine/rows/row_maker.hpp>
#include <qkern/kernels/resize/loops.hpp>
#include <qkern/kernels/resize/reference.hpp>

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

/// Finds the weights of an output index, in the words that a loop takes.
QKERN_LAZY class WeightWriter {
 public:
  WeightWriter(const FilterPass& pass, WeightFormat format, Arena& arena)
      : pass_(pass), format_(format), raw_(arena.array<double>(pass.filter.most_taps() + 2)) {}

  [[nodiscard]] const FilterPass& pass() const { return pass_; }
  /// The taps that a loop takes at once.
  [[nodiscard]] Index sheaf_pixels() const { return format_ == WeightFormat::Real ? 1 : 2; }
  [[nodiscard]] Index words_for(Index taps) const { return format_ == WeightFormat::Short ? taps / 2 : taps; }

  /// Writes `skipped` zeros, the weights, and zeros up to a whole sheaf. Returns how many that makes.
  Index write(const Taps& taps, Index skipped, std::int32_t* words) const {
    const Index count = (skipped + taps.count + sheaf_pixels() - 1) & -sheaf_pixels();
    raw_[0] = raw_[count - 1] = 0;
    const double total = pass_.filter.raw_weights(taps, raw_ + skipped);
    const double* const raw = raw_;  // Copies, which the stores cannot alias.
    const int bits = pass_.bits;
    const bool is_long = format_ == WeightFormat::Long;
    if (format_ == WeightFormat::Real) {
      for (Index k = 0; k < count; ++k)
        words[k] = static_cast<std::int32_t>(bits_of(static_cast<float>(raw[k] / total)));
      return count;
    }
    for (Index k = 0; k < count; k += 2) {
      const std::int32_t first = Filter::fixed_weight(raw[k] / total, bits);
      const std::int32_t second = Filter::fixed_weight(raw[k + 1] / total, bits);
      constexpr std::int32_t low = (1 << low_weight_bits) - 1;
      *words++ = is_long ? word_of(first & low, second & low) : word_of(first, second);
      if (is_long) *words++ = word_of(first >> low_weight_bits, second >> low_weight_bits);
    }
    return count;
  }

  /// Weight `k` of what `write` wrote, in fixed point.
  [[nodiscard]] std::int32_t fixed_weight(const std::int32_t* words, Index k) const {
    const auto half = [k](std::int32_t word) { return k % 2 == 0 ? static_cast<std::int16_t>(word) : word >> 16; };
    if (format_ == WeightFormat::Short) return half(words[k / 2]);
    return half(words[k & -2]) + half(words[k | 1]) * (1 << low_weight_bits);
  }

 private:
  static std::int32_t word_of(std::int32_t low, std::int32_t high) { return (low & 0xffff) | high << 16; }

  FilterPass pass_;
  WeightFormat format_;
  double* raw_;
};

/// Changes the height.
QKERN_LAZY class RowFilterer final : public RowReader {
 public:
  /// `source` has the rows `from`.
  RowFilterer(const Rows& source, const Extent& from, const Extent& out, const FilterPass& pass,
              const FilterLoops& loops, Arena& arena)
      : writer_(pass, loops.format, arena),
        loop_(loops.filter_rows),
        vector_bytes_(4 * loops.lanes),
        first_in_(from.first),
        first_out_(out.first),
        row_bytes_(source.row_bytes),
        ring_(source, pass.filter.most_taps(), arena),
        rows_(arena.array<const std::byte*>(pass.filter.most_taps() + 1)),
        words_(arena.array<std::int32_t>(pass.filter.most_taps() + 1)) {}

  const std::byte* read(Index y, std::byte* room) override {
    const Taps taps = writer_.pass().filter.taps(first_out_ + y);
    ring_.read(taps.first - first_in_, taps.count, rows_);
    rows_[taps.count] = rows_[0];  // The partner of an odd last row, which has no weight.
    const Index count = writer_.write(taps, 0, words_);
    if (row_bytes_ >= vector_bytes_) {
      loop_(row_bytes_, room, rows_, count, words_, writer_.pass().bits);
    } else {
      filter_short_rows(taps.count, room);
    }
    return room;
  }

 private:
  void filter_short_rows(Index count, std::byte* out) const {
    const bool is_real = writer_.sheaf_pixels() == 1;
    for (Index i = 0; !is_real && i < row_bytes_; ++i) {
      std::int32_t sum = 0;
      for (Index k = 0; k < count; ++k) sum += writer_.fixed_weight(words_, k) * static_cast<std::int32_t>(rows_[k][i]);
      out[i] = static_cast<std::byte>(rounded_level(sum, writer_.pass().bits));
    }
    for (Index i = 0; is_real && i < row_bytes_; i += Index{sizeof(float)}) {
      float sum = -0.0f;
      for (Index k = 0; k < count; ++k) {
        sum += rounded_product(QKERN_BIT_CAST(float, words_[k]), decode_one<detail_formats::Float32>(rows_[k] + i, {}));
      }
      std::memcpy(out + i, &sum, sizeof sum);
    }
  }

  WeightWriter<Unused...> writer_;
  RowFilterLoop loop_;
  Index vector_bytes_;
  Index first_in_;
  Index first_out_;
  Index row_bytes_;
  RowRing ring_;
  const std::byte** rows_;
  std::int32_t* words_;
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
        writer_(pass, loops.format, arena),
        turn_(loops.plane_width * channels / pixel_bytes_),
        words_per_source_pixel_(channels * loops.lanes / writer_.sheaf_pixels()),
        words_per_pixel_(writer_.words_for(
            rounded_up(pass.filter.most_taps() + writer_.sheaf_pixels() - 1, writer_.sheaf_pixels()))),
        capacity_(lesser(larger(transposed_bytes / (4 * words_per_source_pixel_), pass.filter.most_taps() + 4 + turn_),
                         from.count + turn_)),
        copies_(arena.array<std::byte>(copied_bytes())),
        sheaves_(arena.array<std::int32_t>(capacity_ * words_per_source_pixel_)),
        ranges_(arena.array<SheafRange>(out.count)),
        weights_(arena.array<std::int32_t>(out.count * words_per_pixel_)) {}

 private:
  /// The transposed pixels are used while they are in L1, so only so many are made at once.
  static constexpr Index transposed_bytes = 12288;

  void fill_table() {
    const Index sheaf = writer_.sheaf_pixels();
    for (Index i = 0; i < out_.count; ++i) {
      const Taps taps = writer_.pass().filter.taps(out_.first + i);
      const Index first = taps.first - from_.first;
      const Index count = writer_.write(taps, first & (sheaf - 1), weights_ + i * words_per_pixel_);
      ranges_[i] = {static_cast<std::int32_t>(first >> sheaf / 2), static_cast<std::int32_t>(count >> sheaf / 2)};
    }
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

  /// The source pixel after the last that an output pixel reads.
  [[nodiscard]] Index end_of(Index i) const {
    return Index{ranges_[i].first + ranges_[i].count} * writer_.sheaf_pixels();
  }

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
    const Index sheaf = writer_.sheaf_pixels();
    Index first = 0;  // The pixels from this one up to `end` are transposed.
    Index end = 0;
    for (Index i = 0; i < out_.count;) {
      const Index needed = ranges_[i].first * sheaf;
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
                             ranges_[i].first,
                             ranges_ + i,
                             weights_ + i * words_per_pixel_,
                             words_per_pixel_,
                             channels_,
                             writer_.pass().bits,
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
  WeightWriter<Unused...> writer_;
  Index turn_;  // The pixels that the loop transposes at a time: a power of two.
  Index words_per_source_pixel_;
  Index words_per_pixel_;
  Index capacity_;  // In transposed pixels.
  std::byte* copies_;
  std::int32_t* sheaves_;
  SheafRange* ranges_;
  std::int32_t* weights_;
  bool has_table_ = false;
};

}  // namespace qkern::inline QKERN_ISA::detail
