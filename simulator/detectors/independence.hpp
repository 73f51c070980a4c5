#pragma once

#include "simulator/detectors/screen.hpp"

namespace lanewise::sim {

// Thrown when two blocks touch the same bytes of a buffer in ways that could race. Only a run that
// remembers who did what can say whether they do.
struct BlocksShareMemory {};

// Most launches have blocks that keep out of each other's way. This proves it for those of one
// core, which must run one after another, with two bits for each byte.
class Independence {
 public:
  // If it `defers_updates`, not even their own block may look at what they update: NeedsOrder.
  explicit Independence(bool defers_updates) : defers_updates_(defers_updates) {}

  void add(const AccessEvent& event, AccessKind kind);
  void end_block();

  // For the cores of one launch, once they are done.
  static void hold_against_each_other(std::span<Independence* const> cores);

 private:
  // A write sets both, so each kind conflicts with the bits that its own does not set alone.
  struct Marks {
    u64 read = 0;
    u64 updated = 0;

    [[nodiscard]] bool conflicts_with(const Marks& other) const {
      return ((read & other.updated) | (updated & other.read)) != 0;
    }
    void add(const Marks& other) { *this = {read | other.read, updated | other.updated}; }
  };
  struct Word {
    Marks earlier;  // by the blocks that have ended
    Marks current;
  };
  static constexpr u64 kPageWords = 32;
  using Page = std::array<Word, kPageWords>;

  bool defers_updates_;
  CachedMap<Page, 256> pages_;
  std::vector<Word*> touched_;  // by the current block
};

}  // namespace lanewise::sim
