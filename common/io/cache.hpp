#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise {

// $XDG_CACHE_HOME/lanewise or ~/.cache/lanewise; nothing if neither variable is set.
std::optional<std::filesystem::path> cache_folder();

// 128 bits, in hexadecimal.
std::string digest(std::string_view text);

// What `make` returned for this key, from disk if it is there and intact. The cache only saves
// time: when it cannot be read or written, `make` is called.
std::string cached(std::string_view key, const std::function<std::string()>& make);

}  // namespace lanewise
