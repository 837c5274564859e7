// FlatBuffers tables, read by field id and verified as they are read.
#pragma once

#include <qkern/advisor/tflite/graph.hpp>

#include <flatbuffers/flatbuffers.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// A file that is being read. It keeps the first fault, after which every field reads as absent.
class FlatFile {
 public:
  explicit FlatFile(Bytes bytes) : bytes_(bytes), verifier_(start(), bytes.size(), 64, UINT32_MAX) {}

  [[nodiscard]] bool ok() const { return fault_.empty(); }
  [[nodiscard]] const std::string& fault() const { return fault_; }
  [[nodiscard]] Bytes bytes() const { return bytes_; }
  [[nodiscard]] const std::uint8_t* start() const { return reinterpret_cast<const std::uint8_t*>(bytes_.data()); }
  flatbuffers::Verifier& verifier() { return verifier_; }

  /// Names what is read next, for the message of a fault.
  void now_reading(Pieces place) { place_ = join(place); }

  bool require(bool holds, Pieces cause) { return holds ? ok() : fail("corrupt", cause); }
  bool require_within_limit(bool holds, Pieces cause) { return holds ? ok() : fail("oversized", cause); }
  bool require_in_file(bool holds, std::string_view what) {
    return holds ? ok() : fail("truncated or corrupt", {what, " does not fit in the file's ", bytes_.size(), " bytes"});
  }

  /// For a fault that is not in this file.
  void give_up(Pieces message) {
    if (ok()) fault_ = join(message);
  }

  /// Tables can share their parts, so a small file can describe a vast model. This bounds the work, and the memory.
  bool spend(std::size_t bytes) {
    spent_ += bytes;
    return require_within_limit(spent_ <= most_spent, {"the graph, without its weights, unfolds to over 256 MiB"});
  }

 private:
  static constexpr std::uint64_t most_spent = std::uint64_t{256} << 20U;

  bool fail(std::string_view kind, Pieces cause) {
    give_up({"the model is ", kind, ": ", place_, ": ", join(cause)});
    return false;
  }

  Bytes bytes_;
  flatbuffers::Verifier verifier_;
  std::uint64_t spent_ = 0;
  std::string place_ = "root table";
  std::string fault_;
};

/// A table, or an absent one, whose fields are all absent. `what` names a field in the message of a fault.
class Table {
 public:
  /// The table that the offset at `link` points to. The file's first bytes are such an offset.
  Table(FlatFile& file, const std::uint8_t* link) : file_(&file) {
    const std::uint8_t* start = follow(link, "a table");
    if (start == nullptr) return;
    const auto* table = reinterpret_cast<const flatbuffers::Table*>(start);
    flatbuffers::Verifier& verifier = file.verifier();
    // A vtable begins with its own size and then its table's.
    const bool fits = table->VerifyTableStart(verifier) && verifier.EndTable() &&
                      verifier.VerifyFromPointer(table->GetVTable(), 4) &&
                      verifier.VerifyFromPointer(start, flatbuffers::ReadScalar<std::uint16_t>(table->GetVTable() + 2));
    if (file.require_in_file(fits, "a table") && file.spend(cost_of_table)) table_ = table;
  }

  [[nodiscard]] bool exists() const { return table_ != nullptr; }

  /// The bytes of a scalar field, or none.
  [[nodiscard]] Bytes scalar_bytes(int field, std::size_t size) const {
    const std::uint8_t* at = address(field);
    if (at == nullptr || !file_->require_in_file(file_->verifier().VerifyFromPointer(at, size), "a field")) return {};
    return {reinterpret_cast<const std::byte*>(at), size};
  }

  template <class T>
  [[nodiscard]] T scalar(int field, T if_absent = {}) const {
    const Bytes bytes = scalar_bytes(field, sizeof(T));
    return bytes.empty() ? if_absent : element<T>(bytes);
  }

  [[nodiscard]] Table table(int field) const { return {*file_, address(field)}; }

  /// The bytes of a vector whose elements have that size.
  Bytes vector_bytes(int field, std::size_t element_size, std::string_view what) const {
    const std::uint8_t* start = follow(address(field), what);
    if (start == nullptr ||
        !file_->require_in_file(file_->verifier().VerifyVectorOrString(start, element_size), what)) {
      return {};
    }
    return {reinterpret_cast<const std::byte*>(start) + 4,
            flatbuffers::ReadScalar<std::uint32_t>(start) * element_size};
  }

  template <class Stored, class Value = Stored>
  [[nodiscard]] std::vector<Value> values(int field, std::string_view what) const {
    const Bytes bytes = vector_bytes(field, sizeof(Stored), what);
    const std::size_t count = bytes.size() / sizeof(Stored);
    std::vector<Value> result(file_->spend(count * sizeof(Value)) ? count : 0);
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = element<Stored>(bytes, i);
    return result;
  }

  std::string_view string(int field, std::string_view what) const {
    const auto* text = reinterpret_cast<const flatbuffers::String*>(follow(address(field), what));
    if (text == nullptr || !file_->require_in_file(file_->verifier().VerifyString(text), what)) return {};
    return file_->spend(text->size()) ? std::string_view(text->c_str(), text->size()) : std::string_view();
  }

  /// Calls `read(table)` for each of a vector of tables. `what` names one of them, as in "subgraph 0, tensor".
  template <class Read>
  void for_each(int field, std::string_view what, const Read& read) const {
    file_->now_reading({what, " list"});
    const Bytes links = vector_bytes(field, 4, "it");
    for (std::size_t i = 0; i < links.size() / 4 && file_->ok(); ++i) {
      file_->now_reading({what, " ", i});
      read(Table(*file_, reinterpret_cast<const std::uint8_t*>(&links[4 * i])));
    }
  }

 private:
  static constexpr std::size_t cost_of_table = 256;  // About what a tensor or an operator takes in memory.

  [[nodiscard]] const std::uint8_t* address(int field) const {
    return exists() && file_->ok() ? table_->GetAddressOf(static_cast<flatbuffers::voffset_t>(4 + 2 * field)) : nullptr;
  }

  [[nodiscard]] const std::uint8_t* follow(const std::uint8_t* link, std::string_view what) const {
    if (link == nullptr) return nullptr;
    const std::uint32_t offset = file_->verifier().VerifyOffset(static_cast<std::size_t>(link - file_->start()));
    return file_->require_in_file(offset != 0, what) ? link + offset : nullptr;
  }

  FlatFile* file_;
  const flatbuffers::Table* table_ = nullptr;
};

}  // namespace qkern::inline QKERN_ISA::advisor::detail
