// Decides what a device is trusted with. Every kernel that touches a caller's data is made here.
#pragma once

#include <qkern/core/float_mode.hpp>
#include <qkern/opencl/known_answers/exact_trials.hpp>
#include <qkern/opencl/known_answers/loop_trial.hpp>
#include <qkern/opencl/known_answers/norm_trials.hpp>
#include <qkern/opencl/known_answers/specialized_trials.hpp>
#include <qkern/opencl/memo.hpp>
#include <qkern/opencl/transfer.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <variant>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// Why a device must not do some work, in static storage, or null. It is an error if finding that out failed.
using Obstacle = Result<const char*>;

/// A runtime, and the verdicts of its known-answer tests. Threads may share it.
class Gatekeeper {
 public:
  Gatekeeper(const cl::CommandQueue& queue, const cl::CommandQueue& test_queue, const opencl::Options& options)
      : runtime_(queue, test_queue, options), specialize_from_(options.specialize_from) {}

  [[nodiscard]] Runtime& runtime() { return runtime_; }

  /// Of doing the operations in one kernel, between dense tensors. It runs the tests that they need.
  Obstacle obstacle(std::span<const Operation> operations) {
    for (const Operation& operation : operations) {
      if (const char* obstacle = obstacle_of(operation)) return obstacle;
      if (!fits(storage_bytes(dense(*operation.in))) || !fits(storage_bytes(dense(*operation.out)))) {
        return "a tensor is larger than its largest allocation";
      }
    }
    if (operations.back().out->element_count() == 0) return nullptr;
    const DefaultFloatMode mode;
    return obstacle(operations, Recipe(operations, dense(*operations.front().in), dense(*operations.back().out),
                                       runtime_.abilities()));
  }

  /// The parameters of `Recipe`. It refuses what has an obstacle. If `out` is empty, the launch does nothing.
  Result<Launch> launch(std::span<const Operation> operations, const TensorInfo& in, const TensorInfo& out) {
    if (out.element_count() == 0) return Launch();
    const DefaultFloatMode mode;
    const Recipe recipe(operations, in, out, runtime_.abilities());
    const Obstacle found = obstacle(operations, recipe);
    if (!found.ok()) return found.status();
    if (*found != nullptr) return failure({"the device cannot run this: ", *found});
    const Result<Program> program = program_for(recipe);
    if (!program.ok()) return program.status();
    return Launch::create(runtime_, *program, recipe);
  }

 private:
  [[nodiscard]] bool fits(std::size_t bytes) const { return bytes <= runtime_.abilities().largest_allocation; }

  Obstacle obstacle(std::span<const Operation> operations, const Recipe& recipe) {
    if (!fits(std::max(recipe.table_bytes(), recipe.statistics_bytes()))) {
      return "the parameters or statistics are larger than its largest allocation";
    }
    const Result<Program> general = general_program(recipe.traversal());
    if (!general.ok()) return general.status();
    for (const Operation& operation : operations) {
      for (const Skill& skill : skills_of(operation, recipe.traversal())) {
        const Result<bool> passed = skills_.get(skill, [&] { return counted(test(skill, *general)); });
        if (!passed.ok()) return passed.status();
        if (!*passed) return failed_test_of(skill.task);
      }
    }
    const Index iterations = Dispatch(recipe, general->group_size).most_iterations();
    if (iterations <= untested_iterations) return nullptr;
    const Result<Index> limit = iteration_limit_.get({}, [&] { return iteration_limit(runtime_); });
    if (!limit.ok()) return limit.status();
    return iterations <= *limit ? nullptr : "it failed the known-answer test of loops as long as this needs";
  }

  Result<bool> test(const Skill& skill, const Program& program) const {
    return is_normalization(skill.task) ? NormTrials(runtime_, program).run(skill.task)
                                        : ExactTrials(runtime_, program, skill).run();
  }

  Result<bool> counted(const Result<bool>& verdict) {
    if (verdict.ok()) runtime_.count(*verdict ? &opencl::Counters::tests_passed : &opencl::Counters::tests_failed);
    return verdict;
  }

  /// The size of a work group is compiled in, so a kernel that allows fewer work items is built again for that many.
  Result<Program> general_program(Traversal traversal) {
    return general_.get(traversal, [&]() -> Result<Program> {
      for (uint group_size = runtime_.abilities().group_size;;) {
        Result<Program> program = runtime_.build(traversal, no_specialization, group_size);
        if (!program.ok() || program->can_launch()) return program;
        if (program->most_work_items == 0) return failure({"a kernel allows no work items"});
        group_size = static_cast<uint>(std::bit_floor(program->most_work_items));
      }
    });
  }

  /// A specialized program where that is worth building and proves sound, and else the general one. The two have work
  /// groups of one size, because that decides the order of a normalization's sums.
  Result<Program> program_for(const Recipe& recipe) {
    Result<Program> general = general_program(recipe.traversal());
    if (!general.ok() || recipe.arguments().count < specialize_from_) return general;
    const Form& form = recipe.arguments().form;
    const std::string preamble = specialization(form);
    return specialized_.get({recipe.traversal(), preamble}, [&]() -> Result<Program> {
      Result<Program> program = runtime_.build(recipe.traversal(), preamble, general->group_size);
      if (!program.ok()) return program;
      if (!program->can_launch()) return general;
      const Result<bool> passed =
          counted(SpecializedTrials(runtime_, recipe.traversal(), form).run(*program, *general));
      if (!passed.ok()) return passed.status();
      return *passed ? program : general;
    });
  }

  Runtime runtime_;
  Index specialize_from_;
  Memo<Traversal, Program> general_;
  Memo<std::pair<Traversal, std::string>, Program> specialized_;
  Memo<Skill, bool> skills_;
  Memo<std::monostate, Index> iteration_limit_;
};

}  // namespace qkern::inline QKERN_ISA::detail::ocl
