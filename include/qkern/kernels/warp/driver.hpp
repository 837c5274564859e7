// A warp reads its input at a slant. So it makes a square facet of the output at a time, from a copy of the patch of
// input that the facet covers. The copy has the border in it already, and can come from any light chain.
#pragma once

#include <qkern/engine/rows/bordered_rows.hpp>
#include <qkern/engine/rows/stored_rows.hpp>
#include <qkern/engine/rows/write_image.hpp>
#include <qkern/kernels/warp/checks.hpp>
#include <qkern/kernels/warp/reference.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// The most pixels along a side of a facet.
inline constexpr Index warp_side = 32;

/// Positions count from the patch's first pixel. The loop makes whole vectors, so the tables of the columns go on to
/// `warp_side`, and the output's rows must have room to spare. It reads 8 bytes at each pixel.
struct WarpFacet {
  const std::byte* patch;
  std::int32_t patch_pitch;
  const std::int32_t* column_x;
  const std::int32_t* column_y;
  const std::int32_t* row_x;
  const std::int32_t* row_y;
  Index width;
  Index height;
  bool is_signed;
  std::byte* out;
  Index out_pitch;
};
using WarpLoop = void (*)(const WarpFacet& facet);

}  // namespace qkern::inline QKERN_ISA::detail

#define QKERN_LOOPS "qkern/kernels/warp/loops.inl"
#include <qkern/simd/for_each_target.inl>

