#include "common/result/exit_code.hpp"

#include <algorithm>

namespace lanewise {
namespace {

// The rule of --strict: what was left unchecked.
std::optional<std::string> left_unchecked(const Result& result) {
  if (result.status == Status::skipped) return "it was skipped";
  const Status simulated = result.simulated ? result.simulated->status : Status::unchecked;
  if (simulated == Status::skipped || !result.gaps.empty())
    return "the simulator could not run or decide it";
  if (simulated == Status::undecided) return "its simulated verdict is undecided";
  if (result.status == Status::unchecked && simulated == Status::unchecked)
    return "it is unchecked";
  if (result.portability && !result.portability->gaps.empty() &&
      result.portability->findings.empty()) {
    return "the simulator could not run its shader";
  }
  if (result.portability && !result.portability->portable) return "its portability is undecided";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> unmet_requirement(const Result& result, Requirements required) {
  if (result.status == Status::error) return std::nullopt;
  if (required.both_apis && !(result.sides.cuda && result.sides.vulkan)) {
    return "--require-gpu: it did not run on both APIs";
  }
  const auto gap = required.strict ? left_unchecked(result) : std::nullopt;
  return gap ? std::optional("--strict: " + *gap) : std::nullopt;
}

ExitCode exit_code(const Report& report, Requirements required) {
  ExitCode code = report.interrupted ? ExitCode::environment : ExitCode::passed;
  bool all_skipped = true;
  bool any_undecided = false;
  bool any_decided = false;
  for (const Result& result : report.results) {
    const auto& verdict = result.portability;
    const bool has_failed = result.has_failed();
    all_skipped = all_skipped && result.status == Status::skipped && !has_failed;
    code = std::max({code, result.error_code, has_failed ? ExitCode::mismatch : ExitCode::passed});
    if (unmet_requirement(result, required)) code = ExitCode::environment;
    if (!verdict) continue;
    (verdict->portable ? any_decided : any_undecided) = true;
    code = std::max(code, verdict->error_code);
  }
  return all_skipped || (any_undecided && !any_decided) ? ExitCode::environment : code;
}

}  // namespace lanewise
