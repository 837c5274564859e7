// A view as the debugging tools read it: element by element, so that they compile no SIMD loops.
#pragma once

#include <qkern/engine/operands.hpp>
#include <qkern/formats/erased.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// An input that can also say how it would store a value.
struct Inspected : Input {
  EncodeOne encode;
};

template <DataType Type, class Element>
Inspected inspect(const BasicView<Type, Element>& view) {
  return {{erase<const std::byte>(view), &decode_one<Codec<Type>>}, &encode_one<Codec<Type>>};
}

template <class Byte>
Inspected inspect(const BasicAnyView<Byte>& view) {
  Inspected result{{erase<const std::byte>(view), nullptr}, nullptr};
  visit_data_type(view.info().type, [&]<DataType Type>() {
    result.decode = &decode_one<Codec<Type>>;
    result.encode = &encode_one<Codec<Type>>;
  });
  return result;
}

}  // namespace qkern::inline QKERN_ISA::detail
