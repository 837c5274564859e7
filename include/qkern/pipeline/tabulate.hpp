// A chain from 8 bits to 8 bits has only 256 inputs per channel, so it can be run once, when planning.
#pragma once

#include <qkern/pipeline/fit_ramp.hpp>
#include <qkern/pipeline/transform.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

QKERN_COLD inline std::span<CodeTable> tabulate(std::span<const Transform> transforms, Index channels,
                                                PlanMemory& memory) {
  const std::span<CodeTable> tables = memory.array<CodeTable>(channels);
  for (Index c = 0; c < channels; ++c)
    run_transforms(transforms.front(), transforms.subspan(1), 256, tables[to_size(c)].data(), every_byte.data(), {c});
  return tables;
}

QKERN_COLD inline Transform lookup_transform(std::span<CodeTable> tables, Target target, PlanMemory& memory) {
  struct Lookup {
    LookupLoop loop;
    PerChannel<CodeTable> tables;
  };
  const auto look_up = [](const Transform& self, Index n, std::byte* out, const std::byte* in, Channel channel) {
    const auto& lookup = self.state_as<Lookup>();
    const auto [table, stride] = lookup.tables.from(channel);
    if (lookup.loop != nullptr && stride == 0) return map_codes(lookup.loop, table->data(), n, out, in);
    for (Index i = 0; i < n; ++i) out[i] = table[i * stride][static_cast<std::size_t>(in[i])];
  };
  return {look_up, &memory.make<Lookup>(lookup_loop_for(target), PerChannel<CodeTable>{tables}), 1, 1};
}

/// One multiply-add per element, in place of the tables. Empty unless the target's loop gives every entry of each.
QKERN_LAZY QKERN_COLD std::optional<Transform> ramp_transform(std::span<const CodeTable> tables, std::span<Ramp> ramps,
                                                              RampLoop loop, PlanMemory& memory) {
  struct Ramps {
    RampLoop loop;
    PerChannel<Ramp> ramps;
  };
  for (std::size_t c = 0; c < tables.size(); ++c) {
    if (loop == nullptr || !reproduces(loop, ramps[c], tables[c])) return std::nullopt;
  }
  const auto apply = [](const Transform& self, Index n, std::byte* out, const std::byte* in, Channel channel) {
    const auto& fitted = self.state_as<Ramps>();
    const Index length = channel.period > 0 && fitted.ramps.values.size() > 1 ? 1 : n;
    for (Index i = 0; i < n; i += length)
      map_codes(fitted.loop, fitted.ramps.at(channel.after(i).first), length, out + i, in + i);
  };
  return Transform{apply, &memory.make<Ramps>(loop, PerChannel<Ramp>{ramps}), 1, 1};
}

/// What splits pixels into planes and stands in for the tables, in one loop.
struct PixelRamps {
  PerChannel<FixedRamp> ramps;
  std::array<PixelRampLoop, 5> loops;  // By the number of channels.
};

/// For unsigned pixels. Null unless the target has such loops, and a fixed ramp gives every entry of each table.
QKERN_LAZY QKERN_COLD const PixelRamps* fit_pixel_ramps(std::span<const CodeTable> tables, std::span<const Ramp> ramps,
                                                        bool signed_out, Target target, PlanMemory& memory) {
  PixelRamps result{{memory.array<FixedRamp>(std::ssize(tables))}, {}};
  for (std::size_t channels = 0; channels < result.loops.size(); ++channels) {
    result.loops[channels] = SimdTargets::pick<PixelRampLoop>(
        target, [&](auto tag) { return pixel_ramp_loop_of(tag, signed_out, static_cast<Index>(channels)); });
  }
  if (result.loops.back() == nullptr) return nullptr;
  for (std::size_t c = 0; c < tables.size(); ++c) {
    const std::optional<FixedRamp> fixed = fixed_ramp(ramps[c], tables[c], signed_out);
    if (!fixed) return nullptr;
    result.ramps.values[c] = *fixed;
  }
  return &memory.make<PixelRamps>(result);
}

}  // namespace qkern::inline QKERN_ISA::detail
