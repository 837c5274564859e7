#include "support/random_pipeline.hpp"
#include "threads/cases.hpp"

#include <pthread.h>
#include <sys/mman.h>

namespace qkern::test {
namespace {

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define QKERN_TEST_HAS_ASAN
#endif
#endif

#if defined(QKERN_TEST_HAS_ASAN) || defined(__SANITIZE_ADDRESS__)
// ASan's redzones inflate every frame, so only other builds test 64 KB.
constexpr std::size_t usable_stack = 256 << 10;
#else
constexpr std::size_t usable_stack = 64 << 10;
#endif

/// Runs `call` on a thread that crashes if it needs over 64 KB of stack, counting what the C library keeps there.
/// Some systems refuse to make so small a stack, so this one is larger, and all but its top is inaccessible.
Status on_small_stack(const std::function<Status()>& call) {
  constexpr std::size_t whole = 1 << 20;
  void* memory = mmap(nullptr, whole, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE_EQ(mprotect(static_cast<char*>(memory) + whole - usable_stack, usable_stack, PROT_READ | PROT_WRITE), 0);

  Status status;
  std::function<void()> job = [&] { status = call(); };
  const auto start = [](void* erased) -> void* { return (*static_cast<decltype(job)*>(erased))(), nullptr; };
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  REQUIRE_EQ(pthread_attr_setstack(&attributes, memory, whole), 0);
  REQUIRE_EQ(pthread_create(&thread, &attributes, start, &job), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  munmap(memory, whole);
  return status;
}

void run_on_small_stack(const Pipeline& pipeline, const Context& context) {
  for (const Fusion fusion : {Fusion::Always, Fusion::Off}) {
    const Result<Plan> plan = pipeline.plan(context, fusion);
    REQUIRE_EQ(std::string(plan.status().message()), "");
    const std::vector<std::byte> in(storage_bytes(plan->input()), std::byte{0x3c});
    std::vector<std::byte> out(storage_bytes(plan->output()));
    REQUIRE(on_small_stack([&] { return plan->run(view(in, plan->input()), view(out, plan->output())); }).ok());
  }
}

}  // namespace

TEST_SUITE("stack") {
  TEST_CASE("every kernel runs on a thread with 64 KB") {
    for (const split::Case& kind : split::cases) {
      INFO(std::string(kind.name));
      for_trials(12, [&](Random& random) {
        kind.make(random, [&](Tensor& /*out*/, const split::Call& call) {
          for (const Context& context : contexts()) REQUIRE(on_small_stack([&] { return call(context); }).ok());
        });
      });
    }
  }

  TEST_CASE("so do random plans") {
    for_trials(
        60, [](Random& random) { run_on_small_stack(RandomPipeline(random).pipeline(), split::simd_context(random)); });
  }

  TEST_CASE("so do the plans whose kernels have the largest buffers") {
    const std::vector<float> scales(16, 0.5f);
    const TensorInfo blocked{DataType::QAsymmS4, {8, 64}, per_block(1, 32, scales)};
    const TensorInfo half_scaled{DataType::QAsymmS8, {8, 64}, {.scale = 0.5f, .scale_type = DataType::Float16}};
    for (const Context& context : contexts()) {
      run_on_small_stack(Pipeline(half_scaled) << to<DataType::Float32>() << Softmax{}, context);
      run_on_small_stack(Pipeline(blocked) << LayerNorm{} << To{half_scaled.type, half_scaled.quantization}, context);
      run_on_small_stack(Pipeline(blocked) << Softmax{}, context);
      run_on_small_stack(Pipeline(blocked) << LocalResponseNorm{}, context);
      run_on_small_stack(Pipeline(blocked) << Permute{1, 0}, context);
      if (context.target == Target::Reference) continue;  // It has no buffers, and would be slow on what follows.
      for (const DataType type : all_block_types)
        run_on_small_stack(Pipeline({DataType::GgufQ6_K, {17, 256}}) << To{type}, context);
      run_on_small_stack(Pipeline({DataType::Float32, {2560, 24}}) << LayerNorm{}, context);  // Transposes its rows.
      // Rows of 513 bytes crowd the cache, so this transpose goes through a patch on the stack.
      run_on_small_stack(Pipeline({DataType::QAsymmU8, {513, 128}, {1}}) << Permute{1, 0}, context);
      run_on_small_stack(
          Pipeline({DataType::QAsymmU8, {1, 84, 400}, {1}}) << to<DataType::Float32>() << Permute{0, 2, 1}, context);
    }
  }
}

}  // namespace qkern::test
