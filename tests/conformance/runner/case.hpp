#pragma once

#include "tensor.hpp"

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace conformance {

using Integers = std::vector<std::int64_t>;
using Attribute = std::variant<bool, double, std::string, Integers>;
using Tensors = std::map<std::string, Tensor>;

/// A value passes if `|got - want| <= absolute + relative * |want|`.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

/// One call, and what a runtime gave for it. Asking for a part that is missing or of the wrong kind throws.
struct Case {
  std::string op{};
  std::string convention{};
  std::map<std::string, Attribute> attributes{};
  Tensors inputs{};
  Tensors outputs{};
  std::optional<Tolerance> tolerance{};  ///< None means equal bits.

  const Tensor& input(const std::string& name) const;
  const Tensor& output(const std::string& name) const;

  bool flag(const std::string& name) const;
  int integer(const std::string& name) const;
  float real(const std::string& name) const;
  const std::string& text(const std::string& name) const;
  const Integers& integers(const std::string& name) const;
};

/// The value that goes with `name`. `what` names the choice in the error for any other.
template <class Value>
Value choose(const std::string& what, const std::string& name,
             std::initializer_list<std::pair<std::string_view, Value>> choices) {
  for (const auto& [known, value] : choices) {
    if (known == name) return value;
  }
  throw std::runtime_error("unsupported " + what + " '" + name + "'");
}

}  // namespace conformance
