#include "common/result/exit_code.hpp"

#include <algorithm>

namespace lanewise {
namespace {

bool was_compared(Status status) {
  return status != Status::unchecked && status != Status::skipped && status != Status::undecided;
}

bool was_examined(const Result& result) {
  return result.status != Status::skipped || result.has_failed() ||
         (!result.pair.empty() && result.simulated && result.simulated->status != Status::skipped);
}

std::optional<std::string> left_open(const Result& result) {
  if (!result.gaps.empty()) return result.gaps.front().text;
  if (!result.portability) return std::nullopt;
  if (!result.portability->gaps.empty()) return result.portability->gaps.front().text;
  if (!result.portability->portable) return "its portability is undecided";
  return std::nullopt;
}

ExitCode code_of(const Result& result, Requirements required) {
  if (result.has_failed()) {
    const bool stands = !result.save_error.empty() || result.error_code == ExitCode::bad_input;
    return stands ? result.error_code : ExitCode::mismatch;
  }
  if (result.portability && result.portability->error_code != ExitCode::passed)
    return std::max(result.error_code, result.portability->error_code);
  return shortfall(result, required) ? ExitCode::environment : result.error_code;
}

}  // namespace

std::optional<std::string> shortfall(const Result& result, Requirements required) {
  if (result.status == Status::error || result.has_failed()) return std::nullopt;
  if (required.both_apis && !(result.sides.cuda && result.sides.vulkan))
    return "fails --require-gpu: it did not run on both APIs";
  // The course has cases that not every machine can run.
  const bool is_users = !result.pair.empty() || result.program;
  if (const auto open = left_open(result); open && (is_users || required.strict))
    return (is_users ? "is no pass: " : "fails --strict: ") + *open;
  if (!required.strict || result.program || was_compared(result.status) ||
      (result.simulated && was_compared(result.simulated->status)))
    return std::nullopt;
  return "fails --strict: an output had nothing to be compared with";
}

ExitCode exit_code(const Report& report, Requirements required) {
  ExitCode code = report.interrupted ? ExitCode::environment : ExitCode::passed;
  bool any_undecided = false;
  bool any_decided = false;
  for (const Result& result : report.results) {
    code = std::max(code, code_of(result, required));
    if (result.portability)
      (result.portability->portable || result.has_failed() ? any_decided : any_undecided) = true;
  }
  const bool did_nothing =
      std::ranges::none_of(report.results, was_examined) || (any_undecided && !any_decided);
  return did_nothing ? ExitCode::environment : code;
}

}  // namespace lanewise
