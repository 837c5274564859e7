#pragma once

#include <qkern/pipeline.hpp>

#include <doctest/doctest.h>

#include <string>
#include <vector>

namespace qkern::test {

inline std::vector<int> pass_numbers(const Plan& plan) {
  std::vector<int> numbers;
  for (const PlannedStage& stage : plan.stages()) numbers.push_back(stage.pass);
  return numbers;
}

inline std::vector<std::byte> plan_output(const Result<Plan>& plan, const AnyConstView& in) {
  REQUIRE_EQ(std::string(plan.status().message()), "");
  std::vector<std::byte> out(storage_bytes(plan->output()));
  std::vector<std::byte> workspace(plan->workspace_bytes());
  REQUIRE_EQ(std::string(plan->run(in, view(out, plan->output()), workspace).message()), "");
  return out;
}

}  // namespace qkern::test
