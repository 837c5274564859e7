// Joins the readers that a resize needs.
#pragma once

#include <qkern/engine/rows/stored_rows.hpp>
#include <qkern/engine/rows/write_image.hpp>
#include <qkern/kernels/resize/checks.hpp>
#include <qkern/kernels/resize/filterers.hpp>
#include <qkern/kernels/resize/long_filterers.hpp>
#include <qkern/kernels/resize/samplers.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

QKERN_LAZY class ResizedRows : public RowMaker {
 public:
  /// The recipe must be one that `can_make`.
  ResizedRows(const RowMaker& source, const ResizeRecipe& recipe)
      : RowMaker({source.extents().images, recipe.rows.filter.axis().out(), recipe.columns.filter.axis().out(),
                  source.extents().channels},
                 source),
        source_(source),
        recipe_(recipe) {}

  static bool can_make(const ResizeRecipe& recipe, Index channels) {
    constexpr Index most_row_bytes = Index{1} << 30;  // So that a 32-bit offset reaches every pixel.
    if (recipe.columns.filter.axis().in() > most_row_bytes / (channels * recipe.elements->bytes)) return false;
    return recipe.method == ResizeMethod::Pick ||
           (channels <= few_channels &&
            larger(recipe.columns.filter.most_taps(), recipe.rows.filter.most_taps()) <= most_looped_taps);
  }

  [[nodiscard]] Rows open(const RowRequest& request, Arena& arena) const final {
    if (recipe_.is_identity()) return source_.open(request, arena);
    const Rect& out = request.window;
    const bool samples = recipe_.method == ResizeMethod::Pick || recipe_.method == ResizeMethod::Blend;
    const Extent columns = samples ? Extent{} : filtered_extent(recipe_.columns.filter, {out.x, out.width});
    const Extent lines = samples ? Extent{} : filtered_extent(recipe_.rows.filter, {out.y, out.height});
    const Rect from = samples ? Sampler<Unused...>::source_of(recipe_, out)
                              : Rect{columns.first, lines.first, columns.count, lines.count};

    // These are rare, or wait for memory, so the widest vectors would gain little.
    const auto alpha = SimdTargets::pick<ElementLoops>(target(), [&](auto tag) {
      return recipe_.has_alpha ? alpha_loops_of(lender_to(tag), extents().channels) : ElementLoops{};
    });
    const auto numbers =
        SimdTargets::pick<ElementLoops>(target(), [&](auto tag) { return number_loops_of(lender_to(tag), recipe_); });
    const Index number_bytes = recipe_.method == ResizeMethod::Real ? 4 : 1;

    using Changer = ElementChanger<Unused...>;
    const FilterLoops loops = samples ? FilterLoops{} : filter_loops(out);
    const bool takes_gaps = alpha.before == nullptr && numbers.before == nullptr &&
                            (samples || (loops.spread_spaced != nullptr && starts_with_bands(from, request, loops)));
    Rows rows = takes_gaps ? source_.open_spaced(request.for_window(from), arena)
                           : source_.open(request.for_window(from), arena);
    rows = Changer::around(rows, alpha.before, 1, 1, arena);
    rows = Changer::around(rows, numbers.before, element_bytes(), number_bytes, arena);
    rows = samples ? Rows{arena.keep(Sampler<Unused...>(rows, from, out, recipe_, target(), arena)),
                          out.width * pixel_bytes()}
                   : filtered(rows, from, request, loops, arena);
    rows = Changer::around(rows, numbers.after, number_bytes, element_bytes(), arena);
    return Changer::around(rows, alpha.after, 1, 1, arena);
  }

 private:
  /// A narrow window takes narrower vectors. They fit its rows, and need less of an arena that may be why it is narrow.
  [[nodiscard]] FilterLoops filter_loops(const Rect& out) const {
    const bool has_short_rows = out.width * extents().channels < chunk;
    return SimdTargets::pick<FilterLoops>(target(), [&](auto tag) {
      if (recipe_.method == ResizeMethod::Real) return real_filter_loops_of(lender_to(tag));
      return has_short_rows ? code_filter_loops_of(lender_to(tag), extents().channels, recipe_.has_long_weights)
                            : code_filter_loops_of(tag, extents().channels, recipe_.has_long_weights);
    });
  }

  /// Whether a `ColumnFilterer` reads the source, a whole band at a time.
  [[nodiscard]] bool starts_with_bands(const Rect& from, const RowRequest& request, const FilterLoops& loops) const {
    return !recipe_.filters_rows_first && !recipe_.columns.filter.axis().is_identity() &&
           request.thrift != Thrift::RowsAndColumns && from.height >= loops.lanes;
  }

  [[nodiscard]] Rows filtered(Rows rows, const Rect& from, const RowRequest& request, const FilterLoops& loops,
                              Arena& arena) const {
    const Rect& out = request.window;
    const auto change_height = [&] {
      if (recipe_.rows.filter.axis().is_identity()) return;
      const Extent before{from.y, from.height};
      const Extent after{out.y, out.height};
      if (request.thrift == Thrift::None) {
        rows = {arena.keep(RowFilterer<Unused...>(rows, before, after, recipe_.rows, loops, arena)), rows.row_bytes};
      } else {
        rows = {open_long<LongRowFilterer>(arena, rows, before, after, recipe_.rows), rows.row_bytes};
      }
    };
    if (recipe_.filters_rows_first) change_height();
    if (!recipe_.columns.filter.axis().is_identity()) {
      const Extent before{from.x, from.width};
      const Extent after{out.x, out.width};
      const Index height = recipe_.filters_rows_first ? out.height : from.height;
      RowReader* const reader =
          request.thrift == Thrift::RowsAndColumns
              ? open_long<LongColumnFilterer>(arena, rows, before, after, extents().channels, recipe_.columns)
              : arena.keep(ColumnFilterer<Unused...>(rows, height, before, after, extents().channels, recipe_.columns,
                                                     loops, arena));
      rows = {reader, (rows.spacing(from.width) - rows.gap) * out.width};
    }
    if (!recipe_.filters_rows_first) change_height();
    return rows;
  }

  template <template <class> class Reader, class... Arguments>
  QKERN_COLD RowReader* open_long(Arena& arena, const Arguments&... arguments) const {
    if (recipe_.method == ResizeMethod::Real) return arena.keep(Reader<float>(arguments..., arena));
    return arena.keep(Reader<std::int32_t>(arguments..., arena));
  }

  const RowMaker& source_;
  ResizeRecipe recipe_;
};

