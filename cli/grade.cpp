#include "cli/grade.hpp"

#include <mutex>
#include <nlohmann/json.hpp>
#include <random>

#include "cli/commands.hpp"
#include "cli/grade_sheet.hpp"
#include "cli/simulate/program_run.hpp"
#include "common/io/files.hpp"
#include "common/io/outputs.hpp"
#include "common/io/subprocess.hpp"
#include "common/worker/interrupt.hpp"
#include "course/lessons/programs.hpp"
#include "cuda/frontend/program.hpp"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

// For each submission, if they are asked for.
struct StudentsFiles {
  std::vector<fs::path> feedback;
  std::vector<fs::path> gradescope;
};

StudentsFiles students_files(const GradeOptions& options, const Grader& grader) {
  const bool is_one_file = options.gradescope && options.gradescope->ends_with(".json");
  if (is_one_file && grader.submissions().size() > 1) {
    throw InputError("--gradescope {} holds one student's results; for several, name a folder",
                     *options.gradescope);
  }
  StudentsFiles files;
  for (const std::string& stem : file_stems(grader.submissions())) {
    if (options.feedback) files.feedback.push_back(fs::path(*options.feedback) / (stem + ".txt"));
    if (!options.gradescope) continue;
    const fs::path given = *options.gradescope;
    files.gradescope.push_back(is_one_file ? given : given / (stem + ".json"));
  }
  return files;
}

void require_sheets_writable(const GradeOptions& options, const StudentsFiles& students) {
  const OutputFlags sheets{{"-o", options.csv}, {"--json", options.json}};
  require_distinct_outputs(sheets);
  const auto require_apart = [&](const char* flag, const fs::path& path) {
    OutputFlags outputs = sheets;
    outputs.emplace_back(flag, path);
    require_distinct_outputs(outputs);
  };
  for (const fs::path& path : students.feedback) require_apart("--feedback", path);
  for (const fs::path& path : students.gradescope) require_apart("--gradescope", path);
}

fs::path spirv_of(const ProgramRequest& request, const fs::path& shader) {
  return request.built / (shader.filename().string() + ".spv");
}

// With no optimiser, which would hide faults. The compilers are those that a student runs, each in
// a process of its own, so one that crashes fails only that student.
void build_graded_program(const ProgramRequest& request, const fs::path& executable) {
  fs::create_directories(request.built);
  if (api_of_program(request.source) == Api::cuda)
    return cuda::build_program(request.source, {}, {}, executable, /*is_optimised=*/false);
  const auto compile = [&](const fs::path& source, const std::vector<std::string>& command) {
    const Completion done = run_command(command, request.built);
    throw_if_interrupted();
    if (!done.succeeded) throw InputError("{} does not compile:\n{}", source.string(), done.output);
  };
  for (const fs::path& shader : request.shaders)
    compile(shader, {"glslc", "-g", kGlslcTarget, shader, "-o", spirv_of(request, shader)});
  compile(request.source, {"c++", "-std=c++20", request.source, "-lvulkan", "-o", executable});
}

ExitCode grade_class(const GradeOptions& options) {
  Grader grader(options.rules, options.submissions, run_graded_program);
  const StudentsFiles students = students_files(options, grader);
  require_sheets_writable(options, students);
  const auto print = [&](const std::string& text) {
    if (options.csv != "-") print_unless_json(options.json, text);
  };

  const ProgressLine progress;
  progress.show("running the solution");
  grader.prepare();
  require_sheets_writable(options, students);  // Only now have the submissions been read.
  progress.show("");
  print(grading_heading(grader, Style::of(stdout)));
  const std::vector<Score> scores = grader.grade_all([&](std::size_t done) {
    progress.show(fmt::format("[{}/{}] graded", done, grader.submissions().size()));
  });
  progress.show("");

  print(grades_table(grader, scores, Style::of(stdout)));
  if (options.csv) write_output("-o", *options.csv, grades_csv(grader, scores));
  if (options.json) write_json(*options.json, grades_json(grader, scores));
  for (std::size_t i = 0; i < students.feedback.size(); ++i)
    write_output("--feedback", students.feedback[i], feedback_for(grader, scores[i]));
  for (std::size_t i = 0; i < students.gradescope.size(); ++i)
    write_json(students.gradescope[i], gradescope_results(grader, scores[i]));
  const auto passes = [](const Score& score) { return score.overall.mark == Mark::pass; };
  return std::ranges::all_of(scores, passes) ? ExitCode::passed : ExitCode::mismatch;
}

}  // namespace

// Programs are built side by side, and run one at a time, since each takes every core.
ProgramAnswer run_graded_program(const ProgramRequest& request) {
  using Clock = std::chrono::steady_clock;
  static std::mutex one_at_a_time;
  const Program program{request.source.filename(), request.built / "program"};
  if (!fs::exists(program.executable)) build_graded_program(request, program.executable);
  const TempFolder workplace;
  for (const fs::path& shader : request.shaders) {
    for (const fs::path& name : {shader.stem(), shader.filename()})
      fs::copy_file(spirv_of(request, shader), workplace.path() / (name.string() + ".spv"));
  }
  SimulateOptions options{.command = request.arguments,
                          .settings = {.profile = request.profile,
                                       .limits = request.limits,
                                       .skips_kernels = request.skips_kernels},
                          .timeout_seconds = request.timeout.count(),
                          .output_file = workplace.path() / ".output"};
  options.settings.lanes = request.lanes;
  options.command.insert(options.command.begin(), program.name);

  const std::scoped_lock lock(one_at_a_time);
  const auto start = Clock::now();
  ProgramOutcome outcome = run_program(program, options, options.settings);
  throw_if_interrupted();
  std::error_code ignored;
  const bool is_whole = fs::file_size(*options.output_file, ignored) <= kMostOutputBytes;
  return {std::move(outcome.result),
          is_whole ? std::string(text_of(read_own_file(*options.output_file))) : "",
          Clock::now() - start};
}

ExitCode grade(GradeOptions options) {
  // Short enough to type, and for a spreadsheet to keep every digit.
  if (!options.rules.seed) options.rules.seed = std::random_device()();
  defer_interrupts();  // so that the temporary folders are removed
  try {
    return grade_class(options);
  } catch (const Interrupted&) {
    complain("interrupted, so no grades were written");
    finish_interrupt();
    return ExitCode::environment;
  }
}

}  // namespace lanewise::cli
