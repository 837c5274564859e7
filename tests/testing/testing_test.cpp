#include "support/tensor.hpp"

#include <qkern/testing.hpp>

#include <sys/wait.h>

#include <csignal>
#include <set>

namespace qkern::test {
namespace {

constexpr DataType kit_type = DataType::QAsymmS8;
constexpr testing::Options few_trials{.trials = 40};

/// An exact kernel, whose codes `fault(code, value)` then changes.
template <class Fault>
testing::EncodeKernel<kit_type> kernel_with(Fault fault) {
  return [fault](std::span<const float> in, std::span<std::int8_t> out, Affine affine) {
    for (std::size_t i = 0; i < in.size(); ++i) {
      const auto code = static_cast<std::int8_t>(exact_encode(kit_type, in[i], affine));
      out[i] = static_cast<std::int8_t>(fault(code, in[i] / affine.scale + static_cast<float>(affine.zero_point)));
    }
  };
}

template <DataType Type>
void require_kernels_pass() {
  INFO(std::string(name(Type)));
  const auto encode = [](std::span<const float> in, std::span<StorageOf<Type>> out, Affine affine) {
    const auto codes = view<Type>(out, {in.size()}, affine);
    REQUIRE(quantize(view<DataType::Float32>(in, {in.size()}), codes).ok());
  };
  const auto decode = [](std::span<const StorageOf<Type>> in, std::span<float> out, Affine affine) {
    const auto codes = view<Type>(in, {out.size()}, affine);
    REQUIRE(dequantize(codes, view<DataType::Float32>(out, {out.size()})).ok());
  };
  CHECK_EQ(testing::check_encodes<Type>(encode, few_trials).message, "");
  CHECK_EQ(testing::check_decodes<Type>(decode, few_trials).message, "");
  CHECK_EQ(testing::check_codec<Type>(few_trials).message, "");
}

bool faults_on_reading(const volatile std::byte* address) {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGSEGV, [](int) { _exit(1); });
    [[maybe_unused]] const std::byte value = *address;
    _exit(0);
  }
  int status = 0;
  REQUIRE_EQ(waitpid(child, &status, 0), child);
  return status != 0;
}

}  // namespace

