#include "verify/variations/variations.hpp"

#include "common/data/parallel.hpp"
#include "common/lists.hpp"
#include "verify/variations/choices.hpp"
#include "verify/variations/orderings.hpp"
#include "verify/variations/parting.hpp"
#include "verify/variations/smaller_case.hpp"

namespace lanewise {
namespace {

struct Outcome {
  WidthRun run;
  bool is_unsafe = false;
  std::optional<Gap> gap;

  [[nodiscard]] bool ran() const { return !run.part.widths.empty(); }
};

class VariedRuns {
 public:
  VariedRuns(const OpenDevice& opened, const Case& request, bool is_core)
      : is_core_(is_core), simulation_(Simulation::of(opened, request)) {
    simulation_.sides = {.cuda = false, .vulkan = true};
    simulation_.plans_for_any_device = true;
    simulation_.options.counts_written = false;
    simulation_.options.variation.width = widths_for(request).front();
    simulation_.options.idioms_are_findings = is_core;
  }

  Variations run() && {
    try {
      if (!simulation_.planned().has_work_for(Api::vulkan)) return {};
      made_.others.needs = simulation_.languages->vulkan.inspect(simulation_.planned()).needs;
      first_ = SimulatedRun::within_budget(simulation_);
      if (!first_->run().has_findings(Api::vulkan)) {
        if (auto smaller = first_->small_enough_to_judge()) first_ = std::move(smaller);
      }
    } catch (const Error& cause) {
      made_.others.not_covered.push_back(fmt::format("the simulator: {}", cause.what()));
      made_.others.gaps.push_back(gap_of(cause));
      return std::move(made_);
    }
    keep_first();

    const std::vector<Choice> choices = choices_after(*first_, is_core_);
    std::vector<Outcome> outcomes = try_all(choices);
    Partings partings(*first_);
    for (std::size_t i = 0; i < choices.size(); ++i) {
      const Choice& choice = choices[i];
      if (choice.variation.fills_by_default && (choice.kind == FindingKind::width_dependent ||
                                                choice.kind == FindingKind::lane_dependent))
        partings.locate(choice.variation, outcomes[i].run.part.findings);
      keep(choice, std::move(outcomes[i]));
    }
    keep_orderings(vary_orderings(*first_, Api::vulkan));
    return std::move(made_);
  }

 private:
  void keep_first() {
    const std::string smaller = changed_params(first_->simulation().request, simulation_.request);
    const Insight& shader = *first_->insight(Api::vulkan);
    made_.is_full_size = smaller.empty() && !shader.is_sample();
    made_.has_stored = shader.has_stored;
    if (!smaller.empty())
      made_.others.not_covered.push_back("its own size on the simulator, which ran " + smaller);
    if (shader.is_sample()) {
      made_.others.not_covered.push_back(fmt::format("all but {} of its {} blocks on the simulator",
                                                     shader.blocks_run, shader.blocks));
    }
    made_.others.notes = first_->run().side(Api::vulkan)->workload().notes();

    Outcome first = outcome_of(*first_, "");
    standard_ = first.run.snapshot;
    if (!made_.is_full_size) first.run.snapshot = {};
    keep({}, std::move(first));
  }

  void keep_orderings(Portability found) {
    Portability& others = made_.others;
    std::ranges::move(found.varied, std::back_inserter(others.varied));
    std::ranges::move(found.not_covered, std::back_inserter(others.not_covered));
    for (const Gap& gap : found.gaps) add_once(others.gaps, gap);
    for (const Finding& finding : found.findings) {
      if (!has_fault(others.findings, finding)) others.findings.push_back(finding);
    }
  }

  [[nodiscard]] Outcome outcome_of(const SimulatedRun& run, const std::string& name) const {
    Snapshot standard = standard_;
    if (!name.empty()) standard.name = "by default";
    return {width_run_of(run.plan(), run.run(), run.width(), standard, name),
            run.insight(Api::vulkan)->is_unsafe};
  }

  [[nodiscard]] Outcome try_choice(const Choice& choice) const {
    Outcome outcome;
    Demands needs;
    try {
      Simulation simulation = first_->varied(choice.variation);
      if (choice.name.empty() && required_width(simulation.planned()) == first_->width()) return {};
      if (choice.name.empty() && made_.is_full_size)
        needs = simulation.languages->vulkan.inspect(simulation.planned()).needs;
      outcome = outcome_of(SimulatedRun(std::move(simulation)), choice.name);
    } catch (const Error& cause) {
      outcome.gap = gap_of(cause);
      outcome.run.part.not_covered = {fmt::format("{} lanes{}{}: {}", choice.variation.width,
                                                  choice.name.empty() ? "" : " ", choice.name,
                                                  cause.what())};
    }
    outcome.run.part.needs = std::move(needs);
    return outcome;
  }

