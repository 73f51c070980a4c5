#include "simulator/views/tracer.hpp"

#include <algorithm>
#include <utility>

#include "common/text.hpp"
#include "simulator/detectors/wording.hpp"

namespace lanewise::sim {
namespace {

constexpr std::size_t kMostValuesOfAStep = 16;

// "y[0]=1 y[1]=4", or "sum=3 in each lane"
std::string stores_of(const TracedValue& value) {
  std::vector<std::string> stores;
  for (std::size_t lane = 0; lane < value.lanes.size(); ++lane) {
    if (!value.lanes[lane].empty()) stores.push_back(value.places[lane] + '=' + value.lanes[lane]);
  }
  const bool all_alike =
      stores.size() > 1 && std::ranges::count(stores, stores[0]) == std::ssize(stores);
  return all_alike ? stores[0] + " in each lane" : join(stores, " ");
}

}  // namespace

// A loop's code lies together, and ends with a jump back.
void Tracer::launch_started(const Grid& grid) {
  earlier_ = steps();
  steps_.clear();
  ++launch_;
  grid_ = &grid;
  values_ = TracedValues(*grid.program);
  place_.reset();
  loops_.clear();
  loop_ends_.clear();
  for (u32 pc = 0; pc < grid.program->code.size(); ++pc) {
    const Instruction& at = grid.program->code[pc];
    if ((at.op == Op::jump || at.op == Op::branch) && at.target <= pc) loop_ends_[at.target] = pc;
    if (at.op == Op::branch && at.other <= pc) loop_ends_[at.other] = pc;
  }
}

void Tracer::launch_undone() {
  was_cut_short_ = was_cut_short_ && steps_.empty();
  steps_.clear();
  --launch_;
}

void Tracer::block_ended(const Block& block, bool /*has_stopped*/) {
  if (block.number == traced_.block && !was_cut_short_) end_step(block);
}

bool Tracer::follows(const Step& step) const {
  return step.block.number == traced_.block && step.subgroup.number == traced_.warp &&
         !was_cut_short_;
}

void Tracer::count_rounds(u32 pc) {
  while (!loops_.empty() && (pc < loops_.back().first || pc > loops_.back().last))
    loops_.pop_back();
  const auto loop = loop_ends_.find(pc);
  if (loop == loop_ends_.end()) return;
  if (!loops_.empty() && loops_.back().first == pc) {
    ++loops_.back().round;
    has_looped_ = true;
  } else {
    loops_.push_back({pc, loop->second});
  }
}

// A line that is left and entered again, by a loop or by other lanes, is a new step. A header's
// lines count as the line that called them, until its lanes part.
void Tracer::stepped(const Step& step) {
  if (!follows(step)) return;
  count_rounds(step.pc);
  std::optional<TracedValue> changed = values_.stepped(step);
  const Op op = step.instruction().op;
  const Program& program = *step.grid.program;
  if (op == Op::jump || op == Op::exit || op == Op::unset || op == Op::unset_memory ||
      (step.instruction().place == 0 && program.places.size() > 1))
    return;
  const Place* shown = &place_of(program, step.pc);
  const Place* caller = &caller_outside_headers(program, *shown);
  if (shown->file == 0 || !calling_lanes_ || (step.lanes - calling_lanes_))
    calling_lanes_ = step.lanes;
  is_in_header_ = shown != caller && caller->line != 0 && step.lanes == calling_lanes_;
  const Place& place = is_in_header_ ? *caller : *shown;
  const bool starts_round = std::exchange(has_looped_, false) && !is_in_header_;
  if (!place_ || place_->file != place.file || place_->line != place.line || step.lanes != lanes_ ||
      starts_round)
    start_step(step, place);
  if (changed && !is_in_header_ && !was_cut_short_) add_value(*std::move(changed));
}

void Tracer::start_step(const Step& step, const Place& place) {
  end_step(step.block);
  place_ = place;
  lanes_ = step.lanes;
  const auto room = [&] { return kMostSteps - std::min(earlier_.size(), kMostSteps); };
  if (steps_.size() >= 2 * room()) {
    fold_loops(steps_, kept_rounds_);
    while (steps_.size() > room() && kept_rounds_ > 1) fold_loops(steps_, kept_rounds_ /= 2);
    was_cut_short_ = steps_.size() >= room();
    if (was_cut_short_) return steps_.resize(room());
  }

  const Program& program = *step.grid.program;
  const SourceFile& file = program.files.at(place.file);
  texts_.try_emplace(file.name, file.text);
  TraceStep& added =
      steps_.emplace_back(TraceStep{{file.name, place.line, source_line(program, place)}, launch_});
  for (u32 lane = 0; lane < step.grid.width; ++lane)
    added.lanes += step.lanes.has(lane) ? '#' : '.';
  for (const Loop& loop : loops_) added.rounds.push_back(loop.round);
}

// After a barrier, this has what the other warps wrote meanwhile.
void Tracer::end_step(const Block& block) {
  if (!steps_.empty()) steps_.back().shared = values_.shared_memory(*grid_, block);
}

// A variable that one line sets twice has its last value.
void Tracer::add_value(TracedValue value) {
  std::vector<TracedValue>& values = steps_.back().values;
  std::erase_if(values, [&](const TracedValue& earlier) {
    return earlier.name == value.name && earlier.places.empty() && value.places.empty();
  });
  if (values.size() < kMostValuesOfAStep) values.push_back(std::move(value));
}

void Tracer::accessed(const AccessEvent& event) {
  const Step& step = event.step;
  if (step.block.number == traced_.block) values_.learn_type(event);
  const auto& regions = step.grid.program->regions;
  const Space space = event.memory.space;
  const bool is_shown = event.wrote || (event.how.op == Op::load &&
                                        (space == Space::buffer || space == Space::shared));
  if (!follows(step) || !is_shown || steps_.empty() ||
      (event.window < regions.size() && regions[event.window].is_stack))
    return;
  TracedValue value = values_.moved_by(event);
  std::vector<std::string>& stores = steps_.back().stores;
  if (event.wrote && stores.size() < kMostValuesOfAStep) stores.push_back(stores_of(value));
  add_value(std::move(value));
}

std::vector<TraceStep> Tracer::steps() const {
  std::vector<TraceStep> latest = steps_;
  fold_loops(latest, kept_rounds_);
  std::vector<TraceStep> all = earlier_;
  std::ranges::move(latest, std::back_inserter(all));
  return all;
}

std::vector<TracedFile> Tracer::files() const {
  std::vector<TracedFile> all;
  all.reserve(texts_.size());
  for (const auto& [name, text] : texts_) all.push_back({name, text});
  return all;
}

}  // namespace lanewise::sim
