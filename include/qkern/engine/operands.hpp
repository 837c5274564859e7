// Where a typed view becomes an erased tensor that knows its loops.
#pragma once

#include <qkern/formats/erased.hpp>
#include <qkern/simd/targets.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// A kernel's input. `loops` gives null pointers for a codec that has none.
struct Source : Input {
  CodecLoops<DecodeLoop> (*loops)(Target target);
};

/// A kernel's output.
struct Sink : Output {
  CodecLoops<EncodeLoop> (*loops)(Target target, Rounding rule);
};

template <class C, class Rows, class Loop>
CodecLoops<Loop> with_packing(CodecLoops<Loop> loops) {
  if constexpr (bits_of_codec<C> < 8) loops.packing = Rows::packing(bits_of_codec<C>);
  return loops;
}

template <class C>
CodecLoops<DecodeLoop> decode_loops([[maybe_unused]] Target target) {
  if constexpr (HasLoops<C>) {
    return SimdTargets::pick<CodecLoops<DecodeLoop>>(
        target, []<class Rows>(Rows) { return with_packing<C, Rows>(Rows::template decode<typename C::Format>()); });
  }
  return {};
}

template <class C>
CodecLoops<EncodeLoop> encode_loops([[maybe_unused]] Target target, [[maybe_unused]] Rounding rule) {
  if constexpr (HasLoops<C>) {
    return SimdTargets::pick<CodecLoops<EncodeLoop>>(target, [rule]<class Rows>(Rows) {
      return with_packing<C, Rows>(Rows::template encode<typename C::Format>(rule));
    });
  }
  return {};
}

template <DataType Type, class Element>
Source source(const BasicView<Type, Element>& view) {
  return {{erase<const std::byte>(view), &decode_one<Codec<Type>>}, &decode_loops<Codec<Type>>};
}

/// Whether a float that may take a scale is written with one. Without, the encoding is a plain cast.
enum class Scale : bool { Applied, Absent };

template <class C, Scale Use>
struct Encoding {
  using Type = C;
};
template <IsScaledFloat C>
struct Encoding<C, Scale::Absent> {
  using Type = typename C::Unscaled;
};

template <Scale Use = Scale::Applied, DataType Type, class Element>
Sink sink(const BasicView<Type, Element>& view, Rounding rule) {
  using C = typename Encoding<Codec<Type>, Use>::Type;
  return {{erase<std::byte>(view), &encode_one<C>, rule}, &encode_loops<C>};
}

template <class Byte>
Source source(const BasicAnyView<Byte>& view) {
  Source result{{erase<const std::byte>(view), nullptr}, nullptr};
  visit_data_type(view.info().type, [&]<DataType Type>() {
    result.decode = &decode_one<Codec<Type>>;
    result.loops = &decode_loops<Codec<Type>>;
  });
  return result;
}

template <Scale Use = Scale::Applied, class Byte>
Sink sink(const BasicAnyView<Byte>& view, Rounding rule) {
  Sink result{{erase<std::byte>(view), nullptr, rule}, nullptr};
  visit_data_type(view.info().type, [&]<DataType Type>() {
    using C = typename Encoding<Codec<Type>, Use>::Type;
    result.encode = &encode_one<C>;
    result.loops = &encode_loops<C>;
  });
  return result;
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
concept MayBeQuantized = !is_typed_view<View> || TakesScale<Codec<View::type>>;
template <class View>
concept MayBeUnquantized = !is_typed_view<View> || !Codec<View::type>::quantized;
template <class A, class B>
concept MayShareType = !is_typed_view<A> || !is_typed_view<B> || A::type == B::type;

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// What `view()` returns: a typed view or an erased one.
template <class T>
concept TensorView = detail::is_made_by_qkern_view<T>;

}  // namespace qkern::inline QKERN_ISA
