#include "verify/search/simplify.hpp"

#include "common/text.hpp"
#include "verify/pair/scope.hpp"
#include "verify/pair/shrink.hpp"

namespace lanewise {
namespace {

class Simplifier {
 public:
  Simplifier(Failure failure, const TrialRunner& runner)
      : best_(std::move(failure)), runner_(runner), fault_(best_.outcome.findings.front()) {
    SearchTrial& trial = best_.trial;
    if (!best_.outcome.lanes.empty()) trial.request.lanes = best_.outcome.lanes;
    trial.records_comparisons = false;
    trial.checks_limits = true;
    trial.runs = fault_.kind != FindingKind::over_limit || fault_.was_detected();
  }

  Failure run(const std::set<std::string>& held) && {
    for (const RandomInput& input : runner_.inputs) simplify_pattern(input.buffer);
    shrink_sizes(held);
    for (const RandomInput& input : runner_.inputs) {
      simplify_pattern(input.buffer);
      if (request().patterns.contains(input.buffer)) zero_the_margins(input.buffer);
    }
    if (fault_.kind == FindingKind::width_dependent) {
      best_.trial.locates_partings = true;
      work_ = 0;
      fails(request());
    }
    return std::move(best_);
  }

 private:
  [[nodiscard]] const Case& request() const { return best_.trial.request; }
  [[nodiscard]] bool is_out_of_work() const { return work_ > u64{1} << 32; }

  // Keeps the case if it does.
  bool fails(const Case& simpler) {
    if (is_out_of_work()) return false;
    SearchTrial trial = best_.trial;
    trial.request = simpler;
    TrialOutcome outcome = runner_.run(trial);
    work_ += outcome.cost();
    if (!has_alike(outcome.findings, fault_)) return false;
    best_ = {std::move(trial), std::move(outcome)};
    return true;
  }

  // The buffer's own fill is the simplest of all, since it needs no file.
  void simplify_pattern(const std::string& buffer) {
    if (!request().patterns.contains(buffer)) return;
    const InputPattern pattern = request().patterns.at(buffer);
    Case simpler = request();
    simpler.patterns.erase(buffer);
    if (fails(simpler) || pattern.kind == InputPattern::Kind::zeros) return;
    simpler.patterns[buffer] = {.kind = InputPattern::Kind::zeros};
    if (fails(simpler) || pattern.values.size() < 2) return;
    for (const u64 value : pattern.values) {
      simpler.patterns[buffer] = request().patterns.at(buffer);
      std::erase(simpler.patterns[buffer].values, value);
      if (!simpler.patterns[buffer].values.empty()) fails(simpler);
    }
  }

  void shrink_sizes(const std::set<std::string>& held) {
    const auto run = [&](const Case& smaller) {
      Result result;
      if (fails(smaller)) result.findings = best_.outcome.findings;
      if (is_out_of_work()) result.error_code = ExitCode::environment;
      return result;
    };
    shrink(Case(request()), fault_, kWarpLanes, run, held);
  }

  // Bisects for the last element that matters, and then for the first.
  void zero_the_margins(const std::string& buffer) {
    if (request().patterns.at(buffer).kind == InputPattern::Kind::zeros) return;
    const Manifest manifest = read_manifest(request().pair);
    const Scope scope(manifest, request().chosen, kWarpLanes);
    const auto fails_within = [&](u64 first, u64 end) {
      Case simpler = request();
      simpler.patterns.at(buffer).first = first;
      simpler.patterns.at(buffer).end = end;
      return fails(simpler);
    };
    u64 end = manifest.buffer(buffer)->count->integer(scope.values(), 0, kLargestInteger);
    for (u64 too_short = 0; end - too_short > 1;) {
      const u64 middle = too_short + (end - too_short) / 2;
      (fails_within(0, middle) ? end : too_short) = middle;
    }
    for (u64 first = 0, too_late = end; too_late - first > 1;) {
      const u64 middle = first + (too_late - first) / 2;
      (fails_within(middle, end) ? first : too_late) = middle;
    }
  }

  Failure best_;
  const TrialRunner& runner_;
  Finding fault_;
  u64 work_ = 0;
};

}  // namespace

Failure simplified(Failure failure, const TrialRunner& runner, const std::set<std::string>& held) {
  return Simplifier(std::move(failure), runner).run(held);
}

std::string describe_failing(const Case& failing, const Case& declared, const Manifest& manifest) {
  Settings changed = failing.chosen;
  std::erase_if(changed, [&](const Setting& setting) {
    return std::ranges::count(declared.params, setting) > 0;
  });
  std::vector<std::string> inputs;
  inputs.reserve(failing.patterns.size());
  for (const auto& [buffer, pattern] : failing.patterns)
    inputs.push_back(buffer + " " + describe(pattern, manifest.buffer(buffer)->type));
  std::vector<std::string> parts;
  if (!changed.empty()) parts.push_back(to_string(changed));
  if (!inputs.empty()) parts.push_back(join(inputs, "; "));
  return join(parts);
}

}  // namespace lanewise
