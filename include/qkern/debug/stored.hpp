// Stored elements as plain integers, for tools that show or compare them.
#pragma once

#include <qkern/reference/element.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace qkern::inline QKERN_ISA::detail {

template <class Unsigned>
std::int64_t integer_at(const std::byte* element, bool is_signed) {
  Unsigned bits = 0;
  std::memcpy(&bits, element, sizeof bits);
  return is_signed ? std::int64_t{static_cast<std::make_signed_t<Unsigned>>(bits)} : std::int64_t{bits};
}

/// The code in an unpacked element, or its bits if the type is not quantized.
inline std::int64_t code_in(const std::byte* element, const TypeFacts& type) {
  const bool is_signed = type.lowest < 0;
  if (type.bytes == 1) return integer_at<std::uint8_t>(element, is_signed);
  if (type.bytes == 2) return integer_at<std::uint16_t>(element, is_signed);
  return integer_at<std::uint32_t>(element, is_signed);
}

inline std::int64_t stored_code(const Input& tensor, const reference::Coordinates& at) {
  return code_in(reference::load_bytes(tensor, at).data(), tensor.type);
}

/// The inverse of `code_in`.
template <class Storage>
Storage stored_from(std::int64_t code) {
  using Unsigned = std::conditional_t<sizeof(Storage) == 1, std::uint8_t,
                                      std::conditional_t<sizeof(Storage) == 2, std::uint16_t, std::uint32_t>>;
  return QKERN_BIT_CAST(Storage, static_cast<Unsigned>(code));
}

}  // namespace qkern::inline QKERN_ISA::detail
