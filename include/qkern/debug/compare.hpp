#pragma once

#include <qkern/engine/block_element.hpp>
#include <qkern/engine/checks.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <ostream>

namespace qkern {

/// How one tensor differs from another.
struct Comparison {
  Index count = 0;         ///< The elements in each.
  Index mismatches = 0;    ///< How many are stored differently. Any NaN matches any other.
  Index first_index = -1;  ///< The row-major position of the first mismatch, or -1.
  double max_steps = 0;    ///< The largest difference in codes, or a float's last places. Infinite for a lone NaN.
  double max_error = 0;    ///< The largest difference in real value, where both are finite.
  double sqnr_db = 0;      ///< `10 log10(signal power / error power)`, where both are finite. Infinite for no error.
};

/// How well one rounding preset accounts for some codes.
struct PresetMatch {
  const char* name = "";    ///< As in `qkern::rounding`.
  Rounding rule{};          ///< The preset.
  Comparison comparison{};  ///< The preset explains the codes if there are no mismatches.
};

/// One entry for each preset. Its length grows when a preset is added.
using PresetMatches = std::array<PresetMatch, 5>;

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

inline constexpr PresetMatches named_presets = {{{"onnx", rounding::onnx},
                                                 {"tflite_reference", rounding::tflite_reference},
                                                 {"armnn", rounding::armnn},
                                                 {"pytorch", rounding::pytorch},
                                                 {"xnnpack", rounding::xnnpack}}};

/// An input that can also say how it would store a value, or a block of them.
struct Inspected : Input {
  EncodeOne encode = nullptr;
  DecodeBlocks decode_blocks = nullptr;
  EncodeBlocks encode_blocks = nullptr;
};

/// The references of the block codecs, which compile no loops.
struct BlockReference {
  DecodeBlocks decode = nullptr;
  EncodeBlocks encode = nullptr;
};

template <DataType Type>
inline constexpr BlockReference block_reference{&decode_each_block<Codec<Type>>, &encode_each_block<Codec<Type>>};

template <class View>
Inspected inspect(const View& view) {
  if constexpr (IsBlockView<View>) {
    return {{erase_any<const std::byte>(view), nullptr},
            nullptr,
            block_reference<View::type>.decode,
            block_reference<View::type>.encode};
  } else {
    BlockReference blocks;
    if constexpr (MayHoldBlocks<View>) {
      blocks =
          entry_for<first_block_type>(view.info().type, blocks, []<DataType Type>() { return block_reference<Type>; });
    }
    return {{erase<const std::byte>(view), scalar_decoder_for(view)},
            scalar_encoder_for(view),
            blocks.decode,
            blocks.encode};
  }
}

/// An element as its type holds it.
struct StoredValue {
  std::int64_t code;
  float real;

  /// Its place among the type's values. A float is a sign bit and a magnitude.
  [[nodiscard]] std::int64_t place(const TypeFacts& type) const {
    const bool has_sign_bit = !type.quantized && (bits_of(real) & f32_sign) != 0;
    return has_sign_bit ? (std::int64_t{1} << (type.bits - 1)) - code : code;
  }
};

/// Adds up the differences, an element at a time.
class Tally {
 public:
  /// `wanted` is the real value `expected`, as a tensor of `type` would store it.
  void add(const TypeFacts& type, const StoredValue& got, const StoredValue& wanted, float expected) {
    if (got.code != wanted.code && !(is_nan(got.real) && is_nan(wanted.real))) {
      if (result_.mismatches++ == 0) result_.first_index = result_.count;
      const auto steps = static_cast<double>(got.place(type) - wanted.place(type));
      result_.max_steps =
          std::fmax(result_.max_steps, is_nan(got.real) || is_nan(wanted.real) ? HUGE_VAL : std::fabs(steps));
    }
    if (is_finite(expected) && is_finite(got.real)) {
      const double error = static_cast<double>(got.real) - static_cast<double>(expected);
      result_.max_error = std::fmax(result_.max_error, std::fabs(error));
      signal_ += static_cast<double>(expected) * static_cast<double>(expected);
      noise_ += error * error;
    }
    ++result_.count;
  }

  [[nodiscard]] Comparison result() const {
    Comparison result = result_;
    result.sqnr_db = noise_ == 0 ? HUGE_VAL : 10 * std::log10(signal_ / noise_);
    return result;
  }

