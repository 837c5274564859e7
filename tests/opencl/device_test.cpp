// What runs on the device, what falls back, and how failures are reported.
#include "devices.hpp"

#include <thread>

namespace qkern::test {
namespace {

/// Requires one kernel on the device, and the reference's bytes.
template <class Kernel>
void require_on_device(const opencl::Device& chosen, Tensor& out, const Kernel& kernel) {
  REQUIRE_EQ(message_of(kernel(Context{.target = Target::Reference})), "");
  std::vector<Bits> expected(out.size());
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = out.bits(i);
  out.clear();
  const std::uint64_t before = chosen.counters().kernels_run;
  REQUIRE_EQ(message_of(kernel(only(chosen))), "");
  REQUIRE_EQ(chosen.counters().kernels_run, before + 1);
  REQUIRE_EQ(out.difference(expected), "");
}

/// Any bits, but often near or among the denormals, and often with a short significand, which makes ties.
Bits hard_bits(Random& random) {
  const Bits exponent_mask = random.one_in(2) ? 0x8fff'ffff : random.one_in(2) ? 0x807f'ffff : 0xffff'ffff;
  return random.bits() & exponent_mask & ~Bits{0} << (random.one_in(2) ? random.below(23) : 0);
}

std::vector<float> hard_floats(Random& random, Index count, bool positive) {
  std::vector<float> values;
  while (std::ssize(values) < count) {
    const auto value = std::bit_cast<float>(hard_bits(random));
    if (std::isfinite(value) && (!positive || value > 0)) values.push_back(value);
  }
  return values;
}

struct SmallCall {
  std::array<float, 4> x = {1, 2, 3, 4};
  std::array<std::int8_t, 4> codes = {9, 9, 9, 9};

