// The elementwise work of a fused pass. Transforms call the same loops as the kernels, so they give the same bytes.
#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/kernels/standardize/reference.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::detail {

/// The channel of the first of some elements, and whether each next element has the next channel.
struct Channel {
  Index first = 0;
  bool advances = false;

  [[nodiscard]] Channel after(Index n) const { return {advances ? first + n : first, advances}; }
};

/// One value per channel of the pass's output, or one for all.
template <class T>
struct PerChannel {
  std::vector<T> values;

  [[nodiscard]] Stream<const T> from(Channel channel) const {
    if (values.size() == 1) return {values.data(), 0};
    return {values.data() + channel.first, channel.advances ? 1 : 0};
  }

  [[nodiscard]] T at(Index channel) const { return *from({channel}).data; }

  /// Channel i takes the value of channel `sources[i]`.
  void gather(std::span<const Index> sources) {
    if (values.size() == 1) return;
    std::vector<T> gathered;
    for (const Index source : sources) gathered.push_back(values[to_size(source)]);
    values = std::move(gathered);
  }
};

/// Turns stored elements into others: a decode, a standardize, an encode, or a table that stands for several.
struct Transform {
  using Function = std::function<void(const Transform&, Index n, std::byte* out, const std::byte* in, Channel)>;

  Function function;
  Index in_size = 4;
  Index out_size = 4;
  PerChannel<float> scales{{1.0f}};  // These three are equally long, unless a transform does not use one.
  PerChannel<float> means{{0.0f}};
  PerChannel<std::int32_t> zero_points{{0}};

  void run(Index n, std::byte* out, const std::byte* in, Channel channel) const {
    function(*this, n, out, in, channel);
  }

  [[nodiscard]] bool has_channels() const { return scales.values.size() > 1; }

  [[nodiscard]] AffinePiece parameters(Channel channel, Index n) const {
    const Stream<const float> first = scales.from(channel);
    return {first.data, zero_points.from(channel).data, n, first.stride == 0 ? Spacing::Uniform : Spacing::PerElement};
  }

  void set_parameters(const TensorInfo& info) {
    scales.values.clear();
    zero_points.values.clear();
    for (Index i = 0; i < (info.quantization.has_axis ? info.shape[quantized_axis(info)] : 1); ++i) {
      const Affine parameters = affine_at(info.quantization, i);
      scales.values.push_back(parameters.scale);
      zero_points.values.push_back(parameters.zero_point);
    }
  }
};

inline float* as_reals(std::byte* bytes) { return reinterpret_cast<float*>(bytes); }
inline const float* as_reals(const std::byte* bytes) { return reinterpret_cast<const float*>(bytes); }

inline Transform decode_transform(const Source& from, Target target) {
  Transform result{[decode = PieceDecoder(from, target)](const Transform& transform, Index n, std::byte* out,
                                                         const std::byte* in, Channel channel) {
    decode(transform.parameters(channel, n), as_reals(out), in, Traffic::Cached);
  }};
  result.in_size = from.type.bytes;
  result.set_parameters(from.info);
  return result;
}

inline Transform encode_transform(const Sink& to, Target target) {
  Transform result{[encode = PieceEncoder(to, target)](const Transform& transform, Index n, std::byte* out,
                                                       const std::byte* in, Channel channel) {
    encode(transform.parameters(channel, n), out, as_reals(in), Traffic::Cached);
  }};
  result.out_size = to.type.bytes;
  result.set_parameters(to.info);
  return result;
}

inline Transform standardize_transform(const Standardize& by, Target target) {
  const auto loops =
      SimdTargets::pick<LoopPair<StandardizeLoop>>(target, []<class Rows>(Rows) { return Rows::standardize(); });
  Transform result{[loops](const Transform& transform, Index n, std::byte* out, const std::byte* in, Channel channel) {
    const auto means = transform.means.from(channel);
    const auto stddevs = transform.scales.from(channel);
    if (const StandardizeLoop loop = loops.pick(means.stride != 0)) {
      return run_loop(loop, n, Stream<float>{as_reals(out)}, Stream<const float>{as_reals(in)}, means, stddevs);
    }
    for (Index i = 0; i < n; ++i) {
      as_reals(out)[i] = standardized(as_reals(in)[i], means.data[i * means.stride], stddevs.data[i * stddevs.stride]);
    }
  }};
  const auto spread = [count = std::max<std::size_t>({by.mean.size(), by.stddev.size(), 1})](
                          std::span<const float> values, float absent) {
    if (values.size() > 1) return std::vector<float>(values.begin(), values.end());
    return std::vector<float>(count, values.empty() ? absent : values[0]);
  };
  result.means.values = spread(by.mean, 0);
  result.scales.values = spread(by.stddev, 1);
  return result;
}

/// Runs one transform after another, a tile at a time.
inline void run_transforms(std::span<const Transform> transforms, Index n, std::byte* out, const std::byte* in,
                           Channel channel) {
  if (transforms.size() == 1) return transforms[0].run(n, out, in, channel);
  std::array<ByteTile<>, 2> tiles;
  for_each_tile(n, [&](Index done, Index length) {
    const std::byte* from = in + done * transforms.front().in_size;
    for (std::size_t i = 0; i < transforms.size(); ++i) {
      std::byte* to = i + 1 == transforms.size() ? out + done * transforms.back().out_size : tiles[i % 2].data();
      transforms[i].run(length, to, from, channel.after(done));
      from = to;
    }
  });
}

}  // namespace qkern::inline QKERN_ISA::detail
