#include "case.hpp"

#include <cmath>
#include <limits>

namespace conformance {
namespace {

template <class Value>
const Value& find(const std::map<std::string, Value>& values, const std::string& what, const std::string& name) {
  const auto found = values.find(name);
  if (found == values.end()) throw std::runtime_error(what + " '" + name + "' is missing");
  return found->second;
}

std::runtime_error wrong_kind(const std::string& name, const char* kind) {
  return std::runtime_error("attribute '" + name + "' must be " + kind);
}

template <class Value>
const Value& attribute(const Case& test, const std::string& name, const char* kind) {
  const Value* value = std::get_if<Value>(&find(test.attributes, "attribute", name));
  if (value == nullptr) throw wrong_kind(name, kind);
  return *value;
}

}  // namespace

const Tensor& Case::input(const std::string& name) const { return find(inputs, "input", name); }

const Tensor& Case::output(const std::string& name) const { return find(outputs, "output", name); }

bool Case::flag(const std::string& name) const { return attribute<bool>(*this, name, "true or false"); }

int Case::integer(const std::string& name) const {
  const double value = attribute<double>(*this, name, "an integer");
  const bool fits = value == std::trunc(value) && std::abs(value) <= std::numeric_limits<int>::max();
  if (!fits) throw wrong_kind(name, "a 32-bit integer");
  return static_cast<int>(value);
}

float Case::real(const std::string& name) const {
  return static_cast<float>(attribute<double>(*this, name, "a number"));
}

const std::string& Case::text(const std::string& name) const { return attribute<std::string>(*this, name, "a string"); }

const Integers& Case::integers(const std::string& name) const {
  return attribute<Integers>(*this, name, "a list of integers");
}

}  // namespace conformance
