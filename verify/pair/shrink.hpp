#pragma once

#include <functional>

#include "common/plan/case.hpp"
#include "common/result/result.hpp"

namespace lanewise {

// Whether one of `findings` is of the same kind, and about the same buffer.
bool has_alike(std::span<const Finding> findings, const Finding& finding);

// Looks for the smallest sizes, among those that the manifest allows, at which a pair still has a
// finding like `finding`. A fault need not grow with the size, so a smaller one may exist. The
// params that are `held` keep their values.
Case shrink(const Case& failed, const Finding& finding, u32 subgroup_size,
            const std::function<Result(const Case&)>& run, const std::set<std::string>& held = {});

}  // namespace lanewise