/// What a resize costs, for `task_count`.
inline Index resize_work(const ImageAxes& in, const ImageAxes& out, const ResizeRecipe& recipe) {
  const bool reads_all = recipe.method == ResizeMethod::Fixed || recipe.method == ResizeMethod::Real;
  return out.images * out.channels * (out.height * out.width + (reads_all ? in.height * in.width : 0));
}

QKERN_LAZY void resize_image(const InputImage& in, const OutputImage& out, const ResizeRecipe& recipe, Target target,
                             Executor* executor) {
  // The loops that weight pixels take a few channels, so more go a few at a time.
  const Index most_channels = recipe.method == ResizeMethod::Pick ? in.channels : few_channels;
  for (Index c = 0; c < in.channels; c += most_channels) {
    const Index channels = lesser(most_channels, in.channels - c);
    const InputImage from = in.with_channels(c, channels);
    const OutputImage to = out.with_channels(c, channels);
    if constexpr (!SimdTargets::empty) {
      const StoredRows<Unused...> stored(from, target);
      if (is_simd(target) && ResizedRows<Unused...>::can_make(recipe, channels) &&
          write_image<Unused...>(ResizedRows<Unused...>(stored, recipe), {from}, to, executor,
                                 resize_work(from, to, recipe))) {
        continue;
      }
    }
    reference::resize(from, to, recipe);
  }
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_resize(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Resize& resize,
                              const Context& context) {
  Checks check("resize");
  Shape resized;
  if (!check.context(context) || !check.operands(in, out, InPlace::Refused) ||
      !check_resize(check, resize, in.info, in.type, resized) || !check_same_codes(check, in, out, resized)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  const InputImage from(in);
  const OutputImage to(out);
  resize_image(from, to, {from, to, in.info.type, in.type, resize}, check.target(), context.executor);
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
