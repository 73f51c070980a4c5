#pragma once

// What a run found: the contents of the results JSON, described in docs/results-format.md.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/device.hpp"
#include "common/error.hpp"
#include "common/plan/demands.hpp"
#include "common/plan/kernel_stats.hpp"
#include "common/plan/params.hpp"
#include "common/result/coverage.hpp"
#include "common/result/fact.hpp"
#include "common/result/finding.hpp"
#include "common/result/note.hpp"
#include "common/result/recording.hpp"
#include "common/timing/statistics.hpp"

namespace lanewise {

enum class Status {
  identical,
  equivalent,
  one_sided,
  unchecked,
  mismatch,
  skipped,
  error,
  shown,  // a lesson's naive port went wrong, which counts as passed; it keeps its findings
  not_shown,
  undecided,  // only as a simulated verdict
};

std::string_view to_string(Status status);
std::string_view to_string(FindingKind kind);

struct PassTime {
  std::size_t pass = 0;  // its number in the manifest
  std::string name;
  double median_us = 0;
};

// The times of several ways to do one job, taken before the race that the fastest then enters.
struct FormTrial {
  std::string fastest;  // empty if there was no choice
  std::map<std::string, double> times_us;

  void add(const std::string& form, double microseconds);
};

struct SideResult {
  std::optional<Summary> time;
  std::optional<double> gb_per_s;
  std::optional<double> bandwidth_share;  // of the measured copy bandwidth
  bool launch_bound = false;
  std::vector<KernelStats> kernels;
  std::vector<PassTime> passes;  // for a pair
  FormTrial forms;
  Recording recording;
};

struct BaselineResult {
  std::string name;
  std::string build;
  std::optional<Summary> time;
  PerApi<std::optional<Interval>> speedup;  // the baseline's time over each side's
  FormTrial forms;
};

// Whether a shader would be right on other devices. Apart from the status, which is about this one.
struct Portability {
  std::optional<bool> portable;  // nothing, if too little ran to say
  std::vector<u32> widths;       // those that ran
  std::string profile;
  Demands needs;
  std::vector<Finding> findings;
  std::vector<std::string> not_covered;
  std::vector<u32> simulated_widths;  // among `widths`
  std::vector<std::string> varied;    // what else the simulator varied
  std::vector<Note> notes;
  std::vector<Gap> gaps;  // why the simulator was asked, and could not run the shader
  ExitCode error_code = ExitCode::passed;  // if a width ended in an error
};

// What compiling the kernel showed, where there is no GPU to run it.
struct KernelCheck {
  bool compiled = false;  // and its arguments fit
  std::string reason;     // why it was not looked at
  std::vector<KernelStats> kernels;
};

// The simulator's verdict, beside that of a real device.
struct SimulatedVerdict {
  Status status = Status::skipped;
  std::string reason;  // for a skip, or why it is undecided
  Settings params;     // the case's, or smaller ones
  Facts facts;
  std::vector<Finding> findings;
  std::vector<Note> notes;
  PerApi<std::vector<std::string>> printed;
  std::vector<Gap> gaps;
  std::vector<u32> lanes;  // the shader's
};

struct SearchedParam {
  std::string name;
  Value lowest;
  Value highest;
  u64 values = 0;
};

// What the search tried beyond a pair's own case.
struct SearchSummary {
  u64 cases = 0;
  u64 sampled = 0;  // of those, in a sample of their blocks
  std::vector<SearchedParam> params;
  Settings fixed_params;             // only this value was tried
  std::vector<std::string> buffers;  // that were given other inputs
  u64 unfinished = 0;                // further cases, which could not be examined
  std::string why_unfinished;        // the first of them
  std::string failing_case;          // "n=3, x all zeros"
  std::string saved_in;              // the folder that holds its inputs
};

// One run of a whole program.
struct ProgramRun {
  int exit_code = 0;
  u64 launches = 0;
};

struct Result {
  std::string exercise;
  std::string variant;
  std::string pair;  // the path of a user's pair
  Status status = Status::error;
  std::string reason;                      // for a skip or an error
  ExitCode error_code = ExitCode::passed;  // for an error, or a failure to save
  std::string save_error;                  // why --save wrote nothing
  Settings params;
  bool edge = false;
  Facts facts;
  Picture picture;
  PerApi<std::optional<SideResult>> sides;
  std::optional<Interval> ratio;                        // Vulkan's time over CUDA's
  std::optional<std::vector<std::string>> differences;  // that could explain it, if looked for
  std::optional<BaselineResult> baseline;
  std::vector<std::string> disturbances;  // what held the device back while it was timed
  std::vector<LooseRule> rules;
  std::vector<Finding> findings;
  std::vector<Note> notes;
  std::optional<Settings> smallest;  // the least sizes found at which a pair still fails
  std::string replay;                // a command that fails likewise
  std::optional<Portability> portability;
  std::optional<KernelCheck> kernel_check;
  std::optional<SimulatedVerdict> simulated;
  std::vector<Gap> gaps;  // Any of them keeps a user's pair or program from exit code 0.
  std::optional<Coverage> coverage;
  std::optional<SearchSummary> search;
  std::optional<ProgramRun> program;

  [[nodiscard]] std::string name() const { return exercise + "/" + variant; }
  [[nodiscard]] std::string what() const { return pair.empty() ? name() : pair; }
  [[nodiscard]] bool ran() const { return status != Status::skipped && status != Status::error; }
  // Its own, unless it was simulated beside a run on a device.
  std::vector<Finding>& simulators_findings() { return simulated ? simulated->findings : findings; }
  [[nodiscard]] const std::vector<Finding>& simulators_findings() const {
    return simulated ? simulated->findings : findings;
  }
  // By its status, its simulated verdict, its portability or its program's exit code. Findings that
  // are known do not count.
  [[nodiscard]] bool has_failed() const;
  [[nodiscard]] std::optional<double> median_us(Api api) const;
};

struct System {
  std::string version;
  std::string commit;
  std::string date;
  u64 seed = 0;
  PerApi<std::optional<Device>> devices;
  PerApi<std::optional<std::string>> not_run;  // why a side has no device
  bool simulated = false;
  bool robust_buffers = false;
  bool host_visible = false;

  // Measured at the start of a timed run.
  bool cache_flushed = false;
  PerApi<std::optional<double>> self_ratio;
  PerApi<std::optional<double>> empty_launch_us;
  PerApi<std::optional<double>> copy_gb_per_s;

  // How far a time moves between processes, at 95%: a fixed part, and a share of the time.
  PerApi<std::optional<double>> drift_us;
  PerApi<std::optional<double>> drift_share;

  [[nodiscard]] bool has_both() const { return devices.cuda && devices.vulkan; }
  [[nodiscard]] Device planning_device() const;

  // The better of the sides' copy bandwidths: the device's limit.
  [[nodiscard]] std::optional<double> bandwidth_limit() const;
};

// The share by which a kernel's time differed from its own; zero if that was not measured.
double self_error(const System& system, Api api);

constexpr double kSelfTolerance = 0.01;  // How large that may be on a quiet GPU.

struct Report {
  System system;
  std::vector<Result> results;
  bool interrupted = false;  // before its last case had finished
};

}  // namespace lanewise
