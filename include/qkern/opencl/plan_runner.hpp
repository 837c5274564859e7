// Runs a plan whose input or output is in the caller's own buffer on the device.
#pragma once

#include <qkern/opencl/sequence.hpp>
#include <qkern/pipeline/plan.hpp>
#include <qkern/pipeline/run_checks.hpp>

#include <cstddef>
#include <span>
#include <variant>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// Shows a buffer's tensor to the CPU for as long as it lives.
class Mapping {
 public:
  explicit Mapping(Runtime& runtime) : runtime_(runtime) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (data_ != nullptr) clEnqueueUnmapMemObject(runtime_.queue()(), buffer_(), data_, 0, nullptr, nullptr);
  }

  /// Waits for the queue. Call it once.
  Result<AnyView> map(const opencl::BufferView& tensor, cl_map_flags access) {
    const std::size_t bytes = storage_bytes(tensor.info);
    cl_int error = CL_SUCCESS;
    if (bytes > 0) {
      buffer_ = tensor.buffer;
      data_ =
          runtime_.queue().enqueueMapBuffer(buffer_, CL_TRUE, access, tensor.offset, bytes, nullptr, nullptr, &error);
      runtime_.count(access == CL_MAP_READ ? &opencl::Counters::downloads : &opencl::Counters::uploads);
    }
    if (error != CL_SUCCESS) return outcome_of("mapping a buffer", error);
    return AnyView({static_cast<std::byte*>(data_), bytes}, tensor.info);
  }

 private:
  Runtime& runtime_;
  cl::Buffer buffer_;
  void* data_ = nullptr;
};

class PlanRunner final : SectionRunner {
 public:
  PlanRunner(Runtime& runtime, const Plan& plan, const Origin& in, const Destination& out)
      : runtime_(runtime),
        plan_(plan),
        schedule_(PlanAccess::schedule_of(plan)),
        in_(in),
        out_(out),
        device_in_(std::get_if<opencl::BufferView>(&in)),
        device_out_(std::get_if<opencl::BufferView>(&out)) {}

  Status run(std::span<std::byte> workspace) {
    if (!check_arguments(workspace)) return check_.status();
    Mapping read(runtime_);
    Mapping written(runtime_);
    const auto in = on_host(in_, starts_on_device(), read, CL_MAP_READ);
    if (!in.ok()) return in.status();
    const auto out = on_host(out_, ends_on_device(), written, CL_MAP_WRITE);
    if (!out.ok()) return out.status();
    return run_passes(schedule_, stage_input(*in), {}, *out, workspace.data(), this);
  }

 private:
  Status run_section(const Pass& pass, const AnyConstView& from, const AnyView& to) const override {
    return static_cast<const Sequence&>(*pass.section->prepared)
        .run_between(&pass == &schedule_.passes.front() ? in_ : Origin(from),
                     &pass == &schedule_.passes.back() ? out_ : Destination(to));
  }

  [[nodiscard]] bool starts_on_device() const { return !schedule_.passes.empty() && schedule_.passes.front().section; }
  [[nodiscard]] bool ends_on_device() const { return !schedule_.passes.empty() && schedule_.passes.back().section; }

  /// An end as the CPU's passes see it. A buffer that only the device touches needs no memory here.
  template <class HostView>
  static Result<HostView> on_host(const std::variant<HostView, opencl::BufferView>& end, bool stays, Mapping& mapping,
                                  cl_map_flags access) {
    const auto* tensor = std::get_if<opencl::BufferView>(&end);
    if (tensor == nullptr) return std::get<HostView>(end);
    if (stays) return HostView({}, tensor->info);
    const Result<AnyView> mapped = mapping.map(*tensor, access);
    if (!mapped.ok()) return mapped.status();
    return HostView(*mapped);
  }

  bool check_arguments(std::span<const std::byte> workspace) {
    for (const Pass& pass : schedule_.passes) {
      if (pass.section && pass.section->owner != &runtime_) return check_.refuse({"the plan is for another device"});
    }
    if (device_in_ != nullptr && !check_buffer("in", *device_in_, plan_.input(), false)) return false;
    if (device_out_ != nullptr && !check_buffer("out", *device_out_, plan_.output(), true)) return false;
    if (device_in_ != nullptr && device_out_ != nullptr && !check_apart(*device_in_, *device_out_)) return false;
    if (!schedule_.planned.empty() && ((device_in_ != nullptr && !check_trusted("in", schedule_.planned.front())) ||
                                       (device_out_ != nullptr && !check_trusted("out", schedule_.planned.back())))) {
      return false;
    }
    const auto* in = std::get_if<AnyConstView>(&in_);
    const auto* out = std::get_if<AnyView>(&out_);
    return check_given(check_, schedule_, {}) &&
           (in == nullptr || (check_.input("in", erase<const std::byte>(*in)) &&
                              check_as_planned(check_, "in", in->info(), plan_.input()))) &&
           (out == nullptr ||
            (check_.output(erase<std::byte>(*out)) && check_as_planned(check_, "out", out->info(), plan_.output()))) &&
           check_workspace(check_, workspace, plan_.workspace_bytes(), in) &&
           check_accepted(check_, schedule_, in != nullptr ? in->info() : device_in_->info, {});
  }

