#pragma once

#include "tensor.hpp"

#include <armnn/INetwork.hpp>
#include <armnn/IRuntime.hpp>

#include <functional>

namespace conformance {

/// Arm NN's reference back end, CpuRef, running one layer at a time.
class ArmNn {
 public:
  using AddLayer = std::function<armnn::IConnectableLayer*(armnn::INetwork&)>;

  /// A tensor as both libraries see it.
  struct Operand {
    armnn::TensorInfo info;
    Tensor tensor;
  };

  /// Overwrites the bytes of `y`. Throws if Arm NN refuses.
  void run(const AddLayer& add_layer, const Operand& x, Operand& y);

 private:
  armnn::IRuntimePtr runtime_ = armnn::IRuntime::Create({});
};

}  // namespace conformance
