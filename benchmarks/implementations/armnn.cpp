#include <qkern/formats/parameters.hpp>

#include "implementation.hpp"

#include <armnn/Descriptors.hpp>
#include <armnn/INetwork.hpp>
#include <armnn/IRuntime.hpp>
#include <armnn/Version.hpp>

#include <stdexcept>
#include <vector>

namespace qkern::bench::armnn_peer {
namespace {

using enum DataType;

armnn::IRuntime& runtime() {
  static const armnn::IRuntimePtr instance = armnn::IRuntime::Create({});
  return *instance;
}

void require(armnn::Status status) {
  if (status != armnn::Status::Success) throw std::runtime_error("Arm NN could not run the network");
}

std::vector<unsigned> to_unsigned(const Dims& dims) {
  std::vector<unsigned> values;
  for (const Index value : dims) values.push_back(static_cast<unsigned>(value));
  return values;
}

armnn::TensorInfo describe(const TensorInfo& info) {
  const auto type = info.type == Float32    ? armnn::DataType::Float32
                    : info.type == QAsymmU8 ? armnn::DataType::QAsymmU8
                                            : armnn::DataType::QAsymmS8;
  const armnn::TensorShape shape(static_cast<unsigned>(info.shape.rank()), to_unsigned(info.shape).data());
  const float scale = info.type == Float32 ? 0 : detail::single_scale(info.quantization);
  return {shape, type, scale, info.quantization.zero_point};
}

armnn::IConnectableLayer* add_layer(armnn::INetwork& network, const Problem& p) {
  if (const auto* order = p.as<Permute>()) {
    const std::vector<unsigned> axes = to_unsigned(order->axes());
    return network.AddTransposeLayer({{axes.data(), static_cast<unsigned>(axes.size())}});
  }
  if (const auto* by = p.as<Pad>()) {
    armnn::PadDescriptor descriptor;
    for (int axis = 0; axis < by->before.rank(); ++axis) {
      descriptor.m_PadList.emplace_back(by->before[axis], by->after[axis]);
    }
    return network.AddPadLayer(descriptor);
  }
  if (const auto* norm = p.as<LocalResponseNorm>()) {
    armnn::NormalizationDescriptor descriptor;
    descriptor.m_DataLayout = norm->axis == 1 ? armnn::DataLayout::NCHW : armnn::DataLayout::NHWC;
    descriptor.m_NormSize = static_cast<std::uint32_t>(norm->size);
    descriptor.m_Alpha = norm->alpha / static_cast<float>(norm->size);
    descriptor.m_Beta = norm->beta;
    descriptor.m_K = norm->bias;
    return network.AddNormalizationLayer(descriptor);
  }
  return p.in().type == Float32 ? network.AddQuantizeLayer() : network.AddDequantizeLayer();
}

/// A network of one layer, on the reference back end.
Run prepare(const Problem& p) {
  const armnn::TensorInfo in = describe(p.in());
  const armnn::TensorInfo out = describe(p.out());
  const armnn::INetworkPtr network = armnn::INetwork::Create();
  const auto connect = [](armnn::IConnectableLayer* from, armnn::IConnectableLayer* to, const armnn::TensorInfo& info) {
    from->GetOutputSlot(0).Connect(to->GetInputSlot(0));
    from->GetOutputSlot(0).SetTensorInfo(info);
  };
  armnn::IConnectableLayer* layer = add_layer(*network, p);
  connect(network->AddInputLayer(0), layer, in);
  connect(layer, network->AddOutputLayer(0), out);

  armnn::NetworkId id = 0;
  require(runtime().LoadNetwork(id, armnn::Optimize(*network, {armnn::Compute::CpuRef}, runtime().GetDeviceSpec())));
  const armnn::InputTensors inputs = {{0, armnn::ConstTensor(in, p.in_data<void>())}};
  const armnn::OutputTensors outputs = {{0, armnn::Tensor(out, p.out_data<void>())}};
  return [id, inputs, outputs] { require(runtime().EnqueueWorkload(id, inputs, outputs)); };
}

/// Small workloads only, since this back end is written for clarity. It is a separate library, which may be absent.
bool supports(const Operation& operation, const TensorInfo& in, const TensorInfo& out) {
  if (out.element_count() > 300'000 || in.shape.rank() > 4) return false;
  if (!runtime().GetDeviceSpec().GetSupportedBackends().contains(armnn::Compute::CpuRef)) return false;
  if (const auto* by = std::get_if<Pad>(&operation)) return by->mode == PadMode::Constant;
  if (const auto* how = std::get_if<Convert>(&operation)) {
    return in.type == QAsymmS8 || (out.type == QAsymmS8 && how->rounding.ties == Ties::AwayFromZero);
  }
  return is_one_of<Permute, LocalResponseNorm>(operation);
}

const Implementation cpu_ref("armnn", Check::Exact, supports, prepare, "Arm NN " ARMNN_VERSION " (CpuRef)");

}  // namespace
}  // namespace qkern::bench::armnn_peer
