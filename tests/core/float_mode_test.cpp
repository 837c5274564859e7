// The caller's rounding mode and flushing change no byte, and are left as they were found.
#include <qkern/access.hpp>

#include "support/random_pipeline.hpp"

#include <cfenv>

namespace qkern::test {
namespace {

/// Gives this thread an unusual mode while it lives.
class OtherMode {
 public:
  static constexpr int count = 5;

  explicit OtherMode(int number) {
    std::fegetenv(&usual_);
    if (number < 3) {
      std::fesetround(std::array{FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[static_cast<std::size_t>(number)]);
    } else {
      std::fenv_t flushing = usual_;
#if defined(__x86_64__)
      flushing.__mxcsr |= number == 3 ? 0x8000U : 0x0040U;  // Results, or inputs.
#elif defined(__aarch64__)
      flushing.__fpcr |= 1U << 24;
#else
      flushing.__cw |= 1U << 24;
#endif
      std::fesetenv(&flushing);
    }
    behaviour_ = behaviour();
  }
  OtherMode(const OtherMode&) = delete;
  ~OtherMode() {
    const bool is_kept = behaviour() == behaviour_;
    std::fesetenv(&usual_);
    CHECK(is_kept);
    CHECK(behaviour() != behaviour_);
  }

 private:
  /// Results that differ between any two modes.
  static std::array<Bits, 4> behaviour() {
    const volatile float one = 1;
    const volatile float normal = 0x1p-126f;
    const volatile float subnormal = 0x1p-127f;
    const std::array<volatile float, 4> results = {one / 3, -one / 3, normal / 2, subnormal * 4};
    std::array<Bits, 4> bits{};
    for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = std::bit_cast<Bits>(float{results[i]});
    return bits;
  }

  std::fenv_t usual_{};
  std::array<Bits, 4> behaviour_{};
};

/// Runs each task as a worker would whose mode is not the caller's.
struct WorkersInOtherMode final : Executor {
  explicit WorkersInOtherMode(int number) : Executor(1), mode(number) {}
  int concurrency() const noexcept override { return 3; }
  void run(int count, Task task) noexcept override {
    const OtherMode other(mode);
    for (int i = 0; i < count; ++i) task(i);
  }
  int mode;
};

/// Requires `call(context)` to leave the same bytes in `out` in every mode, be it the caller's or the workers'.
template <class Call>
void require_same_in_every_mode(Tensor& out, const Call& call) {
  for (Context context : contexts()) {
    REQUIRE_EQ(std::string(call(context).message()), "");
    std::vector<Bits> usual(out.size());
    for (std::size_t i = 0; i < out.size(); ++i) usual[i] = out.bits(i);
    for (int mode = 0; mode < OtherMode::count; ++mode) {
      INFO("mode ", mode, " on ", std::string(name(context.target)));
      WorkersInOtherMode workers(mode);
      for (Executor* executor : std::array<Executor*, 2>{nullptr, &workers}) {
        context.executor = executor;
        out.clear();
        const Status status = (OtherMode(mode), call(context));
        REQUIRE(status.ok());
        REQUIRE_EQ(out.difference(usual), "");
      }
    }
  }
}

}  // namespace

TEST_SUITE("float_mode") {
  TEST_CASE("kernels") {
    for_trials(40, [](Random& random) {
      const DataType type = random.pick(std::array{DataType::QAsymmS8, DataType::QAsymmU4, DataType::QSymmS16,
                                                   DataType::Signed32, DataType::Float8E4M3FN});
      const Shape shape = {random.between(1, 4), random.between(1, 700)};
      Tensor reals(DataType::Float32, shape);
      Tensor codes(type, shape, random.any_parameters(type, shape));
      Tensor others(DataType::QAsymmU8, shape, random.any_parameters(DataType::QAsymmU8, shape));
      Tensor results(DataType::Float32, shape);
      Tensor halves(DataType::Float16, shape);
      random.fill_for(reals, codes);
      const Rounding rule = random.one_in(3) ? rounding::xnnpack : random.pick(presets);
      require_same_in_every_mode(codes,
                                 [&](const Context& c) { return quantize(reals.view(), codes.view(), rule, c); });
      require_same_in_every_mode(results,
                                 [&](const Context& c) { return dequantize(codes.view(), results.view(), c); });
      require_same_in_every_mode(others,
                                 [&](const Context& c) { return requantize(codes.view(), others.view(), rule, c); });
      require_same_in_every_mode(halves, [&](const Context& c) { return cast(reals.view(), halves.view(), c); });
      require_same_in_every_mode(results, [&](const Context& c) {
        return standardize(reals.view(), results.view(), {.mean = 0.3f, .stddev = 7.7f}, c);
      });
      random.fill_with_reals(reals, -3, 5);
      require_same_in_every_mode(results,
                                 [&](const Context& c) { return softmax(reals.view(), results.view(), {}, c); });
      Tensor dynamic(DataType::QSymmS16, shape);
      require_same_in_every_mode(
          dynamic, [&](const Context& c) { return dynamic_quantize(reals.view(), dynamic.view(), c).status(); });
    });
  }

  TEST_CASE("plans, whichever mode they are made in, and cursors") {
    Random random(1);
    Tensor frame(DataType::QAsymmU8, {1, 30, 70, 3});
    random.fill_with_bits(frame);
    Tensor input(DataType::QAsymmS8, {1, 3, 45, 63}, {{0.02f}, {3}});
    require_same_in_every_mode(input, [&](const Context& c) {
      Pipeline pipeline(frame.view().info());
      pipeline << Resize{63, 45, Interpolation::Nearest} << Standardize{3, {123.675f, 116.28f, 103.53f}, 58.4f}
               << Permute{0, 3, 1, 2} << to<DataType::QAsymmS8>({0.02f, 3});
      return pipeline.plan(c, Fusion::Always)->run(frame.view(), input.view());
    });

    Tensor codes(DataType::QAsymmS8, {300}, {{0.1f}, {0}});
    std::vector<float> ties(codes.size());
    for (std::size_t i = 0; i < ties.size(); ++i) ties[i] = (static_cast<float>(i % 100) + 0.5f) * 0.1f;
    require_same_in_every_mode(codes, [&](const Context& c) {
      Encoder encoder = *make_encoder(codes.view(), rounding::onnx, c);
      for (std::size_t i = 0; i < 100; ++i, ++encoder) encoder.set(ties[i]);
      return encoder.write(std::span(ties).subspan(100));
    });
  }

  TEST_CASE("single values") {
    using S8 = Codec<DataType::QAsymmS8>;
    const volatile float tenth = 0.1f;
    const volatile float tiny = 0x1p-140f;
    for (int mode = 0; mode < OtherMode::count; ++mode) {
      const OtherMode other(mode);
      CHECK_EQ(S8::encode(0.35f, {tenth}), 4);  // The quotient rounds up to a tie,
      CHECK_EQ(S8::encode(0.85f, {tenth}), 8);  // and this one down.
      CHECK_EQ(S8::encode(0x3p-140f, {tiny}), 3);
      CHECK_EQ(std::bit_cast<Bits>(S8::decode(3, {tenth})), 0x3e99'999a);
      CHECK_EQ(std::bit_cast<Bits>(S8::decode(-3, {tenth})), 0xbe99'999a);
      CHECK_EQ(std::bit_cast<Bits>(S8::decode(3, {tiny})), 3 << 9);
      CHECK_EQ(codes_where<DataType::QAsymmS8>(Is::Above, 0, {tiny}).lowest, 1);
      CHECK_EQ(std::bit_cast<Bits>(choose_quantization(0, 1, DataType::QAsymmU8)->scale), 0x3b80'8081);
    }
  }
}

}  // namespace qkern::test
