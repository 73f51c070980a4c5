#include "runtime/order/race.hpp"

#include <fmt/core.h>

namespace lanewise::runtime {
namespace {

std::string label_of(const Work& work) {
  return work.launch == 0 ? work.name : fmt::format("{} (launch {})", work.name, work.launch);
}

}  // namespace

Finding describe(const Race& race, const std::string& allocation, sim::Range extent,
                 std::string_view missing) {
  const auto& [earlier, later] = std::tie(race.earlier, race.later);
  const char* does = later.writes ? "overwrites" : "reads";
  const char* did = earlier.writes ? "wrote" : "read";
  if (race.is_with_host) did = earlier.writes ? "may still be writing" : "may still be reading";
  const std::string& variable = later.variable.empty() ? earlier.variable : later.variable;

  Finding finding{.kind = FindingKind::race, .buffer = allocation};
  finding.message = fmt::format(
      "{} {} what {} {}, at byte {} of {}{} ({} bytes), with {}", label_of(later.work), does,
      label_of(earlier.work), did, race.address - extent.address,
      variable.empty() || variable == allocation ? "" : fmt::format("`{}` in ", variable),
      allocation, extent.size, missing);
  for (const Party* party : {&earlier, &later}) {
    if (party->location.file.empty() && party->location.source.empty()) continue;
    finding.locations.push_back(party->location);
    finding.locations.back().message =
        fmt::format("{} {} it", label_of(party->work), party->writes ? "writes" : "reads");
  }
  return finding;
}

sim::Touched touching(sim::Range range, bool writes) {
  sim::Touched touched{.writes = writes};
  if (range.size != 0) touched.bytes.add(range.address, range.address + range.size);
  return touched;
}

}  // namespace lanewise::runtime
