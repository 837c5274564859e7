// What kernels and plans know of a device: one abstract class, so that the core depends on no driver.
#pragma once

#include <qkern/core/rounding.hpp>
#include <qkern/core/status.hpp>
#include <qkern/core/tensor_info.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace qkern {

struct L2Norm;
struct LayerNorm;
struct LocalResponseNorm;
struct Pad;
class Permute;
struct Requantize;
struct RmsNorm;
struct Standardize;
struct Crop;
class SelectChannels;

}  // namespace qkern

// These are not in `detail`, whose name depends on compiler flags while `Backend`'s does not.
namespace qkern::detail_backend {

/// Stands for the descriptor of quantize, dequantize, cast, and requantize through f32.
struct Convert;

/// The descriptor of the layer normalization that also writes its statistics.
struct KeptLayerNorm {
  const LayerNorm& norm;
  std::span<float> mean;
  std::span<float> inverse_stddev;
};

/// Numbers some types from 1, and gives 0 to every other. It spares each program `std::variant`.
template <class... Listed>
struct Numbering {
  template <class T>
  static constexpr std::uint8_t of = [] {
    std::uint8_t number = 0;
    return ((++number, std::is_same_v<T, Listed>) || ...) ? number : std::uint8_t{0};
  }();
};

/// The descriptors that a back end can recognize.
using Kinds = Numbering<Convert, Requantize, Standardize, Pad, Crop, Permute, SelectChannels, LocalResponseNorm,
                        LayerNorm, KeptLayerNorm, RmsNorm, L2Norm>;

/// A kernel's call, or a stage, whose arguments have passed their checks. It borrows all of them.
struct Operation {
  std::uint8_t kind;       // `Kinds::of` the descriptor's type.
  const void* descriptor;  // Null for a `Convert`, and for the fixed-point requantize that takes none.
  Rounding rounding;
  const TensorInfo* in;
  const TensorInfo* out;
};

struct Segment;

}  // namespace qkern::detail_backend

namespace qkern {

/// Runs kernels on a device, through `Context::backend`. `opencl::Device` is one. Its members are for qkern alone.
class Backend {
 public:
  /// Why the device cannot do this, in static storage, or null if it can.
  [[nodiscard]] virtual const char* obstacle(const detail_backend::Operation& operation) const noexcept = 0;

  /// Does an operation that has no obstacle, from host memory to host memory.
  virtual Status run(const detail_backend::Operation& operation, const std::byte* in,
                     std::byte* out) const noexcept = 0;

  /// Builds and allocates all that some stages of a plan need.
  virtual Status prepare(detail_backend::Segment& segment) const noexcept = 0;

 protected:
  ~Backend() = default;
};

}  // namespace qkern
