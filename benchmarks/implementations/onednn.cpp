#include "implementation.hpp"

#include <dnnl.hpp>

#include <unordered_map>
#include <vector>

namespace qkern::bench::onednn_peer {
namespace {

using dnnl::memory;
using enum DataType;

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

/// Through the C interface, since the C++ one allocates on each call.
Run execute(const dnnl::primitive& primitive, const std::unordered_map<int, memory>& memories) {
  std::vector<dnnl_exec_arg_t> arguments;
  arguments.reserve(memories.size());
  for (const auto& [role, buffer] : memories) arguments.push_back({role, buffer.get()});
  return [primitive, memories, arguments, stream = dnnl::stream(engine())] {
    const int count = static_cast<int>(arguments.size());
    dnnl::error::wrap_c_api(dnnl_primitive_execute(primitive.get(), stream.get(), count, arguments.data()),
                            "oneDNN failed");
  };
}

/// A reorder computes `scale * (x - zero_in) + zero_out`, between any two layouts.
Run reorder(const Problem& p) {
  dnnl::primitive_attr attributes;
  TensorInfo in = p.in();
  if (const auto* order = p.as<Permute>()) {
    in = detail::with_axes(in, order->axes());
  } else {
    const Quantization& from = p.in().quantization;
    const Quantization& to = p.out().quantization;
    std::vector<float> scales;
    for (const float scale : to.has_axis ? to.scales : Borrowed<float>(&to.scale, 1))
      scales.push_back(from.scale / scale);
    attributes.set_output_scales(to.has_axis ? 1 << to.axis : 0, scales);
    if (from.zero_point != 0) attributes.set_zero_points(DNNL_ARG_SRC, 0, {from.zero_point});
    if (to.zero_point != 0) attributes.set_zero_points(DNNL_ARG_DST, 0, {to.zero_point});
  }
  const memory source = wrap(in, p.in_data<void>());
  const memory destination = wrap(p.out(), p.out_data<void>());
  return execute(dnnl::reorder(source, destination, attributes), {{DNNL_ARG_SRC, source}, {DNNL_ARG_DST, destination}});
}

Run lrn(const Problem& p) {
  const LocalResponseNorm& norm = *p.as<LocalResponseNorm>();
  const TensorInfo nchw = norm.axis == 1 ? p.in() : detail::with_axes(p.in(), {0, 3, 1, 2});
  const memory source = wrap(nchw, p.in_data<void>());
  const dnnl::lrn_forward::desc desc(dnnl::prop_kind::forward_inference, dnnl::algorithm::lrn_across_channels,
                                     source.get_desc(), norm.size, norm.alpha, norm.beta, norm.bias);
  return execute(dnnl::lrn_forward({desc, engine()}),
                 {{DNNL_ARG_SRC, source}, {DNNL_ARG_DST, wrap(nchw, p.out_data<void>())}});
}

Run layer_norm(const Problem& p) {
  const LayerNorm& norm = *p.as<LayerNorm>();
  const memory source = wrap(p.in(), p.in_data<void>());
  const TensorInfo row{Float32, {norm.gamma.size()}};
  const auto flags = dnnl::normalization_flags::use_scale | dnnl::normalization_flags::use_shift;
  const dnnl::layer_normalization_forward::desc desc(dnnl::prop_kind::forward_inference, source.get_desc(),
                                                     norm.epsilon, flags);
  return execute(dnnl::layer_normalization_forward({desc, engine()}),
                 {{DNNL_ARG_SRC, source},
                  {DNNL_ARG_DST, wrap(p.out(), p.out_data<void>())},
                  {DNNL_ARG_SCALE, wrap(row, norm.gamma.data())},
                  {DNNL_ARG_SHIFT, wrap(row, norm.beta.data())}});
}

Run softmax(const Problem& p) {
  const memory source = wrap(p.in(), p.in_data<void>());
  const dnnl::softmax_forward::desc desc(dnnl::prop_kind::forward_inference, source.get_desc(), 1);
  return execute(dnnl::softmax_forward({desc, engine()}),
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

const Implementation onednn("onednn", Check::WithinOneCode, supports, prepare);

}  // namespace
}  // namespace qkern::bench::onednn_peer
