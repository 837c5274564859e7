// Running kernels: one by itself, or a chain of them as a plan.
#include "choices.hpp"
#include "geometry.hpp"
#include "kernel.hpp"
#include "module.hpp"
#include "threaded_context.hpp"

#include <sstream>

namespace qkern::python {
namespace {

void add_conversion(Pipeline& pipeline, std::string_view type, const Quantization& quantization, Rounding rule,
                    const Requantize* in_integers) {
  To to{data_type_named(type), quantization, rule};
  if (in_integers != nullptr) to.in_integers = *in_integers;
  pipeline << to;
}

/// `Source` is a view or a frame.
template <class Source>
void run_plan(const Plan& plan, const Source& in, const OwnedPlaces* places, const AnyView& out) {
  require(places != nullptr ? plan.run(in, places->get(), out) : plan.run(in, out));
}

}  // namespace

void bind_plans(nb::module_& module) {
  nb::class_<Kernel>(module, "Kernel")
      .def(
          "output_info", [](const Kernel& kernel, const TensorInfo& in) { return require(kernel.output_info(in)); },
          "source"_a, nb::keep_alive<0, 2>())
      .def(
          "run",
          [](const Kernel& kernel, const AnyConstView& in, const AnyView& out, Rounding rule,
             ThreadedContext& context) { require(kernel.run(in, out, rule, context.get())); },
          "source"_a, "out"_a, "rounding"_a, "context"_a, ReleasesGil());

  nb::class_<Pipeline>(module, "Pipeline")
      .def(nb::init<const TensorInfo&>(), "source"_a)
      .def(
          "add", [](Pipeline& pipeline, const Kernel& kernel) { kernel.add_to(pipeline); }, "kernel"_a)
      .def("add_conversion", &add_conversion, "type"_a, "quantization"_a, "rounding"_a, "in_integers"_a.none())
      .def(
          "plan",
          [](const Pipeline& pipeline, ThreadedContext& context, bool fuses) {
            return require(pipeline.plan(context.get(), fuses ? Fusion::On : Fusion::Off));
          },
          "context"_a, "fuses"_a, nb::keep_alive<0, 2>(), ReleasesGil());

  nb::class_<Plan>(module, "Plan")
      .def_prop_ro("input", &Plan::input)
      .def_prop_ro("output", &Plan::output)
      .def_prop_ro("workspace_bytes", &Plan::workspace_bytes)
      .def("run", &run_plan<AnyConstView>, "source"_a, "places"_a.none(), "out"_a, ReleasesGil())
      .def("run", &run_plan<YuvFrame>, "source"_a, "places"_a.none(), "out"_a, ReleasesGil())
      .def("describe", [](const Plan& plan) {
        std::ostringstream text;
        text << plan;
        return text.str();
      });
}

}  // namespace qkern::python
