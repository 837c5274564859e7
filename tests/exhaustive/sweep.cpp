#include "exhaustive/sweep.hpp"

#include "support/exact.hpp"

#include <qkern/formats/names.hpp>
#include <qkern/kernels/convert/convert.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <future>
#include <sstream>

namespace qkern::exhaustive {
namespace {

using test::Bits;

/// Consecutive bit patterns, few enough to stay in the cache. A chunk has one sign, and its NaNs are of one kind.
constexpr Bits chunk_length = 1 << 13;
constexpr std::uint64_t chunk_count = (std::uint64_t{1} << 32) / chunk_length;

TensorInfo info_of(const Encoding& encoding) {
  const Affine affine = encoding.affine.value_or(Affine{});
  return {encoding.type, {chunk_length}, {affine.scale, affine.zero_point}};
}

/// One thread's buffers.
class ChunkChecker {
 public:
  explicit ChunkChecker(const Encoding& encoding)
      : encoding_(encoding),
        info_(info_of(encoding)),
        floats_(chunk_length),
        got_(storage_bytes(info_)),
        expected_(got_.size()),
        width_(got_.size() * 8 / chunk_length) {}

  std::string check(Bits first, const std::vector<Target>& targets) {
    float* floats = floats_.data();
    for (Bits i = 0; i < chunk_length; ++i) floats[i] = std::bit_cast<float>(first + i);
    expect_chunk();
    for (const Target target : targets) {
      std::memset(got_.data(), ~expected_[0], got_.size());  // So that a target which writes nothing fails.
      const auto in = view<DataType::Float32>(floats_, {chunk_length});
      const Context context{.target = target, .allow_fallback = false};
      const Status status = encoding_.affine ? quantize(in, view(got_, info_), encoding_.rule, context)
                                             : cast(in, view(got_, info_), encoding_.rule, context);
      if (!status.ok()) return status.message();
      if (got_ != expected_) return describe_miss(target);
    }
    return {};
  }

 private:
  [[nodiscard]] Bits exact(Bits i) const {
    return encoding_.affine ? test::exact_encode(encoding_.type, floats_[i], *encoding_.affine, encoding_.rule)
                            : test::exact_cast(encoding_.type, floats_[i], encoding_.rule);
  }

  /// Exact encoding is monotonic within a chunk, so each code is one run, whose end a bisection finds. Most chunks are
  /// one run of the same code as the chunk before.
  void expect_chunk() {
    const Bits last_code = exact(chunk_length - 1);
    const bool is_one_run = exact(0) == last_code;
    if (is_one_run && holds_one_run_ && code_at(expected_, 0) == last_code) return;
    holds_one_run_ = is_one_run;
    std::fill(expected_.begin(), expected_.end(), std::uint8_t{0});
    for (Bits start = 0; start < chunk_length;) {
      const Bits code = exact(start);
      Bits inside = code == last_code ? chunk_length - 1 : start;
      for (Bits outside = chunk_length; outside - inside > 1;) {
        const Bits middle = (inside + outside) / 2;
        (exact(middle) == code ? inside : outside) = middle;
      }
      for (; start <= inside; ++start) expect(start, code);
    }
  }

  void expect(Bits i, Bits code) {
    for (std::size_t done = 0; done < width_; done += 8) {
      const std::size_t place = i * width_ + done;
      expected_[place / 8] |= static_cast<std::uint8_t>(code >> done << (place % 8));
    }
  }

  [[nodiscard]] Bits code_at(const std::vector<std::uint8_t>& bytes, Bits i) const {
    std::uint64_t code = 0;
    std::memcpy(&code, bytes.data() + i * width_ / 8, (width_ + 7) / 8);
    return static_cast<Bits>(code >> (i * width_ % 8) & ((std::uint64_t{1} << width_) - 1));
  }

  [[nodiscard]] std::string describe_miss(Target target) const {
    Bits i = 0;
    while (code_at(got_, i) == code_at(expected_, i)) ++i;
    std::ostringstream text;
    text.precision(9);
    text << "on " << name(target) << ", " << floats_[i] << std::hex << " (0x" << std::bit_cast<Bits>(floats_[i])
         << ") gets 0x" << code_at(got_, i) << ", not 0x" << exact(i);
    return text.str();
  }

  Encoding encoding_;
  TensorInfo info_;
  std::vector<float> floats_;
  std::vector<std::uint8_t> got_;
  std::vector<std::uint8_t> expected_;
  std::size_t width_;  // In bits.
  bool holds_one_run_ = false;
};

}  // namespace

std::string sweep(const Encoding& encoding, const Coverage& coverage) {
  std::atomic<std::uint64_t> next = 0;
  const auto work = [&]() -> std::string {
    ChunkChecker checker(encoding);
    for (std::uint64_t chunk = 0; (chunk = next.fetch_add(coverage.every)) < chunk_count;) {
      std::string miss = checker.check(static_cast<Bits>(chunk * chunk_length), coverage.targets);
      if (miss.empty()) continue;
      next = chunk_count;
      return miss;
    }
    return {};
  };
  std::vector<std::future<std::string>> workers;
  for (unsigned i = 0; i < coverage.threads; ++i) workers.push_back(std::async(std::launch::async, work));
  for (auto& worker : workers) {
    if (std::string miss = worker.get(); !miss.empty()) return miss;
  }
  return {};
}

}  // namespace qkern::exhaustive
