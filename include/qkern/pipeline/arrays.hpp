#pragma once

#include <qkern/core/quantization.hpp>

#include <iterator>
#include <memory>
#include <span>
#include <vector>

namespace qkern::inline QKERN_ISA::detail {

/// Owns copies of borrowed arrays. They never move, and copies of this object share them.
class Arrays {
 public:
  /// Points `values` at a copy, which it also returns for changing.
  template <class Array>
  auto own(Array& values) {
    const auto copy =
        std::make_shared<std::vector<std::iter_value_t<decltype(values.begin())>>>(values.begin(), values.end());
    owned_.push_back(copy);
    values = *copy;
    return std::span(*copy);
  }

  void own(Quantization& quantization) {
    own(quantization.scales);
    own(quantization.zero_points);
    own(quantization.scale_bits);
  }

 private:
  std::vector<std::shared_ptr<const void>> owned_;
};

}  // namespace qkern::inline QKERN_ISA::detail
