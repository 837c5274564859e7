#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace qkern::test {

/// As zlib computes it. Stored results are kept in this form.
inline std::uint32_t crc32(std::span<const std::byte> bytes) {
  std::uint32_t crc = ~0U;
  for (const std::byte byte : bytes) {
    crc ^= std::to_integer<std::uint32_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc % 2 == 0 ? 0 : 0xedb8'8320);
  }
  return ~crc;
}

}  // namespace qkern::test
