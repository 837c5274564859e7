// The collectors on a Pipeline. Times are checked only for being there and for their arithmetic.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <qkern/advisor/json.hpp>
#include <qkern/advisor/pipeline.hpp>
#include <qkern/advisor/text.hpp>
#ifdef QKERN_TEST_OPENCL
#include <qkern/opencl/device.hpp>
#endif

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace {

using namespace qkern;
using namespace qkern::advisor;

constexpr Timing briefly{.least_runs = 2, .least_seconds = 0};

/// 64x4 floats from -8 to 8, and a pipeline over them whose groups are 2 stages, then 1, then 2.
struct Example {
  std::vector<float> values = std::vector<float>(256);
  AnyConstView sample = view<DataType::Float32>(values, {64, 4});
  Pipeline pipeline{sample.info()};

  Example() {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * 37 % 256) / 16 - 8;
    const std::array mean = {1.0F, 2.0F, 3.0F, 4.0F};
    pipeline << Standardize{.axis = 1, .mean = mean, .stddev = mean} << Permute{1, 0} << Softmax{} << Permute{1, 0}
             << to<DataType::QAsymmU16>({.scale = 0x1p-16F});
  }
};

template <class T>
T value_of(Result<T> result) {
  REQUIRE_MESSAGE(result.ok(), result.status().message());
  return *std::move(result);
}

std::vector<std::string> changes_in(const PipelineOptimization& found) {
  std::vector<std::string> changes;
  for (const Trial& trial : found.trials) changes.push_back(advisor::detail::describe(trial));
  return changes;
}

Distortion error_of(const Trial& trial) { return trial.error.value_or(Distortion{std::nan(""), std::nan("")}); }

}  // namespace

TEST_CASE_FIXTURE(Example, "each stage is on the target, or says why not") {
  for (const Target target : all_targets) {
    const PipelineCompatibility found = value_of(collect_compatibility(pipeline, {target, false}));
    CHECK(found.target == target);
    REQUIRE(found.stages.size() == 5);
    for (const StagePlacement& stage : found.stages) {
      CHECK((stage.target == target) == is_available(target));
      CHECK(stage.reason.empty() == is_available(target));
    }
    CHECK(advise({found})[0].kind == (is_available(target) ? "all_on_target" : "fallback"));
  }
  CHECK(value_of(collect_compatibility(pipeline)).target == *selected_target());
}

TEST_CASE_FIXTURE(Example, "a hint in the pipeline is a reason") {
  pipeline << Target::Reference << to<DataType::Float32>();
  const PipelineCompatibility found = value_of(collect_compatibility(pipeline, {Target::OpenCl}));
  CHECK(found.stages[5].target == Target::Reference);
  CHECK(found.stages[5].reason == "the pipeline hints reference for it");
  CHECK(value_of(collect_performance(pipeline, sample, {}, briefly)).groups.back().target == Target::Reference);
}

TEST_CASE_FIXTURE(Example, "each fused group is timed") {
  for (const Target target : {Target::Reference, Target::Auto}) {
    const PipelinePerformance found = value_of(collect_performance(pipeline, sample, {target}, briefly));
    REQUIRE(found.groups.size() == 3);
    CHECK(found.seconds > 0);
    const std::array<GroupTime, 3> expected = {
        {{1, 2, "standardize + permute", {}, 2048}, {3, 3, "softmax", {}, 2048}, {4, 5, "permute + to", {}, 1536}}};
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const GroupTime& group = found.groups[i];
      CHECK(group.first_stage == expected[i].first_stage);
      CHECK(group.last_stage == expected[i].last_stage);
      CHECK(group.names == expected[i].names);
      CHECK(group.bytes == expected[i].bytes);
      CHECK(group.target == *selected_target({target}));
      CHECK(group.seconds > 0);
    }
  }
}

TEST_CASE_FIXTURE(Example, "fusion off is exact, and each narrower type is tried") {
  const PipelineOptimization found = value_of(collect_optimization(pipeline, sample, {}, briefly));
  REQUIRE(changes_in(found) == std::vector<std::string>{"fusion off", "Float16 input", "BFloat16 input",
                                                        "QAsymmS8 input", "QAsymmS4 input", "QAsymmS8 output",
                                                        "QAsymmS4 output"});
  const std::array<std::size_t, 7> bytes = {1024 + 512, 512 + 512,  512 + 512, 256 + 512,
                                            128 + 512,  1024 + 256, 1024 + 128};
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const Trial& trial = found.trials[i];
    CHECK(trial.bytes == bytes[i]);
    CHECK(trial.seconds.improvement.value == 1 - trial.seconds.optimized.value / trial.seconds.original.value);
    CHECK((error_of(trial).max_error == 0) == (i < 4));  // The sample is 256 even steps, which fit in 8 bits.
  }
}

