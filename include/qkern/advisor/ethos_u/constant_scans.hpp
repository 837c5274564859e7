// What the rules need to know of all the elements of a constant.
#pragma once

#include <qkern/advisor/tflite/graph.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// Scans each of a model's constants once, however many operators and tensors share its buffer. A buffer can also be
/// given ever new shapes or zero points, so the work is bounded: past the bound, a new scan has no result.
class ConstantScans {
 public:
  explicit ConstantScans(Index file_bytes) : elements_left_(file_bytes + spare_elements) {}

  /// The largest sum of distances from the zero point over the weights of one output channel.
  std::optional<Index> largest_weight_sum(const Tensor& weights, bool has_channels_last) {
    return once(has_channels_last ? Kind::ColumnSums : Kind::RowSums, weights, [&] {
      const Index channels = has_channels_last ? weights.depth() : weights.shape[0];
      const Index each = weights.elements() / channels;
      Index largest = 0;
      for (Index channel = 0; channel < channels; ++channel) {
        const Index zero = weights.zero_point(static_cast<std::size_t>(channel));
        Index sum = 0;
        for (Index i = 0; i < each; ++i) {
          sum += std::abs(weights.integer(has_channels_last ? i * channels + channel : channel * each + i) - zero);
        }
        largest = std::max(largest, sum);
      }
      return largest;
    });
  }

  /// How many of the elements repeat an earlier one.
  std::optional<Index> repeated_elements(const Tensor& tensor) {
    return once(Kind::Repeats, tensor, [&] {
      Extents values(static_cast<std::size_t>(tensor.elements()));
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = tensor.integer(static_cast<Index>(i));
      std::sort(values.begin(), values.end());
      return static_cast<Index>(values.end() - std::unique(values.begin(), values.end()));
    });
  }

  /// The largest element, or 0 if none is positive.
  std::optional<Index> largest_element(const Tensor& tensor) {
    return once(Kind::Elements, tensor, [&] {
      const Index count = tensor.elements();
      Index largest = 0;
      for (Index i = 0; i < count; ++i) largest = std::max(largest, tensor.integer(i));
      return largest;
    });
  }

 private:
  enum class Kind : std::uint8_t { RowSums, ColumnSums, Elements, Repeats };
  using Key = std::tuple<const std::byte*, Kind, TensorType, Extents, std::vector<Index>>;

  static constexpr Index spare_elements = Index{1} << 24U;

  template <class Scan>
  std::optional<Index> once(Kind kind, const Tensor& tensor, const Scan& scan) {
    Key key{tensor.data.data(), kind, tensor.type, tensor.shape, tensor.zero_points};
    if (const auto found = results_.find(key); found != results_.end()) return found->second;
    if (tensor.elements() > elements_left_) return std::nullopt;
    elements_left_ -= tensor.elements();
    return results_[std::move(key)] = scan();
  }

  Index elements_left_;
  std::map<Key, Index> results_;
};

}  // namespace qkern::inline QKERN_ISA::advisor::detail
