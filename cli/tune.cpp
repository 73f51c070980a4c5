#include "cli/tune.hpp"

#include "common/io/files.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "common/worker/worker.hpp"
#include "course/selection/tuning.hpp"
#include "report/text/summary.hpp"

namespace lanewise::cli {
namespace {

std::vector<NamedVariant> tunable_variants(const TuneOptions& options) {
  const auto tunable = [](const std::string& pattern) {
    std::vector<NamedVariant> matched = match_variants({pattern});
    std::erase_if(matched,
                  [](const NamedVariant& named) { return named.variant->tunable.knobs.empty(); });
    return matched;
  };
  if (options.what.empty()) return tunable("*");
  std::vector<NamedVariant> all;
  for (const std::string& pattern : options.what) {
    if (tunable(pattern).empty()) {
      std::vector<std::string> known;
      for (const NamedVariant& named : tunable("*")) known.push_back(named.name());
      throw InputError("'{}' has nothing to tune; these have: {}", pattern, join(known));
    }
    for (const NamedVariant& named : tunable(pattern)) add_once(all, named);
  }
  return all;
}

// Those of `sets` that the variant has, which must be sizes.
std::vector<std::string> sizes_for(const Variant& variant, const std::vector<std::string>& sets) {
  std::vector<std::string> own;
  for (const std::string& set : sets) {
    const auto param = std::ranges::find(variant.params, name_set_by(set), &Param::name);
    if (param == variant.params.end()) continue;
    if (!param->is_size)
      throw InputError("tune's --set takes only sizes, and {} is none", param->name);
    own.push_back(set);
  }
  return own;
}

// Turns a variant's knobs in order, at one size, each with the winners of those before it.
class Tuner {
 public:
  Tuner(const TuneOptions& options, Worker& worker, const System& system, NamedVariant named)
      : options_(options), worker_(worker), system_(system), named_(named) {}

  // With every other param at its default, and not as an earlier tuning has it.
  [[nodiscard]] std::vector<Case> cases(const std::vector<std::string>& sets) const {
    return Selection({.what = {named_.name()}, .sets = sets, .timed = true, .uses_tuning = false})
        .cases(system_.planning_device());
  }

  // The sizes that --set gives, or else those of the usual ones that fit the device.
  [[nodiscard]] std::vector<std::vector<SizeRange>> sizes() const {
    std::vector<std::vector<SizeRange>> all;
    const std::vector<std::string> sets = sizes_for(*named_.variant, options_.sets);
    for (const Case& request : sets.empty() ? std::vector<Case>() : cases(sets)) {
      all.emplace_back();
      for (const Param& param : named_.variant->params) {
        if (!param.is_size) continue;
        const i64 size = whole_number(request.params, param.name);
        all.back().push_back({param.name, size, size, size});
      }
    }
    return sets.empty() ? named_.variant->tunable.sizes : all;
  }

  // Nothing is chosen if no candidate can run at that size.
  TunedParams tune(const std::vector<SizeRange>& ranges) {
    TunedParams tuned{named_.name()};
    Settings sizes;
    for (const SizeRange& range : ranges) {
      sizes.push_back({range.name, range.measured});
      tuned.sizes[range.name] = {range.least, range.most};
    }
    write_standard_output(style_.paragraph(Tone::heading, tuned.what + ' ' + to_string(sizes), 0));
    for (const Knob& turned : named_.variant->tunable.knobs) {
      if (!turned.side || system_.devices[*turned.side]) turn(turned, sizes, tuned.params);
    }
    return tuned;
  }

  [[nodiscard]] bool met_wrong_result() const { return met_wrong_result_; }

 private:
  // The params that follow from the others are fitted again.
  [[nodiscard]] Case case_with(std::initializer_list<Settings> layers) const {
    std::map<std::string, std::string> values;
    for (const Settings& layer : layers) {
      for (const auto& [name, value] : layer) values[name] = name + '=' + to_string(value);
    }
    std::vector<std::string> sets;
    sets.reserve(values.size());
    for (const auto& [name, set] : values) sets.push_back(set);
    return cases(sets).front();
  }

