// What smaller weights would cost in error, and gain on the NPU.
// `patch_weights` and `collect_weight_formats` make the data, in headers of their own.
#pragma once

#include <qkern/advisor/compilation.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// The weights that share a scale.
enum class Granularity : std::uint8_t {
  Tensor,   ///< All of them.
  Channel,  ///< Those of one output channel.
  Block,    ///< A run of `weight_block_size` within one output channel.
};

/// The length of a block of weights.
inline constexpr Index weight_block_size = 32;

/// Some weights, quantized symmetrically in one way.
struct WeightFormat {
  int bits = 8;               ///< 8 or 4.
  Granularity granularity{};  ///< What shares a scale.
  Index packed_bytes = 0;     ///< The codes, and 4 bytes for each scale.
  Distortion error{};         ///< Against the real values of the weights as they are stored.
};

/// One tensor of weights, and the first operator that reads it.
struct LayerFormats : OperatorInfo {
  std::string stored_type{};            ///< TFLite's name, such as "INT8".
  Index weights = 0;                    ///< How many there are.
  Index stored_bytes = 0;               ///< The codes, and their scales.
  std::vector<WeightFormat> formats{};  ///< For 8 bits and then 4, by tensor, channel and block.
  std::string reason{};                 ///< Why there are no formats, or "".
};

/// How to change a model's int8 weights. Pruning comes first, and clustering keeps its zeros.
struct PatchOptions {
  double prune = 0;  ///< The share of each tensor to set to zero, from 0 to below 1. The smallest codes go.
  int clusters = 0;  ///< The most distinct codes to leave in each tensor, from 2 to 256, or 0 for no clustering.
};

/// One tensor of weights that was patched, and the first operator that reads it.
struct PatchedLayer : OperatorInfo {
  Index weights = 0;       ///< How many there are.
  Index zeros = 0;         ///< How many are now zero.
  int distinct_codes = 0;  ///< How many values they now take.
  Distortion error{};      ///< Against their real values before.
};

/// What a patch changed.
struct PatchSummary {
  PatchOptions options{};               ///< What was asked for.
  std::vector<PatchedLayer> layers{};   ///< In order.
  Distortion error{};                   ///< Over all of them. It does not predict accuracy.
  std::vector<std::string> warnings{};  ///< What was left as it was, or repaired.
};

/// A patched copy of a model.
struct Patch {
  Model model;           ///< The copy. `write_model` refuses to put it over the original.
  PatchSummary summary;  ///< What was changed.
};

/// What a patch gains, by Vela's estimates. The model's accuracy is not evaluated.
struct Optimization {
  PatchSummary patch{};        ///< What was changed.
  std::string vela_version{};  ///< "" if Vela did not run.
  Change cycles{};             ///< On the NPU.
  Change sram_bytes{};         ///< At its peak.
  Change dram_bytes{};         ///< At its peak.
  Change flash_bytes{};        ///< On the chip and off it.
};

/// The granularity in lower case, such as "channel".
constexpr const char* name(Granularity granularity) noexcept {
  return granularity == Granularity::Tensor ? "tensor" : granularity == Granularity::Channel ? "channel" : "block";
}

/// Compares the compilations of a model and of its patched copy, for one target.
inline Optimization collect_optimization(const PatchSummary& patch, const Compilation& original,
                                         const Compilation& optimized) {
  const auto compare = [&](Figure NpuEstimate::* figure) {
    return detail::change(original.estimate.*figure, optimized.estimate.*figure);
  };
  return {patch,
          original.vela_version,
          compare(&NpuEstimate::cycles),
          compare(&NpuEstimate::sram_bytes),
          compare(&NpuEstimate::dram_bytes),
          compare(&NpuEstimate::flash_bytes)};
}

}  // namespace qkern::inline QKERN_ISA::advisor
