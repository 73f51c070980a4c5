#include "cli/simulate/program_run.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "cli/simulate/executable.hpp"
#include "cli/simulate/process_tree.hpp"
#include "cli/simulate/validation_log.hpp"
#include "common/io/files.hpp"
#include "common/io/temp_folder.hpp"
#include "common/text.hpp"
#include "common/worker/interrupt.hpp"
#include "cuda/frontend/program.hpp"
#include "report/text/terminal.hpp"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

// Beside the program in a build, and under lib/ once it is installed.
fs::path runtime_folder() {
  const fs::path home = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& folder : {home / "runtime", home / "../lib/lanewise/runtime"}) {
    if (fs::is_directory(folder)) return folder;
  }
  throw EnvironmentError("lib/lanewise/runtime is missing from this installation of lanewise");
}

std::string before_inherited(const std::string& ours, const char* variable) {
  const auto inherited = environment(variable);
  return inherited ? ours + ':' + *inherited : ours;
}

// Only these variables lead to the runtimes, so nothing outside the run meets them.
Environment environment_of_run(const fs::path& folder) {
  // The dynamic linker's lists cannot hold a path with a space or a colon, as an install's may be.
  const fs::path libraries = folder / "lib";
  fs::create_directory_symlink(runtime_folder(), libraries);
  if (folder.string().find_first_of(" :") != std::string::npos)
    throw EnvironmentError("TMPDIR has a space or a colon in it; set it to another folder");

  const nlohmann::json manifest{
      {"file_format_version", "1.0.0"},
      {"ICD", {{"library_path", "./lib/liblanewise_vulkan.so"}, {"api_version", "1.3.0"}}}};
  const std::string driver = (folder / "driver.json").string();
  write_file(driver, {bytes_of(manifest.dump())});

  // They are preloaded since a program's own RPATH outranks LD_LIBRARY_PATH.
  std::vector<std::string> preloaded;
  for (const char* name : {"libcudart.so.13", "libcudart.so.12", "liblanewise_preload.so"}) {
    if (fs::exists(libraries / name)) preloaded.push_back((libraries / name).string());
  }
  const std::string nvcc_flags = environment("NVCC_APPEND_FLAGS").value_or("");
  return {{runtime::kRunVariable, folder.string()},
          {"LD_PRELOAD", before_inherited(join(preloaded, ":"), "LD_PRELOAD")},
          {"ASAN_OPTIONS", before_inherited("verify_asan_link_order=0", "ASAN_OPTIONS")},
          {"NVCC_APPEND_FLAGS", nvcc_flags + " -cudart shared -lineinfo"},
          {"CUDA_VISIBLE_DEVICES", ""},  // What gets past our runtime must not reach a GPU.
          {"VK_DRIVER_FILES", driver},
          {"VK_ICD_FILENAMES", driver},
          {"VK_LOADER_DRIVERS_SELECT", "driver.json"}};
}

// At the right edge of the cursor's line, since the program writes to the same terminal.
class ProgressCorner {
 public:
  ProgressCorner() = default;
  ProgressCorner(const ProgressCorner&) = delete;
  ProgressCorner& operator=(const ProgressCorner&) = delete;
  ~ProgressCorner() { show(""); }

  void show(const std::string& text) {
    if (columns_ == 0 || text == shown_) return;
    shown_ = text;
    const std::string fitted = Style{}.paint(Tone::plain, text.substr(0, columns_ * 2 / 3));
    std::fputs(fmt::format("\0337\033[K\033[{}G{}\0338", columns_ - fitted.size(), fitted).c_str(),
               stderr);
  }

 private:
  std::size_t columns_ = Style::of(stderr).columns;
  std::string shown_;
};

class RunningProgram {
 public:
  RunningProgram(const Program& program, const SimulateOptions& options,
                 const runtime::RunSettings& settings)
      : program_(program), options_(options), journal_(start_journal(folder_.path(), settings)) {
    outcome_.lanes = settings.lanes;
    outcome_.is_weak = settings.is_weak;
  }