TEST_CASE("the errors are those of the narrower types") {
  const std::array values = {0.0F, 1 + 0x1p-9F, 255.0F, 17.0F};
  const AnyConstView sample = view<DataType::Float32>(values, {4});
  const PipelineOptimization found = value_of(collect_optimization(Pipeline(sample.info()), sample, {}, briefly));
  REQUIRE(found.trials.size() == 9);
  // Float16 holds them all. BFloat16 and steps of 1 lose the 2^-9, and steps of 17 lose the second value.
  const std::array errors = {0.0, 0x1p-9, 0x1p-9, 1 + 0x1p-9};
  const double power = std::pow(1 + 0x1p-9, 2) + 255 * 255 + 17 * 17;
  for (std::size_t i = 0; i < 8; ++i) {
    const double error = errors[i % 4];
    CHECK(error_of(found.trials[i + 1]).max_error == error);
    if (error > 0)
      CHECK(error_of(found.trials[i + 1]).sqnr_db == doctest::Approx(10 * std::log10(power / (error * error))));
  }
}

TEST_CASE("a trial that cannot be made is unavailable, with the reason") {
  const std::array values = {1.0F, HUGE_VALF};
  const AnyConstView sample = view<DataType::Float32>(values, {2});
  const Trial last = value_of(collect_optimization(Pipeline(sample.info()), sample, {}, briefly)).trials.back();
  CHECK(last.seconds.optimized.reason.find("finite") != std::string::npos);
  CHECK(!last.seconds.improvement.is_available());
  CHECK(!last.error);
}

TEST_CASE_FIXTURE(Example, "what cannot be planned or run is refused") {
  const AnyConstView other = view<DataType::Float32>(values, {4, 64});
  CHECK(std::string(collect_performance(pipeline, other).status().message()).find("shape must be") !=
        std::string::npos);
  CHECK(collect_optimization(pipeline, sample, {Target::OpenCl, false}).status().code() == StatusCode::Unavailable);
  pipeline << Permute{0, 0};
  CHECK(std::string(collect_compatibility(pipeline).status().message()).starts_with("stage 6, "));
}

TEST_CASE_FIXTURE(Example, "a report prints, as text and as JSON") {
  const PipelineReport report{
      value_of(collect_compatibility(pipeline, {Target::Reference})),
      PipelinePerformance{
          4e-3, 0, {{1, 2, "a + b", Target::Reference, 10, 3e-3}, {3, 3, "c", Target::Reference, 10, 1e-3}}},
      value_of(collect_optimization(pipeline, sample, {}, briefly))};
  const std::string text = to_text(report);
  CHECK(text.find("  a + b           reference                10  3.000 ms\n") != std::string::npos);
  CHECK(text.find("The slowest group is a + b, with 75.0% of the groups' time.") != std::string::npos);
  const nlohmann::json json = nlohmann::json::parse(to_json(report));
  CHECK(json["schema_version"].get<int>() == 2);
  CHECK(json["stages"][2]["name"].get<std::string>() == "softmax");
  CHECK(json["performance"]["groups"][1]["seconds"].get<double>() == 1e-3);
  CHECK(json["optimization"]["trials"][0]["sqnr_db"].is_null());
}

#ifdef QKERN_TEST_OPENCL
TEST_CASE_FIXTURE(Example, "on OpenCL, the softmax falls back") {
  const Result<opencl::Device> backend = opencl::Device::create();
  REQUIRE_MESSAGE(backend.ok(), backend.status().message());
  const Context context{.target = Target::OpenCl, .backend = &*backend};
  for (const StagePlacement& stage : value_of(collect_compatibility(pipeline, context)).stages) {
    CHECK((stage.target == Target::OpenCl) == (stage.name != "softmax"));
    CHECK(stage.reason.empty() == (stage.name != "softmax"));
  }
  const PipelinePerformance timed = value_of(collect_performance(pipeline, sample, context, briefly));
  CHECK(timed.groups.front().target == Target::OpenCl);
  CHECK(timed.groups.back().last_stage == 5);

  const std::array<std::int8_t, 4> codes = {-100, 0, 7, 100};
  const AnyConstView small = view<DataType::QAsymmS8>(codes, {2, 2}, {.scale = 1});
  const PipelineOptimization tried =
      value_of(collect_optimization(Pipeline(small.info()) << Permute{1, 0}, small, context, briefly));
  REQUIRE(changes_in(tried) == std::vector<std::string>{"fusion off", "QAsymmS4 output"});
  CHECK(error_of(tried.trials[0]).max_error == 0);
  CHECK(error_of(tried.trials[1]).max_error > 0);
}
#endif
