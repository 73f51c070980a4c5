#include "course/lessons/copy_out.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "common/check/compare.hpp"
#include "common/text.hpp"
#include "course/lessons/excerpt.hpp"
#include "course/lessons/lesson.hpp"
#include "course/lessons/small_case.hpp"
#include "verify/pair/graded.hpp"
#include "verify/pair/manifest.hpp"
#include "verify/pair/toml.hpp"

namespace lanewise {
namespace {

std::string compare_line(const Rule& rule) {
  const std::string reason = toml_string(rule.reason);
  if (const auto* within = std::get_if<WithinUlp>(&rule.test)) {
    return fmt::format("compare = {{ ulp = {}, reason = {} }}\n", within->ulp, reason);
  }
  if (const auto* within = std::get_if<WithinTolerance>(&rule.test)) {
    return fmt::format("compare = {{ rtol = {}, atol = {}, reason = {} }}\n", within->relative,
                       within->absolute, reason);
  }
  return std::holds_alternative<Permutation>(rule.test) ? "compare = \"permutation\"\n" : "";
}

// The built-in exercises pass nothing but whole buffers and scalars.
std::string argument_text(const Argument& argument) {
  if (const auto* pointer = std::get_if<Pointer>(&argument.value))
    return toml_string(pointer->buffer);
  const auto& scalar = std::get<Element>(argument.value);
  return toml_string(fmt::format("{}:{}", scalar.type.name(), scalar.value()));
}

std::string size_text(const Dim3& size) {
  if (size.z > 1) return fmt::format("[{}, {}, {}]", size.x, size.y, size.z);
  return size.y > 1 ? fmt::format("[{}, {}]", size.x, size.y) : fmt::format("[{}]", size.x);
}

std::vector<std::string> geometry_lines(const Launch& launch) {
  std::vector<std::string> args;
  std::ranges::transform(launch.args, std::back_inserter(args), argument_text);
  return {"grid = " + size_text(launch.grid) + '\n', "block = " + size_text(launch.block) + '\n',
          "args = [" + join(args) + "]\n"};
}

// With `hides_port`, a lesson's naive and portable shaders have one name.
std::string file_name(const Source& source, bool hides_port) {
  const std::filesystem::path file = std::filesystem::path(source.name).filename();
  return hides_port ? file.stem().stem().string() + file.extension().string() : file.string();
}

class PairWriter {
 public:
  // With a `width`, the shaders require subgroups of that size.
  PairWriter(const Plan& plan, std::optional<u32> width, bool hides_port = false)
      : width_(width), hides_port_(hides_port) {
    for (const Buffer& buffer : plan.buffers) add_buffer(buffer);
    for (const Pass& pass : plan.passes) add_pass(pass);
  }

  std::string tables;
  PairFiles files;

 private:
  void add_array(std::string_view key, const std::string& path, const Buffer& buffer,
                 const Data& data) {
    files.arrays[path] = {buffer.type, {data->size() / buffer.type.size}, data};
    tables += fmt::format("{} = {}\n", key, toml_string(path));
  }

  void add_buffer(const Buffer& buffer) {
    tables += fmt::format("\n[buffers.{}]\n", buffer.name);
    tables += buffer.image
                  ? fmt::format("image = {}\n", buffer.image->spelling())
                  : fmt::format("type = \"{}\"\ncount = {}\n", buffer.type.name(), buffer.count);
    if (buffer.contents)
      add_array("file", "input/" + buffer.name + ".npy", buffer, buffer.contents);
    if (buffer.role == Role::scratch) tables += "scratch = true\n";
    if (buffer.role != Role::output) return;
    if (std::holds_alternative<Invariant>(buffer.rule.test)) {
      tables += fmt::format("scratch = true  # Not compared, since {}.\n", buffer.rule.reason);
      return;
    }
    tables += "output = true\n" + compare_line(buffer.rule);
    add_array("expected", "expected/" + buffer.name + ".npy", buffer, buffer.expected);
    if (!buffer.valid.empty()) tables += fmt::format("valid = {}\n", toml_string(buffer.valid));
    if (buffer.width_dependent) tables += "width_dependent = true\n";
  }

  std::string side_lines(const Code& code) {
    const std::string file = file_name(code.source, hides_port_);
    files.texts[file] = code.source.text;
    for (const Source& header : code.headers) files.texts[header.name] = header.text;
    std::vector<std::string> defines;
    defines.reserve(code.defines.size());
    for (const auto& [name, value] : code.defines)
      defines.push_back(name + " = " + toml_string(value));
    return fmt::format("file = {}\n{}", toml_string(file),
                       defines.empty() ? "" : "defines = { " + join(defines) + " }\n");
  }

  // What the sides agree on is said once.
  void add_pass(const Pass& pass) {
    std::string cuda =
        side_lines(pass.cuda->code) + "kernel = " + toml_string(pass.cuda->code.entry) + '\n';
    std::string glsl = side_lines(pass.vulkan->code);
    // A device limits the subgroups of a required size. One such pass is enough to skip the pair.
    constexpr u64 kMostSubgroups = 32;
    if (width_ && pass.vulkan->block.volume() <= kMostSubgroups * *width_) {
      glsl += fmt::format("subgroup_size = {}\n", *width_);
    }
    tables += "\n[[pass]]\n";
    const auto ours = geometry_lines(*pass.cuda);
    const auto theirs = geometry_lines(*pass.vulkan);
    for (std::size_t i = 0; i < ours.size(); ++i) {
      (ours[i] == theirs[i] ? tables : cuda) += ours[i];
      if (ours[i] != theirs[i]) glsl += theirs[i];
    }
    if (width_.value_or(kWarpLanes) == kWarpLanes) tables += "\n[pass.cuda]\n" + cuda;
    tables += "\n[pass.glsl]\n" + glsl;
  }

