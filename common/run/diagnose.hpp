#pragma once

#include "common/check/checked_workload.hpp"

namespace lanewise {

// A finding of the side `api`, with the elements behind it, but for those that are `excused`. A
// side that did not run is null.
Finding explained(Finding finding, const Plan& plan, const PerApi<const CheckedWorkload*>& sides,
                  Api api, u32 width, const ElementFilter& excused = {});

}  // namespace lanewise
