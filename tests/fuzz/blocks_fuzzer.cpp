// Any bytes at all decode as each block type, and any weights encode, with the same result on every target.
#include "fuzz/calls.hpp"

#include <qkern/kernels/convert/convert.hpp>
#include <qkern/kernels/requantize/requantize.hpp>

#include <cstring>

namespace qkern::fuzz {
namespace {

/// Gives what `call(context, out)` writes, if every target agrees on that, or on a refusal.
template <class Call>
std::vector<std::byte> agreed_result(const TensorInfo& info, const Call& call) {
  std::vector<std::byte> expected(storage_bytes(info));
  const std::string refusal = call({Target::Reference}, view(expected, info)).message();
  for (const Context& context : contexts()) {
    std::vector<std::byte> bytes(expected.size());
    if (call(context, view(bytes, info)).message() != refusal || bytes != expected) {
      fail(name(info.type), " on ", name(context.target), " differs from the reference");
    }
  }
  return expected;
}

void check_blocks(Choices& choose) {
  const DataType type = choose.pick(all_block_types);
  const TensorInfo blocks{type, {choose.between(1, 3), block_size(type)}};
  const TensorInfo reals{DataType::Float32, blocks.shape};
  const TensorInfo others{choose.pick(all_block_types), blocks.shape};
  std::vector<float> importance(choose.one_in(2) ? static_cast<std::size_t>(block_size(type)) : 0);
  for (float& value : importance)
    value = std::abs(choose.generator().scale()) * static_cast<float>(choose.generator().between(0, 2));

  std::vector<std::byte> bytes(storage_bytes(blocks));
  for (std::byte& byte : bytes)
    byte = static_cast<std::byte>(static_cast<std::uint64_t>(choose.below(256)) ^ choose.generator().bits());
  const AnyConstView stored = view(bytes, blocks);
  std::vector<std::byte> weights =
      agreed_result(reals, [&](const Context& c, const AnyView& out) { return dequantize(stored, out, c); });
  agreed_result(others, [&](const Context& c, const AnyView& out) { return requantize(stored, out, c); });

  for (int changes = choose.below(8); changes > 0; --changes) {
    const float value = choose.any_float();
    std::memcpy(&weights[4 * static_cast<std::size_t>(choose.between(0, reals.element_count() - 1))], &value, 4);
  }
  agreed_result(blocks, [&](const Context& c, const AnyView& out) {
    return quantize(view(weights, reals), out, Importance{importance}, c);
  });
}

}  // namespace
}  // namespace qkern::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  qkern::fuzz::Choices choose(data, size);
  qkern::fuzz::check_blocks(choose);
  return 0;
}