  ProgramOutcome run() && {
    Environment variables = environment_of_run(folder_.path());
    if (options_.settings.validate) validation_.emplace(folder_.path(), variables);
    const bool is_output_claimed =
        options_.json == "-" || options_.junit == "-" || options_.coverage == "-";
    ProcessTree::Start start{program_.executable, options_.command, variables,
                             is_output_claimed ? STDERR_FILENO : STDOUT_FILENO};
    Descriptor output;
    if (const auto& file = options_.output_file) {
      output = Descriptor(::open(file->c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
      if (!output.is_open()) throw EnvironmentError("cannot write {}", file->string());
      start.output = output.get();
      start.apart = file->parent_path();
    }
    ProcessTree processes(start);
    const std::optional<Gap> stop = watch(processes);
    const std::string activity = journal_.activity();
    const int status = processes.stop();

    runtime::Account account = journal_.read();
    outcome_.kernels = std::move(account.kernels);
    outcome_.has_opened_vulkan = journal_.tally().has_opened_vulkan;
    outcome_.stale_reads = std::move(account.stale_reads);
    outcome_.depends_on_order = journal_.tally().depends_on_order;
    Result& result = outcome_.result;
    result = {.exercise = program_.name,
              .variant = "default",
              .sides = std::move(account.traced),
              .findings = std::move(account.findings),
              .notes = std::move(account.notes),
              .gaps = std::move(account.gaps),
              .coverage = Coverage{.files = std::move(account.lines)},
              .program = {{WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
                           journal_.tally().launches}}};
    if (outcome_.has_opened_vulkan) result.params = {{"lanes", i64{outcome_.lanes}}};
    if (outcome_.is_weak) result.params.push_back({"ordering", "weak"});
    for (const runtime::KernelCount& kernel : outcome_.kernels)
      result.coverage->sides[kernel.api] = true;
    result.coverage->blocks = result.coverage->blocks_run = journal_.tally().blocks;
    if (validation_) std::ranges::move(validation_->finish(), std::back_inserter(result.findings));
    if (stop) {
      result.gaps.push_back({stop->kind, stop->text + (activity.empty() ? "" : ", " + activity)});
    } else if (status != 0) {
      outcome_.ending = WIFSIGNALED(status)
                            ? fmt::format("was killed ({})", strsignal(WTERMSIG(status)))
                            : fmt::format("exited with code {}", WEXITSTATUS(status));
    }
    const bool has_nothing_to_say = result.gaps.empty() && result.findings.empty();
    if (result.program->launches == 0 && has_nothing_to_say) result.gaps = {why_idle()};
    add_notes();
    return std::move(outcome_);
  }

 private:
  static runtime::Journal start_journal(const fs::path& folder,
                                        const runtime::RunSettings& settings) {
    settings.write(folder);
    runtime::Journal::create(folder);
    return runtime::Journal(folder);
  }

  // Until the program ends, or for the reason that it returns.
  std::optional<Gap> watch(ProcessTree& processes) {
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    ProgressCorner progress;
    try {
      while (!processes.wait(std::chrono::milliseconds(validation_ ? 10 : 100))) {
        throw_if_interrupted();
        if (validation_) validation_->drain();
        const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
        if (options_.timeout_seconds && seconds > *options_.timeout_seconds) {
          return Gap{GapKind::timed_out, fmt::format("it was stopped at the --timeout of {} s",
                                                     *options_.timeout_seconds)};
        }
        if (std::error_code ignored;
            options_.output_file &&
            fs::file_size(*options_.output_file, ignored) > kMostOutputBytes)
          return Gap{GapKind::over_budget, "it printed over " + format_bytes(kMostOutputBytes)};
        if (seconds > 1 && !options_.output_file) progress.show(progress_text(seconds));
      }
      throw_if_interrupted();
    } catch (const Interrupted&) {
      outcome_.was_interrupted = true;
      return Gap{GapKind::timed_out, "it was interrupted"};
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string progress_text(double seconds) const {
    const std::string activity = journal_.activity();
    if (activity.empty()) return "";
    return fmt::format("[{:.0f} s, {}] {}", seconds, plural(journal_.tally().findings, "finding"),
                       activity);
  }

  [[nodiscard]] Gap why_idle() const {
    const auto obstacle =
        outcome_.has_opened_vulkan ? std::nullopt : cuda_obstacle(program_.executable);
    if (obstacle) return {GapKind::not_covered, *obstacle};
    return {GapKind::nothing_stored,
            outcome_.has_opened_vulkan
                ? "it launched nothing"
                : "it launched nothing; a CUDA program must be linked with `-cudart shared`"};
  }

  void add_notes() {
    const runtime::Tally& tally = journal_.tally();
    Result& result = outcome_.result;
    const auto note_if = [&](bool is_so, std::string text) {
      if (is_so) result.notes.push_back(remark(std::move(text)));
    };
    const u64 launches = result.program->launches;
    const u64 watched = launches - tally.unwatched;
    if (launches > 0 && watched == 0)
      result.gaps.push_back({GapKind::nothing_stored, "--only matches none of its kernels"});
    note_if(watched < launches,
            fmt::format("the detectors watched {} of {} launches, as --only or --first asked",
                        watched, launches));
    note_if(tally.depends_on_width && options_.lanes.empty() && !options_.portability,
            fmt::format("its shaders use subgroups, and ran at {} lanes alone; --portability tries "
                        "the other widths",
                        outcome_.lanes));
    note_if(tally.lacks_lines,
            "some of its code has no line information, so those lines are not counted");
    note_if(tally.has_read_times, "the times that the program measured mean nothing here");
    note_if(tally.captured > 0, fmt::format("captured {} in {}", plural(tally.captured, "pair"),
                                            options_.settings.capture));
  }

  const Program& program_;
  const SimulateOptions& options_;
  TempFolder folder_;
  runtime::Journal journal_;
  std::optional<ValidationLog> validation_;
  ProgramOutcome outcome_;
};

}  // namespace

Program prepare_program(const SimulateOptions& options, const TempFolder& scratch) {
  const std::filesystem::path word = options.command.front();
  if (word.extension() != ".cu") {
    if (!options.defines.empty() || !options.include.empty())
      throw InputError("-D and -I are for a .cu, and {} is none", word.string());
    return {word.filename().string(), find_executable(word)};
  }
  const ProgressLine progress;
  progress.show("compiling " + word.string());
  Program built{word.filename().string(), scratch.path() / word.stem()};
  cuda::build_program(word, options.defines, options.include, built.executable,
                      options.is_optimised);
  return built;
}

ProgramOutcome run_program(const Program& program, const SimulateOptions& options,
                           const runtime::RunSettings& settings) {
  return RunningProgram(program, options, settings).run();
}

}  // namespace lanewise::cli
