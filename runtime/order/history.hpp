#pragma once

#include <deque>
#include <functional>
#include <map>

#include "runtime/order/race.hpp"

namespace lanewise::runtime {

// What unfinished work has touched. Its size follows the program's lines and memory, and not the
// number of its launches.
class History {
 public:
  // Whether two accesses to the same bytes are ordered by something that no clock holds.
  using IsOrdered = std::function<bool(const Work& earlier, Moment at, const sim::Touched& first,
                                       const sim::Touched& second)>;

  [[nodiscard]] bool has_work_outside(const Clock& clock) const;

  // One for each pair of lines.
  [[nodiscard]] std::vector<Race> races(const Work& work, const sim::Footprint& footprint,
                                        const Clock& executed, const Clock& visible,
                                        const IsOrdered& is_ordered = {}) const;
  [[nodiscard]] std::optional<Race> race_with_host(sim::Range range, bool writes) const;

  void record(Moment at, const Work& work, sim::Touched touched, bool is_watched);
  // Says whether any of what it dropped was watched.
  bool finish(const Clock& clock);
  void forget(sim::Range range);

  void for_each_watched(const std::function<void(const sim::Touched&)>& visit) const;

 private:
  struct Entry {
    u64 number = 0;
    Work work;
    sim::Touched touched;
    bool is_watched = false;
    bool is_merged = false;
  };
  // What one line did in one way, the oldest first. A byte is only in the last entry to touch it,
  // since whatever is unordered with an earlier one is unordered with that too.
  using Site = std::tuple<u32, bool, bool, std::string, std::string, std::string>;
  using Entries = std::deque<Entry>;
  struct Timeline {
    u64 latest = 0;
    std::map<Site, Entries> sites;
  };

  static Race race_with(u32 timeline, const Entry& entry, sim::Address address, Party later);

  std::map<u32, Timeline> timelines_;
};

}  // namespace lanewise::runtime
