#pragma once

#include <qkern/engine/rows/row_maker.hpp>
#include <qkern/engine/tile.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Writes copies of a pixel until there are `bytes`.
inline void repeat_pixel(const PixelBytes& pixel, Index pixel_bytes, Index bytes, std::byte* to) {
  if (bytes == 0) return;
  copy_bytes(to, pixel.data(), pixel_bytes);
  repeat_period(to, pixel_bytes, bytes);
}

/// A rectangle that may reach beyond the edges of another image, where it holds one colour.
QKERN_LAZY class BorderedRows final : public RowMaker {
 public:
  /// The rectangle is in the coordinates of `source`.
  BorderedRows(const RowMaker& source, const Rect& rectangle, const PixelBytes& border)
      : RowMaker({source.extents().images, rectangle.height, rectangle.width, source.extents().channels}, source),
        source_(source),
        rectangle_(rectangle),
        border_(border) {}

  [[nodiscard]] Rows open(const RowRequest& request, Arena& arena) const override {
    const Rect& asked = request.window;
    const Index x = rectangle_.x + asked.x;
    const Index y = rectangle_.y + asked.y;
    const Index left = clamped(-x, 0, asked.width);
    const Index top = clamped(-y, 0, asked.height);
    Rect inside{x + left, y + top, clamped(source_.extents().width - x, left, asked.width) - left,
                clamped(source_.extents().height - y, top, asked.height) - top};
    if (request.inputs == nullptr) {
      inside = {0, 0, lesser(asked.width, source_.extents().width), lesser(asked.height, source_.extents().height)};
    }
    if (inside.width == 0) inside.height = 0;
    const Rows rows = inside.height > 0 ? source_.open(request.for_window(inside), arena) : Rows{nullptr, 0};
    if (request.inputs != nullptr && inside.width == asked.width && inside.height == asked.height) return rows;
    const Index row_bytes = asked.width * pixel_bytes();
    return {arena.keep(Reader(rows, {left, top, inside.width, inside.height}, row_bytes, *this)), row_bytes};
  }

 private:
  class Reader final : public RowReader {
   public:
    Reader(const Rows& inside, const Rect& place, Index row_bytes, const BorderedRows& maker)
        : inside_(inside),
          place_(place),
          row_bytes_(row_bytes),
          pixel_bytes_(maker.pixel_bytes()),
          border_(maker.border_) {}

    const std::byte* read(Index y, std::byte* room) override {
      Index done = 0;
      if (y >= place_.y && y < place_.y + place_.height) {
        done = place_.x * pixel_bytes_;
        repeat_pixel(border_, pixel_bytes_, done, room);
        inside_.copy(y - place_.y, room + done);
        done += inside_.row_bytes;
      }
      repeat_pixel(border_, pixel_bytes_, row_bytes_ - done, room + done);
      return room;
    }

   private:
    Rows inside_;
    Rect place_;  // Of the source's pixels, in the window.
    Index row_bytes_;
    Index pixel_bytes_;
    PixelBytes border_;
  };

  const RowMaker& source_;
  Rect rectangle_;
  PixelBytes border_;
};

}  // namespace qkern::inline QKERN_ISA::detail
