// The weight formats that keep their scales beside the codes, and an importance for those that keep them in blocks.
#include "arrays.hpp"
#include "choices.hpp"
#include "refusals.hpp"
#include "threaded_context.hpp"

#include <qkern/qkern.hpp>

#include <variant>

namespace qkern::python {
namespace {

struct AnyScaledFormat {
  std::variant<MxFp8E4M3, MxFp8E5M2, MxFp4, NvFp4, Fp8PerRow, Fp8Block, Int8PerRow, MatMulNBits, Nf4> descriptor;
};

/// The members of `PackedWeights`, in order.
template <class Byte>
using PackedArrays = std::array<DenseArray<Byte>, 4>;

/// Each format takes the settings that it has.
AnyScaledFormat format_of(std::string_view name, std::string_view scale_mode, std::optional<int> bits,
                          std::optional<Index> block_size, bool is_symmetric, std::string_view scale_type) {
  const auto mode =
      choose<MxScaleMode>("scale_mode", scale_mode, {{"floor", MxScaleMode::Floor}, {"rceil", MxScaleMode::Rceil}});
  const MatMulNBits nbits{bits.value_or(MatMulNBits{}.bits), block_size.value_or(MatMulNBits{}.block_size),
                          is_symmetric, data_type_named(scale_type)};
  return choose<AnyScaledFormat>("format", name,
                                 {{"mxfp8_e4m3", {MxFp8E4M3{mode}}},
                                  {"mxfp8_e5m2", {MxFp8E5M2{mode}}},
                                  {"mxfp4", {MxFp4{mode}}},
                                  {"nvfp4", {NvFp4{}}},
                                  {"fp8_per_row", {Fp8PerRow{}}},
                                  {"fp8_block", {Fp8Block{}}},
                                  {"int8_per_row", {Int8PerRow{}}},
                                  {"matmul_nbits", {nbits}},
                                  {"nf4", {Nf4{block_size.value_or(Nf4{}.block_size)}}}});
}

std::array<TensorInfo, 4> array_infos(const AnyScaledFormat& format, const std::vector<Index>& shape) {
  const PackedInfo info =
      require(std::visit([&](const auto& descriptor) { return packed_info(shape, descriptor); }, format.descriptor));
  return {info.data, info.scales, info.zero_points, info.global_scale};
}

template <class Packed, class Byte>
Packed packed_in(const PackedArrays<Byte>& arrays) {
  return {span_of(arrays[0]), span_of(arrays[1]), span_of(arrays[2]), span_of(arrays[3])};
}

void pack_weights(const AnyScaledFormat& format, const AnyConstView& in, const PackedArrays<std::uint8_t>& arrays,
                  ThreadedContext& context) {
  const auto out = packed_in<PackedWeights>(arrays);
  require(
      std::visit([&](const auto& descriptor) { return pack(in, out, descriptor, context.get()); }, format.descriptor));
}

void unpack_weights(const AnyScaledFormat& format, const PackedArrays<const std::uint8_t>& arrays, const AnyView& out,
                    ThreadedContext& context) {
  const auto in = packed_in<ConstPackedWeights>(arrays);
  require(std::visit([&](const auto& descriptor) { return unpack(in, out, descriptor, context.get()); },
                     format.descriptor));
}

void quantize_with_importance(const AnyConstView& in, const AnyView& out, const DenseArray<const float>& importance,
                              ThreadedContext& context) {
  require(quantize(in, out, Importance{span_of(importance)}, context.get()));
}

}  // namespace

void bind_weights(nb::module_& module) {
  nb::class_<AnyScaledFormat>(module, "ScaledFormat")
      .def_static("of", &format_of, "name"_a, "scale_mode"_a, "bits"_a.none(), "block_size"_a.none(), "is_symmetric"_a,
                  "scale_type"_a)
      .def_prop_ro("bits",
                   [](const AnyScaledFormat& format) -> std::optional<int> {
                     const auto* const nbits = std::get_if<MatMulNBits>(&format.descriptor);
                     return nbits != nullptr ? std::optional(nbits->bits) : std::nullopt;
                   })
      .def_prop_ro("block_size",
                   [](const AnyScaledFormat& format) {
                     const auto setting = [](const auto& descriptor) -> std::optional<Index> {
                       if constexpr (requires { descriptor.block_size; }) return descriptor.block_size;
                       return std::nullopt;
                     };
                     return std::visit(setting, format.descriptor);
                   })
      .def("array_infos", &array_infos, "shape"_a)
      .def("pack", &pack_weights, "source"_a, "arrays"_a.noconvert(), "context"_a, ReleasesGil())
      .def("unpack", &unpack_weights, "arrays"_a.noconvert(), "out"_a, "context"_a, ReleasesGil());
  module.def("quantize_with_importance", &quantize_with_importance, "source"_a, "out"_a, "importance"_a.noconvert(),
             "context"_a, ReleasesGil());
}

}  // namespace qkern::python
