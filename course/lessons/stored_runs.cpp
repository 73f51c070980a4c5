#include "course/lessons/stored_runs.hpp"

#include <nlohmann/json.hpp>

#include "common/plan/code.hpp"
#include "common/result/json.hpp"

namespace lanewise {
namespace {

std::vector<Report> read_stored_runs() {
  std::vector<Report> runs;
  for (const auto& [path, text] : embedded_files()) {
    if (!path.starts_with("docs/results/")) continue;
    Report report = decode_report(Json::parse(text));
    if (!report.system.planning_device().is_cpu()) runs.push_back(std::move(report));
  }
  return runs;
}

}  // namespace

std::optional<Report> stored_run_of(const std::string& exercise) {
  static const std::vector<Report> runs = read_stored_runs();
  for (const Report& run : runs) {
    Report own{run.system};
    std::ranges::copy_if(run.results, std::back_inserter(own.results),
                         [&](const Result& result) { return result.exercise == exercise; });
    if (!own.results.empty()) return own;
  }
  return std::nullopt;
}

}  // namespace lanewise
