// The elementwise work of a fused pass. Transforms call the same loops as the kernels, so they give the same bytes.
#pragma once

#include <qkern/engine/access/piece_codecs.hpp>
#include <qkern/engine/stage.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// The channel of the first of some elements, and how it changes from one element to the next.
struct Channel {
  Index first = 0;
  Index period = 0;  // With 0 it stays. Otherwise each element has the next channel, and this many make a cycle.

  [[nodiscard]] Channel after(Index n) const { return {period > 0 ? (first + n) % period : first, period}; }
};

/// One value per channel of the pass's output, or one for all, or none if nothing reads it.
template <class T>
struct PerChannel {
  std::span<T> values{};

  [[nodiscard]] Stream<const T> from(Channel channel) const {
    if (values.size() == 1) return {values.data(), 0};
    return {values.data() + channel.first, channel.period > 0 ? 1 : 0};
  }

  [[nodiscard]] T at(Index channel) const { return *from({channel}).data; }

  /// Follows a change of the channel axis. A border channel never sees the values so far, so any will do for it.
  QKERN_NOINLINE void remap(PlanMemory& memory, Index extent, const AxisMap& map) {
    if (values.size() <= 1) return;
    const std::span<T> moved = memory.array<T>(extent);
    for (Index c = 0; c < extent; ++c) moved[to_size(c)] = values[to_size(larger(map.run_at(c).source, 0))];
    values = moved;
  }

  /// Repeats the values, so that those of a whole tile follow any channel.
  QKERN_NOINLINE void cycle(PlanMemory& memory) {
    if (values.size() <= 1) return;
    const std::span<T> cycled = memory.array<T>(std::ssize(values) + tile_length);
    std::memcpy(cycled.data(), values.data(), values.size_bytes());
    repeat_period(cycled.data(), std::ssize(values), std::ssize(cycled));
    values = cycled;
  }
};

/// Turns stored elements into others: a decode, a `RealMap`, an encode, or a table that stands for several.
struct Transform {
  void (*function)(const Transform& self, Index n, std::byte* out, const std::byte* in, Channel channel);
  const void* state;  // What the function needs besides the parameters.
  Index in_size;
  Index out_size;
  // Those of these that it uses are equally long.
  PerChannel<float> first{};  // Scales, or a map's first parameters.
  PerChannel<float> second{};
  PerChannel<std::int32_t> zero_points{};

  void run(Index n, std::byte* out, const std::byte* in, Channel channel) const {
    function(*this, n, out, in, channel);
  }

  [[nodiscard]] bool has_channels() const { return first.values.size() > 1 || zero_points.values.size() > 1; }

  template <class State>
  [[nodiscard]] const State& state_as() const {
    return *static_cast<const State*>(state);
  }

  [[nodiscard]] AffinePiece piece(Channel channel, Index n) const {
    const Stream<const float> scales = first.from(channel);
    return {scales.data, zero_points.from(channel).data, n,
            scales.stride == 0 ? Spacing::Uniform : Spacing::PerElement};
  }
};

inline float* as_reals(std::byte* bytes) { return reinterpret_cast<float*>(bytes); }
inline const float* as_reals(const std::byte* bytes) { return reinterpret_cast<const float*>(bytes); }

QKERN_COLD inline Transform with_parameters(Transform transform, const TensorInfo& info, PlanMemory& memory) {
  const Index count = info.quantization.has_axis ? info.shape[quantized_axis(info)] : 1;
  transform.first = {memory.array<float>(count)};
  transform.zero_points = {memory.array<std::int32_t>(count)};
  for (Index c = 0; c < count; ++c) {
    const Affine parameters = affine_at(info.quantization, c);
    transform.first.values[to_size(c)] = parameters.scale;
    transform.zero_points.values[to_size(c)] = parameters.zero_point;
  }
  return transform;
}

QKERN_COLD inline Transform decode_transform(const Source& from, Target target, PlanMemory& memory) {
  const auto decode = [](const Transform& self, Index n, std::byte* out, const std::byte* in, Channel channel) {
    self.state_as<PieceDecoder>()(self.piece(channel, n), as_reals(out), in, Traffic::Cached);
  };
  return with_parameters({decode, &memory.make<PieceDecoder>(from, target), from.type.bytes, 4}, from.info, memory);
}

QKERN_COLD inline Transform encode_transform(const Sink& to, Target target, PlanMemory& memory) {
  const auto encode = [](const Transform& self, Index n, std::byte* out, const std::byte* in, Channel channel) {
    self.state_as<PieceEncoder>()(self.piece(channel, n), out, as_reals(in), Traffic::Cached);
  };
  return with_parameters({encode, &memory.make<PieceEncoder>(to, target), 4, to.type.bytes}, to.info, memory);
}

