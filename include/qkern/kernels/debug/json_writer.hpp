// Writes JSON without the heap, and whatever the locale and the stream's format flags are.
#pragma once

#include <qkern/core/float_bits.hpp>

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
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

  /// For integers `std::to_chars` is inline, and counts bits with an instruction that depends on the -m flags.
  JsonWriter& integer(std::uint64_t value) {
    std::array<char, 20> text{};
    std::size_t first = text.size();
    do {
      text[--first] = static_cast<char>('0' + value % 10);
      value /= 10;
    } while (value > 0);
    return raw({text.data() + first, text.size() - first});
  }

  /// JSON has no number for NaN or infinity, so they become the strings that JavaScript and Python read as them.
  JsonWriter& number(double value) {
    if (is_nan(value)) return string("NaN");
    if (!is_finite(value)) return string(value < 0 ? "-Infinity" : "Infinity");
    std::array<char, 32> text{};
    const char* end =
        std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general, digits_).ptr;
    return raw({text.data(), static_cast<std::size_t>(end - text.data())});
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
        raw(lead < 0x10 ? "\\u000" : "\\u001").raw(std::string_view("0123456789abcdef").substr(lead % 16U, 1));
      } else {
        raw(lead == '"' || lead == '\\' ? "\\" : "").raw(text.substr(0, length));
      }
      text.remove_prefix(length == 0 ? 1 : length);
    }
    return raw("\"");
  }

 private:
  std::ostream& stream_;
  int digits_;
};

}  // namespace qkern::inline QKERN_ISA::detail
