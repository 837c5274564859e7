// The arrays that hold packed weights, and their description.
#pragma once

#include <qkern/core/view.hpp>

#include <cstddef>
#include <span>
#include <type_traits>

namespace qkern {

/// The bytes of a contiguous range that someone else owns. They need no alignment.
template <class Byte>
class BorrowedBytes : public std::span<Byte> {
 public:
  /// No bytes.
  QKERN_ISA_TAG constexpr BorrowedBytes() noexcept {}  // NOLINT(modernize-use-equals-default): it would lose the tag.

  /// Borrows a vector, an array or a span of any plain type.
  template <detail::SizedBuffer Range>
    requires(!std::is_same_v<std::remove_cvref_t<Range>, BorrowedBytes> &&
             (std::is_const_v<Byte> ||
              !std::is_const_v<std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>>))
  QKERN_ISA_TAG BorrowedBytes(Range&& range) noexcept
      : std::span<Byte>(reinterpret_cast<Byte*>(std::data(range)), std::size(range) * sizeof(*std::data(range))) {
    static_assert(detail::outlives_call<Range>, "qkern: this array is borrowed, so a temporary container would dangle");
    static_assert(std::is_trivially_copyable_v<std::remove_pointer_t<decltype(std::data(range))>>,
                  "qkern: the buffer must hold plain bytes or numbers");
  }
};

/// The dense arrays of packed weights. Name it as `PackedWeights` or `ConstPackedWeights`, and leave out each array
/// that the format does not have.
template <class Byte>
struct BasicPackedWeights {
  BorrowedBytes<Byte> data{};          ///< The codes.
  BorrowedBytes<Byte> scales{};        ///< One for each block.
  BorrowedBytes<Byte> zero_points{};   ///< One for each block, packed as the codes are.
  BorrowedBytes<Byte> global_scale{};  ///< One f32, which multiplies every scale.

  /// Writable arrays convert to read-only ones.
  template <class Const>
    requires(std::is_same_v<Const, const Byte> && !std::is_const_v<Byte>)
  QKERN_ISA_TAG operator BasicPackedWeights<Const>() const noexcept {
    return {data, scales, zero_points, global_scale};
  }
};

/// What `pack` writes.
using PackedWeights = BasicPackedWeights<std::byte>;

/// What `unpack` reads.
using ConstPackedWeights = BasicPackedWeights<const std::byte>;

/// The type and shape of each array of `PackedWeights`, as the runtime has it. `storage_bytes` gives its size. An array
/// that the format does not have has the shape `{0}`.
struct PackedInfo {
  TensorInfo data{};          ///< The codes.
  TensorInfo scales{};        ///< The blocks' scales.
  TensorInfo zero_points{};   ///< Their zero points.
  TensorInfo global_scale{};  ///< The tensor's scale.
};

}  // namespace qkern
