#include <qkern/qkern.hpp>

#include <array>

using qkern::DataType;

// The vocabulary types are the same types under any flags, or these would not link.
qkern::Status run_baseline(const qkern::View<DataType::Float32>& in, const qkern::AnyView& out);
qkern::Status run_modern(const qkern::View<DataType::Float32>& in, const qkern::AnyView& out);

int main() {
  std::array<float, 128> x{1, 2, 3};
  std::array<float, 128> y{};
  const auto in = qkern::view<DataType::Float32>(x, {2, 64});
  const auto out = qkern::view<DataType::Float32>(y, {2, 64});
  const bool modern_ok = !qkern::is_available(qkern::Target::Avx2) || run_modern(in, out).ok();
  return modern_ok && run_baseline(in, out).ok() ? 0 : 1;
}