  Status quantize_with(const Context& context) {
    return quantize(view<DataType::Float32>(x, {4}), view<DataType::QAsymmS8>(codes, {4}, {.scale = 1}), context);
  }
  [[nodiscard]] bool is_unwritten() const { return codes == std::array<std::int8_t, 4>{9, 9, 9, 9}; }
};

}  // namespace

TEST_SUITE("opencl_exact") {
  TEST_CASE("differences, quotients and products are IEEE's, among denormals too") {
    for_trials(12, [](Random& random) {
      const Shape shape{64, 200};
      const std::vector<float> mean = hard_floats(random, random.one_in(2) ? 0 : shape[0], false);
      const std::vector<float> scales = hard_floats(random, shape[0], true);
      Tensor reals(DataType::Float32, shape);
      Tensor codes(DataType::Signed32, shape, {scales, {}, 0});
      Tensor out(DataType::Float32, shape);
      for (std::size_t i = 0; i < reals.size(); ++i) {
        reals.set_bits(i, hard_bits(random));
        codes.set_bits(i, random.bits() >> random.below(32));
      }
      const Standardize by{0, mean, scales};
      require_on_device(device(), out, [&](const Context& c) { return standardize(reals.view(), out.view(), by, c); });
      require_on_device(device(), out, [&](const Context& c) { return dequantize(codes.view(), out.view(), c); });
      require_on_device(device(), codes,
                        [&](const Context& c) { return quantize(reals.view(), codes.view(), rounding::pytorch, c); });
    });
  }

  TEST_CASE("every type that is not packed runs on the device, in every kernel") {
    Random random(1);
    const Shape shape{2, 5, 3, 4};
    for (const Spec& spec : specs) {
      if (spec.bits < 8) continue;
      INFO(std::string(spec.name));
      Tensor in = random.tensor(spec.type, shape, {});
      Tensor out = random.tensor(spec.type, shape, random.parameters(spec.type, shape, 8));
      Tensor moved = random.tensor(spec.type, {2, 5, 4, 3}, {});
      random.fill_with_bits(in);
      const AnyView x = in.view();
      const AnyView y = out.view();
      require_on_device(device(), out, [&](const Context& c) { return standardize(x, y, {}, c); });
      require_on_device(device(), out, [&](const Context& c) {
        return spec.quantized() ? requantize(x, y, rounding::tflite_reference, c) : cast(x, y, c);
      });
      require_on_device(device(), moved, [&](const Context& c) { return permute(x, moved.view(), {0, 1, 3, 2}, c); });
      require_on_device(device(), moved,
                        [&](const Context& c) { return pad(x, moved.view(), {.after = {0, 0, 1, -1}}, c); });
      Tensor blocked = random.tensor(spec.type, shape,
                                     spec.takes_scale() ? Parameters{random.floats(72, 1, 9), {}, 1, 2} : Parameters{});
      require_on_device(device(), blocked, [&](const Context& c) { return standardize(x, blocked.view(), {}, c); });
      Tensor cut = random.tensor(spec.type, {2, 4, 2, 4}, {});
      require_on_device(device(), cut, [&](const Context& c) { return crop(x, cut.view(), {1, 1, 2, 4}, c); });
      require_on_device(device(), out = random.tensor(spec.type, shape, {}),
                        [&](const Context& c) { return select_channels(x, out.view(), {2, 0, 0, 3}, c); });

      const std::uint64_t before = device().counters().kernels_run;
      CHECK(layer_norm(x, out.view(), {}, only()).ok());
      CHECK(rms_norm(x, out.view(), {}, only()).ok());
      CHECK(l2_norm(x, out.view(), {}, only()).ok());
      using enum LocalResponseNorm::Region;
      for (const auto region : {CrossMap, InMap1D, InMap2D}) {
        CHECK(local_response_norm(x, out.view(), {.region = region}, only()).ok());
      }
      CHECK_EQ(device().counters().kernels_run, before + 6);
    }
  }

  TEST_CASE("normalizations take denormals at their value") {
    const std::array x = {3e-42f, -4e-42f};
    const double length = std::hypot(double{x[0]}, double{x[1]});
    std::array<float, 2> y{};
    const auto in = view<DataType::Float32>(x, {1, 2});
    const auto out = view<DataType::Float32>(y, {1, 2});
    REQUIRE(l2_norm(in, out, {}, only()).ok());
    CHECK_LT(std::abs(y[0] - x[0] / length), 2e-6);
    REQUIRE(local_response_norm(in, out, LocalResponseNorm::armnn(3, 1, 0.5f, 0), only()).ok());
    CHECK_LT(std::abs(y[1] - x[1] / length), 2e-6);
    REQUIRE(layer_norm(in, out, {.epsilon = 0, .gamma = x}, only()).ok());
    CHECK_EQ(y[1], -x[1]);
  }
}

// These ask of the driver what OpenCL leaves optional, and PoCL has.
TEST_SUITE("opencl_pocl") {
  TEST_CASE("the limited device does flush denormals and miss quotients") {
    const opencl::Options options = limited_options();
    const cl::Program program(device().context(), R"(kernel void probe(global float* x) {
      x[0] = x[0] * x[2];
      x[1] = QUOTIENT(x[1], x[2]);
    })");
    REQUIRE_EQ(program.build(("-cl-denorms-are-zero " + options.build_options).c_str()), CL_SUCCESS);
    std::array x = {1e-40f, 1.0f, 4.0f};
    const cl::Buffer buffer(device().context(), CL_MEM_COPY_HOST_PTR, sizeof x, x.data());
    cl::Kernel probe(program, "probe");
    probe.setArg(0, buffer);
    REQUIRE_EQ(device().queue().enqueueNDRangeKernel(probe, cl::NullRange, 1), CL_SUCCESS);
    REQUIRE_EQ(device().queue().enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof x, x.data()), CL_SUCCESS);
    CHECK_EQ(x[0], 0.0f);
    CHECK_NE(x[1], 0.25f);
  }

  TEST_CASE("a queue that is out of order is refused") {
    const cl::CommandQueue unordered(device().context(), cl::QueueProperties::OutOfOrder);
    REQUIRE(unordered() != nullptr);
    CHECK_EQ(message_of(opencl::Device::create(unordered).status()),
             "opencl: the queue must run its commands in order");
  }
}

