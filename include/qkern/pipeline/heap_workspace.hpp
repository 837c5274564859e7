#pragma once

#include <qkern/engine/checks.hpp>

#include <cstddef>
#include <new>

namespace qkern::inline QKERN_ISA::detail {

/// A workspace from the heap. It is null if there is no memory.
struct HeapWorkspace {
  explicit HeapWorkspace(std::size_t size)
      : bytes(size), data(size > 0 ? new(std::nothrow) std::byte[size] : nullptr) {}
  HeapWorkspace(const HeapWorkspace&) = delete;
  HeapWorkspace& operator=(const HeapWorkspace&) = delete;
  ~HeapWorkspace() { delete[] data; }

  [[nodiscard]] QKERN_COLD Status refusal() const {
    return Message()
        .append({"run: there is no memory for a workspace of ", bytes, " bytes"})
        .status(StatusCode::Unavailable);
  }

  std::size_t bytes;
  std::byte* data;
};

}  // namespace qkern::inline QKERN_ISA::detail
