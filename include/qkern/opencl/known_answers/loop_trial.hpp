// The known-answer test of long loops. Mesa's llvmpipe silently ends a work item's loops after 65,535 iterations in
// all.
#pragma once

#include <qkern/opencl/runtime.hpp>

#include <array>
#include <limits>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// A kernel with fewer iterations needs no test of them, which spares most callers the build of its program.
inline constexpr Index untested_iterations = Index{1} << 14;

/// How many iterations of its loops a work item completes. One that completes 2^20 is taken to have no limit.
inline Result<Index> iteration_limit(Runtime& runtime) {
  // The hash keeps the compiler from replacing the loop by its result.
  const Result<cl::Program> program = runtime.build(R"(kernel void run(global uint* words) {
    const uint wanted = words[0];
    uint done = 0, hash = 1;
    for (; done < wanted; ++done) hash = hash * hash + done;
    words[0] = done;
    words[1] = hash;
  })");
  if (!program.ok()) return program.status();

  constexpr uint wanted = 1 << 20;
  std::array<uint, 2> words = {wanted, 0};
  cl::Buffer buffer;
  const Status status = runtime.allocate(buffer, sizeof words, words.data(), CL_MEM_READ_WRITE);
  if (!status.ok()) return status;
  const cl::CommandQueue& queue = runtime.test_queue();
  cl_int error = CL_SUCCESS;
  cl::Kernel kernel(*program, "run", &error);
  if (error == CL_SUCCESS) error = kernel.setArg(0, buffer);
  if (error == CL_SUCCESS) error = queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1);
  if (error == CL_SUCCESS) error = queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof words, words.data());
  if (error != CL_SUCCESS) return outcome_of("running a known-answer test", error);
  return words[0] == wanted ? std::numeric_limits<Index>::max() : Index{words[0]};
}

}  // namespace qkern::inline QKERN_ISA::detail::ocl
