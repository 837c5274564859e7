// The board, and the choices, that Vela compiles for.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/files.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// Vela's options of the same names. What is left out comes from the target's profile.
struct VelaSettings {
  std::optional<std::string> config{};      ///< The text of an .ini file, in place of Vela's own Arm/vela.ini.
  std::string system_config{};              ///< The clocks and the memories, such as "Ethos_U55_Deep_Embedded".
  std::string memory_mode{};                ///< Which memory holds what, such as "Sram_Only".
  std::optional<Index> arena_cache_size{};  ///< The bytes of SRAM that Vela may spend on speed.
  bool optimises_size = false;              ///< For the least memory, and not the fewest cycles.

  /// Whether they ask for the same.
  bool operator==(const VelaSettings&) const = default;
};

/// Reads a Vela .ini file of up to 1 MiB, for `VelaSettings::config`. Vela itself judges the settings.
inline Result<std::string> read_vela_config(const std::filesystem::path& path) {
  using namespace detail;
  constexpr std::uintmax_t most_bytes = 1U << 20U;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";  // Windows' editors write it, and Vela fails on it.
  const Result<std::uintmax_t> size = regular_file_size(path);
  if (!size.ok()) return size.status();
  if (*size > most_bytes) return refusal({"it is oversized: it has ", *size, " bytes, and the limit is 1 MiB"});
  const Result<std::vector<std::byte>> bytes = read_bytes(path, *size);
  if (!bytes.ok()) return bytes.status();
  std::string_view text(reinterpret_cast<const char*>(bytes->data()), bytes->size());
  if (text.find('\0') != std::string_view::npos) return refusal({"it is not UTF-8 text: save it in that encoding"});
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const std::vector<std::string_view> lines = split(text, '\n');
  for (std::size_t i = 0; i < lines.size(); ++i) {  // Vela has two readers, and only the first knows such comments.
    const std::size_t start = lines[i].find_first_not_of(" \t");
    if (start != std::string_view::npos && lines[i][start] == '#') {
      return refusal({"line ", i + 1, " starts with #, where Vela stops reading: start a comment with ; instead"});
    }
  }
  return std::string(text);
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
