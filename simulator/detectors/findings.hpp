#pragma once

#include <functional>
#include <map>

#include "simulator/detectors/wording.hpp"

namespace lanewise::sim {

// What the detectors have found in one run. A fault is kept once for its lines, and counted.
class Findings {
 public:
  // `describe` is called the first time only. It gets a finding of that kind to fill in.
  void add(FindingKind kind, const Actor& first, const Actor& second,
           const std::function<void(Finding&)>& describe);

  // Likewise, but it also replaces what `add` said of the same fault.
  void add_clearer(FindingKind kind, const Actor& first, const Actor& second,
                   const std::function<void(Finding&)>& describe);
  void note(const Actor& first, const Actor& second, const std::function<std::string()>& describe);

  // A read that loses a race may find its memory unset. That is the race, and is left out.
  [[nodiscard]] std::vector<Finding> all() const;
  [[nodiscard]] bool has_race() const;
  // Once the run is over.
  void withdraw_races();
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  using Site = std::pair<const Program*, u32>;
  using Key = std::tuple<std::optional<FindingKind>, Site, Site>;

  // The place among the findings, or among the notes, and whether it is new.
  std::pair<std::size_t, bool> place_for(std::optional<FindingKind> kind, const Actor& first,
                                         const Actor& second);

  std::map<Key, std::size_t> by_instructions_;
  std::map<std::string, std::size_t> by_lines_;
  std::vector<Finding> findings_;
  std::vector<bool> is_clear_;
  std::vector<std::string> notes_;
};

}  // namespace lanewise::sim
