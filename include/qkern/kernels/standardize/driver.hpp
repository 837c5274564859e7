#pragma once

#include <qkern/engine/access/reader_writer.hpp>
#include <qkern/engine/parallel.hpp>
#include <qkern/kernels/standardize/descriptor.hpp>

namespace qkern::inline QKERN_ISA::detail::driver {

inline void standardize(const Source& in, const Sink& out, const Standardize& by, Target target,
                        Executor* executor = nullptr) {
  const Shape& shape = in.info.shape;
  const Index count = in.info.element_count();
  const bool has_channels = by.mean.size() > 1 || by.stddev.size() > 1;
  const Channels channels = has_channels ? Channels::along(shape, resolve_axis(by.axis, shape.rank())) : Channels{};
  const auto loops =
      SimdTargets::pick<LoopPair<StandardizeLoop>>(target, []<class Rows>(Rows) { return Rows::standardize(); });
  share_positions(executor, out, 1, [&](Index first, Index end) {
    ChannelParameters<float, float> parameters(by.mean, 0.0f, by.stddev, 1.0f, channels, count);
    Reader reader(in, target);
    Writer writer(out, target);
    transform(reader, writer, first, end - first, parameters, loops);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::driver
