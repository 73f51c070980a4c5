#include "common/run/trial.hpp"

#include <list>
#include <numeric>

#include "common/check/checked_workload.hpp"
#include "common/data/parallel.hpp"
#include "common/run/variant.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

// One candidate's sides, on the device.
class Entrant {
 public:
  Entrant(OpenDevice& opened, const Plan& plan, std::span<const Api> apis) {
    for (const Api api : apis) {
      auto& side = sides_.emplace_back("", plan.buffers, opened.backend(api)->prepare(plan));
      side.check(Plan{}.runs);
      side.before_timing();
      timed_.push_back({api, &side.workload()});
    }
  }

  [[nodiscard]] bool is_right() const {
    return std::ranges::all_of(sides_, [](const auto& side) { return side.findings().empty(); });
  }
  [[nodiscard]] const std::vector<OpenDevice::TimedWorkload>& timed() const { return timed_; }

 private:
  std::list<CheckedWorkload> sides_;
  std::vector<OpenDevice::TimedWorkload> timed_;
};

std::vector<std::optional<Plan>> plans_for(const OpenDevice& opened, const Case& request,
                                           std::span<const Settings> candidates) {
  const Variant& variant = variant_of(request);
  std::optional<Plan> data;
  std::vector<std::optional<Plan>> plans;
  for (const Settings& candidate : candidates) {
    try {
      PlanBuilder builder(opened.device(), with(request.params, candidate), request.seed);
      builder.share_data(data);
      (variant.timed_plan ? variant.timed_plan : variant.plan)(builder);
      plans.emplace_back(std::move(builder).finish())->host_visible = opened.system().host_visible;
    } catch (const Unsupported&) {
      plans.emplace_back();
    }
  }
  return plans;
}

void compile_together(const OpenDevice& opened, std::span<const std::optional<Plan>> plans,
                      std::span<const Api> apis) {
  parallel_ranges(plans.size(), 1, [&](std::size_t begin, std::size_t end) {
    for (const auto& plan : plans.subspan(begin, end - begin)) {
      try {
        for (const Api api : plan ? apis : std::span<const Api>())
          opened.backend(api)->compile_ahead(*plan);
      } catch (const std::exception&) {
        // Its turn meets the same failure.
      }
    }
  });
}

// The first that ran, and the few that came closest to the best quick time.
std::vector<std::size_t> finalists_of(const Trial& trial) {
  constexpr std::size_t kMost = 3;
  constexpr double kNear = 1.05;
  std::vector<std::size_t> ran;
  for (std::size_t i = 0; i < trial.times_us.size(); ++i) {
    if (trial.times_us[i]) ran.push_back(i);
  }
  if (ran.empty()) return {};
  const std::size_t first = ran.front();
  std::ranges::sort(ran, {}, [&](std::size_t i) { return *trial.times_us[i]; });
  const double near = kNear * *trial.times_us[ran.front()];
  ran.resize(std::min(ran.size(), kMost));
  std::erase_if(ran, [&](std::size_t i) { return i == first || *trial.times_us[i] > near; });
  ran.insert(ran.begin(), first);
  return ran;
}

// How many entrants half the device's memory holds.
std::size_t room_for(const Plan& plan, std::size_t sides, const Device& device) {
  u64 bytes = 1;
  for (const Buffer& buffer : plan.buffers) bytes += sides * buffer.bytes();
  return device.memory_bytes / 2 / bytes;
}

// Quick times are taken one after another, so rising clocks or luck may have made one look good.
// Here they take turns, on fresh samples.
void race_finalists(OpenDevice& opened, std::span<const std::optional<Plan>> plans,
                    std::span<const Api> apis, Trial& trial) {
  std::vector<std::size_t> finalists = finalists_of(trial);
  if (finalists.empty()) return;
  trial.fastest = finalists.front();
  if (finalists.size() == 1) return;
  const std::size_t room = room_for(*plans[finalists[0]], apis.size(), opened.device());
  if (room < 2) {  // Then only a wide lead in the quick times counts.
    constexpr double kClearLead = 0.95;
    if (*trial.times_us[finalists[1]] < kClearLead * *trial.times_us[finalists[0]])
      trial.fastest = finalists[1];
    return;
  }
  finalists.resize(std::min(finalists.size(), room));
  std::list<Entrant> entrants;
  std::vector<OpenDevice::TimedWorkload> timed;
  for (const std::size_t i : finalists)
    std::ranges::copy(entrants.emplace_back(opened, *plans[i], apis).timed(),
                      std::back_inserter(timed));
  const std::vector<Rounds> rounds = opened.race(timed);
  const auto total = [&](std::span<const double> medians, std::size_t place) {
    const auto own = medians.subspan(place * apis.size(), apis.size());
    return std::reduce(own.begin(), own.end());
  };
  std::vector<double> medians;
  medians.reserve(rounds.size());
  for (const Rounds& side : rounds) medians.push_back(summarise(side).median_us);
  for (std::size_t place = 0; place < finalists.size(); ++place) {
    constexpr double kWorthIt = 0.995;
    const double time = *(trial.times_us[finalists[place]] = total(medians, place));
    const Interval ratio = function_of_medians(
        rounds, [&](std::span<const double> some) { return total(some, place) / total(some, 0); });
    if (ratio.high < kWorthIt && time < *trial.times_us[*trial.fastest])
      trial.fastest = finalists[place];
  }
}

}  // namespace

Trial try_candidates(OpenDevice& opened, const Case& request, std::optional<Api> side,
                     std::span<const Settings> candidates) {
  std::vector<Api> apis;
  std::ranges::copy_if(kApis, std::back_inserter(apis), [&](Api api) {
    return opened.backend(api) != nullptr && side.value_or(api) == api;
  });
  const std::vector<std::optional<Plan>> plans = plans_for(opened, request, candidates);
  compile_together(opened, plans, apis);
  Trial trial{std::vector<std::optional<double>>(plans.size())};
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (!plans[i]) continue;
    try {
      const Entrant entrant(opened, *plans[i], apis);
      if (!entrant.is_right()) {
        trial.wrong = trial.wrong.value_or(i);
        continue;
      }
      double time = 0;
      for (const auto& timed : entrant.timed()) time += opened.time_trial(timed);
      trial.times_us[i] = time;
    } catch (const Unsupported&) {
      continue;  // If all are, the case itself is skipped, with the reason.
    }
  }
  race_finalists(opened, plans, apis, trial);
  return trial;
}

std::string label_of(const Settings& candidate) {
  std::vector<std::string> values;
  for (const Setting& setting : candidate) values.push_back(to_string(setting.value));
  return join(values, "/");
}

PerApi<FormTrial> choose_forms(OpenDevice& opened, Case& request) {
  PerApi<FormTrial> forms;
  if (!request.timed) return forms;
  for (const Knob& turned : variant_of(request).tunable.knobs) {
    const Value* form = turned.side ? find(request.params, form_param(*turned.side)) : nullptr;
    if (form == nullptr || *form != Value(kFastestForm) || opened.backend(*turned.side) == nullptr)
      continue;
    const std::vector<Settings> candidates = turned.candidates(request.params, opened.device());
    const Trial trial = try_candidates(opened, request, turned.side, candidates);
    const auto chosen = trial.wrong ? trial.wrong : trial.fastest;
    if (!chosen) continue;
    request.params = with(request.params, candidates[*chosen]);
    FormTrial& told = forms[*turned.side];
    told.fastest = label_of(candidates[*chosen]);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      if (trial.times_us[i]) told.times_us[label_of(candidates[i])] = *trial.times_us[i];
    }
  }
  return forms;
}

}  // namespace lanewise
