#include "implementation.hpp"

#include <xnnpack.h>

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

namespace qkern::bench::xnnpack_peer {
namespace {

using enum DataType;

void require(xnn_status status) {
  if (status != xnn_status_success) throw std::runtime_error("XNNPACK failed with status " + std::to_string(status));
}

xnn_operator_t convert(const Problem& p) {
  xnn_operator_t op = nullptr;
  const auto n = static_cast<std::size_t>(p.in().element_count());
  if (p.out().type == Float16) {
    require(xnn_create_convert_nc_f32_f16(n, n, n, 0, &op));
    require(xnn_setup_convert_nc_f32_f16(op, 1, p.in_data<float>(), p.out_data<void>(), nullptr));
  } else if (p.out().type == QAsymmS8) {
    const Quantization& q = p.out().quantization;
    require(xnn_create_convert_nc_f32_qs8(n, n, n, q.scale, static_cast<std::int8_t>(q.zero_point), -128, 127, 0, &op));
    require(xnn_setup_convert_nc_f32_qs8(op, 1, p.in_data<float>(), p.out_data<std::int8_t>(), nullptr));
  } else {
    const Quantization& q = p.in().quantization;
    require(xnn_create_convert_nc_qs8_f32(n, n, n, q.scale, static_cast<std::int8_t>(q.zero_point), 0, &op));
    require(xnn_setup_convert_nc_qs8_f32(op, 1, p.in_data<std::int8_t>(), p.out_data<float>(), nullptr));
  }
  return op;
}

/// As H x (W * C), since a short last axis would slow XNNPACK unfairly.
xnn_operator_t pad(const Problem& p) {
  const auto merged = [&](const Dims& dims) {
    return std::array{static_cast<std::size_t>(dims[0]), static_cast<std::size_t>(dims[1] * p.in().shape[2])};
  };
  const bool is_f32 = p.in().type == Float32;
  const std::uint32_t zero = 0;
  xnn_operator_t op = nullptr;
  require((is_f32 ? xnn_create_constant_pad_nd_x32 : xnn_create_constant_pad_nd_x8)(&zero, 0, &op));
  require((is_f32 ? xnn_setup_constant_pad_nd_x32 : xnn_setup_constant_pad_nd_x8)(
      op, 2, merged(p.in().shape).data(), merged(p.as<Pad>()->before).data(), merged(p.as<Pad>()->after).data(),
      p.in_data<void>(), p.out_data<void>(), nullptr));
  return op;
}

xnn_operator_t softmax(const Problem& p) {
  const auto rows = static_cast<std::size_t>(p.in().shape[0]);
  const auto n = static_cast<std::size_t>(p.in().shape[1]);
  xnn_operator_t op = nullptr;
  require(xnn_create_softmax_nc_f32(n, n, n, 0, &op));
  require(xnn_setup_softmax_nc_f32(op, rows, p.in_data<float>(), p.out_data<float>(), nullptr));
  return op;
}

bool supports(const Operation& operation, const TensorInfo& in, const TensorInfo& out) {
  if (const auto* by = std::get_if<Pad>(&operation)) return by->mode == PadMode::Constant;
  if (!is_one_of<Convert>(operation)) return is_one_of<Softmax>(operation);
  return in.type == Float32 ? out.type == QAsymmS8 || out.type == Float16 : in.type == QAsymmS8 && out.type == Float32;
}

Run prepare(const Problem& p) {
  require(xnn_initialize(nullptr));
  const auto create = p.as<Pad>() != nullptr ? pad : p.as<Softmax>() != nullptr ? softmax : convert;
  const std::shared_ptr<xnn_operator> op(create(p), xnn_delete_operator);
  return [op] { require(xnn_run_operator(op.get(), nullptr)); };
}

const Implementation xnnpack("xnnpack", Check::WithinOneCode, supports, prepare);

}  // namespace
}  // namespace qkern::bench::xnnpack_peer
