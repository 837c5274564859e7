#pragma once

#include <qkern/core/any_view.hpp>
#include <qkern/engine/backend.hpp>

#include <cstddef>
#include <memory>
#include <vector>

namespace qkern::detail_backend {

/// What a back end makes of a segment. Several threads may run it at once.
class Prepared {
 public:
  Prepared() = default;
  Prepared(const Prepared&) = delete;
  Prepared& operator=(const Prepared&) = delete;
  virtual ~Prepared() = default;

  /// From host memory to host memory. The views have passed their checks.
  virtual Status run(const AnyConstView& in, const AnyView& out) const noexcept = 0;
};

/// Neighbouring stages that run on a back end, with their intermediate results kept there.
struct Segment {
  std::vector<Operation> operations;
  bool fuses = true;
  // The back end fills in these.
  const void* owner = nullptr;              // Tells back ends apart.
  std::vector<std::size_t> pass_lengths{};  // How many operations each of its kernels does.
  std::unique_ptr<const Prepared> prepared{};
};

}  // namespace qkern::detail_backend
