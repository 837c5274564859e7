// A chain from 8 bits to 8 bits has only 256 inputs per channel, so it can be run once, when planning.
#pragma once

#include <qkern/pipeline/fit_ramp.hpp>
#include <qkern/pipeline/transform.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

QKERN_COLD inline std::span<CodeTable> tabulate(std::span<const Transform> transforms, Index channels, PlanMemory& memory) {
  const std::span<CodeTable> tables = memory.array<CodeTable>(channels);
  for (Index c = 0; c < channels; ++c)
    run_transforms(transforms, 256, tables[to_size(c)].data(), every_byte.data(), {c});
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

/// One multiply-add per element, in place of the tables.
struct Ramps {
  RampLoop loop;
  PerChannel<Ramp> ramps;
  PerChannel<FixedRamp> fixed_ramps;
  std::array<PixelRampLoop, 5> pixel_loops;  // By the number of channels. Null unless every table has a fixed ramp.

  [[nodiscard]] Transform transform() const {
    const auto apply = [](const Transform& self, Index n, std::byte* out, const std::byte* in, Channel channel) {
      const auto& fitted = self.state_as<Ramps>();
      const Index length = channel.advances && fitted.ramps.values.size() > 1 ? 1 : n;
      for (Index i = 0; i < n; i += length)
        map_codes(fitted.loop, fitted.ramps.at(channel.after(i).first), length, out + i, in + i);
    };
    return {apply, this, 1, 1};
  }
};

/// Null unless the target's own loop then gives every entry of every table.
QKERN_LAZY QKERN_COLD const Ramps* fit_ramps(std::span<const CodeTable> tables, bool signed_in, bool signed_out, Target target,
                                  PlanMemory& memory) {
  Ramps result{ramp_loop_for(target, signed_in, signed_out),
               {memory.array<Ramp>(std::ssize(tables))},
               {memory.array<FixedRamp>(std::ssize(tables))},
               {}};
  if (result.loop == nullptr) return nullptr;
  bool are_fixed = !signed_in;
  for (std::size_t c = 0; c < tables.size(); ++c) {
    const Ramp ramp = result.ramps.values[c] = best_ramp(tables[c], signed_in, signed_out);
    if (!reproduces(result.loop, ramp, tables[c])) return nullptr;
    const std::optional<FixedRamp> fixed = are_fixed ? fixed_ramp(ramp, tables[c], signed_out) : std::nullopt;
    are_fixed = fixed.has_value();
    if (fixed) result.fixed_ramps.values[c] = *fixed;
  }
  for (std::size_t channels = 0; are_fixed && channels < result.pixel_loops.size(); ++channels) {
    result.pixel_loops[channels] = SimdTargets::pick<PixelRampLoop>(
        target, [&](auto tag) { return pixel_ramp_loop_of(tag, signed_out, static_cast<Index>(channels)); });
  }
  return &memory.make<Ramps>(result);
}

}  // namespace qkern::inline QKERN_ISA::detail
