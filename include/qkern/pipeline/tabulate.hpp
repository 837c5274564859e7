// A chain from 8 bits to 8 bits has only 256 inputs per channel, so it can be run once, when planning.
#pragma once

#include <qkern/engine/tables/code_table.hpp>
#include <qkern/pipeline/fit_ramp.hpp>
#include <qkern/pipeline/transform.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace qkern::inline QKERN_ISA::detail {

inline std::vector<CodeTable> tabulate(std::span<const Transform> transforms, Index channels) {
  std::vector<CodeTable> tables(to_size(channels));
  for (Index c = 0; c < channels; ++c)
    run_transforms(transforms, 256, tables[to_size(c)].data(), every_byte.data(), {c});
  return tables;
}

inline Transform lookup_transform(std::vector<CodeTable> tables, Target target) {
  const auto look_up = [loop = lookup_loop_for(target), each = PerChannel<CodeTable>{std::move(tables)}](
                           const Transform&, Index n, std::byte* out, const std::byte* in, Channel channel) {
    const auto [table, stride] = each.from(channel);
    if (loop != nullptr && stride == 0) return map_codes(loop, table->data(), n, out, in);
    for (Index i = 0; i < n; ++i) out[i] = table[i * stride][std::to_integer<std::size_t>(in[i])];
  };
  return {look_up, 1, 1};
}

/// One multiply-add per element, in place of the tables.
class Ramps {
 public:
  /// None unless the target's own loop then gives every entry of every table.
  static std::optional<Ramps> fit(const std::vector<CodeTable>& tables, bool signed_in, bool signed_out,
                                  Target target) {
    Ramps result;
    result.target_ = target;
    result.signed_out_ = signed_out;
    result.loop_ = ramp_loop_for(target, signed_in, signed_out);
    if (result.loop_ == nullptr) return std::nullopt;
    for (const CodeTable& table : tables) {
      const Ramp ramp = result.ramps_.values.emplace_back(best_ramp(table, signed_in, signed_out));
      if (!reproduces(result.loop_, ramp, table)) return std::nullopt;
      if (const auto fixed = signed_in ? std::nullopt : fixed_ramp(ramp, table, signed_out))
        result.fixed_ramps_.values.push_back(*fixed);
    }
    if (result.fixed_ramps_.values.size() < tables.size()) result.fixed_ramps_.values.clear();
    return result;
  }

  /// The loop that makes planes straight from pixels, or null.
  [[nodiscard]] PixelRampLoop pixel_loop(Index channels) const {
    if (fixed_ramps_.values.empty()) return nullptr;
    return SimdTargets::pick<PixelRampLoop>(target_,
                                            [&]<class Rows>(Rows) { return Rows::pixel_ramps(signed_out_, channels); });
  }

  /// A channel's ramp, for such a loop.
  [[nodiscard]] FixedRamp of(Index channel) const { return fixed_ramps_.at(channel); }

  [[nodiscard]] Transform transform() const {
    const auto apply = [loop = loop_, ramps = ramps_](const Transform&, Index n, std::byte* out, const std::byte* in,
                                                      Channel channel) {
      const Index length = channel.advances && ramps.values.size() > 1 ? 1 : n;
      for (Index i = 0; i < n; i += length) {
        map_codes(loop, ramps.at(channel.after(i).first), length, out + i, in + i);
      }
    };
    return {apply, 1, 1};
  }

 private:
  RampLoop loop_ = nullptr;
  Target target_ = Target::Reference;
  bool signed_out_ = false;
  PerChannel<Ramp> ramps_;
  PerChannel<FixedRamp> fixed_ramps_;  // For every table, or for none.
};

}  // namespace qkern::inline QKERN_ISA::detail
