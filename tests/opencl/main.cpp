// Runs this folder's suites, and those of the kernels, on an OpenCL device. QKERN_TEST_DEVICE says how it is set up:
// "general" programs, which is the default, "specialized" ones, or either on a lesser device: "limited" and
// "limited-specialized".
#include "devices.hpp"

#include <string_view>

namespace {

qkern::opencl::Options chosen_options() {
  const char* variable = std::getenv("QKERN_TEST_DEVICE");
  const std::string_view kind = variable != nullptr ? variable : "general";
  if (kind == "general") return {.specialize_from = qkern::test::never};
  if (kind == "specialized") return {.specialize_from = 0};
  if (kind == "limited") return qkern::test::limited_options();
  if (kind == "limited-specialized") return qkern::test::limited_options(0);
  std::cerr << "QKERN_TEST_DEVICE must be general, specialized, limited or limited-specialized\n";
  std::exit(EXIT_FAILURE);
}

}  // namespace

int main(int argc, char** argv) {
  // Not static, since a driver may shut down before static objects do.
  const qkern::opencl::Device device = qkern::test::device_with(chosen_options());
  // The kernels' suites draw packed types too, which fall back. The device's own suite checks that nothing else does.
  qkern::test::backend_context = {.target = qkern::Target::OpenCl, .backend = &device};
  const int status = doctest::Context(argc, argv).run();
  const qkern::opencl::Counters counters = device.counters();
  std::cout << counters.kernels_run << " kernels of " << counters.programs_built << " programs ran on " << device.name()
            << ", which passed " << counters.tests_passed << " known-answer tests and failed " << counters.tests_failed
            << '\n';
  // After a failed test, the suites would pass on the CPU's results.
  return counters.kernels_run > 0 && counters.tests_failed == 0 ? status : EXIT_FAILURE;
}
