#include "case_file.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>

namespace conformance {
namespace {

using Json = nlohmann::json;

/// Converts a member of an object, and names it in any error.
template <class Parse>
auto member(const Json& object, const std::string& name, const Parse& parse) {
  if (!object.contains(name)) throw std::runtime_error("'" + name + "' is missing");
  try {
    return parse(object[name]);
  } catch (const std::exception& error) {
    throw std::runtime_error(name + ": " + error.what());
  }
}

/// Converts every member of an object.
template <class Value, Value (*parse)(const Json&)>
std::map<std::string, Value> to_map(const Json& json) {
  if (!json.is_object()) throw std::runtime_error("it must be an object");
  std::map<std::string, Value> values;
  for (const auto& item : json.items()) values.emplace(item.key(), member(json, item.key(), parse));
  return values;
}

std::string to_text(const Json& json) {
  if (!json.is_string()) throw std::runtime_error("it must be a string");
  return json.get<std::string>();
}

double to_number(const Json& json) {
  if (!json.is_number()) throw std::runtime_error("it must be a number");
  return json.get<double>();
}

Integers to_integers(const Json& json) {
  const auto is_integer = [](const Json& element) { return element.is_number_integer(); };
  if (!json.is_array() || !std::all_of(json.begin(), json.end(), is_integer)) {
    throw std::runtime_error("it must be a list of integers");
  }
  return json.get<Integers>();
}

std::vector<std::uint8_t> to_bytes(const Json& json) {
  const std::string hex = to_text(json);
  if (hex.size() % 2 != 0) throw std::runtime_error("it has an odd number of digits");
  std::vector<std::uint8_t> bytes(hex.size() / 2);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char* digits = &hex[2 * i];
    if (std::from_chars(digits, digits + 2, bytes[i], 16).ptr != digits + 2) {
      throw std::runtime_error("byte " + std::to_string(i) + " is not hexadecimal");
    }
  }
  return bytes;
}

Tensor to_tensor(const Json& json) {
  Tensor tensor{&format_named(member(json, "dtype", to_text)), member(json, "shape", to_integers),
                member(json, "hex", to_bytes)};
  if (tensor.bytes.size() != tensor.needed_bytes()) {
    throw std::runtime_error("hex holds " + std::to_string(tensor.bytes.size()) + " bytes, but the shape needs " +
                             std::to_string(tensor.needed_bytes()));
  }
  return tensor;
}

Attribute to_attribute(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_string()) return to_text(json);
  if (json.is_array()) return to_integers(json);
  return to_number(json);
}

std::optional<Tolerance> to_tolerance(const Json& json) {
  if (json == "exact") return std::nullopt;
  if (!json.is_object()) throw std::runtime_error("it must be \"exact\", or hold rtol and atol");
  return Tolerance{member(json, "rtol", to_number), member(json, "atol", to_number)};
}

Entry to_entry(const Json& json, std::size_t position) {
  Entry entry{.name = "case " + std::to_string(position)};
  try {
    entry.name = member(json, "name", to_text);
    entry.test.op = member(json, "op", to_text);
    entry.test.convention = member(json, "convention", to_text);
    entry.test.attributes = member(json, "attrs", to_map<Attribute, to_attribute>);
    entry.test.inputs = member(json, "inputs", to_map<Tensor, to_tensor>);
    entry.test.outputs = member(json, "outputs", to_map<Tensor, to_tensor>);
    entry.test.tolerance = member(json, "compare", to_tolerance);
  } catch (const std::exception& error) {
    entry.fault = error.what();
  }
  return entry;
}

/// Through the C library, since the C++ one has no files on WebAssembly.
std::string read_text(const std::string& path) {
  const auto unreadable = [] {
    return std::runtime_error(std::string("cannot read it: ") +
                              (errno == EISDIR ? "it is a folder" : std::strerror(errno)));
  };
  const auto close = [](std::FILE* opened) { std::fclose(opened); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) throw unreadable();

  std::string text;
  std::array<char, 4096> part{};
  while (std::feof(file.get()) == 0) {
    text.append(part.data(), std::fread(part.data(), 1, part.size(), file.get()));
    if (std::ferror(file.get()) != 0) throw unreadable();
  }
  return text;
}

}  // namespace

std::vector<Entry> read_case_file(const std::string& path) {
  Json json;
  try {
    json = Json::parse(read_text(path));
  } catch (const Json::exception& error) {
    throw std::runtime_error(std::string("it is not JSON: ") + error.what());
  }
  if (!json.is_array() || json.empty()) throw std::runtime_error("it must hold an array of one or more cases");

  std::vector<Entry> entries;
  for (const Json& element : json) entries.push_back(to_entry(element, entries.size() + 1));
  return entries;
}

}  // namespace conformance
