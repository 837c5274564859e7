// Encoding and decoding each type on each target, against exact arithmetic. The fuzzer sets every bit of the values.
#include "fuzz/calls.hpp"
#include "support/exact.hpp"

#include <cmath>
#include <cstring>

namespace qkern::fuzz {
namespace {

/// A row with one scale, or one per element, which the targets handle with different code.
struct Row {
  Tensor tensor;
  std::vector<Affine> affines;

  /// Read bit by bit, so as to share nothing with the library's unpacking.
  [[nodiscard]] test::Bits bits(std::size_t i) const {
    const auto width = static_cast<std::size_t>(detail::facts_for(tensor.info.type).bits);
    test::Bits result = 0;
    for (std::size_t bit = 0; bit < width; ++bit) {
      const std::size_t place = i * width + bit;
      result |= (std::to_integer<test::Bits>(tensor.bytes[place / 8]) >> (place % 8) & 1) << bit;
    }
    return result;
  }
  [[nodiscard]] float real(std::size_t i) const { return test::exact_decode(tensor.info.type, bits(i), affines[i]); }
  [[nodiscard]] bool holds_reals() const {
    return !detail::facts_for(tensor.info.type).quantized && detail::is_identity(tensor.info.quantization);
  }
  [[nodiscard]] test::Bits encoded(std::size_t i, const Row& from, Rounding rule) const {
    const float value = from.real(i);
    return from.holds_reals() && holds_reals() ? test::exact_cast(tensor.info.type, value, rule)
                                               : test::exact_encode(tensor.info.type, value, affines[i], rule);
  }
};

Affine choose_affine(Choices& choose, DataType type) {
  if (!detail::facts_for(type).takes_scale) return {};
  const detail::TypeFacts& facts = detail::facts_for(type);
  const float any = std::abs(choose.any_float());
  const float scale = std::isfinite(any) && any > 0 && choose.one_in(2) ? any : choose.generator().scale();
  return {scale, static_cast<std::int32_t>(choose.between(facts.lowest, facts.highest))};
}

Row choose_row(Choices& choose, DataType type, std::size_t length) {
  const Affine shared = choose_affine(choose, type);
  Row row{{{type, {length}, shared}}, std::vector(length, shared)};
  if (detail::facts_for(type).takes_scale && choose.one_in(3)) {
    row.affines[length / 2] = choose_affine(choose, type);
    Parameters& arrays = *(row.tensor.parameters = std::make_shared<Parameters>());
    for (const Affine affine : row.affines) {
      arrays.scales.push_back(affine.scale);
      arrays.zero_points.push_back(affine.zero_point);
    }
    row.tensor.info.quantization = per_axis(0, arrays.scales, arrays.zero_points);
  }
  row.tensor.bytes.resize(storage_bytes(row.tensor.info));
  return row;
}

void check_conversion(const Row& from, Row& to, Rounding rule) {
  for (const Context& context : contexts()) {
    for (std::byte& byte : to.tensor.bytes)
      byte = ~byte;  // So that the last target's result does not pass for this one's.
    const Status status = convert(from.tensor.in(), to.tensor.out(), rule, context);
    if (!status.ok()) fail(from.tensor, " to ", to.tensor, ": ", status.message());
    for (std::size_t i = 0; i < to.affines.size(); ++i) {
      const test::Bits exact = to.encoded(i, from, rule);
      if (to.bits(i) == exact) continue;
      fail(from.tensor, " to ", to.tensor, " on ", name(context.target), ": element ", i, " is ", from.real(i),
           " at scale ", to.affines[i].scale, ", and should get bits ", exact, ", not ", to.bits(i));
    }
  }
}

void check_maths(Choices& choose) {
  const auto length = static_cast<std::size_t>(choose.between(1, 70));
  const Rounding rule = choose.rounding();
  Row reals = choose_row(choose, DataType::Float32, length);
  Row codes = choose_row(choose, choose.type(), length);
  Row others = choose_row(choose, choose.type(), length);

  const detail::TypeFacts& facts = detail::facts_for(codes.tensor.info.type);
  std::vector<float> values;
  for (const Affine affine : codes.affines) {
    testing::Generator& random = choose.generator();
    const float hard = facts.quantized ? random.real({facts.lowest, facts.highest}, affine) : random.real();
    values.push_back(choose.one_in(2) ? choose.any_float() : hard);
  }
  std::memcpy(reals.tensor.bytes.data(), values.data(), reals.tensor.bytes.size());

  check_conversion(reals, codes, rule);
  for (std::byte& byte : codes.tensor.bytes) byte ^= static_cast<std::byte>(choose.below(256));  // Reaches every code.
  check_conversion(codes, reals, rule);
  check_conversion(codes, others, rule);
}

}  // namespace
}  // namespace qkern::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  qkern::fuzz::Choices choose(data, size);
  qkern::fuzz::check_maths(choose);
  return 0;
}
