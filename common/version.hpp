#pragma once

#include <string_view>

namespace lanewise {

std::string_view version();

// The source that this binary was built from, ending in "-dirty" if it had uncommitted changes.
std::string_view commit();

// Where the shader compiler came from, and a digest of its library.
std::string_view toolchain();
std::string_view toolchain_digest();

}  // namespace lanewise
