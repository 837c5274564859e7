// What every call takes: views, their descriptions, and a context.
#include "arrays.hpp"
#include "choices.hpp"
#include "threaded_context.hpp"

#include <qkern/engine/target.hpp>

namespace qkern::python {
namespace {

Quantization per_tensor_quantization(std::optional<float> scale, std::int32_t zero_point, std::string_view scale_type,
                                     bool is_narrow) {
  Quantization result{.zero_point = zero_point, .scale_type = data_type_named(scale_type), .is_narrow = is_narrow};
  result.scale = scale.value_or(result.scale);
  return result;
}

/// `scales` is dense, and holds floats or the bits of a 16-bit `scale_type`. The rest comes from `shared`.
Quantization along_axis(const Quantization& shared, int axis, std::optional<Index> block_size,
                        const nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>& scales,
                        const DenseArray<const std::int32_t>& zero_points) {
  const std::span<const float> none;
  Quantization result = block_size ? per_block(axis, *block_size, none, span_of(zero_points))
                                   : per_axis(axis, none, span_of(zero_points));
  result.zero_point = shared.zero_point;
  result.scale_type = shared.scale_type;
  result.is_narrow = shared.is_narrow;
  if (shared.scale_type == DataType::Float32) {
    result.scales = {static_cast<const float*>(scales.data()), scales.size()};
  } else {
    result.scale_bits = {static_cast<const std::uint16_t*>(scales.data()), scales.size()};
  }
  return result;
}

/// Takes a DLPack producer's memory. numpy has no bf16 or fp8, so the elements come back as unsigned integers of the
/// same size, beside DLPack's code, bits and lanes.
template <class... Access>
std::pair<nb::ndarray<nb::numpy, Access...>, std::tuple<int, int, int>> import_dlpack(
    const nb::ndarray<Access...>& array) {
  if (array.device_type() != nb::device::cpu::value && array.device_type() != nb::device::cuda_host::value &&
      array.device_type() != nb::device::rocm_host::value) {
    throw std::invalid_argument("the array is not in host memory; move it to the CPU first");
  }
  const nb::dlpack::dtype found = array.dtype();
  const int width = found.bits * found.lanes;
  if (width != 8 && width != 16 && width != 32 && width != 64) {
    throw std::invalid_argument("the array has elements of " + std::to_string(width) + " bits, which no type has");
  }
  const nb::dlpack::dtype bits{static_cast<std::uint8_t>(nb::dlpack::dtype_code::UInt),
                               static_cast<std::uint8_t>(width), 1};
  const std::vector<std::size_t> shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
  using Held = nb::ndarray<Access...>;
  const nb::capsule owner(new Held(array), [](void* held) noexcept { delete static_cast<Held*>(held); });
  return {{array.data(), shape.size(), shape.data(), owner, array.stride_ptr(), bits, nb::device::cpu::value},
          {found.code, found.bits, found.lanes}};
}

/// The fewest elements that fill whole bytes, and those bytes.
std::pair<Index, Index> unit_of(std::string_view type_name) {
  const detail::TypeFacts& type = detail::facts_for(data_type_named(type_name));
  const Index elements = type.is_block() ? type.block_size : type.is_packed() ? 8 / type.bits : 1;
  return {elements, detail::bytes_for(elements, type)};
}

template <class Byte>
void bind_view(nb::module_& module, const char* name) {
  nb::class_<BasicAnyView<Byte>>(module, name)
      .def(
          "__init__",
          [](BasicAnyView<Byte>* self, const StridedArray<Byte>& array, const TensorInfo& info) {
            new (self) BasicAnyView<Byte>(view_of<Byte>(array, info));
          },
          "array"_a.noconvert(), "info"_a, nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def_prop_ro("info", [](const BasicAnyView<Byte>& view) -> const TensorInfo& { return view.info(); });
}

std::vector<Choice<Target>> available_targets() {
  std::vector<Choice<Target>> targets{{name(Target::Auto), Target::Auto}};
  for (const Target target : all_targets) {
    if (is_available(target)) targets.push_back({name(target), target});
  }
  return targets;
}

}  // namespace

void bind_tensors(nb::module_& module) {
  // A Quantization, a TensorInfo and a view only borrow, so each keeps alive what it was made from.
  nb::class_<Quantization>(module, "Quantization")
      .def_static("per_tensor", &per_tensor_quantization, "scale"_a.none(), "zero_point"_a, "scale_type"_a,
                  "is_narrow"_a)
      .def("along_axis", &along_axis, "axis"_a, "block_size"_a.none(), "scales"_a.noconvert(),
           "zero_points"_a.noconvert(), nb::keep_alive<0, 4>(), nb::keep_alive<0, 5>());

  nb::class_<TensorInfo>(module, "TensorInfo")
      .def(
          "__init__",
          [](TensorInfo* self, std::string_view type, const std::vector<Index>& shape, const Quantization& parameters) {
            if (Shape(shape).truncated()) throw std::invalid_argument("a tensor cannot have more than 8 axes");
            new (self) TensorInfo{data_type_named(type), shape, parameters};
          },
          "type"_a, "shape"_a, "quantization"_a, nb::keep_alive<1, 4>())
      .def_prop_ro("type", [](const TensorInfo& info) { return name(info.type); })
      .def_prop_ro("shape", [](const TensorInfo& info) { return std::vector(info.shape.begin(), info.shape.end()); })
      .def_ro("quantization", &TensorInfo::quantization);

  bind_view<const std::byte>(module, "Input");
  bind_view<std::byte>(module, "Output");
  module.def("import_readable", &import_dlpack<nb::ro>, "array"_a.noconvert());
  module.def("import_writable", &import_dlpack<>, "array"_a.noconvert());
  module.def("unit_of", &unit_of, "type"_a);

  nb::class_<ThreadedContext>(module, "Context")
      .def(
          "__init__",
          [](ThreadedContext* self, std::string_view target, int threads) {
            if (threads < 1)
              throw std::invalid_argument("threads must be at least 1, but is " + std::to_string(threads));
            static const std::vector<Choice<Target>> targets = available_targets();
            new (self) ThreadedContext(choose<Target>("target", target, targets), threads);
          },
          "target"_a, "threads"_a)
      .def_prop_ro("target", [](ThreadedContext& context) { return name(*selected_target(context.get())); });
  module.def("targets", [] {
    std::vector<std::string_view> names;
    for (const Choice<Target>& target : available_targets()) {
      if (target.value != Target::Auto) names.push_back(target.name);
    }
    return names;
  });
}

}  // namespace qkern::python