 private:
  Comparison result_{};
  double signal_ = 0;
  double noise_ = 0;
};

/// The element of `expected`, whose value is `real`, as `actual` would store it.
inline StoredValue as_stored_in(const Inspected& actual, const Input& expected, const reference::Coordinates& at,
                                float real, Rounding rule) {
  const Affine affine = reference::parameters(actual.info, at);
  if (actual.info.type == expected.info.type && decode_alike(affine, reference::parameters(expected.info, at))) {
    return {reference::load_code(expected, at), real};  // f32 cannot tell all 32-bit codes apart.
  }
  ElementBytes element{};
  actual.encode(real, element.data(), affine, rule);
  return {code_in(element.data(), actual.type), actual.decode(element.data(), affine)};
}

QKERN_NOINLINE inline Comparison compare_elements(const Inspected& actual, const Inspected& expected, Rounding rule) {
  rule.input_type = expected.info.type;
  reference::AnyReals blocks(expected, expected.decode_blocks);
  Tally tally;
  Index position = 0;
  reference::for_each_element(actual.info.shape, [&](const reference::Coordinates& at) {
    const float real = expected.type.is_block() ? blocks[position++] : reference::load(expected, at);
    tally.add(actual.type, {reference::load_code(actual, at), reference::load(actual, at)},
              as_stored_in(actual, expected, at, real, rule), real);
  });
  return tally.result();
}

/// A code means nothing without its block's scales, so the elements of a block type are compared as f32 values.
QKERN_NOINLINE inline Comparison compare_blocks(const Inspected& actual, const Inspected& expected) {
  reference::AnyReals got(actual, actual.decode_blocks);
  reference::AnyReals reals(expected, expected.decode_blocks);
  const Index size = actual.type.block_size;
  Tally tally;
  for (Index first = 0; first < actual.info.element_count(); first += size) {
    reference::BlockValues wanted;
    bool is_encoded = actual.info.type != expected.info.type;
    for (Index i = 0; i < size; ++i) is_encoded = is_finite(wanted[i] = reals[first + i]) && is_encoded;
    if (is_encoded) {
      std::array<std::uint8_t, max_block_bytes> block{};
      actual.encode_blocks(1, block.data(), wanted, nullptr, Target::Reference);
      actual.decode_blocks(1, wanted, block.data(), Target::Reference, Traffic::Cached);
    }
    for (Index i = 0; i < size; ++i) {
      const float value = got[first + i];
      tally.add(facts_for(DataType::Float32), {bits_of(value), value}, {bits_of(wanted[i]), wanted[i]},
                reals[first + i]);
    }
  }
  return tally.result();
}

/// `first` and `second` name the two tensors. Codes of one type can be compared without knowing what they mean.
inline bool check_compared(Checks& check, const char* first, const Input& a, const char* second, const Input& b) {
  if (!check.input(first, a) || !check.input(second, b)) return false;
  if (a.info.shape != b.info.shape) {
    return check.refuse({second, ": shape must be ", a.info.shape, ", but is ", b.info.shape});
  }
  return (a.info.type == b.info.type && is_identity(a.info.quantization) && is_identity(b.info.quantization)) ||
         (check.decodable(first, a.info, a.type) && check.decodable(second, b.info, b.type));
}

inline Result<Comparison> run_compare(const Inspected& actual, const Inspected& expected, Rounding rule) {
  Checks check("compare", BlockTypes::Taken);
  if (!check_compared(check, "actual", actual, "expected", expected)) return check.status();
  return actual.type.is_block() ? compare_blocks(actual, expected) : compare_elements(actual, expected, rule);
}

inline Result<PresetMatches> run_explain_rounding(const Inspected& reals, const Inspected& codes) {
  Checks check("explain_rounding");
  if (reals.type.quantized) check.refuse({"reals: ", reals.type.name, " holds codes, not real values"});
  if (reals.type.quantized || !check_compared(check, "reals", reals, "codes", codes)) return check.status();
  PresetMatches matches = named_presets;
  for (PresetMatch& match : matches) match.comparison = compare_elements(codes, reals, match.rule);
  return matches;
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Compares two tensors of one shape. Where their types or parameters differ, mismatches and steps are counted after
/// storing `expected` as `actual` does, by `rule`. The error and the SQNR are always between their real values.
/// The elements of a block type differ where they decode differently, and their steps are the last places of an f32.
template <TensorView Actual, TensorView Expected>
Result<Comparison> compare(const Actual& actual, const Expected& expected, Rounding rule = rounding::onnx) noexcept {
  return detail::run_compare(detail::inspect(actual), detail::inspect(expected), rule);
}

/// Compares someone's codes with what each rounding preset makes of the real values.
template <TensorView Reals, TensorView Codes>
Result<PresetMatches> explain_rounding(const Reals& reals, const Codes& codes) noexcept {
  static_assert(detail::MayBeUnquantized<Reals>, "qkern::explain_rounding: the real values come first, then the codes");
  return detail::run_explain_rounding(detail::inspect(reals), detail::inspect(codes));
}

/// Writes a line such as "2 of 6 differ, first at 1, by up to 1 step; largest error 0.5, SQNR 21.3 dB".
inline std::ostream& operator<<(std::ostream& stream, const Comparison& comparison) {
  stream << comparison.mismatches << " of " << comparison.count << " differ";
  if (comparison.mismatches > 0) {
    stream << ", first at " << comparison.first_index << ", by up to " << comparison.max_steps
           << (comparison.max_steps == 1 ? " step" : " steps");
  }
  return stream << "; largest error " << comparison.max_error << ", SQNR " << std::round(comparison.sqnr_db * 10) / 10
                << " dB";
}

}  // namespace qkern::inline QKERN_ISA
