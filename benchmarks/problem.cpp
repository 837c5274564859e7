#include "problem.hpp"

#include <qkern/formats/names.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <new>
#include <vector>

namespace qkern::bench {
namespace {

/// Fills `bytes` with repeats of a random sequence. Its length is prime, so it never lines up with an axis.
template <class T>
void fill_randomly(std::span<std::byte> bytes) {
  static const std::vector<T> sequence = [] {
    std::vector<T> values(65521);
    std::uint64_t state = 1;
    for (T& value : values) {
      state = state * 6364136223846793005 + 1442695040888963407;
      const auto bits = static_cast<std::uint32_t>(state >> 40);
      value = static_cast<T>(std::is_same_v<T, float> ? bits * 0x1p-21 - 4 : bits >> 16);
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
  (in().type == DataType::Float32 ? fill_randomly<float> : fill_randomly<std::uint8_t>)(in_buffer_.bytes());
}

bool Problem::output_matches(std::span<const std::byte> expected, bool exact) const {
  const std::span<const std::byte> actual = out_buffer_.bytes();
  if (std::memcmp(actual.data(), expected.data(), actual.size()) == 0) return true;

  const detail::TypeFacts& type = detail::facts_for(out().type);
  const bool may_round_codes = !exact && type.quantized && is_one_of<Convert, CameraJob>(operation());
  if (type.is_packed() || !(may_round_codes || normalizes(operation()))) return false;

  detail::DecodeOne decode = nullptr;
  detail::visit_data_type(out().type, [&]<DataType Type>() { decode = &detail::decode_one<Codec<Type>>; });
  float largest = 0;
  float worst = 0;
  Index differences = 0;
  for (std::size_t i = 0; i < actual.size(); i += static_cast<std::size_t>(type.bytes)) {
    const float wanted = decode(&expected[i], {});
    const float difference = std::abs(decode(&actual[i], {}) - wanted);
    if (std::isnan(difference)) return false;
    largest = std::max(largest, std::abs(wanted));
    worst = std::max(worst, difference);
    differences += difference > 0 ? 1 : 0;
  }
  if (!type.quantized) return worst <= 1e-5f * std::min(largest, 1.0f);

  // Codes may miss near ties, but not everywhere. Resizes agree only to within one level, at most one code here.
  const bool resizes = as<CameraJob>() != nullptr && as<CameraJob>()->letterboxes;
  return worst <= 1 && (resizes || differences <= (out().element_count() + 49) / 50);
}

}  // namespace qkern::bench
