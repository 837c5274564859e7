#pragma once

#include <qkern/opencl/buffer_view.hpp>
#include <qkern/opencl/dispatch.hpp>
#include <qkern/opencl/runtime.hpp>

#include <cstddef>
#include <span>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// A kernel with its arguments and tables on the device. One thread at a time may use it.
class Launch {
 public:
  /// `program` must be for the recipe's traversal and, if it is specialized, for its form.
  static Result<Launch> create(const Runtime& runtime, const Program& program, const Recipe& recipe) {
    Launch launch;
    const Status status = launch.prepare(runtime, program, recipe);
    if (!status.ok()) return status;
    return launch;
  }

  /// Whether it was made by default, and so has nothing to run.
  [[nodiscard]] bool empty() const { return work_items_ == 0; }

  /// Does not wait.
  Status enqueue(const cl::CommandQueue& queue, const opencl::BufferView& in, const opencl::BufferView& out) {
    cl_int error = set_arguments(2, in.buffer, cl_ulong{in.offset}, out.buffer, cl_ulong{out.offset});
    if (error == CL_SUCCESS) error = queue.enqueueNDRangeKernel(kernel_, cl::NullRange, work_items_, group_size_);
    return outcome_of("running a kernel", error);
  }

  /// Waits for a layer normalization, and copies out the statistics that are wanted.
  Status read_statistics(const cl::CommandQueue& queue, std::span<float> mean, std::span<float> inverse_stddev) const {
    const auto read = [&](std::span<float> values, std::size_t offset) {
      if (values.empty()) return cl_int{CL_SUCCESS};
      return queue.enqueueReadBuffer(statistics_, CL_TRUE, offset, values.size_bytes(), values.data());
    };
    const cl_int error = read(mean, 0);
    return outcome_of("copying from the device",
                      error != CL_SUCCESS ? error : read(inverse_stddev, inverse_stddev.size_bytes()));
  }

 private:
  Status prepare(const Runtime& runtime, const Program& program, const Recipe& recipe) {
    cl_int error = CL_SUCCESS;
    kernel_ = cl::Kernel(program.handle, "run", &error);
    if (error != CL_SUCCESS) return outcome_of("making a kernel", error);
    const Dispatch dispatch(recipe, program.group_size);
    work_items_ = dispatch.work_items();
    group_size_ = program.group_size;

    Status status = runtime.allocate(arguments_, sizeof(Arguments), &dispatch.arguments());
    if (status.ok()) status = runtime.allocate(tables_, recipe.table_bytes(), recipe.tables().data());
    if (status.ok() && recipe.traversal() == Traversal::Groups) {
      status = runtime.allocate(statistics_, recipe.statistics_bytes());
    }
    if (!status.ok()) return status;

    error = set_arguments(0, arguments_, tables_);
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
  std::size_t group_size_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