  // The knob's values as they stand come first, so that they stay unless they are beaten.
  [[nodiscard]] std::vector<Settings> candidates_of(const Knob& turned, const Settings& now) const {
    std::vector<Settings> all = turned.candidates(now, system_.planning_device());
    if (all.empty()) return all;
    const Settings standing = with(all.front(), now);
    if (std::ranges::count(standing, Value(kFastestForm), &Setting::value) > 0) return all;
    std::erase(all, standing);
    all.insert(all.begin(), standing);
    return all;
  }

  void turn(const Knob& turned, const Settings& sizes, Settings& chosen) {
    const Case request = case_with({sizes, chosen});
    const std::vector<Settings> candidates = candidates_of(turned, request.params);
    std::vector<Settings> whole;
    whole.reserve(candidates.size());
    for (const Settings& candidate : candidates)
      whole.push_back(case_with({sizes, chosen, candidate}).params);
    const Trial trial = worker_.try_candidates(request, turned.side, whole);
    tell(turned, candidates, trial);
    met_wrong_result_ = met_wrong_result_ || trial.wrong;
    if (!trial.fastest) return;
    for (const Setting& setting : candidates[*trial.fastest]) {
      std::erase_if(chosen, [&](const Setting& old) { return old.name == setting.name; });
      chosen.push_back(setting);
    }
  }

  void tell(const Knob& turned, const std::vector<Settings>& candidates, const Trial& trial) const {
    const auto timed = [&](std::size_t i) {
      return fmt::format("{}: {}", to_string(candidates[i]), format_time(*trial.times_us[i]));
    };
    std::string text = style_.paragraph(
        trial.fastest ? Tone::plain : Tone::warning,
        trial.fastest
            ? timed(*trial.fastest) + (turned.side || !system_.has_both() ? "" : " for both sides")
            : "no candidate can run here at this size",
        2);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const bool is_shown = options_.details || i == 0;
      if (is_shown && i != trial.fastest && trial.times_us[i])
        text += style_.paragraph(Tone::dim, "against " + timed(i), 4);
    }
    if (trial.wrong) {
      text += style_.paragraph(
          Tone::bad,
          fmt::format("{} gave a wrong result; `lanewise run` with those params shows it",
                      to_string(candidates[*trial.wrong])),
          2);
    }
    write_standard_output(text);
  }

  const TuneOptions& options_;
  Worker& worker_;
  const System& system_;
  NamedVariant named_;
  Style style_ = Style::of(stdout);
  bool met_wrong_result_ = false;
};

}  // namespace

ExitCode tune(const TuneOptions& options) {
  const std::vector<NamedVariant> variants = tunable_variants(options);
  SelectionOptions all{.sets = options.sets};
  for (const NamedVariant& named : variants) {
    all.what.push_back(named.name());
    sizes_for(*named.variant, options.sets);
  }
  const Selection refuses_bad_sets(all);

  Worker worker(options.device);
  const System system = worker.open();
  const Device device = system.planning_device();
  if (system.simulated)
    throw EnvironmentError("the simulator gives no times, so it cannot be tuned");
  if (device.is_cpu() && options.sets.empty()) {
    throw EnvironmentError(
        "{} is no GPU, and the usual sizes would take hours; give smaller ones with --set",
        device.name);
  }
  CardTuning tuning(device);
  require_writable(tuning.kept_file());
  write_standard_output(describe_system(system, Style::of(stdout)) + '\n');

  ExitCode code = ExitCode::passed;
  std::size_t kept = 0;
  for (const NamedVariant& named : variants) {
    if (!options.sets.empty() && sizes_for(*named.variant, options.sets).empty()) continue;
    Tuner tuner(options, worker, system, named);
    for (const std::vector<SizeRange>& ranges : tuner.sizes()) {
      TunedParams tuned = tuner.tune(ranges);
      if (tuned.params.empty()) continue;
      tuning.keep(std::move(tuned));
      ++kept;
    }
    if (tuner.met_wrong_result()) code = ExitCode::mismatch;
  }
  if (kept == 0 && code == ExitCode::passed)
    throw EnvironmentError("nothing that was asked for can run on {}", device.name);
  write_standard_output(
      fmt::format("\nkept {} in {}\n", plural(kept, "tuning"), tuning.kept_file().string()));
  return code;
}

}  // namespace lanewise::cli
