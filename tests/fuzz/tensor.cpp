#include "fuzz/tensor.hpp"

#include "fuzz/calls.hpp"

#include <algorithm>
#include <array>

namespace qkern::fuzz {
namespace {

constexpr Index most_elements = 2000;

CodeRange codes_of(DataType type) {
  const detail::TypeFacts& facts = detail::facts_for(type);
  return {facts.lowest, facts.highest};
}

Affine choose_affine(testing::Generator& random, DataType type, Values values, bool extreme) {
  const auto [lowest, highest] = codes_of(type);
  if (values == Values::Hard) {
    return {extreme && random.one_in(2) ? random.extreme_scale() : random.scale(), random.zero_point(codes_of(type))};
  }
  const float step = lowest < highest ? 8 / static_cast<float>(highest - lowest) : 1;
  return {random.uniform(1, 2) * step,
          static_cast<std::int32_t>((lowest + highest) / 2 + random.between(0, 1) * (lowest < highest))};
}

void choose_parameters(Choices& choose, Tensor& tensor, Values values) {
  const Shape& shape = tensor.info.shape;
  const bool extreme = choose.one_in(4);
  const auto next = [&] { return choose_affine(choose.generator(), tensor.info.type, values, extreme); };
  const Affine shared = next();
  Quantization& q = tensor.info.quantization = {shared.scale, shared.zero_point};
  q.is_narrow = detail::facts_for(tensor.info.type).quantized && choose.one_in(6);
  if (shape.rank() == 0 || !choose.one_in(2)) return;

  q.has_axis = true;
  q.axis = static_cast<int>(choose.between(-shape.rank(), shape.rank() - 1));
  const Index extent = shape[detail::quantized_axis(tensor.info)];
  Index count = extent;
  if (choose.one_in(2)) {
    q.block_size = choose.pick(std::array<Index, 8>{1, 2, 3, 16, 32, 33, 128, 200});
    count = extent == 0 ? 0 : tensor.info.element_count() / extent * ((extent + q.block_size - 1) / q.block_size);
  }

  const bool has_zero_points = choose.one_in(2);
  const bool has_any_sign = values == Values::Hard && choose.one_in(3);
  if (choose.one_in(3)) q.scale_type = choose.one_in(2) ? DataType::Float16 : DataType::BFloat16;
  Parameters& arrays = *(tensor.parameters = std::make_shared<Parameters>());
  for (Index i = 0; i < count; ++i) {
    Affine affine = next();
    if (has_any_sign) affine.scale *= choose.generator().pick(std::array{1.0f, -1.0f, -1.0f, 0.0f});
    const float moderate = std::clamp(affine.scale, -65504.0f, 65504.0f);
    if (q.scale_type == DataType::Float32) arrays.scales.push_back(affine.scale);
    if (q.scale_type == DataType::Float16) arrays.scale_bits.push_back(Codec<DataType::Float16>::encode(moderate));
    if (q.scale_type == DataType::BFloat16) arrays.scale_bits.push_back(Codec<DataType::BFloat16>::encode(moderate));
    if (has_zero_points) arrays.zero_points.push_back(affine.zero_point);
  }
  q.scales = arrays.scales;
  q.scale_bits = arrays.scale_bits;
  q.zero_points = arrays.zero_points;
}

/// A new allocation of another length, with its last value spoiled too.
template <class T, class Spoil>
std::span<const T> spoiled_copy(Choices& choose, std::span<const T> values, std::vector<T>& owner, const Spoil& spoil) {
  owner = std::vector<T>(choose.spoiled_length(std::ssize(values)), T{1});
  std::copy_n(values.begin(), std::min(values.size(), owner.size()), owner.begin());
  if (!owner.empty()) owner.back() = spoil(owner.back());
  return owner;
}

void print(std::ostream& stream, const char* label, const Dims& dims) {
  stream << label << '[';
  for (const Index value : dims) stream << ' ' << value;
  stream << " ]";
}

}  // namespace

Shape choose_shape(Choices& choose, int least_rank) {
  const auto rank = static_cast<int>(choose.between(least_rank, choose.one_in(4) ? max_rank : 4));
  Shape shape = choose.generator().shape(rank, choose.one_in(4) ? most_elements : 200);
  if (rank > 0 && choose.one_in(2)) {  // The fuzzer steers one extent itself.
    Index& extent = shape[choose.below(rank)] = 1;
    extent = choose.between(0, std::min<Index>(255, most_elements / detail::product(shape, 0, rank)));
  }
  return shape;
}

Tensor choose_tensor(Choices& choose, DataType type, const Shape& shape, Values values) {
  Tensor tensor{{.type = type, .shape = shape}};
  if (detail::facts_for(type).takes_scale && (detail::facts_for(type).quantized || choose.one_in(2))) {
    choose_parameters(choose, tensor, values);
  }
  choose_layout(choose, tensor);
  return tensor;
}

void choose_layout(Choices& choose, Tensor& tensor) {
  tensor.info.strides = choose.one_in(2) ? choose.generator().strides(tensor.info.shape) : Dims{};
  tensor.bytes = std::vector<std::byte>(storage_bytes(tensor.info));
  for (std::byte& byte : tensor.bytes) byte = static_cast<std::byte>(choose.generator().bits());
}

void fill(Choices& choose, Tensor& tensor, Values values, const TensorInfo& out) {
  testing::Generator& random = choose.generator();
  if (values == Values::Moderate || !choose.one_in(4)) {  // Otherwise the random bytes stay.
    const Quantization& q = out.quantization;
    const Affine affine{q.scales.empty() ? detail::single_scale(q) : q.scales[0],
                        q.zero_points.empty() ? q.zero_point : q.zero_points[0]};
    const bool is_quantized = detail::facts_for(out.type).quantized;
    const double least = tensor.info.type == DataType::Float8E8M0 ? 0.1 : -4;  // It has no sign.
    std::vector<float> reals(static_cast<std::size_t>(tensor.info.element_count()));
    for (float& real : reals) {
      if (values == Values::Moderate) {
        real = random.uniform(least, 4);
      } else {
        real = is_quantized ? random.real(codes_of(out.type), affine) : random.real();
      }
    }
    encode(reals, tensor.out(), {}, {});
  }
  if (tensor.info.strides.rank() > 0 && choose.one_in(4)) {  // An input may broadcast.
    tensor.info.strides[choose.below(tensor.info.strides.rank())] = 0;
    if (values == Values::Hard) tensor.bytes.resize(storage_bytes(tensor.info));
    tensor.bytes.shrink_to_fit();
  }
}

void spoil(Choices& choose, Tensor& tensor) {
  TensorInfo& info = tensor.info;
  Quantization& q = info.quantization;
  const auto integer = [&]<class T>(T value) { return static_cast<T>(choose.spoiled(static_cast<Index>(value))); };
  info.type = integer(info.type);
  info.strides = choose.spoiled(info.strides);
  // A broadcast input may validly be of any size, and reading it all would take for ever.
  if (std::find(info.strides.begin(), info.strides.end(), 0) == info.strides.end()) {
    info.shape = choose.spoiled(info.shape);
  }
  q.scale = choose.spoiled(q.scale);
  q.zero_point = integer(q.zero_point);
  q.has_axis = q.has_axis != choose.spoils();
  q.axis = integer(q.axis);
  q.block_size = integer(q.block_size);
  q.scale_type = integer(q.scale_type);

  const auto arrays = std::make_shared<Parameters>();
  q.scales = spoiled_copy(choose, q.scales, arrays->scales, [&](float scale) { return choose.spoiled(scale); });
  q.scale_bits = spoiled_copy(choose, q.scale_bits, arrays->scale_bits, integer);
  q.zero_points = spoiled_copy(choose, q.zero_points, arrays->zero_points, integer);
  tensor.parameters = arrays;

  if (!tensor.bytes.empty() && choose.spoils()) tensor.bytes = {tensor.bytes.begin(), tensor.bytes.end() - 1};
}

std::ostream& operator<<(std::ostream& stream, const Tensor& tensor) {
  const Quantization& q = tensor.info.quantization;
  stream << name(tensor.info.type);
  print(stream, " ", tensor.info.shape);
  print(stream, " strides ", tensor.info.strides);
  if (q.has_axis) return stream << " axis " << q.axis << " block " << q.block_size;
  return stream << " scale " << q.scale << " zero point " << q.zero_point;
}

}  // namespace qkern::fuzz
