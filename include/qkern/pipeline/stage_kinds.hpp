// What each descriptor means as a stage: its name, what it yields, and the kernel that runs it by itself.
#pragma once

#include <qkern/kernels/debug/debug.hpp>
#include <qkern/kernels/to/to.hpp>
#include <qkern/pipeline/arrays.hpp>
#include <qkern/qkern.hpp>

#include <span>
#include <string>
#include <string_view>

namespace qkern::inline QKERN_ISA::detail {

/// Has `name`, `infer(check, descriptor, in, out, arrays)` and `run(in, out, descriptor, context)`.
/// `infer` gets `out` as a dense copy of `in`.
template <class Descriptor>
struct StageKind;

#define QKERN_RUN_WITH(kernel)                                                                                    \
  static constexpr const char* name = #kernel;                                                                    \
  static Status run(const AnyConstView& in, const AnyView& out, const auto& descriptor, const Context& context) { \
    return outcome(qkern::kernel(in, out, descriptor, context));                                                  \
  }

inline Status outcome(const Status& status) { return status; }
inline Status outcome(const Result<LetterboxGeometry>& result) { return result.status(); }

/// The stages that compute in f32, and yield it.
struct YieldsReals {
  template <class Descriptor>
  static bool infer(Checks& check, const Descriptor& descriptor, const TensorInfo& in, TensorInfo& out, Arrays&) {
    out = {DataType::Float32, in.shape};
    const bool reads_pixels = std::is_same_v<Descriptor, Standardize>;
    return (reads_pixels || check.decodable("in", in, facts_for(in.type))) && is_valid(check, descriptor, in.shape);
  }

  static bool is_valid(Checks& check, const Standardize& by, const Shape& shape) {
    return check_standardize(check, by, shape);
  }
  static bool is_valid(Checks& check, const LocalResponseNorm& norm, const Shape& shape) {
    return check_local_response_norm(check, norm, shape);
  }
  static bool is_valid(Checks& check, const Softmax& how, const Shape& shape) {
    return check_softmax(check, how, shape);
  }
  static bool is_valid(Checks& check, const auto& norm, const Shape& shape) {
    return check.real("epsilon", norm.epsilon, Sign::NotNegative) && check_norm(check, norm, shape);
  }
};

/// The most elements that a stage may add along an axis.
inline constexpr Index most_growth = Index{1} << 24;

/// The stages that keep their input's type, and have an `output_info`.
struct KeepsType {
  template <class Descriptor>
  static bool infer(Checks& check, const Descriptor& descriptor, const TensorInfo& in, TensorInfo& out,
                    Arrays& arrays) {
    const Result<TensorInfo> info = output_info(in, descriptor);
    if (!info.ok()) return check.adopt(info.status());
    out = *info;
    if constexpr (std::is_same_v<Descriptor, Permute>) {
      return !is_blocked(in.quantization) || permute_blocks(check, descriptor, in, out, arrays);
    } else {
      // A camera stage shows that the codes are an image's, and so mean their own values.
      if (!std::is_same_v<Descriptor, Pad> && !is_given(out.quantization)) out.quantization.scale = 1;
      return check_growth(check, in.shape, out.shape);
    }
  }

  static bool check_growth(Checks& check, const Shape& in, const Shape& out) {
    for (int axis = 0; axis < in.rank(); ++axis) {
      if (out[axis] - in[axis] > most_growth) {
        return check.refuse({"a stage can lengthen an axis by up to ", most_growth, " elements, but axis ", axis,
                             " would go from ", in[axis], " to ", out[axis]});
      }
    }
    return true;
  }

  static bool permute_blocks(Checks& check, const Permute& order, const TensorInfo& in, TensorInfo& out,
                             Arrays& arrays) {
    const auto reorder = [&](auto& values, DataType type) {
      if (values.empty()) return true;
      const AnyConstView from = view(values, {type, parameter_shape(in)});
      return check.adopt(permute(from, view(arrays.own(values), {type, parameter_shape(out)}), order));
    };
    Quantization& q = out.quantization;
    return reorder(q.scales, DataType::Float32) && reorder(q.scale_bits, q.scale_type) &&
           reorder(q.zero_points, DataType::Signed32);
  }
};

// clang-format off
template <> struct StageKind<Standardize> : YieldsReals { QKERN_RUN_WITH(standardize) };
template <> struct StageKind<LayerNorm> : YieldsReals { QKERN_RUN_WITH(layer_norm) };
template <> struct StageKind<RmsNorm> : YieldsReals { QKERN_RUN_WITH(rms_norm) };
template <> struct StageKind<L1Norm> : YieldsReals { QKERN_RUN_WITH(l1_norm) };
template <> struct StageKind<L2Norm> : YieldsReals { QKERN_RUN_WITH(l2_norm) };
template <> struct StageKind<InstanceNorm> : YieldsReals { QKERN_RUN_WITH(instance_norm) };
template <> struct StageKind<GroupNorm> : YieldsReals { QKERN_RUN_WITH(group_norm) };
template <> struct StageKind<BatchNorm> : YieldsReals { QKERN_RUN_WITH(batch_norm) };
template <> struct StageKind<LocalResponseNorm> : YieldsReals { QKERN_RUN_WITH(local_response_norm) };
template <> struct StageKind<Softmax> : YieldsReals { QKERN_RUN_WITH(softmax) };
template <> struct StageKind<Pad> : KeepsType { QKERN_RUN_WITH(pad) };
template <> struct StageKind<Permute> : KeepsType { QKERN_RUN_WITH(permute) };
template <> struct StageKind<Crop> : KeepsType { QKERN_RUN_WITH(crop) };
template <> struct StageKind<SelectChannels> : KeepsType { QKERN_RUN_WITH(select_channels) };
template <> struct StageKind<YuvToRgb> : KeepsType { QKERN_RUN_WITH(yuv_to_rgb) };
template <> struct StageKind<Resize> : KeepsType { QKERN_RUN_WITH(resize) };
template <> struct StageKind<Letterbox> : KeepsType { QKERN_RUN_WITH(letterbox) };
// clang-format on

inline bool check_conversion(Checks& check, const TensorInfo& in, const TensorInfo& out) {
  return check.description("out", out) && check.decodable("in", in, facts_for(in.type)) &&
         check.encodable(out, facts_for(out.type));
}

/// By itself it keeps the type and the parameters. `to()` takes one too, for another type.
template <>
struct StageKind<Requantize> {
  QKERN_RUN_WITH(requantize)

