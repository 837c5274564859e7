// Random calls of every kernel that splits its work, for the suite and for the program with real threads.
#pragma once

#include "support/random_frame.hpp"
#include "support/scaled_weights.hpp"

#include <functional>

namespace qkern::test::split {

using Call = std::function<Status(const Context&)>;
/// Receives a call, and the tensor that it writes.
using Verify = std::function<void(Tensor& out, const Call& call)>;

/// What `call` leaves in all of `out`'s memory, gaps included.
inline std::string written_by(Tensor& out, const Call& call, const Context& context) {
  out.clear();
  REQUIRE_EQ(std::string(call(context).message()), "");
  const auto bytes = out.view().buffer();
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// For any SIMD target that can run here, or the reference if there is none.
inline Context simd_context(Random& random) {
  std::vector<Context> choices = contexts();
  if (choices.size() > 1) std::erase_if(choices, [](const Context& c) { return c.target == Target::Reference; });
  return random.pick(choices);
}

/// Of several tiles, so that there is something to split.
inline Shape shape_for(Random& random, Index most = 9000) {
  while (true) {
    const Shape shape = random.shape(1 + random.below(4), most);
    if (TensorInfo{.shape = shape}.element_count() >= most / 6) return shape;
  }
}

/// Often packed, since those types share bytes.
inline DataType code_type(Random& random) {
  return random.pick(
      std::array{DataType::QAsymmU8, DataType::QAsymmS8, DataType::QSymmS16, DataType::QAsymmU4, DataType::QAsymmS2});
}

inline Tensor tensor_for(Random& random, DataType type, const Shape& shape) {
  return random.tensor(type, shape, random.any_parameters(type, shape, 8));
}

inline Tensor input_for(Random& random, DataType type, const Shape& shape) {
  Tensor in = tensor_for(random, type, shape);
  if (type == DataType::Float32) {
    random.fill_with_reals(in, -3, 5);
  } else {
    random.fill_with_bits(in);
  }
  return in;
}

inline DataType real_or_code_type(Random& random) { return random.one_in(2) ? DataType::Float32 : code_type(random); }

/// Verifies `kernel(in, out, context)` between any types and layouts, and sometimes in place.
template <class Kernel>
void between_any(Random& random, const Shape& shape, const Verify& verify, const Kernel& kernel) {
  Tensor in = input_for(random, real_or_code_type(random), shape);
  if (in.spec().type == DataType::Float32 && random.one_in(2)) {  // This can send its neighbours through f64.
    in.set_bits(static_cast<std::size_t>(random.below(static_cast<int>(in.size()))), std::bit_cast<Bits>(3e38f));
  }
  if (random.one_in(4)) {
    Tensor both(in.spec().type, shape, in.parameters(), in.view().info().strides);
    return verify(both, [&](const Context& context) {
      std::ranges::copy(in.view().buffer(), both.view().buffer().begin());
      return kernel(both.view(), both.view(), context);
    });
  }
  Tensor out = tensor_for(random, real_or_code_type(random), shape);
  verify(out, [&](const Context& context) { return kernel(in.view(), out.view(), context); });
}

inline void conversions(Random& random, const Verify& verify) {
  const Shape shape = shape_for(random);
  const Tensor in = input_for(random, real_or_code_type(random), shape);
  Tensor out = tensor_for(random, real_or_code_type(random), shape);
  verify(out, [&](const Context& c) {
    if (!out.spec().quantized()) {
      return in.spec().quantized() ? dequantize(in.view(), out.view(), c) : cast(in.view(), out.view(), c);
    }
    return in.spec().quantized() ? requantize(in.view(), out.view(), c) : quantize(in.view(), out.view(), c);
  });
}

inline void standardizing(Random& random, const Verify& verify) {
  const Shape shape = shape_for(random);
  const int axis = random.below(shape.rank());
  const std::vector<float> mean = random.floats(shape[axis], -1, 1);
  const std::vector<float> stddev = random.floats(shape[axis], 0.5, 2);
  between_any(random, shape, verify, [&](const AnyView& in, const AnyView& out, const Context& c) {
    return standardize(in, out, {.axis = axis, .mean = mean, .stddev = stddev}, c);
  });
}

inline void padding(Random& random, const Verify& verify) {
  Shape shape = shape_for(random);
  Tensor in = random.tensor(real_or_code_type(random), shape, Parameters{});
  random.fill_with_bits(in);
  Pad by{.mode = static_cast<PadMode>(random.one_in(3) ? 0 : random.below(5)), .fill = Fill::real(1)};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const Index most = shape[axis] / 3;
    for (Dims* side : {&by.before, &by.after}) {
      side->push_back(random.one_in(2) ? 0 : random.between(-most / 2, most + 1));
      shape[axis] += (*side)[axis];
    }
  }
  Tensor out = random.one_in(3) ? tensor_for(random, code_type(random), shape)
                                : random.tensor(in.spec().type, shape, Parameters{});
  verify(out, [&](const Context& c) { return pad(in.view(), out.view(), by, c); });
}

inline void permuting(Random& random, const Verify& verify) {
  Tensor in = random.tensor(real_or_code_type(random), shape_for(random), Parameters{});
  random.fill_with_bits(in);
  const Permute by(random.order(in.shape().rank()));
  Tensor out = random.tensor(in.spec().type, output_info(in.view().info(), by)->shape, Parameters{});
  verify(out, [&](const Context& c) { return permute(in.view(), out.view(), by, c); });
}

/// Height by width by channels, of random bytes, and sometimes with a gap after each row.
inline Tensor image_for(Random& random, Index height, Index width, Index channels) {
  const Dims strides{width * channels + random.between(0, 2), channels, 1};
  Tensor image(DataType::QAsymmU8, {height, width, channels}, {}, strides);
  random.fill_with_bits(image);
  return image;
}

inline void selecting(Random& random, const Verify& verify) {
  const Tensor in = image_for(random, random.between(5, 20), random.between(20, 90), 4);
  Tensor out = image_for(random, in.shape()[0], in.shape()[1], 3);
  verify(out, [&](const Context& c) { return select_channels(in.view(), out.view(), {2, 1, 0}, c); });
}

inline void colouring(Random& random, const Verify& verify) {
  const RandomFrame camera(random);
  Tensor out = image_for(random, camera.frame.height, camera.frame.width, 3);
  verify(out, [&](const Context& c) { return yuv_to_rgb(camera.frame, out.view(), {}, c); });
}

inline void resizing(Random& random, const Verify& verify) {
  const DataType type = weighted_type(random);
  const Frames from{1, random.between(5, 20), random.between(20, 60), random.between(1, 4)};
  const Frames to = from.sized(random.between(5, 20), random.between(20, 60));
  Tensor in = input_frame(random, type, from);
  random.fill_with_reals(in, 0, 200);
  Tensor out = frame_tensor(random, type, to);
  const Resize how = random_resize(random, to);
  const bool has_borders = random.one_in(2);
  verify(out, [&](const Context& c) {
    if (!has_borders) return resize(in.view(), out.view(), how, c);
    return letterbox(in.view(), out.view(), {to.width, to.height, {}, how.interpolation, how.resampling}, c).status();
  });
}

inline void turning(Random& random, const Verify& verify) {
  const Frames from{1, random.between(65, 200), random.between(65, 200), random.between(1, 4)};
  const Tensor in = input_frame(random, DataType::QAsymmU8, from);
  const Orient how{random.below(4), random.one_in(2)};
  Tensor out = random.tensor(DataType::QAsymmU8, output_info(in.view().info(), how)->shape, Parameters{});
  verify(out, [&](const Context& c) { return orient(in.view(), out.view(), how, c); });
}

inline void cutting_regions(Random& random, const Verify& verify) {
  const Frames from{1, random.between(20, 60), random.between(20, 60), random.between(1, 4)};
  const Frames to{2, random.between(5, 40), random.between(20, 60), from.channels, true};
  const Tensor in = input_frame(random, DataType::QAsymmU8, from);
  Tensor out = frame_tensor(random, DataType::QAsymmU8, to);
  const std::array<ImageBox, 2> boxes{{{-5, 3, 30, 70}, {8, 2, 19, 15}}};
  const std::array maps = {random_map(random, from), random_map(random, from)};
  const Places places = random.one_in(2) ? Places(boxes) : Places(maps);
  verify(out,
         [&](const Context& c) { return extract_regions(in.view(), places, out.view(), {2, to.width, to.height}, c); });
}

inline void rescaling(Random& random, const Verify& verify) {
  const Shape shape = shape_for(random);
  const Tensor in = input_for(random, code_type(random), shape);
  Tensor out = tensor_for(random, code_type(random), shape);
  const Rounding rule = random.one_in(2) ? rounding::tflite_reference : rounding::xnnpack;
  verify(out, [&](const Context& c) { return requantize(in.view(), out.view(), rule, c); });
}

inline void quantizing_dynamically(Random& random, const Verify& verify) {
  const Tensor in = input_for(random, DataType::Float32, shape_for(random));
  Tensor out = random.tensor(random.one_in(2) ? DataType::QAsymmS8 : DataType::QAsymmU4, in.shape(), Parameters{});
  const Calibration rule = random.one_in(2) ? calibration::onnx : calibration::onnx.narrow();
  verify(out,
         [&](const Context& c) { return dynamic_quantize(in.view(), out.view(), rule, rounding::onnx, c).status(); });
}

/// The tensor that it verifies holds the scales.
inline void choosing(Random& random, const Verify& verify) {
  const Tensor in = input_for(random, DataType::Float32, shape_for(random));
  const Parameters kind{.axis = random.below(in.shape().rank()), .block_size = random.pick(std::array{0, 0, 3, 32})};
  Tensor out(DataType::Float32, kind.grid(in.shape()));
  const AlongAxis along{.axis = kind.axis,
                        .block_size = kind.block_size,
                        .scales = {reinterpret_cast<float*>(out.view().buffer().data()), out.size()}};
  verify(out, [&](const Context& c) {
    return choose_quantization(in.view(), DataType::QSymmS8, along, calibration::onnx.symmetric(), c).status();
  });
}

inline void normalizing(Random& random, const Verify& verify) {
  const Shape shape = shape_for(random, 30000);
  const int axis = random.below(shape.rank());
  const int kind = random.below(6);
  const std::vector<float> gamma = random.floats(shape[axis], 0.5, 2);
  between_any(random, shape, verify, [&](const AnyView& in, const AnyView& out, const Context& c) {
    switch (kind) {
      case 0: return layer_norm(in, out, {.axis = axis}, c);
      case 1: return rms_norm(in, out, {.axis = axis}, c);
      case 2: return l1_norm(in, out, {.axis = axis}, c);
      case 3: return l2_norm(in, out, {.axis = axis}, c);
      case 4: return instance_norm(in, out, {.axis = axis, .gamma = gamma}, c);
      default: return group_norm(in, out, {.groups = std::gcd(shape[axis], 60), .axis = axis, .gamma = gamma}, c);
    }
  });
}

inline void batch_normalizing(Random& random, const Verify& verify) {
  const Shape shape = shape_for(random);
  const int axis = random.below(shape.rank());
  std::vector<float> mean = random.floats(shape[axis], -1, 1);
  const std::vector<float> variance = random.floats(shape[axis], 0.5, 2);
  if (random.one_in(4)) mean.back() = 3e38f;  // Sends its batch through f64.
  between_any(random, shape, verify, [&](const AnyView& in, const AnyView& out, const Context& c) {
    return batch_norm(in, out, {.axis = axis, .mean = mean, .variance = variance}, c);
  });
}

inline void softmaxing(Random& random, const Verify& verify) {
  const Shape shape = shape_for(random, 30000);
  const int axis = random.below(shape.rank());
  between_any(random, shape, verify, [&](const AnyView& in, const AnyView& out, const Context& c) {
    return softmax(in, out, {.axis = axis}, c);
  });
}

inline void responding(Random& random, const Verify& verify) {
  const Shape shape = shape_for(random);
  const Tensor in = input_for(random, real_or_code_type(random), shape);
  Tensor out = tensor_for(random, real_or_code_type(random), shape);
  const LocalResponseNorm by{.size = random.between(2, 4),
                             .alpha = 0.5f,
                             .axis = random.below(shape.rank()),
                             .region = static_cast<LocalResponseNorm::Region>(random.below(std::min(shape.rank(), 3)))};
  verify(out, [&](const Context& c) { return local_response_norm(in.view(), out.view(), by, c); });
}

/// Either direction. All the packed arrays lie in one tensor.
inline void packing_weights(Random& random, const Verify& verify) {
  const PackedLayout layout = random_packed_layout(random, random.between(4000, 18000));
  Tensor weights = random.tensor(layout.type, layout.shape);
  Tensor packed(DataType::QAsymmU8, {layout.bytes});
  if (random.one_in(2)) {
    random.fill_with_reals(weights, -3, 5);
    return verify(packed, [&](const Context& c) { return layout.pack(weights.view(), packed.view().buffer(), c); });
  }
  random.fill_with_bits(packed);
  verify(weights, [&](const Context& c) { return layout.unpack(packed.view().buffer(), weights.view(), c); });
}

/// A kind of call.
/// The blocks are held as a tensor of bytes.
inline void converting_blocks(Random& random, const Verify& verify) {
  const DataType type = random.pick(all_block_types);
  const TensorInfo info{type, {random.between(17, 35), block_size(type) * (block_size(type) == 32 ? 3 : 1)}};
  Tensor reals = tensor_for(random, random.one_in(2) ? DataType::Float32 : DataType::BFloat16, info.shape);
  random.fill_with_reals(reals, -3, 5);
  Tensor bytes(DataType::QAsymmU8, {storage_bytes(info)});
  const AnyView blocks(bytes.view().buffer(), info);
  const std::vector<float> importance = random.floats(random.one_in(2) ? info.shape[1] : 0, 0, 9);
  verify(bytes, [&](const Context& c) { return quantize(reals.view(), blocks, Importance{importance}, c); });
  verify(reals, [&](const Context& c) { return dequantize(blocks, reals.view(), c); });
}

struct Case {
  const char* name;
  void (*make)(Random& random, const Verify& verify);
};

inline constexpr std::array cases = {
    Case{"convert", conversions},
    Case{"block types", converting_blocks},
    Case{"standardize", standardizing},
    Case{"pad", padding},
    Case{"permute", permuting},
    Case{"normalizations", normalizing},
    Case{"batch_norm", batch_normalizing},
    Case{"softmax", softmaxing},
    Case{"local_response_norm", responding},
    Case{"fixed-point requantize", rescaling},
    Case{"dynamic_quantize", quantizing_dynamically},
    Case{"choose_quantization", choosing},
    Case{"pack and unpack", packing_weights},
    Case{"select_channels", selecting},
    Case{"yuv_to_rgb", colouring},
    Case{"resize and letterbox", resizing},
    Case{"orient", turning},
    Case{"regions and warps", cutting_regions},
};

}  // namespace qkern::test::split
