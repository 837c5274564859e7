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

/// Uses up `nest`. A side that is not packed holds a code in each byte.
QKERN_LAZY void copy_packed(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, CopyNest& nest,
                            Target target) {
  const Storage source(in, packing_loops_on(target, in.type.bits));
  const Storage sink(out, packing_loops_on(target, out.type.bits));
  const CopyAxis run = nest.take(0);
  const CopyAxis runs = nest.take(0);
  const auto for_each_run = [&](const auto& visit) {
    do {
      for (Index k = 0; k < runs.count; ++k) visit(nest.from + k * runs.from_stride, nest.to + k * runs.to_stride);
    } while (nest.advance());
  };
  if (run.to_stride == 1 && !sink.is_packed()) {
    for_each_run([&](Index from, Index to) { source.read(from, run.from_stride, run.count, sink.address(to)); });
  } else if (run.from_stride == 1 && !source.is_packed()) {
    for_each_run([&](Index from, Index to) { sink.write(to, run.to_stride, run.count, source.address(from)); });
  } else if (run.to_stride == 1 && run.from_stride == 1) {
    for_each_run([&](Index from, Index to) { copy_packed_run(in, from, out, to, run.count); });
  } else {
    const auto code_at = [&](Index from) { return source.is_packed() ? load_packed(in, from) : in.data[from]; };
    for_each_run([&](Index from, Index to) {
      if (run.to_stride == 1 && run.from_stride == 0) return fill_packed_run(code_at(from), out, to, run.count);
      for (Index i = 0; i < run.count; ++i) {
        const std::byte code = code_at(from + i * run.from_stride);
        const Index offset = to + i * run.to_stride;
        if (sink.is_packed()) {
          store_packed(out, offset, code);
        } else {
          out.data[offset] = code;
        }
      }
    });
  }
}

}  // namespace qkern::inline QKERN_ISA::detail
