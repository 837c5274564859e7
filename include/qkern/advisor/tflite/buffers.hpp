// Finds the bytes of a model's constants. Numbers are field ids.
#pragma once

#include <qkern/advisor/tflite/external_files.hpp>
#include <qkern/advisor/tflite/table.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// Bytes that are either in a vector, or after the FlatBuffer at an offset, with their size in the next field.
inline Bytes payload(FlatFile& file, const Table& table, int vector_field, int offset_field, std::string_view what) {
  const Bytes inside = table.vector_bytes(vector_field, 1, what);
  const auto offset = table.scalar<std::uint64_t>(offset_field);
  const auto size = table.scalar<std::uint64_t>(offset_field + 1);
  if (offset <= 1) return inside;
  const Bytes all = file.bytes();
  if (!file.require_in_file(offset <= all.size() && size <= all.size() - offset, what)) return {};
  return all.subspan(static_cast<std::size_t>(offset), static_cast<std::size_t>(size));
}

/// A part of another file.
struct ExternalBuffer {
  Bytes bytes;
  bool is_packed = false;  // Its layout is some accelerator's own.
};

class Buffers {
 public:
  explicit Buffers(FlatFile& file) : file_(file) {}

  void read(const Table& model, ExternalFiles& files) {
    model.for_each(4, "buffer", [&](const Table& table) { own_.push_back(payload(file_, table, 0, 1, "its data")); });
    model.for_each(8, "external file", [&](const Table& table) { names_.push_back(table.string(0, "its name")); });
    model.for_each(9, "external buffer", [&](const Table& table) { read_external(table, files); });
    check_they_are_apart();
  }

  Bytes own(std::uint32_t index) {
    if (index < own_.size()) return own_[index];
    file_.require(index == 0, {"it refers to buffer ", index, ", but there are ", own_.size()});
    return {};
  }

  ExternalBuffer external(std::uint32_t id) {
    const auto found = external_.find(id);
    const bool exists = found != external_.end();
    file_.require(exists, {"it refers to the external buffer with id ", id, ", but there is none"});
    return exists ? found->second : ExternalBuffer{};
  }

 private:
  void read_external(const Table& table, ExternalFiles& files) {
    const auto id = table.scalar<std::uint32_t>(0);
    const auto group = table.scalar<std::uint32_t>(1);
    const auto offset = table.scalar<std::uint64_t>(2);
    const auto size = table.scalar<std::uint64_t>(3);
    const std::string_view packing = table.string(4, "its packing");
    if (!file_.require(group < names_.size(),
                       {"it refers to external file ", group, ", but there are ", names_.size()}) ||
        !file_.require(!external_.contains(id), {"another has the same id, ", id})) {
      return;
    }
    const std::string_view name = names_[group];
    const auto give_up = [&](Pieces cause) {
      file_.give_up({"the external file '", name.substr(0, 64), "': ", join(cause)});
    };
    if (!contents_.contains(group)) {
      const Result<Bytes> content = files.read(name);
      if (!content.ok()) return give_up({content.status().message()});
      contents_[group] = *content;
    }
    const Bytes all = contents_[group];
    if (offset > all.size() || size > all.size() - offset) {
      return give_up({"it has ", all.size(), " bytes, but the model needs ", size, " from offset ", offset});
    }
    external_[id] = {all.subspan(static_cast<std::size_t>(offset), static_cast<std::size_t>(size)),
                     !packing.empty() && packing != "unpacked"};
  }

  /// Two buffers may be the same bytes. Any other overlap would let a small file hold weights without end.
  void check_they_are_apart() {
    struct Extent {
      std::uintptr_t start;
      std::size_t size;
      const char* noun;
      std::size_t number;
    };
    std::vector<Extent> all;
    const auto add = [&](Bytes bytes, const char* noun, std::size_t number) {
      if (!bytes.empty()) all.push_back({reinterpret_cast<std::uintptr_t>(bytes.data()), bytes.size(), noun, number});
    };
    for (std::size_t i = 0; i < own_.size(); ++i) add(own_[i], "buffer ", i);
    for (const auto& [id, buffer] : external_) add(buffer.bytes, "the external buffer with id ", id);
    std::sort(all.begin(), all.end(), [](const Extent& a, const Extent& b) {
      return std::tie(a.start, a.number) < std::tie(b.start, b.number);
    });
    for (std::size_t i = 1; i < all.size() && file_.ok(); ++i) {
      const Extent& first = all[i - 1];
      const Extent& second = all[i];
      file_.now_reading({second.noun, second.number});
      file_.require(
          (first.start == second.start && first.size == second.size) || second.start - first.start >= first.size,
          {"it overlaps ", first.noun, first.number, " without being the same bytes"});
    }
  }

  FlatFile& file_;
  std::vector<Bytes> own_;
  std::vector<std::string_view> names_;      // Of the external files, which the schema calls groups.
  std::map<std::uint32_t, Bytes> contents_;  // Of those that a buffer is in.
  std::map<std::uint32_t, ExternalBuffer> external_;
};

}  // namespace qkern::inline QKERN_ISA::advisor::detail
