// The weights of some consecutive output indices, in the words that a loop takes.
#pragma once

#include <qkern/engine/rows/arena.hpp>
#include <qkern/kernels/resize/loops.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// Whether each output index has sheaves that start at its first tap, or all share sheaves that start at the origin.
enum class Sheaves : bool { Own, Shared };

QKERN_LAZY class WeightTable {
 public:
  /// For up to `capacity` output indices. Taps are counted from input index `origin`.
  WeightTable(const FilterPass& pass, WeighLoop weigh, WeightFormat format, Sheaves sheaves, Index origin,
              Index capacity, Arena& arena)
      : pass_(pass),
        format_(format),
        skips_(sheaves == Sheaves::Shared ? format.taps - 1 : 0),
        origin_(origin),
        most_taps_(rounded_up(skips_ + pass.filter.most_taps(), format.taps)),
        pitch_(most_taps_ / format.taps * format.parts),
        weigh_(pass.filter.has_plain_curve() && most_taps_ <= most_weighed_taps ? weigh : nullptr),
        alone_(arena.array<double>(most_taps_)),
        ranges_(arena.array<TapRange>(capacity)),
        words_(arena.array<std::int32_t>(capacity * pitch_)) {}

  /// How many entries are best filled at once.
  static Index batch_for(const Filter& filter) { return filter.most_taps() <= most_weighed_taps ? weighed_at_once : 1; }

  [[nodiscard]] const WeightFormat& format() const { return format_; }
  [[nodiscard]] int bits() const { return pass_.bits; }
  /// With the zeros that complete the sheaves.
  [[nodiscard]] Index most_taps() const { return most_taps_; }
  /// The words from one entry to the next.
  [[nodiscard]] Index pitch() const { return pitch_; }

  [[nodiscard]] const TapRange& range(Index entry) const { return ranges_[entry]; }
  [[nodiscard]] const std::int32_t* words(Index entry) const { return words_ + entry * pitch_; }

  /// Makes the entries those of `n` output indices from `first`.
  void fill(Index first, Index n) {
    for (Index entry = 0; entry < n; entry += weighed_at_once)
      fill_group(entry, first + entry, lesser(weighed_at_once, n - entry));
  }

 private:
  static constexpr Index most_weighed_taps = 80;  // They must fit on the stack.

  QKERN_NOINLINE void fill_group(Index entry, Index first, Index n) {
    std::array<Taps, weighed_at_once> each;
    WeighedGroup group;
    Index longest = 0;
    for (Index i = 0; i < weighed_at_once; ++i) {
      const Taps& taps = each[to_size(i)] = i < n ? pass_.filter.taps(first + i) : each[0];
      const Index skipped = (taps.first - origin_) & skips_;
      group.starts.values[i] = as_real(taps.first - skipped);
      group.firsts.values[i] = as_real(taps.first);
      group.ends.values[i] = as_real(taps.first + taps.count);
      group.centres.values[i] = taps.centre;
      longest = larger(longest, skipped + taps.count);
      if (i < n) {
        ranges_[entry + i] = {static_cast<std::int32_t>(taps.first - skipped - origin_),
                              static_cast<std::int32_t>(skipped + taps.count)};
      }
    }
    Tile<double, most_weighed_taps * weighed_at_once> weights;
    if (weigh_ != nullptr) weigh_(pass_.filter.plain_curve(), group, rounded_up(longest, format_.taps), weights.data());
    for (Index i = 0; i < n; ++i) {
      const Taps& taps = each[to_size(i)];
      const Index count = ranges_[entry + i].count;
      const bool is_weighed = weigh_ != nullptr && pass_.filter.is_plain(taps);
      if (!is_weighed) weigh_one(taps, count - taps.count);
      write(is_weighed ? weights.data() + i : alone_, is_weighed ? weighed_at_once : 1, count,
            words_ + (entry + i) * pitch_);
    }
  }

  /// Puts `skipped` zeros in `alone_`, then the weights, and then zeros up to a whole sheaf.
  void weigh_one(const Taps& taps, Index skipped) {
    const Index count = rounded_up(skipped + taps.count, format_.taps);
    for (Index k = 1; k < format_.taps; ++k) alone_[k - 1] = alone_[count - k] = 0;
    const double total = pass_.filter.raw_weights(taps, alone_ + skipped);
    for (Index k = 0; k < count; ++k) alone_[k] /= total;
  }

  void write(const double* weights, Index stride, Index count, std::int32_t* words) const {
    const auto [taps, parts, is_real] = format_;  // Copies, which the stores cannot alias.
    const auto fixed = [=, bits = pass_.bits](Index k) { return Filter::fixed_weight(weights[k * stride], bits); };
    for (Index k = 0; k < count; k += taps, words += parts) {
      if (taps == 4) {
        write_bytes({fixed(k), fixed(k + 1), fixed(k + 2), fixed(k + 3)}, parts, words);
      } else if (taps == 2) {
        write_halves(fixed(k), fixed(k + 1), parts, words);
      } else {
        *words = is_real ? static_cast<std::int32_t>(bits_of(static_cast<float>(weights[k * stride]))) : fixed(k);
      }
    }
  }

  static void write_halves(std::int32_t first, std::int32_t second, int parts, std::int32_t* words) {
    const auto word_of = [](std::int32_t low, std::int32_t high) { return (low & 0xffff) | high << 16; };
    constexpr std::int32_t low = (1 << part_bits) - 1;
    words[0] = parts > 1 ? word_of(first & low, second & low) : word_of(first, second);
    if (parts > 1) words[1] = word_of(first >> part_bits, second >> part_bits);
  }

  static void write_bytes(std::array<std::int32_t, 4> rests, int parts, std::int32_t* words) {
    const auto take_next_parts = [&](std::int32_t sign) {
      std::int32_t word = 0;
      QKERN_UNROLL
      for (std::size_t k = 0; k < 4; ++k) {
        word |= (sign * rests[k] & 0xff) << 8 * k;
        rests[k] = (rests[k] + 0x80) >> part_bits;  // A part of 128 or more counts as negative, so it carries one.
      }
      return word;
    };
    *words++ = take_next_parts(1);
    if (parts > 2) *words++ = take_next_parts(1);
    *words = take_next_parts(-1);
  }

  FilterPass pass_;
  WeightFormat format_;
  Index skips_;  // The most zeros that come before the first weight.
  Index origin_;
  Index most_taps_;
  Index pitch_;
  WeighLoop weigh_;  // Null unless it suits the filter.
  double* alone_;    // The weights of an index that the loop does not take.
  TapRange* ranges_;
  std::int32_t* words_;
};

}  // namespace qkern::inline QKERN_ISA::detail
