// Launches and allocations stay within what the driver says that it allows.
#include "faulty_driver.hpp"
#include "plans.hpp"

namespace qkern::test {

TEST_SUITE("opencl_limits") {
  TEST_CASE("a kernel that allows fewer work items than its device gets no more") {
    const FaultyDriver driver({.kernel_work_items = 40});
    const opencl::Device narrow = device_with({.specialize_from = 3000});
    for (const Index rows : {9, 70}) {
      Pipeline pipeline({DataType::QAsymmU8, {rows, 150}, {.scale = 0.5f}});
      pipeline << to<DataType::Float32>();
      const Bytes in = random_bytes(static_cast<std::size_t>(rows * 150));
      CHECK(output_of(planned(pipeline, only(narrow)), in) == output_of(planned(pipeline, {}), in));
    }
    const std::vector<float> x(1024, 3.0f);
    std::vector<float> y(x.size());
    REQUIRE_EQ(
        message_of(l2_norm(view<DataType::Float32>(x, {1024}), view<DataType::Float32>(y, {1024}), {}, only(narrow))),
        "");
    CHECK(std::all_of(y.begin(), y.end(), [](float got) { return std::abs(32 * got - 1) <= 4e-6f; }));
    CHECK_EQ(narrow.counters().tests_failed, 0);
  }

  TEST_CASE("a specialized kernel that allows fewer work items than the general one gives way to it") {
    const opencl::Device fresh = device_with({.specialize_from = 1000, .most_work_items = 32});
    const auto pipeline_for = [](Index count) {
      return Pipeline({DataType::Float32, {count}}) << to<DataType::Float16>();
    };
    planned(pipeline_for(10), only(fresh));
    const std::uint64_t tested = fresh.counters().tests_passed;
    const Plan plan = [&] {
      const FaultyDriver driver({.kernel_work_items = 16});
      return planned(pipeline_for(1000), only(fresh));
    }();
    CHECK_EQ(fresh.counters().tests_passed, tested);
    const Bytes in = random_bytes(4000);
    CHECK(output_of(plan, in) == output_of(planned(pipeline_for(1000), {}), in));
  }

  TEST_CASE("what is larger than the largest allocation falls back, or is refused with the reason") {
    constexpr Index largest = 1 << 17;
    const FaultyDriver driver({.largest_allocation = largest});
    const opencl::Device tight = device_with({.specialize_from = never});
    const std::string reason = "a tensor is larger than its largest allocation";
    const std::vector<std::int8_t> codes(largest, 6);
    std::vector<float> reals(largest / 4 + 1);
    const auto call = [&](Index count, const Context& context) {
      return dequantize(view<DataType::QAsymmS8>(codes, {count}, {.scale = 0.5f}),
                        view<DataType::Float32>(reals, {count}), context);
    };
    CHECK(message_of(call(largest / 4 + 1, only(tight))).ends_with("falling back is not allowed: " + reason));
    CHECK_EQ(std::count(reals.begin(), reals.end(), 3.0f), 0);
    CHECK_EQ(message_of(call(largest / 4, only(tight))), "");
    CHECK_EQ(std::count(reals.begin(), reals.end(), 3.0f), largest / 4);
    CHECK_EQ(message_of(call(largest / 4 + 1, preferring(tight))), "");
    CHECK_EQ(std::count(reals.begin(), reals.end(), 3.0f), largest / 4 + 1);
    CHECK_EQ(tight.counters().kernels_run, 1);

    // Each channel takes twelve bytes of a kernel's tables where it is written, and eight where it is read.
    const std::vector<float> scales(largest / 8, 0.25f);
    const auto plan_for = [&](Index channels, int stages) {
      Pipeline pipeline({DataType::QAsymmS8, {channels}, {.scale = 1}});
      pipeline << to<DataType::QAsymmU8>(per_axis(0, std::span(scales).first(static_cast<std::size_t>(channels))));
      if (stages == 2) pipeline << to<DataType::Float32>();
      Plan plan = planned(pipeline, preferring(tight));
      const Bytes in = random_bytes(storage_bytes(plan.input()));
      CHECK(output_of(plan, in) == output_of(planned(pipeline, {}), in));
      return plan;
    };
    CHECK_EQ(std::string(plan_for(largest / 8, 1).stages()[0].fallback_reason),
             "the parameters or statistics are larger than its largest allocation");
    CHECK(passes_of(plan_for(largest / 32, 2)) == std::vector{1, 1});
    CHECK(passes_of(plan_for(largest / 16, 2)) == std::vector{1, 2});
    CHECK_EQ(tight.counters().kernels_run, 4);
  }

  TEST_CASE("a stage beyond the real device's largest allocation falls back") {
    const cl::Device hardware = device().queue().getInfo<CL_QUEUE_DEVICE>();
    const auto count = static_cast<Index>(hardware.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>() / 4 + 1);
    REQUIRE_MESSAGE(count <= detail::ocl::most_elements, "this needs a smaller device, as with POCL_MEMORY_LIMIT=1");
    Pipeline pipeline({DataType::QAsymmU8, {count}, {.scale = 1}});
    pipeline << to<DataType::Float32>();
    CHECK_EQ(std::string(planned(pipeline, backend_context).stages()[0].fallback_reason),
             "a tensor is larger than its largest allocation");
  }

  TEST_CASE("a failed allocation is reported, even where falling back is allowed") {
    Pipeline pipeline({DataType::QAsymmU8, {100}, {.scale = 1}});
    pipeline << Standardize{} << to<DataType::QAsymmU8>({.scale = 1});
    const Bytes in = random_bytes(100);
    CHECK(output_of(planned(pipeline, only(), Fusion::Off), in) == in);
    const FaultyDriver driver({.is_out_of_memory = true});
    const Status status = pipeline.plan(backend_context, Fusion::Off).status();
    CHECK_EQ(status.code(), StatusCode::Unavailable);
    CHECK(message_of(status).starts_with("stage 1, opencl: allocating 400 bytes failed"));
  }
}

}  // namespace qkern::test