namespace qkern::inline QKERN_ISA::detail {

/// What a warp does to its source, whatever the size of its output is.
struct WarpRecipe {
  WarpGrid grid;
  PixelBytes border;
  bool is_signed;
};

/// How far a square of side 1 reaches along an axis of the source, where a column moves it by `a` and a row by `b`.
constexpr double slant_reach(double a, double b) { return (a < 0 ? -a : a) + (b < 0 ? -b : b); }

/// What a warp pays for source pixels that must be computed, in units of one that is computed in a whole row. One in a
/// facet's patch costs about six of those. Even a tiny patch costs as much as one with three quarters of the facet's
/// pixels.
constexpr double roaming_cost(const PointMap& map, Index width, Index height) {
  const double patch_per_facet = slant_reach(map.xx, map.xy) * slant_reach(map.yx, map.yy);
  return 6 * (patch_per_facet < 0.75 ? 0.75 : patch_per_facet) * as_real(width) * as_real(height);
}

QKERN_LAZY class Warper final : public BandReader {
 public:
  static Rows open(const RowMaker& source, const WarpRecipe& recipe, const RowRequest& request, Arena& arena) {
    const Index side = request.inputs == nullptr ? warp_side : side_for(recipe.grid.map(), source.pixel_bytes());
    return {arena.keep(Warper(source, recipe, request, side, arena)), request.window.width * source.pixel_bytes()};
  }

 private:
  static constexpr Index patch_bytes = 12288;
  static constexpr Index longest_patch_side = 256;

  Warper(const RowMaker& source, const WarpRecipe& recipe, const RowRequest& request, Index side, Arena& arena)
      : BandReader(side, request.window.height, request.window.width * source.pixel_bytes(), 4 * widest_lanes, arena),
        source_(source),
        recipe_(recipe),
        request_(request),
        side_(side),
        loop_(SimdTargets::pick<WarpLoop>(source.target(),
                                          [&](auto tag) { return warp_loop_of(tag, source.pixel_bytes()); })),
        patch_(arena.array<std::byte>(patch_bytes + 8)),
        for_source_(arena.part(arena_bytes_for(source))) {}

  /// The longest side of a facet whose patch is sure to fit.
  static Index side_for(const PointMap& map, Index pixel_bytes) {
    const auto reach = [](double a, double b, Index side) {
      return floor_of(rounded_product(slant_reach(a, b), as_real(side - 1))) + 4;
    };
    for (Index side = warp_side;; side /= 2) {
      const Index width = reach(map.xx, map.xy, side);
      const Index height = reach(map.yx, map.yy, side);
      if (larger(width, height) <= longest_patch_side && width * height * pixel_bytes <= patch_bytes) return side;
    }
  }

  static Index arena_bytes_for(const RowMaker& source) {
    const Rect largest{0, 0, longest_patch_side, longest_patch_side};
    Arena measure;
    static_cast<void>(BorderedRows<Unused...>(source, largest, {}).open({nullptr, 0, largest}, measure));
    return measure.used();
  }

  void make_band(Index first, Index count, std::byte* band, Index pitch) override {
    const Rect& window = request_.window;
    const Terms rows = terms(count, [&](Index i) { return recipe_.grid.row_term(window.y + first + i); });
    for (Index x = 0; x < window.width; x += side_) {
      const Index width = lesser(side_, window.width - x);
      Terms columns = terms(width, [&](Index i) { return recipe_.grid.column_term(window.x + x + i); });
      const WarpPosition least{rows.least.x + columns.least.x, rows.least.y + columns.least.y};
      const WarpPosition fraction{least.x & whole_mask, least.y & whole_mask};
      for (std::size_t i = 0; i < columns.x.size(); ++i) {
        columns.x[i] += static_cast<std::int32_t>(fraction.x);
        columns.y[i] += static_cast<std::int32_t>(fraction.y);
      }
      constexpr int bits = WarpPosition::fraction_bits;
      const Rect patch{least.x >> bits, least.y >> bits, ((fraction.x + rows.span.x + columns.span.x) >> bits) + 2,
                       ((fraction.y + rows.span.y + columns.span.y) >> bits) + 2};
      copy_patch(patch);
      loop_({patch_, static_cast<std::int32_t>(patch.width * source_.pixel_bytes()), columns.x.data(), columns.y.data(),
             rows.x.data(), rows.y.data(), width, count, recipe_.is_signed, band + x * source_.pixel_bytes(), pitch});
    }
  }

  static constexpr Index whole_mask = (Index{1} << WarpPosition::fraction_bits) - 1;

  /// The terms of a facet's columns or rows, less the least of them.
  struct Terms {
    WarpPosition least;
    WarpPosition span;
    std::array<std::int32_t, warp_side> x;
    std::array<std::int32_t, warp_side> y;
  };

  template <class Term>
  static Terms terms(Index count, const Term& term) {
    const WarpPosition first = term(0);
    const WarpPosition last = term(count - 1);
    Terms result{{lesser(first.x, last.x), lesser(first.y, last.y)},
                 {absolute(last.x - first.x), absolute(last.y - first.y)},
                 {},
                 {}};
    for (Index i = 0; i < count; ++i) {
      const WarpPosition each = term(i);
      result.x[to_size(i)] = static_cast<std::int32_t>(each.x - result.least.x);
      result.y[to_size(i)] = static_cast<std::int32_t>(each.y - result.least.y);
    }
    return result;
  }

  void copy_patch(const Rect& patch) {
    Arena arena = for_source_;
    const Rows rows = BorderedRows<Unused...>(source_, patch, recipe_.border)
                          .open({request_.inputs, request_.image, {0, 0, patch.width, patch.height}}, arena);
    for (Index y = 0; y < patch.height; ++y) rows.copy(y, patch_ + y * rows.row_bytes);
    std::memset(patch_ + patch.height * rows.row_bytes, 0, 8);
  }

  const RowMaker& source_;
  WarpRecipe recipe_;
  RowRequest request_;
  Index side_;
  WarpLoop loop_;
  std::byte* patch_;
  Arena for_source_;
};

QKERN_LAZY class WarpedRows final : public RowMaker {
 public:
  WarpedRows(const RowMaker& source, const ImageAxes& out, const WarpRecipe& recipe)
      : RowMaker(out, source), source_(source), recipe_(recipe) {}

  [[nodiscard]] Rows open(const RowRequest& request, Arena& arena) const override {
    return Warper<Unused...>::open(source_, recipe_, request, arena);
  }

 private:
  const RowMaker& source_;
  WarpRecipe recipe_;
};

inline WarpRecipe warp_recipe(const PointMap& map, const Color& color, const Output& out) {
  return {WarpGrid(map), border_pixel(color, out), out.type.lowest < 0};
}

/// What a warp costs, for `task_count`.
inline Index warp_work(const ImageAxes& out) { return 2 * out.images * out.height * out.width * out.channels; }

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_warp(const Tensor<const std::byte>& in, const Output& out, const Warp& warp,
                            const Context& context) {
  Checks check("warp");
  Shape warped;
  if (!check.context(context) || !check.operands(in, out, InPlace::Refused) ||
      !check_warp(check, warp, in.info, in.type, warped) || !check_same_codes(check, in, out, warped)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  const InputImage from(in);
  const OutputImage to(out);
  const WarpRecipe recipe = warp_recipe(warp.map, warp.color, out);
  if (is_simd(check.target())) {
    const StoredRows<> stored(from, check.target());
    if (write_image(WarpedRows<>(stored, to, recipe), {from}, to, context.executor, warp_work(to))) return {};
  }
  for (Index image = 0; image < to.images; ++image) {
    reference::warp({from.only(image), 0, 0, recipe.border}, to.only(image), recipe.grid, in.type);
  }
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
