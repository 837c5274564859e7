#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/core/context.hpp>
#include <qkern/core/tensor_info.hpp>
#include <qkern/formats/type_facts.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace qkern::inline QKERN_ISA::detail {

struct TagOfType {
  template <DataType Type>
  constexpr DataType operator()() const {
    return Type;
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Every built-in type of single elements.
inline constexpr auto all_data_types = detail::table_from<DataType, DataType{}, detail::TagOfType>;

/// Every built-in block type.
inline constexpr auto all_block_types = detail::table_from<DataType, detail::first_block_type, detail::TagOfType>;

/// How many elements one block of a built-in type holds. It is 1 for a type that is not a block type.
constexpr Index block_size(DataType type) noexcept { return detail::larger(detail::facts_for(type).block_size, 1); }

/// The tag's own name, such as "QAsymmU8", or "unknown" if it is not built in.
constexpr const char* name(DataType type) noexcept { return detail::facts_for(type).name; }

/// The built-in type with exactly this name. Arm NN's old names are understood too.
constexpr std::optional<DataType> parse_data_type(std::string_view text) noexcept {
  if (text == "QuantisedAsymm8") return DataType::QAsymmU8;
  if (text == "QuantisedSymm16") return DataType::QSymmS16;
  for (const DataType type : all_data_types) {
    if (text == name(type)) return type;
  }
  for (const DataType type : all_block_types) {
    if (text == name(type)) return type;
  }
  return std::nullopt;
}

/// The target with exactly this name, "auto" included.
constexpr std::optional<Target> parse_target(std::string_view text) noexcept {
  if (text == name(Target::Auto)) return Target::Auto;
  for (const Target target : all_targets) {
    if (text == name(target)) return target;
  }
  return std::nullopt;
}

/// The size of the least buffer that holds a tensor of a built-in type. It means nothing if kernels refuse the shape.
constexpr std::size_t storage_bytes(const TensorInfo& info) noexcept {
  return detail::to_size(detail::bytes_for(detail::span_of(info), detail::facts_for(info.type)));
}

}  // namespace qkern::inline QKERN_ISA

#include <qkern/core/restore_macros.inl>
