#include "calls.hpp"

#include <array>
#include <cstdio>
#include <sstream>

// The vocabulary types are the same types under any flags, or these would not link.
namespace baseline {
qkern::Status run_kernels(const Reals& in, const qkern::AnyView& out);
qkern::Status run_plans(const Reals& in, const qkern::AnyView& out, std::ostream& log);
}  // namespace baseline

namespace modern {
qkern::Status run_kernels(const Reals& in, const qkern::AnyView& out);
qkern::Status run_plans(const Reals& in, const qkern::AnyView& out, std::ostream& log);
}  // namespace modern

int main() {
  std::array<float, 128> x{1, 2, 3};
  std::array<float, 128> y{};
  const auto in = qkern::view<qkern::DataType::Float32>(x, {2, 64});
  const auto out = qkern::view<qkern::DataType::Float32>(y, {2, 64});
  std::ostringstream log;
  qkern::Status status = first_refusal({baseline::run_kernels(in, out), baseline::run_plans(in, out, log)});
  if (qkern::is_available(qkern::Target::Avx2)) {
    status = first_refusal({status, modern::run_kernels(in, out), modern::run_plans(in, out, log)});
  }
  std::fputs(status.message(), stderr);
  return status.ok() ? 0 : 1;
}
