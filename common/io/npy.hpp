#pragma once

#include <filesystem>
#include <span>

#include "common/data/array.hpp"

namespace lanewise {

bool is_npy(std::span<const std::byte> file);

// Reads NumPy's format, versions 1 to 3, in either byte order and in C or Fortran order.
// Throws InputError.
Array decode_npy(Bytes file);

void write_npy(const std::filesystem::path& path, const Array& array);

}  // namespace lanewise
