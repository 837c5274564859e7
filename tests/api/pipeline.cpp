#include <qkern/pipeline.hpp>
#include <qkern/threads/eigen.hpp>
#if defined(_OPENMP)
#include <qkern/threads/openmp.hpp>
#endif

#include "pin.hpp"

#include <ostream>

namespace pin {

using namespace qkern;

void planning(const TensorInfo& input, const Context& context) {
  static_assert(count_up(Fusion::On, Fusion::Off));
  Pipeline pipeline(input);
  pipeline << Standardize{} << LayerNorm{} << RmsNorm{} << L1Norm{} << L2Norm{} << InstanceNorm{} << GroupNorm{}
           << BatchNorm{} << LocalResponseNorm{} << Softmax{} << Pad{} << Permute{0} << Crop{} << SelectChannels{0}
           << YuvToRgb{} << Resize{} << Letterbox{} << Requantize{} << Debug{} << Target::Reference
           << to<DataType::QAsymmS8>({.scale = 2}, rounding::armnn) << to<DataType::QAsymmS8>({}, Requantize{})
           << To{.type = input.type, .quantization = {}, .rounding = {}, .in_integers = {}};
  are<Result<Plan>>(pipeline.plan(), pipeline.plan(context, Fusion::Off));
}

void running(const Plan& plan, const AnyConstView& in, const AnyView& out, std::span<std::byte> workspace,
             std::ostream& stream) {
  static_assert(Plan::stack_workspace_bytes >= 65536);
  are<TensorInfo>(plan.input(), plan.output());
  are<std::size_t>(plan.workspace_bytes());
  are<Status>(plan.run(in, out), plan.run(in, out, workspace));
  stream << plan;
  for (const PlannedStage& stage : plan.stages()) {
    are<const char*>(stage.name, stage.fallback_reason);
    are<TensorInfo>(stage.output);
    are<Target>(stage.hint, stage.target);
    are<int>(stage.pass);
  }
}

void adapters(Eigen::ThreadPoolInterface& pool, Executor::Task task) {
  EigenExecutor eigen(pool, 1000);
  eigen.run(eigen.concurrency(), task);
#if defined(_OPENMP)
  OpenMpExecutor openmp(2, 1000);
  openmp.run(openmp.concurrency(), task);
#endif
}

}  // namespace pin
