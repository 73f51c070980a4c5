// `new --assignment`: drafts an assignment, grades it, and writes it only if it is sound.

#include "cli/grade.hpp"
#include "cli/new.hpp"
#include "common/io/files.hpp"
#include "common/text.hpp"
#include "course/grade/grader.hpp"
#include "course/grade/pair_examiner.hpp"
#include "course/lessons/blanks.hpp"
#include "course/lessons/lesson.hpp"
#include "course/lessons/programs.hpp"
#include "report/text/terminal.hpp"
#include "verify/pair/graded.hpp"
#include "verify/pair/toml.hpp"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAnswersFolder = "answers";

std::string handed_out(const std::string& name) { return fs::path(kHandoutFolder) / name; }

std::string settings_of_program(const std::string& source) {
  return fmt::format(R"(# How `lanewise grade` marks this. The students are not given it.
program = {}
# rtol = 1e-5        # how far a printed number may be from the solution's
# limits = {{ reads = 2, atomics = 40 }}

[[case]]
name = "all checks"
points = 10
args = ["{{seed}}"]
# hidden = true      # Its feedback then names only the kind of fault.
)",
                     toml_string(source));
}

// A case for each of the manifest's.
std::string settings_of_pair(const std::string& pair, const std::string& profile) {
  std::string text = "# How `lanewise grade` marks this. The students are not given it.\n";
  if (profile == "core") text += "profile = \"core\"\n";
  for (const Case& request : PairCases(pair).cases({}, kWarpLanes)) {
    std::vector<std::string> sets;
    for (const auto& [name, value] : request.chosen) sets.push_back(name + " = " + literal(value));
    text += fmt::format("\n[[case]]\nname = {}\npoints = 10\n",
                        toml_string(sets.empty() ? "all checks" : to_string(request.chosen)));
    if (!sets.empty()) text += "set = { " + join(sets) + " }\n";
  }
  return text + R"(
# [[case]]
# name = "right, at any cost"
# points = 5
# hidden = true      # Its feedback names only the kind of fault.
# limits = false     # It is not held to pair.toml's [limits].
# lanes = [32]       # A shader is tried at these widths alone.
# set = { n = 129 }  # for a pair with params
)";
}

// A teacher's own files, by their paths in the folder that they come from.
class OwnWork {
 public:
  explicit OwnWork(const Manifest& manifest)
      : folder_(whole_path(manifest.path).parent_path()), sources_(manifest, {}) {}

  void add(const fs::path& file, bool is_handed_out = true) {
    const std::string text(text_of(read_file(file)));
    files.texts[name_of(file)] = text;
    if (is_handed_out) files.texts[handed_out(name_of(file))] = text;
  }

  // Returns the names of those that the students are to write.
  std::vector<std::string> add_sources(std::optional<Api> language) {
    using File = AssignmentSources::File;
    const std::vector<File>& all = sources_.files();
    const bool has_marks =
        std::ranges::any_of(all, [](const File& file) { return marks_solution(file.text); });
    const bool has_shader =
        std::ranges::any_of(all, [](const File& file) { return file.sides.vulkan; });
    const Api api = language.value_or(has_shader ? Api::vulkan : Api::cuda);
    std::vector<std::string> blanked;
    for (const File& file : all) {
      std::string given = file.text;
      if (sources_.handout()) {
        given = file.in_handout;
      } else if (has_marks) {
        given = without_solution(file.name(), file.text);
      } else if (file.is_main && file.sides[api] && file.path.extension() != ".spv" &&
                 file.path.extension() != ".cpp") {
        given = with_empty_kernels(file.text, api == Api::cuda);
      }
      files.texts[name_of(file.path)] = file.text;
      if (!file.is_secret) files.texts[handed_out(name_of(file.path))] = given;
      if (given != file.text && !file.is_secret) blanked.push_back(file.name());
    }
    return blanked;
  }

  PairFiles files;

