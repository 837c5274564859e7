// Times each workload's kernel apart from its transfers, beside a copy on the device that moves as many bytes.
#include <qkern/opencl/device.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using namespace qkern;
using enum DataType;

struct Workload {
  std::string name;
  double goal;  // On a GPU, as a share of the copy's speed. 0 means none.
  Pipeline pipeline;
};

std::vector<Workload> workloads() {
  constexpr double streams = 0.8;
  constexpr double transposes = 0.6;
  constexpr std::array mean = {123.675f, 116.28f, 103.53f};
  constexpr std::array stddev = {58.395f, 57.12f, 57.375f};
  const std::vector<float> scales(2048, 0.05f);
  const TensorInfo reals{Float32, {2048, 2048}};
  const TensorInfo codes{QAsymmS8, {2048, 2048}, {0.05f, 3}};
  const TensorInfo frame{QAsymmU8, {1, 1080, 1920, 3}};
  const Standardize imagenet{3, mean, stddev};
  return {
      {"quantize_s8", streams, Pipeline(reals) << to<QAsymmS8>({0.05f, 3})},
      {"quantize_s8_per_axis", streams, Pipeline(reals) << to<QSymmS8>(per_axis(0, scales))},
      {"dequantize_s8", streams, Pipeline(codes) << to<Float32>()},
      {"requantize_s8_u8", streams, Pipeline(codes) << to<QAsymmU8>({0.07f, 128})},
      {"cast_f16", streams, Pipeline(reals) << to<Float16>()},
      {"standardize_1080p", streams, Pipeline(frame) << imagenet},
      {"chain_1080p", streams,
       Pipeline(frame) << imagenet << Pad{.after = {0, 8, 0, 0}} << Permute{0, 3, 1, 2}
                       << to<QAsymmS8>({0.0187f, -14})},
      {"pad_f32", 0, Pipeline(reals) << Pad{{1, 1}, {1, 1}}},
      {"transpose_f32", transposes, Pipeline(reals) << Permute{1, 0}},
      {"transpose_s8", transposes, Pipeline(codes) << Permute{1, 0}},
      {"transpose_1080p", transposes, Pipeline(frame) << Permute{0, 3, 1, 2}},
      {"layer_norm", 0, Pipeline({Float32, {1024, 768}}) << LayerNorm{}},
      {"lrn", 0, Pipeline({Float32, {1, 96, 55, 55}}) << LocalResponseNorm{}},
  };
}

void require(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

void require(cl_int error) {
  if (error != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(error));
}

template <class T>
T value_of(const Result<T>& result) {
  require(result.status());
  return *result;
}

/// The default device, on a queue that records times.
opencl::Device profiling_device() {
  cl_int error = CL_SUCCESS;
  const cl::CommandQueue queue(value_of(opencl::Device::create()).context(), cl::QueueProperties::Profiling, &error);
  require(error);
  return value_of(opencl::Device::create(queue));
}

/// The least time of what `enqueue()` adds, in microseconds between two markers. A gate holds the queue until all
/// three are in it, so the time that the host takes to enqueue is not counted.
template <class Enqueue>
double microseconds(const opencl::Device& device, const Enqueue& enqueue) {
  using Clock = std::chrono::steady_clock;
  const cl::CommandQueue& queue = device.queue();
  const auto once = [&] {
    cl::UserEvent gate(device.context());
    const std::vector<cl::Event> waits = {gate};
    std::array<cl::Event, 2> marks;
    require(queue.enqueueMarkerWithWaitList(&waits, marks.data()));
    enqueue();
    require(queue.enqueueMarkerWithWaitList(nullptr, &marks[1]));
    require(gate.setStatus(CL_COMPLETE));
    require(queue.finish());
    const auto end_of = [](const cl::Event& mark) { return mark.getProfilingInfo<CL_PROFILING_COMMAND_END>(); };
    return static_cast<double>(end_of(marks[1]) - end_of(marks[0])) / 1000;
  };
  double best = once();  // In which a driver may still compile.
  const Clock::time_point stop = Clock::now() + std::chrono::milliseconds(50);
  for (int runs = 0; runs < 3 || Clock::now() < stop; ++runs) best = std::min(best, once());
  return best;
}

/// Floats from -8 to 8, or any codes.
std::vector<std::byte> input_for(const TensorInfo& info) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run times the same data.
  std::vector<std::byte> bytes(storage_bytes(info));
  for (std::size_t i = 0; i + 4 <= bytes.size(); i += 4) {
    const auto bits = static_cast<std::uint32_t>(random());
    const float real = static_cast<float>(bits) * 0x1p-28f - 8;
    std::memcpy(&bytes[i], info.type == Float32 ? static_cast<const void*>(&real) : &bits, 4);
  }
  return bytes;
}

void measure(const Workload& workload, const opencl::Device& device) {
  const Plan plan = value_of(workload.pipeline.plan({Target::OpenCl, false, nullptr, &device}));
  const cl::CommandQueue& queue = device.queue();
  const std::vector<std::byte> x = input_for(plan.input());
  std::vector<std::byte> y(storage_bytes(plan.output()));
  const std::size_t traffic = x.size() + y.size();
  const opencl::BufferView in{{device.context(), CL_MEM_READ_WRITE, std::max(x.size(), traffic / 2)}, plan.input()};
  const opencl::BufferView out{{device.context(), CL_MEM_READ_WRITE, std::max(y.size(), traffic / 2)}, plan.output()};

  const auto time = [&](const auto& call) { return microseconds(device, [&] { require(call()); }); };
  const double upload = time([&] { return queue.enqueueWriteBuffer(in.buffer, CL_FALSE, 0, x.size(), x.data()); });
  const double kernel = time([&] { return device.run(plan, in, out); });
  const double download = time([&] { return queue.enqueueReadBuffer(out.buffer, CL_FALSE, 0, y.size(), y.data()); });
  const double copy = time([&] { return queue.enqueueCopyBuffer(in.buffer, out.buffer, 0, 0, traffic / 2); });

  std::printf("%-22s %8.0f %8.0f %9.0f %8.0f %8.1f %12.3f", workload.name.c_str(), upload, kernel, download, copy,
              static_cast<double>(traffic) / kernel / 1000, copy / kernel);
  workload.goal > 0 ? std::printf(" %9.1f\n", workload.goal) : std::printf("\n");
}

}  // namespace

int main(int argc, char** argv) {
  try {
    std::vector<Workload> chosen = workloads();
    std::erase_if(chosen, [&](const Workload& one) { return argc > 1 && one.name.find(argv[1]) == std::string::npos; });
    if (argc > 2 || chosen.empty()) throw std::runtime_error("give no argument, or a part of a workload's name");

    const opencl::Device device = profiling_device();
    std::printf("On %s. Times are in microseconds.\n", device.name().c_str());
    std::printf("%-22s %8s %8s %9s %8s %8s %12s %9s\n", "", "upload", "kernel", "download", "copy", "GB/s",
                "copy/kernel", "GPU goal");
    for (const Workload& workload : chosen) measure(workload, device);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
