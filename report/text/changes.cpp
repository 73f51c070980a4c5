#include "report/text/changes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "common/lists.hpp"
#include "common/result/results_file.hpp"
#include "common/text.hpp"
#include "report/text/summary.hpp"

namespace lanewise {
namespace {

using Kind = Change::Kind;

Table::Cell word_for(Kind kind) {
  switch (kind) {
    case Kind::new_failure: return {"newly failing", Tone::bad};
    case Kind::slower: return {"slower", Tone::bad};
    case Kind::still_failing: return {"still failing", Tone::warning};
    case Kind::verdict: return {"changed verdict", Tone::warning};
    case Kind::faster: return {"faster", Tone::good};
    case Kind::fixed: return {"fixed", Tone::good};
    case Kind::removed: return {"removed", Tone::warning};
    case Kind::added: return {"added", Tone::dim};
  }
  return {};
}

// A param that only one run has, as after an upgrade, cannot tell its cases from the other's.
Report with_params_known_to(const Report& other, Report report) {
  std::map<std::string, std::set<std::string>> known;
  for (const Result& result : other.results) {
    std::set<std::string>& names = known[result.name()];
    for (const Setting& param : result.params) names.insert(param.name);
  }
  for (Result& result : report.results) {
    const auto names = known.find(result.name());
    if (names == known.end() || !result.pair.empty()) continue;
    std::erase_if(result.params,
                  [&](const Setting& param) { return !names->second.contains(param.name); });
  }
  return report;
}

// With its source lines.
std::string first_finding(const std::vector<Finding>& findings) {
  Finding first = findings.front();
  first.explanation.reset();
  std::vector<std::string> lines;
  for (const Table::Cell& line : describe_findings({first})) lines.push_back(line.text);
  return join(lines, "\n");
}

bool failed_simulated(const Result& result) {
  return result.simulated && result.simulated->status == Status::mismatch;
}

std::string cause_of(const Result& result) {
  if (!result.findings.empty()) return first_finding(result.findings);
  if (result.simulated && !result.simulated->findings.empty())
    return "simulated, " + first_finding(result.simulated->findings);
  if (!result.portability || result.portability->findings.empty()) return result.reason;
  return first_finding(result.portability->findings);
}

std::optional<Kind> verdict_change(const Result& before, const Result& after) {
  // A case that was only unportable, and is now wrong here too, has a new failure.
  const bool was_foretold = failed_simulated(before) && !after.findings.empty() &&
                            has_fault(before.simulated->findings, after.findings.front());
  const bool broke = tone_of(before.status) != Tone::bad && !was_foretold &&
                     (tone_of(after.status) == Tone::bad ||
                      (failed_simulated(after) && !failed_simulated(before)));
  if (has_failed(after))
    return has_failed(before) && !broke ? Kind::still_failing : Kind::new_failure;
  if (verdict_of(before) == verdict_of(after)) return std::nullopt;
  // A failure that was not looked for again is not fixed.
  const bool rechecked =
      (tone_of(after.status) == Tone::good ||
       (after.status == Status::unchecked && failed_simulated(before))) &&
      (!failed_simulated(before) ||
       (after.simulated && tone_of(after.simulated->status) == Tone::good)) &&
      (!before.portability || (after.portability && after.portability->portable));
  return has_failed(before) && rechecked ? Kind::fixed : Kind::verdict;
}

// The interval of a median is far narrower than what a second run finds, so this is the widest of
// the samples' spread, the ratio's interval and the error of a kernel timed against itself.
double noise_us(const Result& result, const System& system, Api api) {
  const Summary& time = *result.sides[api]->time;
  const double interval = result.ratio ? result.ratio->relative_half_width() : 0;
  return std::max(time.iqr_us, time.median_us * std::max(interval, self_error(system, api)));
}

// A CPU driver shares its machine. The share by which the same copy's speed moved between the runs
// shows how much the load did.
double load_drift(const System& before, const System& after, Api api) {
  const auto [slow, fast] = std::minmax(before.copy_gb_per_s[api], after.copy_gb_per_s[api]);
  return after.devices[api]->is_cpu() && slow > 0 ? *fast / *slow - 1 : 0;
}

std::string identity(const Device& device) {
  return fmt::format("{} ({} lanes, {})", device.name, device.subgroup_size, device.uuid);
}

class Comparer {
 public:
  Comparer(const Report& before, const Report& after, double threshold)
      : before_(before), after_(after), found_{threshold} {}

  Comparison run() && {
    for (const auto& [report, which] : {std::pair(&before_, "old"), {&after_, "new"}}) {
      if (report->system.simulated)
        warn(fmt::format("the {} run was simulated, so it has verdicts and no times", which));
      if (!report->interrupted) continue;
      found_.is_partial = true;
      warn(fmt::format("the {} run was interrupted, so this comparison cannot pass", which));
    }
    compare_devices();
    compare_conditions();
    compare_cases();
    if (found_.shared_cases == 0) warn("the runs have no case in common, with the same params");
    std::ranges::stable_sort(found_.changes, {}, &Change::kind);
    return std::move(found_);
  }

 private:
  void warn(const std::string& text) { add_once(found_.warnings, text); }

