// A queue, what its device can do, and how to allocate and build for it.
#pragma once

#include <qkern/opencl/bindings.hpp>
#include <qkern/opencl/generate.hpp>
#include <qkern/opencl/options.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// What a device lacks of the least that qkern needs, or null.
inline const char* shortcoming_of(const cl::Device& device) {
  const std::string version = device.getInfo<CL_DEVICE_VERSION>();
  if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")) return "OpenCL 1.2";
  if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE) return "a compiler";
  if (device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() == CL_FALSE || std::endian::native != std::endian::little) {
    return "little-endian memory on both sides";
  }
  constexpr cl_device_fp_config needed = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
  if ((device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & needed) != needed) return "rounding to nearest, or NaN";
  if (!device.getInfo<CL_DEVICE_PROFILE>().starts_with("FULL") &&
      device.getInfo<CL_DEVICE_EXTENSIONS>().find("cles_khr_int64") == std::string::npos) {
    return "64-bit integers";
  }
  return device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>() < 8192 ? "8 KB of local memory" : nullptr;
}

/// The first GPU that will do, or else the first other device that will, or else one that will not.
inline Result<cl::Device> default_device() {
  std::vector<cl::Platform> platforms;
  if (cl_uint count = 0; clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0) cl::Platform::get(&platforms);
  if (platforms.empty()) return failure({"there is no platform; install your GPU's OpenCL driver, or PoCL"});
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> found;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &found);
    devices.insert(devices.end(), found.begin(), found.end());
  }
  if (devices.empty()) return failure({"no platform has a device"});
  const auto rank = [](const cl::Device& device) {
    return std::pair(shortcoming_of(device) != nullptr, (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) == 0);
  };
  return *std::min_element(devices.begin(), devices.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });
}

/// A built program, whose kernel is `run`.
struct Program {
  cl::Program handle;
  uint group_size;              // Its kernel requires work groups of this size.
  std::size_t most_work_items;  // What the driver allows that kernel, which may be less than the device's limit.

  [[nodiscard]] bool can_launch() const { return group_size <= most_work_items; }
};

/// Threads may share it.
class Runtime {
 public:
  Runtime(const cl::CommandQueue& queue, cl::CommandQueue test_queue, opencl::Options options)
      : queue_(queue),
        test_queue_(std::move(test_queue)),
        context_(queue.getInfo<CL_QUEUE_CONTEXT>()),
        device_(queue.getInfo<CL_QUEUE_DEVICE>()),
        name_(device_.getInfo<CL_DEVICE_NAME>()),
        options_(std::move(options)) {
    const cl_device_fp_config floats = device_.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>();
    const auto most_items = std::min<std::size_t>({to_size(std::clamp<Index>(options_.most_work_items, 1, 128)),
                                                   device_.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                                   device_.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()[0]});
    abilities_ = {.divides_exactly = options_.trust_division && (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
                  .keeps_denormals = options_.trust_denormals && (floats & CL_FP_DENORM) != 0,
                  .group_size = static_cast<uint>(std::bit_floor(most_items)),
                  .has_large_local_memory = device_.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>() >= 32768,
                  .largest_allocation = device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()};
  }

  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }
  /// For known-answer tests, which must not wait for whatever the caller has enqueued.
  [[nodiscard]] const cl::CommandQueue& test_queue() const { return test_queue_; }
  [[nodiscard]] const cl::Context& context() const { return context_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Abilities& abilities() const { return abilities_; }

  [[nodiscard]] opencl::Counters counters() const {
    const std::scoped_lock lock(counters_mutex_);
    return counters_;
  }

  void count(std::uint64_t opencl::Counters::* counter) {
    const std::scoped_lock lock(counters_mutex_);
    ++(counters_.*counter);
  }

  /// Gives an empty `buffer` room for `bytes`. With `contents`, it holds a copy of them, which kernels may `access`.
  Status allocate(cl::Buffer& buffer, std::size_t bytes, const void* contents = nullptr,
                  cl_mem_flags access = CL_MEM_READ_ONLY) const {
    if (buffer() != nullptr) return {};
    const cl_mem_flags flags = contents != nullptr ? access | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
    cl_int error = CL_SUCCESS;
    buffer = cl::Buffer(context_, flags, std::max<std::size_t>(bytes, 1), const_cast<void*>(contents), &error);
    if (error == CL_SUCCESS) return {};
    return failure({"allocating ", bytes, " bytes failed with ", error_name(error), " (", error, ")"});
  }

  /// The parameters of `program_source`.
  Result<Program> build(Traversal traversal, const std::string& preamble, uint group_size) {
    const Result<cl::Program> program = build(program_source(traversal, preamble, abilities_, group_size));
    if (!program.ok()) return program.status();
    cl_int error = CL_SUCCESS;
    const cl::Kernel kernel(*program, "run", &error);
    if (error != CL_SUCCESS) return outcome_of("making a kernel", error);
    const std::size_t most_work_items = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_, &error);
    if (error != CL_SUCCESS) return outcome_of("asking for a kernel's limits", error);
    return Program{*program, group_size, most_work_items};
  }

  Result<cl::Program> build(const std::string& source) {
    cl_int error = CL_SUCCESS;
    const cl::Program program(context_, source, false, &error);
    if (error != CL_SUCCESS) return outcome_of("making a program", error);
    const std::string flags = std::string("-cl-std=CL1.2 ") +
                              (abilities_.divides_exactly ? "-cl-fp32-correctly-rounded-divide-sqrt " : "") +
                              (abilities_.keeps_denormals ? "" : "-cl-denorms-are-zero ") + options_.build_options;
    error = clBuildProgram(program(), 1, &device_(), flags.c_str(), nullptr, nullptr);
    if (error != CL_SUCCESS) {
      return failure({"building a program failed with ", error_name(error), ": ",
                      first_error(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)).c_str()});
    }
    count(&opencl::Counters::programs_built);
    return program;
  }

 private:
  /// A build log from its first error, if it marks any, to the end of that line.
  static std::string first_error(const std::string& log) {
    const std::size_t marked = log.find("error");
    const std::size_t start = marked == std::string::npos ? 0 : marked;
    return log.substr(start, log.find('\n', start) - start);
  }

  cl::CommandQueue queue_;
  cl::CommandQueue test_queue_;
  cl::Context context_;
  cl::Device device_;
  std::string name_;
  opencl::Options options_;
  Abilities abilities_;
  mutable std::mutex counters_mutex_;
  opencl::Counters counters_;
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
