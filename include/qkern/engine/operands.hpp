// Where a view becomes an erased tensor that knows its loops.
#pragma once

#include <qkern/core/status.hpp>
#include <qkern/engine/tensor.hpp>
#include <qkern/formats/loop_types.hpp>

#if QKERN_DEFINES_ENTRIES
#include <qkern/engine/movers.hpp>
#include <qkern/formats/loops.hpp>
#endif

#include <cstddef>
#include <type_traits>

namespace qkern::detail_abi {

/// How to decode a type. `loops` is null for a codec that has none.
struct Decoding {
  DecodeOne one = nullptr;
  const LoopsByTarget<DecodeLoop>* loops = nullptr;
  const AnyMovers* movers = nullptr;
};

struct Encoding {
  EncodeOne one = nullptr;
  const LoopsByTarget<EncodeLoop>* loops = nullptr;
  const AnyMovers* movers = nullptr;
};

/// A kernel's input.
struct Source : Input {
  const LoopsByTarget<DecodeLoop>* loops;
};

/// A kernel's output.
struct Sink : Output {
  const LoopsByTarget<EncodeLoop>* loops;
};

/// Whether a float that may take a scale is written with one. Without, the encoding is a plain cast.
enum class Scale : bool { Applied, Absent };

}  // namespace qkern::detail_abi

