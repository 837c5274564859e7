// Plans on the device: fusion, copies, and the caller's own queue and buffers.
#include "plans.hpp"
#include "support/random_pipeline.hpp"

#include <thread>

namespace qkern::test {
namespace {

constexpr std::array channel_means = {123.675f, 116.28f, 103.53f};
constexpr std::array channel_stddevs = {58.395f, 57.12f, 57.375f};

Pipeline image_chain(Index height, Index width) {
  Pipeline pipeline({DataType::QAsymmU8, {1, height, width, 3}});
  pipeline << Standardize{3, channel_means, channel_stddevs} << Pad{.after = {0, 3, 1, 0}} << Permute{0, 3, 1, 2}
           << to<DataType::QAsymmS8>({0.0186585f, -14});
  return pipeline;
}

/// The kernels, uploads and downloads that `work()` takes.
template <class Work>
std::array<std::uint64_t, 3> cost_of(const Work& work, const opencl::Device& on = device()) {
  const opencl::Counters before = on.counters();
  work();
  const opencl::Counters after = on.counters();
  return {after.kernels_run - before.kernels_run, after.uploads - before.uploads, after.downloads - before.downloads};
}

bool costs(const std::array<std::uint64_t, 3>& cost, std::uint64_t kernels, std::uint64_t uploads,
           std::uint64_t downloads) {
  return cost == std::array{kernels, uploads, downloads};
}

/// Requires a plan between buffers, with any strides and offsets, to leave what it leaves in the host's memory.
void require_same_in_buffers(const Plan& plan, Random& random) {
  TensorInfo in = plan.input();
  TensorInfo out = plan.output();
  in.strides = random.strides(in.shape);
  out.strides = random.strides(out.shape);
  const std::size_t in_offset = 4 * static_cast<std::size_t>(random.below(5));
  const std::size_t out_offset = 4 * static_cast<std::size_t>(random.below(5));
  const Bytes x = random_bytes(in_offset + storage_bytes(in) + 1);
  Bytes y = random_bytes(out_offset + storage_bytes(out) + 1);
  Bytes workspace(plan.workspace_bytes());
  const opencl::BufferView result{buffer_of(y), out, out_offset};
  REQUIRE_EQ(message_of(device().run(plan, opencl::BufferView{buffer_of(x), in, in_offset}, result, workspace)), "");
  REQUIRE(
      plan.run(view(std::span(x).subspan(in_offset), in), view(std::span(y).subspan(out_offset), out), workspace).ok());
  INFO(plan);
  REQUIRE(contents_of(result.buffer) == y);
}

}  // namespace

TEST_SUITE("opencl_random") {
  TEST_CASE("a plan gives the bytes of its stages run one by one, in the host's memory or the device's") {
    for_trials(500, [](Random& random) {
      RandomPipeline pipeline(random);
      REQUIRE_EQ(pipeline.difference(backend_context), "");
      require_same_in_buffers(planned(pipeline.pipeline(), backend_context), random);
    });
  }
}

TEST_SUITE("opencl_specialized") {
  TEST_CASE("a chain's own program gives the bytes of the general one") {
    const opencl::Device general = device_with({.specialize_from = never});
    for_trials(200, [&](Random& random) {
      const RandomPipeline pipeline(random);
      const Plan plan = planned(pipeline.pipeline(), backend_context);
      const Bytes in = random_bytes(storage_bytes(plan.input()));
      INFO(plan);
      REQUIRE(output_of(plan, in) ==
              output_of(planned(pipeline.pipeline(), {Target::OpenCl, true, nullptr, &general}), in));
    });
  }
}

TEST_SUITE("opencl_plan") {
  TEST_CASE("the image chain is one kernel between two copies, and unfused it still copies twice") {
    const Pipeline pipeline = image_chain(37, 1400);
    const Plan fused = planned(pipeline, only());
    const Plan apart = planned(pipeline, only(), Fusion::Off);
    const Bytes in = random_bytes(storage_bytes(fused.input()));
    const Bytes expected = output_of(planned(pipeline, {.target = Target::Reference}), in);
    CHECK(costs(cost_of([&] { CHECK(output_of(fused, in) == expected); }), 1, 1, 1));
    CHECK(costs(cost_of([&] { CHECK(output_of(apart, in) == expected); }), 4, 1, 1));
    CHECK(passes_of(fused) == std::vector{1, 1, 1, 1});
    CHECK(passes_of(apart) == std::vector{1, 2, 3, 4});
    CHECK_EQ(apart.workspace_bytes(), 0);
  }

  TEST_CASE("a normalization takes in the elementwise stages on both sides") {
    const std::array scales = {0.01f, 0.02f, 0.03f};
    Pipeline pipeline({DataType::QAsymmS8, {5, 3, 70}, {0.5f, 3}});
    pipeline << Standardize{1, channel_means} << RmsNorm{} << to<DataType::QAsymmS8>(per_axis(1, scales))
             << LocalResponseNorm{} << to<DataType::Float16>() << Permute{2, 1, 0} << L2Norm{1};
    const Plan plan = planned(pipeline, only());
    CHECK(passes_of(plan) == std::vector{1, 1, 1, 2, 2, 3, 4});
    const Bytes in = random_bytes(storage_bytes(plan.input()));
    CHECK(output_of(plan, in) == output_of(planned(pipeline, only(), Fusion::Off), in));
  }

  TEST_CASE("a chain too long for one kernel goes on in another") {
    Pipeline pipeline({DataType::QAsymmU8, {2, 3}, {.scale = 1}});
    for (int i = 0; i < 30; ++i) {
      pipeline << Pad{{1, 0}, {0, 1}, PadMode::Constant, Fill::stored(i)} << to<DataType::QAsymmU8>({1.0f, i});
    }
    const Plan plan = planned(pipeline, only());
    CHECK_GT(plan.stages().back().pass, 1);
    CHECK(output_of(plan, random_bytes(6)) == output_of(planned(pipeline, {}), random_bytes(6)));
  }

  TEST_CASE("a plan copies where its target changes, and says why") {
    Pipeline pipeline({DataType::QAsymmU8, {4, 6}, {0.05f, 9}});
    pipeline << Permute{1, 0} << to<DataType::Float32>() << Softmax{} << to<DataType::Float16>() << Target::Reference
             << Permute{1, 0};
    const Plan plan = planned(pipeline, backend_context);
    CHECK_EQ((std::ostringstream() << plan).str(), R"(input                      QAsymmU8 [4, 6]
copy to the device
pass 1, fused: one kernel
  1   permute              QAsymmU8 [6, 4]                 opencl
  2   to                   Float32 [6, 4]                  opencl
copy from the device
pass 2
  3   softmax              Float32 [6, 4]                  reference, not opencl: it does not have this kernel
copy to the device
pass 3
  4   to                   Float16 [6, 4]                  opencl
copy from the device
pass 4
  5   permute              Float16 [4, 6]                  reference
workspace                  319 bytes
)");
    const Bytes in = random_bytes(24);
    CHECK(costs(cost_of([&] { CHECK(output_of(plan, in) == output_of(planned(pipeline, {}), in)); }), 2, 2, 2));
    CHECK_EQ(message_of(pipeline.plan(only()).status()),
             "stage 3, softmax: context: target opencl cannot run this, and falling back is not allowed: it does not "
             "have this kernel");

    Pipeline huge({DataType::QAsymmU8, {1 << 15, 1 << 15}});
    huge << Permute{1, 0};
    CHECK_EQ(std::string(planned(huge, backend_context).stages()[0].fallback_reason),
             "its tensors have under 2^30 elements");
  }

  TEST_CASE("data in the caller's context, queue and buffers stays there, and a plan outlives its device") {
    const cl::Context context(device().queue().getInfo<CL_QUEUE_DEVICE>());
    const cl::CommandQueue queue(context);
    const Pipeline pipeline = image_chain(5, 9);
    const Plan on_cpu = planned(pipeline, {});
    const Bytes pixels = random_bytes(storage_bytes(on_cpu.input()));
    const Bytes expected = output_of(on_cpu, pixels);

    const Plan survivor = [&] {
      const Result<opencl::Device> own = opencl::Device::create(queue);
      REQUIRE(own.ok());
      Plan plan = planned(pipeline, only(*own));
      const opencl::BufferView in{buffer_of(pixels, context), plan.input()};
      const auto expect = [&](const auto& from, std::uint64_t uploads) {
        const opencl::BufferView out{buffer_of(Bytes(expected.size()), context), plan.output()};
        CHECK(costs(cost_of([&] { CHECK(own->run(plan, from, out).ok()); }, *own), 1, uploads, 0));
        CHECK(contents_of(out.buffer, queue) == expected);
      };
      expect(in, 0);
      expect(view(pixels, plan.input()), 1);
      Bytes result(expected.size());
      CHECK(costs(cost_of([&] { CHECK(own->run(plan, in, view(result, plan.output())).ok()); }, *own), 1, 0, 1));
      CHECK(result == expected);
      CHECK_EQ(message_of(device().run(plan, in, view(result, plan.output()))), "run: the plan is for another device");
      return plan;
    }();
    CHECK(output_of(survivor, pixels) == expected);
  }

  TEST_CASE("a bad buffer is refused before any write") {
    Pipeline pipeline({DataType::Float32, {2, 3}});
    pipeline << Permute{1, 0};
    const Plan plan = planned(pipeline, only());
    const auto alignment = device().queue().getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8;
    const Bytes contents = random_bytes(alignment + 24);
    const cl::Buffer whole = buffer_of(contents);
    const opencl::BufferView in{whole, plan.input(), alignment};
    const auto refusal = [&](const opencl::BufferView& out) { return message_of(device().run(plan, in, out)); };
    const auto strided = [](const Dims& strides) { return TensorInfo{DataType::Float32, {3, 2}, {}, strides}; };
    const TensorInfo& info = plan.output();

    CHECK_EQ(refusal({{}, info}), "run: out: the buffer is null");
    CHECK_EQ(refusal({whole, plan.input()}), "run: out: shape must be [3, 2], but is [2, 3]");
    CHECK_EQ(refusal({whole, info, 2}), "run: out: offset 2 is not aligned to the 4 bytes of Float32");
    CHECK_EQ(refusal({whole, info, alignment - 4}), "run: in and out overlap");
    CHECK_EQ(refusal({whole, strided({1, 1})}), "run: out: strides [1, 1] make elements of shape [3, 2] overlap");
    CHECK_EQ(refusal({whole, strided({1 << 29, 1})}), "run: out: strides [536870912, 1] must span under 2^30 elements");
    CHECK_EQ(refusal({buffer_of(Bytes(24)), info, 4}),
             "run: out: the buffer holds 24 bytes, but the tensor spans 24 from offset 4");
    CHECK_EQ(refusal({cl::Buffer(device().context(), CL_MEM_READ_ONLY, 24), info}),
             "run: out: the buffer is CL_MEM_READ_ONLY");
    const cl::Context other(device().queue().getInfo<CL_QUEUE_DEVICE>());
    CHECK_EQ(refusal({buffer_of(Bytes(24), other), info}), "run: out: the buffer belongs to another OpenCL context");
    CHECK(contents_of(whole) == contents);
    CHECK_EQ(refusal({whole, info}), "");

    pipeline << Softmax{};
    const Plan mixed = planned(pipeline, backend_context);
    CHECK_EQ(message_of(device().run(mixed, in, opencl::BufferView{whole, info})),
             "run: in and out need a buffer each, since only one end of the plan runs on the device");
    CHECK(message_of(device().run(mixed, in, opencl::BufferView{buffer_of(Bytes(24)), info}))
              .starts_with("run: workspace has 0 bytes"));
  }

  TEST_CASE("a buffer is refused beside its own sub-buffer, and so are sub-buffers that overlap") {
    Pipeline pipeline({DataType::Float32, {2, 3}});
    pipeline << Permute{1, 0};
    const Plan plan = planned(pipeline, only());
    const std::size_t unit = device().queue().getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8;
    Bytes contents = random_bytes(3 * unit);
    cl::Buffer whole = buffer_of(contents);
    const auto part = [&](std::size_t first, std::size_t count) {
      const cl_buffer_region region{first * unit, count * unit};
      return whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    };
    const auto refusal = [&](const cl::Buffer& in, const cl::Buffer& out) {
      return message_of(
          device().run(plan, opencl::BufferView{in, plan.input()}, opencl::BufferView{out, plan.output()}));
    };
    // The tensors themselves share no byte in any of these.
    const std::string advice = "; use one buffer with two offsets, or sub-buffers that lie apart";
    CHECK_EQ(refusal(whole, part(1, 1)), "run: in and out are a buffer and its own sub-buffer" + advice);
    CHECK_EQ(refusal(part(1, 1), whole), "run: in and out are a buffer and its own sub-buffer" + advice);
    CHECK_EQ(refusal(part(0, 2), part(1, 2)), "run: in and out are sub-buffers that overlap" + advice);
    CHECK(contents_of(whole) == contents);

    const cl::Buffer first = part(0, 1);
    const cl::Buffer second = part(1, 1);
    CHECK_EQ(refusal(first, second), "");
    const Bytes transposed = output_of(planned(pipeline, {}), contents);
    std::copy(transposed.begin(), transposed.end(), contents.data() + unit);
    CHECK(contents_of(whole) == contents);
  }

  TEST_CASE("threads share a plan") {
    const Plan plan = planned(image_chain(9, 20), only(), Fusion::Off);
    const Plan on_cpu = planned(image_chain(9, 20), {});
    std::array<int, 3> agreed{};
    std::vector<std::thread> threads;
    for (std::size_t t = 0; t < agreed.size(); ++t) {
      const Bytes in(storage_bytes(plan.input()), static_cast<std::byte>(70 * t));
      threads.emplace_back([&, t, in, expected = output_of(on_cpu, in)] {
        Bytes out(expected.size());
        for (int i = 0; i < 20; ++i) {
          if (plan.run(view(in, plan.input()), view(out, plan.output())).ok() && out == expected) ++agreed[t];
        }
      });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(agreed == std::array{20, 20, 20});
  }
}

}  // namespace qkern::test
