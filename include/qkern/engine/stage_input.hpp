// A stage's input brings the loops that decode it. So a plan compiles the decoders of the types that it meets, and not
// those of every type.
#pragma once

#include <qkern/engine/block_operands.hpp>

namespace qkern::detail_abi {

/// How to decode a type of either kind. One of the two is null.
struct AnyDecoding {
  Decoding elements{};
  DecodeBlocks blocks = nullptr;
};

struct StageInput : AnyConstView {
  AnyDecoding decoding;
};

}  // namespace qkern::detail_abi

namespace qkern::inline QKERN_ISA::detail {

/// It compiles one type.
template <DataType Type>
constexpr AnyDecoding any_decoding_for() {
  if constexpr (IsBlockCodec<Codec<Type>>) {
    return {{}, block_decoder_for<Type>()};
  } else {
    return {decoding_for<Type>()};
  }
}

/// It compiles every type.
QKERN_LAZY AnyDecoding any_decoding_of(DataType type) { return {decoding_of(type), block_decoder_of(type)}; }

/// For a typed view, or anything else that converts to an `AnyConstView`.
template <class View>
StageInput stage_input(const View& view) {
  if constexpr (is_typed_view<View>) {
    return {view, any_decoding_for<View::type>()};
  } else {
    const AnyConstView& erased = view;
    return {erased, any_decoding_of(erased.info().type)};
  }
}

inline Source source(const StageInput& in) { return source(in, in.decoding.elements); }
inline Tensor<const std::byte> movable(const StageInput& in) {
  return erase<const std::byte>(in, in.decoding.elements.movers);
}
inline BlockSource block_source(const StageInput& in) { return {source(in), in.decoding.blocks}; }

}  // namespace qkern::inline QKERN_ISA::detail
