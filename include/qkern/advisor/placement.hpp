#pragma once

#include <qkern/advisor/model.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// Where an operator runs.
enum class Placement : std::uint8_t {
  Npu,        ///< It meets every constraint.
  Cpu,        ///< It fails one or more.
  Unchecked,  ///< It fails none that was checked, but not all could be.
};

/// The one thing that most keeps an operator off the NPU.
enum class Obstacle : std::uint8_t {
  None,         ///< It is on the NPU.
  OtherTarget,  ///< It is already compiled, for another NPU, so it does not run at all.
  Floats,       ///< It computes in floats, and the NPU has it for integers.
  FloatEdge,    ///< It converts one of the model's own float inputs or outputs.
  Conversion,   ///< It converts to or from floats for another operator.
  State,        ///< It sets up, reads or writes a variable.
  Unsupported,  ///< The NPU has no such operator.
  Refusal,      ///< It fails a constraint for which Vela refuses the whole model.
  Constraint,   ///< It fails any other.
  Unchecked,    ///< The rules cannot vouch for it.
};

/// An operator, and where it runs.
struct OperatorPlacement : OperatorInfo {
  Index macs = 0;                              ///< Of a convolution or a matrix product, and otherwise 0.
  bool is_counted = true;                      ///< False if `macs` leaves out its work: it is recurrent or custom.
  bool has_floats = false;                     ///< Whether any of its tensors is of a float type.
  Placement placement = Placement::Unchecked;  ///< The verdict.
  std::vector<std::string> reasons{};          ///< Every failed constraint, or else what was not checked.
  Obstacle obstacle = Obstacle::None;          ///< What sums those up.
};

/// The placement in lower case, such as "npu".
constexpr const char* name(Placement placement) noexcept {
  return placement == Placement::Npu ? "npu" : placement == Placement::Cpu ? "cpu" : "unchecked";
}

}  // namespace qkern::inline QKERN_ISA::advisor
