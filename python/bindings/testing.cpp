// The fuzzing kit, and the comparison of tensors.
#include "choices.hpp"
#include "module.hpp"
#include "refusals.hpp"

#include <qkern/debug/compare.hpp>
#include <qkern/testing.hpp>

#include <cstring>

namespace qkern::python {
namespace {

/// Python's side of a search is given a case's values, scale and zero point.
template <class Answer>
using OnCase = std::function<Answer(const std::vector<float>&, float, std::int32_t)>;

/// A fault, or else "" and the bytes of the codes. Unlike a C++ kernel, one in Python can yield what is not a code.
using Encoder = OnCase<std::pair<std::string, nb::bytes>>;

/// The smallest failing case, as its values, scale and zero point, and the message.
using Failure = std::optional<std::tuple<std::vector<float>, float, std::int32_t, std::string>>;

testing::Options options_of(Rounding rule, std::uint64_t seed, int trials, Index max_length, bool finite_only,
                            std::optional<std::pair<float, std::int32_t>> affine) {
  testing::Options options{rule, seed, trials, max_length, finite_only};
  if (affine) options.affine = Affine{affine->first, affine->second};
  return options;
}

/// Runs `search.operator()<Type>()` for the type with this name, which must be one that can be quantized to.
template <class Search>
Failure search_as(std::string_view type, const Search& search) {
  std::optional<testing::Report> report;
  detail::visit_data_type(data_type_named(type), [&]<DataType Type>() {
    if constexpr (detail::TakesScale<Codec<Type>>) report = search.template operator()<Type>();
  });
  if (!report) throw std::invalid_argument("type must take a scale, but is " + std::string(type));
  if (!report->failure) return std::nullopt;
  const testing::Case& input = *report->failure;
  return std::tuple(input.values, input.affine.scale, input.affine.zero_point, report->message);
}

Failure check_property(std::string_view type, const OnCase<std::string>& property, const testing::Options& options) {
  const testing::Property on_case = [&](const testing::Case& input) {
    return property(input.values, input.affine.scale, input.affine.zero_point);
  };
  return search_as(type, [&]<DataType Type>() { return testing::check_property<Type>(on_case, options); });
}

Failure check_encoder(std::string_view type, std::string_view property, const Encoder& encode,
                      const testing::Options& options) {
  return search_as(type, [&]<DataType Type>() {
    const auto judge =
        choose<decltype(&detail::judge_equality<Type>)>("property", property,
                                                        {{"encodes", detail::judge_equality<Type>},
                                                         {"monotonic", detail::judge_order<Type>},
                                                         {"saturates", detail::judge_saturation<Type>},
                                                         {"round_trip", detail::judge_round_trip<Type>}});
    const auto on_case = [&](const testing::Case& input) {
      const auto [fault, bytes] = encode(input.values, input.affine.scale, input.affine.zero_point);
      if (!fault.empty()) return fault;
      const detail::Encoded<Type> codes(input, options.rounding);
      const auto buffer = codes.view().buffer();
      if (bytes.size() != buffer.size_bytes()) throw std::logic_error("the codes have the wrong number of bytes");
      std::memcpy(buffer.data(), bytes.data(), bytes.size());
      return judge(input, codes, options.rounding);
    };
    return testing::check_property<Type>(on_case, options);
  });
}

auto compare_views(const AnyConstView& actual, const AnyConstView& expected, Rounding rule) {
  const Comparison found = require(compare(actual, expected, rule));
  return std::tuple(found.count, found.mismatches, found.first_index, found.max_steps, found.max_error, found.sqnr_db);
}

}  // namespace

void bind_testing(nb::module_& module) {
  nb::class_<testing::Options>(module, "SearchOptions")
      .def_static("of", &options_of, "rounding"_a, "seed"_a, "trials"_a, "max_length"_a, "finite_only"_a,
                  "affine"_a.none());
  module.def("check_property", &check_property, "type"_a, "property"_a, "options"_a);
  module.def("check_encoder", &check_encoder, "type"_a, "property"_a, "encode"_a, "options"_a);
  module.def("compare", &compare_views, "actual"_a, "expected"_a, "rounding"_a, ReleasesGil());
}

}  // namespace qkern::python
