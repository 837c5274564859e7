// Rules on the factors by which an image is resized.
#pragma once

#include <qkern/advisor/ethos_u/layer.hpp>

#include <bit>
#include <cstdint>

namespace qkern::inline QKERN_ISA::advisor::detail::rules {

inline void u55_resize(Layer& layer) {
  const Size2 in{layer.in().height(), layer.in().width()};
  const Size2 out{layer.out().height(), layer.out().width()};
  const bool is_centered = layer.op().type == "RESIZE_BILINEAR" && layer.options().has_half_pixel_centers;
  if ((in.h == 1 && in.w == 1) || (in.h == out.h && in.w == out.w && !is_centered)) return;

  // With aligned corners, it is the gaps between pixels that are multiplied.
  const Index ends = layer.options().aligns_corners ? 1 : 0;
  layer.expect((out.h > 1 || in.h == 1) && (out.w > 1 || in.w == 1),
               {"it shrinks an axis to 1, from ", text_of(in), " to ", text_of(out)});
  bool fits = false;
  for (Index factor = 2; factor <= (is_centered ? 2 : 8); factor *= 2) {
    const auto grows = [&](Index from, Index to) { return to > 1 && to - ends == (from - ends) * factor; };
    const auto is_flat = [&](Index from, Index to) { return !is_centered && to == 1 && (from == 1 || ends == 1); };
    fits = fits || (grows(in.h, out.h) && (grows(in.w, out.w) || is_flat(in.w, out.w))) ||
           (grows(in.w, out.w) && is_flat(in.h, out.h));
  }
  layer.require(fits, {"it goes from ", text_of(in), " to ", text_of(out), ", but",
                       ends == 1 ? " with aligned corners the gaps between pixels" : " both axes", " must grow by ",
                       is_centered ? "2, since it has half-pixel centers" : "one factor of 2, 4 or 8"});
}

inline void u85_resize_axis(Layer& layer, const char* axis, Index from, Index to) {
  const Options& options = layer.options();
  const bool is_bilinear = layer.op().type == "RESIZE_BILINEAR";
  const Index ends = options.aligns_corners && from > 1 ? 1 : 0;  // Then it is the gaps between pixels that grow.
  const auto require = [&](bool holds, Pieces rule) {
    return layer.require(holds,
                         {"the ", axis, " goes from ", from, " to ", to, ", but",
                          ends == 1 ? " with aligned corners the gaps between pixels" : "", " must ", join(rule)});
  };
  if (!require(from > ends && to > ends, {"not vanish"})) return;
  const Index factor = (to - ends) / (from - ends);
  const Index most = (is_bilinear ? options.has_half_pixel_centers : !options.aligns_corners) ? 1024 : 2048;
  require(factor <= most, {"grow by at most ", most});
  if (!is_bilinear || (layer.in().height() == 1 && layer.in().width() == 1)) return;
  require((to - ends) % (from - ends) == 0 && std::has_single_bit(static_cast<std::uint64_t>(factor)),
          {"grow by a power of 2"});
}

inline void u85_resize(Layer& layer) {
  layer.require(!layer.options().aligns_corners || !layer.options().has_half_pixel_centers,
                {"it has aligned corners and half-pixel centers, but may have only one"});
  u85_resize_axis(layer, "height", layer.in().height(), layer.out().height());
  u85_resize_axis(layer, "width", layer.in().width(), layer.out().width());
}

inline void resize(Layer& layer) { (layer.is_on_u85() ? u85_resize : u55_resize)(layer); }

}  // namespace qkern::inline QKERN_ISA::advisor::detail::rules
