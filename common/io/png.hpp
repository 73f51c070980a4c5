#pragma once

#include <filesystem>
#include <span>

#include "common/data/array.hpp"

namespace lanewise {

bool is_png(std::span<const std::byte> file);

// u8, as rows x columns for grey and rows x columns x channels otherwise. Throws InputError.
Array decode_png(std::span<const std::byte> file);

void write_png(const std::filesystem::path& path, const Array& image);

}  // namespace lanewise
