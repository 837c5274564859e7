// Reads and writes .tflite files. Reading needs FlatBuffers.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/advisor/files.hpp>
#include <qkern/advisor/model.hpp>
#include <qkern/advisor/tflite/reader.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace qkern::inline QKERN_ISA::advisor {

/// The size of the largest model that is read: 1 GiB.
inline constexpr std::size_t max_model_bytes = std::size_t{1} << 30U;

namespace detail {

inline constexpr std::size_t header_bytes = 8;  // The offset of the root table, and the format's identifier.

/// What a file's size and first bytes can show, before the rest is read.
inline Status check_header(Bytes start, std::uintmax_t size) {
  if (size == 0) return refusal({"it is empty, so it is not a TFLite model"});
  if (size > max_model_bytes) {
    return refusal({"it is oversized: it has ", size, " bytes, and the limit is 1 GiB (", max_model_bytes, " bytes)"});
  }
  if (start.size() < header_bytes) {
    return refusal({"it is truncated, or not a TFLite model: it has only ", counted(size, "byte")});
  }
  if (!flatbuffers::BufferHasIdentifier(start.data(), "TFL3")) {
    return refusal({"it is not a TFLite model: bytes 4 to 7 are not the identifier TFL3"});
  }
  return size >= 2 * header_bytes ? Status() : refusal({"it is truncated: it has only ", size, " bytes"});
}

/// Requires a header that has passed.
inline Result<Model> parse_model(std::vector<std::byte> bytes, std::string origin) {
  Result<Graph> graph = Reader(bytes).read();
  if (!graph.ok()) return graph.status();
  return Model(std::make_shared<ModelData>(ModelData{std::move(bytes), *std::move(graph), std::move(origin)}));
}

}  // namespace detail

/// Reads a copy of a model in memory. A refusal names the cause, whatever the bytes are.
inline Result<Model> read_model(std::span<const std::byte> bytes) {
  if (const Status status = detail::check_header(bytes, bytes.size()); !status.ok()) return status;
  return detail::parse_model({bytes.begin(), bytes.end()}, "");
}

/// Reads a model from a regular file. A refusal names the cause, and leaves it to the caller to name the file.
inline Result<Model> read_model(const std::filesystem::path& path) {
  using namespace detail;
  std::error_code error;
  const bool is_regular = std::filesystem::is_regular_file(path, error);
  if (!error && !is_regular) return refusal({"it is not a regular file"});
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return refusal({"it cannot be read: ", error.message()});
  const File file(std::fopen(path.string().c_str(), "rb"));
  if (!file) return refusal({"it cannot be read: ", last_error()});

  std::vector<std::byte> bytes(static_cast<std::size_t>(std::min<std::uintmax_t>(size, header_bytes)));
  const auto read_from = [&](std::size_t start) {
    const std::size_t count = bytes.size() - start;
    return count == 0 || std::fread(&bytes[start], 1, count, file.get()) == count;
  };
  const Status cut_short = refusal({"it cannot be read to its end"});
  if (!read_from(0)) return cut_short;
  if (const Status status = check_header(bytes, size); !status.ok()) return status;
  bytes.resize(static_cast<std::size_t>(size));
  if (!read_from(header_bytes)) return cut_short;
  return parse_model(std::move(bytes), std::filesystem::absolute(path, error).string());
}

/// Writes a model. It refuses the file that the model, or its original, was read from, by any name or link.
inline Status write_model(const Model& model, const std::filesystem::path& path) {
  std::error_code either_is_missing;
  if (std::filesystem::equivalent(detail::data_of(model).origin, path, either_is_missing)) {
    return detail::refusal({"it is the input model, which is never overwritten"});
  }
  return detail::write_file(path.string(), model.bytes());
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
