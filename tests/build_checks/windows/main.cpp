// main TARGET...: each target must run, and give the reference's bytes though the thread rounds upwards.
// It needs nothing of a C++ library but its headers, so it can be built for MSVC's ABI and linked with MinGW.
#include <qkern/qkern.hpp>

#include <array>
#include <cfenv>
#include <cstdint>
#include <cstdio>
#include <cstring>

namespace {

using namespace qkern;

constexpr Index rows = 3;
constexpr Index columns = 333;
using Reals = std::array<float, rows * columns>;
using Codes = std::array<std::int8_t, rows * columns>;

bool quantize_and_transpose(const Reals& x, Codes& turned, Target target) {
  const Quantization model{.scale = 0.75f, .zero_point = 1};
  const Context context{.target = target, .allow_fallback = false};
  Codes codes{};
  const auto quantized = view<DataType::QAsymmS8>(codes, {rows, columns}, model);
  return quantize(view<DataType::Float32>(x, {rows, columns}), quantized, context).ok() &&
         permute(quantized, view<DataType::QAsymmS8>(turned, {columns, rows}, model), {1, 0}, context).ok();
}

}  // namespace

int main(int argc, char** argv) {
  Reals x{};
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i) * 0.1875f - 90;  // Every fourth is a tie.
  Codes expected{};
  if (argc < 2 || !quantize_and_transpose(x, expected, Target::Reference)) return 2;

  std::fesetround(FE_UPWARD);
  for (int i = 1; i < argc; ++i) {
    const auto target = parse_target(argv[i]);
    Codes codes{};
    if (!target || !quantize_and_transpose(x, codes, *target) ||
        std::memcmp(codes.data(), expected.data(), codes.size()) != 0) {
      std::printf("%s does not run, or gives other bytes\n", argv[i]);
      return 1;
    }
  }
}
