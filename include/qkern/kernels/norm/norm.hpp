// What the calls of the normalizations share.
#pragma once

#include <qkern/engine/offload.hpp>
#include <qkern/kernels/norm/driver.hpp>
#include <qkern/kernels/norm/reference.hpp>

#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// An axis to reduce. A scalar is a group of one, as in numpy.
inline bool check_reduced_axis(Checks& check, int axis, const Shape& shape) {
  return (shape.rank() == 0 && (axis == 0 || axis == -1)) || check.axis("axis", axis, shape.rank());
}

/// An array with one value per channel, one for all, or none. The axis matters only in the first case.
inline bool check_per_channel(Checks& check, const char* name, std::span<const float> values, int axis,
                              const Shape& shape) {
  if (values.size() > 1) {
    if (!check.axis("axis", axis, shape.rank())) return false;
    const Index channels = shape[resolve_axis(axis, shape.rank())];
    if (std::ssize(values) != channels) {
      return check.refuse({name, " has ", values.size(), " values, but axis ", axis, " has extent ", channels});
    }
  }
  return check.unwritten(name, values);
}

/// Normalizes a tensor that is not empty.
template <NormKind Kind>
void normalize_on(Target target, const Source& in, const Sink& out, const Normalization& norm,
                  Executor* executor = nullptr) {
  if (is_simd(target)) return driver::normalize<Kind>(in, out, norm, target, executor);
  reference::normalize(Kind, in, out, norm, 0, norm.grouping.count());
}

// Each descriptor has an overload of `check_norm` and of `normalization_of`, which argument-dependent lookup finds.

template <class Descriptor>
bool check_normalization(Checks& check, const Source& in, const Sink& out, const Descriptor& norm,
                         const Context& context) {
  return check_offloadable(check, context) && check.same_shape_operands(in, out, InPlace::Allowed) &&
         check.converts(in, out) && check.real("epsilon", norm.epsilon, Sign::NotNegative) &&
         check_norm(check, norm, in.info.shape);
}

template <NormKind Kind, class Descriptor>
Status run_normalization(const char* kernel, const Source& in, const Sink& out, const Descriptor& norm,
                         const Context& context) {
  Checks check(kernel);
  if (!check_normalization(check, in, out, norm, context)) return check.status();
  if (check.nothing_to_write()) return {};
  if (offload(check, context, &norm, in, out, out.rounding)) return check.status();
  normalize_on<Kind>(check.target(), in, out, normalization_of(norm, in), context.executor);
  return {};
}

}  // namespace qkern::inline QKERN_ISA::detail
