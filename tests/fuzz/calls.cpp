#include "fuzz/kinds.hpp"

#include <qkern/access.hpp>
#include <qkern/kernels/convert/convert.hpp>
#include <qkern/kernels/requantize/requantize.hpp>

#include <array>

namespace qkern::fuzz {

Call call_between(Choices& choose, const char* name, const Shape& in, const Shape& out, Values values) {
  Call call{.name = name, .rule = choose.rounding(), .values = values};
  call.in = choose_tensor(choose, choose.type(), in, values);
  call.out = choose_tensor(choose, choose.type(), out, values);
  fill(choose, call.in, values, call.out.info);
  return call;
}

Call same_shape_call(Choices& choose, const char* name, const Shape& shape, Values values) {
  Call call = call_between(choose, name, shape, shape, values);
  call.allows_in_place = true;
  return call;
}

std::vector<float> choose_array(Choices& choose, Index count, double low, double high) {
  std::vector<float> values(choose.spoiled_length(choose.one_in(3) ? 0 : count));
  for (float& value : values) value = choose.generator().uniform(low, high);
  if (!values.empty()) values.back() = choose.spoiled(values.back());
  return values;
}

Call choose_call(Choices& choose) {
  return choose.pick(std::array{arithmetic_call, movement_call, normalization_call, pack_call})(choose);
}

Tensor Call::result(const Context& context) const {
  Tensor written = out;
  const Status status = kernel(in.in(), written.out(), rule, context);
  if (!status.ok()) fail(*this, ": a valid call was refused: ", status.message());
  return written;
}

const std::vector<Context>& contexts() {
  static const std::vector<Context> available = [] {
    std::vector<Context> result;
    for (const Target target : all_targets) {
      if (is_available(target)) result.push_back({.target = target, .allow_fallback = false});
    }
    return result;
  }();
  return available;
}

Status convert(const AnyConstView& in, const AnyView& out, Rounding rule, const Context& context) {
  Status status = cast(in, out, rule, context);
  if (!status.ok() && !detail::facts_for(out.info().type).takes_scale) status = dequantize(in, out, rule, context);
  if (!status.ok()) status = quantize(in, out, rule, context);
  if (!status.ok()) status = requantize(in, out, rule, context);
  return status;
}

void encode(std::span<const float> reals, const AnyView& out, Rounding rule, const Context& context) {
  Result<Encoder> encoder = make_encoder(out, rule, context);
  const Status status = encoder.ok() ? encoder->write(reals) : encoder.status();
  if (!status.ok()) fail(status.message());
}

std::vector<float> decode(const AnyConstView& in, const Context& context) {
  std::vector<float> reals(static_cast<std::size_t>(in.info().element_count()));
  Result<Decoder> decoder = make_decoder(in, context);
  const Status status = decoder.ok() ? decoder->read(reals) : decoder.status();
  if (!status.ok()) fail(status.message());
  return reals;
}

std::ostream& operator<<(std::ostream& stream, const Call& call) {
  return stream << call.name << " from " << call.in << " to " << call.out;
}

}  // namespace qkern::fuzz
