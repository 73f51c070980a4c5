#pragma once

#include <filesystem>

#include "common/data/element.hpp"

namespace lanewise {

// What one submission's archives may still unpack to, together.
struct ZipRoom {
  static constexpr u64 kMostBytes = u64{64} << 20;
  static constexpr u64 kMostEntries = 10000;

  u64 bytes = kMostBytes;
  u64 entries = kMostEntries;
};

// Whether a file or a folder of this name is only what a tool has left: .git, __MACOSX.
bool is_litter(const std::filesystem::path& name);

// Writes plain files under `folder`, and nowhere else. Throws InputError with the reason.
void unzip(const std::filesystem::path& archive, const std::filesystem::path& folder,
           ZipRoom& room);

}  // namespace lanewise