namespace qkern::detail_abi::inline QKERN_HOME {

/// These compile every built-in type. For any other tag they give nulls, and the checks refuse it.
QKERN_ENTRY Decoding decoding_of(DataType type);
template <Scale Use>
Encoding encoding_of(DataType type);

/// It compiles every size of element.
QKERN_ENTRY const AnyMovers* movers_of(int bits);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA::detail {

/// The same elements, described in another way.
template <class Byte>
Tensor<Byte> described_as(const Tensor<Byte>& tensor, const TensorInfo& info) {
  return tensor.seen_as(info);
}
inline Source described_as(const Source& in, const TensorInfo& info) {
  return {{in.seen_as(info), in.decode}, in.loops};
}
inline Sink described_as(const Sink& out, const TensorInfo& info) {
  return {{out.seen_as(info), out.encode, out.rounding}, out.loops};
}

/// It compiles one size of element.
template <int Bits>
constexpr const AnyMovers* movers_for() {
#if QKERN_DEFINES_ENTRIES
  if constexpr (!SimdTargets::empty) return &movers_of_size<Bits>;
  return nullptr;
#else
  return movers_of(Bits);
#endif
}

/// These compile one type.
template <DataType Type>
constexpr Decoding decoding_for() {
  using C = Codec<Type>;
  if constexpr (IsBlockCodec<C>) {
    return {};  // `erase` refuses it.
  } else if constexpr (Type >= DataType::User0) {
    if constexpr (HasLoops<C>)
      return {&decode_one<C>, decoding_for<twin_of<C>>().loops, movers_for<bits_of_codec<C>>()};
    return {&decode_one<C>, nullptr, movers_for<bits_of_codec<C>>()};
  } else {
#if QKERN_DEFINES_ENTRIES
    return {&decode_one<typename C::Format>, &decode_loops_of<typename C::Format, bits_of_codec<C>>,
            movers_for<bits_of_codec<C>>()};
#else
    return decoding_of(Type);
#endif
  }
}

template <DataType Type, Scale Use, class C = Codec<Type>>
constexpr Encoding encoding_for() {
  if constexpr (IsBlockCodec<C>) {
    return {};
  } else if constexpr (Type >= DataType::User0) {
    if constexpr (HasLoops<C>)
      return {&encode_one<C>, encoding_for<twin_of<C>, Use>().loops, movers_for<bits_of_codec<C>>()};
    return {&encode_one<C>, nullptr, movers_for<bits_of_codec<C>>()};
  } else if constexpr (QKERN_DEFINES_ENTRIES && Use == Scale::Absent && IsScaledFloat<C>) {
    return encoding_for<Type, Use, typename C::Unscaled>();
  } else {
#if QKERN_DEFINES_ENTRIES
    return {&encode_one<typename C::Format>, &encode_loops_of<typename C::Format, bits_of_codec<C>>,
            movers_for<bits_of_codec<C>>()};
#else
    return encoding_of<Use>(Type);
#endif
  }
}

template <class T>
inline constexpr bool is_typed_view = false;
template <DataType Type, class Element>
inline constexpr bool is_typed_view<BasicView<Type, Element>> = true;

/// The compiler quotes this name when a kernel gets something else, such as a bare vector.
template <class T>
inline constexpr bool is_made_by_qkern_view =
    is_typed_view<T> || std::is_same_v<T, AnyView> || std::is_same_v<T, AnyConstView>;

/// These hold for an erased view too, whose type is checked at run time instead.
template <class View>
concept MayBeQuantized = !is_typed_view<View> || TakesScale<Codec<View::type>> || IsBlockCodec<Codec<View::type>>;
template <class View>
concept MayBeUnquantized = !is_typed_view<View> || !Codec<View::type>::quantized;
template <class A, class B>
concept MayShareType = !is_typed_view<A> || !is_typed_view<B> || A::type == B::type;

template <class View>
QKERN_INLINE Source source(const View& view, Decoding decoding) {
  return {{erase<const std::byte>(view, decoding.movers), decoding.one}, decoding.loops};
}

template <class View>
QKERN_INLINE Sink sink(const View& view, Rounding rule, Encoding encoding) {
  return {{erase<std::byte>(view, encoding.movers), encoding.one, rule}, encoding.loops};
}

template <class View>
QKERN_INLINE Decoding decoding_of_view([[maybe_unused]] const View& view) {
  if constexpr (is_typed_view<View>) {
    return decoding_for<View::type>();
  } else {
    return decoding_of(view.info().type);
  }
}

template <Scale Use, class View>
QKERN_INLINE Encoding encoding_of_view([[maybe_unused]] const View& view) {
  if constexpr (is_typed_view<View>) {
    return encoding_for<View::type, Use>();
  } else {
    return encoding_of<Use>(view.info().type);
  }
}

template <class View>
QKERN_INLINE Source source(const View& view) {
  return source(view, decoding_of_view(view));
}

template <Scale Use = Scale::Applied, class View>
QKERN_INLINE Sink sink(const View& view, Rounding rule) {
  return sink(view, rule, encoding_of_view<Use>(view));
}

/// A `Decoding` or an `Encoding` for a kernel that transposes nothing.
template <class Coding>
QKERN_INLINE Coding without_movers(Coding coding) {
  return {coding.one, coding.loops};
}

/// These two are for code that goes element by element, and so need compile no loops.
template <class View>
DecodeOne scalar_decoder_for([[maybe_unused]] const View& view) {
  if constexpr (is_typed_view<View>) {
    return &decode_one<Codec<View::type>>;
  } else if constexpr (QKERN_DEFINES_ENTRIES) {
    return scalar_codec_of(view.info().type).decode;
  } else {
    return decoding_of(view.info().type).one;
  }
}

template <class View>
EncodeOne scalar_encoder_for([[maybe_unused]] const View& view) {
  if constexpr (is_typed_view<View>) {
    return &encode_one<Codec<View::type>>;
  } else if constexpr (QKERN_DEFINES_ENTRIES) {
    return scalar_codec_of(view.info().type).encode;
  } else {
    return encoding_of<Scale::Applied>(view.info().type).one;
  }
}

/// An output with no loops, for the few elements of a border.
template <class View>
Sink scalar_sink(const View& out) {
  return sink(out, rounding::onnx, {scalar_encoder_for(out)});
}

template <class View>
QKERN_INLINE const AnyMovers* movers_of_view([[maybe_unused]] const View& view) {
  if constexpr (is_typed_view<View>) {
    return movers_for<bits_of_codec<Codec<View::type>>>();
  } else {
    return movers_of(facts_for(view.info().type).bits);
  }
}

/// The input of a kernel that moves stored elements, and needs no codec.
template <class View>
QKERN_INLINE Tensor<const std::byte> movable(const View& view) {
  return erase<const std::byte>(view, movers_of_view(view));
}

/// Whether a view may hold integers that mean `(code - zero_point) * scale`. Those of a user's codec need not.
template <class View>
concept MayHoldAffineCodes = !is_typed_view<View> || (Codec<View::type>::quantized &&
                                                      (View::type < DataType::User0 || HasLoops<Codec<View::type>>));

}  // namespace qkern::inline QKERN_ISA::detail

#if QKERN_DEFINES_ENTRIES

namespace qkern::detail_abi::inline QKERN_HOME {

QKERN_ENTRY Decoding decoding_of(DataType type) {
  return entry_for(type, Decoding{}, []<DataType Type>() { return decoding_for<Type>(); });
}

template <Scale Use>
Encoding encoding_of(DataType type) {
  return entry_for(type, Encoding{}, []<DataType Type>() { return encoding_for<Type, Use>(); });
}

QKERN_ENTRY const AnyMovers* movers_of(int bits) {
  if (bits <= 8) return bits < 8 ? movers_for<4>() : movers_for<8>();  // The movers of packed codes take any size.
  return bits == 16 ? movers_for<16>() : movers_for<32>();
}

QKERN_INSTANTIATE(encoding_of<Scale::Applied>);
QKERN_INSTANTIATE(encoding_of<Scale::Absent>);

}  // namespace qkern::detail_abi::inline QKERN_HOME

#endif

namespace qkern::inline QKERN_ISA {

/// What `view()` returns: a typed view or an erased one.
template <class T>
concept TensorView = detail::is_made_by_qkern_view<T>;

}  // namespace qkern::inline QKERN_ISA

/// Adds the form of a kernel's call that leaves out the rounding, which is then ONNX's, and still gives a context.
#define QKERN_WITH_DEFAULT_ROUNDING(kernel, Descriptor)                                                 \
  template <TensorView In, TensorView Out>                                                              \
  Status kernel(const In& in, const Out& out, const Descriptor& how, const Context& context) noexcept { \
    return qkern::kernel(in, out, how, rounding::onnx, context);                                        \
  }
