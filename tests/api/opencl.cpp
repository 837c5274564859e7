#include <qkern/opencl/device.hpp>

#include "pin.hpp"

namespace pin {

using namespace qkern;

void devices(const cl::CommandQueue& queue) {
  const opencl::Options options{.specialize_from = 1,
                                .trust_division = true,
                                .trust_denormals = true,
                                .build_options = "",
                                .most_work_items = 64};
  are<Result<opencl::Device>>(opencl::Device::create(), opencl::Device::create(options),
                              opencl::Device::create(queue, options));
}

void on_device(const opencl::Device& device, const Plan& plan, const AnyView& host, std::span<std::byte> workspace) {
  are<Result<Target>>(selected_target({.target = Target::OpenCl, .backend = &device}));
  are<std::string>(device.name());
  are<cl::CommandQueue>(device.queue());
  are<cl::Context>(device.context());
  const opencl::Counters done = device.counters();
  are<std::uint64_t>(done.programs_built, done.kernels_run, done.uploads, done.downloads, done.tests_passed,
                     done.tests_failed);

  const opencl::BufferView tensor{.buffer = {}, .info = plan.input(), .offset = 0};
  are<Status>(device.run(plan, tensor, tensor, workspace), device.run(plan, host, tensor, workspace),
              device.run(plan, tensor, host, workspace));
}

}  // namespace pin
