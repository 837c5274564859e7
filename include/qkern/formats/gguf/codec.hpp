// The codecs of the GGUF types.
#pragma once

#include <qkern/core/float_mode.hpp>
#include <qkern/formats/gguf/reference.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// The tags of the built-in block types run from this one up to the first that has no format.
inline constexpr DataType first_block_type = DataType::GgufQ4_0;

template <DataType Type>
concept HasGgufFormat = requires { one_lane::gguf::Format<Type>::layout; };

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern {

/// A GGUF type, with the bytes of ggml. See `ValidBlockCodec`.
template <DataType Type>
  requires detail::HasGgufFormat<Type>
struct Codec<Type> {
  using Storage = std::uint8_t;
  static constexpr const char* name = detail::gguf_layout<Type>.name;
  static constexpr Index block_size = detail::gguf_layout<Type>.size;
  static constexpr Index block_bytes = detail::gguf_layout<Type>.bytes;

  QKERN_ISA_TAG static void encode(const float* values, std::uint8_t* block) noexcept {
    const detail::DefaultFloatMode mode;
    detail::encode_gguf_block<Type>(values, block, nullptr);
  }

  QKERN_ISA_TAG static void decode(const std::uint8_t* block, float* values) noexcept {
    const detail::DefaultFloatMode mode;
    detail::gguf_decoding<Type>.decode(block, 0, block_size, values);
  }
};

}  // namespace qkern
