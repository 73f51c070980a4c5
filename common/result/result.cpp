#include "common/result/result.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise {

std::string_view to_string(Status status) {
  switch (status) {
    case Status::identical: return "identical";
    case Status::equivalent: return "equivalent";
    case Status::one_sided: return "one-sided";
    case Status::unchecked: return "unchecked";
    case Status::mismatch: return "mismatch";
    case Status::skipped: return "skipped";
    case Status::error: return "error";
    case Status::shown: return "shown";
    case Status::not_shown: return "not-shown";
    case Status::undecided: return "undecided";
  }
  return {};
}

std::string_view to_string(FindingKind kind) {
  switch (kind) {
    case FindingKind::differs: return "differs";
    case FindingKind::unwritten: return "unwritten";
    case FindingKind::out_of_bounds: return "out-of-bounds";
    case FindingKind::input_modified: return "input-modified";
    case FindingKind::nondeterministic: return "nondeterministic";
    case FindingKind::width_dependent: return "width-dependent";
    case FindingKind::over_limit: return "over-limit";
    case FindingKind::race: return "race";
    case FindingKind::uninitialized: return "uninitialized";
    case FindingKind::undefined: return "undefined";
    case FindingKind::divergent_barrier: return "divergent-barrier";
    case FindingKind::lane_dependent: return "lane-dependent";
    case FindingKind::schedule_dependent: return "schedule-dependent";
    case FindingKind::precision_dependent: return "precision-dependent";
    case FindingKind::assertion: return "assertion";
    case FindingKind::invalid_call: return "invalid-call";
    case FindingKind::too_costly: return "too-costly";
  }
  return {};
}

void FormTrial::add(const std::string& form, double microseconds) {
  if (fastest.empty() || microseconds < times_us.at(fastest)) fastest = form;
  times_us[form] = microseconds;
}

bool Result::has_failed() const {
  const auto is_excused = [](const auto& verdict) {
    return !verdict.findings.empty() && std::ranges::all_of(verdict.findings, &Finding::is_known);
  };
  const auto is_mismatch = [&](const auto& verdict) {
    return verdict.status == Status::mismatch && !is_excused(verdict);
  };
  const bool was_cut_short =
      std::ranges::any_of(gaps, [](const Gap& gap) { return gap.kind != GapKind::nothing_stored; });
  return is_mismatch(*this) || (simulated && is_mismatch(*simulated)) ||
         (portability && portability->portable == false && !is_excused(*portability)) ||
         (program && program->exit_code != 0 && !was_cut_short);
}

std::optional<double> Result::median_us(Api api) const {
  if (!sides[api] || !sides[api]->time) return std::nullopt;
  return sides[api]->time->median_us;
}

Device System::planning_device() const {
  if (has_both()) return shared_view(*devices.cuda, *devices.vulkan);
  return devices.cuda ? *devices.cuda : devices.vulkan.value();
}

std::optional<double> System::bandwidth_limit() const {
  return std::max(copy_gb_per_s.cuda, copy_gb_per_s.vulkan);
}

double self_error(const System& system, Api api) {
  return std::fabs(system.self_ratio[api].value_or(1) - 1);
}

}  // namespace lanewise
