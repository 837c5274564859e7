// Cuts the pieces of a normalization where its gamma and beta need another call of the loop.
#pragma once

#include <qkern/engine/access/channel_parameters.hpp>
#include <qkern/engine/groups/batch.hpp>
#include <qkern/kernels/norm/reference.hpp>

#include <span>

namespace qkern::inline QKERN_ISA::detail::driver {

/// What one call of a loop takes.
struct NormalizePart {
  Runs runs;
  Index slot;    // Of its first group's constants.
  Index stride;  // As in `NormConstants`.
  RunValues gamma;
  RunValues beta;
  bool is_varying;
};

class GammaAndBeta {
 public:
  GammaAndBeta(const Normalization& norm, const GroupBatch& batch, bool has_beta)
      : is_across_(batch.is_across()),
        rows_are_alike_(norm.grouping.row_length() % (norm.parameter_count * norm.parameter_stride) == 0),
        channels_(norm.gamma.size() > 1 || norm.beta.size() > 1 ? Channels{norm.parameter_count, norm.parameter_stride}
                                                                : Channels{}),
        gamma_{norm.gamma.size() > 1 ? norm.gamma.data() : nullptr, norm.gamma.empty() ? 1 : norm.gamma[0]},
        beta_{norm.beta.size() > 1 ? norm.beta.data() : nullptr, norm.beta.empty() ? 0 : norm.beta[0]},
        tables_(norm.gamma, 1.0f, norm.beta, 0.0f, channels_, norm.grouping.count() * norm.grouping.size(),
                {space_.data(), space_.data() + table_length, table_length - chunk}) {
    if (is_across_ || !repeats_a_value(norm, has_beta)) return;
    const float shared = gamma_.values == nullptr ? gamma_.shared : beta_.shared;
    repeat(shared, covering_chunks(lesser(channels_.count, summed_length)), space_.data());
  }

  /// Whether one of the two varies along a run while the other has a single value. That is then repeated in a table,
  /// and no run may be longer than `summed_length`.
  static bool repeats_a_value(const Normalization& norm, bool has_beta) {
    return has_beta && norm.parameter_stride == 1 && (norm.gamma.size() > 1) != (norm.beta.size() > 1);
  }

  /// The longest part of a piece that starts `done` elements into it.
  NormalizePart at(const GroupPiece& piece, Index done) {
    if (channels_.count > 1) return is_across_ ? across(piece, done) : along(piece, done);
    return {piece.runs, 0, is_across_ ? 0 : 1, {&gamma_.shared, 0}, {&beta_.shared, 0}, false};
  }

 private:
  static constexpr Index table_length = summed_length / 2 + chunk;

  struct Array {
    const float* values;  // One per channel, or null if all share one.
    float shared;
  };

  /// If every run has the same channels, a part that is a whole run stands for them all.
  NormalizePart across(const GroupPiece& piece, Index done) {
    const Index slot = done > 0 ? done % piece.runs.length : 0;
    const auto part = tables_.at(piece.position + done, piece.runs.length - slot);
    const Runs runs =
        rows_are_alike_ && done == 0 && part.length == piece.runs.length ? piece.runs : Runs{1, part.length};
    return {runs, slot, 0, {part.first.data, 0}, {part.second.data, 0}, part.is_varying()};
  }

  /// A run ends with its group. It also ends with its channel, or if each element has its own, with the last channel.
  NormalizePart along(const GroupPiece& piece, Index done) {
    const Index position = piece.position + done;
    const bool varies = channels_.stride == 1;
    const Index turn = varies ? position : position / channels_.stride;
    const Index channel = turn < channels_.count ? turn : turn % channels_.count;
    const Index channels_left = channels_.count - channel;
    const Index group = done > 0 ? done / piece.runs.length : 0;
    const Index left_in_group = (group + 1) * piece.runs.length - done;
    const Index length = lesser(left_in_group, varies ? channels_left : (turn + 1) * channels_.stride - position);

    // The runs after it that are just as long go in the same call.
    const bool whole_groups = length == piece.runs.length;
    Index count = whole_groups ? piece.runs.count - group : left_in_group / length;
    const Index advance = !varies ? 1 : length == channels_.count ? 0 : length;  // In channels, from run to run.
    if (advance > 0 && count > 1)
      count = varies || length == channels_.stride ? lesser(count, channels_left / advance) : 1;

    const auto values_of = [&](const Array& array) -> RunValues {
      if (array.values != nullptr) return {array.values + channel, advance};
      return {varies ? space_.data() : &array.shared, 0};
    };
    return {{count, length}, group, whole_groups ? 1 : 0, values_of(gamma_), values_of(beta_), varies};
  }

  bool is_across_;
  bool rows_are_alike_;  // Whether every row of a group meets the same channels in the same order.
  Channels channels_;
  Array gamma_;
  Array beta_;
  // Across groups, this holds the two tables. Along them, it repeats a shared value while the other array varies.
  Tile<float, 2 * table_length> space_;
  ChannelParameters<float, float> tables_;
};

}  // namespace qkern::inline QKERN_ISA::detail::driver
