#include <qkern/qkern.hpp>

#include "implementation.hpp"

#include <stdexcept>
#include <variant>

namespace qkern::bench {
namespace {

struct Call {
  AnyConstView in;
  AnyView out;
  Context context;

  template <class Kernel>
  [[nodiscard]] Run checked(const Kernel& kernel) const {
    return [call = *this, kernel] {
      const Status status = kernel(call.in, call.out, call.context);
      if (!status.ok()) throw std::runtime_error(status.message());
    };
  }

  Run operator()(const Convert& how) const {
    const Rounding rule = how.rounding;
    const bool from_codes = detail::facts_for(in.info().type).quantized;
    const bool to_codes = detail::facts_for(out.info().type).quantized;
    if (from_codes && to_codes) return checked([rule](auto& x, auto& y, auto& c) { return requantize(x, y, rule, c); });
    if (to_codes) return checked([rule](auto& x, auto& y, auto& c) { return quantize(x, y, rule, c); });
    if (from_codes) return checked([](auto& x, auto& y, auto& c) { return dequantize(x, y, c); });
    return checked([](auto& x, auto& y, auto& c) { return cast(x, y, c); });
  }
  Run operator()(const Permute& how) const {
    return checked([how](auto& x, auto& y, auto& c) { return permute(x, y, how, c); });
  }
  Run operator()(const Pad& how) const {
    return checked([how](auto& x, auto& y, auto& c) { return pad(x, y, how, c); });
  }
  Run operator()(const LocalResponseNorm& how) const {
    return checked([how](auto& x, auto& y, auto& c) { return local_response_norm(x, y, how, c); });
  }
  Run operator()(const LayerNorm& how) const {
    return checked([how](auto& x, auto& y, auto& c) { return layer_norm(x, y, how, c); });
  }
};

template <Target On>
Run prepare(const Problem& problem) {
  return std::visit(Call{problem.in_view(), problem.out_view(), {.target = On}}, problem.operation());
}

const Implementation fastest("qkern", Check::Exact, Implementation::anything, prepare<Target::Auto>);

}  // namespace

const Implementation reference("reference", Check::Exact, Implementation::anything, prepare<Target::Reference>);

}  // namespace qkern::bench
