// Valid calls of every kernel, with any types, shapes, strides and parameters: each target against the reference.
#include "fuzz/calls.hpp"

#include <algorithm>
#include <cmath>

namespace qkern::fuzz {
namespace {

/// Whole buffers, so that the gaps between elements count too.
void require_same_bytes(const Call& call, const Context& context, const Tensor& got, const Tensor& expected,
                        const char* source) {
  const auto places = std::mismatch(got.bytes.begin(), got.bytes.end(), expected.bytes.begin());
  if (places.first == got.bytes.end()) return;
  fail(call, " on ", name(context.target), ": byte ", places.first - got.bytes.begin(), " is ",
       std::to_integer<int>(*places.first), ", but ", source, " gives ", std::to_integer<int>(*places.second));
}

void check_exact(const Call& call) {
  const Tensor expected = call.result(contexts().front());
  for (const Context& context : std::span(contexts()).subspan(1)) {
    require_same_bytes(call, context, call.result(context), expected, "the reference");
  }
}

/// The f32 result must be near the reference's, and any other type must hold exactly that result, encoded.
void check_approximate(const Call& call) {
  Call to_f32 = call;
  to_f32.out = {{.shape = call.out.info.shape, .strides = call.out.info.strides}};
  to_f32.out.bytes.resize(storage_bytes(to_f32.out.info));
  std::vector<float> expected;
  for (const Context& context : contexts()) {
    const std::vector<float> got = decode(to_f32.result(context).in(), context);
    if (context.target == Target::Reference) expected = got;
    for (std::size_t i = 0; i < got.size(); ++i) {
      // No kernel's documented bound is wider than this for moderate values.
      if (std::abs(got[i] - expected[i]) <= 5e-5f * (1 + std::abs(expected[i]))) continue;
      fail(to_f32, " on ", name(context.target), ": element ", i, " is ", got[i], ", not about ", expected[i]);
    }
    Tensor encoded = call.out;
    encode(got, encoded.out(), call.rule, contexts().front());
    require_same_bytes(call, context, call.result(context), encoded, "encoding its f32 result");
  }
}

/// Writing over the input must give what writing over a copy of it does.
void check_in_place(Call call) {
  const Dims& strides = call.in.info.strides;
  if (!call.allows_in_place || std::find(strides.begin(), strides.end(), 0) != strides.end()) return;
  call.out = call.in;
  for (const Context& context : contexts()) {
    Tensor both = call.in;
    const Status status = call.kernel(both.in(), both.out(), call.rule, context);
    if (!status.ok()) fail(call, ": refused in place: ", status.message());
    require_same_bytes(call, context, both, call.result(context), "a separate output");
  }
}

}  // namespace
}  // namespace qkern::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace qkern::fuzz;
  Choices choose(data, size);
  const Call call = choose_call(choose);
  call.values == Values::Hard ? check_exact(call) : check_approximate(call);
  if (choose.one_in(4)) check_in_place(call);
  return 0;
}
