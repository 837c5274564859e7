#include "problem.hpp"

#include <qkern/formats/names.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <new>
#include <vector>

namespace qkern::bench {
namespace {

/// From 24 random bits. `T` is the storage of f32 or of bf16, which lie from -4 to 4, or else a byte.
template <class T>
T random_element(std::uint32_t bits) {
  if constexpr (std::is_same_v<T, float>) {
    return static_cast<float>(bits * 0x1p-21 - 4);
  } else if constexpr (std::is_same_v<T, std::uint16_t>) {
    return static_cast<T>(std::bit_cast<std::uint32_t>(random_element<float>(bits)) >> 16);
  } else {
    return static_cast<T>(bits >> 16);
  }
}

/// Fills `bytes` with repeats of a random sequence. Its length is prime, so it never lines up with an axis.
template <class T>
void fill_randomly(std::span<std::byte> bytes) {
  static const std::vector<T> sequence = [] {
    std::vector<T> values(65521);
    std::uint64_t state = 1;
    for (T& value : values) {
      state = state * 6364136223846793005 + 1442695040888963407;
      value = random_element<T>(static_cast<std::uint32_t>(state >> 40));
    }
    return values;
  }();
  const std::size_t period = sequence.size() * sizeof(T);
  for (std::size_t at = 0; at < bytes.size(); at += period) {
    std::memcpy(&bytes[at], sequence.data(), std::min(period, bytes.size() - at));
  }
}

Buffer buffer_for(const TensorInfo& info, Index misalignment) {
  return Buffer(storage_bytes(info), static_cast<std::size_t>(misalignment * detail::facts_for(info.type).bytes));
}

}  // namespace

Buffer::Buffer(std::size_t size, std::size_t offset) {
  constexpr std::size_t page = 4096;
  constexpr std::size_t spare = 64;  // XNNPACK reads past the end.
  const std::size_t whole = (offset + size + spare + page - 1) / page * page;
  data_.reset(static_cast<std::byte*>(std::aligned_alloc(page, whole)));
  if (data_ == nullptr) throw std::bad_alloc();
  std::memset(data_.get(), 0, whole);
  bytes_ = {data_.get() + offset, size};
}

Problem::Problem(const Workload& workload, Target target)
    : workload_(workload),
      target_(target),
      in_buffer_(buffer_for(workload.in, workload.misalignment)),
      out_buffer_(buffer_for(workload.out, workload.misalignment)) {
  if (workload.input == Input::Zeros) return;
  switch (in().type) {
    case DataType::Float32: fill_randomly<float>(in_buffer_.bytes()); break;
    case DataType::BFloat16: fill_randomly<std::uint16_t>(in_buffer_.bytes()); break;
    default: fill_randomly<std::uint8_t>(in_buffer_.bytes());
  }
  if (workload.input == Input::NanInEachRow) {
    const Index length = in().shape[in().shape.rank() - 1];
    for (Index row = 0; row < in().element_count() / length; ++row) {
      in_data<float>()[row * length + row % length] = std::numeric_limits<float>::quiet_NaN();
    }
  }
}

bool Problem::output_matches(std::span<const std::byte> expected, bool exact) const {
  const std::span<const std::byte> actual = out_buffer_.bytes();
  if (std::memcmp(actual.data(), expected.data(), actual.size()) == 0) return true;

  const detail::TypeFacts& type = detail::facts_for(out().type);
  const bool is_within_a_level =
      as<WarpJob>() != nullptr || (as<ResizeJob>() != nullptr && as<ResizeJob>()->interpolation == Interpolation::Area);
  const bool may_round_codes =
      !exact && type.quantized &&
      (is_one_of<Convert, DynamicQuantize, CameraJob, PhoneJob, RegionsJob>(operation()) || is_within_a_level);
  if (type.is_packed() || !(may_round_codes || normalizes(operation()))) return false;

  detail::DecodeOne decode = nullptr;
  detail::visit_data_type(out().type, [&]<DataType Type>() { decode = &detail::decode_one<Codec<Type>>; });
  float largest = 0;
  float worst = 0;
  Index differences = 0;
  for (std::size_t i = 0; i < actual.size(); i += static_cast<std::size_t>(type.bytes)) {
    const float wanted = decode(&expected[i], {});
    const float found = decode(&actual[i], {});
    if (std::isnan(wanted) && std::isnan(found)) continue;
    const float difference = std::abs(found - wanted);
    if (std::isnan(difference)) return false;
    largest = std::max(largest, std::abs(wanted));
    worst = std::max(worst, difference);
    differences += difference > 0 ? 1 : 0;
  }
  if (!type.quantized) return worst <= 1e-5f * std::min(largest, 1.0f);

  // Codes may miss near ties, but not everywhere.
  return worst <= 1 && (is_within_a_level || differences <= (out().element_count() + 49) / 50);
}

}  // namespace qkern::bench
