// Copies where either side holds 4-bit or 2-bit codes.
#pragma once

#include <qkern/engine/access/storage.hpp>
#include <qkern/engine/copy/nest.hpp>
#include <qkern/formats/loops.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

/// Copies `n` bytes that start `shift` bits into `from`, so it reads `n + 1`. Every SIMD target is little-endian.
inline void copy_shifted(std::byte* to, const std::byte* from, Index n, int shift) {
  const auto move = [&]<class Word>(Index i, Word low) {
    Word high;
    std::memcpy(&low, from + i, sizeof low);
    std::memcpy(&high, from + i + 1, sizeof high);
    low = static_cast<Word>(low >> shift | high << (8 - shift));  // Where the two overlap, they hold the same bits.
    std::memcpy(to + i, &low, sizeof low);
  };
  for (Index i = 0; i < n - 8; i += 8) move(i, std::uint64_t{});
  if (n >= 8) return move(n - 8, std::uint64_t{});
  for (Index i = 0; i < n; ++i) move(i, std::uint8_t{});
}

/// Writes `n` adjacent codes. `whole(i, first_byte, bytes)` takes those that fill bytes, and `code(i)` gives the rest.
template <class Whole, class Code>
void write_packed(const Tensor<std::byte>& out, Index offset, Index n, const Whole& whole, const Code& code) {
  const int bits = out.type.bits;
  Index i = 0;
  for (; i < n && ((offset + i) * bits & 7) != 0; ++i) store_packed(out, offset + i, code(i));
  const Index bytes = (n - i) * bits >> 3;
  if (bytes > 0) whole(i, out.data + ((offset + i) * bits >> 3), bytes);
  for (i += bytes * (bits == 4 ? 2 : 4); i < n; ++i) store_packed(out, offset + i, code(i));
}

inline void copy_packed_run(const Tensor<const std::byte>& in, Index from, const Tensor<std::byte>& out, Index to,
                            Index n) {
  const auto whole = [&](Index i, std::byte* first, Index bytes) {
    const Index bit = (from + i) * in.type.bits;
    const std::byte* source = in.data + (bit >> 3);
    (bit & 7) == 0 ? copy_bytes(first, source, bytes) : copy_shifted(first, source, bytes, static_cast<int>(bit & 7));
  };
  write_packed(out, to, n, whole, [&](Index i) { return load_packed(in, from + i); });
}

inline void fill_packed_run(std::byte code, const Tensor<std::byte>& out, Index to, Index n) {
  const int mask = (1 << out.type.bits) - 1;
  const auto whole = [&](Index /*i*/, std::byte* first, Index bytes) {
    const int repeated = (static_cast<int>(code) & mask) * (mask == 15 ? 0x11 : 0x55);
    *first = static_cast<std::byte>(repeated);
    if (bytes > 1) std::memset(first, repeated, to_size(bytes));  // Most borders are too narrow to repay the call.
  };
  write_packed(out, to, n, whole, [code](Index /*i*/) { return code; });
}

/// Copies the runs of a nest. A side that is not packed holds a code in each byte.
QKERN_LAZY class PackedCopier {
 public:
  PackedCopier(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const CopyAxis& run, Target target)
      : in_(in),
        out_(out),
        run_(run),
        bits_(in.type.is_packed() ? in.type.bits : out.type.bits),
        loops_(packing_loops_on(target, bits_)),
        source_(in, loops_),
        sink_(out, loops_) {}

  /// Copies the run at each index of an axis.
  void operator()(Index from, Index to, const CopyAxis& runs) const {
    const bool packs = sink_.is_packed();
    if (packs != source_.is_packed() && suit_loops(packs ? to | runs.to_stride : from | runs.from_stride)) {
      const int per_byte_log = bits_ == 4 ? 1 : 2;
      for (Index k = 0; k < runs.count; ++k, from += runs.from_stride, to += runs.to_stride) {
        packs ? loops_.pack(run_.count, out_.data + (to >> per_byte_log), in_.data + from)
              : loops_.unpack(run_.count, out_.data + to, in_.data + (from >> per_byte_log), in_.type.lowest < 0);
      }
      return;
    }
    for (Index k = 0; k < runs.count; ++k) copy_one(from + k * runs.from_stride, to + k * runs.to_stride);
  }

 private:
  /// Whether a loop can take each run whole, given the bits of all their offsets. Cutting a short run up costs more
  /// than packing it.
  [[nodiscard]] bool suit_loops(Index offsets) const {
    return loops_.pack != nullptr && run_.from_stride == 1 && run_.to_stride == 1 && offsets * bits_ % 8 == 0 &&
           run_.count * bits_ % (8 * chunk) == 0;
  }

  void copy_one(Index from, Index to) const {
    if (run_.to_stride == 1 && !sink_.is_packed())
      return source_.unpack(from, run_.from_stride, run_.count, sink_.address(to));
    if (run_.from_stride == 1 && !source_.is_packed())
      return sink_.pack(to, run_.to_stride, run_.count, source_.address(from));
    if (run_.to_stride == 1 && run_.from_stride == 1) return copy_packed_run(in_, from, out_, to, run_.count);
    if (run_.to_stride == 1 && run_.from_stride == 0) return fill_packed_run(code_at(from), out_, to, run_.count);
    for (Index i = 0; i < run_.count; ++i) {
      const std::byte code = code_at(from + i * run_.from_stride);
      const Index offset = to + i * run_.to_stride;
      if (sink_.is_packed()) {
        store_packed(out_, offset, code);
      } else {
        out_.data[offset] = code;
      }
    }
  }

  [[nodiscard]] std::byte code_at(Index offset) const {
    return source_.is_packed() ? load_packed(in_, offset) : in_.data[offset];
  }

  const Tensor<const std::byte>& in_;
  const Tensor<std::byte>& out_;
  CopyAxis run_;
  int bits_;  // Of a packed code.
  PackingLoops loops_;
  Storage<const std::byte> source_;
  Storage<std::byte> sink_;
};

/// Uses up `nest`.
QKERN_LAZY void copy_packed(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, CopyNest& nest,
                            Target target) {
  const PackedCopier<Unused...> copy(in, out, nest.take(0), target);
  const CopyAxis runs = nest.take(0);
  do {
    copy(nest.from, nest.to, runs);
  } while (nest.advance());
}

}  // namespace qkern::inline QKERN_ISA::detail
