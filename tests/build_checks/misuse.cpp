// Each MISUSE must fail to compile, and its first error must hold the words in its comment.
#include <qkern/qkern.hpp>

#include <vector>

using namespace qkern;

Status misuse(std::vector<float>& x, std::vector<std::int8_t>& q) {
  const auto reals = view<DataType::Float32>(x, {1});
  const auto codes = view<DataType::QAsymmS8>(q, {1});
#if MISUSE == 1  // needs a buffer of std::uint8_t
  view<DataType::QAsymmU8>(q, {1});
#elif MISUSE == 2   // needs the buffer's size
  view<DataType::Float32>(x.data(), {1});
#elif MISUSE == 3   // a temporary container would dangle
  view<DataType::Float32>(std::vector<float>(1), {1});
#elif MISUSE == 4   // a temporary container would dangle
  per_axis(0, std::vector<float>(1));
#elif MISUSE == 5   // the output view is read-only
  return quantize(reals, view<DataType::QAsymmS8>(std::as_const(q), {1}));
#elif MISUSE == 6   // use requantize
  return quantize(codes, codes);
#elif MISUSE == 7   // use cast
  return dequantize(reals, reals);
#elif MISUSE == 8   // use quantize or requantize
  return cast(reals, codes);
#elif MISUSE == 9   // must have the same DataType
  return permute(reals, codes, {0});
#elif MISUSE == 10  // at most 8 axes
  view<DataType::Float32>(x, {1, 1, 1, 1, 1, 1, 1, 1, 1});
#elif MISUSE == 11  // specialise Codec for this DataType
  view<DataType::User0>(q, {1});
#elif MISUSE == 12  // a temporary container would dangle
  const Quantization dangling{.has_axis = true, .scales = std::vector<float>(1)};
#elif MISUSE == 13  // a temporary container would dangle
  per_axis(0, Float16Scales{std::vector<std::uint16_t>(1)});
#elif MISUSE == 14  // take a block type
  std::vector<std::uint8_t> bytes;
  return softmax(view<DataType::GgufQ8_0>(bytes, {32}), reals);
#elif MISUSE == 15  // only a block type takes an Importance
  return quantize(reals, codes, Importance{});
#elif MISUSE == 16  // the weights must be Float32, Float16 or BFloat16
  return pack(codes, {.data = x}, MxFp4{});
#elif MISUSE == 17  // a temporary container would dangle
  return unpack({.data = std::vector<float>(1)}, reals, MxFp4{});
#endif
  return quantize(reals, codes);
}
