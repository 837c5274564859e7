// Each op of each real target, against the emulated target, which is plain C++ and takes nearly every default.
#include <qkern/simd/ops.hpp>
#include <qkern/simd/ops/emulated.hpp>

#include "support/random.hpp"

namespace qkern::test {

/// How much of its first input an op steps through. It may touch four times as much of any buffer.
inline constexpr Index op_bytes = 256;

/// What an op's 32-bit inputs hold, so that its contract covers them.
enum class Inputs : std::uint8_t {
  Any,       // Anything.
  Small,     // Integers that fit 16 bits, mostly near the 8-bit ranges.
  Finite,    // Any finite floats.
  Moderate,  // Floats that are not zero and convert to integers, with many ties.
  Whole,     // Small whole floats, whose products are exact.
  Special,   // Moderate floats, with zeros, infinities and NaNs among them.
};

struct Op {
  const char* name;
  Inputs inputs;
  void (*run)(std::byte* out, const std::byte* a, const std::byte* b, const std::byte* c);
};

}  // namespace qkern::test

#define QKERN_LOOPS "simd/ops.inl"
#include <qkern/simd/for_each_target.inl>

#if !defined(QKERN_HAS_EMULATED)
namespace qkern::inline QKERN_ISA::detail::emulated {
#include "simd/ops.inl"
}
#endif

namespace qkern::test {
namespace {

std::uint32_t draw_lane(Random& random, Inputs inputs) {
  const auto any = static_cast<std::uint32_t>(random.between(0, 0xffff'ffff));
  const auto moderate = static_cast<float>(random.between(1, 4000) * (random.one_in(2) ? 1 : -1)) /
                        random.pick(std::array{2.0f, 7.0f, 4096.0f, 0.01f});
  constexpr std::array<std::uint32_t, 7> special = {0,           0x8000'0000, 0x7f80'0000, 0xff80'0000,
                                                    0x7fc0'0000, 0xffc1'2345, 0x5000'0000};
  switch (inputs) {
    case Inputs::Any: return random.one_in(8) ? random.pick(special) : any;
    case Inputs::Small:
      return static_cast<std::uint32_t>(random.one_in(4) ? random.between(-32768, 32767) : random.between(-300, 300));
    case Inputs::Finite: return detail::is_finite(std::bit_cast<float>(any)) ? any : any & 0x807f'ffff;
    case Inputs::Whole: return std::bit_cast<std::uint32_t>(static_cast<float>(random.between(1, 2000)));
    case Inputs::Special:
      if (random.one_in(3)) return random.pick(special);
      break;
    case Inputs::Moderate: break;
  }
  return std::bit_cast<std::uint32_t>(moderate);
}

}  // namespace

TEST_SUITE("ops") {
  TEST_CASE("each op gives what the emulated target does") {
    using Buffer = std::array<std::uint32_t, op_bytes>;
    std::array<Op, 128> expected{};
    const std::size_t count = list_ops(detail::emulated::Tag{}, expected.data());
    for (const Context& context : contexts()) {
      std::array<Op, 128> actual{};
      const auto listed = detail::SimdTargets::pick<std::size_t>(
          context.target, [&](auto tag) { return list_ops(tag, actual.data()); });
      REQUIRE_EQ(listed, context.target == Target::Reference ? 0 : count);
      for (std::size_t k = 0; k < listed; ++k) {
        INFO(std::string(expected[k].name), " on ", std::string(name(context.target)));
        for_trials(10, [&](Random& random) {
          std::array<Buffer, 3> in{};
          for (Buffer& buffer : in)
            std::generate(buffer.begin(), buffer.end(), [&] { return draw_lane(random, expected[k].inputs); });
          const auto result_of = [&](const Op& op) {
            alignas(64) Buffer out{};
            const auto bytes = [&](std::size_t i) { return std::as_bytes(std::span(in[i])).data(); };
            op.run(std::as_writable_bytes(std::span(out)).data(), bytes(0), bytes(1), bytes(2));
            return out;
          };
          const Buffer wanted = result_of(expected[k]);
          REQUIRE(wanted != Buffer{});
          REQUIRE(result_of(actual[k]) == wanted);
        });
      }
    }
  }

  TEST_CASE("the ops that depend on the width heed each lane") {
    CHECK(heeds_each_lane(detail::emulated::Tag{}));
    for (const Context& context : contexts()) {
      const bool heeds = detail::SimdTargets::pick<bool>(context.target, [](auto tag) { return heeds_each_lane(tag); });
      CHECK_EQ(heeds, context.target != Target::Reference);
    }
  }
}

}  // namespace qkern::test
