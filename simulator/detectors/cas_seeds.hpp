#pragma once

#include "simulator/detectors/findings.hpp"

namespace lanewise::sim {

// A compare-and-swap loop usually takes its first guess from a plain read, which races with the
// other threads' swaps and can do no harm. Whether a read is such a seed shows only afterwards, so
// its races with atomics wait here until the launch ends.
class CasSeeds {
 public:
  explicit CasSeeds(const Executable& executable);

  [[nodiscard]] bool has_any_swap() const { return has_any_swap_; }
  void accessed(const AccessEvent& event);

  // Where to put a race between this plain read and an atomic.
  Findings& races_of(const Actor& reader, const std::function<std::string()>& variable);
  void settle(Findings& findings) const;

 private:
  struct Read {
    u64 location = 0;
    u32 pc = kNone;
  };
  struct Waiting {
    Actor reader;
    std::string variable;
    Findings races;
  };

  [[nodiscard]] bool only_seeds(u32 read, u32 swap) const;

  const Program& program_;
  bool has_any_swap_;
  std::vector<std::array<Read, 4>> last_reads_;  // by seat and slot, the newest first
  std::map<u32, u32> next_swaps_;                // by the pc of a read
  std::map<u32, Waiting> waiting_;               // likewise
};

}  // namespace lanewise::sim
