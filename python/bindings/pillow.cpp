// Pillow lends an image's memory through Arrow's C data interface. numpy's way to it makes two copies.
#include "module.hpp"

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace qkern::python {
namespace {

/// The leading members of `ArrowArray`, which that interface fixes.
struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t buffer_count;
  std::int64_t child_count;
  const void** buffers;
  ArrowArray** children;
};

/// The array is a list of four bytes for each pixel. The result keeps the capsule, and so the pixels, alive.
nb::ndarray<nb::numpy, const std::uint8_t> pixels_in(const nb::capsule& capsule, std::size_t height,
                                                     std::size_t width) {
  const auto& pixels = *static_cast<const ArrowArray*>(capsule.data("arrow_array"));
  const ArrowArray* const bytes = pixels.child_count == 1 ? pixels.children[0] : nullptr;
  if (bytes == nullptr || bytes->buffer_count != 2 || pixels.offset != 0 || bytes->offset != 0 ||
      static_cast<std::size_t>(bytes->length) != 4 * height * width) {
    throw std::invalid_argument("the Arrow array does not have four bytes for each pixel");
  }
  return {bytes->buffers[1], {height, width, 4}, capsule};
}

}  // namespace

void bind_pillow(nb::module_& module) {
  module.def("pixels_in_arrow_array", &pixels_in, "capsule"_a, "height"_a, "width"_a);
}

}  // namespace qkern::python
