#include "problem.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <new>
#include <random>

namespace qkern::bench {

Buffer::Buffer(std::size_t size)
    : data_(static_cast<std::byte*>(std::aligned_alloc(64, size / 64 * 64 + 128))), size_(size) {
  if (data_ == nullptr) throw std::bad_alloc();
  std::memset(data_.get(), 0, size / 64 * 64 + 128);  // The spare bytes are for XNNPACK, which reads past the end.
}

Problem::Problem(const Operation& operation, const TensorInfo& in, const TensorInfo& out)
    : operation_(operation), in_(in), out_(out), in_buffer_(storage_bytes(in)), out_buffer_(storage_bytes(out)) {
  std::minstd_rand random(1);
  if (in.type == DataType::Float32) {
    std::uniform_real_distribution<float> reals(-4, 4);
    std::generate_n(in_data<float>(), in.element_count(), [&] { return reals(random); });
  } else {
    std::ranges::generate(in_buffer_.bytes(), [&] { return static_cast<std::byte>(random() >> 8); });
  }
}

bool Problem::output_matches(std::span<const std::byte> expected, bool exact) const {
  const std::span<const std::byte> actual = out_buffer_.bytes();
  if (std::memcmp(actual.data(), expected.data(), actual.size()) == 0) return true;

  const bool normalizes = is_one_of<LocalResponseNorm, LayerNorm, RmsNorm, L2Norm, InstanceNorm, Softmax>(operation_);
  const detail::TypeFacts& type = detail::facts_for(out_.type);
  if (!normalizes && (exact || !type.quantized || !is_one_of<Convert, CameraJob>(operation_))) return false;

  // Resizes agree only to within one level, which is at most one code here.
  const bool resizes = as<CameraJob>() != nullptr && as<CameraJob>()->letterboxes;
  const float tolerance = normalizes ? 1e-5f : 1;
  detail::DecodeOne decode = nullptr;
  detail::visit_data_type(out_.type, [&]<DataType Type>() { decode = &detail::decode_one<Codec<Type>>; });
  std::size_t differences = 0;
  for (std::size_t i = 0; i < actual.size(); i += static_cast<std::size_t>(type.bytes)) {
    const float difference = std::abs(decode(&actual[i], {}) - decode(&expected[i], {}));
    if (!(difference <= tolerance)) return false;
    differences += difference > 0 ? 1 : 0;
  }
  return normalizes || resizes ||
         differences * 50 <= actual.size();  // An inexact peer may miss near ties, but not everywhere.
}

}  // namespace qkern::bench
