// Runs someone's kernel on a case, in guarded memory, and judges what it wrote.
#pragma once

#include <qkern/engine/element.hpp>
#include <qkern/engine/tensor.hpp>
#include <qkern/testing/guarded_buffer.hpp>
#include <qkern/testing/search.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::detail {

/// Gives a kernel an input that ends at a guard page, and an output between two margins. So a stray read faults, and a
/// stray write is a failure that can be shrunk.
template <class In, class Out>
class Harness {
 public:
  using Kernel = std::function<void(std::span<const In>, std::span<Out>, Affine)>;

  Harness(Kernel kernel, Index max_length)
      : kernel_(std::move(kernel)), inputs_(to_size(std::max<Index>(max_length, 0)) * sizeof(In)) {}

  /// Fills `out`, and returns whether the kernel stayed inside it.
  bool run(std::span<const In> in, std::span<Out> out, Affine affine) const {
    const std::span<In> guarded = inputs_.as<In>().last(in.size());
    std::copy(in.begin(), in.end(), guarded.begin());
    Out marker{};
    std::memset(&marker, 0xa5, sizeof marker);
    std::vector<Out> padded(margin + out.size() + margin, marker);
    kernel_(guarded, std::span(padded).subspan(margin, out.size()), affine);
    std::copy_n(padded.data() + margin, out.size(), out.begin());
    const auto is_untouched = [&](std::span<const Out> side) {
      const auto bytes = std::as_bytes(side);
      return std::all_of(bytes.begin(), bytes.end(), [](std::byte value) { return value == std::byte{0xa5}; });
    };
    return is_untouched(std::span(padded).first(margin)) && is_untouched(std::span(padded).last(margin));
  }

 private:
  static constexpr std::size_t margin = 128;

  Kernel kernel_;
  testing::GuardedBuffer inputs_;
};

inline constexpr const char* stray_write = "the kernel wrote outside its output";

/// The values of a case, encoded as `Type`. They start as the reference's.
template <DataType Type>
class Encoded {
 public:
  using C = Codec<Type>;

  Encoded(const testing::Case& input, Rounding rule)
      : input_(input),
        buffer_(to_size(bytes_for(std::ssize(input.values), facts_of<C>)) / sizeof(StorageOf<Type>)),
        view_(buffer_, {input.values.size()}, input.affine) {
    const Output out{erase<std::byte>(view_), &encode_one<C>, rule};
    for (std::size_t i = 0; i < input.values.size(); ++i) reference::store(out, {i}, input.values[i]);
  }
  Encoded(const Encoded&) = delete;
  Encoded& operator=(const Encoded&) = delete;

  [[nodiscard]] const View<Type>& view() const { return view_; }
  [[nodiscard]] float real(std::size_t i) const { return reference::load(tensor(), {i}); }
  [[nodiscard]] std::int64_t code(std::size_t i) const { return reference::load_code(tensor(), {i}); }

  /// What a code means, or NaN if the type has no such code.
  [[nodiscard]] float real_of(std::int64_t code) const {
    const TypeFacts& type = facts_of<C>;
    const bool exists = type.quantized ? type.lowest <= code && code <= type.highest : code >> type.bits == 0;
    return exists ? decode_one<C>(element_with(code, type).data(), input_.affine) : float_of(f32_quiet_nan);
  }

  /// Such as "element 2 is code 7 (3.5)".
  [[nodiscard]] std::string describe(std::size_t i) const { return "element " + std::to_string(i) + " is " + text(i); }
  [[nodiscard]] std::string text(std::size_t i) const {
    return "code " + std::to_string(code(i)) + " (" + shortest_text(real(i)) + ")";
  }

 private:
  [[nodiscard]] Input tensor() const { return {erase<const std::byte>(view_), &decode_one<C>}; }

  const testing::Case& input_;
  std::vector<StorageOf<Type>> buffer_;
  View<Type> view_;
};

