#include "simulator/views/footprint.hpp"

#include "simulator/detectors/wording.hpp"

namespace lanewise::sim {

FootprintRecorder::FootprintRecorder(const Grid& grid)
    : grid_(grid), by_pc_(grid.program->code.size()) {}

Touched& FootprintRecorder::touched_at(u32 pc) {
  const Program& program = *grid_.program;
  const Access& access = program.access_of(program.code[pc]);
  const bool writes = program.code[pc].op != Op::load;
  const Place& place = caller_outside_headers(program, place_of(program, pc));
  const auto [site, is_new] =
      by_site_.try_emplace({place.file, place.line, writes, access.is_atomic, access.name});
  if (is_new) {
    site->second = {writes, access.is_atomic, program.text(access.name),
                    location_of(program, place)};
    site->second.is_atomic_with_host = true;
  }
  site->second.is_atomic_with_host &= access.is_atomic_with_host;
  return site->second;
}

void FootprintRecorder::accessed(const AccessEvent& event) {
  if (!event.memory.is_allocation()) return;
  Touched*& touched = by_pc_[event.step.pc];
  if (touched == nullptr) touched = &touched_at(event.step.pc);
  const Address start = (*grid_.memory)[event.memory.number].address + event.memory.begin;
  event.for_each_extent(start + event.places.lowest,
                        [&](u64 begin, u64 end) { touched->bytes.add(begin, end); });
}

void FootprintRecorder::merge(const FootprintRecorder& other) {
  for (const auto& [site, theirs] : other.by_site_) {
    const auto [own, is_new] = by_site_.try_emplace(site, theirs);
    if (is_new) continue;
    own->second.bytes |= theirs.bytes;
    own->second.is_atomic_with_host &= theirs.is_atomic_with_host;
  }
}

Footprint FootprintRecorder::take() {
  Footprint all;
  all.reserve(by_site_.size());
  for (auto& [site, touched] : by_site_) all.push_back(std::move(touched));
  return all;
}

}  // namespace lanewise::sim