  /// Whether a test fails depends on the driver, so the caller cannot have planned for the copy and the wait.
  bool check_trusted(const char* name, const PlannedStage& stage) {
    return !is_failed_test(stage.fallback_reason) ||
           check_.refuse(
               {name, " is on the device, which cannot run the stage ", stage.name, ": ", stage.fallback_reason},
               StatusCode::Unavailable);
  }

  bool check_apart(const opencl::BufferView& in, const opencl::BufferView& out) {
    if (whole_of(in) != whole_of(out)) return true;
    // OpenCL leaves the result undefined even where the two tensors share no byte.
    if (in.buffer() != out.buffer() && region_of(in.buffer).overlaps(region_of(out.buffer))) {
      const bool has_parent = in.buffer() == whole_of(in) || out.buffer() == whole_of(out);
      return check_.refuse({"in and out are ",
                            has_parent ? "a buffer and its own sub-buffer" : "sub-buffers that overlap",
                            "; use one buffer with two offsets, or sub-buffers that lie apart"});
    }
    if (range_of(in).overlaps(range_of(out))) return check_.refuse({"in and out overlap"});
    // No kernel may use a buffer while any of it is mapped.
    return starts_on_device() == ends_on_device() ||
           check_.refuse({"in and out need a buffer each, since only one end of the plan runs on the device"});
  }

  bool check_buffer(const char* name, const opencl::BufferView& tensor, const TensorInfo& planned, bool is_written) {
    const TensorInfo& info = tensor.info;
    if (!check_.description(name, info) || !check_as_planned(check_, name, info, planned)) return false;
    if (tensor.buffer() == nullptr) return check_.refuse({name, ": the buffer is null"});
    if (tensor.buffer.getInfo<CL_MEM_CONTEXT>()() != runtime_.context()()) {
      return check_.refuse({name, ": the buffer belongs to another OpenCL context"});
    }
    if ((tensor.buffer.getInfo<CL_MEM_FLAGS>() & (is_written ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY)) != 0) {
      return check_.refuse({name, ": the buffer is ", is_written ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY"});
    }
    const TypeFacts& type = facts_for(info.type);
    if (tensor.offset % to_size(type.bytes) != 0) {
      return check_.refuse(
          {name, ": offset ", tensor.offset, " is not aligned to the ", type.bytes, " bytes of ", type.name});
    }
    if (first_offset(info) > 0)
      return check_.refuse({name, ": strides ", info.strides, " must not be negative on the device"});
    if (has_strides(info) && span_of(info) > most_elements) {
      return check_.refuse({name, ": strides ", info.strides, " must span under 2^30 elements"});
    }
    const std::size_t size = tensor.buffer.getInfo<CL_MEM_SIZE>();
    if (tensor.offset > size || storage_bytes(info) > size - tensor.offset) {
      return check_.refuse({name, ": the buffer holds ", size, " bytes, but the tensor spans ", storage_bytes(info),
                            " from offset ", tensor.offset});
    }
    return !is_written || info.element_count() == 0 || check_.distinct_elements(info);
  }

  /// Sub-buffers overlap through their parent.
  static cl_mem whole_of(const opencl::BufferView& tensor) {
    const cl::Memory parent = tensor.buffer.getInfo<CL_MEM_ASSOCIATED_MEMOBJECT>();
    return parent() != nullptr ? parent() : tensor.buffer();
  }

  static AddressRange region_of(const cl::Buffer& buffer) {
    AddressRange result(nullptr, buffer.getInfo<CL_MEM_SIZE>());
    result.start = buffer.getInfo<CL_MEM_OFFSET>();
    return result;
  }

  static AddressRange range_of(const opencl::BufferView& tensor) {
    AddressRange result(nullptr, storage_bytes(tensor.info));
    result.start = tensor.buffer.getInfo<CL_MEM_OFFSET>() + tensor.offset;
    return result;
  }

  Runtime& runtime_;
  const Plan& plan_;
  const Schedule& schedule_;
  const Origin& in_;
  const Destination& out_;
  const opencl::BufferView* device_in_;
  const opencl::BufferView* device_out_;
  Checks check_{"run"};
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
