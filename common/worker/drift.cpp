// Measures how far a time moves from one process to the next, which no sample of one can show.

#include "common/io/cache.hpp"
#include "common/worker/messages.hpp"
#include "common/worker/worker.hpp"

namespace lanewise {

void Worker::add_drift(System& system) {
  constexpr Seconds kTimeout{120};
  if (!system.devices.cuda) return;  // Without it there is nothing to take a ratio to.
  std::string key = fmt::format("drift, flushed {}", system.cache_flushed);
  for (const Api api : kApis) {
    if (const auto& device = system.devices[api]) key += '\n' + device->uuid + device->driver;
  }
  const Json kept = Json::parse(cached(key, [&](Dependencies& conditions) {
    std::vector<Yardsticks> measured;
    for (std::size_t i = 0; i < kDriftProcesses; ++i) {
      if (i > 0) process_.reset();  // Never two at once, which a GPU may not allow.
      measured.push_back(read_value<Yardsticks>(call_opened("yardsticks", {}, kTimeout)));
      if (measured.back().was_disturbed) conditions.are_known = false;  // So it is not kept.
    }
    set_drift(system, measured);
    return Json{write_value(system.drift_us), write_value(system.drift_share)}.dump();
  }));
  read_into(kept.at(0), system.drift_us);
  read_into(kept.at(1), system.drift_share);
}

}  // namespace lanewise
