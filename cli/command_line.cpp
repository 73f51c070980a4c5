#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <cmath>

#include "cli/commands.hpp"
#include "cli/languages.hpp"
#include "cli/simulate/options.hpp"
#include "cli/tune.hpp"
#include "common/check/profile.hpp"
#include "common/io/files.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "common/version.hpp"
#include "course/lessons/programs.hpp"
#include "report/text/terminal.hpp"

namespace lanewise::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  lanewise new first --from program-add-constant   a first program, to read and run
  lanewise simulate first/add_constant.cu
  lanewise new p1 --from puzzle-map && lanewise check p1
  lanewise simulate --lanes 32,64 ./my-tests
  lanewise new my-pair && lanewise check my-pair --portability
  lanewise run                                     check and time every exercise
  lanewise run invert --input image=photo.png --save out
  lanewise trace divergence/paths --set paths=2
  lanewise explain pitfall-32-lanes
  lanewise new homework --from puzzle-stencil --assignment
  lanewise grade homework class/* -o grades.csv --feedback notes
  lanewise report results.json -o report.html

Exit codes: 0 passed, 1 a mismatch or a finding, 2 bad usage or input,
3 something was not examined or not decided, or the environment failed.)";

// An option whose one value is handed to `take`, which may refuse it with an InputError.
CLI::Option* add_text(CLI::App& command, const std::string& name, const std::string& form,
                      const std::string& help,
                      const std::function<void(const std::string&)>& take) {
  return command.add_option_function<std::string>(name, take, help)->option_text(form);
}

void add_json(CLI::App& command, std::optional<std::string>& path) {
  add_text(command, "--json", "FILE", "Write JSON to FILE; - is standard output",
           [&path](const std::string& text) { path = text; });
}

void add_coverage(CLI::App& command, std::optional<std::string>& path) {
  add_text(command, "--coverage", "FILE", "Write the lines that ran to FILE, for lcov's genhtml",
           [&path](const std::string& text) { path = text; });
}

u64 parse_search(const std::string& text) {
  const auto count = parse_size(text);
  if (!count || *count < 0)
    throw InputError("--search cannot be '{}'; it takes a number of cases, or 0 for none", text);
  return static_cast<u64>(*count);
}

u64 parse_seed(const std::string& text) {
  const auto seed = parse_integer(text);
  if (!seed || *seed < 0)
    throw InputError("--seed cannot be '{}'; it takes a whole number from 0 to 2^63 - 1", text);
  return static_cast<u64>(*seed);
}

double parse_timeout(const std::string& text) {
  constexpr double kLongest = 1e6;
  double seconds = 0;
  if (!CLI::detail::lexical_cast(text, seconds) || !(seconds > 0 && seconds <= kLongest)) {
    throw InputError("--timeout cannot be '{}'; it takes seconds, above 0 and up to {:.0f}", text,
                     kLongest);
  }
  return seconds;
}

double parse_threshold(const std::string& text) {
  double percent = 0;
  const std::string number = text.ends_with('%') ? text.substr(0, text.size() - 1) : text;
  if (!CLI::detail::lexical_cast(number, percent) || !(percent >= 0 && std::isfinite(percent)))
    throw InputError("--threshold cannot be '{}'; it takes a percentage, such as 5", text);
  return percent;
}

PerApi<bool> parse_api(const std::string& text) {
  if (text != "cuda" && text != "vulkan" && text != "both") {
    throw InputError("--api cannot be '{}'; it takes cuda, vulkan or both", text);
  }
  return {text != "vulkan", text != "cuda"};
}

std::vector<u32> parse_lanes(const std::string& text) {
  std::vector<u32> lanes;
  for (const std::string& part : split(text, ',')) {
    const i64 width = parse_integer(trimmed(part)).value_or(0);
    if (!is_subgroup_width(width))
      throw InputError("--lanes cannot be '{}'; {}", text, kSubgroupWidths);
    add_once(lanes, static_cast<u32>(width));
  }
  return lanes;
}

// Those that say what is run, for any command that runs it.
void add_case_options(CLI::App& command, RunOptions& options) {
  SelectionOptions& selection = options.selection;
  command.add_option("--set", selection.sets, "Set or sweep a param; 2^20 is a number")
      ->option_text("NAME=V[,V...]")
      ->allow_extra_args(false);
  command.add_option("--input", selection.inputs, "Fill a buffer from a .npy or PNG file")
      ->option_text("BUFFER=FILE")
      ->allow_extra_args(false);
  add_text(command, "--seed", "N", "Seed of the random inputs (1)",
           [&](const std::string& text) { selection.seed = parse_seed(text); });
  add_text(command, "--api", "cuda|vulkan|both", "Which sides run (both)",
           [&](const std::string& text) { options.device.wanted = parse_api(text); });
  add_text(command, "--lanes", "N[,N...]", "The shader's widths, for --device sim or --portability",
           [&](const std::string& text) { selection.lanes = parse_lanes(text); });
  add_text(command, "--timeout", "SECONDS", "The limit for each case (120)",
           [&](const std::string& text) { options.timeout_seconds = parse_timeout(text); });
  command.add_flag("--robust-buffers", options.device.robust_buffers,
                   "Turn on Vulkan's robust buffer access");
  add_json(command, options.json);
}

void add_trace_options(CLI::App& command, TraceOptions& options) {
  command
      .add_option("WHAT", options.run.selection.what,
                  "exercise, exercise/variant, a pair, or a whole program")
      ->required()
      ->expected(1);
  command.add_option("ARG", options.arguments, "A whole program's arguments, after --");
  const auto add_index = [&](const std::string& flag, const char* help, auto& index) {
    add_text(command, flag, "N", help, [flag, &index](const std::string& text) {
      const auto number = parse_integer(text);
      if (!number || !std::in_range<std::int32_t>(*number) || *number < 0)
        throw InputError("{} cannot be '{}'; it takes a whole number from 0", flag, text);
      index = static_cast<u32>(*number);
    });
  };
  add_index("--block", "Which block, counted along x first (0)", options.warp.block);
  add_index("--warp", "Which of its warps or subgroups (0)", options.warp.warp);
  add_text(command, "--kernel", "GLOB", "In a whole program, which kernel (any)",
           [&](const std::string& text) { options.kernel = text; });
  add_index("--launch", "And which of its launches, from 1 (1)", options.launch);
  command.add_flag("--all", options.shows_all,
                   "Show more rounds of each loop, and every lane's value");
  add_text(command, "-o,--output", "FILE.html", "Also write a page that steps through it",
           [&](const std::string& text) { options.page = text; });
  add_case_options(command, options.run);
}

void add_run_options(CLI::App& command, RunOptions& options) {
  SelectionOptions& selection = options.selection;
  command.add_option(
      "WHAT", selection.what,
      "exercise, exercise/variant, a glob, or a pair.toml or its folder; the course if none");
  add_case_options(command, options);
  add_text(command, "--save", "DIR", "Write the buffers under DIR/exercise/variant/api/",
           [&](const std::string& text) { selection.save_to = text; });
  command
      .add_option("--device", options.device.device,
                  "As `lanewise devices` shows them; sim is the simulator")
      ->option_text("N|UUID|sim");
  command.add_flag_callback(
      "--no-simulate", [&] { options.simulates = false; }, "Use real devices alone");
  command.add_flag("--require-gpu", options.required.both_apis,
                   "Exit 3 unless both APIs run on one GPU");
  command.add_flag("--strict", options.required.strict,
                   "Exit 3 unless every output had something to be compared with");
  command.add_flag("--validate", options.device.validate,
                   "Fail a case on any warning from Vulkan's validation layers");
  command.add_flag("--warm", options.device.warm, "Do not flush L2 before each timed sample");
  command.add_flag("--details", options.details,
                   "Show registers, memory and code size, and what could explain a ratio; on the "
                   "simulator, counts by line");
  command.add_flag("--host-visible", options.device.host_visible,
                   "Put Vulkan's buffers in host-visible memory");
  command.add_flag("--run-reference", selection.run_reference,
                   "Let a pair run its reference command");
  add_text(command, "--junit", "FILE", "Write JUnit XML to FILE; - is standard output",
           [&](const std::string& text) { options.junit = text; });
}

void add_check_options(CLI::App& command, RunOptions& options) {
  add_run_options(command, options);
  add_text(command, "--baseline", "RESULTS.json",
           "Findings that are in it are known, and do not fail",
           [&](const std::string& text) { options.baseline = text; });
  add_coverage(command, options.coverage);
  add_text(command, "--search", "N",
           "How many further sizes and inputs to try for a pair (a few seconds' worth)",
           [&](const std::string& text) { options.search = parse_search(text); });
  CLI::Option* portability = command.add_flag(
      "--portability", options.portability,
      "Also run the shader as other GPUs would, and hold it to a profile's limits");
  add_text(command, "--profile", "desktop|core", "What --portability lets other GPUs do (desktop)",
           [&](const std::string& text) { options.profile = Profile::named(text).name; })
      ->needs(portability);
}

void add_new_options(CLI::App& command, NewOptions& options) {
  command.add_option("DIR", options.folder, "The folder to write it in")->required();
  CLI::Option* from =
      add_text(command, "--from", "NAME",
               "Copy out a program, a puzzle or an exercise; for --assignment, also a path",
               [&](const std::string& text) { options.exercise = text; });
  CLI::Option* assignment =
      command.add_flag("--assignment", options.is_assignment,
                       "Write it as an assignment for `grade`, with a handout for the students");
  add_text(command, "--api", "cuda|vulkan", "The side that the students write",
           [&](const std::string& text) {
             const PerApi<bool> sides = parse_api(text);
             if (sides.cuda && sides.vulkan) throw InputError("--api takes cuda or vulkan here");
             options.language = sides.cuda ? Api::cuda : Api::vulkan;
           })
      ->needs(assignment);
  command.add_option("--device", options.device, "The device whose width the copy is for")
      ->option_text("N|UUID|sim")
      ->needs(from);
  CLI::Option* sources = command
                             .add_option("--from-sources", options.sources,
                                         "Draft a manifest for a kernel, a shader or both instead")
                             ->expected(1, 2)
                             ->excludes(from)
                             ->option_text("FILE...");
  command
      .add_option("-D", options.defines,
                  "Define a macro for them; after cuda: or glsl:, for one side")
      ->option_text("NAME[=V]")
      ->allow_extra_args(false)
      ->needs(sources);
  command.add_option("-I", options.include, "Look for their headers there too")
      ->option_text("DIR")
      ->allow_extra_args(false)
      ->needs(sources);
  command
      .add_option("--preamble", options.preambles,
                  "A file to read before the sources; cuda:FILE or glsl:FILE for one")
      ->option_text("FILE")
      ->allow_extra_args(false)
      ->needs(sources);
  command.add_option("--kernel", options.kernel, "Which kernel, with a template's <arguments>")
      ->option_text("NAME")
      ->needs(sources);
}

void add_grade_options(CLI::App& command, GradeOptions& options) {
  GradingRules& rules = options.rules;
  command.add_option("ASSIGNMENT", rules.assignment, "The teacher's folder, with its solution")
      ->required();
  command.add_option("SUBMISSION", options.submissions, "Each student's folder, zip or file")
      ->required();
  add_text(command, "-o,--output", "FILE.csv", "Write a row for each submission",
           [&](const std::string& text) { options.csv = text; });
  add_text(command, "--feedback", "DIR", "Write a file there for each student to read",
           [&](const std::string& text) { options.feedback = text; });
  add_text(command, "--gradescope", "FILE.json|DIR",
           "Write Gradescope's results; in a folder, for several",
           [&](const std::string& text) { options.gradescope = text; });
  add_json(command, options.json);
  const auto add_list = [&](const char* flag, auto& words, const char* form, const char* help) {
    command.add_option(flag, words, help)->option_text(form)->allow_extra_args(false);
  };
  add_list("--require", rules.required, "FILE", "A source that every submission must have");
  add_list("--keep-input", rules.kept_inputs, "BUFFER",
           "An input whose order matters, and which is not to be drawn afresh");
  add_list("--set", rules.sets, "NAME=V[,V...]", "Set or sweep a param");
  add_text(command, "--seed", "N", "Seed of the inputs (a new one for each run)",
           [&](const std::string& text) { rules.seed = parse_seed(text); });
  add_text(command, "--search", "N",
           "How many further sizes and inputs to try for each case (a few seconds' worth in all)",
           [&](const std::string& text) { rules.search = parse_search(text); });
  add_text(command, "--lanes", "N[,N...]", "The widths that a shader must be right at (4 to 128)",
           [&](const std::string& text) { rules.lanes = parse_lanes(text); });
  add_text(command, "--profile", "desktop|core",
           "What other GPUs may do (the assignment's, or desktop)",
           [&](const std::string& text) { rules.profile = Profile::named(text).name; });
  add_text(command, "--timeout", "SECONDS",
           "The limit for each run (5, and ten times the solution's time)",
           [&](const std::string& text) { rules.timeout_seconds = parse_timeout(text); });
}

// For the shells' completions: the commands, or after one of them its flags and the exercises.
void print_completions(const CLI::App& app, const std::string& after) {
  std::vector<std::string> words;
  const CLI::App* chosen = &app;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (after.empty() && !command->get_group().empty()) words.push_back(command->get_name());
    if (command->get_name() == after) chosen = command;
  }
  bool takes_exercise = false;
  for (const CLI::Option* option : chosen->get_options()) {
    for (const std::string& name : option->get_lnames()) words.push_back("--" + name);
    takes_exercise = takes_exercise || option->check_name("WHAT") || option->check_name("NAME") ||
                     option->check_name("--from");
  }
  if (after == "new" || after == "explain") {
    for (const CourseProgram& program : course_programs()) words.push_back(program.name);
  }
  for (const Exercise& exercise : takes_exercise ? catalog() : std::span<const Exercise>()) {
    words.push_back(exercise.name);
    for (const Variant& variant : exercise.variants)
      words.push_back(exercise.name + "/" + variant.name);
  }
  write_standard_output(join(words, "\n") + '\n');
}

void add_disassemble_options(CLI::App& command, DisassembleOptions& options) {
  command.add_option("WHAT", options.selection.what, "As for run")->required();
  command.add_option("--set", options.selection.sets, "Set or sweep a param")
      ->option_text("NAME=V[,V...]")
      ->allow_extra_args(false);
  CLI::Option* target = command.add_option(
      "--target", options.target, "An AMD chip, such as gfx1100, to compile for with no GPU");
  command.add_option("--device", options.device.device, "As `lanewise devices` shows them")
      ->option_text("N|UUID")
      ->excludes(target->option_text("NAME"));
  command.add_flag("--mix-only", options.mix_only, "Show the tables, and not the code");
}

// All that follows PROGRAM is the program's own.
void add_simulate_options(CLI::App& command, SimulateOptions& options) {
  runtime::RunSettings& settings = options.settings;
  command.positionals_at_end()
      ->add_option("PROGRAM", options.command, "An executable or a .cu, and then its arguments")
      ->required();
  const auto add_list = [&](const char* flag, auto& words, const char* form, const char* help) {
    command.add_option(flag, words, help)->option_text(form)->allow_extra_args(false);
  };
  add_list("-D", options.defines, "NAME[=V]", "Define a macro for a .cu");
  add_list("-I", options.include, "DIR", "Look for its headers there too");
  add_text(command, "--lanes", "N[,N...]", "Run a Vulkan program once at each width (32)",
           [&](const std::string& text) { options.lanes = parse_lanes(text); });
  command.add_flag("--portability", options.portability,
                   "Run it at each width from 4 to 128, and with stale reads");
  add_text(command, "--vendor", "NAME", "Whose the Vulkan device says that it is, such as amd",
           [&](const std::string& text) { settings.vendor = runtime::Vendor::named(text).name; });
  add_text(command, "--profile", "desktop|core",
           "The device's limits, and how strict to be (desktop)",
           [&](const std::string& text) { settings.profile = Profile::named(text).name; });
  add_list("--only", settings.only, "GLOB", "Watch only these kernels; the rest just run");
  add_text(command, "--first", "N", "Watch only the first N launches of each kernel",
           [&](const std::string& text) {
             const i64 count = parse_size(text).value_or(0);
             if (count < 1)
               throw InputError("--first cannot be '{}'; it takes a number from 1", text);
             settings.first = count;
           });
  add_text(command, "--capture", "DIR", "Write each kernel's first launch there, as a pair",
           [&](const std::string& text) { settings.capture = text; });
  add_text(command, "--seed", "N", "Seed of the simulator's choices (1)",
           [&](const std::string& text) { settings.seed = parse_seed(text); });
  add_text(command, "--timeout", "SECONDS", "The limit for each run of the program (none)",
           [&](const std::string& text) { options.timeout_seconds = parse_timeout(text); });
  command.add_flag("--validate", settings.validate, "Also run Vulkan's validation layer");
  command.add_flag("--details", options.details, "List the kernels, with their launches");
  add_text(command, "--baseline", "RESULTS.json",
           "Findings that are in it are known, and do not fail",
           [&](const std::string& text) { options.baseline = text; });
  add_json(command, options.json);
  add_text(command, "--junit", "FILE", "Write JUnit XML to FILE; - is standard output",
           [&](const std::string& text) { options.junit = text; });
  add_coverage(command, options.coverage);
}

void add_report_options(CLI::App& command, ReportOptions& options) {
  command.add_option("RESULTS", options.inputs, "Files that --json wrote")->required();
  command.add_option("-o,--output", options.output, "The .html, .md or .csv file to write")
      ->option_text("FILE")
      ->required();
}

void add_compare_options(CLI::App& command, CompareOptions& options) {
  command.add_option("OLD", options.before, "The earlier results")->required();
  command.add_option("NEW", options.after, "The later results")->required();
  add_text(command, "--threshold", "PERCENT", "The least change of a time that counts (5)",
           [&](const std::string& text) { options.threshold_percent = parse_threshold(text); });
}

void add_tune_command(CLI::App& app, ExitCode& code) {
  const auto options = std::make_shared<TuneOptions>();
  CLI::App& command =
      *app.add_subcommand("tune", "Measure the best params on this card, and keep them");
  command.callback([options, &code] { code = tune(*options); });
  command.add_option("WHAT", options->what, "As for run; the primitives and gemm if none");
  command.add_option("--set", options->sets, "Tune for these sizes, and not the usual ones")
      ->option_text("SIZE=V[,V...]")
      ->allow_extra_args(false);
  add_text(command, "--api", "cuda|vulkan|both", "Which sides are tuned (both)",
           [options](const std::string& text) { options->device.wanted = parse_api(text); });
  command.add_option("--device", options->device.device, "As `lanewise devices` shows them")
      ->option_text("N|UUID");
  command.add_flag("--details", options->details, "Show every candidate's time");
}

// Names the nearest command, where the parser would only say that a word was not expected.
void require_known_command(const CLI::App& app, const std::string& word) {
  std::vector<std::string> known;
  for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  if (word.starts_with('-') || std::ranges::count(known, word) > 0) return;
  throw InputError("'{}' is not a command{}; see `lanewise --help`", word, suggestion(word, known));
}

}  // namespace

ExitCode dispatch(int argc, char** argv) {
  CLI::App app(
      "Finds the faults in GPU code, with or without a GPU: in a whole CUDA or Vulkan program, "
      "and\n"
      "in a port from one to the other. It also teaches both, and grades a class.",
      "lanewise");
  app.set_version_flag("--version", fmt::format("lanewise {} ({})", version(), commit()));
  app.require_subcommand(1);

  ExitCode code = ExitCode::passed;
  RunOptions run_options;
  TraceOptions trace_options;
  NewOptions new_options;
  GradeOptions grade_options;
  ListOptions list_options;
  DisassembleOptions disassemble_options;
  ReportOptions report_options;
  CompareOptions compare_options;
  std::optional<std::string> devices_json;
  std::string lesson;

  add_run_options(*app.add_subcommand("run", "Check, then time")->callback([&] {
    run_options.selection.timed = true;
    run_options.device.explains_gaps = run_options.details;
    code = run(run_options);
  }),
                  run_options);
  add_check_options(*app.add_subcommand("check", "Check only, at edge sizes too")->callback([&] {
    code = run(run_options);
  }),
                    run_options);
  add_trace_options(
      *app.add_subcommand("trace", "Follow one warp on the simulator, line by line")->callback([&] {
        code = trace(trace_options);
      }),
      trace_options);
  SimulateOptions simulate_options;
  add_simulate_options(
      *app.add_subcommand("simulate", "Run a whole program on the simulator")->callback([&] {
        code = simulate(simulate_options);
      }),
      simulate_options);
  add_new_options(*app.add_subcommand("new", "Write a working pair to start from")->callback([&] {
    code = new_pair(new_options);
  }),
                  new_options);
  add_grade_options(
      *app.add_subcommand("grade", "Grade a class's submissions on the simulator")->callback([&] {
        code = grade(grade_options);
      }),
      grade_options);
  app.add_subcommand("explain", "Show a lesson, with both sources side by side")
      ->callback([&] { code = explain(lesson); })
      ->add_option("NAME", lesson, "exercise or exercise/variant, as `lanewise list` shows them")
      ->required();
  add_disassemble_options(
      *app.add_subcommand("disassemble", "Show both sides' machine code")->callback([&] {
        code = disassemble(disassemble_options);
      }),
      disassemble_options);
  CLI::App& lister = *app.add_subcommand("list", "Show the exercises")->callback([&] {
    code = list(list_options);
  });
  lister.add_option("WHAT", list_options.what, "Show these, with what each param takes");
  add_json(lister, list_options.json);
  add_json(*app.add_subcommand("devices", "Show the devices, their limits and what is missing")
                ->callback([&] { code = devices(devices_json); }),
           devices_json);
  add_report_options(
      *app.add_subcommand("report", "Write results as HTML, Markdown or CSV")->callback([&] {
        code = report(report_options);
      }),
      report_options);
  add_compare_options(
      *app.add_subcommand("compare", "Exit 1 on a new failure or a slowdown")->callback([&] {
        code = compare(compare_options);
      }),
      compare_options);
  add_tune_command(app, code);
  app.add_subcommand("worker")->group("")->callback(work_for_parent);
  std::string completed;
  app.add_subcommand("complete")
      ->group("")
      ->callback([&] { print_completions(app, completed); })
      ->add_option("COMMAND", completed);
  app.footer(kFooter);

  if (argc > 1) require_known_command(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError("{}; see `lanewise --help`", error.what());
  }
  return code;
}

}  // namespace lanewise::cli
