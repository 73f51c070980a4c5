#include "simulator/detectors/independence.hpp"

#include "simulator/machine/conditions.hpp"

namespace lanewise::sim {

void Independence::add(const AccessEvent& event, AccessKind kind) {
  const bool is_update = kind == AccessKind::update;
  if (defers_updates_ && event.how.op == Op::atomic && !is_update) throw NeedsOrder();
  const auto mark = [&](u64 number, u64 bits) {
    Word& word = pages_[number / kPageWords][number % kPageWords];
    const Marks marks{is_update ? 0 : bits, kind == AccessKind::read ? 0 : bits};
    if (marks.conflicts_with(word.earlier)) throw BlocksShareMemory();
    const u64 unlike = is_update ? word.current.read : word.current.updated & ~word.current.read;
    if (defers_updates_ && (unlike & bits) != 0) throw NeedsOrder();
    if ((word.current.read | word.current.updated) == 0) touched_.push_back(&word);
    word.current.add(marks);
  };
  event.for_each_extent(event.lowest_location(),
                        [&](u64 begin, u64 end) { for_each_word(begin, end, mark); });
}

void Independence::end_block() {
  for (Word* const word : touched_) word->earlier.add(std::exchange(word->current, {}));
  touched_.clear();
}

void Independence::hold_against_each_other(std::span<Independence* const> cores) {
  std::unordered_map<u64, Independence*> first_users;
  for (Independence* const core : cores) {
    for (const auto& [number, page] : core->pages_) {
      const auto [first, is_new] = first_users.try_emplace(number, core);
      if (is_new) continue;
      Page& all = first->second->pages_[number];
      for (u64 word = 0; word < kPageWords; ++word) {
        if (page[word].earlier.conflicts_with(all[word].earlier)) throw BlocksShareMemory();
        all[word].earlier.add(page[word].earlier);
      }
    }
  }
}

}  // namespace lanewise::sim
