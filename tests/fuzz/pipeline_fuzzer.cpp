// A plan against its stages run one by one, on every target.
#define DOCTEST_CONFIG_DISABLE
#include "support/random_pipeline.hpp"

#include <cstdio>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace qkern::test;
  Random random(static_cast<int>(size), {data, size});
  RandomPipeline trial(random);
  for (const qkern::Context& context : contexts()) {
    if (const std::string difference = trial.difference(context); !difference.empty()) {
      std::fprintf(stderr, "%s\n", difference.c_str());
      std::abort();
    }
  }
  return 0;
}
