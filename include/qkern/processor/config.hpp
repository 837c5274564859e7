// The settings in a config, as transformers reads them.
#pragma once

#include <qkern/processor/refusal.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace qkern::inline QKERN_ISA::detail::processor {

using Json = nlohmann::json;

/// The longest text of a config. One of timm's may name 21,000 classes.
inline constexpr std::size_t most_config_bytes = std::size_t{1} << 24;
/// The longest side that a config can name.
inline constexpr Index most_config_side = 16384;

/// A value for a message: escaped and short.
inline std::string shown(const Json& value) {
  if (value.is_structured()) return value.is_array() ? "a list of " + std::to_string(value.size()) : "an object";
  const std::string text = value.dump(-1, ' ', true, Json::error_handler_t::replace);
  return text.size() <= 64 ? text : text.substr(0, 60) + "...";
}

/// Comments and a byte order mark are allowed. `name` is for messages.
inline Json parse_object(std::string_view text, const std::string& name) {
  if (text.size() > most_config_bytes)
    throw Refusal(name + " has over " + std::to_string(most_config_bytes) + " bytes");
  if (text.find('\0') != std::string_view::npos) throw Refusal(name + " is UTF-16, or not text; save it as UTF-8");
  try {
    Json parsed = Json::parse(text, nullptr, true, true);
    if (!parsed.is_object()) throw Refusal(name + " must hold a JSON object, but holds " + shown(parsed));
    return parsed;
  } catch (const Json::exception& error) {
    const std::string why = error.what();  // Its start is a code, and its end may quote any bytes.
    const std::size_t start = why.find("] ") + 2;
    throw Refusal(name + " is not JSON: " + why.substr(start, why.find("; last read") - start));
  }
}

