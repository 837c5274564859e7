// The image processor and its plans.
#include <qkern/image_processor.hpp>

#include "arrays.hpp"
#include "choices.hpp"
#include "refusals.hpp"
#include "threaded_context.hpp"

#include <nanobind/stl/filesystem.h>

#include <cstdint>
#include <vector>

namespace qkern::python {
namespace {

ProcessorOptions processor_options(std::string_view backend, const std::string& family, const std::string& overrides) {
  return {choose<ProcessorBackend>("backend", backend,
                                   {{"torchvision", ProcessorBackend::Torchvision}, {"pil", ProcessorBackend::Pil}}),
          family, overrides};
}

ProcessorPlan plan_for(const ImageProcessor& processor, const std::vector<SourceImage>& images,
                       const std::vector<Index>& sample_sizes, const TensorInfo& element, Rounding rule,
                       bool is_channels_last, ThreadedContext& context) {
  const ProcessorOutput output{{element.type, element.quantization, rule}, is_channels_last, sample_sizes};
  return require(processor.plan(images, output, context.get()));
}

void bind_source_image(nb::module_& module) {
  nb::class_<SourceImage>(module, "SourceImage")
      .def_static(
          "of_pixels",
          [](const AnyConstView& pixels, bool is_array, int quarter_turns, bool mirror) {
            const SourceImage image(pixels, {quarter_turns, mirror});
            return is_array ? image.as_array() : image;
          },
          "pixels"_a, "is_array"_a, "quarter_turns"_a, "mirror"_a, nb::keep_alive<0, 1>())
      .def_static(
          "of_frame",
          [](const YuvFrame& frame, std::string_view matrix, int quarter_turns, bool mirror) {
            return SourceImage(frame, matrix_named(matrix), {quarter_turns, mirror});
          },
          "frame"_a, "matrix"_a, "quarter_turns"_a, "mirror"_a, nb::keep_alive<0, 1>());
}

void bind_processor_plan(nb::module_& module) {
  nb::class_<SideOutput>(module, "SideOutput")
      .def_prop_ro("name", &SideOutput::name)
      .def_prop_ro("shape",
                   [](const SideOutput& side) { return std::vector<Index>(side.shape().begin(), side.shape().end()); })
      .def(
          "write",
          [](const SideOutput& side, const DenseArray<std::int64_t>& out) { require(side.write(span_of(out))); },
          "out"_a.noconvert(), ReleasesGil());

  nb::class_<ProcessorPlan>(module, "ProcessorPlan")
      .def_prop_ro("output", &ProcessorPlan::output)
      .def_prop_ro("side_outputs",
                   [](const ProcessorPlan& plan) {
                     return std::vector<SideOutput>(plan.side_outputs().begin(), plan.side_outputs().end());
                   })
      .def(
          "run",
          [](const ProcessorPlan& plan, const std::vector<SourceImage>& images, const AnyView& out) {
            require(plan.run(images, out));
          },
          "images"_a, "out"_a, ReleasesGil());
}

}  // namespace

void bind_processor(nb::module_& module) {
  bind_source_image(module);
  bind_processor_plan(module);
  nb::class_<ImageProcessor>(module, "ImageProcessor")
      .def_static(
          "from_pretrained",
          [](const std::filesystem::path& path, std::string_view backend, const std::string& family,
             const std::string& overrides) {
            return require(ImageProcessor::from_pretrained(path, processor_options(backend, family, overrides)));
          },
          "path"_a, "backend"_a, "family"_a, "overrides"_a)
      .def_static(
          "from_json",
          [](const nb::bytes& text, std::string_view backend, const std::string& family, const std::string& overrides) {
            return require(
                ImageProcessor::from_json({text.c_str(), text.size()}, processor_options(backend, family, overrides)));
          },
          "text"_a, "backend"_a, "family"_a, "overrides"_a)
      .def_prop_ro("json", [](const ImageProcessor& self) { return nb::bytes(self.json().data(), self.json().size()); })
      .def_prop_ro("family", [](const ImageProcessor& self) { return self.options().family; })
      .def_prop_ro("overrides", [](const ImageProcessor& self) { return self.options().overrides; })
      .def_prop_ro("converts_to_rgb", &ImageProcessor::converts_to_rgb)
      .def("plan", &plan_for, "images"_a, "sample_sizes"_a, "element"_a, "rounding"_a, "is_channels_last"_a,
           "context"_a, nb::keep_alive<0, 7>(), ReleasesGil());
}

}  // namespace qkern::python
