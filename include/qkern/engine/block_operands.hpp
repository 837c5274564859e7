// Operands that may be of a block type. Only the few calls that take one compile the block codecs.
#pragma once

#include <qkern/engine/operands.hpp>

#if QKERN_DEFINES_ENTRIES
#include <qkern/formats/gguf/loops.hpp>
#endif

#include <cstddef>
#include <cstdint>

namespace qkern::detail_abi {

/// An input of any type. `decode_blocks` serves a block type, and the members of `Source` any other.
struct BlockSource : Source {
  DecodeBlocks decode_blocks;

  QKERN_ISA_TAG [[nodiscard]] const std::uint8_t* block(Index number) const {
    return reinterpret_cast<const std::uint8_t*>(data) + number * type.block_bytes;
  }
};

/// An output of any type.
struct BlockSink : Sink {
  BlockEncoding encoding;

  QKERN_ISA_TAG [[nodiscard]] std::uint8_t* block(Index number) const {
    return reinterpret_cast<std::uint8_t*>(data) + number * type.block_bytes;
  }
};

}  // namespace qkern::detail_abi

namespace qkern::detail_abi::inline QKERN_HOME {

/// These compile every built-in block type. For any other tag they give null.
QKERN_ENTRY DecodeBlocks block_decoder_of(DataType type);
QKERN_ENTRY BlockEncoding block_encoding_of(DataType type);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA::detail {

/// A user's codec runs its own functions on every target.
template <class C>
void decode_each_block(Index count, float* out, const std::uint8_t* in, Target /*target*/, Traffic /*traffic*/) {
  for (Index k = 0; k < count; ++k) C::decode(in + k * Index{C::block_bytes}, out + k * Index{C::block_size});
}

template <class C>
void encode_each_block(Index count, std::uint8_t* out, const float* in, const BlockImportance* /*importance*/,
                       Target /*target*/) {
  for (Index k = 0; k < count; ++k) C::encode(in + k * Index{C::block_size}, out + k * Index{C::block_bytes});
}

/// These compile one block type.
template <DataType Type>
constexpr DecodeBlocks block_decoder_for() {
  if constexpr (Type >= DataType::User0) {
    return &decode_each_block<Codec<Type>>;
  } else {
#if QKERN_DEFINES_ENTRIES
    return &decode_gguf<Type>;
#else
    return block_decoder_of(Type);
#endif
  }
}

template <DataType Type>
constexpr BlockEncoding block_encoding_for() {
  if constexpr (Type >= DataType::User0) {
    return {&encode_each_block<Codec<Type>>};
  } else {
#if QKERN_DEFINES_ENTRIES
    return {&encode_gguf<Type>, gguf_layout<Type>.importance, gguf_layout<Type>.importance == ImportanceUse::Columns};
#else
    return block_encoding_of(Type);
#endif
  }
}

template <class View>
concept IsBlockView = is_typed_view<View> && IsBlockCodec<Codec<View::type>>;

template <class View>
concept MayHoldBlocks = !is_typed_view<View> || IsBlockView<View>;

template <class View>
bool holds_blocks(const View& view) {
  return IsBlockView<View> || facts_for(view.info().type).is_block();
}

/// `erase`, for a view of any type.
template <class Byte, class View>
Tensor<Byte> erase_any(const View& view) {
  if constexpr (IsBlockView<View>) {
    static_assert(ValidBlockCodec<Codec<View::type>>,
                  "qkern: this DataType's Codec does not satisfy qkern::ValidBlockCodec");
    return tensor_of<Byte>(view, facts_of<Codec<View::type>>);
  } else {
    return erase<Byte>(view);
  }
}

template <class View>
DecodeBlocks block_decoder_of_view([[maybe_unused]] const View& view) {
  if constexpr (IsBlockView<View>) return block_decoder_for<View::type>();
  if constexpr (!is_typed_view<View>) return block_decoder_of(view.info().type);
  return nullptr;
}

template <class View>
BlockEncoding block_encoding_of_view([[maybe_unused]] const View& view) {
  if constexpr (IsBlockView<View>) return block_encoding_for<View::type>();
  if constexpr (!is_typed_view<View>) return block_encoding_of(view.info().type);
  return {};
}

template <class View>
BlockSource block_source(const View& view) {
  if constexpr (IsBlockView<View>) {
    return {{{erase_any<const std::byte>(view), nullptr}, nullptr}, block_decoder_of_view(view)};
  } else {
    return {source(view), block_decoder_of_view(view)};
  }
}

/// An output that takes no scale holds no codes, so it compiles no block encoder.
template <Scale Use, class View>
BlockSink block_sink(const View& view, Rounding rule) {
  if constexpr (IsBlockView<View>) {
    return {{{erase_any<std::byte>(view), nullptr, rule}, nullptr}, block_encoding_of_view(view)};
  } else if constexpr (Use == Scale::Absent) {
    return {sink<Use>(view, rule), {}};
  } else {
    return {sink<Use>(view, rule), block_encoding_of_view(view)};
  }
}

}  // namespace qkern::inline QKERN_ISA::detail

#if QKERN_DEFINES_ENTRIES

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY DecodeBlocks block_decoder_of(DataType type) {
  return entry_for<first_block_type>(type, DecodeBlocks{}, []<DataType Type>() { return block_decoder_for<Type>(); });
}

QKERN_ENTRY BlockEncoding block_encoding_of(DataType type) {
  return entry_for<first_block_type>(type, BlockEncoding{}, []<DataType Type>() { return block_encoding_for<Type>(); });
}

}  // namespace qkern::detail_abi::inline QKERN_HOME

#endif
