#pragma once

#include "simulator/machine/events.hpp"
#include "simulator/memory/cached_map.hpp"

namespace lanewise::sim {

// Two accesses of the same bytes cannot race if both are reads, or both updates: atomics of one
// size whose scope holds every thread that can reach them.
enum class AccessKind : u8 { read, update, write };

// For each pc, whether its accesses are always checked.
using Suspects = std::vector<u8>;

// Spares the race detector most accesses. It bets that nothing of another kind will come near a
// read or an update, and keeps only the lowest and the highest byte that each instruction touched.
// Where it loses, the instruction becomes a suspect, and the launch must be run again.
class AccessScreen {
 public:
  AccessScreen(const Executable& executable, const Suspects& suspects);

  // Its kind, if it must be checked. All accesses of earlier `interval`s are ordered before it.
  std::optional<AccessKind> admit(const AccessEvent& event, u64 interval);

  // For the screens of two cores. False if their atomics on one allocation differ in size.
  bool hold_against(const AccessScreen& other);

  // The instructions on which it has lost.
  [[nodiscard]] const std::vector<u32>& new_suspects() const { return new_suspects_; }

 private:
  struct Hull {
    u64 begin = ~u64{0};
    u64 end = 0;

    [[nodiscard]] bool meets(const Hull& other) const {
      return begin < other.end && other.begin < end;
    }
    void add(const Hull& other) {
      *this = {std::min(begin, other.begin), std::max(end, other.end)};
    }
  };

  struct Skipped {
    u32 pc;
    AccessKind kind;
    u64 interval;
    Hull hull;
  };

  // Of one allocation, or one shared variable of one seat.
  struct Summary {
    u64 interval = 0;
    std::array<Hull, 3> of_kind;
    std::array<Hull, 2> skipped_of_kind;
    std::vector<Skipped> skipped;
    u32 update_bytes = 0;
  };

  // Where an instruction went last, which is nearly always where it goes next.
  struct Site {
    u32 number = kNone;
    Summary* summary = nullptr;
    u32 skipped = kNone;
    bool is_suspect = false;
  };

  static AccessKind kind_of(const AccessEvent& event, Summary& summary);
  void suspect_those_met(const Summary& summary, AccessKind kind, const Hull& hull);
  static void skip(Site& site, const Skipped& access);

  std::vector<Site> sites_;  // by pc
  CachedMap<Summary> summaries_;
  std::vector<u32> new_suspects_;
};

}  // namespace lanewise::sim
