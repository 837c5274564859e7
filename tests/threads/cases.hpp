// Random calls of every kernel that splits its work, for the suite and for the program with real threads.
#pragma once

#include "support/random.hpp"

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
inline Shape shape_for(Random& random) {
  while (true) {
    const Shape shape = random.shape(1 + random.below(4), 9000);
    if (TensorInfo{.shape = shape}.element_count() >= 1500) return shape;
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
  if (in.spec().type == DataType::Float32 && random.one_in(2)) {  // These send their neighbours through f64.
    for (int i = 0; i < 40; ++i) {
      in.set_bits(static_cast<std::size_t>(random.below(static_cast<int>(in.size()))), std::bit_cast<Bits>(3e38f));
      if (random.one_in(2)) break;
    }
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

/// A kind of call.
struct Case {
  const char* name;
  void (*make)(Random& random, const Verify& verify);
};

inline constexpr std::array cases = {
    Case{"convert", conversions},
    Case{"standardize", standardizing},
    Case{"pad", padding},
    Case{"permute", permuting},
};

}  // namespace qkern::test::split
