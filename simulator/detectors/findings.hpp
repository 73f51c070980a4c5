#pragma once

#include <functional>
#include <map>
#include <set>

#include "common/result/note.hpp"
#include "simulator/detectors/wording.hpp"

namespace lanewise::sim {

// What the detectors have found. A fault is kept once for its lines, and counted.
class Findings {
 public:
  // It is called the first time only, and gets a finding of the kind to fill in.
  using Describe = std::function<void(Finding&)>;

  Findings() = default;
  explicit Findings(bool idioms_are_findings) : idioms_are_findings_(idioms_are_findings) {}

  void add(FindingKind kind, const Actor& first, const Actor& second, const Describe& describe);

  struct Race {
    const Actor& first;
    const Actor& second;
    const Actor* reader;  // one of those, if either only reads
    bool spans_subgroups;
  };
  // The same lines may race in many ways, and the most telling is described: between subgroups,
  // whose cure is the stronger, and a read after its write, as the author meant it.
  void add_race(const Race& race, const Describe& describe);

  // Real code leans on a few idioms that the memory model does not bless. Each is a note, unless
  // they are to be findings.
  [[nodiscard]] bool idioms_are_findings() const { return idioms_are_findings_; }
  void note(NoteKind kind, const Actor& first, const Actor& second,
            const std::function<std::string()>& describe);

  // Returns those of its findings that are new here.
  std::vector<Finding> merge(const Findings& other);

  [[nodiscard]] bool empty() const { return faults_.empty() && notes_.empty(); }
  // A read that loses a race may find its memory unset. That is the race, and is left out.
  [[nodiscard]] std::vector<Finding> all() const;
  [[nodiscard]] std::vector<Note> notes() const;

 private:
  struct Fault {
    std::string lines;
    Finding finding;
    std::string reading_line;  // of a race
    std::string first_line;
    int rank = 0;  // of how telling its description is
  };
  using Site = std::pair<const Program*, u32>;

  Fault& fault_at(FindingKind kind, const Actor& first, const Actor& second);
  [[nodiscard]] bool follows_from_a_race(const Fault& fault) const;

  bool idioms_are_findings_ = false;
  std::vector<Fault> faults_;
  std::map<std::tuple<FindingKind, Site, Site>, std::size_t> by_instructions_;
  std::map<std::pair<FindingKind, std::string>, std::size_t> by_lines_;
  std::vector<std::pair<std::string, Note>> notes_;  // with their lines
  std::set<std::tuple<NoteKind, Site, Site>> noted_;
};

}  // namespace lanewise::sim
