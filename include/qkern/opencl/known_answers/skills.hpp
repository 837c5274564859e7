// The units in which a device earns trust.
#pragma once

#include <qkern/kernels/pad/pad.hpp>
#include <qkern/opencl/operations.hpp>

#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::ocl {

/// A kind of work that operations are made of. The normalizations come last.
enum class Task : std::uint8_t {
  Decode,
  Encode,
  Standardize,
  Rescale,
  Pad,
  Permute,
  Select,
  LayerNorm,
  RmsNorm,
  L2Norm,
  LocalResponseNorm,
};

constexpr bool is_normalization(Task task) { return task >= Task::LayerNorm; }

/// A task on one type in one general program. Each program is compiled apart, so it can be wrong apart.
struct Skill {
  Task task;
  DataType type;
  Traversal traversal;

  bool operator<(const Skill& other) const {
    return std::tie(task, type, traversal) < std::tie(other.task, other.type, other.traversal);
  }
};

/// What an operation asks of the program that runs it.
inline std::vector<Skill> skills_of(const Operation& operation, Traversal traversal) {
  const DataType in = operation.in->type;
  const DataType out = operation.out->type;
  std::vector<Skill> skills;
  const auto add = [&](bool is_needed, Task task, DataType type = DataType::Float32) {
    if (is_needed) skills.push_back({task, type, traversal});
  };
  const auto* pad = descriptor_of<Pad>(operation);
  const bool converts = pad != nullptr ? transfer_for(*operation.in, *operation.out, *pad) == Transfer::Convert
                                       : !moves(operation) && !is_one_of<Requantize>(operation);
  add(converts && in != DataType::Float32, Task::Decode, in);
  add(converts && out != DataType::Float32, Task::Encode, out);
  add(is_one_of<Standardize>(operation), Task::Standardize);
  add(is_one_of<Requantize>(operation), Task::Rescale, in);
  add(is_one_of<Pad, Crop>(operation), Task::Pad, out);
  add(is_one_of<Permute>(operation), Task::Permute, out);
  add(is_one_of<SelectChannels>(operation), Task::Select, out);
  add(is_one_of<LayerNorm, KeptLayerNorm>(operation), Task::LayerNorm);
  add(is_one_of<RmsNorm>(operation), Task::RmsNorm);
  add(is_one_of<L2Norm>(operation), Task::L2Norm);
  add(is_one_of<LocalResponseNorm>(operation), Task::LocalResponseNorm);
  add(skills.empty(), Task::Decode);  // A cast from f32 to f32.
  return skills;
}

/// The reason to fall back from a device that got a task wrong.
constexpr const char* failed_test_of(Task task) {
  switch (task) {
    case Task::Decode: return "it failed the known-answer test of reading the input's type";
    case Task::Encode: return "it failed the known-answer test of writing the output's type";
    case Task::Standardize: return "it failed the known-answer test of standardize";
    case Task::Rescale: return "it failed the known-answer test of fixed-point requantize";
    case Task::Pad: return "it failed the known-answer test of pad and crop";
    case Task::Permute: return "it failed the known-answer test of permute";
    case Task::Select: return "it failed the known-answer test of select_channels";
    case Task::LayerNorm: return "it failed the known-answer test of layer_norm";
    case Task::RmsNorm: return "it failed the known-answer test of rms_norm";
    case Task::L2Norm: return "it failed the known-answer test of l2_norm";
    case Task::LocalResponseNorm: break;
  }
  return "it failed the known-answer test of local_response_norm";
}

/// Whether a reason to fall back is that the device gave a wrong answer.
constexpr bool is_failed_test(std::string_view reason) { return reason.starts_with("it failed the known-answer test"); }

}  // namespace qkern::inline QKERN_ISA::detail::ocl
