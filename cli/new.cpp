#include <filesystem>

#include "cli/commands.hpp"
#include "cli/draft.hpp"
#include "cli/new.hpp"
#include "common/io/files.hpp"
#include "common/io/npy.hpp"
#include "common/text.hpp"
#include "common/worker/worker.hpp"
#include "course/lessons/copy_out.hpp"
#include "course/lessons/lesson.hpp"
#include "course/lessons/programs.hpp"
#include "course/lessons/puzzle.hpp"
#include "report/text/terminal.hpp"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

constexpr u32 kStarterCount = 1000;
constexpr const char* kStarterExpected = "y.npy";

constexpr const char* kStarterManifest = R"toml(format = 1

[params]
n = {{ value = {}, min = 0 }}   # `check` searches from `min` to the value, or to a `max`.

[buffers.x]
type = "u32"
count = "n"
fill = "iota"          # or "zeros", "random", "special" or a number; or file = "x.npy"

[buffers.y]
type = "u32"
count = "n"
output = true
compare = "exact"      # or "permutation", {{ ulp = 2 }} or {{ rtol = 1e-5, atol = 0 }}
expected = "{}"     # Optional. Remove or replace it when you change the computation.

[[pass]]
cuda = {{ file = "square.cu", kernel = "square" }}
glsl = {{ file = "square.comp" }}
grid = ["ceil_div(n, 128)"]
block = [128]
args = ["x", "y", "u32:n"]   # For the shader, buffers take the bindings and scalars the push constants.
)toml";

constexpr const char* kStarterKernel =
    R"(__global__ void square(const unsigned* x, unsigned* y, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * x[i];
}
)";

constexpr const char* kStarterShader = R"(#version 450

layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < n) y[i] = x[i] * x[i];
}
)";

void require_absent(const fs::path& path) {
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(path, ignored))) {
    throw InputError("{} exists, and `new` overwrites nothing; choose another folder",
                     path.string());
  }
  require_writable(path);
}

PairFiles starter() {
  Bytes squares(kStarterCount * sizeof(u32));
  for (u32 i = 0; i < kStarterCount; ++i) writable_as<u32>(squares)[i] = i * i;
  const Array expected{
      ElementType::of<u32>(), {kStarterCount}, std::make_shared<Bytes>(std::move(squares))};
  return {{{kManifestName, fmt::format(kStarterManifest, kStarterCount, kStarterExpected)},
           {"square.cu", kStarterKernel},
           {"square.comp", kStarterShader}},
          {{kStarterExpected, expected}}};
}

Device planning_device_of(const std::string& device) {
  return Worker({.device = device}).open().planning_device();
}

// A puzzle is the same on every machine. Nor need a copy have a device at all.
PairFiles copy_for_a_device(const NamedVariant& named, const NewOptions& options) {
  if (named.exercise->family == Family::puzzle) {
    const Device device = device_or_simulator(options);
    return *options.exercise == named.name() ? copy_out(named, device)
                                             : copy_out_puzzle(named, device);
  }
  try {
    return copy_out(named, planning_device_of(options.device));
  } catch (const EnvironmentError&) {
    if (!options.device.empty()) throw;
    return copy_out(named, device_or_simulator(options));
  }
}

std::string next_step(const NewOptions& options) {
  const std::string folder = shell_word(options.folder);
  if (!options.sources.empty())
    return "Correct the lines marked CHECK, then: lanewise check " + folder;
  if (!options.exercise) return "Next: lanewise check " + folder;

  const NamedVariant named = match_one_exercise(*options.exercise).front();
  const Exercise& exercise = *named.exercise;
  if (exercise.family == Family::puzzle && *options.exercise != named.name()) {
    return fmt::format("Read README.md there, and fill in {} or {}. Then: lanewise check {}",
                       blank_source(exercise, Api::cuda).name,
                       blank_source(exercise, Api::vulkan).name, folder);
  }
  const Lesson lesson = lesson_of(exercise);
  std::string text = fmt::format("Next: lanewise check {}{}", folder, check_flags(exercise));
  if (exercise.family != Family::lesson) return text;
  if (!lesson.profile().empty())
    return text + "\nOne device alone may hide the fault, so those flags simulate the others.";
  return fmt::format(
      "{}\nThe simulator cannot show this fault, so `grade` cannot either, and `check` fails only "
      "on a "
      "driver that has it.\n{}",
      text, lesson.shows_on);
}

void write_program(const NamedProgram& named, const fs::path& folder) {
  PairFiles files;
  for (const std::string& file : named.program->files)
    files.texts[file] = named.program->source(file, named.is_solved).text;
  write_new_files(files, folder);
  write_standard_output(Style{}.paragraph(
      Tone::plain,
      fmt::format("Wrote {} in {}. Read {}, and run it there:\n{}", join(named.program->files),
                  folder.string(), named.program->files.front(),
                  commands_to_simulate(named.program->files)),
      0));
}

PairFiles files_for(const NewOptions& options) {
  if (options.exercise)
    return copy_for_a_device(match_one_exercise(*options.exercise).front(), options);
  if (options.sources.empty()) return starter();
  return {{{kManifestName, draft_manifest(options)}}};
}

}  // namespace

Device device_or_simulator(const NewOptions& options) {
  return planning_device_of(options.device.empty() ? std::string(kSimulator) : options.device);
}

void write_new_files(const PairFiles& files, const fs::path& folder) {
  for (const auto& [name, array] : files.arrays) require_absent(folder / name);
  for (const auto& [name, text] : files.texts) require_absent(folder / name);
  for (const auto& [name, array] : files.arrays) write_npy(folder / name, array);
  for (const auto& [name, text] : files.texts) write_file(folder / name, {bytes_of(text)});
}

ExitCode new_pair(const NewOptions& options) {
  const fs::path folder = options.folder;
  if (folder.empty()) throw InputError("DIR is empty; name the folder to write");
  if (options.is_assignment) return new_assignment(options);
  if (const auto program = program_named(options.exercise.value_or(""))) {
    write_program(*program, folder);
    return ExitCode::passed;
  }
  if (const auto text = with_other_side(options)) {
    write_file(folder / kManifestName, {bytes_of(*text)});
    write_standard_output(
        Style{}.paragraph(Tone::plain,
                          fmt::format("Added {} to {}. {}", options.sources.front(),
                                      (folder / kManifestName).string(), next_step(options)),
                          0));
    return ExitCode::passed;
  }
  require_absent(folder / kManifestName);
  write_new_files(files_for(options), folder);
  write_standard_output(Style{}.paragraph(
      Tone::plain,
      fmt::format("Wrote {}. {}", (folder / kManifestName).string(), next_step(options)), 0));
  return ExitCode::passed;
}

}  // namespace lanewise::cli
