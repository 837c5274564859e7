// Builds the text of a refusal without the heap, and without printf, which would fill a microcontroller.
#pragma once

#include <qkern/core/dims.hpp>
#include <qkern/core/status.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace qkern::inline QKERN_ISA::detail {

/// A part of a message: text, an integer, or a list printed as `[2, 3]`.
struct Phrase {
  enum class Kind : std::uint8_t { Text, List, Number };

  constexpr Phrase(const char* words) : text(words), kind(Kind::Text) {}
  constexpr Phrase(const Dims& values) : list(&values), kind(Kind::List) {}
  template <std::integral Integer>
  constexpr Phrase(Integer value) : number(static_cast<Index>(value)), kind(Kind::Number) {}

  union {  // Every refusal builds several, so two stores apiece keep the checks small.
    const char* text;
    const Dims* list;
    Index number;
  };
  Kind kind;
};

/// Text in a fixed buffer. What does not fit is dropped.
class Message {
 public:
  QKERN_COLD Message& append(const std::initializer_list<Phrase>& phrases) {
    for (const Phrase& phrase : phrases) {
      if (phrase.kind == Phrase::Kind::Text) {
        append_text(phrase.text);
      } else if (phrase.kind == Phrase::Kind::List) {
        append_list(*phrase.list);
      } else {
        append_number(phrase.number);
      }
    }
    return *this;
  }

  QKERN_COLD Status status(StatusCode code) const { return {code, {text_.data(), size_}}; }

 private:
  void append_character(char character) {
    if (size_ < text_.size()) text_[size_++] = character;
  }

  void append_text(const char* text) {
    for (; *text != '\0'; ++text) append_character(*text);
  }

  void append_number(Index number) {
    const auto bits = static_cast<std::uint64_t>(number);
    const std::uint64_t magnitude = number < 0 ? 0 - bits : bits;
    if (number < 0) append_character('-');
    std::uint64_t unit = 1;
    while (magnitude / unit >= 10) unit *= 10;
    for (; unit > 0; unit /= 10) append_character(static_cast<char>('0' + magnitude / unit % 10));
  }

  void append_list(const Dims& list) {
    append_character('[');
    for (int axis = 0; axis < list.rank(); ++axis) {
      if (axis > 0) append_text(", ");
      append_number(list[axis]);
    }
    append_text(list.truncated() ? ", ...]" : "]");
  }

  std::array<char, sizeof(Status)> text_{};
  std::size_t size_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail
