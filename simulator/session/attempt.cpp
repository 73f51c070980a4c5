#include "simulator/session/attempt.hpp"

#include "common/data/parallel.hpp"
#include "common/error.hpp"
#include "simulator/memory/heap.hpp"

namespace lanewise::sim {
namespace {

// Hands out runs of blocks, and takes them back in any order. Their deferred atomics are done in
// the order of the blocks, so that sums of floats come out as on one core.
class Chunks {
 public:
  Chunks(u64 blocks, std::size_t cores, u64 budget)
      : blocks_(blocks), size_(std::clamp<u64>(blocks / cores / 32, 1, 256)), budget_(budget) {}

  std::atomic<bool> is_abandoned = false;

  // The position of its first block, and how many it has: none, once there are no more.
  std::pair<u64, u64> take() {
    const u64 first = std::min(next_.fetch_add(size_), blocks_);
    return {first, is_abandoned ? 0 : std::min(size_, blocks_ - first)};
  }

  void give_back(u64 first, const Usage& usage, std::vector<DeferredUpdate> updates) {
    const std::scoped_lock lock(mutex_);
    usage_ += usage;
    if (!surely_fits(usage_, blocks_, budget_)) throw NeedsOrder();
    waiting_.emplace(first, std::move(updates));
    for (; waiting_.contains(applied_); applied_ += size_)
      apply_updates(waiting_.extract(applied_).mapped());
  }

 private:
  u64 blocks_;
  u64 size_;
  u64 budget_;
  std::atomic<u64> next_ = 0;

  std::mutex mutex_;
  Usage usage_;
  u64 applied_ = 0;
  std::map<u64, std::vector<DeferredUpdate>> waiting_;
};

}  // namespace

std::size_t cores_for(const LaunchRequest& request) {
  constexpr double kWorthACore = 1 << 18;  // lanes' instructions
  constexpr u64 kMostCores = 32;  // Each keeps its own marks of the memory that it touched.
  const double work = static_cast<double>(request.grid.volume()) *
                      static_cast<double>(request.block.volume()) *
                      static_cast<double>(request.kernel->program->code.size()) *
                      (request.kernel->has_loops ? 32 : 1);
  const u64 wanted =
      request.most_cores != 0
          ? request.most_cores
          : std::min<u64>(core_count(), static_cast<u64>(std::min(work / kWorthACore, 1e9)));
  return std::max<u64>(std::min({wanted, kMostCores, request.grid.volume()}), 1);
}

Attempt::Attempt(const LaunchRequest& request, const Grid& grid, const SimulatorOptions& options,
                 Mode mode, std::span<const u64> sample)
    : request_(request),
      sample_(sample),
      setting_{request,
               grid,
               options,
               mode,
               sample.empty() ? grid.blocks.volume() : sample.size(),
               {.journal = journal_,
                .schedule = request.schedule,
                .seed = options.variation.seed,
                .one_block_resident = options.variation.one_block_resident,
                .robust_buffers = request.robust_buffers,
                .budget = request.budget,
                .is_sample = !sample.empty(),
                .reverses_atomics = options.variation.reverses_atomics}},
      order_(grid.blocks.volume(), request.schedule, options.variation.seed, request.shuffle) {}

Ending Attempt::run() {
  if (setting_.mode == Mode::side_by_side) return run_side_by_side();
  std::vector<Observer*> observers = request_.observers;
  if (!sample_.empty() || (request_.sampling && request_.sampling->follows_a_sample))
    observers.push_back(&known_.emplace());
  Core& core =
      *cores_.emplace_back(std::make_unique<Core>(setting_, nullptr, std::move(observers)));
  if (!sample_.empty()) return run_sample(core);
  return core.run(setting_.blocks, [&](u64 position) { return order_[position]; });
}

// The first, the last and the edges may take more than the sample's own budget.
Ending Attempt::run_sample(Core& core) const {
  constexpr std::size_t kTelling = 9;
  for (std::size_t done = 0; done < sample_.size(); ++done) {
    const Usage& usage = core.machine().usage();
    const u64 room = std::max(request_.sampling->budget, done < kTelling ? request_.budget / 2 : 0);
    if (done > 0 && usage.work + usage.most_work_of_a_block > room) break;
    const Ending ending = core.run(1, [&](u64 /*position*/) { return sample_[done]; });
    if (ending != Ending::finished) return ending;
  }
  return Ending::finished;
}

// It stands only if one core would have done the very same, and so it gives up at any finding.
Ending Attempt::run_side_by_side() {
  cores_.resize(cores_for(request_));
  Chunks chunks(setting_.blocks, cores_.size(), request_.budget);
  const auto run_chunks = [&](std::unique_ptr<Core>& core) {
    SideBySide side_by_side{chunks.is_abandoned};
    for (auto chunk = chunks.take(); chunk.second > 0; chunk = chunks.take()) {
      if (!core) core = std::make_unique<Core>(setting_, &side_by_side, std::vector<Observer*>());
      const u64 work_before = core->machine().usage().work;
      const Ending ending =
          core->run(chunk.second, [&](u64 position) { return order_[chunk.first + position]; });
      if (ending != Ending::finished || core->has_found_anything()) throw NeedsOrder();
      Usage usage = core->machine().usage();
      usage.work -= work_before;
      chunks.give_back(chunk.first, usage, std::exchange(side_by_side.updates, {}));
    }
  };
  run_on_all_cores(cores_.size(), [&](std::size_t which) {
    try {
      run_chunks(cores_[which]);
    } catch (...) {
      // Those that only follow the first have nothing to tell.
      if (!chunks.is_abandoned.exchange(true)) throw;
    }
  });
  Core::hold_against_each_other(cores());
  return Ending::finished;
}

std::vector<Core*> Attempt::cores() const {
  std::vector<Core*> all;
  for (const auto& core : cores_) {
    if (core) all.push_back(core.get());
  }
  return all;
}

std::vector<u32> Attempt::new_suspects() const {
  std::vector<u32> all;
  for (const Core* const core : cores())
    std::ranges::copy(core->new_suspects(), std::back_inserter(all));
  return all;
}

Findings Attempt::conclude(LaunchResult& result) {
  if (cores().empty()) return {};
  Findings findings = Core::conclude(cores(), result);
  const AddressSpace& memory = *setting_.grid.memory;
  for (const auto& [number, begin, end] : journal_.written()) {
    if (number != kNone) result.written.push_back({memory[number].address + begin, end - begin});
  }
  std::ranges::sort(result.written, {}, &Range::address);
  if (known_ && (!sample_.empty() || result.usage.has_stopped_blocks))
    known_->forget_the_rest(request_.sampling->writable, memory);
  return findings;
}

void Attempt::undo() {
  journal_.undo();
  setting_.grid.heap->undo();
  if (setting_.mode == Mode::side_by_side || cores_.empty()) return;
  for (Observer* const observer : request_.observers) observer->launch_undone();
}

}  // namespace lanewise::sim
