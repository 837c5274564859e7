#include "implementation.hpp"

#include <Eigen/Core>
#include <unsupported/Eigen/CXX11/Tensor>

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

namespace qkern::bench::eigen_peer {
namespace {

using enum DataType;

template <class T>
auto flat(T* data, const TensorInfo& info) {
  return Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>, Eigen::Aligned64>(data, info.element_count());
}

template <class T, int Rank>
using TensorMap = Eigen::TensorMap<Eigen::Tensor<T, Rank, Eigen::RowMajor>>;

template <int Rank>
Eigen::array<Eigen::Index, std::size_t{Rank}> to_array(const Dims& dims) {
  Eigen::array<Eigen::Index, std::size_t{Rank}> result{};
  std::copy(dims.begin(), dims.end(), result.begin());
  return result;
}

template <class Code>
Run quantize(const Problem& p) {
  return [&p] {
    const Quantization& q = p.out().quantization;
    const auto codes = (flat(p.in_data<float>(), p.in()) / q.scale).rint() + static_cast<float>(q.zero_point);
    const auto clamped =
        codes.max(float{std::numeric_limits<Code>::min()}).min(float{std::numeric_limits<Code>::max()});
    flat(p.out_data<Code>(), p.out()) = clamped.template cast<Code>();
  };
}

/// As a tensor expression, whose casts Eigen vectorizes.
template <class Half>
Run cast(const Problem& p) {
  return [&p] {
    const Eigen::Index n = p.in().element_count();
    TensorMap<Half, 1>(p.out_data<Half>(), n) = TensorMap<float, 1>(p.in_data<float>(), n).cast<Half>();
  };
}

Run convert(const Problem& p) {
  if (p.out().type == Float16) return cast<Eigen::half>(p);
  if (p.out().type == BFloat16) return cast<Eigen::bfloat16>(p);
  if (p.out().type == QAsymmS8) return quantize<std::int8_t>(p);
  if (p.out().type == QSymmS16) return quantize<std::int16_t>(p);
  return [&p] {
    const Quantization& q = p.in().quantization;
    const auto steps = flat(p.in_data<std::int8_t>(), p.in()).cast<int>() - q.zero_point;
    flat(p.out_data<float>(), p.out()) = steps.cast<float>() * q.scale;
  };
}

template <class T, int Rank>
Run shuffle(const Problem& p) {
  return [&p] {
    const TensorMap<T, Rank> in(p.in_data<T>(), to_array<Rank>(p.in().shape));
    TensorMap<T, Rank>(p.out_data<T>(), to_array<Rank>(p.out().shape)) =
        in.shuffle(to_array<Rank>(p.as<Permute>()->axes()));
  };
}

template <class T>
Run permute(const Problem& p) {
  switch (p.in().shape.rank()) {
    case 2: return shuffle<T, 2>(p);
    case 3: return shuffle<T, 3>(p);
    case 4: return shuffle<T, 4>(p);
    default: return shuffle<T, 6>(p);
  }
}

/// As H x (W * C), since a short last axis would slow Eigen unfairly.
template <class T>
Run pad(const Problem& p) {
  return [&p] {
    const Pad& by = *p.as<Pad>();
    const Shape& in = p.in().shape;
    const Shape& out = p.out().shape;
    Eigen::array<std::pair<Eigen::Index, Eigen::Index>, 2> amounts;
    amounts[0] = {by.before[0], by.after[0]};
    amounts[1] = {by.before[1] * in[2], by.after[1] * in[2]};
    TensorMap<T, 2>(p.out_data<T>(), out[0], out[1] * out[2]) =
        TensorMap<T, 2>(p.in_data<T>(), in[0], in[1] * in[2]).pad(amounts);
  };
}

using Row = Eigen::Map<const Eigen::ArrayXf>;
using OutRow = Eigen::Map<Eigen::ArrayXf>;

/// Calls `normalize(y, x, index)` for each stretch of `length` elements.
template <class Normalize>
Run for_each_row(const Problem& p, Eigen::Index length, const Normalize& normalize) {
  return [&p, length, normalize] {
    for (Eigen::Index i = 0; i < p.in().element_count() / length; ++i) {
      normalize(OutRow(p.out_data<float>() + i * length, length), Row(p.in_data<float>() + i * length, length),
                static_cast<std::size_t>(i));
    }
  };
}

Run normalize(const Problem& p) {
  const Eigen::Index n = p.in().shape[p.in().shape.rank() - 1];
  if (const auto* norm = p.as<LayerNorm>()) {
    return for_each_row(p, n, [norm, n](OutRow y, const Row& x, std::size_t /*index*/) {
      const float mean = x.mean();
      const float inverse = 1 / std::sqrt((x - mean).square().mean() + norm->epsilon);
      y = (x - mean) * inverse * Row(norm->gamma.data(), n) + Row(norm->beta.data(), n);
    });
  }
  if (const auto* norm = p.as<RmsNorm>()) {
    return for_each_row(p, n, [norm, n](OutRow y, const Row& x, std::size_t /*index*/) {
      y = x * (1 / std::sqrt(x.square().mean() + norm->epsilon)) * Row(norm->gamma.data(), n);
    });
  }
  if (const auto* norm = p.as<InstanceNorm>()) {
    return for_each_row(p, p.in().shape[2] * n, [norm](OutRow y, const Row& x, std::size_t channel) {
      const float mean = x.mean();
      const float factor = norm->gamma[channel] / std::sqrt((x - mean).square().mean() + norm->epsilon);
      y = (x - mean) * factor + norm->beta[channel];
    });
  }
  return for_each_row(p, n, [](OutRow y, const Row& x, std::size_t /*index*/) { y = x * (1 / x.matrix().norm()); });
}

bool supports(const Operation& operation, const TensorInfo& in, const TensorInfo& out) {
  if (const auto* by = std::get_if<Pad>(&operation)) return by->mode == PadMode::Constant;
  if (!is_one_of<Convert>(operation)) return is_one_of<Permute, LayerNorm, RmsNorm, L2Norm, InstanceNorm>(operation);
  return !in.quantization.has_axis && !out.quantization.has_axis && out.type != Float8E4M3FN &&
         (in.type == Float32 || out.type == Float32);
}

Run prepare(const Problem& p) {
  const bool is_f32 = p.in().type == Float32;
  if (p.as<Permute>() != nullptr) return is_f32 ? permute<float>(p) : permute<std::uint8_t>(p);
  if (p.as<Pad>() != nullptr) return is_f32 ? pad<float>(p) : pad<std::uint8_t>(p);
  return normalizes(p.operation()) ? normalize(p) : convert(p);
}

std::string version() {
#if defined(EIGEN_VERSION_STRING)
  return "Eigen " EIGEN_VERSION_STRING;
#else
  return "Eigen 3." + std::to_string(EIGEN_MAJOR_VERSION) + "." + std::to_string(EIGEN_MINOR_VERSION);
#endif
}

const Implementation eigen("eigen", Check::WithinOneCode, supports, prepare, version());

}  // namespace
}  // namespace qkern::bench::eigen_peer
