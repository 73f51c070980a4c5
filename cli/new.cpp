#include <filesystem>

#include "cli/commands.hpp"
#include "cli/draft.hpp"
#include "common/io/files.hpp"
#include "common/io/npy.hpp"
#include "common/text.hpp"
#include "common/worker/worker.hpp"
#include "course/lessons/copy_out.hpp"
#include "course/lessons/lesson.hpp"
#include "report/text/terminal.hpp"
#include "verify/pair/graded.hpp"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

constexpr u32 kStarterCount = 1000;
constexpr const char* kStarterExpected = "y.npy";

constexpr const char* kStarterManifest = R"toml(format = 1

[params]
n = {}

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

// An assignment must not depend on the teacher's machine. Nor need a copy have a device at all.
PairFiles copy_for_a_device(const NamedVariant& named, const NewOptions& options) {
  const auto opened = [](const std::string& device) {
    return Worker({.device = device}).open().planning_device();
  };
  const std::string simulator(kSimulator);
  if (options.is_assignment)
    return copy_out_assignment(named, opened(options.device.empty() ? simulator : options.device));
  try {
    return copy_out(named, opened(options.device));
  } catch (const EnvironmentError&) {
    if (!options.device.empty()) throw;
    return copy_out(named, opened(simulator));
  }
}

std::string next_step(const NewOptions& options) {
  const std::string folder = shell_word(options.folder);
  if (!options.sources.empty())
    return "Correct the lines marked CHECK, then: lanewise check " + folder;
  if (!options.exercise) return "Next: lanewise check " + folder;

  const Exercise& exercise = *match_one_exercise(*options.exercise).front().exercise;
  const Lesson lesson = lesson_of(exercise);
  std::string text = fmt::format("Next: lanewise check {}{}", folder, check_flags(exercise));
  if (options.is_assignment) {
    text = fmt::format(
        "That has the solution. Give the students {} alone, and then:\nlanewise grade {} "
        "SUBMISSION...{}",
        (fs::path(options.folder) / kHandoutFolder).string(), folder,
        lesson.profile() == "core" ? " --profile core" : "");
  }
  if (exercise.family != Family::lesson) return text;
  if (lesson.profile().empty()) {
    return fmt::format(
        "{}\nThe simulator cannot show this fault, so `grade` cannot either, and `check` fails "
        "only "
        "on a driver that has it.\n{}",
        text, lesson.shows_on);
  }
  return options.is_assignment
             ? text
             : text + "\nOne device alone may hide the fault, so those flags simulate the others.";
}

PairFiles files_for(const NewOptions& options) {
  if (options.exercise)
    return copy_for_a_device(match_one_exercise(*options.exercise).front(), options);
  if (options.sources.empty()) return starter();
  return {{{kManifestName, draft_manifest(options)}}};
}

}  // namespace

ExitCode new_pair(const NewOptions& options) {
  const fs::path folder = options.folder;
  if (folder.empty()) throw InputError("DIR is empty; name the folder to write");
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
  const PairFiles files = files_for(options);
  for (const auto& [name, array] : files.arrays) require_absent(folder / name);
  for (const auto& [name, text] : files.texts) require_absent(folder / name);
  for (const auto& [name, array] : files.arrays) write_npy(folder / name, array);
  for (const auto& [name, text] : files.texts) write_file(folder / name, {bytes_of(text)});
  write_standard_output(Style{}.paragraph(
      Tone::plain,
      fmt::format("Wrote {}. {}", (folder / kManifestName).string(), next_step(options)), 0));
  return ExitCode::passed;
}

}  // namespace lanewise::cli
