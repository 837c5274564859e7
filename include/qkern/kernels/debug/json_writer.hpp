// Writes JSON without the heap, and whatever the locale and the stream's format flags are.
#pragma once

#include <qkern/core/abi.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <ostream>
#include <string_view>

namespace qkern::inline QKERN_ISA::detail {

/// The length of the well-formed UTF-8 sequence that starts a text, or 0 if there is none. The ranges of the second
/// byte rule out overlong forms, surrogates, and what lies beyond U+10FFFF.
constexpr std::size_t utf8_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0; };
  const int lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const int least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const int greatest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  if (byte(1) < least || byte(1) > greatest) return 0;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  for (std::size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return 0;
  }
  return length;
}

class JsonWriter {
 public:
  JsonWriter(std::ostream& stream, int digits) : stream_(stream), digits_(digits) {}

  JsonWriter& raw(std::string_view text) {
    stream_.write(text.data(), static_cast<std::streamsize>(text.size()));
    return *this;
  }

  template <std::integral Integer>
  JsonWriter& integer(Integer value) {
    return characters(value);
  }

  /// JSON has no number for NaN or infinity, so they become the strings that JavaScript and Python read as them.
  JsonWriter& number(double value) {
    if (std::isnan(value)) return string("NaN");
    if (std::isinf(value)) return string(value < 0 ? "-Infinity" : "Infinity");
    return characters(value, std::chars_format::general, digits_);
  }

  /// A byte that is not part of well-formed UTF-8 becomes U+FFFD.
  JsonWriter& string(std::string_view text) {
    raw("\"");
    while (!text.empty()) {
      const std::size_t length = utf8_length(text);
      const auto lead = static_cast<unsigned char>(text[0]);
      if (length == 0) {
        raw("\\ufffd");
      } else if (lead < 0x20) {
        raw(lead < 0x10 ? "\\u000" : "\\u00").characters(int{lead}, 16);
      } else {
        raw(lead == '"' || lead == '\\' ? "\\" : "").raw(text.substr(0, length));
      }
      text.remove_prefix(length == 0 ? 1 : length);
    }
    return raw("\"");
  }

 private:
  template <class... Arguments>
  JsonWriter& characters(Arguments... arguments) {
    std::array<char, 32> text{};
    const char* end = std::to_chars(text.data(), text.data() + text.size(), arguments...).ptr;
    return raw({text.data(), static_cast<std::size_t>(end - text.data())});
  }

  std::ostream& stream_;
  int digits_;
};

}  // namespace qkern::inline QKERN_ISA::detail
