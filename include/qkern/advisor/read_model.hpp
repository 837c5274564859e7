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

/// The size of the largest model that is read, with its external files: 1 GiB.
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
  ExternalFiles files(origin, max_model_bytes - bytes.size());
  Result<Graph> graph = Reader(bytes).read(files);
  if (!graph.ok()) return graph.status();
  return Model(std::make_shared<ModelData>(
      ModelData{std::move(bytes), *std::move(graph), std::move(origin), std::move(files).release()}));
}

}  // namespace detail

/// Reads a copy of a model in memory. A refusal names the cause, whatever the bytes are.
inline Result<Model> read_model(std::span<const std::byte> bytes) {
  if (const Status status = detail::check_header(bytes, bytes.size()); !status.ok()) return status;
  return detail::parse_model({bytes.begin(), bytes.end()}, "");
}

/// Reads a model from a regular file, and any external weights from the same folder or one below it.
/// A refusal names the cause, and leaves it to the caller to name the file.
inline Result<Model> read_model(const std::filesystem::path& path) {
  using namespace detail;
  const Result<std::uintmax_t> size = regular_file_size(path);
  if (!size.ok()) return size.status();
  const Result<std::vector<std::byte>> start = read_bytes(path, std::min<std::uintmax_t>(*size, header_bytes));
  if (!start.ok()) return start.status();
  if (const Status status = check_header(*start, *size); !status.ok()) return status;
  Result<std::vector<std::byte>> bytes = read_bytes(path, *size);
  if (!bytes.ok()) return bytes.status();
  std::error_code no_working_folder;
  return parse_model(*std::move(bytes), std::filesystem::absolute(path, no_working_folder).string());
}

/// Writes a model's .tflite file. It refuses the files that the model, or its original, was read from, by any name.
inline Status write_model(const Model& model, const std::filesystem::path& path) {
  const detail::ModelData& data = detail::data_of(model);
  std::error_code either_is_missing;
  if (std::filesystem::equivalent(data.origin, path, either_is_missing)) {
    return detail::refusal({"it is the input model, which is never overwritten"});
  }
  for (const auto& file : data.external_files) {
    if (std::filesystem::equivalent(file.first, path, either_is_missing)) {
      return detail::refusal({"it holds the input model's weights, which are never overwritten"});
    }
  }
  return detail::write_file(path.string(), model.bytes());
}

}  // namespace qkern::inline QKERN_ISA::advisor

#include <qkern/core/restore_macros.inl>
