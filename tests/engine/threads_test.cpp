// How kernels split their work, shown without threads. tests/threads runs the same calls on real ones.
#include "support/executor.hpp"
#include "threads/cases.hpp"

namespace qkern::test {

TEST_SUITE("threads") {
  TEST_CASE("1 to 7 tasks give the same bytes, and share none") {
    for (const split::Case& kind : split::cases) {
      INFO(std::string(kind.name));
      int most_tasks = 0;
      for_trials(24, [&](Random& random) {
        kind.make(random, [&](Tensor& out, const split::Call& call) {
          Context context = split::simd_context(random);
          INFO("into ", out.describe(), " on ", std::string(name(context.target)));
          const std::string alone = split::written_by(out, call, context);
          for (const int threads : {1 + random.below(3), 4 + random.below(3), 7}) {
            INFO(threads, " threads");
            ReversingExecutor executor(threads, 1, out.view().buffer());
            context.executor = &executor;
            REQUIRE((split::written_by(out, call, context) == alone));
            REQUIRE_EQ(executor.shared_bytes, 0);
            REQUIRE_LE(executor.most_tasks, threads);
            most_tasks = std::max(most_tasks, executor.most_tasks);
          }
        });
      });
      CHECK_EQ(most_tasks, *selected_target() == Target::Reference ? 0 : 7);
    }
  }

  TEST_CASE("an LRN between two orders works in its output, where no task may overwrite another's window") {
    Random random(1);
    for (const Shape& shape : {Shape{3, 9, 21, 19}, Shape{3, 6, 30, 29}}) {
      Tensor in(DataType::Float32, shape, {}, strides_in_order(shape, {0, 2, 3, 1}));
      Tensor out(DataType::Float32, shape);
      random.fill_with_reals(in, -4, 4);
      const split::Call call = [&](const Context& c) {
        return local_response_norm(in.view(), out.view(), LocalResponseNorm::onnx(5, 1, 0.75f, 1), c);
      };
      ReversingExecutor executor(7, 1);
      CHECK((split::written_by(out, call, {.executor = &executor}) == split::written_by(out, call, {})));
    }
  }

  TEST_CASE("small work is not split, and the reference never is") {
    for (const split::Case& kind : split::cases) {
      INFO(std::string(kind.name));
      for_trials(2, [&](Random& random) {
        kind.make(random, [&](Tensor& out, const split::Call& call) {
          ReversingExecutor usual(7, Executor::default_task_work);
          split::written_by(out, call, {.executor = &usual});
          CHECK_EQ(usual.most_tasks, 0);
          ReversingExecutor eager(7, 1);
          split::written_by(out, call, {.target = Target::Reference, .executor = &eager});
          CHECK_EQ(eager.most_tasks, 0);
        });
      });
    }
  }

  TEST_CASE("a task takes over what a late one has not begun") {
    if (*selected_target() == Target::Reference) return;
    constexpr Index count = 1 << 16;
    const std::vector<std::uint8_t> codes(std::size_t{count}, 1);
    std::vector<float> values(codes.size());
    ReversingExecutor executor(2, 1, std::as_bytes(std::span(values)));
    REQUIRE(dequantize(view<DataType::QAsymmU8>(codes, {count}, {1.0f}), view<DataType::Float32>(values, {count}),
                       {.executor = &executor})
                .ok());
    CHECK_EQ(std::ranges::count(values, 1.0f), count);
    CHECK_GT(executor.changed_bytes[1], 2 * executor.changed_bytes[0]);
    CHECK_GT(executor.changed_bytes[0], 0);
  }

  TEST_CASE("each task gets at least the executor's least work") {
    const auto tasks_for = [](Index count) {
      const std::vector<std::uint8_t> codes(static_cast<std::size_t>(count));
      std::vector<float> values(codes.size());
      ReversingExecutor executor(7, 1000);
      REQUIRE(dequantize(view<DataType::QAsymmU8>(codes, {count}, {1.0f}), view<DataType::Float32>(values, {count}),
                         {.executor = &executor})
                  .ok());
      return executor.most_tasks;
    };
    const int splits = *selected_target() == Target::Reference ? 0 : 1;
    CHECK_EQ(tasks_for(1999), 0);
    CHECK_EQ(tasks_for(2000), 2 * splits);
    CHECK_EQ(tasks_for(5999), 5 * splits);
    CHECK_EQ(tasks_for(20000), 7 * splits);
  }
}

}  // namespace qkern::test
