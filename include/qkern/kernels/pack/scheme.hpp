// What a format tells `pack` and `unpack` about itself.
#pragma once

#include <qkern/core/dims.hpp>
#include <qkern/core/quantization.hpp>
#include <qkern/engine/reach.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail::weights {

/// Each format specialises this for its descriptor, with:
///
/// - `Codes`, a type whose `encode(weight, scaling, scheme)` and `decode(code, affine)` convert one element;
/// - `scheme(format)`, which gives its `Scheme`;
/// - `choose(block, scheme)`, which gives the `BlockScaling` for a `BlockSummary`;
/// - optionally `divides`, which is true if every `BlockScaling` says so;
/// - optionally `check(check, format)`, which refuses settings that the format does not have.
template <class Format>
struct Rule;

/// How blocks meet the end of a row.
enum class RowEnd : std::uint8_t {
  Exact,    // A row must be whole blocks.
  Short,    // Its last block may be short.
  Padded,   // Its last block may be short, and is stored with codes of 0 up to the full length.
  Ignored,  // Blocks run on into the next row, and only the tensor's last may be short.
};

/// As a `block_length`: however long the rows are.
inline constexpr Index whole_row = 0;

/// A format's blocks and arrays, with its settings filled in.
struct Scheme {
  DataType code_type;
  DataType scale_type;
  Index block_length;
  Index block_rows = 1;
  RowEnd row_end = RowEnd::Exact;
  std::int32_t middle_code = 0;  // The zero point, if none is stored. It also fills the spare half of a last byte.
  bool has_zero_points = false;
  bool starts_in_high_nibble = false;
  bool rounds_scale_up = false;
  float global_steps = 0;  // The global scale is the tensor's peak over this. With 0, there is none.
};

/// For unsigned codes.
constexpr std::int32_t highest_code(const Scheme& scheme) { return scheme.code_type == DataType::QAsymmU4 ? 15 : 255; }

constexpr bool is_power_of_two_in(Index value, Index least, Index most) {
  return least <= value && value <= most && (value & (value - 1)) == 0;
}

/// All that a block's scale may depend on.
struct BlockSummary {
  Reach reach;
  float first;  // Its first weight, if all of them are zeros.
  bool is_short;
  DataType weight_type;
  float global_scale;
};

/// How the weights of one block become codes.
struct BlockScaling {
  float scale;           // It is stored in the scheme's `scale_type`.
  float reciprocal = 0;  // What weights are multiplied by. Runtimes differ in how they get it from the scale.
  std::int32_t zero_point = 0;
  bool divides = false;  // Whether weights are divided by the scale instead.

  [[nodiscard]] constexpr float steps(float weight) const {
    return divides ? weight / scale : rounded_product(weight, reciprocal);
  }
};

}  // namespace qkern::inline QKERN_ISA::detail::weights
