#include "verify/variations/as_written.hpp"

#include "common/check/readback.hpp"
#include "common/lists.hpp"

namespace lanewise {
namespace {

// Nothing, if no kernel is optimised here.
std::optional<Plan> without_optimiser(Plan plan) {
  bool has_changed = false;
  for (Pass& pass : plan.passes) {
    if (!pass.cuda || pass.cuda->code.compiler == Compiler::none) continue;
    std::vector<std::string>& options = pass.cuda->code.options;
    if (std::ranges::count(options, "-G") + std::ranges::count(options, "--device-debug") > 0)
      continue;
    options.emplace_back("-G");
    has_changed = true;
  }
  return has_changed ? std::optional(std::move(plan)) : std::nullopt;
}

bool may_be_made_up(const Finding& finding) {
  return finding.kind == FindingKind::race && !finding.is_of_compiled_code;
}

bool shares_a_line(const Finding& a, const Finding& b) {
  return a.kind == b.kind && std::ranges::any_of(a.locations, [&](const Location& one) {
           return std::ranges::any_of(b.locations, [&](const Location& other) {
             return one.file == other.file && one.line == other.line;
           });
         });
}

bool shares_a_buffer(const Finding& a, const Finding& b) {
  return a.kind == b.kind && a.buffer == b.buffer;
}

// Says which of the optimised code's findings the source has too, and takes those out of `source`.
// The two need not put a fault at the same lines, so the closest matches are made first.
std::vector<bool> pair_off(std::span<const Finding> optimised, std::vector<Finding>& source) {
  std::vector<bool> is_paired(optimised.size());
  for (const auto is_alike : {is_same_fault, shares_a_line, shares_a_buffer}) {
    for (std::size_t i = 0; i < optimised.size(); ++i) {
      const auto twin = std::ranges::find_if(
          source, [&](const Finding& other) { return is_alike(optimised[i], other); });
      if (is_paired[i] || twin == source.end()) continue;
      is_paired[i] = true;
      source.erase(twin);
    }
  }
  return is_paired;
}

struct SourceRun {
  std::vector<Finding> findings;
  std::vector<Note> notes;
  std::optional<std::string> stop;  // why it did not reach its end
  u64 blocks_run = 0;
  u64 work = 0;
  LineCoverage lines;
};

// The source's parts of lines, which have also run where the optimised code says so.
LineCoverage also_run_in(LineCoverage source, const LineCoverage& optimised) {
  for (FileCoverage& file : source) {
    const auto twin = std::ranges::find(optimised, file.file, &FileCoverage::file);
    if (twin == optimised.end()) continue;
    for (auto& [part, ran] : file.parts) ran |= twin->parts.contains(part) && twin->parts.at(part);
  }
  return source;
}

class TwiceCompiled final : public Workload {
 public:
  TwiceCompiled(std::unique_ptr<Workload> optimised, Plan source, SimulatorMaker simulator,
                const SimulatorOptions& options, u64 budget)
      : optimised_(std::move(optimised)),
        source_(std::move(source)),
        simulator_(std::move(simulator)),
        options_(options),
        budget_(budget) {
    options_.counts_lines = options_.counts_written = options_.holds_limits = false;
    options_.records_comparisons = options_.records_trail = false;
  }

  Memory& memory(std::size_t buffer) override { return optimised_->memory(buffer); }
  void checkpoint() override { optimised_->checkpoint(); }
  std::vector<double> time(std::size_t samples, Workload* prelude,
                           std::span<const std::size_t> splits) override {
    return optimised_->time(samples, prelude, splits);
  }
  [[nodiscard]] std::vector<KernelStats> stats() const override { return optimised_->stats(); }
  [[nodiscard]] std::vector<Note> notes() const override { return notes_; }
  [[nodiscard]] const Insight* insight() const override { return &insight_; }

  std::vector<Finding> run() override {
    std::vector<Finding> findings = optimised_->run();
    ++runs_;
    const u64 as_written = insight_.blocks_run_as_written;
    insight_ = *optimised_->insight();
    insight_.blocks_run_as_written = as_written;
    for (const Note& note : optimised_->notes()) add_once(notes_, note);

    if (std::ranges::any_of(findings, may_be_made_up)) {
      merge(run_same_blocks(), findings);
    } else if (runs_ == 1 && budget_ > 0) {
      merge(run_some_blocks(), findings);
    }
    insight_.work += source_work_;
    if (!source_lines_.empty()) insight_.lines = source_lines_;
    if (const Note* stop = early_stop(); stop != nullptr && findings.empty())
      throw Unsupported("{}", stop->text);
    return findings;
  }