 private:
  [[nodiscard]] std::string name_of(const fs::path& file) const {
    const fs::path name = whole_path(file).lexically_relative(folder_);
    if (*name.begin() == "..")
      throw InputError("{} lies outside {}, so a handout cannot hold it; move it there",
                       file.string(), folder_.string());
    return name;
  }

  fs::path folder_;
  AssignmentSources sources_;
};

std::string own_page(const std::string& name, std::span<const std::string> blanked,
                     const std::string& check) {
  return fmt::format("# {}\n\nWrite the code that is missing.\n{}", name,
                     how_to_hand_in(blanked, check));
}

PairFiles from_own_program(const fs::path& source) {
  OwnWork work(manifest_of_program(source));
  const std::vector<std::string> blanked = work.add_sources(api_of_program(source));
  std::vector<std::string> names{source.filename()};
  for (const fs::path& shader : shaders_of_program(source)) names.push_back(shader.filename());
  work.files.texts[kAssignmentName] = settings_of_program(source.filename());
  work.files.texts[handed_out("README.md")] =
      own_page(source.stem(), blanked, commands_to_simulate(names, /*at_every_width=*/true) + " 1");
  return std::move(work.files);
}

// The students' copy has no `reference`, which is a solution too.
PairFiles from_own_pair(const std::string& pair, std::optional<Api> language) {
  const Manifest manifest = read_manifest(pair);
  OwnWork work(manifest);
  const std::vector<std::string> blanked = work.add_sources(language);
  for (const BufferSpec& buffer : manifest.buffers) {
    for (const auto& file : {buffer.file, buffer.expected}) {
      if (file) work.add(*file);
    }
  }
  for (const std::string& word : manifest.reference) {
    if (fs::is_regular_file(manifest.beside(word))) work.add(manifest.beside(word), false);
  }
  if (fs::exists(manifest.beside(kAssignmentName)))
    work.add(manifest.beside(kAssignmentName), false);
  const std::string text(text_of(read_file(manifest.path)));
  work.files.texts[kManifestName] = text;
  work.files.texts[handed_out(kManifestName)] = read_text_file(manifest.path, kMaxSourceBytes);
  const bool has_shader = std::ranges::any_of(
      manifest.passes, [](const PassSpec& pass) { return pass.sides.vulkan.has_value(); });
  work.files.texts[handed_out("README.md")] =
      own_page(manifest.name, blanked,
               std::string("lanewise check . --device sim") + (has_shader ? " --portability" : ""));
  return std::move(work.files);
}

// A pitfall's students mend the program, and any other's write its kernels or its shaders.
PairFiles from_course_program(const CourseProgram& program, std::optional<Api> language) {
  const Api api = language.value_or(api_of_program(program.files.front()).value());
  std::vector<std::string> names = program.files;
  std::erase_if(
      names, [&](const std::string& name) { return name.ends_with(".cu") != (api == Api::cuda); });
  if (names.empty()) throw InputError("{} has no version for --api {}", program.name, key(api));
  PairFiles files{{{kAssignmentName, settings_of_program(names.front())}}};
  std::vector<std::string> blanked;
  for (const std::string& name : names) {
    const std::string solved = files.texts[name] = program.source(name, true).text;
    const bool has_kernels = name.ends_with(".cu") || name.ends_with(".comp");
    const std::string given = files.texts[handed_out(name)] =
        has_kernels && !program.is_pitfall() ? with_empty_kernels(solved, api == Api::cuda)
                                             : program.source(name, false).text;
    if (given != solved) blanked.push_back(name);
  }
  files.texts[handed_out("README.md")] = fmt::format(
      "# {}\n\n{}\n\n{} Leave what it prints as it is.\n{}", program.summary(), program.teaches(),
      program.is_pitfall() ? "Mend the program."
      : api == Api::cuda   ? "Write the kernel."
                           : "Write the shader.",
      how_to_hand_in(blanked, commands_to_simulate(names, /*at_every_width=*/true)));
  return files;
}

struct AssignmentDraft {
  PairFiles files;
  std::string profile;
  bool is_own = false;
};

