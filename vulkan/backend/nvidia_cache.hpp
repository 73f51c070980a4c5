#pragma once

#include <string>
#include <string_view>

namespace lanewise::vulkan {

// The machine code in a pipeline cache of NVIDIA's driver that holds one pipeline. That format is
// not documented, so every step is checked, down to the size that the driver reports for the code.
// Throws Unsupported, saying what was not as expected.
std::string code_in_nvidia_cache(std::string_view cache, std::size_t reported_bytes);

}  // namespace lanewise::vulkan