 private:
  [[nodiscard]] const Note* early_stop() const {
    const auto stop = std::ranges::find(notes_, NoteKind::stopped_early, &Note::kind);
    return stop == notes_.end() ? nullptr : &*stop;
  }

  // As many times as the optimised code has run, since each run has another schedule.
  [[nodiscard]] SourceRun run_source(const SimulatorOptions& options) const {
    SourceRun made;
    const auto backend = simulator_(options);
    const auto workload = backend->prepare(source_);
    for (std::size_t run = 0; run < runs_; ++run) {
      for (std::size_t b = 0; b < source_.buffers.size(); ++b)
        load_buffer(workload->memory(b), source_.buffers[b], poison(b, run));
      made.findings = workload->run();
    }
    made.notes = workload->notes();
    made.blocks_run = workload->insight()->blocks_run;
    made.work = workload->insight()->work;
    made.lines = workload->insight()->lines;
    const auto stop = std::ranges::find(made.notes, NoteKind::stopped_early, &Note::kind);
    if (stop != made.notes.end()) made.stop = stop->text;
    return made;
  }

  [[nodiscard]] SourceRun run_same_blocks() const {
    constexpr u64 kSlowdown = 8;
    SimulatorOptions options = options_;
    options.budget *= kSlowdown;
    if (insight_.is_sample()) options.most_blocks = insight_.blocks_run;
    try {
      return run_source(options);
    } catch (const Error& cause) {
      return {.stop = cause.what()};
    }
  }

  [[nodiscard]] SourceRun run_some_blocks() const {
    SimulatorOptions options = options_;
    options.samples_blocks = true;
    try {
      try {
        options.budget = budget_;
        return run_source(options);
      } catch (const OverBudget&) {  // Even one block is past it.
        options.budget = options_.budget;
        options.most_blocks = 1;
        return run_source(options);
      }
    } catch (const Error& cause) {
      return {.stop = cause.what(), .work = options.budget};
    }
  }

  // A race stands unless the source has got as far as the optimised code, and does not have it.
  void merge(SourceRun source, std::vector<Finding>& findings) {
    const bool got_as_far =
        early_stop() != nullptr || (!source.stop && source.blocks_run >= insight_.blocks_run);
    const std::vector<Finding> optimised = std::exchange(findings, {});
    const std::vector<bool> is_paired = pair_off(optimised, source.findings);
    for (std::size_t i = 0; i < optimised.size(); ++i) {
      if (is_paired[i] || !got_as_far || !may_be_made_up(optimised[i]))
        findings.push_back(optimised[i]);
    }
    std::ranges::move(source.findings, std::back_inserter(findings));

    for (const Note& note : source.notes) {
      if (is_idiom(note) && std::ranges::count(notes_, note.kind, &Note::kind) == 0)
        notes_.push_back(note);
    }
    insight_.blocks_run_as_written = source.blocks_run;
    source_work_ += source.work;
    // The optimiser runs both sides of a short branch, so it is asked only where it ran more
    // blocks.
    merge_lines(source_lines_, source.blocks_run >= insight_.blocks_run
                                   ? source.lines
                                   : also_run_in(source.lines, insight_.lines));
    if (source.stop && findings.empty())
      add_once(notes_, remark("only the optimised kernel was judged; with -G, " + *source.stop));
  }

  std::unique_ptr<Workload> optimised_;
  Plan source_;
  SimulatorMaker simulator_;
  SimulatorOptions options_;
  u64 budget_;
  std::size_t runs_ = 0;
  u64 source_work_ = 0;
  LineCoverage source_lines_;
  Insight insight_;
  std::vector<Note> notes_;
};

class TwiceCompiling final : public Backend {
 public:
  TwiceCompiling(SimulatorMaker simulator, const SimulatorOptions& options, u64 budget)
      : simulator_(std::move(simulator)),
        options_(options),
        budget_(budget),
        optimised_(simulator_(options)) {}

  [[nodiscard]] const Device& device() const override { return optimised_->device(); }

  std::unique_ptr<Workload> prepare(const Plan& plan) override {
    std::unique_ptr<Workload> workload = optimised_->prepare(plan);
    std::optional<Plan> source = without_optimiser(plan);
    if (!source) return workload;
    return std::make_unique<TwiceCompiled>(std::move(workload), *std::move(source), simulator_,
                                           options_, budget_);
  }

 private:
  SimulatorMaker simulator_;
  SimulatorOptions options_;
  u64 budget_;
  std::unique_ptr<Backend> optimised_;
};

}  // namespace

SimulatorMaker also_as_written(SimulatorMaker simulator, u64 budget) {
  return [make = std::move(simulator), budget](const SimulatorOptions& options) {
    return std::make_unique<TwiceCompiling>(make, options, budget);
  };
}

}  // namespace lanewise
