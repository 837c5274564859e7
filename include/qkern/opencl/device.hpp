// The OpenCL target. Link qkern::opencl, and see docs/opencl.md.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/opencl/buffer_view.hpp>
#include <qkern/opencl/options.hpp>
#include <qkern/opencl/plan_runner.hpp>
#include <qkern/pipeline.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>

namespace qkern::opencl::inline QKERN_ISA {

/// The back end of `Target::OpenCl`: a queue, and the programs built for it. Lend it as `Context::backend`.
/// It takes a kind of work only after it has passed a known-answer test of it, which runs on first use.
/// Threads may share it. Its copies, and the plans made with it, share the queue and the programs and keep them alive.
class Device final : public Backend {
 public:
  /// On the first GPU, or else on any device, with a context and a queue of its own.
  static Result<Device> create(const Options& options = {}) noexcept {
    return detail::ocl::without_exceptions([&]() -> Result<Device> {
      const Result<cl::Device> device = detail::ocl::default_device();
      if (!device.ok()) return device.status();
      cl_int error = CL_SUCCESS;
      const cl::Context context(*device, nullptr, nullptr, nullptr, &error);
      if (error != CL_SUCCESS) return detail::ocl::outcome_of("making a context", error);
      const cl::CommandQueue queue(context, *device, cl::QueueProperties::None, &error);
      if (error != CL_SUCCESS) return detail::ocl::outcome_of("making a queue", error);
      return create(queue, options);
    });
  }

  /// On your own in-order queue, and so in its context. `cl::CommandQueue(handle, true)` wraps a `cl_command_queue`.
  static Result<Device> create(const cl::CommandQueue& queue, const Options& options = {}) noexcept {
    return detail::ocl::without_exceptions([&]() -> Result<Device> {
      if (queue() == nullptr) return Status(StatusCode::InvalidArgument, "opencl: the queue is null");
      if ((queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
        return Status(StatusCode::InvalidArgument, "opencl: the queue must run its commands in order");
      }
      const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
      if (const char* shortcoming = detail::ocl::shortcoming_of(device)) {
        return detail::ocl::failure({device.getInfo<CL_DEVICE_NAME>().c_str(), " lacks ", shortcoming});
      }
      cl_int error = CL_SUCCESS;
      const cl::CommandQueue test_queue(queue.getInfo<CL_QUEUE_CONTEXT>(), device, cl::QueueProperties::None, &error);
      if (error != CL_SUCCESS) return detail::ocl::outcome_of("making a queue", error);
      return Device(std::make_shared<detail::ocl::Gatekeeper>(queue, test_queue, options));
    });
  }

  /// What the driver calls the device.
  [[nodiscard]] const std::string& name() const noexcept { return gatekeeper_->runtime().name(); }
  /// Where qkern's commands go, apart from those of its known-answer tests.
  [[nodiscard]] const cl::CommandQueue& queue() const noexcept { return gatekeeper_->runtime().queue(); }
  /// The queue's OpenCL context, in which to make buffers.
  [[nodiscard]] const cl::Context& context() const noexcept { return gatekeeper_->runtime().context(); }
  /// What it has done so far.
  [[nodiscard]] Counters counters() const noexcept { return gatekeeper_->runtime().counters(); }

  /// `Plan::run` between buffers on this device. Stages on the device are only enqueued, after what the queue already
  /// holds: `out` is ready for later commands, or after `queue().finish()`.
  Status run(const Plan& plan, const BufferView& in, const BufferView& out,
             std::span<std::byte> workspace = {}) const noexcept {
    return run_plan(plan, in, out, workspace);
  }

  /// The same from the host's memory, which has been read when this returns.
  Status run(const Plan& plan, const AnyConstView& in, const BufferView& out,
             std::span<std::byte> workspace = {}) const noexcept {
    return run_plan(plan, in, out, workspace);
  }

  /// The same to the host's memory, which has been written when this returns.
  Status run(const Plan& plan, const BufferView& in, const AnyView& out,
             std::span<std::byte> workspace = {}) const noexcept {
    return run_plan(plan, in, out, workspace);
  }

 private:
  explicit Device(std::shared_ptr<detail::ocl::Gatekeeper> gatekeeper) : gatekeeper_(std::move(gatekeeper)) {}

  Status run_plan(const Plan& plan, const auto& in, const auto& out, std::span<std::byte> workspace) const noexcept {
    return detail::ocl::without_exceptions(
        [&] { return detail::ocl::PlanRunner(gatekeeper_->runtime(), plan, in, out).run(workspace); });
  }

  [[nodiscard]] const char* obstacle(const detail_abi::Operation& operation) const noexcept override {
    const detail::ocl::Obstacle found =
        detail::ocl::without_exceptions([&] { return gatekeeper_->obstacle({&operation, 1}); });
    // An error is no reason to fall back. Preparing the operation tests it again, and reports the error.
    return found.ok() ? *found : nullptr;
  }

  Status run(const detail_abi::Operation& operation, const std::byte* in, std::byte* out) const noexcept override {
    return detail::ocl::without_exceptions([&] {
      detail::ocl::Sequence sequence(gatekeeper_);
      if (const Status status = sequence.prepare({&operation, 1}, false); !status.ok()) return status;
      in -= detail::first_offset(*operation.in) * detail::facts_for(operation.in->type).bytes;
      return sequence.run({{in, storage_bytes(*operation.in)}, *operation.in},
                          {{out, storage_bytes(*operation.out)}, *operation.out});
    });
  }

  Status prepare(detail_abi::Section& section, detail_abi::PlanMemory& memory) const noexcept override {
    return detail::ocl::without_exceptions([&] {
      auto& sequence = memory.make<detail::ocl::Sequence>(gatekeeper_);
      const Status status = sequence.prepare(section.operations, section.fuses);
      section.owner = &gatekeeper_->runtime();
      section.pass_lengths = memory.copy(sequence.lengths());
      section.prepared = &sequence;
      return status;
    });
  }

  std::shared_ptr<detail::ocl::Gatekeeper> gatekeeper_;
};

}  // namespace qkern::opencl::inline QKERN_ISA

#include <qkern/core/restore_macros.inl>
