// Compares every available target with the installed Arm NN, on seeded random cases.
#include "cases.hpp"
#include "choices.hpp"
#include "operations.hpp"
#include "report.hpp"

int main() {
  using namespace conformance;
  constexpr std::uint32_t seeds = 200;

  Report report;
  try {
    ArmNn runtime;
    for (std::uint32_t seed = 0; seed < seeds; ++seed) {
      std::vector<Case> tests = armnn_cases(runtime, seed);
      for (const Case& test : armnn_choices(seed)) tests.push_back(test);
      for (const Case& test : tests) {
        for (const qkern::Target target : available_targets()) {
          report.judge(test.op + ", seed " + std::to_string(seed) + ", on " + qkern::name(target), test, {target});
        }
      }
    }
  } catch (const std::exception& error) {
    report.fail("Arm NN", error.what());
  }
  return report.finish();
}
