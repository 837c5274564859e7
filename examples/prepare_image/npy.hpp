#pragma once

#include <qkern/core/dims.hpp>

#include <cstdint>
#include <filesystem>
#include <span>

/// Writes numpy's format 1.0. Throws if it cannot, and then leaves an existing file as it was.
void write_npy(const std::filesystem::path& path, const qkern::Shape& shape, std::span<const std::int8_t> codes);