/// `transform` has the parameters, since a later stage may have moved the map's channels.
inline void run_map(const RealMap& map, const Transform& transform, Index n, float* out, const float* in,
                    Channel channel) {
  const Stream<const float> first = transform.first.from(channel);
  const Stream<const float> second = transform.second.from(channel);
  if (const RealMapLoop loop = first.stride != 0 ? map.varying : map.uniform) {
    return run_loop(loop, n, Stream<float>{out}, Stream<const float>{in}, first, second);
  }
  for (Index i = 0; i < n; ++i) out[i] = map.one(in[i], first.data[i * first.stride], second.data[i * second.stride]);
}

QKERN_COLD inline Transform with_parameters(Transform transform, const RealMap& map, PlanMemory& memory) {
  const auto count = larger(larger(std::ssize(map.first.values), std::ssize(map.second.values)), 1);
  transform.first = {memory.array<float>(count)};
  transform.second = {memory.array<float>(count)};
  for (Index c = 0; c < count; ++c) {
    transform.first.values[to_size(c)] = value_of(map.first, c);
    transform.second.values[to_size(c)] = value_of(map.second, c);
  }
  return transform;
}

QKERN_COLD inline Transform map_transform(const RealMap& map, PlanMemory& memory) {
  const auto apply = [](const Transform& self, Index n, std::byte* out, const std::byte* in, Channel channel) {
    run_map(self.state_as<RealMap>(), self, n, as_reals(out), as_reals(in), channel);
  };
  return with_parameters({apply, &memory.make<RealMap>(map), 4, 4}, map, memory);
}

/// `decode` and then `map`, for codes that are a pixel's levels. Within one channel, a single loop does both.
QKERN_COLD inline Transform level_map_transform(const Transform& decode, const RealMap& map, PlanMemory& memory) {
  struct Parts {
    Transform decode;
    RealMap map;
  };
  const auto apply = [](const Transform& self, Index n, std::byte* out, const std::byte* in, Channel channel) {
    const auto& parts = self.state_as<Parts>();
    if (const Stream<const float> first = self.first.from(channel); first.stride == 0) {
      const Stream<const std::uint8_t> levels{reinterpret_cast<const std::uint8_t*>(in)};
      return run_loop(parts.map.of_levels, n, Stream<float>{as_reals(out)}, levels, first, self.second.from(channel));
    }
    parts.decode.run(n, out, in, {});
    run_map(parts.map, self, n, as_reals(out), as_reals(out), channel);
  };
  return with_parameters({apply, &memory.make<Parts>(decode, map), 1, 4}, map, memory);
}

/// A gather is no faster than this.
inline void look_up_reals(Index n, float* out, const std::byte* codes, const float* values) {
  constexpr Index turn = 8;
  Index i = 0;
  for (; i + turn <= n; i += turn) {
    QKERN_UNROLL
    for (Index k = 0; k < turn; ++k) out[i + k] = values[std::to_integer<std::size_t>(codes[i + k])];
  }
  for (; i < n; ++i) out[i] = values[std::to_integer<std::size_t>(codes[i])];
}

/// `table` has 256 values for each channel. The zero points say where a channel's start, and so follow a remap.
QKERN_COLD inline Transform table_transform(std::span<const float> table, PlanMemory& memory) {
  const auto look_up = [](const Transform& self, Index n, std::byte* out, const std::byte* in, Channel channel) {
    const auto [starts, stride] = self.zero_points.from(channel);
    const float* const values = &self.state_as<float>();
    if (stride == 0) return look_up_reals(n, as_reals(out), in, values + *starts);
    for (Index i = 0; i < n; ++i) as_reals(out)[i] = values[starts[i] + std::to_integer<int>(in[i])];
  };
  Transform result{look_up, memory.copy(table).data(), 1, 4};
  result.zero_points = {memory.array<std::int32_t>(std::ssize(table) / 256)};
  for (std::size_t c = 0; c < table.size() / 256; ++c)
    result.zero_points.values[c] = static_cast<std::int32_t>(256 * c);
  return result;
}

/// Runs one transform after another, a tile at a time.
QKERN_NOINLINE inline void run_transforms(const Transform& first, std::span<const Transform> rest, Index n,
                                          std::byte* out, const std::byte* in, Channel channel) {
  if (rest.empty() && channel.period == 0) return first.run(n, out, in, channel);
  std::array<ByteTile<>, 2> tiles;
  for_each_tile(n, [&](Index done, Index length) {
    first.run(length, rest.empty() ? out + done * first.out_size : tiles[0].data(), in + done * first.in_size, channel);
    for (std::size_t i = 0; i < rest.size(); ++i) {
      std::byte* to = i + 1 == rest.size() ? out + done * rest.back().out_size : tiles[(i + 1) % 2].data();
      rest[i].run(length, to, tiles[i % 2].data(), channel);
    }
    channel = channel.after(length);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail
