#include "simulator/views/tracer.hpp"

#include "common/text.hpp"
#include "simulator/detectors/wording.hpp"

namespace lanewise::sim {
namespace {

// PTX often moves a float as plain bits, so a buffer's own type is the better guide.
ElementType type_stored(const AccessEvent& event, const Window& window) {
  const ElementType moved = element_type_of(event.step.instruction().type);
  if (!window.is_allocation()) return moved;
  const ElementType held = (*event.step.grid.memory)[window.number].type.value_or(moved);
  return held.record == nullptr && event.how.bytes % held.size == 0 ? held : moved;
}

std::string value_stored(const AccessEvent& event, u32 lane) {
  const Window& window = event.memory;
  const u64 begin =
      window.space == Space::local ? event.step.slot(lane) * window.size : window.begin;
  const auto bytes = window.storage->bytes(begin + event.offset(lane), event.how.bytes);
  const ElementType type = type_stored(event, window);
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < event.how.bytes / type.size; ++i) {
    const std::string text = Element::at(type, bytes, i).to_string();
    parts.push_back(text.substr(0, text.find(" (")));
  }
  return parts.size() == 1 ? parts[0] : "(" + join(parts) + ")";
}

}  // namespace

void Tracer::launch_started(const Grid& /*grid*/) {
  ++launch_;
  steps_before_launch_ = steps_.size();
  place_.reset();
}

void Tracer::launch_undone() {
  steps_.resize(steps_before_launch_);
  was_cut_short_ = was_cut_short_ && steps_.size() == kMostSteps;
  --launch_;
}

bool Tracer::follows(const Step& step) const {
  return step.block.number == traced_.block && step.subgroup.number == traced_.warp &&
         !was_cut_short_;
}

// A line that is left and entered again, by a loop or by other lanes, is a new step. A header's
// lines count as the line that called them, until its lanes part.
void Tracer::stepped(const Step& step) {
  const Op op = step.instruction().op;
  if (!follows(step) || op == Op::jump || op == Op::exit || op == Op::unset ||
      op == Op::unset_memory)
    return;
  const Program& program = *step.grid.program;
  if (step.instruction().place == 0 && program.places.size() > 1) return;
  const Place* shown = &place_of(program, step.pc);
  const Place* caller = shown;
  while (caller->file != 0 && caller->caller != 0) caller = &program.places[caller->caller];
  if (shown->file == 0 || !calling_lanes_ || (step.lanes - calling_lanes_))
    calling_lanes_ = step.lanes;
  const bool is_folded = shown != caller && caller->line != 0 && step.lanes == calling_lanes_;
  const Place& place = is_folded ? *caller : *shown;
  const bool goes_on = place_ && place_->file == place.file && place_->line == place.line &&
                       step.lanes == lanes_ &&
                       (step.pc > pc_ || is_folded || steps_.back().stores.empty());
  place_ = place;
  lanes_ = step.lanes;
  pc_ = step.pc;
  was_cut_short_ = !goes_on && steps_.size() == kMostSteps;
  if (goes_on || was_cut_short_) return;

  std::string lanes;
  for (u32 lane = 0; lane < step.grid.width; ++lane) lanes += step.lanes.has(lane) ? '#' : '.';
  steps_.push_back({{program.files.at(place.file).name, place.line, source_line(program, place)},
                    launch_,
                    lanes});
}

void Tracer::accessed(const AccessEvent& event) {
  const Step& step = event.step;
  const auto& regions = step.grid.program->regions;
  if (!follows(step) || !event.wrote || steps_.empty() ||
      (event.window < regions.size() && regions[event.window].is_stack))
    return;
  std::vector<std::string> stores;
  event.wrote.for_each([&](u32 lane) {
    stores.push_back(fmt::format("{}={}",
                                 variable_at(step.actor(lane), event.window, event.offset(lane)),
                                 value_stored(event, lane)));
  });
  const bool all_alike =
      stores.size() > 1 && std::ranges::count(stores, stores[0]) == std::ssize(stores);
  steps_.back().stores.push_back(all_alike ? stores[0] + " in each lane" : join(stores, " "));
}

}  // namespace lanewise::sim
