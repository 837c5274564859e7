// Builds the advisor's sentences, and makes text from a model safe to show.
#pragma once

#include <qkern/core/dims.hpp>
#include <qkern/core/status.hpp>

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

using Extents = std::vector<Index>;

/// One part of a sentence. It borrows its value, and is formatted only if the sentence is needed.
class Piece {
 public:
  Piece(std::string_view text) : text_(text) {}
  Piece(const char* text) : text_(text) {}
  Piece(const std::string& text) : text_(text) {}
  Piece(const Extents& extents) : kind_(Kind::List), list_(&extents) {}
  Piece(float real) : kind_(Kind::Real), real_(real) {}
  Piece(std::signed_integral auto integer) : kind_(Kind::Integer), integer_(integer) {}
  Piece(std::unsigned_integral auto count) : kind_(Kind::Count), count_(count) {}

  void append_to(std::string& text) const {
    std::array<char, 32> digits{};
    switch (kind_) {
      case Kind::Text: text += text_; break;
      case Kind::Integer: text += std::to_string(integer_); break;
      case Kind::Count: text += std::to_string(count_); break;
      case Kind::Real: text.append(digits.data(), std::to_chars(digits.data(), &digits.back(), real_).ptr); break;
      case Kind::List:
        text += '[';
        for (std::size_t i = 0; i < list_->size(); ++i) text.append(i > 0 ? ", " : "") += std::to_string((*list_)[i]);
        text += ']';
    }
  }

 private:
  enum class Kind : std::uint8_t { Text, Integer, Count, Real, List };

  Kind kind_ = Kind::Text;
  float real_ = 0;
  Index integer_ = 0;
  std::uint64_t count_ = 0;
  std::string_view text_;
  const Extents* list_ = nullptr;
};

using Pieces = std::initializer_list<Piece>;

inline std::string join(Pieces pieces) {
  std::string text;
  for (const Piece& piece : pieces) piece.append_to(text);
  return text;
}

inline Status refusal(Pieces pieces) { return {StatusCode::InvalidArgument, join(pieces)}; }

/// "1 operator", "2 operators".
inline std::string counted(std::integral auto count, std::string_view noun) {
  return join({count, " ", noun, count == 1 ? "" : "s"});
}

inline std::string fixed(double value, int decimals) {
  std::array<char, 400> digits{};
  return {digits.data(), std::to_chars(digits.data(), &digits.back(), value, std::chars_format::fixed, decimals).ptr};
}

inline std::string percent(double fraction) { return fixed(100 * fraction, 1) + '%'; }

/// "1,234,567".
inline std::string grouped(double count) {
  std::string text = fixed(count, 0);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

/// The parts of `text` between separators. There is at least one.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    parts.push_back(text.substr(0, end));
  }
  parts.push_back(text);
  return parts;
}

/// The bytes of the UTF-8 character that starts `text`, or 0 if it is malformed or would steer a terminal.
inline std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || length > text.size()) return 0;
  char32_t point = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(next) & 0xC0U) != 0x80) return 0;
    point = point << 6U | (static_cast<unsigned char>(next) & 0x3FU);
  }
  const auto within = [&](char32_t first, char32_t last) { return point >= first && point <= last; };
  constexpr std::array<char32_t, 3> least = {0xA0, 0x800, 0x10000};  // Below these: C1 controls, or too long a form.
  const bool reorders = point == 0x61C || within(0x200B, 0x200F) || within(0x2028, 0x202E) || within(0x2060, 0x206F);
  return within(least[length - 2], 0x10FFFF) && !within(0xD800, 0xDFFF) && !reorders ? length : 0;
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail

namespace qkern::inline QKERN_ISA::advisor {

/// `text` with `\xNN` for each byte of a control character, a direction mark or malformed UTF-8.
inline std::string printable(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string result;
  while (!text.empty()) {
    const std::size_t length = detail::printable_length(text);
    const auto byte = static_cast<unsigned char>(text[0]);
    result +=
        length > 0 ? std::string(text.substr(0, length)) : std::string{'\\', 'x', hex[byte / 16U], hex[byte % 16U]};
    text.remove_prefix(length > 0 ? length : 1);
  }
  return result;
}

}  // namespace qkern::inline QKERN_ISA::advisor