  static bool is_valid(Checks& check, const Requantize& how, Rescaling rule, const TensorInfo& in,
                       const TensorInfo& out) {
    const Tensor<std::byte> described{nullptr, 0, out, facts_for(out.type)};
    return check_integer_type(check, "in", facts_for(in.type)) && check_integer_type(check, "out", described.type) &&
           check_requantize(check, how, rule, described) && (!uses_scales(how) || check_conversion(check, in, out));
  }

  static bool infer(Checks& check, const Requantize& how, const TensorInfo& in, TensorInfo& out, Arrays&) {
    return is_valid(check, how, rounding::tflite_reference.rescaling, in, out);
  }
};

#undef QKERN_RUN_WITH

/// Whether a tensor holds codes, as opposed to real values.
inline bool holds_codes(const TensorInfo& info) {
  return facts_for(info.type).quantized || !is_identity(info.quantization);
}

/// The rule of the kernel that the stage runs: `quantize` adds its input's type.
inline Rounding rounding_of(const To& to, const TensorInfo& in) {
  Rounding rule = to.rounding;
  if (!holds_codes(in)) rule.input_type = in.type;
  return rule;
}

template <>
struct StageKind<To> {
  static constexpr const char* name = "to";

  static bool infer(Checks& check, const To& to, const TensorInfo& in, TensorInfo& out, Arrays&) {
    out = {to.type, in.shape, to.quantization};
    if (!to.in_integers) return check_conversion(check, in, out);
    return StageKind<Requantize>::is_valid(check, *to.in_integers, to.rounding.rescaling, in, out);
  }

  static Status run(const AnyConstView& in, const AnyView& out, const To& to, const Context& context) {
    if (to.in_integers) return requantize(in, out, *to.in_integers, to.rounding, context);
    if (holds_codes(out.info())) {
      return holds_codes(in.info()) ? requantize(in, out, to.rounding, context)
                                    : quantize(in, out, to.rounding, context);
    }
    return holds_codes(in.info()) ? dequantize(in, out, to.rounding, context) : cast(in, out, to.rounding, context);
  }
};

template <>
struct StageKind<Debug> {
  static constexpr const char* name = "debug";

  static bool infer(Checks& check, const Debug& how, const TensorInfo&, TensorInfo&, Arrays&) {
    return check_debug(check, how);
  }

  static Status run(const AnyConstView& in, const AnyView& out, const Debug& how, const Context& context) {
    const Status printed = debug(in, how);
    return printed.ok() ? pad(in, out, {}, context) : printed;
  }
};

using detail_backend::Operation;

/// The call that `StageKind::run` makes.
template <class Descriptor>
Operation operation_of(const Descriptor& descriptor, const TensorInfo& in, const TensorInfo& out) {
  const Rounding rule = std::is_same_v<Descriptor, Requantize> ? rounding::tflite_reference : rounding::onnx;
  return {detail_backend::Kinds::of<Descriptor>, &descriptor, rule, &in, &out};
}

inline Operation operation_of(const To& to, const TensorInfo& in, const TensorInfo& out) {
  using detail_backend::Kinds;
  return {is_fixed_point(to, in) ? Kinds::of<Requantize> : Kinds::of<detail_backend::Convert>,
          to.in_integers ? &*to.in_integers : nullptr, rounding_of(to, in), &in, &out};
}

/// Points each array of a descriptor at a copy.
template <class Descriptor>
void own_arrays(Descriptor& descriptor, Arrays& arrays) {
  if constexpr (requires { descriptor.mean; }) arrays.own(descriptor.mean);
  if constexpr (requires { descriptor.stddev; }) arrays.own(descriptor.stddev);
  if constexpr (requires { descriptor.variance; }) arrays.own(descriptor.variance);
  if constexpr (requires { descriptor.gamma; }) arrays.own(descriptor.gamma);
  if constexpr (requires { descriptor.beta.size(); }) arrays.own(descriptor.beta);
}

inline void own_arrays(Requantize& how, Arrays& arrays) {
  for (auto* values : {&how.multipliers, &how.shifts, &how.bias}) arrays.own(*values);
}

inline void own_arrays(To& to, Arrays& arrays) {
  arrays.own(to.quantization);
  if (to.in_integers) own_arrays(*to.in_integers, arrays);
}

inline void own_arrays(Debug& how, Arrays&) { how.name = std::string(std::string_view(how.name)); }

}  // namespace qkern::inline QKERN_ISA::detail
