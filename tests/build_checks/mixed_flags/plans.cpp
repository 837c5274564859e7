// Plans every stage, and uses the headers that write to streams. Both tensors are [2, 64].
#include <qkern/debug.hpp>
#include <qkern/pipeline.hpp>

#include "calls.hpp"

#include <array>
#include <ostream>
#include <string>

namespace BUILD {

using namespace qkern;

static Status run_both_ways(const Pipeline& pipeline, const AnyConstView& in, std::ostream& log) {
  static std::array<std::byte, 4096> out;
  for (const Fusion fusion : {Fusion::On, Fusion::Off}) {
    const Result<Plan> plan = pipeline.plan({}, fusion);
    if (!plan.ok()) return plan.status();
    log << *plan << plan->stages().back().name;
    if (const Status status = plan->run(in, view(out, plan->output())); !status.ok()) return status;
  }
  return {};
}

Status run_plans(const Reals& in, const AnyView& out, std::ostream& log) {
  static constexpr std::array stddev = {58.0f, 57.0f, 59.0f};
  const AnyConstView frame = view(AnyView(in).buffer(), {DataType::QAsymmU8, {12, 16}});
  Pipeline camera(frame.info());
  camera << YuvToRgb{} << Crop{.width = 12, .height = 8} << Orient{1} << Warp{9, 9} << Resize{10, 6} << CenterCrop{9, 5}
         << PadToMultiple{2, 2} << Letterbox{8, 8} << SelectChannels{2, 1, 0}
         << Standardize{.axis = -1, .stddev = stddev} << Pad{.before = {1, 0, 0}} << Permute{2, 0, 1}
         << Reshape{{3, -1}} << to<DataType::QAsymmS8>({.scale = 0.02f});

  Pipeline model(in.info());
  model << to<DataType::QAsymmS8>({.scale = 0.1f}) << to<DataType::QAsymmU8>({.scale = 0.2f}, Requantize{})
        << LayerNorm{} << RmsNorm{} << GroupNorm{} << BatchNorm{} << L1Norm{} << L2Norm{} << LocalResponseNorm{}
        << Target::Reference << Softmax{} << Debug{.name = std::string("scores"), .stream = &log}
        << To{DataType::Float16};
  Pipeline copy = camera;
  copy = model;

  const Result<Comparison> comparison = compare(in, out);
  if (comparison.ok()) log << *comparison;
  return first_refusal({run_both_ways(camera, frame, log), run_both_ways(copy, AnyView(in), log), comparison.status(),
                        explain_rounding(in, out).status(), debug(out, {.name = "out", .stream = &log})});
}

}  // namespace BUILD
