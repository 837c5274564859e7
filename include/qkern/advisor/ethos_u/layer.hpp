// An operator as the Ethos-U rules see it, and what they find.
#pragma once

#include <qkern/advisor/ethos_u/constant_scans.hpp>
#include <qkern/advisor/npu_target.hpp>
#include <qkern/advisor/tflite/graph.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// What an input is to its operator. The letters spell an operator's inputs in the table of rules.
enum class Role : char {
  Features = 'x',  // Also any input beyond those that are spelt, and every output.
  Weights = 'w',
  Bias = 'b',  // It may be absent.
  Parameter = 'p',
  OptionalParameter = 'o',
};

struct Operand {
  const Tensor* tensor;
  Role role;
  std::string label;  // Such as "input 0".
};

struct Findings {
  std::vector<std::string> failures{};  // Constraints that it breaks.
  std::vector<std::string> doubts{};    // What is beyond the rules.
  bool stops_vela = false;              // Vela refuses the whole model for one of the failures.
  bool is_unsupported = false;          // The NPU has no such operator, in any form.
  bool is_for_another_npu = false;      // It is already compiled, and not for this target.
};

/// What ends each such failure.
inline constexpr std::string_view stops_vela_mark = " (Vela refuses the whole model for this)";

class Layer {
 public:
  Layer(const Subgraph& graph, const Operator& op, std::string_view roles, NpuFamily family, ConstantScans& scans)
      : graph_(graph), op_(op), family_(family), scans_(scans) {
    for (std::size_t i = 0; i < std::max(roles.size(), op.inputs.size()); ++i) {
      const Role role = i < roles.size() ? Role{roles[i]} : Role::Features;
      if (const Tensor* tensor = graph.input(op, i)) {
        const std::string label = role == Role::Weights ? "the weight tensor" : role == Role::Bias ? "the bias" : "";
        operands_.push_back({tensor, role, label.empty() ? join({"input ", i}) : label});
      } else {
        insist(role == Role::Bias || role == Role::OptionalParameter, {"input ", i, " is missing"});
      }
    }
    input_count_ = operands_.size();
    for (std::size_t i = 0; i < op.outputs.size(); ++i) {
      operands_.push_back({&graph.tensor(op.outputs[i]), Role::Features, join({"output ", i})});
    }
    require(!op.outputs.empty(), {"it has no output"});
  }

  [[nodiscard]] bool is_on_u85() const { return family_ == NpuFamily::U85; }
  [[nodiscard]] const Subgraph& graph() const { return graph_; }
  [[nodiscard]] const Operator& op() const { return op_; }
  [[nodiscard]] const Options& options() const { return op_.options; }
  [[nodiscard]] const std::vector<Operand>& operands() const { return operands_; }
  [[nodiscard]] std::span<const Operand> inputs() const { return {operands_.data(), input_count_}; }
  [[nodiscard]] const Findings& findings() const { return findings_; }
  [[nodiscard]] ConstantScans& scans() { return scans_; }

  /// The input that is the `nth` with that role, or null.
  [[nodiscard]] const Operand* find(Role role, int nth = 0) const {
    for (const Operand& operand : inputs()) {
      if (operand.role == role && nth-- == 0) return &operand;
    }
    return nullptr;
  }

  // Rules run only on a layer that has every input that the table spells, and an output.
  [[nodiscard]] const Tensor& in(int nth = 0) const { return *find(Role::Features, nth)->tensor; }
  [[nodiscard]] const Tensor& weights() const { return *find(Role::Weights)->tensor; }
  [[nodiscard]] const Tensor& parameter(int nth = 0) const { return *find(Role::Parameter, nth)->tensor; }
  [[nodiscard]] const Tensor& out() const { return *operands_[input_count_].tensor; }
  /// The input at that position in the file, or null.
  [[nodiscard]] const Tensor* input(std::size_t position) const { return graph_.input(op_, position); }

  /// A parameter's values, if it is a short list of constant integers. If it is not, the layer is in doubt.
  bool read_parameter(int nth, Extents& values) {
    const Tensor& list = parameter(nth);
    const bool is_list = list.has_values() && list.is_any_of({TensorType::Int32, TensorType::Int64});
    if (!expect(is_list && list.elements() <= 64,
                {find(Role::Parameter, nth)->label, " is not a short list of constant integers"})) {
      return false;
    }
    for (Index i = 0; i < list.elements(); ++i)
      values.push_back(std::clamp<Index>(list.integer(i), INT32_MIN, INT32_MAX));
    return true;
  }

  /// A constraint of the NPU: where it is broken, the operator runs on the CPU.
  bool require(bool holds, Pieces otherwise) {
    if (!holds) findings_.failures.push_back(join(otherwise));
    return holds;
  }

  /// A constraint for which Vela gives up on the whole model.
  bool insist(bool holds, Pieces otherwise) {
    if (!holds) findings_.stops_vela = true;
    return holds || require(false, {join(otherwise), stops_vela_mark});
  }

  /// A premise of the rules: where it is broken, they cannot vouch for the operator.
  bool expect(bool holds, Pieces otherwise) {
    if (!holds) doubt({join(otherwise), ", which the rules do not cover"});
    return holds;
  }

  void doubt(Pieces reason) { findings_.doubts.push_back(join(reason)); }

  bool at_most(std::string_view what, Index value, Index limit) {
    return require(value <= limit, {what, " is ", value, ", over the limit of ", limit});
  }

 private:
  const Subgraph& graph_;
  const Operator& op_;
  NpuFamily family_;
  ConstantScans& scans_;
  std::vector<Operand> operands_;  // The inputs that are present, and then the outputs.
  std::size_t input_count_ = 0;
  Findings findings_;
};

/// The most that a 16-bit extent in the NPU's registers can say.
inline constexpr Index most_extent = 65536;

/// "3x2": the height, then the width.
inline std::string text_of(Size2 size) { return join({size.h, "x", size.w}); }

}  // namespace qkern::inline QKERN_ISA::advisor::detail
