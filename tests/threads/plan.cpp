// Several threads run one plan at once, each with its own workspace, and none of them allocates.
#include <qkern/pipeline.hpp>

#include "allocations.hpp"

#include <array>
#include <atomic>
#include <cstdio>
#include <thread>
#include <vector>

int main() {
  using namespace qkern;
  std::vector<std::uint8_t> pixels(96 * 128);
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<std::uint8_t>(i * 37 % 251);
  const YuvFrame frame = YuvFrame::of_buffer(YuvFormat::I420, pixels, 128, 64);
  const std::array<ImageBox, 2> boxes{{{-3, 5, 40, 90}, {10, 20, 30, 50}}};
  const std::array stddev = {58.0f, 57.0f, 59.0f};

  Pipeline pipeline(frame.info());
  pipeline << YuvToRgb{} << Orient{1} << Regions{2, 30, 50} << Letterbox{.width = 80, .height = 80}
           << Standardize{.axis = -1, .stddev = stddev} << Permute{0, 3, 1, 2} << LayerNorm{}
           << to<DataType::QAsymmS8>({.scale = 0.02f});
  const Plan plan = *pipeline.plan();
  if (allocations == 0) return std::puts("allocations are not being counted"), 1;

  std::atomic<bool> failed = false;
  const auto run = [&] {
    std::vector<std::byte> workspace(plan.workspace_bytes());
    std::vector<std::byte> out(storage_bytes(plan.output()));
    const long before = allocations;
    for (int i = 0; i < 10; ++i) {
      if (!plan.run(frame, boxes, view(out, plan.output()), workspace).ok() || allocations != before) failed = true;
    }
    return out;
  };
  const std::vector<std::byte> expected = run();
  std::array<std::thread, 4> threads;
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      if (run() != expected) failed = true;
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::puts(failed ? "a shared plan failed, differed or allocated" : "four threads shared a plan, and none allocated");
  return failed ? 1 : 0;
}