  [[nodiscard]] std::vector<Outcome> try_all(std::span<const Choice> choices) const {
    std::vector<Outcome> outcomes(choices.size());
    run_on_all_cores(choices.size(), [&](std::size_t i) { outcomes[i] = try_choice(choices[i]); });
    return outcomes;
  }

  void keep(const Choice& choice, Outcome outcome) {
    Portability& others = made_.others;
    if (!choice.variation.fills_by_default) {
      if (!outcome.ran() || !changes(outcome).empty())
        others.needs.features.insert("computeFullSubgroups");
      return;
    }
    if (outcome.gap && outcome.gap->kind == GapKind::over_budget)
      add_once(others.gaps, *outcome.gap);
    if (choice.name.empty()) {
      if (outcome.is_unsafe) made_.unsafe_widths.insert(outcome.run.part.widths.at(0));
      made_.widths.push_back(std::move(outcome.run));
    } else if (outcome.ran()) {
      add_once(others.varied, choice.name);
      if (choice.kind != FindingKind::precision_dependent || !blame_a_part(choice, outcome))
        blame(choice, outcome);
    } else {
      for (const std::string& gap : outcome.run.part.not_covered) add_once(others.not_covered, gap);
    }
  }

  // The findings that the plain run at the same width does not have. Where that run is wrong
  // already, only a difference from it counts.
  [[nodiscard]] std::vector<Finding> changes(const Outcome& outcome) const {
    std::vector<Finding> findings = outcome.run.part.findings;
    for (const WidthRun& plain : made_.widths) {
      if (plain.part.widths != outcome.run.part.widths) continue;
      const bool was_spoilt = std::ranges::any_of(plain.part.findings, &Finding::was_detected);
      std::erase_if(findings, [&](const Finding& finding) {
        return has_fault(plain.part.findings, finding) || (was_spoilt && !finding.was_detected());
      });
    }
    return findings;
  }

  [[nodiscard]] bool plain_run_has(FindingKind kind, const Outcome& outcome) const {
    return std::ranges::any_of(made_.widths, [&](const WidthRun& plain) {
      return plain.part.widths == outcome.run.part.widths &&
             std::ranges::count(plain.part.findings, kind, &Finding::kind) > 0;
    });
  }

  // A buffer that is declared to depend on the width depends on who shares a subgroup.
  [[nodiscard]] bool shows_the_lanes(const Finding& finding) const {
    return !finding.was_detected() &&
           std::ranges::any_of(first_->plan().buffers, [&](const Buffer& buffer) {
             return buffer.name == finding.buffer && buffer.width_dependent;
           });
  }

  bool blame_a_part(const Choice& floats, const Outcome& outcome) {
    if (changes(outcome).empty()) return false;
    const std::vector<Choice> parts = parts_of(floats);
    const std::vector<Outcome> outcomes = try_all(parts);
    const std::size_t before = made_.others.findings.size();
    for (std::size_t i = 0; i < parts.size(); ++i) blame(parts[i], outcomes[i]);
    return made_.others.findings.size() > before;
  }

  void blame(const Choice& choice, const Outcome& outcome) {
    const auto add = [&](const Finding& finding) {
      if (!has_fault(made_.others.findings, finding)) made_.others.findings.push_back(finding);
    };
    for (Finding finding : changes(outcome)) {
      if (choice.kind == FindingKind::lane_dependent && shows_the_lanes(finding)) continue;
      for (u32 width = 1; outcome.is_unsafe && width <= kMostLanes; width *= 2)
        made_.unsafe_widths.insert(width);
      if (finding.was_detected()) {
        finding.message +=
            fmt::format(" (At {} lanes, {}.)", outcome.run.part.widths[0], choice.name);
        add(finding);
        if (finding.kind == choice.kind || plain_run_has(finding.kind, outcome)) continue;
        finding = {.message = fmt::format("the `{}` finding appears only {}",
                                          to_string(finding.kind), choice.name),
                   .side = Api::vulkan};
      } else if (!finding.message.starts_with(choice.name)) {
        finding.message = fmt::format("{}, {}", choice.name, finding.message);
      }
      finding.kind = choice.kind;
      add(finding);
    }
  }

  bool is_core_;
  Simulation simulation_;
  std::unique_ptr<SimulatedRun> first_;
  Snapshot standard_;
  Variations made_;
};

}  // namespace

Variations simulate_variations(const OpenDevice& opened, const Case& request,
                               const std::string& profile) {
  return VariedRuns(opened, request, profile == "core").run();
}

}  // namespace lanewise
