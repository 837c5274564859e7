#include "fuzz/kinds.hpp"

#include <qkern/kernels/pad/pad.hpp>
#include <qkern/kernels/permute/permute.hpp>
#include <qkern/qkern.hpp>

#include <algorithm>
#include <array>

namespace qkern::fuzz {
namespace {

Call pad_call(Choices& choose) {
  const Shape shape = choose_shape(choose);
  Pad by{.before = shape, .after = shape, .mode = choose.up_to(PadMode::Wrap)};
  Shape padded = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool can_grow =
        (shape[axis] > 0 || by.mode == PadMode::Constant) && TensorInfo{.shape = padded}.element_count() < 1000;
    const Index most = !can_grow ? 0 : choose.one_in(8) && shape.rank() < 4 ? 12 : 2;
    Index croppable = std::max<Index>(shape[axis] - 1, 0);
    for (Dims* side : {&by.before, &by.after}) {
      (*side)[axis] = choose.one_in(6) ? -choose.between(0, croppable) : choose.between(0, most);
      croppable += std::min<Index>((*side)[axis], 0);
      padded[axis] += (*side)[axis];
    }
  }
  by.before = choose.spoiled(by.before);
  by.after = choose.spoiled(by.after);
  by.fill = {choose.generator().real(), choose.one_in(2)};

  Call call = call_between(choose, "pad", shape, padded, Values::Hard);
  if (choose.one_in(2) && !call.in.info.quantization.has_axis) {  // The codes are copied.
    call.out.info.type = call.in.info.type;
    call.out.info.quantization = call.in.info.quantization;
    choose_layout(choose, call.out);
  }
  call.kernel = [by](In in, Out out, Rounding rule, const Context& c) { return pad(in, out, by, rule, c); };
  return call;
}

/// Blocked parameters are a tensor of their own, which follows the same order.
void permute_blocks(const TensorInfo& in, const Permute& order, Tensor& out) {
  out.parameters = std::make_shared<Parameters>(*out.parameters);
  const auto permuted = [&]<class T>(std::span<const T> from, std::vector<T>& to) -> std::span<const T> {
    const TensorInfo grid{sizeof(T) == 2 ? DataType::Float16 : DataType::Float32, detail::parameter_shape(in)};
    if (from.empty()) return {};
    const Status status = permute(view(from, grid), view(to, *output_info(grid, order)), order, contexts().front());
    if (!status.ok()) fail(status.message());
    return to;
  };
  Quantization& q = out.info.quantization;
  q.scales = permuted(q.scales, out.parameters->scales);
  q.scale_bits = permuted(q.scale_bits, out.parameters->scale_bits);
  q.zero_points = permuted(q.zero_points, out.parameters->zero_points);
}

Call permute_call(Choices& choose) {
  Call call{.name = "permute"};
  call.in = choose_tensor(choose, choose.type(), choose_shape(choose), Values::Hard);
  const Dims axes = choose.generator().order(call.in.info.shape.rank());
  const auto order = choose.one_in(2) ? Permute::armnn : +[](const Dims& dims) noexcept { return Permute(dims); };
  call.out = {.info = *output_info(call.in.info, order(axes)), .parameters = call.in.parameters};
  if (call.in.info.quantization.block_size > 0) permute_blocks(call.in.info, order(axes), call.out);
  choose_layout(choose, call.out);
  fill(choose, call.in, Values::Hard, call.in.info);
  call.kernel = [by = order(choose.spoiled(axes))](In in, Out out, Rounding, const Context& c) {
    return permute(in, out, by, c);
  };
  return call;
}

Call reshape_call(Choices& choose) {
  Call call{.name = "reshape", .in = {.info = {choose.type(), choose_shape(choose)}}};
  Shape shape = call.in.info.shape;
  for (int axis = 0; axis < shape.rank() / 2; ++axis) std::swap(shape[axis], shape[shape.rank() - 1 - axis]);
  call.out.info = {call.in.info.type, shape};
  choose_layout(choose, call.in);
  choose_layout(choose, call.out);
  call.kernel = [by = Reshape{choose.spoiled(shape)}](In in, Out out, Rounding, const Context& c) {
    return reshape(in, out, by, c);
  };
  return call;
}

}  // namespace

Call movement_call(Choices& choose) {
  return choose.pick(std::array{pad_call, permute_call, reshape_call, image_call, image_call, image_call})(choose);
}

}  // namespace qkern::fuzz
