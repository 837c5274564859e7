// Writes the rows of a fused pass where a reshape has cut them into short, dense runs, as it does for patches.
#pragma once

#include <qkern/engine/access/storage.hpp>
#include <qkern/engine/layout.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

class RunScatterer {
 public:
  /// Finds the runs of up to `n` elements from `first`, each of `size` bytes. Returns how many elements it took.
  /// The layout and the size must be the same in every call.
  QKERN_NOINLINE Index aim(const Layout& layout, Index first, Index n, Index size) {
    n = lesser(n, (most_runs - 1) * layout.run_length());
    if (first == first_ && n == length_) return n;  // As it is for row after row, unless they are long.
    first_ = first;
    length_ = n;
    count_ = 0;
    layout.for_each_run(first, n,
                        [&](Index offset, Index length) { runs_[count_++] = {offset * size, length * size}; });
    return n;
  }

  /// The runs lie too far apart for a CPU to foresee, but the next rows of an image usually continue them.
  QKERN_NOINLINE void write(std::byte* row, const std::byte* from) const {
    for (const Run *run = runs_.data(), *const end = run + count_; run != end; ++run) {
      std::byte* const to = row + run->offset;
      const Index bytes = run->bytes;
      fetch_line(to, bytes + cache_line);
      bytes > 32 && bytes <= 64 ? copy_ends<32>(to, from, bytes) : copy_bytes(to, from, bytes);
      from += bytes;
    }
  }

 private:
  static constexpr Index most_runs = 192;

  struct Run {
    Index offset;
    Index bytes;
  };

  std::array<Run, most_runs> runs_;
  std::size_t count_ = 0;
  Index first_ = 0;
  Index length_ = 0;
};

}  // namespace qkern::inline QKERN_ISA::detail
