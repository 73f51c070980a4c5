#include "simulator/session/core.hpp"

namespace lanewise::sim {

Core::Core(const Setting& setting, SideBySide* side_by_side, std::vector<Observer*> further)
    : findings_(setting.options.idioms_are_findings),
      screen_(*setting.request.kernel, setting.request.kernel->suspects),
      printer_(setting.request.most_printed) {
  const LaunchRequest& request = setting.request;
  const bool are_apart = setting.mode != Mode::in_full;
  if (side_by_side != nullptr || (are_apart && request.is_watched))
    independence_.emplace(side_by_side != nullptr);

  std::vector<Observer*> observers = std::move(further);
  observers.insert(observers.end(), {this, &progress_, &printer_});
  if (request.is_watched) {
    races_.emplace(*request.kernel, setting.grid, findings_, setting.blocks, are_apart);
    observers.insert(observers.end(), {&*races_, &undefined_, &bounds_, &barriers_, &rules_});
  }
  if (request.records_footprint) observers.push_back(&footprint_.emplace(setting.grid));
  if (request.records_stores) observers.push_back(&stores_.emplace());
  if (request.follows_wraps) observers.push_back(&wraps_.emplace(findings_));
  Conditions conditions = setting.conditions;
  if (races_ && may_read_stale(*request.kernel->program, setting.options.variation)) {
    observers.push_back(&stale_reads_.emplace(setting.grid, *races_, setting.options));
    conditions.weak_memory = &*stale_reads_;
  }
  conditions.side_by_side = side_by_side;
  machine_.emplace(*request.kernel, setting.grid, conditions, std::move(observers));
}

void Core::accessed(const AccessEvent& event) {
  constexpr u64 kChecksAfterALoss = 1 << 16;
  const bool is_shared = event.memory.space == Space::shared;
  if (is_shared && !races_) return;
  const u64 interval = is_shared ? races_->first_open_in_shared_memory(event.step.block) : 0;
  if (const std::optional<AccessKind> kind = screen_.admit(event, interval)) {
    if (independence_ && !is_shared) independence_->add(event, *kind);
    if (races_) races_->check(event);
    if (!new_suspects().empty() && ++checks_since_loss_ > kChecksAfterALoss) throw ScreenHasLost();
  }
  if (event.how.access->is_atomic && races_) races_->follow_atomic(event);
}

// A second seat is taken only while the first block waits for another.
void Core::block_started(const Block& block) {
  if (independence_ && block.seat > 0) throw BlocksShareMemory();
}

void Core::block_ended(const Block& /*block*/, bool /*has_stopped*/) {
  if (!new_suspects().empty()) throw ScreenHasLost();
  if (independence_) independence_->end_block();
}

void Core::strayed(const StrayEvent& event) {
  is_unsafe_ = true;
  is_misaligned_ = is_misaligned_ || event.is_misaligned;
  has_strayed_ = has_strayed_ || event.is_misaligned || event.window == kNone ||
                 event.step.block.window(event.window).storage == nullptr;
}

void Core::used_undefined(const Step& /*step*/, u32 /*lane*/, Use use, const Origin& /*origin*/) {
  is_unsafe_ = is_unsafe_ || use != Use::branch;
}

void Core::hold_against_each_other(std::span<Core* const> cores) {
  std::vector<Independence*> all;
  for (Core* const core : cores) {
    for (const Core* const other : cores) {
      if (other != core && !core->screen_.hold_against(other->screen_)) throw BlocksShareMemory();
    }
    all.push_back(&core->independence_.value());
  }
  Independence::hold_against_each_other(all);
}

Findings Core::conclude(std::span<Core* const> cores, LaunchResult& result) {
  Core& first = *cores.front();
  for (Core* const core : cores) {
    if (core->races_) core->races_->finish();
    result.usage += core->machine_->usage();
    result.blocks_run += core->machine_->blocks_started();
    const std::vector<u8>& entered = core->machine_->entered();
    result.entered.resize(entered.size());
    std::ranges::transform(entered, result.entered, result.entered.begin(), std::bit_or<u8>());
    if (core->stores_) result.stores |= core->stores_->addresses();
    if (core != &first && first.footprint_) first.footprint_->merge(*core->footprint_);
  }
  // Of several cores, none has found or printed anything.
  if (first.footprint_) result.footprint = first.footprint_->take();
  if (first.stale_reads_) result.stale_reads = first.stale_reads_->all();
  result.printed = first.printer_.take();
  result.calls_not_printed = first.printer_.left_out();
  result.is_unsafe = first.is_unsafe_;
  result.has_strayed = first.has_strayed_;
  result.is_misaligned = first.is_misaligned_;
  return std::move(first.findings_);
}

}  // namespace lanewise::sim