TEST_SUITE("opencl_device") {
  TEST_CASE("what the device lacks falls back, or is refused with the reason") {
    const std::array x = {1.0f, 2.0f, 3.0f, 4.0f};
    const std::array scales = {1.0f, 1.0f};
    std::array<float, 4> y{};
    std::array<std::uint8_t, 4> codes{};
    const auto in = view<DataType::Float32>(x, {4});
    const auto expect = [&](const std::string& kernel, const std::string& reason, const auto& call) {
      y = {};
      codes = {};
      const Status refused = call(only());
      CHECK_EQ(refused.code(), StatusCode::Unavailable);
      CHECK_EQ(message_of(refused),
               kernel + ": context: target opencl cannot run this, and falling back is not allowed: " + reason);
      CHECK_EQ(y[0] + codes[0], 0);
      CHECK(call(backend_context).ok());
      CHECK_GT(y[0] + codes[0], 0);
    };
    const auto out = view<DataType::Float32>(y, {4});
    expect("softmax", "it does not have this kernel", [&](const Context& c) { return softmax(in, out, {}, c); });
    expect("l1_norm", "it does not have this kernel", [&](const Context& c) { return l1_norm(in, out, {}, c); });
    expect("quantize", "it has no 4-bit or 2-bit types",
           [&](const Context& c) { return quantize(in, view<DataType::QAsymmU4>(codes, {4}, {.scale = 1}), c); });
    expect("requantize", "its fixed-point parameters follow one axis at most", [&](const Context& c) {
      const std::array<std::uint8_t, 4> ones = {1, 1, 1, 1};
      return requantize(view<DataType::QAsymmU8>(ones, {2, 2}, per_axis(0, scales)),
                        view<DataType::QAsymmU8>(codes, {2, 2}, per_axis(1, scales)), rounding::tflite_reference, c);
    });
    expect("cast", "the context has no back end",
           [&](const Context& c) { return cast(in, out, {Target::OpenCl, c.allow_fallback}); });
    CHECK_EQ(*selected_target(only()), Target::OpenCl);
    CHECK_NE(*selected_target({.backend = &device()}), Target::OpenCl);
  }

  TEST_CASE("a failed build is reported, even where falling back is allowed") {
    const opencl::Device broken = device_with({.build_options = "-DQUOTIENT=missing_function"});
    const Context context{.target = Target::OpenCl, .backend = &broken};
    SmallCall call;
    const Status status = call.quantize_with(context);
    CHECK_EQ(status.code(), StatusCode::Unavailable);
    CHECK(message_of(status).starts_with("quantize: opencl: building a program failed with CL_BUILD_PROGRAM_FAILURE"));
    CHECK_NE(message_of(status).find("missing_function"), std::string::npos);
    CHECK(call.is_unwritten());

    Pipeline pipeline({DataType::Float32, {4}});
    pipeline << Softmax{} << to<DataType::QAsymmS8>({.scale = 1});
    CHECK(message_of(pipeline.plan(context).status()).starts_with("stage 2, opencl: building a program failed"));
  }

  TEST_CASE("a null queue is refused") {
    CHECK_EQ(message_of(opencl::Device::create(cl::CommandQueue()).status()), "opencl: the queue is null");
  }

  TEST_CASE("a program serves every shape and scale, and threads share it") {
    const opencl::Device fresh = device_with({.specialize_from = 0, .most_work_items = 32});
    std::array<bool, 3> agree{};
    std::vector<std::thread> threads;
    for (std::size_t t = 0; t < agree.size(); ++t) {
      threads.emplace_back([&, t] {
        const std::vector<float> x(400 * (t + 1), 60.0f);
        std::vector<std::int8_t> codes(x.size());
        const auto out = view<DataType::QAsymmS8>(codes, {t + 1, 400}, {static_cast<float>(t + 1), 1});
        agree[t] = quantize(view<DataType::Float32>(x, {t + 1, 400}), out, only(fresh)).ok() &&
                   codes == std::vector(x.size(), static_cast<std::int8_t>(60 / (t + 1) + 1));
      });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(agree == std::array{true, true, true});
    CHECK_EQ(fresh.counters().programs_built, 2);  // The specialized one, and the general one that it is held to.
    CHECK_EQ(fresh.counters().tests_passed, 2);
    CHECK_EQ(fresh.counters().kernels_run, 3);
  }
}

}  // namespace qkern::test
