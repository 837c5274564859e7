// qkern_probe TARGET MOST_ELEMENTS TEXT: calls each workload whose name holds TEXT, between two marks that show in
// qemu's trace, and prints its name and its number of output elements.
#include <qkern/formats/names.hpp>

#include "implementation.hpp"

#include <cstdio>
#include <exception>
#include <string>

extern "C" [[gnu::noinline]] void qkern_trace_mark() { asm volatile(""); }

int main(int argc, char** argv) try {
  using namespace qkern;
  const auto target = parse_target(argc == 4 ? argv[1] : "");
  if (!target) {
    std::puts("usage: qkern_probe TARGET MOST_ELEMENTS TEXT");
    return 2;
  }
  for (const bench::Workload& workload : bench::workloads()) {
    if (workload.name.find(argv[3]) == std::string::npos) continue;
    const bench::Problem problem(bench::shrunk(workload, std::stoi(argv[2])), *target);
    const bench::Run run = bench::prepare_qkern(problem);
    qkern_trace_mark();
    run();
    qkern_trace_mark();
    std::printf("%s %lld\n", workload.name.c_str(), static_cast<long long>(problem.out().element_count()));
  }
} catch (const std::exception& error) {
  std::printf("error: %s\n", error.what());
  return 2;
}
