#pragma once

#include <qkern/engine/checks.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA {

/// A tensor of integers that a model takes beside its pixels, such as a mask. It depends on the images' sizes alone.
class SideOutput {
 public:
  /// Some consecutive planes of a mask. They have ones in a rectangle at their top left, and zeros elsewhere.
  struct MaskPlanes {
    Index count;   ///< Of the planes.
    Index height;  ///< Of the rectangle.
    Index width;   ///< Of the rectangle.
  };

  /// One with these values. The name must last, as a literal does.
  SideOutput(const char* name, const Shape& shape, std::vector<std::int64_t> values)
      : name_(name), shape_(shape), values_(std::move(values)) {}

  /// A mask, whose last two axes are those of a plane.
  SideOutput(const char* name, const Shape& shape, std::vector<MaskPlanes> planes)
      : name_(name), shape_(shape), planes_(std::move(planes)) {}

  /// Its key in transformers, such as "pixel_mask".
  [[nodiscard]] const char* name() const noexcept { return name_; }
  /// Its shape.
  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }

  /// Its values, in row-major order.
  [[nodiscard]] std::vector<std::int64_t> values() const {
    std::vector<std::int64_t> all(detail::to_size(count()));
    fill(all.data());
    return all;
  }

  /// Writes the same to a buffer of that length.
  Status write(std::span<std::int64_t> out) const noexcept {
    detail::Checks check(name_);
    if (std::ssize(out) == count()) {
      fill(out.data());
    } else {
      check.refuse({"out must hold ", count(), " values, but holds ", out.size()});
    }
    return check.status();
  }

 private:
  [[nodiscard]] Index count() const { return detail::product(shape_, 0, shape_.rank()); }

  void fill(std::int64_t* out) const {
    std::copy(values_.begin(), values_.end(), out);
    for (const MaskPlanes& planes : planes_) {
      const Index height = shape_[shape_.rank() - 2];
      const Index width = shape_[shape_.rank() - 1];
      for (Index row = 0; row < planes.count * height; ++row) {
        const Index ones = row % height < planes.height ? planes.width : 0;
        out = std::fill_n(std::fill_n(out, ones, 1), width - ones, 0);
      }
    }
  }

  const char* name_;
  Shape shape_;
  std::vector<std::int64_t> values_;
  std::vector<MaskPlanes> planes_;
};

}  // namespace qkern::inline QKERN_ISA
