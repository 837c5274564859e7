// A turn only changes the strides with which an image is read, so this kernel has no loops of its own.
#pragma once

#include <qkern/engine/rows/stored_rows.hpp>
#include <qkern/engine/rows/write_image.hpp>
#include <qkern/kernels/orient/checks.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail::driver {

/// Copies between two images of one size. Returns false if a pixel is too large for the stack.
QKERN_LAZY bool copy_image(const InputImage& in, const OutputImage& out, Target target, Executor* executor) {
  using Gatherer = PixelGatherer<Unused...>;
  const Index work = out.images * out.height * out.width * out.channels;
  if (!Gatherer::transposes(in) || !out.has_dense_rows()) {
    return write_image<Unused...>(StoredRows<Unused...>(in, target), {in}, out, executor, work);
  }
  const Index band = cache_line;  // So that a band takes whole cache lines of each input row.
  const Index bands = (out.height + band - 1) / band;
  for_each_share(executor, out.images * bands, 1, work, [&](Index first, Index end) {
    for (Index i = first; i < end; ++i) {
      const Index y = i % bands * band;
      Gatherer(in.only(i / bands), target)
          .copy(y, lesser(band, out.height - y), out.at(i / bands, y), out.strides.height * out.element_bytes);
    }
  });
  return true;
}

QKERN_LAZY bool orient(const InputImage& in, const OutputImage& out, const Orientation& turn, Target target,
                       Executor* executor) {
  // Planes stay planes.
  const Index together = in.strides.width == 1 && out.strides.width == 1 && in.width > 1 ? 1 : in.channels;
  for (Index c = 0; c < in.channels; c += together) {
    const InputImage turned = in.with_channels(c, together).turned(turn);
    if (!copy_image<Unused...>(turned, out.with_channels(c, together), target, executor)) return false;
  }
  return true;
}

}  // namespace qkern::inline QKERN_ISA::detail::driver

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Status run_orient(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Orient& orient,
                              const Context& context) {
  Checks check("orient");
  Shape turned;
  if (!check.context(context) || !check.operands(in, out, InPlace::Refused) ||
      !check_orient(check, orient, in.info, in.type, turned) || !check_same_codes(check, in, out, turned)) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  const InputImage from(in);
  const OutputImage to(out);
  if (!is_simd(check.target()) || !driver::orient(from, to, turn_of(orient), check.target(), context.executor)) {
    reference::orient(from, to, turn_of(orient));
  }
  return {};
}

}  // namespace qkern::detail_abi::inline QKERN_HOME
