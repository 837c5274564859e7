// Block codecs, which choose their scales while they encode, and store them beside the codes.
#pragma once

#include <qkern/config.hpp>
#include <qkern/core/data_type.hpp>
#include <qkern/core/dims.hpp>

#include <concepts>
#include <cstdint>

namespace qkern {

/// The most elements, and the most bytes, that one block of a block type may have.
inline constexpr Index max_block_size = 256;
inline constexpr Index max_block_bytes = 320;

/// What the kernels need from the `Codec` of a block type. A row of such a tensor is whole blocks, each of which
/// stores `block_size` elements in `block_bytes` bytes. `encode` gets only finite values, and must write every byte.
template <class C>
concept ValidBlockCodec = requires(float* values, const float* given, std::uint8_t* block, const std::uint8_t* stored) {
  requires std::same_as<typename C::Storage, std::uint8_t>;
  requires 1 <= C::block_size&& C::block_size <= max_block_size;
  requires 1 <= C::block_bytes&& C::block_bytes <= max_block_bytes;
  { C::name } -> std::convertible_to<const char*>;  // For messages.
  C::encode(given, block);
  C::decode(stored, values);
};

}  // namespace qkern

namespace qkern::detail_abi {

/// What an encoder needs to weigh the errors of one block.
struct BlockImportance {
  const float* columns;   // The importance of each of its elements.
  float row_mean_square;  // Of the weights of its whole row, if the encoder asks for that.
};

/// What an encoder does with an importance.
enum class ImportanceUse : std::uint8_t { Ignored, Columns, ColumnsAndRow };

}  // namespace qkern::detail_abi

namespace qkern::inline QKERN_ISA::detail {

template <class C>
concept IsBlockCodec = requires { C::block_size; };

}  // namespace qkern::inline QKERN_ISA::detail
