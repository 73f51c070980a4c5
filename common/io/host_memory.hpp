#pragma once

#include <cstddef>

#include "common/data/element.hpp"

namespace lanewise {

// Throws EnvironmentError unless the host has `bytes` free. Linux would grant them anyway, and
// then kill the process with no explanation.
void require_host_memory(std::size_t bytes);

// Zeros, after `require_host_memory`.
Bytes allocate_bytes(std::size_t size);

}  // namespace lanewise
