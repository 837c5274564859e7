// A device whose compiler makes wrong code is caught, and gives no wrong bytes.
#include "faulty_driver.hpp"
#include "plans.hpp"

#include <cfenv>
#include <thread>

namespace qkern::test {
namespace {

const std::string failed_test = "it failed the known-answer test of ";

/// Text that only one sort of program holds.
constexpr const char* in_specialized_programs = "constant Form form";
constexpr const char* in_transposing_programs = "local uint* tile";
constexpr const char* in_layer_norm_programs = "local float2 partials";

/// Takes the wrong branch on the sign of a shift.
Faults misjudged_shifts(const char* only_beside = "") { return {"|| shift >= 0", "|| shift < 0", only_beside}; }

const TensorInfo signed_codes{DataType::QAsymmS8, {16, 32}, {.scale = 0.1f, .zero_point = 3}};
const TensorInfo real_values{DataType::Float32, {16, 32}};
constexpr To rescaled = to<DataType::QAsymmU8>({.scale = 0.4f, .zero_point = 100}, rounding::tflite_reference);

template <class... Stages>
Pipeline pipeline_of(const TensorInfo& in, const Stages&... stages) {
  Pipeline pipeline(in);
  (pipeline << ... << stages);
  return pipeline;
}

void check_reference_bytes(const Pipeline& pipeline, const Plan& plan) {
  const Bytes in = random_bytes(storage_bytes(plan.input()));
  CHECK(output_of(plan, in) == output_of(planned(pipeline, {.target = Target::Reference}), in));
}

/// Checks that a pipeline of one stage falls back because of the faults, and for this reason.
void check_caught(const Faults& faults, const Pipeline& pipeline, const std::string& what) {
  INFO(faults.wrong_code);
  CHECK_EQ(planned(pipeline, only()).stages()[0].target, Target::OpenCl);
  const FaultyDriver driver(faults);
  const opencl::Device wrong = device_with({});
  const Plan plan = planned(pipeline, preferring(wrong));
  CHECK_EQ(std::string(plan.stages()[0].fallback_reason), failed_test + what);
  check_reference_bytes(pipeline, plan);
  CHECK_EQ(wrong.counters().kernels_run, 0);
}

}  // namespace

TEST_SUITE("opencl_known_answers") {
  TEST_CASE("wrong work falls back or is refused, is tested once, and leaves other work on the device") {
    const FaultyDriver driver(misjudged_shifts());
    const opencl::Device wrong = device_with({});
    const std::string reason = failed_test + "fixed-point requantize";
    const Pipeline pipeline = pipeline_of(signed_codes, rescaled);
    const Plan plan = planned(pipeline, {.target = Target::Reference});
    const Bytes in = random_bytes(storage_bytes(signed_codes));
    const Bytes expected = output_of(plan, in);
    const Bytes unwritten(expected.size());
    const auto call = [&](Bytes& out, const Context& context) {
      return requantize(view(in, signed_codes), view(out, plan.output()), rounding::tflite_reference, context);
    };

    std::array<Bytes, 3> outs = {unwritten, unwritten, unwritten};
    std::vector<std::thread> threads;
    for (Bytes& out : outs) {
      threads.emplace_back([&] {
        if (!call(out, preferring(wrong)).ok()) out.clear();
      });
    }
    for (std::thread& thread : threads) thread.join();
    for (const Bytes& out : outs) CHECK(out == expected);

    Bytes out = unwritten;
    const Status refused = call(out, only(wrong));
    CHECK_EQ(refused.code(), StatusCode::Unavailable);
    CHECK(message_of(refused).ends_with("falling back is not allowed: " + reason));
    CHECK(out == unwritten);
    CHECK(message_of(pipeline.plan(only(wrong)).status()).ends_with(reason));

    const Plan fallen = planned(pipeline, preferring(wrong));
    const opencl::BufferView from{buffer_of(in, wrong.context()), plan.input()};
    const opencl::BufferView to{buffer_of(unwritten, wrong.context()), plan.output()};
    CHECK_EQ(message_of(wrong.run(fallen, from, view(out, plan.output()))),
             "run: in is on the device, which cannot run the stage to: " + reason);
    CHECK_EQ(message_of(wrong.run(fallen, view(in, plan.input()), to)),
             "run: out is on the device, which cannot run the stage to: " + reason);
    CHECK(out == unwritten);
    CHECK(contents_of(to.buffer, wrong.queue()) == unwritten);
    CHECK_EQ(wrong.counters().tests_failed, 1);
    CHECK_EQ(wrong.counters().kernels_run, 0);

    const Pipeline mixed = pipeline_of(signed_codes, rescaled, qkern::to<DataType::Float32>());
    check_reference_bytes(mixed, planned(mixed, preferring(wrong)));
    CHECK_EQ(wrong.counters().kernels_run, 1);
  }

  TEST_CASE("a wrong specialized program gives way to the general one") {
    const FaultyDriver driver(misjudged_shifts(in_specialized_programs));
    const opencl::Device wrong = device_with({.specialize_from = 0});
    const Pipeline pipeline = pipeline_of(signed_codes, rescaled);
    for (int i = 0; i < 2; ++i) check_reference_bytes(pipeline, planned(pipeline, only(wrong)));
    CHECK_EQ(wrong.counters().tests_failed, 1);
    CHECK_EQ(wrong.counters().kernels_run, 2);
  }

  TEST_CASE("a test neither waits for the caller's queue nor takes on the caller's rounding mode") {
    const opencl::Device fresh = device_with({});
    cl::UserEvent later(fresh.context());
    const std::vector<cl::Event> awaited = {later};
    REQUIRE_EQ(fresh.queue().enqueueBarrierWithWaitList(&awaited), CL_SUCCESS);
    const Pipeline pipeline = pipeline_of(real_values, to<DataType::QAsymmS8>({.scale = 0.3f}, rounding::pytorch));
    REQUIRE_EQ(std::fesetround(FE_UPWARD), 0);
    const Result<Plan> plan = pipeline.plan(only(fresh));
    CHECK_EQ(std::fegetround(), FE_UPWARD);
    std::fesetround(FE_TONEAREST);
    REQUIRE_EQ(later.setStatus(CL_COMPLETE), CL_SUCCESS);
    REQUIRE_EQ(message_of(plan.status()), "");
    check_reference_bytes(pipeline, *plan);
  }

  TEST_CASE("a group too long for the device's loops falls back") {
    constexpr Index length = 70000;  // Strided, so that only four work items share each group.
    const TensorInfo info{DataType::Float32, {length, 17}};
    const std::vector<float> x(17 * length, 3.0f);
    std::vector<float> y(x.size());
    REQUIRE_EQ(message_of(l2_norm(view(x, info), view(y, info), {0}, backend_context)), "");
    const double want = 1 / std::sqrt(double{length});
    CHECK(std::all_of(y.begin(), y.end(), [&](float got) { return std::abs(double{got} - want) <= 4e-6 * want; }));
  }
}

TEST_SUITE("opencl_rusticl") {
  TEST_CASE("correct code that the driver may compile wrongly gives no wrong bytes") {
    const FaultyDriver driver({"ulong magnitude, int exponent", "ulong magnitude, long exponent"});
    const opencl::Device exposed = device_with({});
    const Pipeline pipeline = pipeline_of(signed_codes, rescaled);
    check_reference_bytes(pipeline, planned(pipeline, preferring(exposed)));
    CHECK_EQ(exposed.counters().tests_failed + exposed.counters().kernels_run, 1);
  }
}

// Each fault needs a program of its own, so one driver runs these.
TEST_SUITE("opencl_faults") {
  TEST_CASE("each kind of work has a test that catches a small fault") {
    const std::array stddev = {3.0f};
    const TensorInfo halves{DataType::Float16, {16, 32}};
    const Pipeline quantizing = pipeline_of(real_values, to<DataType::QAsymmS8>({.scale = 0.3f}));
    const std::string reading = "reading the input's type";
    const std::string writing = "writing the output's type";
    const char* flushing = "INLINE float multiply(float a, float b) { if (magnitude_of(b) < LEAST_NORMAL) b = 0.0f;";

    check_caught({"INLINE float multiply(float a, float b) {", flushing},
                 pipeline_of(signed_codes, to<DataType::Float32>()), reading);
    check_caught({"code > 0x7c00 ? QUIET : 0", "0"}, pipeline_of(halves, to<DataType::Float32>()), reading);
    check_caught({"divide(rounded_to(how.scale_family, x), factor)", "multiply(x, divide(1.0f, factor))"}, quantizing,
                 writing);
    check_caught({"is_nan(steps) ? 0 :", ""}, quantizing, writing);
    check_caught({"- 1 + ((bits >> shift) & 1)", ""}, pipeline_of(real_values, to<DataType::BFloat16>()), writing);
    check_caught({"divide(subtract(x, as_float(words[0])), as_float(words[1]))",
                  "multiply(subtract(x, as_float(words[0])), divide(1.0f, as_float(words[1])))"},
                 pipeline_of(real_values, Standardize{.stddev = stddev}), "standardize");
    check_caught({"negative && how.rule == TwiceUp", "false"}, pipeline_of(signed_codes, rescaled),
                 "fixed-point requantize");
    check_caught({"rest < 0 ? rest + period : rest", "abs(rest)"}, pipeline_of(signed_codes, Pad{.after = {1, 1}}),
                 "pad and crop");
    check_caught({"= words[trace.notes[s]]", "= trace.notes[s]"}, pipeline_of(signed_codes, SelectChannels{1, 0}),
                 "select_channels");
    check_caught({"corner.along[RANK - 1] *= tiling.columns.value;", ""}, pipeline_of(signed_codes, Permute{1, 0}),
                 "permute");
  }

  TEST_CASE("a normalization that is beyond its bound is caught") {
    const auto reason_with = [](const Faults& faults, const auto& norm) {
      const FaultyDriver driver(faults);
      const opencl::Device wrong = device_with({});
      return std::string(planned(pipeline_of(real_values, norm), preferring(wrong)).stages()[0].fallback_reason);
    };
    const Faults loose_roots{"0.0f : rsqrt(", "0.0f : 1.00001f * rsqrt("};
    CHECK_EQ(reason_with(loose_roots, LayerNorm{}), failed_test + "layer_norm");
    CHECK_EQ(reason_with(loose_roots, RmsNorm{}), failed_test + "rms_norm");
    CHECK_EQ(reason_with(loose_roots, L2Norm{}), failed_test + "l2_norm");
    CHECK_EQ(reason_with({"* exp2(", "* 1.00001f * exp2("}, LocalResponseNorm{}), failed_test + "local_response_norm");
  }

  TEST_CASE("a device that ends long loops early gets no long groups") {
    const FaultyDriver driver({"done < wanted", "done < min(wanted, 20000u)"});
    const opencl::Device wrong = device_with({.specialize_from = never, .most_work_items = 32});
    const auto reason_for = [&](Index length) {
      const Pipeline pipeline = pipeline_of({DataType::Float32, {1, length}}, RmsNorm{});
      return std::string(planned(pipeline, preferring(wrong)).stages()[0].fallback_reason);
    };
    CHECK_EQ(reason_for(12500), "");
    CHECK_EQ(reason_for(25000), failed_test + "loops as long as this needs");
  }

  TEST_CASE("work that is wrong only in another program is not fused into it") {
    for (const char* program : {in_transposing_programs, in_layer_norm_programs}) {
      Pipeline pipeline = pipeline_of(signed_codes, rescaled);
      program == in_transposing_programs ? pipeline << Permute{1, 0} : pipeline << RmsNorm{};
      const Plan fused = planned(pipeline, only());
      CHECK(passes_of(fused) == std::vector{1, 1});
      const FaultyDriver driver(misjudged_shifts(program));
      const opencl::Device wrong = device_with({});
      const Plan plan = planned(pipeline, only(wrong));
      CHECK(passes_of(plan) == std::vector{1, 2});
      const Bytes in = random_bytes(storage_bytes(signed_codes));
      CHECK(output_of(plan, in) == output_of(fused, in));
    }
  }

  TEST_CASE("strides that need a wrong program are refused before any write") {
    const FaultyDriver driver(misjudged_shifts(in_transposing_programs));
    const opencl::Device wrong = device_with({});
    const Plan plan = planned(pipeline_of(signed_codes, rescaled), only(wrong));
    const Bytes contents = random_bytes(storage_bytes(signed_codes));
    opencl::BufferView in{buffer_of(contents, wrong.context()), signed_codes};
    in.info.strides = {1, 16};
    const opencl::BufferView out{buffer_of(contents, wrong.context()), plan.output()};
    CHECK(message_of(wrong.run(plan, in, out)).ends_with(failed_test + "fixed-point requantize"));
    CHECK(contents_of(out.buffer, wrong.queue()) == contents);
  }
}

}  // namespace qkern::test
