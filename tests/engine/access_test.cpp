#include "support/random.hpp"

#include <qkern/access.hpp>

namespace qkern::test {

static_assert(std::is_trivially_copyable_v<Decoder> && std::is_trivially_copyable_v<Encoder>);
static_assert(!std::is_polymorphic_v<Decoder> && sizeof(Encoder) <= sizeof(AnyView) + 32);

TEST_SUITE("access") {
  TEST_CASE("a decoder gives each element's real value, singly and in any stretch") {
    for_trials(150, [](Random& random) {
      Tensor in = random.tensor(random.type(), random.shape(random.below(5), 400));
      random.fill_with_bits(in);
      INFO(in.describe());
      const auto count = static_cast<Index>(in.size());
      const auto require_real = [&](Index position, float got) {
        const float expected = in.real(static_cast<std::size_t>(position));
        if (!std::isnan(got) || !std::isnan(expected))
          REQUIRE_EQ(std::bit_cast<Bits>(got), std::bit_cast<Bits>(expected));
      };
      for (const Context& context : contexts()) {
        Decoder decoder = *make_decoder(in.view(), context);
        for (; decoder.position() < count; ++decoder) require_real(decoder.position(), decoder.get());
        Index position = random.between(0, count);
        std::vector<float> values(static_cast<std::size_t>(random.between(0, count - position)));
        REQUIRE(decoder.seek(position).read(values).ok());
        for (const float value : values) require_real(position++, value);
        REQUIRE_EQ(decoder.position(), position);
      }
    });
  }

  TEST_CASE("an encoder writes each element and no other, in any order of stretches") {
    for_trials(150, [](Random& random) {
      Tensor out = random.tensor(random.type(), random.shape(random.below(5), 400));
      const Rounding rule = random.pick(presets);
      std::vector<float> values;
      std::vector<Bits> expected;
      for (std::size_t i = 0; i < out.size(); ++i) {
        values.push_back(random.hard_real(out.spec(), out.affine(i)));
        expected.push_back(out.encoded(i, values[i], rule));
      }
      const Index single = random.between(0, std::ssize(values) - 1);
      const auto cut = static_cast<std::size_t>(single);
      require_bits(out, expected, [&](const Context& context) {
        Encoder encoder = *make_encoder(out.view(), rule, context);
        REQUIRE(encoder.seek(single + 1).write(std::span(values).subspan(cut + 1)).ok());
        REQUIRE(encoder.seek(single).set(values[cut]));
        return encoder.seek(0).write(std::span(values).first(cut));
      });
    });
  }

  TEST_CASE("cursors move by themselves, and do nothing outside the tensor") {
    std::array<std::uint8_t, 4> codes = {10, 12, 14, 99};
    const TensorInfo info{DataType::QAsymmU8, {3}, {.scale = 0.5f, .zero_point = 10}};
    Decoder decoder = *make_decoder(std::as_const(codes), info);
    const Decoder copy = decoder += 2;
    CHECK_EQ((--decoder).get(), 1);
    CHECK_EQ(copy.get(), 2);
    CHECK(std::isnan((decoder -= 2).get()));
    CHECK(std::isnan(decoder.seek(3).get()));
    CHECK(std::isnan((decoder += std::numeric_limits<Index>::max()).get()));

    Encoder encoder = *make_encoder(codes, info, rounding::armnn);
    CHECK(encoder.set(1.25f));
    CHECK_EQ(encoder.get(), 1.5f);
    CHECK_FALSE(encoder.seek(3).set(0));
    CHECK_FALSE(encoder.seek(-1).set(0));
    CHECK_EQ(codes, std::array<std::uint8_t, 4>{13, 12, 14, 99});
  }

  TEST_CASE("refusals name the cause, and change nothing") {
    std::array<float, 4> buffer = {1, 2, 3, 4};
    const auto message = [](const Status& status) { return std::string(status.message()); };
    CHECK_FALSE(make_decoder(buffer, {.shape = {5}}).ok());
    CHECK_FALSE(make_decoder(buffer, {.type = DataType::User0, .shape = {1}}).ok());
    CHECK_FALSE(make_encoder(buffer, {.shape = {2, 2}, .strides = {0, 1}}).ok());
    CHECK(make_decoder(buffer, {.shape = {2, 2}, .strides = {0, 1}}).ok());
    CHECK(make_decoder(buffer, {.shape = {0, 2}})->read({}).ok());

    Encoder encoder = *make_encoder(buffer, {.shape = {4}});
    const std::array<float, 2> two{};
    CHECK_EQ(message(encoder.seek(3).write(two)),
             "Encoder::write: 2 values from position 3 leave a tensor of 4 elements");
    CHECK_EQ(encoder.position(), 3);
    CHECK_FALSE(encoder.seek(-1).write(two).ok());
    CHECK_EQ(message(encoder.seek(0).write(std::span(buffer).last(2))),
             "Encoder::write: values and the buffer overlap");
    CHECK_EQ(buffer, std::array<float, 4>{1, 2, 3, 4});
  }
}

}  // namespace qkern::test
