// The readers of a resize that shrinks so far that those of filterers.hpp would not fit on the stack. These hold no
// more than one source row, and are scalar.
#pragma once

#include <qkern/kernels/resize/filterers.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail {

/// The arithmetic of a filter on rows of levels, if `Number` is an integer, or else of floats.
template <class Number>
struct FilteredRow {
  using Weights = reference::Weights<Number>;
  using Element = std::conditional_t<std::is_integral_v<Number>, std::uint8_t, float>;

  static Number load(const std::byte* row, Index i) {
    Element element;
    std::memcpy(&element, row + i * Index{sizeof element}, sizeof element);
    return element;
  }

  static void store(std::byte* row, Index i, Number sum, const FilterPass& pass) {
    const auto element = static_cast<Element>(Weights::finish(sum, pass));
    std::memcpy(row + i * Index{sizeof element}, &element, sizeof element);
  }
};

/// Changes the height. Each source row is added to the sums of a band of output rows, and then dropped.
template <class Number>
class LongRowFilterer final : public BandReader {
 public:
  LongRowFilterer(const Rows& source, const Extent& from, const Extent& out, const FilterPass& pass, Arena& arena)
      : BandReader(band_rows_for(source), out.count, source.row_bytes, 0, arena),
        source_(source),
        first_in_(from.first),
        first_out_(out.first),
        length_(source.row_bytes / Index{sizeof(typename Row::Element)}),
        pass_(pass),
        room_(source.rooms(arena)),
        weights_(arena.array<Weights>(band_rows_for(source))),
        sums_(arena.array<Number>(band_rows_for(source) * length_)) {}

 private:
  using Row = FilteredRow<Number>;
  using Weights = typename Row::Weights;

  static Index band_rows_for(const Rows& source) { return clamped(2048 / source.row_bytes, 1, 32); }

  void make_band(Index first, Index count, std::byte* band, Index pitch) override {
    for (Index r = 0; r < count; ++r) new (weights_ + r) Weights(pass_, first_out_ + first + r);
    for (Index i = 0; i < count * length_; ++i) sums_[i] = Weights::zero;
    for (Index y = weights_[0].first(); y < weights_[count - 1].first() + weights_[count - 1].count(); ++y) {
      const std::byte* const row = source_.read(y - first_in_, room_);
      for (Index r = 0; r < count; ++r) {
        const Index tap = y - weights_[r].first();
        if (tap >= 0 && tap < weights_[r].count()) add(sums_ + r * length_, weights_[r][tap], row, length_);
      }
    }
    for (Index r = 0; r < count; ++r) {
      for (Index i = 0; i < length_; ++i) Row::store(band + r * pitch, i, sums_[r * length_ + i], pass_);
    }
  }

  static void add(Number* sums, Number weight, const std::byte* row, Index n) {
    for (Index i = 0; i < n; ++i) sums[i] += Weights::product(weight, Row::load(row, i));
  }

  Rows source_;
  Index first_in_;
  Index first_out_;
  Index length_;  // In elements.
  FilterPass pass_;
  std::byte* room_;
  Weights* weights_;
  Number* sums_;
};

/// Changes the width, a row at a time.
template <class Number>
class LongColumnFilterer final : public RowReader {
 public:
  LongColumnFilterer(const Rows& source, const Extent& from, const Extent& out, Index channels, const FilterPass& pass,
                     Arena& arena)
      : source_(source),
        first_in_(from.first),
        out_(out),
        channels_(channels),
        pass_(pass),
        room_(source.rooms(arena)),
        taps_(arena.array<Extent>(out.count)),
        weights_(arena.array<Number>(out.count * pass.filter.most_taps())) {}

  const std::byte* read(Index y, std::byte* room) override {
    if (!has_table_) fill_table();
    const std::byte* const row = source_.read(y, room_);
    for (Index x = 0; x < out_.count; ++x) {
      const Number* const weights = weights_ + x * pass_.filter.most_taps();
      for (Index c = 0; c < channels_; ++c) {
        Number sum = Weights::zero;
        for (Index k = 0; k < taps_[x].count; ++k) {
          sum += Weights::product(weights[k], Row::load(row, (taps_[x].first + k) * channels_ + c));
        }
        Row::store(room, x * channels_ + c, sum, pass_);
      }
    }
    return room;
  }

 private:
  using Row = FilteredRow<Number>;
  using Weights = typename Row::Weights;

  void fill_table() {
    for (Index x = 0; x < out_.count; ++x) {
      const Weights weights(pass_, out_.first + x);
      taps_[x] = {weights.first() - first_in_, weights.count()};
      for (Index k = 0; k < weights.count(); ++k) weights_[x * pass_.filter.most_taps() + k] = weights[k];
    }
    has_table_ = true;
  }

  Rows source_;
  Index first_in_;
  Extent out_;
  Index channels_;
  FilterPass pass_;
  std::byte* room_;
  Extent* taps_;
  Number* weights_;
  bool has_table_ = false;
};

}  // namespace qkern::inline QKERN_ISA::detail
