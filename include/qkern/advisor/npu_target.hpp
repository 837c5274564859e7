#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/strings.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace qkern::inline QKERN_ISA::advisor {

/// NPUs that run the same operators under the same constraints.
enum class NpuFamily : std::uint8_t {
  U55,  ///< The Ethos-U55 and U65.
  U85,  ///< The Ethos-U85.
};

/// An Ethos-U NPU and the system around it, in the terms of Vela's Arm/vela.ini.
struct NpuTarget {
  const char* name = "";           ///< Such as "ethos-u55-128".
  int macs_per_cycle = 0;          ///< The width of its array.
  const char* system_config = "";  ///< The clocks and the memories.
  const char* memory_mode = "";    ///< Which memory holds what.
  NpuFamily family{};              ///< Whose rules it follows.
};

/// Every NPU target, with the profile that Arm's ML Inference Advisor gives it.
inline constexpr std::array<NpuTarget, 9> all_npu_targets = {{
    {"ethos-u55-128", 128, "Ethos_U55_High_End_Embedded", "Shared_Sram", NpuFamily::U55},
    {"ethos-u55-256", 256, "Ethos_U55_High_End_Embedded", "Shared_Sram", NpuFamily::U55},
    {"ethos-u65-256", 256, "Ethos_U65_High_End", "Dedicated_Sram", NpuFamily::U55},
    {"ethos-u65-512", 512, "Ethos_U65_High_End", "Dedicated_Sram", NpuFamily::U55},
    {"ethos-u85-128", 128, "Ethos_U85_SYS_DRAM_Low", "Dedicated_Sram", NpuFamily::U85},
    {"ethos-u85-256", 256, "Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram", NpuFamily::U85},
    {"ethos-u85-512", 512, "Ethos_U85_SYS_DRAM_Mid", "Dedicated_Sram", NpuFamily::U85},
    {"ethos-u85-1024", 1024, "Ethos_U85_SYS_DRAM_High", "Dedicated_Sram", NpuFamily::U85},
    {"ethos-u85-2048", 2048, "Ethos_U85_SYS_DRAM_High", "Dedicated_Sram", NpuFamily::U85},
}};

/// The one of `all_npu_targets` with that name. A refusal lists them.
inline Result<NpuTarget> parse_npu_target(std::string_view name) {
  std::string known;
  for (const NpuTarget& target : all_npu_targets) {
    if (target.name == name) return target;
    known.append(known.empty() ? "" : ", ") += target.name;
  }
  return detail::refusal({"target must be one of ", known, ", but is '", name, "'"});
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
