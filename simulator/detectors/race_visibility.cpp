// Whether a write that is ordered before an access is also visible to it. In Vulkan's model a
// fence, or another access of the same place, can do for an access what it does not do itself.

#include "simulator/detectors/races.hpp"

namespace lanewise::sim {

void RaceCheck::start_visibility() {
  flushes_.clear();
  overwrites_.clear();
  narrowest_loads_.clear();
  if (grid_->program->model != MemoryModel::vulkan) return;
  for (const Instruction& instruction : grid_->program->code) {
    if (instruction.op != Op::load) continue;
    const Access& access = grid_->program->access_of(instruction);
    if (access.is_private) continue;
    Scope& narrowest = narrowest_loads_.try_emplace(access.region, access.scope).first->second;
    narrowest = std::min(narrowest, access.scope);
  }
}

void RaceCheck::note_flushes(const Block& block, const Sync& sync) {
  if (!sync.makes_available && !sync.makes_visible) return;
  Flushes& flushes = flushes_[block.number];
  for (std::size_t scope = 0; scope <= static_cast<std::size_t>(sync.scope); ++scope) {
    if (sync.makes_available) flushes.available.at(scope) = clocks_[block.seat].now;
    if (sync.makes_visible) flushes.visible.at(scope) = clocks_[block.seat].now;
  }
}

// A write that is made available takes with it the thread's earlier writes of that place.
void RaceCheck::note_overwrite(const Attempt& attempt, Record write) {
  if (grid_->program->model != MemoryModel::vulkan) return;
  const Access& first = access_of(write);
  const Scope widest = attempt.in_shared_memory ? Scope::block : Scope::device;
  if (!first.is_private && first.scope < std::min(attempt.access.scope, widest))
    overwrites_.try_emplace({write, attempt.event.location(attempt.lane)}, attempt.record);
}

// A load that makes a write visible does so for the thread's later loads of that place too.
void RaceCheck::note_sighting(const Attempt& attempt, Record write, Scope apart) {
  const auto narrowest = narrowest_loads_.find(attempt.access.region);
  if (narrowest == narrowest_loads_.end() || narrowest->second >= apart) return;
  const Step& step = attempt.event.step;
  if (step.instruction().op == Op::store || attempt.access.scope < apart) return;
  sightings_[step.block.seat].insert(
      {attempt.slot(), {write, attempt.event.location(attempt.lane)}});
}

RaceCheck::Flushes RaceCheck::flushes_of(u64 block) const {
  const auto found = flushes_.find(block);
  return found == flushes_.end() ? Flushes{} : found->second;
}

bool RaceCheck::is_available(const Attempt& attempt, Record write, Scope apart) const {
  const Stamp stamp = stamp_of(write);
  if (access_of(write).scope >= apart ||
      flushes_of(stamp.block).available.at(static_cast<std::size_t>(apart)) > stamp.time) {
    return true;
  }
  const auto later = overwrites_.find({write, attempt.event.location(attempt.lane)});
  return later != overwrites_.end() && access_of(later->second).scope >= apart &&
         attempt.order.is_before(stamp_of(later->second), attempt.event.step.block, attempt.slot());
}

// For two accesses that are ordered.
bool RaceCheck::is_visible(const Attempt& attempt, Record earlier, bool was_write,
                           Scope apart) const {
  if (!was_write && grid_->program->model != MemoryModel::vulkan) return true;
  if (access_of(earlier).is_private || attempt.access.is_private) return false;
  if (!was_write) return true;
  if (!is_available(attempt, earlier, apart)) return false;
  if (attempt.writes || attempt.access.scope >= apart) return true;

  const Block& block = attempt.event.step.block;
  const u32 seen_at = flushes_of(block.number).visible.at(static_cast<std::size_t>(apart));
  return seen_at > (apart == Scope::device ? 0 : stamp_of(earlier).time) ||
         sightings_[block.seat].contains(
             {attempt.slot(), {earlier, attempt.event.location(attempt.lane)}});
}

}  // namespace lanewise::sim
