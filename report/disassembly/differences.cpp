#include "report/disassembly/differences.hpp"

#include <fmt/core.h>

#include "common/lists.hpp"

namespace lanewise {
namespace {

std::vector<std::string> compare_launches(const LaunchProfile& slow, const LaunchProfile& fast) {
  std::vector<std::string> found;
  if (slow.block != fast.block || slow.grid != fast.grid) {
    found.push_back(fmt::format("{} blocks of {} threads, against {} of {}", to_string(slow.grid),
                                to_string(slow.block), to_string(fast.grid),
                                to_string(fast.block)));
  }
  const KernelStats& ours = slow.stats;
  const KernelStats& theirs = fast.stats;
  if (ours.occupancy_percent && ours.occupancy_percent < theirs.occupancy_percent) {
    found.push_back(fmt::format(
        "{:g}% occupancy, from {} registers and {} bytes of shared memory, against {:g}%, from {} "
        "and {}",
        *ours.occupancy_percent, ours.registers.value_or(0), ours.shared_bytes.value_or(0),
        *theirs.occupancy_percent, theirs.registers.value_or(0), theirs.shared_bytes.value_or(0)));
  }
  if (theirs.stack_bytes && ours.stack_bytes > theirs.stack_bytes) {
    found.push_back(fmt::format("{} bytes a thread of spills or indexed arrays, against {}",
                                *ours.stack_bytes, *theirs.stack_bytes));
  }
  if (!slow.mix || !fast.mix) return found;

  // Unrolling and edge cases move the counts and the averages a little.
  constexpr double kClearlyMore = 1.5;
  const auto local_accesses = [](const LaunchProfile& launch) {
    return static_cast<double>(launch.mix->count(InstructionKind::local_load) +
                               launch.mix->count(InstructionKind::local_store));
  };
  if (local_accesses(slow) > kClearlyMore * local_accesses(fast)) {
    found.push_back(fmt::format("{} of its instructions on local memory, against {}",
                                local_accesses(slow), local_accesses(fast)));
  }
  for (const auto& [kind, name] : {std::pair{InstructionKind::global_load, "loads"},
                                   {InstructionKind::global_store, "stores"}}) {
    const auto narrow = slow.mix->mean_bytes(kind);
    const auto wide = fast.mix->mean_bytes(kind);
    if (!narrow || !wide || *wide < kClearlyMore * *narrow) continue;
    found.push_back(fmt::format("global {} of {:.3g} bytes a lane on average, against {:.3g}", name,
                                *narrow, *wide));
  }
  if (slow.mix->count(InstructionKind::async_copy) == 0 &&
      fast.mix->count(InstructionKind::async_copy) > 0) {
    found.emplace_back("no asynchronous copies, which the other side has");
  }
  return found;
}

}  // namespace

std::vector<std::string> differences(const PerApi<std::vector<LaunchProfile>>& launches,
                                     Api slower) {
  const auto& slow = launches[slower];
  const auto& fast = launches[slower == Api::cuda ? Api::vulkan : Api::cuda];
  std::vector<std::string> found;
  if (slow.size() > fast.size()) {
    found.push_back(
        fmt::format("{} has {} launches, against {}", title(slower), slow.size(), fast.size()));
  }
  for (std::size_t i = 0; i < slow.size(); ++i) {
    // Where the numbers of launches differ, only a name tells which are twins.
    const auto twin = slow.size() == fast.size()
                          ? fast.begin() + static_cast<std::ptrdiff_t>(i)
                          : std::ranges::find(fast, slow[i].stats.name,
                                              [](const auto& other) { return other.stats.name; });
    if (twin == fast.end()) continue;
    for (const std::string& difference : compare_launches(slow[i], *twin))
      add_once(found, fmt::format("{}'s {} has {}", title(slower), slow[i].stats.name, difference));
  }
  return found;
}

}  // namespace lanewise
