#pragma once

#include <qkern/core/abi.hpp>

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace qkern {

/// Text in a descriptor. It keeps a temporary string, and borrows any other text.
class Label {
 public:
  /// No text.
  Label() = default;
  /// Keeps the string.
  QKERN_ISA_TAG Label(std::string&& text) noexcept : kept_(std::move(text)) {}
  /// Keeps a copy of the string.
  QKERN_ISA_TAG Label(const std::string&& text) : kept_(text) {}
  /// Borrows a literal, a string or a view of one.
  template <class Text>
    requires std::is_convertible_v<const Text&, std::string_view>
  QKERN_ISA_TAG Label(const Text& text) noexcept : borrowed_(text) {}

  /// The text.
  QKERN_ISA_TAG operator std::string_view() const noexcept { return kept_.empty() ? borrowed_ : kept_; }

 private:
  std::string_view borrowed_;
  std::string kept_;
};

/// Describes `debug`, which writes a tensor as one line of JSON.
struct Debug {
  static constexpr const char* kernel = "debug";  ///< Its name in messages and plans.

  Label name{};                    ///< Written as `layerName`. Any bytes will do.
  std::uint64_t guid = 0;          ///< Written as `layerGuid`.
  std::uint32_t slot = 0;          ///< Written as `outputSlot`.
  int digits = 6;                  ///< Significant digits, 1 to 17. Arm NN writes 6, and 10 keep every value exact.
  std::ostream* stream = nullptr;  ///< Where the line goes. None means `std::cout`. Borrowed.
};

}  // namespace qkern
