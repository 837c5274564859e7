#pragma once

#include <qkern/kernels/resize/recipe.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// Pillow's `colour * alpha / 255`, to nearest.
constexpr std::int32_t premultiplied(std::int32_t colour, std::int32_t alpha) {
  const std::int32_t product = colour * alpha + 128;
  return (product + (product >> 8)) >> 8;
}

/// Pillow's inverse of that, which rounds down.
constexpr std::int32_t unpremultiplied(std::int32_t colour, std::int32_t alpha) {
  return alpha == 0 ? colour : static_cast<std::int32_t>(lesser(255 * colour / alpha, 255));
}

/// OpenCV's level, from the weighted sums of two pixels in each of two rows.
constexpr std::int32_t blended(std::int32_t upper_sum, std::int32_t lower_sum, const RowTap& row) {
  return (((upper_sum >> 4) * row.upper_weight >> 16) + ((lower_sum >> 4) * row.lower_weight >> 16) + 2) >> 2;
}

/// The level for a sum of levels times weights of `bits` fractional bits.
constexpr std::int32_t rounded_level(std::int32_t sum, int bits) {
  return static_cast<std::int32_t>(clamped((sum + (1 << (bits - 1))) >> bits, 0, 255));
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

/// The weights of one output pixel along one axis, as `Number`: an integer in fixed point, or a float.
template <class Number>
class Weights {
 public:
  Weights(const FilterPass& pass, Index i)
      : pass_(pass), taps_(pass.filter.taps(i)), total_(pass.filter.total(taps_)) {}

  [[nodiscard]] Index first() const { return taps_.first; }
  [[nodiscard]] Index count() const { return taps_.count; }

  [[nodiscard]] Number operator[](Index k) const {
    const double weight = pass_.filter.raw_weight(taps_, k) / total_;
    if constexpr (std::is_integral_v<Number>) return Filter::fixed_weight(weight, pass_.bits);
    return static_cast<Number>(weight);
  }

  /// Negative zero leaves every float as it is, even itself.
  static constexpr auto zero = static_cast<Number>(-0.0f);

  static Number product(Number weight, Number value) {
    if constexpr (std::is_integral_v<Number>) {
      return weight * value;
    } else {
      return rounded_product(weight, value);
    }
  }

  static Number finish(Number sum, [[maybe_unused]] const FilterPass& pass) {
    if constexpr (std::is_integral_v<Number>) {
      return rounded_level(sum, pass.bits);
    } else {
      return sum;
    }
  }
  [[nodiscard]] Number finish(Number sum) const { return finish(sum, pass_); }

 private:
  const FilterPass& pass_;
  Taps taps_;
  double total_;
};

/// Filters `value(i, j)` along j with the `inner` weights, and the results along i with the `outer` ones.
template <class Number, class Value>
Number filtered(const Weights<Number>& outer, const Weights<Number>& inner, const Value& value) {
  constexpr Index batch = 32;  // An inner weight is found once for this many sums.
  Number total = outer.zero;
  for (Index done = 0; done < outer.count(); done += batch) {
    const Index n = lesser(batch, outer.count() - done);
    std::array<Number, batch> sums;
    for (Index i = 0; i < n; ++i) sums[to_size(i)] = inner.zero;
    for (Index j = 0; j < inner.count(); ++j) {
      const Number weight = inner[j];
      for (Index i = 0; i < n; ++i)
        sums[to_size(i)] += inner.product(weight, value(outer.first() + done + i, inner.first() + j));
    }
    for (Index i = 0; i < n; ++i) total += outer.product(outer[done + i], inner.finish(sums[to_size(i)]));
  }
  return outer.finish(total);
}

/// Makes the elements of a resize from `in`, which is an `InputImage` or a `BorderedImage`.
template <class In>
class Resizer {
 public:
  Resizer(const In& in, Index channels, const ResizeRecipe& recipe)
      : in_(in), recipe_(recipe), type_(*recipe.elements), alpha_(recipe.has_alpha ? channels - 1 : -1) {}

  /// For any method but `Pick`.
  [[nodiscard]] ElementBytes element(Index image, Index y, Index x, Index c) const {
    if (!type_.quantized) return element_of(real(image, y, x, c));
    Index code = resized_code(image, y, x, c);
    if (c < alpha_) {
      const Index alpha = resized_code(image, y, x, alpha_);
      code = unpremultiplied(static_cast<std::int32_t>(code), static_cast<std::int32_t>(alpha));
    }
    return element_with(code, type_);
  }

 private:
  /// Codes are weighted as levels, which count from the least that their storage holds.
  [[nodiscard]] std::int32_t least_code() const { return type_.lowest < 0 ? -(1 << (type_.bits - 1)) : 0; }

  [[nodiscard]] std::int32_t code_at(Index image, Index y, Index x, Index c) const {
    const auto stored = [&](Index channel) {
      return static_cast<std::int32_t>(code_in(in_.at(image, y, x, channel), type_));
    };
    return c < alpha_ ? premultiplied(stored(c), stored(alpha_)) : stored(c);
  }

  [[nodiscard]] Index resized_code(Index image, Index y, Index x, Index c) const {
    const auto level = [&](Index row, Index column) { return code_at(image, row, column, c) - least_code(); };
    if (recipe_.method == ResizeMethod::Fixed) return least_code() + separably<std::int32_t>(y, x, level);
    if (recipe_.method == ResizeMethod::Real) {
      const auto code = round_to<Index>(real(image, y, x, c), Ties::ToEven);
      return clamped(code, least_code(), least_code() + (1 << type_.bits) - 1);
    }
    const RowTap row = row_tap(recipe_, y);
    const BlendTap column = column_tap(recipe_, x);
    const auto sum = [&](Index at) {
      const std::int32_t second = column.second_weight > 0 ? level(at, column.first + 1) : 0;
      return level(at, column.first) * column.first_weight + second * column.second_weight;
    };
    return least_code() + blended(sum(row.upper), sum(row.lower), row);
  }

  [[nodiscard]] float real(Index image, Index y, Index x, Index c) const {
    return separably<float>(y, x, [&](Index row, Index column) {
      if (type_.quantized) return static_cast<float>(code_at(image, row, column, c));
      const std::byte* element = in_.at(image, row, column, c);
      if (recipe_.type == DataType::Float16) return decode_one<detail_formats::Float16>(element, {});
      if (recipe_.type == DataType::BFloat16) return decode_one<detail_formats::BFloat16>(element, {});
      return decode_one<detail_formats::Float32>(element, {});
    });
  }

  [[nodiscard]] ElementBytes element_of(float value) const {
    if (value != value) value = float_of(f32_quiet_nan);
    if (recipe_.type == DataType::Float16) return element_with(detail_formats::Float16::encode(value), type_);
    if (recipe_.type == DataType::BFloat16) return element_with(detail_formats::BFloat16::encode(value), type_);
    return element_with(bits_of(value), type_);
  }

  template <class Number, class Value>
  [[nodiscard]] Number separably(Index y, Index x, const Value& value) const {
    const Weights<Number> rows(recipe_.rows, y);
    const Weights<Number> columns(recipe_.columns, x);
    if (!recipe_.filters_rows_first) return filtered(rows, columns, value);
    return filtered(columns, rows, [&](Index column, Index row) { return value(row, column); });
  }

  const In& in_;
  const ResizeRecipe& recipe_;
  const TypeFacts& type_;
  Index alpha_;  // The channel, or -1.
};

template <class In>
void resize(const In& in, const OutputImage& out, const ResizeRecipe& recipe) {
  const Resizer<In> resizer(in, out.channels, recipe);
  NearestPicker row(recipe.rows.filter.axis());
  NearestPicker column(recipe.columns.filter.axis());
  for_each_pixel(out, [&](Index image, Index y, Index x) {
    for (Index c = 0; c < out.channels; ++c) {
      if (recipe.method == ResizeMethod::Pick) {
        copy_element(out.at(image, y, x, c), in.at(image, row(y), column(x), c), out.element_bytes);
      } else {
        copy_element(out.at(image, y, x, c), resizer.element(image, y, x, c).data(), out.element_bytes);
      }
    }
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
