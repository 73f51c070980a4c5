#include "verify/simulator/workload.hpp"

#include "common/data/random.hpp"
#include "common/data/record.hpp"
#include "common/error.hpp"
#include "common/io/host_memory.hpp"
#include "simulator/detectors/stale_reads.hpp"
#include "simulator/views/comparisons.hpp"
#include "simulator/views/counter.hpp"
#include "simulator/views/tracer.hpp"
#include "simulator/views/trail.hpp"

namespace lanewise::sim {
namespace {

constexpr std::size_t kMostPrintedLines = 1000;

double least_work_of(Dim3 grid, Dim3 block) {
  constexpr double kOfAThread = 16;
  return kOfAThread * static_cast<double>(grid.volume()) * static_cast<double>(block.volume());
}

// Whether a byte is a record's padding, or lies in a field that is not compared.
bool is_ignored(const Buffer& buffer, std::size_t byte) {
  if (buffer.type.record == nullptr) return false;
  const std::vector<Field>& fields = buffer.type.record->fields;
  const std::size_t offset = byte % buffer.type.size;
  const auto field = std::ranges::find_if(
      fields, [&](const Field& each) { return offset >= each.offset && offset < each.end(); });
  return field == fields.end() || buffer.rule.of_field(field - fields.begin()).is_ignored();
}

// With `or_stored`, an undefined value counts too if a thread stored it.
void add_defined_parts(const Storage& storage, u64 at, u64 end, bool or_stored,
                       std::vector<ByteRange>& parts) {
  const auto is_left_out = [&](u64 byte) {
    return storage.undefined()[byte] != std::byte{0} &&
           !(or_stored && storage.stored_at(byte) != nullptr);
  };
  while (at < end) {
    u64 stop = storage.next_undefined(at, end);
    while (stop < end && !is_left_out(stop)) ++stop;
    if (stop > at && (parts.empty() || parts.back().end < at)) parts.push_back({at, at});
    if (stop > at) parts.back().end = std::max(parts.back().end, stop);
    for (at = stop; at < end && is_left_out(at);) ++at;
  }
}

// Those that have a byte in the `parts`, which are in order.
u64 count_elements(std::span<const ByteRange> parts, u64 element_size) {
  u64 count = 0;
  u64 next = 0;
  for (const auto& [begin, end] : parts) {
    const u64 first = std::max(next, begin / element_size);
    next = ceil_div(end, element_size);
    count += next - first;
  }
  return count;
}

// Otherwise its bytes are defined exactly where it has been written.
bool is_prefilled_output(const Buffer& buffer) {
  return buffer.role == Role::output && buffer.has_contents();
}

}  // namespace

SimulatedWorkload::SimulatedWorkload(Api api, const Device& device, const SimulatorOptions& options,
                                     const Plan& plan)
    : api_(api),
      session_(options),
      placed_{plan.buffers},
      launcher_(api == Api::cuda ? make_kernel_launcher(session_) : make_shader_launcher(session_)),
      schedule_(options.variation.schedule),
      limits_(options.holds_limits ? plan.limits : Costs{}) {
  if (plan.shuffles_blocks && schedule_ == Schedule::forward) shuffle_ = options.variation.seed;
  for (const Pass& pass : plan.passes) {
    if (pass[api]) require_within_limits(*pass[api], device);
  }
  weigh(api, plan);
  for (const Buffer& buffer : plan.buffers) {
    const Address address = session_.memory().allocate({buffer.name, buffer.bytes(), buffer.type});
    placed_.ranges.push_back({address, buffer.bytes()});
    memories_.emplace_back(*session_.memory().window_on({address, 0}).storage);
  }
  for (const Pass& pass : plan.passes) {
    if (pass[api]) add_stage(*pass[api]);
  }
}

void SimulatedWorkload::weigh(Api api, const Plan& plan) {
  constexpr u64 kWithShadows = 6;  // of a buffer that is written
  double work = 0;
  for (const Pass& pass : plan.passes) {
    if (pass[api]) work += least_work_of(pass[api]->grid, pass[api]->block);
  }
  const auto budget = static_cast<double>(options().budget);
  if (work > budget && !options().samples_blocks) throw OverBudget(4 * work / budget);
  u64 bytes = 0;
  for (const Buffer& buffer : plan.buffers)
    bytes += buffer.bytes() * (buffer.role == Role::input ? 2 : kWithShadows);
  try {
    require_host_memory(bytes);
  } catch (const EnvironmentError&) {
    if (!options().samples_blocks) throw OverBudget(8);
    lacks_memory_ = true;
  }
}

void SimulatedWorkload::add_stage(const Launch& launch) {
  Stage& stage = stages_.emplace_back(Stage{{.grid = launch.grid,
                                             .block = launch.block,
                                             .shared_bytes = launch.shared_bytes,
                                             .robust_buffers = options().robust_buffers,
                                             .most_printed = 64 * kMostPrintedLines}});
  launcher_->prepare(launch, placed_, stage);
  const Program& program = *stage.request.kernel->program;
  insight_.has_float_choices |= program.has_float_choices;
  insight_.uses_subgroups |= program.uses_subgroups;
  insight_.uses_subgroups_in_switch |= program.uses_subgroups_in_switch;
  insight_.uses_matrices |= program.uses_matrices;
  stage.request.follows_wraps = std::ranges::any_of(
      stage.reached, [&](std::size_t b) { return placed_.ranges[b].size > u64{1} << 32; });
  stage.request.records_stores =
      options().counts_written && std::ranges::any_of(stage.reached, [&](std::size_t b) {
        return is_prefilled_output(placed_.buffers[b]);
      });
  if (std::ranges::count(lines_run_, &program, &decltype(lines_run_)::value_type::first) > 0)
    return;
  lines_run_.emplace_back(&program, LinesRun());
  insight_.load_sites = std::max(insight_.load_sites, count_load_sites(program));
}

std::vector<Finding> SimulatedWorkload::run() {
  if (std::exchange(has_run_, true)) {
    schedule_ = schedule_ == Schedule::forward ? Schedule::roughly_forward : Schedule::forward;
    if (shuffle_) shuffle_ = RandomStream(*shuffle_, "next run")[0].bits;
    run_stages({});
  } else {
    record_run();
  }
  std::vector<Finding> findings = session_.findings().all();
  std::ranges::copy(excesses_, std::back_inserter(findings));
  return findings;
}

void SimulatedWorkload::record_run() {
  LineCounter counter;
  CostCounter cost(limits_);
  Tracer tracer(options().traced.value_or(TracedWarp{}));
  const bool counts_cost = options().counts_lines || !limits_.empty();
  std::vector<Observer*> views;
  if (options().counts_lines) views.push_back(&counter);
  if (counts_cost) views.push_back(&cost);
  if (options().traced) views.push_back(&tracer);
  const auto observations = std::make_shared<Observations>();
  ComparisonRecorder comparisons;
  TrailRecorder trail(*observations);
  if (options().records_comparisons) views.push_back(&comparisons);
  if (options().records_trail) views.push_back(&trail);
  Progress progress = run_stages(views);
  observations->comparisons = comparisons.all();
  insight_.observations = observations;
  if (options().counts_written) count_written(progress);
  if (progress.calls_not_printed > 0) {
    progress.printed.push_back(fmt::format("and {} more; the limit is {} lines",
                                           progress.calls_not_printed, kMostPrintedLines));
  }
  insight_.recording = {std::move(progress.printed), counter.lines(), tracer.steps(),
                        tracer.files(), counts_cost ? cost.most() : Costs{}};
  excesses_ = cost.excesses();
  if (!limits_.empty() && excesses_.empty() && insight_.has_stored)
    notes_.push_back(remark(cost.within_limits()));
  if (tracer.was_cut_short())
    notes_.push_back(remark(fmt::format("the trace stops after {} steps", Tracer::kMostSteps)));
}

// Where blocks may be sampled, the launches that are still to come keep a part of the budget.
LaunchRequest SimulatedWorkload::request_for(const Stage& stage, const Progress& progress) const {
  const u64 budget = options().budget;
  LaunchRequest request = stage.request;
  request.schedule = schedule_;
  request.shuffle = shuffle_;
  request.budget = budget - std::min(progress.work, budget - 1);
  if (!options().samples_blocks && !options().most_blocks) return request;

  if (progress.work / 2 > budget) throw OverBudget(2);
  request.budget = std::max(request.budget, budget / 4);
  request.sampling = {.budget = budget / 8 / stages_.size(),
                      .most_blocks = options().most_blocks,
                      .is_needed = lacks_memory_ || least_work_of(request.grid, request.block) >
                                                        static_cast<double>(request.budget),
                      .follows_a_sample = progress.is_partial,
                      .first_block = options().traced.value_or(TracedWarp{}).block};
  if (options().starts_with_last_block) request.sampling->first_block = request.grid.volume() - 1;
  for (const std::size_t b : stage.reached) {
    if (placed_.buffers[b].role != Role::input)
      request.sampling->writable.push_back(placed_.ranges[b].address);
  }
  std::ranges::copy(stage.variables, std::back_inserter(request.sampling->writable));
  return request;
}

SimulatedWorkload::Progress SimulatedWorkload::run_stages(std::vector<Observer*> views) {
  TouchLimit touched(options().most_bytes_touched.value_or(0));
  if (options().most_bytes_touched) views.push_back(&touched);
  session_.forget_findings();
  launcher_->reset();
  insight_.blocks = insight_.blocks_run = 0;
  insight_.has_stored = false;
  Progress progress;
  try {
    const bool has_finished = std::ranges::all_of(stages_, [&](const Stage& stage) {
      for (const auto& [to, from] : stage.copies) session_.memory().copy(to, from);
      LaunchRequest request = request_for(stage, progress);
      request.observers = views;
      LaunchResult result = session_.launch(request);
      take_result(stage, result, progress);
      if (result.cause) std::rethrow_exception(result.cause);
      return result.ending == Ending::finished;
    });
    if (has_finished) check_outputs(progress.is_partial);
  } catch (const Unsupported& cause) {
    if (session_.findings().all().empty()) throw;
    notes_.push_back({NoteKind::stopped_early,
                      fmt::format("the simulation stopped early, as {}", cause.what())});
  }
  // A later run would tell the same idioms again, of other threads.
  const std::vector<Note> told = notes_;
  for (const Note& note : session_.findings().notes()) {
    if (std::ranges::count(told, note.kind, &Note::kind) == 0) notes_.push_back(note);
  }
  std::ranges::sort(progress.written, {}, &Range::address);
  find_known(progress);
  if (options().covers_lines) cover_lines();
  insight_.work += progress.work + touched.bytes();
  return progress;
}

void SimulatedWorkload::take_result(const Stage& stage, LaunchResult& result, Progress& progress) {
  const LaunchRequest& request = stage.request;
  const u64 blocks = request.grid.volume();
  const bool is_partial = result.ending == Ending::finished &&
                          (result.blocks_run < blocks || result.usage.has_stopped_blocks);
  insight_.is_unsafe |= result.is_unsafe;
  insight_.has_atomics |= result.usage.depends_on_order();
  insight_.has_stored |= result.usage.has_stored;
  insight_.most_iterations = std::max(insight_.most_iterations, result.usage.most_iterations);
  insight_.blocks += blocks;
  insight_.blocks_run += is_partial ? result.blocks_run : blocks;
  progress.work += result.usage.work;
  progress.is_partial |= is_partial;
  std::ranges::copy(result.written, std::back_inserter(progress.written));
  progress.stores |= result.stores;
  std::ranges::move(result.stale_reads, std::back_inserter(insight_.stale_reads));
  for (auto& [program, lines] : lines_run_) {
    if (program == request.kernel->program.get()) lines.add(result.entered);
  }

  // By block and thread, whatever the schedule was.
  std::ranges::stable_sort(result.printed, {},
                           [](const Printed& call) { return std::pair(call.block, call.thread); });
  progress.calls_not_printed += result.calls_not_printed;
  for (Printed& call : result.printed) {
    if (progress.printed.size() == kMostPrintedLines) {
      ++progress.calls_not_printed;
      continue;
    }
    if (call.text.ends_with('\n')) call.text.pop_back();
    progress.printed.push_back(fmt::format("block {}, thread {}: {}",
                                           coordinates(request.grid, call.block),
                                           coordinates(request.block, call.thread), call.text));
  }
}

void SimulatedWorkload::check_outputs(bool is_partial) {
  for (std::size_t b = 0; b < placed_.buffers.size(); ++b) {
    const Buffer& buffer = placed_.buffers[b];
    if (buffer.role != Role::output) continue;
    u64 count = buffer.count;
    if (!buffer.valid.empty()) {
      const std::size_t counter = index_of(placed_.buffers, buffer.valid);
      const ElementType type = placed_.buffers[counter].type;
      Storage& held = memories_[counter].storage();
      count = std::min(count, Element::at(type, held.bytes(0, type.size), 0).bits);
      if (is_partial && held.next_undefined(0, type.size) < type.size) continue;
    }
    Storage& storage = memories_[b].storage();
    storage.find_defined();
    if (storage.defined_below() >= count * buffer.type.size) continue;
    insight_.has_unwritten_output |= !is_partial;
    const auto describe = [&](u64 offset, Finding& finding) {
      finding.buffer = buffer.name;
      finding.index = offset / buffer.type.size;
      return "reaches the output " + buffer.name_of(*finding.index);
    };
    const auto matters = [&](u64 offset, const Origin& /*origin*/) {
      return !is_ignored(buffer, offset);
    };
    session_.check_output({placed_.ranges[b].address, count * buffer.type.size},
                          {describe, matters, buffer.type.size});
  }
}

// Of the pages that were written.
std::vector<ByteRange> SimulatedWorkload::defined_parts(std::size_t buffer, bool or_stored,
                                                        const Progress& progress) const {
  const Range whole = placed_.ranges[buffer];
  std::vector<ByteRange> parts;
  for (const Range& page : progress.written) {
    const u64 offset = page.address - whole.address;
    if (offset < whole.size)
      add_defined_parts(memories_[buffer].storage(), offset, offset + page.size, or_stored, parts);
  }
  return parts;
}

void SimulatedWorkload::find_known(const Progress& progress) {
  insight_.known.assign(placed_.buffers.size(), {});
  for (std::size_t b = 0; b < placed_.buffers.size(); ++b) {
    if (progress.is_partial || placed_.buffers[b].generate)
      insight_.known[b] = defined_parts(b, false, progress);
  }
}

void SimulatedWorkload::count_written(const Progress& progress) {
  const std::vector<ByteSet::Interval> stores = progress.stores.intervals();
  for (std::size_t b = 0; b < placed_.buffers.size(); ++b) {
    const Buffer& buffer = placed_.buffers[b];
    if (buffer.role != Role::output) continue;
    const Range whole = placed_.ranges[b];
    std::vector<ByteRange> parts;
    if (!is_prefilled_output(buffer)) parts = defined_parts(b, !progress.is_partial, progress);
    for (const auto& [begin, end] : stores) {
      if (is_prefilled_output(buffer) && begin - whole.address < whole.size)
        parts.push_back({begin - whole.address, end - whole.address});
    }
    insight_.written.push_back(
        {buffer.name, api_, buffer.count, count_elements(parts, buffer.type.size)});
  }
}

void SimulatedWorkload::cover_lines() {
  for (const auto& [program, lines] : lines_run_) merge_lines(insight_.lines, lines.of(*program));
}

std::vector<double> SimulatedWorkload::time(std::size_t /*samples*/, Workload* /*prelude*/,
                                            std::span<const std::size_t> /*splits*/) {
  throw Unsupported("the simulator gives no times");
}

std::vector<KernelStats> SimulatedWorkload::stats() const {
  std::vector<KernelStats> all;
  all.reserve(stages_.size());
  for (const Stage& stage : stages_) all.push_back(stage.stats);
  return all;
}

}  // namespace lanewise::sim
