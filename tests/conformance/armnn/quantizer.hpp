// Debian's libarmnn exports the quantizer but installs no header for it. These declarations match the binary interface
// of 20.08, so the members must keep their order.
#pragma once

#include <armnn/INetwork.hpp>
#include <armnn/Tensor.hpp>

namespace armnn {

struct QuantizerOptions {
  DataType activations;
  bool preserves_type = false;
};

// NOLINTBEGIN(readability-identifier-naming): the names are Arm NN's.
class INetworkQuantizer {
 public:
  static INetworkQuantizer* CreateRaw(INetwork* network, const QuantizerOptions& options);
  static void Destroy(INetworkQuantizer* quantizer);

  virtual void OverrideInputRange(LayerBindingId input, float min, float max) = 0;
  virtual void Refine(const InputTensors& inputs) = 0;
  virtual INetworkPtr ExportNetwork() = 0;

 protected:
  virtual ~INetworkQuantizer() = default;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace armnn
