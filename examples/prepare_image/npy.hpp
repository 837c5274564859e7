#pragma once

#include <qkern/core/dims.hpp>

#include <cstddef>
#include <filesystem>
#include <span>

/// Writes numpy's format 1.0, in which `dtype` is such as "<f4". Throws if it cannot, and then leaves an existing file
/// as it was.
void write_npy(const std::filesystem::path& path, const char* dtype, const qkern::Shape& shape,
               std::span<const std::byte> bytes);
