// The files that hold weights outside a model.
#pragma once

#include <qkern/advisor/files.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

/// The content of each file that has been read, by its canonical path.
using FileContents = std::map<std::string, std::vector<std::byte>>;

/// Reads each file once. A model may come from anyone, so it can name no file outside its own folder.
class ExternalFiles {
 public:
  /// `model` is an absolute path, or "" for a model in memory. The files may have `room` bytes in all.
  ExternalFiles(const std::filesystem::path& model, std::uintmax_t room) : folder_(model.parent_path()), room_(room) {}

  /// The bytes stay where they are, also after `release`.
  Result<Bytes> read(std::string_view name) {
    const Result<std::filesystem::path> path = locate(name);
    if (!path.ok()) return path.status();
    if (const auto found = contents_.find(path->string()); found != contents_.end()) return Bytes(found->second);

    const Result<std::uintmax_t> size = regular_file_size(*path);
    if (!size.ok()) return size.status();
    if (*size > room_) return refusal({"it has ", *size, " bytes, which takes the model over the limit of 1 GiB"});
    room_ -= *size;
    Result<std::vector<std::byte>> bytes = read_bytes(*path, *size);
    if (!bytes.ok()) return bytes.status();
    return Bytes(contents_[path->string()] = *std::move(bytes));
  }

  FileContents release() && { return std::move(contents_); }

 private:
  [[nodiscard]] Result<std::filesystem::path> locate(std::string_view name) const {
    namespace fs = std::filesystem;
    if (folder_.empty()) return refusal({"a model in memory has no folder to read it from"});
    const fs::path given(name);
    if (given.has_root_path() || std::find(given.begin(), given.end(), "..") != given.end() ||
        name.find('\0') != std::string_view::npos) {
      return refusal({"its name must be a path within the model's folder"});
    }
    std::error_code error;
    const fs::path folder = fs::canonical(folder_, error);
    const fs::path path = error ? folder : fs::canonical(folder / given, error);
    if (error) return refusal({"it cannot be read: ", error.message()});
    if (std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first != folder.end()) {
      return refusal({"it is a link that leads out of the model's folder"});
    }
    return path;
  }

  std::filesystem::path folder_;
  std::uintmax_t room_;
  FileContents contents_;
};

}  // namespace qkern::inline QKERN_ISA::advisor::detail
