// Makes and runs plans, in the host's memory and in the device's.
#pragma once

#include "devices.hpp"

#include <cstddef>
#include <vector>

namespace qkern::test {

using Bytes = std::vector<std::byte>;

inline Plan planned(const Pipeline& pipeline, const Context& context, Fusion fusion = Fusion::On) {
  const Result<Plan> plan = pipeline.plan(context, fusion);
  REQUIRE_EQ(message_of(plan.status()), "");
  return *plan;
}

inline Bytes random_bytes(std::size_t count) {
  Random random(1);
  Bytes bytes(count);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random.bits());
  return bytes;
}

inline Bytes output_of(const Plan& plan, const Bytes& in) {
  Bytes out(storage_bytes(plan.output()));
  Bytes workspace(plan.workspace_bytes());
  REQUIRE_EQ(message_of(plan.run(view(in, plan.input()), view(out, plan.output()), workspace)), "");
  return out;
}

inline std::vector<int> passes_of(const Plan& plan) {
  std::vector<int> numbers;
  for (const PlannedStage& stage : plan.stages()) numbers.push_back(stage.pass);
  return numbers;
}

inline cl::Buffer buffer_of(Bytes bytes, const cl::Context& context = device().context()) {
  return {context, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data()};
}

inline Bytes contents_of(const cl::Buffer& buffer, const cl::CommandQueue& queue = device().queue()) {
  Bytes bytes(buffer.getInfo<CL_MEM_SIZE>());
  REQUIRE_EQ(queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data()), CL_SUCCESS);
  return bytes;
}

}  // namespace qkern::test
