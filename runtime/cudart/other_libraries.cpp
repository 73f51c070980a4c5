// The first call that a program makes of each of NVIDIA's other libraries. They go to the driver
// and not through libcudart, so they fail by name before they can meet a simulated address.

#include "runtime/cudart/forward.hpp"

namespace lanewise::cudart {

LANEWISE_FORWARD(cuInit, 0)
LANEWISE_FORWARD(cublasCreate_v2, 0)
LANEWISE_FORWARD(cublasLtCreate, 0)
LANEWISE_FORWARD(cudnnCreate, 0)
LANEWISE_FORWARD(cufftCreate, 0)
LANEWISE_FORWARD(cufftPlan1d, 0)
LANEWISE_FORWARD(cufftPlan2d, 0)
LANEWISE_FORWARD(cufftPlan3d, 0)
LANEWISE_FORWARD(cufftPlanMany, 0)
LANEWISE_FORWARD(curandCreateGenerator, 0)
LANEWISE_FORWARD(cusolverDnCreate, 0)
LANEWISE_FORWARD(cusparseCreate, 0)
LANEWISE_FORWARD(ncclCommInitAll, 0)
LANEWISE_FORWARD(ncclGetUniqueId, 0)

}  // namespace lanewise::cudart
