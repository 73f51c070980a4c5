#pragma once

#include <filesystem>

#include "common/data/array.hpp"

namespace lanewise {

// Reads a .npy or PNG file, told apart by content, as `type`. Another element type is converted
// if no value changes. Throws InputError, naming the file.
Array load_array(const std::filesystem::path& path, ElementType type);

}  // namespace lanewise