/// A member of an object, unless it is missing or null.
inline const Json* member(const Json& object, const std::string& key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

/// A size in any of the ways that a config has. The members that it does not give are 0.
struct SizeSetting {
  Index height = 0;
  Index width = 0;
  Index shortest_edge = 0;
  Index longest_edge = 0;
  Index max_height = 0;
  Index max_width = 0;
};

/// A setting comes from the caller's overrides, or else from the file, or else from the family's defaults.
/// As in transformers, a null turns off a switch or a setting that may be absent. Any other then has its default.
class Config {
 public:
  /// It borrows the three objects.
  Config(const Json& overrides, const Json& saved, const Json& defaults) : layers_{&overrides, &saved, &defaults} {}

  /// Whether the setting is there, even as a null.
  [[nodiscard]] bool mentions(const std::string& key) { return find(key) != nullptr; }
  [[nodiscard]] bool has(const std::string& key) { return mentions(key) && !find(key)->is_null(); }

  /// False if it is missing. As in Python, 0 and 1 will do.
  [[nodiscard]] bool flag(const std::string& key) {
    const Json* value = find(key);
    if (!has(key) || *value == false || *value == 0) return false;
    if (*value == true || *value == 1) return true;
    refuse(key, "true or false", *value);
  }

  [[nodiscard]] Index integer(const std::string& key, Index least, Index most) {
    return integer_in(at(key), key, least, most);
  }

  [[nodiscard]] double real(const std::string& key, double least, double most) {
    return real_in(at(key), key, least, most);
  }

  /// One number, or a list of up to four.
  [[nodiscard]] std::vector<double> reals(const std::string& key, double least, double most) {
    const Json& value = at(key);
    if (!value.is_array()) return {real_in(value, key, least, most)};
    if (value.empty() || value.size() > 4) refuse(key, "from 1 to 4 numbers", value);
    std::vector<double> values;
    for (const Json& each : value) values.push_back(real_in(each, key, least, most));
    return values;
  }

  /// The position of the setting among some strings.
  [[nodiscard]] std::size_t choice(const std::string& key, const std::vector<Json>& choices) {
    const Json& value = at(key);
    std::string listed;
    for (std::size_t i = 0; i < choices.size(); ++i) {
      if (value == choices[i]) return i;
      listed += (i == 0 ? "" : i + 1 < choices.size() ? ", " : " or ") + shown(choices[i]);
    }
    refuse(key, listed, value);
  }

  /// An object; a list that ends with a height and a width; or a number, which is a square or else the shortest edge.
  [[nodiscard]] SizeSetting size(const std::string& key, bool is_square = true, Index most = most_config_side) {
    const Json& value = at(key);
    if (value.is_object()) return size_in(value, key, most);
    if (value.is_array()) {
      if (value.size() != (key == "input_size" ? 3 : 2)) refuse(key, "a size", value);
      return {integer_in(value[value.size() - 2], key, 1, most), integer_in(value.back(), key, 1, most)};
    }
    const Index side = integer_in(value, key, 1, most);
    return is_square ? SizeSetting{side, side} : SizeSetting{.shortest_edge = side};
  }

  [[nodiscard]] bool is_number(const std::string& key) { return at(key).is_number(); }

  /// An override that nothing has read is probably a slip of the pen. A file holds many settings for other purposes.
  void refuse_unread_overrides() const {
    for (const auto& item : layers_.front()->items()) {
      if (!read_.contains(item.key())) throw Refusal("the override " + shown(item.key()) + " would have no effect");
    }
  }

 private:
  [[noreturn]] static void refuse(const std::string& key, const std::string& wanted, const Json& value) {
    throw Refusal(key + " must be " + wanted + ", but is " + shown(value));
  }

  static Index integer_in(const Json& value, const std::string& key, Index least, Index most) {
    const double number = value.is_number() ? value.get<double>() : -1;
    if (number < static_cast<double>(least) || number > static_cast<double>(most) || number != std::floor(number)) {
      refuse(key, "a whole number from " + std::to_string(least) + " to " + std::to_string(most), value);
    }
    return static_cast<Index>(number);
  }

  static double real_in(const Json& value, const std::string& key, double least, double most) {
    if (!value.is_number() || value.get<double>() < least || value.get<double>() > most) {
      refuse(key, "a number from " + shown(least) + " to " + shown(most), value);
    }
    return value.get<double>();
  }

  static SizeSetting size_in(const Json& object, const std::string& key, Index most) {
    using Member = std::pair<std::string_view, Index SizeSetting::*>;
    static constexpr std::array<Member, 8> members{{{"height", &SizeSetting::height},
                                                    {"width", &SizeSetting::width},
                                                    {"shortest_edge", &SizeSetting::shortest_edge},
                                                    {"longest_edge", &SizeSetting::longest_edge},
                                                    {"max_height", &SizeSetting::max_height},
                                                    {"max_width", &SizeSetting::max_width},
                                                    {"min_pixels", &SizeSetting::shortest_edge},
                                                    {"max_pixels", &SizeSetting::longest_edge}}};
    SizeSetting size;
    for (const auto& item : object.items()) {
      if (item.value().is_null()) continue;
      const auto* const found = std::find_if(members.data(), members.data() + members.size(),
                                             [&](const Member& each) { return each.first == item.key(); });
      if (found == members.data() + members.size()) throw Refusal(key + " has the unknown key " + shown(item.key()));
      size.*found->second = integer_in(item.value(), key + "." + item.key(), 1, most);
    }
    const int kinds = (size.height > 0 ? 1 : 0) + (size.max_height > 0 ? 1 : 0) +
                      (size.shortest_edge > 0 || size.longest_edge > 0 ? 1 : 0);
    if (kinds != 1 || (size.height > 0) != (size.width > 0) || (size.max_height > 0) != (size.max_width > 0)) {
      throw Refusal(key + " must give a height and a width, or edges, or a max_height and a max_width");
    }
    return size;
  }

  const Json* find(const std::string& key) {
    read_.insert(key);
    for (const Json* layer : layers_) {
      if (layer->contains(key)) return &layer->at(key);
    }
    return nullptr;
  }

  const Json& at(const std::string& key) {
    const Json* value = has(key) ? find(key) : member(*layers_.back(), key);
    if (value == nullptr) throw Refusal("the config needs " + key);
    return *value;
  }

  std::array<const Json*, 3> layers_;
  std::set<std::string> read_;
};

}  // namespace qkern::inline QKERN_ISA::detail::processor
