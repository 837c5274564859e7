#pragma once

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/requantize/descriptor.hpp>

#include <optional>

namespace qkern {

template <class... Unused>
struct BasicTo;

/// The stage that changes the type: quantize, dequantize, requantize or cast, as the two types need. See `to()`.
using To = BasicTo<>;

}  // namespace qkern

namespace qkern::detail_abi {

/// Like `std::optional<Requantize>`, whose code files with different flags would share.
class OptionalRequantize {
 public:
  QKERN_ISA_TAG constexpr OptionalRequantize(std::nullopt_t = std::nullopt) : value_{}, has_value_(false) {}
  QKERN_ISA_TAG constexpr OptionalRequantize(const Requantize& how)
      : value_{how.ratio, how.axis, how.multipliers, how.shifts, how.bias, how.clamp}, has_value_(true) {}

  /// Null if there is none.
  QKERN_ISA_TAG [[nodiscard]] constexpr const Requantize* get() const { return has_value_ ? &value_ : nullptr; }

 private:
  Requantize value_;
  bool has_value_;
};

using ToStageMaker = const Stage& (*)(const To& to, PlanMemory& memory);

}  // namespace qkern::detail_abi

namespace qkern::detail_abi::inline QKERN_HOME {

/// Compiles every type and every rule.
QKERN_ENTRY const Stage& stage_for_any_type(const To& to, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern {

/// Name it as `To`. It is a template so that only a file that leaves `make_stage` out compiles every type.
template <class... Unused>
struct BasicTo {
  static constexpr const char* kernel = "to";  ///< Its name in messages and plans.

  DataType type = DataType::Float32;             ///< Any built-in type.
  Quantization quantization{};                   ///< Of the result. An 8-bit or 4-bit float with none is cast.
  Rounding rounding{};                           ///< As the kernels take it.
  detail_abi::OptionalRequantize in_integers{};  ///< Makes it the `requantize` that takes this descriptor.
  detail_abi::ToStageMaker make_stage = &detail_abi::stage_for_any_type;  ///< For qkern alone.
};

}  // namespace qkern
