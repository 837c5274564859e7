#pragma once

#include <qkern/pipeline/heap_workspace.hpp>
#include <qkern/pipeline/run_checks.hpp>
#include <qkern/processor/batch.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::processor {

class Planner;

}  // namespace qkern::inline QKERN_ISA::detail::processor

namespace qkern::inline QKERN_ISA {

/// What an `ImageProcessor` does to images of certain sizes. Threads can share it, each with its own workspace.
class ProcessorPlan {
 public:
  /// The tensor that transformers calls `pixel_values`.
  [[nodiscard]] const TensorInfo& output() const noexcept { return output_; }

  /// The family's other outputs: masks, grids and sizes.
  [[nodiscard]] std::span<const SideOutput> side_outputs() const noexcept { return side_outputs_; }

  /// The one with this name, or null.
  [[nodiscard]] const SideOutput* side_output(std::string_view name) const noexcept {
    for (const SideOutput& each : side_outputs_) {
      if (each.name() == name) return &each;
    }
    return nullptr;
  }

  /// The size of workspace that `run` needs. It may have any alignment and contents.
  [[nodiscard]] std::size_t workspace_bytes() const noexcept { return workspace_bytes_; }

  /// Writes `pixel_values`. The images are like the planned ones, and either side may have strides. It never allocates.
  Status run(std::span<const SourceImage> images, const AnyView& out, std::span<std::byte> workspace) const {
    detail::Checks check("run");
    if (!accepts(check, images, out, workspace)) return check.status();
    for (const Part& part : parts_) {
      const AnyView to = view_of(part, out);
      const SourceImage& image = part.image < images.size() ? images[part.image] : zero();
      const Status status = image.frame() != nullptr ? part.plan.run(*image.frame(), to, workspace)
                                                     : part.plan.run(levels_of(image), to, workspace);
      if (!status.ok()) return status;
    }
    return {};
  }

  /// `run` with a workspace from the heap.
  Status run(std::span<const SourceImage> images, const AnyView& out) const {
    const detail::HeapWorkspace heap(workspace_bytes_);
    if (heap.data == nullptr && workspace_bytes_ > 0) return heap.refusal();
    return run(images, out, {heap.data, workspace_bytes_});
  }

  /// The same two, for one image.
  Status run(const SourceImage& image, const AnyView& out, std::span<std::byte> workspace) const {
    return run(std::span(&image, 1), out, workspace);
  }
  Status run(const SourceImage& image, const AnyView& out) const { return run(std::span(&image, 1), out); }

 private:
  friend class detail::processor::Planner;

  /// What a run's image must have in common with the planned one.
  struct Expected {
    TensorInfo pixels;
    bool is_frame;
    bool is_array;
    YuvMatrix matrix;
    Orient orient;
  };

  struct Part {
    std::size_t image;  // Beyond the last, it stands for one real zero.
    Plan plan;
    detail::processor::Destination destination;
  };

  ProcessorPlan() = default;

  static const SourceImage& zero() {
    static constexpr std::array<float, 1> value{};
    static const SourceImage image(view(value, {DataType::Float32, {1, 1, 1, 1}}));
    return image;
  }

  /// The pixels without their scale, which a config takes the place of.
  static AnyConstView levels_of(const SourceImage& image) {
    const TensorInfo& info = image.pixels().info();
    return {image.pixels().buffer(), {info.type, info.shape, {}, info.strides}};
  }

  /// Checks every image before any is written.
  bool accepts(detail::Checks& check, std::span<const SourceImage> images, const AnyView& out,
               std::span<const std::byte> workspace) const {
    if (images.size() != expected_.size()) {
      return check.refuse({"the plan takes ", expected_.size(), " images, but is given ", images.size()});
    }
    for (std::size_t i = 0; i < images.size(); ++i) {
      const SourceImage& image = images[i];
      const Expected& expected = expected_[i];
      if ((image.frame() != nullptr) != expected.is_frame || image.is_array() != expected.is_array ||
          image.matrix() != expected.matrix || image.orient().quarter_turns != expected.orient.quarter_turns ||
          image.orient().mirror != expected.orient.mirror) {
        return check.refuse({"image ", i, " differs from the planned one in its kind, its matrix or its orientation"});
      }
      const AnyConstView levels = levels_of(image);
      const YuvFrame* frame = image.frame();
      if (!(frame != nullptr ? detail::check_frame_ends(check, expected.pixels, *frame, out)
                             : detail::check_ends(check, expected.pixels, levels, out)) ||
          !detail::check_workspace(check, workspace, workspace_bytes_, frame != nullptr ? nullptr : &levels) ||
          (frame != nullptr && !detail::check_planes_apart(check, *frame, workspace.first(workspace_bytes_)))) {
        return false;
      }
    }
    return detail::check_as_planned(check, "out", out.info(), output_);
  }

  static AnyView view_of(const Part& part, const AnyView& out) {
    const detail::processor::Destination& destination = part.destination;
    const Dims strides = detail::strides_of(out.info());
    TensorInfo info = part.plan.output();
    for (int i = 0; i < destination.shape.rank(); ++i) {
      info.strides.push_back(
          destination.shape[i] > 1 ? strides[static_cast<int>(destination.axes[i])] * destination.steps[i] : 1);
    }
    Index offset = 0;
    for (int axis = 0; axis < destination.first.rank(); ++axis) offset += destination.first[axis] * strides[axis];
    return {out.buffer().subspan(detail::to_size(offset * detail::facts_for(info.type).bytes)), info};
  }

  std::vector<Expected> expected_;
  std::vector<Part> parts_;
  TensorInfo output_{};
  std::vector<SideOutput> side_outputs_;
  std::size_t workspace_bytes_ = 0;
};

}  // namespace qkern::inline QKERN_ISA
