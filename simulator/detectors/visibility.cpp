#include "simulator/detectors/visibility.hpp"

namespace lanewise::sim {

Visibility::Visibility(const Grid& grid, const RecordFormat& format, const HappensBefore& order,
                       u8 memory)
    : grid_(grid), format_(format), order_(order), memory_(memory) {
  const Program& program = *grid.program;
  if (program.model != MemoryModel::vulkan) return;
  const bool is_shared = memory == kSharedMemory;
  for (const Instruction& instruction : program.code) {
    if (!is_access(instruction.op)) continue;
    const Access& access = program.access_of(instruction);
    const Space space =
        access.region == kNone ? Space::buffer : program.regions[access.region].space;
    if (space != (is_shared ? Space::shared : Space::buffer)) continue;
    if (access.is_private) {
      is_tracked_ = is_tracked_ || is_shared;
      continue;
    }
    is_tracked_ = is_tracked_ || access.scope < (is_shared ? Scope::block : Scope::device);
    if (instruction.op != Op::load) continue;
    Scope& narrowest = narrowest_loads_.try_emplace(access.region, access.scope).first->second;
    narrowest = std::min(narrowest, access.scope);
  }
}

const Access& Visibility::access_of(Record record) const {
  return grid_.program->access_of(grid_.program->code[format_.pc_of(record)]);
}

void Visibility::start(const Block& block) {
  if (block.seat >= blocks_.size()) blocks_.resize(block.seat + 1);
  if (is_tracked_) blocks_[block.seat] = {};
}

// The availability operation comes just before the release, and the visibility operation just after
// the acquire.
void Visibility::synchronized(const Step& step, const Sync& sync, u32 now) {
  if (!is_tracked_ || (sync.memory & memory_) == 0) return;
  if (sync.makes_available)
    made_available_[step.block.serial].push_back({now - 1, sync.scope, step.slot(0), step.lanes});
  if (!sync.makes_visible) return;
  std::vector<MadeVisible>& all = blocks_[step.block.seat].made_visible;
  all.resize(grid_.slots());
  step.lanes.for_each([&](u32 lane) {
    std::fill_n(all[step.slot(lane)].begin(), levels_in(sync.scope),
                order_.past_of(step.block, step.slot(lane), now));
  });
}

// A write that is made available takes with it the thread's earlier writes of that place.
void Visibility::overwrote(Record write, const Viewer& writer, Record later) {
  const Access& first = access_of(write);
  const Scope widest = memory_ == kSharedMemory ? Scope::block : Scope::device;
  if (is_tracked_ && !first.is_private && first.scope < std::min(writer.access.scope, widest))
    overwrites_.try_emplace({write, writer.location}, later);
}

// A load that makes a write visible does so for the thread's later loads of that place too.
void Visibility::loaded(Record write, const Viewer& reader, Scope apart) {
  const auto narrowest = narrowest_loads_.find(reader.access.region);
  if (narrowest != narrowest_loads_.end() && narrowest->second < apart &&
      reader.access.scope >= apart)
    blocks_[reader.block.seat].loaded_writes.insert({reader.slot, {write, reader.location}});
}

// An "availability chain": it starts in the writer's own thread, and any thread within the scope
// reached so far can widen it. Its last operation must precede the viewer's.
bool Visibility::is_available(Record write, u64 location, Scope apart,
                              const Precedes& precedes) const {
  const Stamp stamp = format_.stamp_of(write);
  Scope reached = access_of(write).scope;
  if (reached >= apart) return precedes(stamp);
  if (const auto later = overwrites_.find({write, location}); later != overwrites_.end()) {
    if (access_of(later->second).scope >= apart && precedes(format_.stamp_of(later->second)))
      return true;
  }
  const auto found = made_available_.find(stamp.block);
  if (found == made_available_.end()) return false;
  const auto first = std::ranges::lower_bound(found->second, stamp.time, {}, &MadeAvailable::time);
  return std::any_of(first, found->second.end(), [&](const MadeAvailable& made) {
    const Lanes near = made.lanes.where([&](u32 lane) {
      return RecordFormat::scope_holding(made.first_slot + lane, stamp.slot, grid_.width) <=
             reached;
    });
    if (near && made.scope < apart) reached = std::max(reached, made.scope);
    return made.scope >= apart && near.where([&](u32 lane) {
      return precedes({stamp.block, made.first_slot + lane, made.time});
    });
  });
}

// A "visibility chain": it ends in the reader's own thread, and may start at a wider scope in
// another of its block.
bool Visibility::is_visible_by_a_fence(Record write, const Viewer& reader, Scope apart) const {
  const std::vector<MadeVisible>& all = blocks_[reader.block.seat].made_visible;
  const auto has_seen = [&](u32 slot) {
    const Past& past = all[slot].at(levels_in(apart) - 1);
    return past.own != 0 && is_available(write, reader.location, apart, [&](const Stamp& made) {
             return order_.is_in(past, made, reader.block, slot);
           });
  };
  if (all.empty()) return false;
  if (has_seen(reader.slot)) return true;
  for (u32 slot = 0; slot < all.size(); ++slot) {
    const Scope between = RecordFormat::scope_holding(slot, reader.slot, grid_.width);
    if (between == Scope::thread || between >= apart) continue;
    const u32 time = all[slot].at(levels_in(apart) - 1).own;
    const Stamp made{reader.block.serial, slot, time};
    const bool is_passed_on = reader.access.scope >= between
                                  ? order_.is_before(made, reader.block, reader.slot)
                                  : order_.is_in(all[reader.slot].at(levels_in(between) - 1), made,
                                                 reader.block, reader.slot);
    if (is_passed_on && has_seen(slot)) return true;
  }
  return false;
}

bool Visibility::is_visible(Record earlier, bool was_write, const Viewer& viewer,
                            Scope apart) const {
  const MemoryModel model = grid_.program->model;
  if (!was_write && model != MemoryModel::vulkan) return true;
  // "Private vs. Non-Private": only the end of the launch orders a private access.
  if (access_of(earlier).is_private || viewer.access.is_private) return false;
  if (!was_write || model == MemoryModel::cuda) return true;

  const bool sees_for_itself = viewer.writes || viewer.access.scope >= apart;
  if (sees_for_itself && access_of(earlier).scope >= apart) return true;
  if (sees_for_itself) {
    return is_available(earlier, viewer.location, apart, [&](const Stamp& made) {
      return order_.is_before(made, viewer.block, viewer.slot);
    });
  }
  return is_visible_by_a_fence(earlier, viewer, apart) ||
         blocks_[viewer.block.seat].loaded_writes.contains(
             {viewer.slot, {earlier, viewer.location}});
}

}  // namespace lanewise::sim
