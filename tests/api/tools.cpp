#include <qkern/access.hpp>
#include <qkern/debug.hpp>
#include <qkern/testing.hpp>

#include "pin.hpp"

namespace pin {

using namespace qkern;

void cursors(const AnyView& tensor, std::span<float> values, Rounding r, const Context& c) {
  are<Result<Decoder>>(make_decoder(tensor, c), make_decoder(values, tensor.info(), c));
  are<Result<Encoder>>(make_encoder(tensor, r, c), make_encoder(values, tensor.info(), r, c));
  Decoder decoder = *make_decoder(tensor);
  Encoder encoder = *make_encoder(tensor);
  are<Decoder>(decoder.seek(1), ++decoder, --decoder, decoder += 2, decoder -= 2);
  are<Index>(decoder.size(), encoder.position());
  are<TensorInfo>(decoder.info());
  are<bool>(encoder.set(decoder.get()));
  are<Status>(decoder.read(values), encoder.write(values));
}

void debugging(const AnyConstView& tensor, std::ostream& stream) {
  are<Status>(debug(tensor), debug(tensor, Debug{.name = "x", .guid = 1, .slot = 0, .digits = 6, .stream = &stream}));
  const Comparison result = *compare(tensor, tensor, rounding::armnn);
  are<Index>(result.count, result.mismatches, result.first_index);
  are<double>(result.max_steps, result.max_error, result.sqnr_db);
  const PresetMatches matches = *explain_rounding(tensor, tensor);
  for (const PresetMatch& match : matches) {
    stream << match.name << match.comparison;
    are<Rounding>(match.rule);
  }
}

constexpr auto s8 = DataType::QAsymmS8;

void checks(const testing::EncodeKernel<s8>& encode, const testing::DecodeKernel<s8>& decode,
            const testing::Property& property) {
  using namespace testing;
  const Options options{.rounding = {}, .seed = 1, .trials = 1, .max_length = 1, .finite_only = true, .affine = {}};
  are<Report>(check_encodes<s8>(encode, options), check_decodes<s8>(decode, options),
              check_monotonic<s8>(encode, options), check_saturates<s8>(encode, options),
              check_round_trip<s8>(encode, options), check_codec<s8>(options), check_property<s8>(property, options));
  const Report report = check_encodes<s8>(encode);
  are<bool>(report.ok());
  are<std::optional<Case>>(report.failure);
  are<std::string>(report.message, property(Case{.values = {1}, .affine = {}}));
}

void generators(std::span<const std::uint8_t> steering) {
  testing::Generator random(1, steering);
  are<std::uint64_t>(random.bits());
  are<Index>(random.between(0, 1), random.extent(9));
  are<bool>(random.one_in(2));
  are<std::uint8_t>(random.pick(steering));
  are<Dims>(random.order(2), random.strides(random.shape(2, 9)));
  are<std::int32_t>(random.zero_point({0, 255}));
  are<float>(random.uniform(0, 1), random.scale(), random.extreme_scale(), random.real(), random.real({0, 255}, {}));

  using Buffer = testing::GuardedBuffer;
  static_assert(count_up(Buffer::Flush::End, Buffer::Flush::Start));
  const Buffer buffer(4, Buffer::Flush::Start);
  are<std::span<std::byte>>(buffer.bytes());
  are<std::span<float>>(buffer.as<float>());
}

}  // namespace pin
