#pragma once

#include "case.hpp"

#include <qkern/qkern.hpp>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace conformance {

/// A tensor and its parameters, which erased views borrow.
class Operand {
 public:
  explicit Operand(Tensor tensor) : tensor_(std::move(tensor)), info_{tensor_.format->type, tensor_.shape} {}
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;

  /// Takes the inputs `scale` and `zero_point` with this prefix, and the attributes that spread them.
  void set_parameters(const Case& test, const std::string& prefix) {
    const Tensor& scale = test.input(prefix + "scale");
    const Tensor& zero_point = test.input(prefix + "zero_point");
    if (zero_point.format->is_integer()) {
      zero_points_ = zero_point.values<std::int32_t>();
    } else if (zero_point.values<double>() == std::vector<double>(zero_point.size())) {
      zero_points_.assign(zero_point.size(), 0);
    } else {
      throw std::runtime_error("a float's zero point must be 0");
    }

    const qkern::DataType type = scale.format->type;
    // The `axis` of any other operation is its own.
    if (!test.attributes.contains("axis") || (test.op != "quantize" && test.op != "dequantize")) {
      info_.quantization =
          qkern::Affine{static_cast<float>(scale.scalar()), static_cast<std::int32_t>(zero_point.scalar()), type};
    } else if (type != qkern::DataType::Float32) {
      for (std::size_t i = 0; i < scale.size(); ++i)
        scale_bits_.push_back(static_cast<std::uint16_t>(scale.bits_at(i)));
      type == qkern::DataType::Float16 ? spread(test, qkern::Float16Scales{scale_bits_})
                                       : spread(test, qkern::BFloat16Scales{scale_bits_});
    } else {
      scales_ = scale.values<float>();
      spread(test, scales_);
    }
  }

  qkern::AnyConstView in() const { return qkern::view(tensor_.bytes, info_); }
  qkern::AnyView out() { return qkern::view(tensor_.bytes, info_); }
  const Tensor& tensor() const { return tensor_; }

 private:
  template <class Scales>
  void spread(const Case& test, Scales&& scales) {
    const int axis = test.integer("axis");
    info_.quantization = test.attributes.contains("block_size")
                             ? qkern::per_block(axis, test.integer("block_size"), scales, zero_points_)
                             : qkern::per_axis(axis, scales, zero_points_);
  }

  Tensor tensor_;
  qkern::TensorInfo info_;
  std::vector<float> scales_;
  std::vector<std::uint16_t> scale_bits_;
  std::vector<std::int32_t> zero_points_;
};

}  // namespace conformance