TEST_SUITE("testing") {
  TEST_CASE("the generator is SplitMix64, and reaches the hard values") {
    CHECK_EQ(testing::Generator(0).bits(), 0xe220'a839'7b1d'cdafU);
    const std::array<std::uint8_t, 1> steering = {7};
    testing::Generator steered(0, steering);
    CHECK_EQ(steered.between(100, 355), 107);
    CHECK_EQ(steered.bits(), 0xe220'a839'7b1d'cdafU);
    testing::Generator generator(1);
    std::set<Bits> seen;
    for (int i = 0; i < 20000; ++i) seen.insert(std::bit_cast<Bits>(generator.real({-128, 127}, {.scale = 1})));
    for (const float hard : {0.5f, 0.49999997f, 127.5f, -128.5f, -0.0f, HUGE_VALF, std::nanf(""), 3e9f}) {
      CHECK(seen.contains(std::bit_cast<Bits>(hard)));
    }
  }

  TEST_CASE("generated layouts are valid outputs") {
    testing::Generator generator(2);
    for (int trial = 0; trial < 200; ++trial) {
      const Shape shape = generator.shape(trial % (max_rank + 1), 100);
      const TensorInfo info{.shape = shape, .strides = generator.strides(shape)};
      REQUIRE((1 <= info.element_count() && info.element_count() <= 100));
      const testing::GuardedBuffer buffer(storage_bytes(info));
      const auto tensor = view<DataType::Float32>(buffer.as<float>(), shape).with_strides(info.strides);
      REQUIRE(cast(tensor, tensor).ok());
    }
  }

  TEST_CASE("a guarded buffer faults on the next byte") {
    const testing::GuardedBuffer end(5);
    const testing::GuardedBuffer start(5, testing::GuardedBuffer::Flush::Start);
    CHECK_FALSE(faults_on_reading(end.bytes().data() + 4));
    CHECK(faults_on_reading(end.bytes().data() + 5));
    CHECK(faults_on_reading(start.bytes().data() - 1));
  }

  TEST_CASE("correct kernels and codecs pass") {
    require_kernels_pass<DataType::QAsymmU8>();
    require_kernels_pass<DataType::Signed32>();
    require_kernels_pass<DataType::QAsymmS4>();
    require_kernels_pass<DataType::Float8E4M3FNUZ>();
    require_kernels_pass<DataType::Float4E2M1>();
    CHECK_EQ(testing::check_codec<DataType::Float16>(few_trials).message, "");
    CHECK_EQ(testing::check_codec<DataType::BFloat16>(few_trials).message, "");
  }

  TEST_CASE("a fault in the high byte of a wide code is caught") {
    const auto encode = [](std::span<const float> in, std::span<std::int32_t> out, Affine affine) {
      REQUIRE(
          quantize(view<DataType::Float32>(in, {in.size()}), view<DataType::Signed32>(out, {in.size()}, affine)).ok());
      out.back() ^= 1 << 24;
    };
    CHECK_FALSE(testing::check_encodes<DataType::Signed32>(encode, few_trials).ok());
  }

  TEST_CASE("each property catches its own fault, and no other") {
    const auto verdicts = [](const testing::EncodeKernel<kit_type>& kernel) {
      return std::array{testing::check_encodes<kit_type>(kernel, few_trials).ok(),
                        testing::check_monotonic<kit_type>(kernel, few_trials).ok(),
                        testing::check_saturates<kit_type>(kernel, few_trials).ok(),
                        testing::check_round_trip<kit_type>(kernel, few_trials).ok()};
    };
    CHECK_EQ(verdicts(kernel_with([](int code, float) { return code; })), std::array{true, true, true, true});
    const auto wraps = kernel_with([](int code, float steps) { return steps > 128 ? -128 : code; });
    CHECK_EQ(verdicts(wraps), std::array{false, false, false, true});
    const auto skips = kernel_with([](int code, float) { return code == 1 ? 0 : code; });
    CHECK_EQ(verdicts(skips), std::array{false, true, true, false});
    const auto stops_short = kernel_with([](int code, float) { return std::max(code, -127); });
    CHECK_EQ(verdicts(stops_short), std::array{false, true, false, false});
    CHECK_FALSE(testing::check_codec<DataType::Float8E8M0>(few_trials).ok());  // It rounds up, and has no sign.
  }

  TEST_CASE("failures shrink to the plainest case") {
    const auto exact = kernel_with([](int code, float) { return code; });
    CHECK_EQ(testing::check_encodes<kit_type>(exact, {.rounding = rounding::armnn}).message,
             "for {0.5} at scale 1 and zero point 0: element 0 is code 0 (0), but the reference gives code 1 (1)");

    const auto overruns = [&](std::span<const float> in, std::span<std::int8_t> out, Affine affine) {
      exact(in, out, affine);
      if (in.size() > 2) *(out.data() + out.size()) = 0;
    };
    CHECK_EQ(testing::check_encodes<kit_type>(overruns).message,
             "for {0, 0, 0} at scale 1 and zero point 0: the kernel wrote outside its output");

    const auto drops_zero_point = [](std::span<const std::int8_t> in, std::span<float> out, Affine affine) {
      for (std::size_t i = 0; i < in.size(); ++i) out[i] = static_cast<float>(in[i]) * affine.scale;
    };
    CHECK_EQ(testing::check_decodes<kit_type>(drops_zero_point, {.affine = Affine{0.5f, 3}}).message,
             "for {0} at scale 0.5 and zero point 3: element 0 is code 3 (0), but the kernel gives 1.5");
  }

  TEST_CASE("options bound the search, and one that would check nothing is refused") {
    const auto all_finite = [](const testing::Case& input) {
      const bool passes =
          std::all_of(input.values.begin(), input.values.end(), [](float x) { return std::isfinite(x); });
      return passes && input.values.size() <= 9 ? "" : "no";
    };
    CHECK(testing::check_property<kit_type>(all_finite, {.max_length = 9, .finite_only = true}).ok());
    CHECK_FALSE(testing::check_property<kit_type>(all_finite, {.max_length = 9}).ok());
    CHECK_THROWS_AS((void)testing::check_property<kit_type>(all_finite, {.trials = 0}), std::invalid_argument);
    CHECK_THROWS_AS((void)testing::check_property<kit_type>(all_finite, {.affine = Affine{0, 0}}),
                    std::invalid_argument);
  }
}

}  // namespace qkern::test
