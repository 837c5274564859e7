// The readers of a resize that copies one pixel, or blends four, and those that change elements on the way.
#pragma once

#include <qkern/engine/rows/row_maker.hpp>
#include <qkern/kernels/resize/loops.hpp>
#include <qkern/kernels/resize/reference.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class Sampler final : public RowReader {
 public:
  /// The window of the input that a window of the output samples.
  static Rect source_of(const ResizeRecipe& recipe, const Rect& out) {
    const Index right = out.x + out.width - 1;
    const Index bottom = out.y + out.height - 1;
    const auto between = [](Index x, Index y, Index last_x, Index last_y) {
      return Rect{x, y, last_x - x + 1, last_y - y + 1};
    };
    const ResizeAxis& columns = recipe.columns.filter.axis();
    const ResizeAxis& rows = recipe.rows.filter.axis();
    if (recipe.method == ResizeMethod::Pick) {
      return between(NearestPicker(columns)(out.x), NearestPicker(rows)(out.y), NearestPicker(columns)(right),
                     NearestPicker(rows)(bottom));
    }
    return between(column_tap(recipe, out.x).first, row_tap(recipe, out.y).upper,
                   lesser(column_tap(recipe, right).first + 1, columns.in() - 1),
                   lesser(row_tap(recipe, bottom).upper + 1, rows.in() - 1));
  }

  /// `source` has the rows of the window `from`.
  Sampler(const Rows& source, const Rect& from, const Rect& out, const ResizeRecipe& recipe, Target target,
          Arena& arena)
      : recipe_(recipe),
        row_picker_(recipe.rows.filter.axis()),
        from_(from),
        out_(out),
        spacing_(source.spacing(from.width)),
        pixel_bytes_(spacing_ - source.gap),
        pitch_(source.pitch),
        ring_(source, blends() ? 2 : 1, arena),
        offsets_(arena.array<std::int32_t>(out.width)),
        weights_(arena.array<std::int32_t>(blends() ? out.width : 0)),
        loop_(SimdTargets::pick<SampleLoop>(
            target, [&](auto tag) { return sample_loop_of(tag, recipe.method, pixel_bytes_, spacing_); })) {}

  const std::byte* read(Index y, std::byte* room) override {
    if (looped_ < 0) fill_table();
    const Index picked = blends() ? 0 : row_picker_(out_.y + y);
    const RowTap tap = blends() ? row_tap(recipe_, out_.y + y) : RowTap{picked, picked, 0, 0};
    std::array<const std::byte*, 2> rows{};
    ring_.read(tap.upper - from_.y, tap.lower - tap.upper + 1, rows.data());
    const Index ahead =
        pitch_ == 0 ? 0 : (floor_of(recipe_.rows.filter.axis().centre(out_.y + y + 1) - 0.5) - tap.upper) * pitch_;
    const SampledRows from{
        rows[0],    rows[to_size(tap.lower - tap.upper)], tap.upper_weight, tap.lower_weight, offsets_, weights_, ahead,
        row_bytes()};
    if (looped_ > 0) loop_(looped_, room, from);
    for (Index i = looped_; i < out_.width; ++i) make_pixel(room + i * pixel_bytes_, from, i, tap);
    return room;
  }

 private:
  [[nodiscard]] bool blends() const { return recipe_.method == ResizeMethod::Blend; }
  [[nodiscard]] Index row_bytes() const { return (from_.width - 1) * spacing_ + pixel_bytes_; }

  void fill_table() {
    NearestPicker picker(recipe_.columns.filter.axis());
    looped_ = 0;
    for (Index i = 0; i < out_.width; ++i) {
      const BlendTap tap = blends() ? column_tap(recipe_, out_.x + i) : BlendTap{picker(out_.x + i), 0, 0};
      offsets_[i] = static_cast<std::int32_t>((tap.first - from_.x) * spacing_);
      if (blends()) weights_[i] = tap.first_weight | tap.second_weight << 16;
      if (offsets_[i] + sampled_bytes <= row_bytes()) looped_ = i + 1;
    }
    if (loop_ == nullptr || looped_ < widest_lanes) looped_ = 0;
  }

  QKERN_INLINE void make_pixel(std::byte* out, const SampledRows& from, Index i, const RowTap& tap) const {
    if (!blends()) return copy_bytes(out, from.upper + offsets_[i], pixel_bytes_);
    const std::int32_t second_weight = weights_[i] >> 16;
    const Index second = second_weight > 0 ? spacing_ : 0;
    const auto sum = [&](const std::byte* first) {
      return static_cast<std::int32_t>(first[0]) * (weights_[i] & 0xffff) +
             static_cast<std::int32_t>(first[second]) * second_weight;
    };
    for (Index c = 0; c < pixel_bytes_; ++c) {
      out[c] =
          static_cast<std::byte>(blended(sum(from.upper + offsets_[i] + c), sum(from.lower + offsets_[i] + c), tap));
    }
  }

  ResizeRecipe recipe_;
  NearestPicker row_picker_;
  Rect from_;
  Rect out_;
  Index spacing_;  // From one source pixel to the next.
  Index pixel_bytes_;
  Index pitch_;
  RowRing ring_;
  std::int32_t* offsets_;
  std::int32_t* weights_;
  SampleLoop loop_;
  Index looped_ = -1;  // The pixels that are far enough from the end of a source row for the loop, once that is known.
};

/// Changes each element of another reader's rows.
QKERN_LAZY class ElementChanger final : public RowReader {
 public:
  /// `source` itself, if the loop is null. The sizes are those of an element before and after.
  static Rows around(const Rows& source, ElementLoop loop, Index in_size, Index out_size, Arena& arena) {
    if (loop == nullptr) return source;
    return {arena.keep(ElementChanger(source, loop, in_size, out_size, arena)), source.row_bytes / in_size * out_size};
  }

  const std::byte* read(Index y, std::byte* room) override {
    run_loop(loop_, source_.row_bytes / in_size_, Stream<std::byte>{room, out_size_},
             Stream<const std::byte>{source_.read(y, room_), in_size_});
    return room;
  }

 private:
  ElementChanger(const Rows& source, ElementLoop loop, Index in_size, Index out_size, Arena& arena)
      : source_(source), loop_(loop), in_size_(in_size), out_size_(out_size), room_(source.rooms(arena)) {}

  Rows source_;
  ElementLoop loop_;
  Index in_size_;
  Index out_size_;
  std::byte* room_;
};

}  // namespace qkern::inline QKERN_ISA::detail
