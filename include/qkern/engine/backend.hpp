// What kernels and plans know of a device: one abstract class, so that the core depends on no driver.
#pragma once

#include <qkern/config.hpp>
#include <qkern/core/any_view.hpp>
#include <qkern/core/rounding.hpp>
#include <qkern/core/status.hpp>

#include <cstddef>
#include <span>

namespace qkern::detail_abi {

class PlanMemory;

/// A kernel's call, or a stage, whose arguments have passed their checks. It borrows all of them.
struct Operation {
  const char* kernel;      // The `kernel` of the descriptor's type, by which a back end knows that type.
  const void* descriptor;  // Null for a call that takes none.
  Rounding rounding;
  const TensorInfo* in;
  const TensorInfo* out;
};

/// What a back end makes of a section. Several threads may run it at once.
class Prepared {
 public:
  /// From host memory to host memory. The views have passed their checks.
  virtual Status run(const AnyConstView& in, const AnyView& out) const noexcept = 0;

 protected:
  ~Prepared() = default;
};

/// Neighbouring stages that run on a back end, with their intermediate results kept there.
struct Section {
  std::span<const Operation> operations;
  bool fuses;

  // The back end fills in these.
  const void* owner;                          // Tells back ends apart.
  std::span<const std::size_t> pass_lengths;  // How many operations each of its kernels does.
  const Prepared* prepared;
};

}  // namespace qkern::detail_abi

namespace qkern {

/// Runs kernels on a device, through `Context::backend`. `opencl::Device` is one. Its members are for qkern alone.
class Backend {
 public:
  /// Why the device cannot do this, in static storage, or null if it can.
  [[nodiscard]] virtual const char* obstacle(const detail_abi::Operation& operation) const noexcept = 0;

  /// Does an operation that has no obstacle, from host memory to host memory.
  virtual Status run(const detail_abi::Operation& operation, const std::byte* in, std::byte* out) const noexcept = 0;

  /// Builds and allocates all that some stages of a plan need, and leaves it to the plan's memory.
  virtual Status prepare(detail_abi::Section& section, detail_abi::PlanMemory& memory) const noexcept = 0;

 protected:
  ~Backend() = default;
};

}  // namespace qkern
