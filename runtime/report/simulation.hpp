#pragma once

// What both runtimes share inside the user's process: a session, the one way to launch on it, and
// the way back to `lanewise simulate`. One thread at a time may launch; any may report.

#include <map>
#include <mutex>
#include <set>
#include <variant>

#include "runtime/channel/journal.hpp"
#include "runtime/channel/settings.hpp"
#include "simulator/session/session.hpp"
#include "simulator/views/lines_run.hpp"

namespace lanewise::runtime {

// What `--capture` needs beside the launch itself.
struct KernelOrigin {
  std::string_view ptx;
  std::string symbol;
  sim::KernelModule* module = nullptr;
};
struct ShaderOrigin {
  const vulkan::Shader* shader = nullptr;
  const vulkan::Interface* interface = nullptr;
  std::optional<u32> required_lanes;
};

struct ProgramLaunch {
  std::string name;  // the kernel's, as the source spells it and with no parameters: "scale<float>"
  std::variant<KernelOrigin, ShaderOrigin> origin;
  sim::LaunchRequest request;  // What follows from the run's settings is filled in.
};

struct Launched {
  u64 number = 0;     // among the launches of this process, from 1
  std::string label;  // "`scale` (launch 3)"
  bool is_watched = true;
  // Its findings and notes have been reported, and so has a launch that was given up. One that is
  // not watched has no footprint.
  sim::LaunchResult result;
};

class Simulation {
 public:
  // That of this process, which lasts until it ends; null unless `lanewise simulate` started it.
  static Simulation* of_process(Api api);

  [[nodiscard]] const RunSettings& settings() const { return settings_; }
  [[nodiscard]] sim::Session& session() { return session_; }

  Launched launch(ProgramLaunch launch);

  // Each reaches the command at once, and only the first time.
  void report(Finding finding);
  void report(std::vector<Finding> findings);
  void note(const Note& note);

  // A finding that stands unless it is withdrawn, as when the program fetches the error.
  [[nodiscard]] u64 report_provisionally(Finding finding);
  void withdraw(u64 ticket);

  // The run then exits 3. `why` is a whole sentence: "cudaGraphicsMapResources is not simulated".
  void not_covered(const std::string& why);

  // The program has asked for a time, so the summary says that those mean nothing.
  void note_timing() { journal_.tally().has_read_times = true; }

  [[nodiscard]] const Journal& journal() const { return journal_; }

 private:
  Simulation(Api api, const std::filesystem::path& folder);

  struct KernelState {
    u32 counter = 0;
    bool is_chosen = true;  // by --only
    u64 launches = 0;
  };

  KernelState& state_of(const std::string& name);
  sim::LaunchResult run_and_view(ProgramLaunch& launch);
  sim::LaunchResult capture(ProgramLaunch& launch);
  void report_launch(const Launched& launched);
  void report_lines(const std::shared_ptr<const sim::Program>& program,
                    std::span<const u8> entered);
  u32 count(Finding finding);

  Api api_;
  RunSettings settings_;
  Journal journal_;
  sim::Session session_;
  std::map<std::string, KernelState> kernels_;
  u64 launches_ = 0;
  u64 traceable_launches_ = 0;
  std::size_t notes_sent_ = 0;
  std::set<const sim::Kernel*> captured_;
  std::map<std::weak_ptr<const sim::Program>, sim::LinesRun, std::owner_less<>> lines_run_;
  std::set<std::string> sources_sent_;

  std::mutex reporting_;
  std::map<std::string, u32> faults_;  // their counters
  std::set<std::string> said_;
};

}  // namespace lanewise::runtime
