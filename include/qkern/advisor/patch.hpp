// Makes a copy of a model with pruned or clustered weights. Only their bytes change, so the rest is sure to survive.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/optimization.hpp>
#include <qkern/advisor/read_model.hpp>
#include <qkern/advisor/sparsify.hpp>
#include <qkern/advisor/tflite/weights.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

namespace detail {

/// Why some int8 weights cannot be patched, or "".
inline const char* why_unpatchable(const Weights& weights) {
  const Tensor& tensor = *weights.tensor;
  if (tensor.is_external) return "they are in an external file";
  if (tensor.is_compressed) return "they are stored sparsely";
  if (tensor.details.kind != DetailsKind::None) return "they are not quantized per tensor or per channel";
  if (weights.is_also_other) return "their buffer has another use";
  if (tensor.scales.empty()) return "they have no scale";
  for (std::size_t i = 0; i < tensor.scales.size(); ++i) {
    if (!std::isfinite(256 * tensor.scales[i])) return "a scale is not finite, or is too large";
    if (tensor.zero_point(i) != tensor.zero_point(0)) return "their zero points differ";
  }
  return std::in_range<std::int8_t>(tensor.zero_point(0)) ? "" : "their zero point is out of range";
}

/// Changes `codes`, a copy of the weights, and adds the error to `total`.
inline PatchedLayer patch_layer(const Weights& weights, std::span<std::int8_t> codes, const PatchOptions& options,
                                DistortionSum& total) {
  const Tensor& tensor = *weights.tensor;
  const auto zero = static_cast<std::int8_t>(tensor.zero_point(0));
  prune(codes, zero, options.prune);
  if (options.clusters > 0) {
    // Zeros are the cheapest weights to encode. But of only two codes, one for each sign is far better.
    const bool keeps_zeros = options.prune > 0 || options.clusters > 2;
    cluster(codes, static_cast<std::size_t>(options.clusters), keeps_zeros ? &zero : nullptr);
  }

  const Index run = tensor.scales.size() > 1 ? volume(tensor.shape, tensor.quantized_axis + 1) : 1;
  DistortionSum sum;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const float scale = tensor.scales[i / static_cast<std::size_t>(run) % tensor.scales.size()];
    const float before = scale * static_cast<float>(element<std::int8_t>(tensor.data, i) - zero);
    const float after = scale * static_cast<float>(codes[i] - zero);
    sum.add(before, after);
    total.add(before, after);
  }
  return {weights.layer, std::ssize(codes), std::count(codes.begin(), codes.end(), zero),
          static_cast<int>(Histogram(codes).size()), sum.error()};
}

}  // namespace detail

/// Prunes and clusters the int8 weights of a copy, with no retraining. It repairs any wrong `quantized_dimension` too.
inline Result<Patch> patch_weights(const Model& model, const PatchOptions& options) {
  using namespace detail;
  if (!(options.prune >= 0 && options.prune < 1)) {
    return refusal({"prune must be from 0 to below 1, but is ", static_cast<float>(options.prune)});
  }
  if (options.clusters != 0 && (options.clusters < 2 || options.clusters > 256)) {
    return refusal({"clusters must be from 2 to 256, but is ", options.clusters});
  }

  std::vector<std::byte> bytes(model.bytes().begin(), model.bytes().end());
  PatchSummary summary{options};
  DistortionSum total;
  Index other_types = 0;
  for (const Weights& weights : find_weights(model)) {
    if (weights.tensor->type != TensorType::Int8) {
      ++other_types;
    } else if (const std::string_view why = why_unpatchable(weights); !why.empty()) {
      summary.warnings.push_back(join({"the weights of operator ", weights.layer.index, " were not patched: ", why}));
    } else {
      auto* codes = reinterpret_cast<std::int8_t*>(in_copy(bytes, model, weights.tensor->data).data());
      const auto count = static_cast<std::size_t>(weights.tensor->elements());
      summary.layers.push_back(patch_layer(weights, {codes, count}, options, total));
    }
  }
  summary.error = total.error();
  if (other_types > 0)
    summary.warnings.push_back("only int8 weights are patched, which leaves " + counted(other_types, "tensor"));
  if (summary.layers.empty()) summary.warnings.emplace_back("no weights were patched");
  for (const Bytes field : data_of(model).graph.wrong_axis_fields) {
    for (std::byte& byte : in_copy(bytes, model, field)) byte = std::byte{0};
  }

  const Result<Model> copy = parse_model(std::move(bytes), data_of(model).origin);
  if (!copy.ok()) return refusal({"the patched copy cannot be read: ", copy.status().message()});
  return Patch{*copy, std::move(summary)};
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
