#include "npy.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <string>

namespace fs = std::filesystem;

namespace {

std::string header_for(const std::string& dtype, const qkern::Shape& shape) {
  std::string fields = "{'descr': '" + dtype + "', 'fortran_order': False, 'shape': (";
  for (const qkern::Index extent : shape) fields += std::to_string(extent) + ", ";
  fields += ")}";

  std::string header("\x93NUMPY\x01\x00", 8);
  const std::size_t length = (header.size() + 2 + fields.size() + 64) / 64 * 64 - header.size() - 2;
  fields.resize(length - 1, ' ');  // The data starts on a multiple of 64.
  header += {static_cast<char>(length % 256), static_cast<char>(length / 256)};
  return header + fields + '\n';
}

}  // namespace

void write_npy(const fs::path& path, const char* dtype, const qkern::Shape& shape, std::span<const std::byte> bytes) {
  // A file is replaced only once its successor is whole. A pipe or a device cannot be replaced, so it is written to.
  const bool replaces = !fs::exists(path) || fs::is_regular_file(path);
  // Only a path that exists is resolved, since tidying "absent/../photo.jpg" would name a file that `path` does not.
  const fs::path target = fs::is_regular_file(path) ? fs::canonical(path) : path;
  const fs::path draft = replaces ? fs::path(target) += "." + std::to_string(getpid()) + ".part" : target;

  std::ofstream file(draft, std::ios::binary);
  file << header_for(dtype, shape);
  file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  file.close();
  if (!file) {
    const std::string cause = std::strerror(errno);
    if (std::error_code ignored; replaces) fs::remove(draft, ignored);
    throw std::runtime_error("cannot write " + path.string() + ": " + cause);
  }
  if (replaces) fs::rename(draft, target);
}
