#include <qkern/formats/parameters.hpp>

#include "implementation.hpp"

#include <dnnl.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace qkern::bench::onednn_peer {
namespace {

using dnnl::memory;
using enum DataType;
using Arguments = std::unordered_map<int, memory>;

constexpr auto inference = dnnl::prop_kind::forward_inference;

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

memory wrap(const TensorInfo& info, const void* data) {
  const Dims strides = detail::strides_of(info);
  const auto type = info.type == Float32    ? memory::data_type::f32
                    : info.type == QAsymmU8 ? memory::data_type::u8
                                            : memory::data_type::s8;
  const memory::desc desc({info.shape.begin(), info.shape.end()}, type, memory::dims(strides.begin(), strides.end()));
  return {desc, engine(), const_cast<void*>(data)};
}

template <class T>
memory copy_of(std::span<const T> values, memory::data_type type) {
  memory copy({{std::ssize(values)}, type, memory::format_tag::x}, engine());
  std::ranges::copy(values, static_cast<T*>(copy.get_data_handle()));
  return copy;
}

/// Through the C interface, since the C++ one allocates on each call.
Run execute(const dnnl::primitive& primitive, const Arguments& memories) {
  std::vector<dnnl_exec_arg_t> arguments;
  arguments.reserve(memories.size());
  for (const auto& [role, buffer] : memories) arguments.push_back({role, buffer.get()});
  return [primitive, memories, arguments, stream = dnnl::stream(engine())] {
    const int count = static_cast<int>(arguments.size());
    dnnl::error::wrap_c_api(dnnl_primitive_execute(primitive.get(), stream.get(), count, arguments.data()),
                            "oneDNN failed");
  };
}

/// Adds a tensor's scales and zero point. A neutral one is left out, which lets oneDNN pick simpler code.
void add_quantization(dnnl::primitive_attr& attributes, Arguments& arguments, int role, const Quantization& q) {
  const float scale = detail::single_scale(q);
  if (q.has_axis || scale != 1) {
    attributes.set_scales_mask(role, q.has_axis ? 1 << q.axis : 0);
    const std::span<const float> scales = q.has_axis ? std::span<const float>(q.scales) : std::span(&scale, 1);
    arguments[DNNL_ARG_ATTR_SCALES | role] = copy_of(scales, memory::data_type::f32);
  }
  if (q.zero_point != 0) {
    attributes.set_zero_points_mask(role, 0);
    arguments[DNNL_ARG_ATTR_ZERO_POINTS | role] = copy_of(std::span(&q.zero_point, 1), memory::data_type::s32);
  }
}

/// A reorder computes `(x - zero_in) * scale_in / scale_out + zero_out`, between any two layouts.
Run reorder(const Problem& p) {
  const auto* order = p.as<Permute>();
  const memory source = wrap(order != nullptr ? detail::with_axes(p.in(), order->axes()) : p.in(), p.in_data<void>());
  const memory destination = wrap(p.out(), p.out_data<void>());
  Arguments arguments = {{DNNL_ARG_SRC, source}, {DNNL_ARG_DST, destination}};
  dnnl::primitive_attr attributes;
  add_quantization(attributes, arguments, DNNL_ARG_SRC, p.in().quantization);
  add_quantization(attributes, arguments, DNNL_ARG_DST, p.out().quantization);
  return execute(dnnl::reorder(source, destination, attributes), arguments);
}

Run lrn(const Problem& p) {
  const LocalResponseNorm& norm = *p.as<LocalResponseNorm>();
  const TensorInfo nchw = norm.axis == 1 ? p.in() : detail::with_axes(p.in(), {0, 3, 1, 2});
  const memory source = wrap(nchw, p.in_data<void>());
  const dnnl::lrn_forward::primitive_desc desc(engine(), inference, dnnl::algorithm::lrn_across_channels,
                                               source.get_desc(), source.get_desc(), norm.size, norm.alpha, norm.beta,
                                               norm.bias);
  return execute(dnnl::lrn_forward(desc), {{DNNL_ARG_SRC, source}, {DNNL_ARG_DST, wrap(nchw, p.out_data<void>())}});
}

Run layer_norm(const Problem& p) {
  const LayerNorm& norm = *p.as<LayerNorm>();
  const memory source = wrap(p.in(), p.in_data<void>());
  const auto flags = dnnl::normalization_flags::use_scale | dnnl::normalization_flags::use_shift;
  const dnnl::layer_normalization_forward::primitive_desc desc(engine(), inference, source.get_desc(),
                                                               source.get_desc(), norm.epsilon, flags);
  return execute(dnnl::layer_normalization_forward(desc),
                 {{DNNL_ARG_SRC, source},
                  {DNNL_ARG_DST, wrap(p.out(), p.out_data<void>())},
                  {DNNL_ARG_SCALE, copy_of<float>(norm.gamma, memory::data_type::f32)},
                  {DNNL_ARG_SHIFT, copy_of<float>(norm.beta, memory::data_type::f32)}});
}

Run softmax(const Problem& p) {
  const memory source = wrap(p.in(), p.in_data<void>());
  const dnnl::softmax_forward::primitive_desc desc(engine(), inference, dnnl::algorithm::softmax_accurate,
                                                   source.get_desc(), source.get_desc(), 1);
  return execute(dnnl::softmax_forward(desc),
                 {{DNNL_ARG_SRC, source}, {DNNL_ARG_DST, wrap(p.out(), p.out_data<void>())}});
}

/// It has no pad and no 4-bit or 16-bit codes. Its narrow floats are slow generic code on AVX2, which is no baseline.
bool supports(const Operation& operation, const TensorInfo& in, const TensorInfo& out) {
  const auto is_native = [](DataType type) {
    return type == Float32 || type == QAsymmU8 || type == QAsymmS8 || type == QSymmS8;
  };
  return is_one_of<Convert, Permute, LocalResponseNorm, LayerNorm, Softmax>(operation) && is_native(in.type) &&
         is_native(out.type);
}

Run prepare(const Problem& p) {
  if (p.as<LocalResponseNorm>() != nullptr) return lrn(p);
  if (p.as<Softmax>() != nullptr) return softmax(p);
  return p.as<LayerNorm>() != nullptr ? layer_norm(p) : reorder(p);
}

std::string version() {
  const dnnl::version_t& v = *dnnl::version();
  return "oneDNN " + std::to_string(v.major) + "." + std::to_string(v.minor) + "." + std::to_string(v.patch);
}

const Implementation onednn("onednn", Check::WithinOneCode, supports, prepare, version());

}  // namespace
}  // namespace qkern::bench::onednn_peer
