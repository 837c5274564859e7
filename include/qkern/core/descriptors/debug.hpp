#pragma once

#include <cstdint>
#include <iosfwd>
#include <string_view>

namespace qkern {

/// Describes `debug`, which writes a tensor as one line of JSON.
struct Debug {
  std::string_view name{};         ///< Written as `layerName`. Any bytes will do. Borrowed.
  std::uint64_t guid = 0;          ///< Written as `layerGuid`.
  std::uint32_t slot = 0;          ///< Written as `outputSlot`.
  int digits = 6;                  ///< Significant digits, 1 to 17. Arm NN writes 6, and 10 keep every value exact.
  std::ostream* stream = nullptr;  ///< Where the line goes. None means `std::cout`. Borrowed.
};

}  // namespace qkern
