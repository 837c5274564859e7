// The way back: a detector's int8 output becomes boxes in the camera frame.
#include <qkern/pipeline.hpp>

#include <array>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <vector>

namespace {

using namespace qkern;

// The output has one column per candidate, and one row per field. Coordinates are fractions of the model's input.
constexpr std::size_t candidates = 2100;
constexpr std::size_t fields = 5;  // Centre x, centre y, width, height, score.
constexpr Affine parameters{.scale = 1.0f / 255, .zero_point = -128};
constexpr Letterbox model_input{.width = 320, .height = 320};

void require(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

/// Stands in for a model. The last two scores lie either side of the threshold.
std::vector<std::int8_t> detector_output() {
  std::vector<float> reals(fields * candidates, 0.02f);
  const std::array<std::array<float, fields>, 3> objects = {
      {{0.4f, 0.4f, 0.2f, 0.2f, 0.92f}, {0.8f, 0.6f, 0.2f, 0.4f, 0.251f}, {0.2f, 0.6f, 0.2f, 0.2f, 0.247f}}};
  for (std::size_t i = 0; i < objects.size(); ++i) {
    for (std::size_t field = 0; field < fields; ++field) reals[field * candidates + 700 * i] = objects[i][field];
  }
  std::vector<std::int8_t> codes(reals.size());
  require(quantize(view<DataType::Float32>(reals, {reals.size()}),
                   view<DataType::QAsymmS8>(codes, {codes.size()}, parameters)));
  return codes;
}

void run() {
  const std::vector<std::int8_t> codes = detector_output();
  const auto output = view<DataType::QAsymmS8>(codes, {fields, candidates}, parameters);

  // One pass gives each candidate a row of real values.
  Pipeline pipeline(output.info());
  pipeline << Permute{1, 0} << to<DataType::Float32>();
  const Result<Plan> plan = pipeline.plan();
  require(plan.status());
  std::vector<std::array<float, fields>> rows(candidates);
  require(plan->run(output, view(rows, plan->output())));

  // The threshold becomes a code once, so the scan compares bytes, and is never off by one.
  const CodeRange confident = codes_where<DataType::QAsymmS8>(Is::Above, 0.25f, parameters);
  std::printf("score > 0.25 means a code from %d up\n", static_cast<int>(confident.lowest));

  const LetterboxGeometry geometry = *letterbox_geometry({DataType::QAsymmU8, {1080, 1920, 3}}, model_input);
  const auto side = static_cast<float>(model_input.width);
  for (std::size_t i = 0; i < candidates; ++i) {
    if (!confident.contains(codes[(fields - 1) * candidates + i])) continue;
    const auto [x, y, width, height, score] = rows[i];
    const auto box = geometry.source_box(
        {(x - width / 2) * side, (y - height / 2) * side, (x + width / 2) * side, (y + height / 2) * side});
    std::printf("score %.3f: (%.0f, %.0f) to (%.0f, %.0f) in the 1920x1080 frame\n", score, box.left, box.top,
                box.right, box.bottom);
  }
}

}  // namespace

int main() {
  try {
    run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