AssignmentDraft draft_assignment(const NewOptions& options) {
  if (options.sources.size() > 1 ||
      (options.sources.size() == 1 && !api_of_program(options.sources[0])))
    throw InputError(
        "draft the pair with --from-sources first, and then give it to --from with --assignment");
  const std::string from =
      options.exercise.value_or(options.sources.empty() ? options.folder : options.sources[0]);
  if (const auto named = program_named(from))
    return {from_course_program(*named->program, options.language)};
  if (api_of_program(from)) return {from_own_program(from), "", true};
  if (!options.exercise || names_pair(from))
    return {from_own_pair(from, options.language), "", true};

  const NamedVariant named = match_one_exercise(from).front();
  if (options.language == Api::cuda && named.exercise->family != Family::puzzle)
    throw InputError("{} is set as a port to GLSL; for CUDA, choose a puzzle or a program", from);
  // An assignment must not depend on the teacher's machine.
  return {copy_out_assignment(named, device_or_simulator(options), options.language),
          lesson_of(*named.exercise).profile()};
}

void require_sound(const fs::path& folder, const std::string& name) {
  const auto refuse = [&](ExitCode code, std::string why) {
    for (auto at = why.find(folder); at != std::string::npos;
         at = why.find(folder, at + name.size()))
      why.replace(at, folder.string().size(), name);
    throw Error(code, fmt::format("{} would not do as an assignment, so nothing was written: {}",
                                  name, why));
  };
  std::vector<std::string> faults;
  try {
    Grader grader({.assignment = folder, .seed = 2}, {}, run_graded_program);
    grader.prepare();
    faults = grader.warnings();
  } catch (const Error& cause) {
    refuse(cause.code(), cause.what());
  }
  if (!faults.empty()) refuse(ExitCode::bad_input, join(faults, "; and "));
}

}  // namespace

ExitCode new_assignment(const NewOptions& options) {
  const ProgressLine progress;
  progress.show("trying the solution and the handout");
  AssignmentDraft draft = draft_assignment(options);
  std::map<std::string, std::string>& texts = draft.files.texts;
  const TempFolder scratch;
  const fs::path trial = scratch.path() / "assignment";
  write_new_files(draft.files, trial);
  if (texts.try_emplace(kAssignmentName).second) {
    texts[kAssignmentName] = settings_of_pair(trial, draft.profile);
    write_file(trial / kAssignmentName, {bytes_of(texts[kAssignmentName])});
  }
  require_sound(trial, options.exercise.value_or(options.folder));

  if (texts.contains(kManifestName) && !read_manifest(trial).answers) {
    write_answers(trial, trial / kAnswersFolder);
    for (const auto& entry : fs::recursive_directory_iterator(trial / kAnswersFolder)) {
      if (entry.is_regular_file())
        texts[handed_out(entry.path().lexically_relative(trial))] =
            text_of(read_own_file(entry.path()));
    }
    texts[handed_out(kManifestName)].insert(0, fmt::format("answers = \"{}\"\n", kAnswersFolder));
  }
  // A pair becomes an assignment where it lies.
  if (!options.exercise && options.sources.empty()) {
    std::erase_if(texts, [&](const auto& file) {
      return !file.first.starts_with(handed_out("")) &&
             fs::exists(fs::path(options.folder) / file.first);
    });
  }
  write_new_files(draft.files, options.folder);

  progress.show("");
  const fs::path folder = options.folder;
  write_standard_output(
      Style{}.paragraph(Tone::plain,
                        fmt::format("Wrote {}, which has the solution, and its points in "
                                    "{}.\n{}Give the students {} alone, and "
                                    "then:\nlanewise grade {} SUBMISSION...",
                                    options.folder, kAssignmentName,
                                    draft.is_own ? "Read the handout, in case it gives something "
                                                   "away, and write the task in its README.md.\n"
                                                 : "",
                                    (folder / kHandoutFolder).string(), shell_word(options.folder)),
                        0));
  return ExitCode::passed;
}

}  // namespace lanewise::cli
