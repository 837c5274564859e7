// A descriptor with its type erased, so that Python calls every kernel, and adds it to a pipeline, in one way.
#pragma once

#include "refusals.hpp"

#include <qkern/pipeline.hpp>

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

namespace qkern::python {

/// One kernel, with its settings.
struct Kernel {
  std::function<Result<TensorInfo>(const TensorInfo& in)> output_info;  ///< Before any change of type.
  std::function<Status(const AnyConstView& in, const AnyView& out, Rounding rule, const Context& context)> run;
  std::function<void(Pipeline& pipeline)> add_to;
};

/// `run` is called as `run(in, out, descriptor, rounding, context)`. The descriptor must own its arrays.
template <class Descriptor, class Run>
Kernel make_kernel(const Descriptor& descriptor, const Run& run) {
  const auto how = std::make_shared<const Descriptor>(descriptor);
  return {[how](const TensorInfo& in) -> Result<TensorInfo> {
            if constexpr (requires { output_info(in, *how); }) {
              return output_info(in, *how);
            } else {
              return in;
            }
          },
          [how, run](const AnyConstView& in, const AnyView& out, Rounding rule, const Context& context) {
            return run(in, out, *how, rule, context);
          },
          [how](Pipeline& pipeline) { pipeline << *how; }};
}

/// For a kernel that can write any type, and so takes a rounding.
template <class Descriptor>
Kernel converting(const Descriptor& descriptor,
                  Status (*run)(const AnyConstView&, const AnyView&, const std::type_identity_t<Descriptor>&, Rounding,
                                const Context&) noexcept) {
  return make_kernel(descriptor, run);
}

/// For a kernel whose output has its input's type.
template <class Descriptor>
Kernel keeping_type(const Descriptor& descriptor,
                    Status (*run)(const AnyConstView&, const AnyView&, const std::type_identity_t<Descriptor>&,
                                  const Context&) noexcept) {
  return make_kernel(descriptor, [run](const AnyConstView& in, const AnyView& out, const Descriptor& how, Rounding,
                                       const Context& context) { return run(in, out, how, context); });
}

}  // namespace qkern::python
