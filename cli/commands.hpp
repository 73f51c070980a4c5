#pragma once

// One function for each command. Only command_line.cpp knows the option parser.

#include <optional>
#include <string>
#include <vector>

#include "common/error.hpp"
#include "common/plan/case.hpp"
#include "common/result/exit_code.hpp"
#include "common/run/device_options.hpp"
#include "course/grade/rules.hpp"
#include "course/selection/selection.hpp"

namespace lanewise::cli {

struct RunOptions {
  SelectionOptions selection;
  DeviceOptions device;
  Requirements required;
  bool details = false;
  bool portability = false;
  bool simulates = true;
  std::string profile = "desktop";
  double timeout_seconds = 120;
  std::optional<std::string> json;
  std::optional<std::string> junit;
  std::optional<std::string> baseline;
  std::optional<std::string> why_one_side;  // if it is not for --api
  std::optional<std::string> coverage;
  std::optional<u64> search;  // how many further cases of a pair
};

struct TraceOptions {
  RunOptions run;
  TracedWarp warp;
  bool shows_all = false;
  std::optional<std::string> page;
  // For a whole program.
  std::vector<std::string> arguments;
  std::optional<std::string> kernel;
  std::optional<u32> launch;
};

struct NewOptions {
  std::string folder;
  std::vector<std::string> sources;
  std::vector<std::string> defines;  // NAME[=VALUE]
  std::vector<std::string> include;
  std::vector<std::string> preambles;
  std::string kernel;
  std::optional<std::string> exercise;
  std::string device;
  bool is_assignment = false;
  std::optional<Api> language;  // that the students write
};

struct GradeOptions {
  GradingRules rules;
  std::vector<std::string> submissions;
  std::optional<std::string> csv;
  std::optional<std::string> feedback;
  std::optional<std::string> gradescope;
  std::optional<std::string> json;
};

struct DisassembleOptions {
  SelectionOptions selection;
  DeviceOptions device;
  std::optional<std::string> target;
  bool mix_only = false;
};

struct ListOptions {
  std::vector<std::string> what;
  std::optional<std::string> json;
};

struct ReportOptions {
  std::vector<std::string> inputs;
  std::string output;
};

struct CompareOptions {
  std::string before;
  std::string after;
  double threshold_percent = 5;
};

// `run`, and `check` when the selection is not timed.
ExitCode run(const RunOptions& given);
ExitCode trace(const TraceOptions& options);
ExitCode new_pair(const NewOptions& options);
ExitCode grade(GradeOptions options);
ExitCode explain(const std::string& name);
ExitCode disassemble(DisassembleOptions options);
void work_for_parent();
ExitCode list(const ListOptions& options);
ExitCode devices(const std::optional<std::string>& json);
ExitCode report(const ReportOptions& options);
ExitCode compare(const CompareOptions& options);

// Prints for a person, unless `--json -` has claimed standard output.
void print_unless_json(const std::optional<std::string>& json, const std::string& text);

// Says on standard error what went wrong.
void complain(std::string_view message);

// Refuses, before any work, files that could not be written, or of which two are one. Each is given
// with its flag.
using OutputFlags = std::vector<std::pair<std::string, std::optional<std::string>>>;
void require_distinct_outputs(const OutputFlags& outputs);

// Refuses, before any work, a --json that could not be written.
void require_json_writable(const std::optional<std::string>& json);

}  // namespace lanewise::cli
