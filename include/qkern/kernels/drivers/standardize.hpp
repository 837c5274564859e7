#pragma once

#include <qkern/core/descriptors/standardize.hpp>
#include <qkern/kernels/drivers/real_access.hpp>

namespace qkern::inline QKERN_ISA::detail::driver {

inline void standardize(const Source& in, const Sink& out, const Standardize& by, Target target) {
  const Shape& shape = in.info.shape;
  const Index count = in.info.element_count();
  const bool has_channels = by.mean.size() > 1 || by.stddev.size() > 1;
  const Channels channels = has_channels ? Channels::along(shape, resolve_axis(by.axis, shape.rank())) : Channels{};
  ChannelParameters<float, float> parameters(by.mean, 0.0f, by.stddev, 1.0f, channels, count);
  const auto rows =
      SimdTargets::pick<RowPair<StandardizeRow>>(target, []<class Rows>(Rows) { return Rows::standardize(); });
  Reader reader(in, target);
  Writer writer(out, target);
  transform(reader, writer, 0, count, parameters, rows);
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
