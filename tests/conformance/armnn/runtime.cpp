#include "runtime.hpp"

#include <stdexcept>

namespace conformance {
namespace {

void require(armnn::Status status) {
  if (status != armnn::Status::Success) throw std::runtime_error("Arm NN could not run the network");
}

void connect(armnn::IConnectableLayer& from, armnn::IConnectableLayer& to, const armnn::TensorInfo& info) {
  from.GetOutputSlot(0).Connect(to.GetInputSlot(0));
  from.GetOutputSlot(0).SetTensorInfo(info);
}

}  // namespace

void ArmNn::run(const AddLayer& add_layer, const Operand& x, Operand& y) {
  const armnn::INetworkPtr network = armnn::INetwork::Create();
  armnn::IConnectableLayer& layer = *add_layer(*network);
  connect(*network->AddInputLayer(0), layer, x.info);
  connect(layer, *network->AddOutputLayer(0), y.info);

  armnn::NetworkId id = 0;
  require(runtime_->LoadNetwork(id, armnn::Optimize(*network, {armnn::Compute::CpuRef}, runtime_->GetDeviceSpec())));
  require(runtime_->EnqueueWorkload(id, {{0, armnn::ConstTensor(x.info, x.tensor.bytes.data())}},
                                    {{0, armnn::Tensor(y.info, y.tensor.bytes.data())}}));
  require(runtime_->UnloadNetwork(id));
}

}  // namespace conformance
