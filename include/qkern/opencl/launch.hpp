#pragma once

#include <qkern/opencl/buffer_view.hpp>
#include <qkern/opencl/recipe.hpp>
#include <qkern/opencl/runtime.hpp>

#include <cstddef>
#include <span>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// A kernel with its arguments and tables on the device. One thread at a time may use it.
class Launch {
 public:
  /// The parameters of `Recipe`. If `out` is empty, running does nothing.
  static Result<Launch> create(Runtime& runtime, std::span<const Operation> operations, const TensorInfo& in,
                               const TensorInfo& out) {
    Launch launch;
    if (out.element_count() == 0) return launch;
    const Status status = launch.prepare(runtime, Recipe(operations, in, out, runtime.abilities()));
    if (!status.ok()) return status;
    return launch;
  }

  /// Does not wait.
  Status enqueue(Runtime& runtime, const opencl::BufferView& in, const opencl::BufferView& out) {
    if (work_items_ == 0) return {};
    cl_int error = set_arguments(2, in.buffer, cl_ulong{in.offset}, out.buffer, cl_ulong{out.offset});
    if (error == CL_SUCCESS) {
      error = runtime.queue().enqueueNDRangeKernel(kernel_, cl::NullRange, work_items_, runtime.abilities().group_size);
    }
    if (error == CL_SUCCESS) runtime.count(&opencl::Counters::kernels_run);
    return outcome_of("running a kernel", error);
  }

  /// Waits for a layer normalization, and copies out the statistics that are wanted.
  Status read_statistics(const Runtime& runtime, const KeptLayerNorm& kept) const {
    const auto read = [&](std::span<float> values, std::size_t offset) {
      if (values.empty()) return cl_int{CL_SUCCESS};
      return runtime.queue().enqueueReadBuffer(statistics_, CL_TRUE, offset, values.size_bytes(), values.data());
    };
    const cl_int error = read(kept.mean, 0);
    return outcome_of("copying from the device",
                      error != CL_SUCCESS ? error : read(kept.inverse_stddev, kept.inverse_stddev.size_bytes()));
  }

 private:
  Status prepare(Runtime& runtime, const Recipe& recipe) {
    const Result<cl::Kernel> kernel = runtime.kernel_for(recipe.traversal(), recipe.arguments());
    if (!kernel.ok()) return kernel.status();
    kernel_ = *kernel;
    work_items_ = recipe.work_items();

    const GroupSet& groups = recipe.arguments().groups;
    Status status = runtime.allocate(arguments_, sizeof(Arguments), &recipe.arguments());
    if (status.ok()) status = runtime.allocate(tables_, sizeof(uint) * recipe.tables().size(), recipe.tables().data());
    if (status.ok() && recipe.traversal() == Traversal::Groups) {
      status = runtime.allocate(statistics_, 2 * sizeof(float) * (groups.keeps_statistics != 0 ? groups.count : 1));
    }
    if (!status.ok()) return status;

    cl_int error = set_arguments(0, arguments_, tables_);
    if (error == CL_SUCCESS && recipe.traversal() == Traversal::Groups) error = set_arguments(6, statistics_);
    if (error == CL_SUCCESS && recipe.traversal() == Traversal::Tiles) {
      error = set_arguments(6, cl::Local(recipe.tile_bytes()));
    }
    return outcome_of("setting a kernel's arguments", error);
  }

  /// From number `index` on, up to the first that fails.
  template <class... Values>
  cl_int set_arguments(cl_uint index, const Values&... values) {
    cl_int error = CL_SUCCESS;
    ((error = error == CL_SUCCESS ? kernel_.setArg(index++, values) : error), ...);
    return error;
  }

  cl::Kernel kernel_;
  cl::Buffer arguments_;
  cl::Buffer tables_;
  cl::Buffer statistics_;  // Each group's mean, and then each one's factor.
  std::size_t work_items_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
