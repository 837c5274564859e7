// Reads which NPU an ethos-u operator was compiled for, from the header that the driver reads.
#pragma once

#include <qkern/advisor/tflite/graph.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// The value that the NPU's CONFIG register must have, in either of the driver's formats.
inline std::optional<std::uint32_t> config_word(Bytes payload) {
  const std::size_t words = payload.size() / 4;
  const auto word = [&](std::size_t index) { return element<std::uint32_t>(payload, index); };
  const auto spells = [&](std::size_t index, std::string_view tag) {
    return index < words && word(index) == element<std::uint32_t>(std::as_bytes(std::span(tag)));
  };
  // COP1 is a list of actions, each with its code in its low byte. Vela starts with the one that gives the register.
  constexpr std::uint32_t config_action = 1;
  if (spells(0, "COP1") && words > 2 && (word(1) & 0xFFU) == config_action) return word(2);
  // COP2 has 4 words of header, 2 that start the command stream's entry, and 4 that start its metadata.
  if (spells(0, "COP2") && words > 10 && spells(7, "VEUM")) return word(10);
  return std::nullopt;
}

/// Such as "ethos-u55-128", or "" if the payload does not say.
inline std::string compiled_target(Bytes payload) {
  constexpr std::array products = {"u55", "u65", "u85"};
  const std::optional<std::uint32_t> config = config_word(payload);
  // The top four bits are the product, and the lowest four the logarithm of its MACs per cycle.
  if (!config || *config >> 28U >= products.size()) return "";
  return join({"ethos-", products[*config >> 28U], "-", 1U << (*config & 0xFU)});
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