  void compare_devices() {
    const Device old_device = before_.system.planning_device();
    const Device new_device = after_.system.planning_device();
    for (const Api api : kApis) {
      const auto& was = before_.system.devices[api];
      const auto& is = after_.system.devices[api];
      if (was.has_value() != is.has_value())
        warn(fmt::format("{} ran in only one run", title(api)));
      if (!is_same_device(was.value_or(old_device), is.value_or(new_device))) {
        warn(fmt::format(
            "the devices differ, so only verdicts are compared, and no times: {}, then {}",
            identity(was.value_or(old_device)), identity(is.value_or(new_device))));
      } else if (was && is) {
        comparable_[api] = true;
        warn_if_differs("drivers", was->driver, is->driver);
        warn_if_differs("compilers", was->compiler, is->compiler);
      }
    }
  }

  void compare_conditions() {
    const auto flags = [](const System& system) {
      return conditions(system).empty() ? "the defaults" : join(conditions(system), " and ");
    };
    warn_if_differs("conditions", flags(before_.system), flags(after_.system));
    warn_if_differs("seeds", std::to_string(before_.system.seed),
                    std::to_string(after_.system.seed));
  }

  void warn_if_differs(std::string_view what, const std::string& was, const std::string& is) {
    if (was != is) warn(fmt::format("the {} differ: {}, then {}", what, was, is));
  }

  void compare_cases() {
    std::map<std::string, std::vector<Result>> variants;  // of both runs, to tell cases apart
    for (const Report* report : {&before_, &after_}) {
      for (const Result& result : report->results) variants[result.what()].push_back(result);
    }
    const auto name = [&](const Result& result) { return label(result, variants[result.what()]); };

    const std::vector<std::string> old_keys = case_keys(with_params_known_to(after_, before_));
    const std::vector<std::string> new_keys = case_keys(with_params_known_to(before_, after_));
    std::map<std::string, const Result*> unmatched;
    for (std::size_t i = 0; i < old_keys.size(); ++i) unmatched[old_keys[i]] = &before_.results[i];
    for (std::size_t i = 0; i < new_keys.size(); ++i) {
      const Result& result = after_.results[i];
      if (const auto match = unmatched.extract(new_keys[i])) {
        compare_case(name(result), *match.mapped(), result);
      } else {
        found_.changes.push_back({has_failed(result) ? Kind::new_failure : Kind::added,
                                  name(result), "-", verdict_of(result), "", cause_of(result)});
      }
    }
    for (const auto& [key, result] : unmatched)
      found_.changes.push_back({Kind::removed, name(*result), verdict_of(*result), "-"});
  }

  void compare_case(const std::string& name, const Result& was, const Result& is) {
    ++found_.shared_cases;
    if (const auto kind = verdict_change(was, is))
      found_.changes.push_back({*kind, name, verdict_of(was), verdict_of(is), "", cause_of(is)});
    for (const Api api : kApis) {
      if (comparable_[api] && was.median_us(api) > 0 && is.median_us(api) > 0)
        compare_times(name, was, is, api);
    }
  }

  void compare_times(const std::string& name, const Result& was, const Result& is, Api api) {
    ++found_.compared_times;
    if (after_.system.devices[api]->is_cpu())
      warn(
          "these are times of a CPU driver, which follow the machine's load and say nothing about "
          "any GPU");
    const double old_us = *was.median_us(api);
    const double new_us = *is.median_us(api);
    const double noise = noise_us(was, before_.system, api) + noise_us(is, after_.system, api) +
                         std::min(old_us, new_us) * load_drift(before_.system, after_.system, api);
    const double margin = std::max(noise, found_.threshold * old_us);
    if (std::fabs(new_us - old_us) <= margin) return;
    found_.changes.push_back({new_us > old_us ? Kind::slower : Kind::faster, name,
                              format_time(old_us), format_time(new_us),
                              fmt::format("{} {:+.1f}%, noise {:.1f}%", title(api),
                                          100 * (new_us / old_us - 1), 100 * noise / old_us)});
  }

  const Report& before_;
  const Report& after_;
  PerApi<bool> comparable_;
  Comparison found_;
};

}  // namespace

bool Comparison::has_regressed() const {
  return is_partial || std::ranges::any_of(changes, [](const Change& change) {
           return change.kind == Kind::new_failure || change.kind == Kind::slower;
         });
}

Comparison compare_runs(const Report& before, const Report& after, double threshold) {
  return Comparer(before, after, threshold).run();
}

std::string describe_comparison(const Comparison& comparison, const Style& style) {
  std::string text;
  for (const std::string& warning : comparison.warnings)
    text += style.paragraph(Tone::warning, "warning: " + warning, 0);

  Table table({{"change"}, {"case"}, {"old"}, {"new"}, {"time"}});
  std::map<Kind, std::size_t> counts;
  for (const Change& change : comparison.changes) {
    ++counts[change.kind];
    table.add(
        {{word_for(change.kind), {change.label}, {change.before}, {change.after}, {change.amount}},
         {{change.cause, Tone::dim}}});
  }
  if (!counts.empty()) text += (text.empty() ? "" : "\n") + table.render(style) + '\n';

  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts)
    parts.push_back(fmt::format("{} {}", count, word_for(kind).text));
  return text + style.paragraph(Tone::heading,
                                fmt::format("{} in common, {} compared at a threshold of {:g}%: {}",
                                            plural(comparison.shared_cases, "case"),
                                            plural(comparison.compared_times, "time"),
                                            100 * comparison.threshold,
                                            parts.empty() ? "no change" : join(parts)),
                                0);
}

}  // namespace lanewise