  std::optional<u32> width_;
  bool hides_port_;
};

// Whether the expected values, or the launches themselves, hold at this width alone.
bool is_bound_to_width(const Plan& plan, const Variant& variant, Device device) {
  if (std::ranges::any_of(plan.buffers, &Buffer::width_dependent)) return true;
  device.subgroup_size = device.subgroup_size == 8 ? 16 : 8;
  return PairWriter(plan, {}).tables != PairWriter(small_plan(variant, device), {}).tables;
}

PairFiles write_pair(const NamedVariant& named, const Device& device, bool is_assignment) {
  const Plan plan = small_plan(*named.variant, device);
  const Settings params = small_params(*named.variant, device);
  std::string heading =
      fmt::format("# {}{}{}\n# `lanewise explain {}` says what it teaches.\n",
                  is_assignment ? named.exercise->name : named.name(), params.empty() ? "" : " ",
                  to_string(params), named.exercise->name);
  if (const std::string flags = check_flags(*named.exercise); !flags.empty())
    heading += fmt::format("# Check it with{}, since one device may hide the fault.\n", flags);
  std::optional<u32> width;
  if (is_bound_to_width(plan, *named.variant, device)) {
    width = device.subgroup_size;
    heading += fmt::format("# It holds for subgroups of {}.\n", *width);
    if (width != kWarpLanes) {
      heading +=
          "# So the kernel, whose warps have 32 lanes, is not run. `new --device sim` "
          "copies both sides.\n";
    }
  }
  PairWriter writer(plan, width, is_assignment);
  writer.files.texts[kManifestName] = heading + "format = 1\n" + writer.tables;
  return std::move(writer.files);
}

// A lesson's naive port, or else the exercise's own shader with nothing in its entry points.
Source shader_to_hand_out(const Exercise& exercise, const Plan& solved, const Device& device) {
  if (exercise.family == Family::lesson)
    return small_plan(exercise.variants.front(), device).passes.back().vulkan->code.source;
  const Code& own = solved.passes.back().vulkan->code;
  std::set<std::string> entries;
  for (const Pass& pass : solved.passes) {
    if (pass.vulkan->code.source.name == own.source.name) entries.insert(pass.vulkan->code.entry);
  }
  return {own.source.name, with_empty_entries(own, entries)};
}

std::string handout_text(const Exercise& exercise, const std::string& kernel,
                         const std::string& shader) {
  const bool is_lesson = exercise.family == Family::lesson;
  return fmt::format(
      "# {0}: {1}\n\n{2}\n\n## Your task\n\n"
      "`{3}` is a CUDA kernel, and it is right. `{4}` {5}\n"
      "Make the shader compute what the kernel computes, on any GPU. You need no GPU for it. In "
      "this "
      "folder:\n\n"
      "    lanewise check . --device sim{6}\n"
      "    lanewise trace .\n\n"
      "The first fails until the shader is right. The second shows what each lane does, line by "
      "line.\n\n"
      "## What to hand in\n\n"
      "A folder with your `{4}`, and any header that you wrote for it. It is graded by the same "
      "checks,\non other inputs and with the teacher's pair.toml, so changing that here does not "
      "help.\n",
      exercise.name, exercise.summary, lesson_of(exercise).teaches, kernel, shader,
      is_lesson ? "is a port of it to GLSL, with a fault." : "is the outline of a port to GLSL.",
      check_flags(exercise).empty() ? " --portability" : check_flags(exercise));
}

}  // namespace

PairFiles copy_out(const NamedVariant& named, const Device& device) {
  return write_pair(named, device, false);
}

PairFiles copy_out_assignment(const NamedVariant& named, const Device& device) {
  const Exercise& exercise = *named.exercise;
  const Variant solved =
      with_few_blocks(named.variant->naive ? exercise.variants.back() : *named.variant, device);
  const PairFiles solution = write_pair({&exercise, &solved}, device, true);
  const std::string folder = std::string(kHandoutFolder) + '/';
  PairFiles files = solution;
  for (const auto& [name, text] : solution.texts) files.texts[folder + name] = text;
  for (const auto& [name, array] : solution.arrays) files.arrays[folder + name] = array;

  const Plan plan = small_plan(solved, device);
  const Source shader = shader_to_hand_out(exercise, plan, device);
  files.texts[folder + file_name(shader, true)] = shader.text;
  files.texts[folder + "README.md"] = handout_text(
      exercise, file_name(plan.passes.back().cuda->code.source, true), file_name(shader, true));
  return files;
}

std::string check_flags(const Exercise& exercise) {
  const std::string profile = lesson_of(exercise).profile();
  if (profile.empty()) return "";
  return profile == "desktop" ? " --portability" : " --portability --profile " + profile;
}

}  // namespace lanewise
