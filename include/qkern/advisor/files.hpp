// Whole files, in and out.
#pragma once

#include <qkern/advisor/tflite/graph.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

inline std::string last_error() { return std::generic_category().message(errno); }

inline Status write_file(const std::string& path, Bytes bytes) {
  File file(std::fopen(path.c_str(), "wb"));
  if (file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
      std::fclose(file.release()) == 0) {
    return {};
  }
  return refusal({"it cannot be written: ", last_error()});
}

inline Result<std::uintmax_t> regular_file_size(const std::filesystem::path& path) {
  std::error_code error;
  const bool is_regular = std::filesystem::is_regular_file(path, error);
  if (!error && !is_regular) return refusal({"it is not a regular file"});
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return refusal({"it cannot be read: ", error.message()});
  return size;
}

/// The first `count` bytes of a regular file.
inline Result<std::vector<std::byte>> read_bytes(const std::filesystem::path& path, std::uintmax_t count) {
  const File file(std::fopen(path.string().c_str(), "rb"));
  if (!file) return refusal({"it cannot be read: ", last_error()});
  std::vector<std::byte> bytes(static_cast<std::size_t>(count));
  if (count > 0 && std::fread(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) {
    return refusal({"it cannot be read to its end"});
  }
  return bytes;
}

/// As much as can be read, up to 256 MiB.
inline std::string read_text(const std::string& path) {
  std::string text;
  const File file(std::fopen(path.c_str(), "rb"));
  std::string chunk(65536, '\0');
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0 && text.size() < (256U << 20U)) {
    text.append(chunk, 0, std::fread(chunk.data(), 1, chunk.size(), file.get()));
  }
  return text;
}

}  // namespace qkern::inline QKERN_ISA::advisor::detail
