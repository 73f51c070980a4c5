#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace lanewise {

// $XDG_CACHE_HOME/lanewise or ~/.cache/lanewise; nothing if neither variable is set.
std::optional<std::filesystem::path> cache_folder();

// 128 bits, in hexadecimal.
std::string digest(std::string_view text);

// The files that a result was made from, and those whose appearance would have changed it.
struct Dependencies {
  std::set<std::filesystem::path> files;
  bool are_known = true;  // if not, the result is not kept
};

using CacheMaker = std::function<std::string(Dependencies&)>;

// What `make` returned for this key, from disk if it is there and intact, and its
// dependencies are as they were. The cache only saves time: when it cannot be read or written,
// `make` is called.
std::string cached(std::string_view key, const CacheMaker& make);

}  // namespace lanewise