/// Allows for the three f32 roundings between a value and its decoded code: a reciprocal, a product, and the decoding.
inline double slack(float value) { return std::abs(static_cast<double>(value)) * 0x1p-22 + 0x1p-149; }

// The judges. Each says what is wrong with the codes of a case, or gives "".

template <DataType Type>
std::string judge_equality(const testing::Case& input, const Encoded<Type>& got, Rounding rule) {
  const Encoded<Type> expected(input, rule);
  for (std::size_t i = 0; i < input.values.size(); ++i) {
    if (got.code(i) == expected.code(i) || (is_nan(got.real(i)) && is_nan(expected.real(i)))) continue;
    return got.describe(i) + ", but the reference gives " + expected.text(i);
  }
  return {};
}

template <DataType Type>
std::string judge_order(const testing::Case& input, const Encoded<Type>& got, Rounding) {
  const std::vector<float>& x = input.values;
  std::vector<std::size_t> order(x.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::erase_if(order, [&](std::size_t i) { return is_nan(x[i]); });
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return x[a] != x[b] ? x[a] < x[b] : a < b; });
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (got.real(order[i]) < got.real(order[i - 1])) {
      return "not monotonic: " + got.describe(order[i - 1]) + ", but " + got.describe(order[i]);
    }
  }
  return {};
}

template <DataType Type>
std::string judge_saturation(const testing::Case& input, const Encoded<Type>& got, Rounding) {
  const float bottom = Codec<Type>::decode(Codec<Type>::lowest, input.affine);
  const float top = Codec<Type>::decode(Codec<Type>::highest, input.affine);
  for (std::size_t i = 0; i < input.values.size(); ++i) {
    const float x = input.values[i];
    const auto y = static_cast<double>(got.real(i));
    const bool holds_top = y >= static_cast<double>(top) - slack(top);
    const bool holds_bottom = y <= static_cast<double>(bottom) + slack(bottom);
    if ((x > top && !holds_top) || (x < bottom && !holds_bottom)) {
      return "does not saturate at " + shortest_text(x > top ? top : bottom) + ": " + got.describe(i);
    }
  }
  return {};
}

template <DataType Type>
std::string judge_round_trip(const testing::Case& input, const Encoded<Type>& got, Rounding) {
  const float bottom = Codec<Type>::decode(Codec<Type>::lowest, input.affine);
  const float top = Codec<Type>::decode(Codec<Type>::highest, input.affine);
  for (std::size_t i = 0; i < input.values.size(); ++i) {
    const float x = input.values[i];
    if (!(bottom <= x && x <= top) || !is_finite(x)) continue;
    // Steps need not be equal, so take the one from this code to its neighbour on the side of x. A zero has none below
    // it in its own sign, and there the step above serves.
    const auto y = static_cast<double>(got.real(i));
    const double error = static_cast<double>(x) - y;
    const double above = static_cast<double>(got.real_of(got.code(i) + 1)) - y;
    const double below = static_cast<double>(got.real_of(got.code(i) - 1)) - y;
    const bool is_float_zero = y == 0 && !Codec<Type>::quantized;
    const double step = std::abs(below * error > 0 && !is_float_zero ? below : above);
    if (std::isfinite(y) && std::abs(error) <= (std::isfinite(step) ? step / 2 : 0) + slack(x)) continue;
    return "more than half a step off: " + got.describe(i);
  }
  return {};
}

/// Searches for a case on which `judge` finds fault with what `kernel` encodes.
template <DataType Type, class Kernel, class Judge>
testing::Report search_encoder(const Kernel& kernel, const testing::Options& options, Judge judge) {
  const Harness<float, StorageOf<Type>> harness(kernel, options.max_length);
  const auto property = [&](const testing::Case& input) -> std::string {
    const Encoded<Type> got(input, options.rounding);
    if (!harness.run(input.values, got.view().buffer(), input.affine)) return stray_write;
    return judge(input, got, options.rounding);
  };
  return testing::check_property<Type>(property, options);
}

}  // namespace qkern::inline QKERN_ISA::detail
