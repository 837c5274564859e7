// What a run of a plan checks before it writes.
#pragma once

#include <qkern/engine/frame_checks.hpp>
#include <qkern/engine/operands.hpp>
#include <qkern/formats/names.hpp>
#include <qkern/pipeline/schedule.hpp>

#include <cstddef>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// That a tensor is the planned one, apart from its strides. How its codes are rounded is the plan's to say.
QKERN_NOINLINE inline bool check_as_planned(Checks& check, const char* name, const TensorInfo& given,
                                            const TensorInfo& planned) {
  if (given.type != planned.type) {
    return check.refuse(
        {name, ": type must be ", facts_for(planned.type).name, ", but is ", facts_for(given.type).name});
  }
  if (given.shape != planned.shape)
    return check.refuse({name, ": shape must be ", planned.shape, ", but is ", given.shape});
  bool same = quantized_axis(given) == quantized_axis(planned) &&
              given.quantization.block_size == planned.quantization.block_size;
  const Index count = product(parameter_shape(planned), 0, planned.shape.rank());
  for (Index i = 0; same && i < count; ++i) {
    same = decode_alike(affine_at(given.quantization, i), affine_at(planned.quantization, i));
  }
  return same || check.refuse({name, ": its scale and zero point are not those that were planned"});
}

/// That a run has the arguments that the stages need, and no others.
QKERN_NOINLINE inline bool check_given(Checks& check, const Schedule& schedule, const RunArguments& arguments) {
  if (schedule.takes_frame != (arguments.frame != nullptr)) {
    return check.refuse({schedule.takes_frame
                             ? "in: the plan converts a YuvFrame, but is given a tensor"
                             : "in: a YuvFrame needs a plan that starts from its info(), with YuvToRgb"});
  }
  return schedule.takes_places == (arguments.places != nullptr) ||
         check.refuse({schedule.takes_places ? "the plan has a Regions stage, so it needs boxes or maps"
                                             : "boxes or maps are given, but the plan has no Regions stage"});
}

/// Has each stage check what only a run knows. `in` has the strides that the run is given.
QKERN_NOINLINE inline bool check_accepted(Checks& check, const Schedule& schedule, const TensorInfo& in,
                                          const RunArguments& arguments) {
  for (std::size_t i = 0; i < schedule.stages.size(); ++i) {
    Status status;
    schedule.stages[i]->stage->accept(i == 0 ? in : schedule.input_of(i), arguments, status);
    if (!status.ok()) return check.refuse({status.message()}, status.code());
  }
  return true;
}

/// That a workspace is big enough, and apart from the output that `check` knows and from `in`, if that is given.
inline bool check_workspace(Checks& check, std::span<const std::byte> workspace, std::size_t needed,
                            const AnyConstView* in) {
  if (workspace.size() < needed) {
    return check.refuse({"workspace has ", workspace.size(), " bytes, but the plan needs ", needed});
  }
  const auto used = workspace.first(needed);
  return check.unwritten("workspace", used) &&
         (in == nullptr || check.unread("workspace", used, erase<const std::byte>(*in)));
}

/// That the input is as planned, and apart from the output, which is valid too.
QKERN_LAZY bool check_ends(Checks& check, const TensorInfo& input, const AnyConstView& in, const AnyView& out) {
  return check.operands(erase<const std::byte>(in), erase<std::byte>(out), InPlace::Refused) &&
         check_as_planned(check, "in", in.info(), input);
}

/// The same, for a frame.
QKERN_LAZY bool check_frame_ends(Checks& check, const TensorInfo& input, const YuvFrame& frame, const AnyView& out) {
  const Shape& planned = input.shape;
  return check.output(erase<std::byte>(out)) && check_frame(check, frame) &&
         (frame.info().shape == planned || check.refuse({"frame: the size must be ", planned[1], " by ", planned[0],
                                                         ", but is ", frame.width, " by ", frame.height}));
}

/// That nothing which is written lies over an array that the arguments borrow.
template <class T>
bool check_borrowed(Checks& check, const char* name, std::span<const T> values, std::span<const std::byte> workspace) {
  return check.unwritten(name, values) &&
         (!AddressRange(values).overlaps(AddressRange(workspace)) || check.refuse({name, " and workspace overlap"}));
}

QKERN_LAZY bool check_planes_apart(Checks& check, const YuvFrame& frame, std::span<const std::byte> workspace) {
  for (int which = 0; which < 3; ++which) {
    const PlaneLayout plane(frame, which);
    if (!check_borrowed(check, plane.name, plane.bytes(), workspace)) return false;
  }
  return true;
}

QKERN_LAZY bool check_places_apart(Checks& check, const Places& places, std::span<const std::byte> workspace) {
  return check_borrowed(check, "boxes", places.boxes(), workspace) &&
         check_borrowed(check, "maps", places.maps(), workspace);
}

}  // namespace qkern::inline QKERN_ISA::detail
