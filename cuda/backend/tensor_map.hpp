#pragma once

#include "common/plan/argument.hpp"

namespace lanewise::cuda {

// The bytes of the CUtensorMap with which a kernel copies those boxes of the matrix at `address`.
Bytes tensor_map(const TensorBoxes& boxes, void* address);

}  // namespace lanewise::cuda
