#include <qkern/formats/parameters.hpp>

#include "implementation.hpp"
#include "xnnpack_api.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace qkern::bench::xnnpack_peer {
namespace {

void require(Outcome outcome) {
  if (outcome == Outcome::Success) return;
  throw std::runtime_error("XNNPACK failed with status " + std::to_string(static_cast<int>(outcome)));
}

/// Takes over an operator that has its shapes.
Run run_of(Operator* shaped, SetUp* set_up, const Problem& p) {
  const std::shared_ptr<Operator> op(shaped, xnn_delete_operator);
  require(set_up(op.get(), p.in_data<void>(), p.out_data<void>()));
  return [op] { require(xnn_run_operator(op.get(), nullptr)); };
}

/// `Invalid` if XNNPACK cannot convert such a tensor.
Element element_of(const TensorInfo& info) {
  if (info.quantization.has_axis) return Element::Invalid;
  switch (info.type) {
    case DataType::Float32: return Element::Float32;
    case DataType::Float16: return Element::Float16;
    case DataType::BFloat16: return Element::BFloat16;
    case DataType::QAsymmS8: return Element::QuantizedS8;
    case DataType::QAsymmU8: return Element::QuantizedU8;
    default: return Element::Invalid;
  }
}

Run convert(const Problem& p) {
  const auto coding_of = [](const Quantization& q) { return Coding{q.zero_point, detail::single_scale(q)}; };
  const Coding from = coding_of(p.in().quantization);
  const Coding to = coding_of(p.out().quantization);
  const auto n = static_cast<std::size_t>(p.in().element_count());
  Operator* op = nullptr;
  require(xnn_create_unary_elementwise_nc(Unary::Convert, element_of(p.in()), element_of(p.out()), nullptr, nullptr,
                                          &from, &to, 0, &op));
  require(xnn_reshape_unary_elementwise_nc(op, 1, n, n, n, nullptr));
  return run_of(op, xnn_setup_unary_elementwise_nc, p);
}

/// As H x (W * C), since a short last axis would slow XNNPACK unfairly.
Run pad(const Problem& p) {
  const auto merged = [&](const Dims& dims) {
    return std::array{static_cast<std::size_t>(dims[0]), static_cast<std::size_t>(dims[1] * p.in().shape[2])};
  };
  const bool is_f32 = p.in().type == DataType::Float32;
  const std::uint32_t zero = 0;
  Operator* op = nullptr;
  require((is_f32 ? xnn_create_constant_pad_nd_x32 : xnn_create_constant_pad_nd_x8)(&zero, 0, &op));
  require((is_f32 ? xnn_reshape_constant_pad_nd_x32 : xnn_reshape_constant_pad_nd_x8)(
      op, 2, merged(p.in().shape).data(), merged(p.as<Pad>()->before).data(), merged(p.as<Pad>()->after).data(),
      nullptr));
  return run_of(op, is_f32 ? xnn_setup_constant_pad_nd_x32 : xnn_setup_constant_pad_nd_x8, p);
}

Run transpose(const Problem& p) {
  const auto sizes = [](const Dims& dims) { return std::vector<std::size_t>(dims.begin(), dims.end()); };
  const std::vector<std::size_t> shape = sizes(p.in().shape);
  const bool is_f32 = p.in().type == DataType::Float32;
  Operator* op = nullptr;
  require((is_f32 ? xnn_create_transpose_nd_x32 : xnn_create_transpose_nd_x8)(0, &op));
  require((is_f32 ? xnn_reshape_transpose_nd_x32 : xnn_reshape_transpose_nd_x8)(
      op, shape.size(), shape.data(), sizes(p.as<Permute>()->axes()).data(), nullptr));
  return run_of(op, is_f32 ? xnn_setup_transpose_nd_x32 : xnn_setup_transpose_nd_x8, p);
}

Run softmax(const Problem& p) {
  const auto rows = static_cast<std::size_t>(p.in().shape[0]);
  const auto n = static_cast<std::size_t>(p.in().shape[1]);
  Operator* op = nullptr;
  require(xnn_create_softmax_nc_f32(0, &op));
  require(xnn_reshape_softmax_nc_f32(op, n, n, n, rows, nullptr));
  return run_of(op, xnn_setup_softmax_nc_f32, p);
}

bool supports(const Operation& operation, const TensorInfo& in, const TensorInfo& out) {
  if (const auto* by = std::get_if<Pad>(&operation)) return by->mode == PadMode::Constant;
  if (is_one_of<Convert>(operation)) return element_of(in) != Element::Invalid && element_of(out) != Element::Invalid;
  return is_one_of<Permute, Softmax>(operation);
}

Run prepare(const Problem& p) {
  require(xnn_initialize(nullptr));
  if (p.as<Pad>() != nullptr) return pad(p);
  if (p.as<Permute>() != nullptr) return transpose(p);
  return p.as<Softmax>() != nullptr ? softmax(p) : convert(p);
}

const Implementation xnnpack("xnnpack", Check::WithinOneCode, supports, prepare,
                             "XNNPACK of ExecuTorch " QKERN_EXECUTORCH_VERSION);

}  // namespace
}  // namespace qkern::bench::xnnpack_peer
