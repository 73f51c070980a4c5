#include "course/lessons/copy_out.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "common/check/compare.hpp"
#include "common/text.hpp"
#include "course/lessons/blanks.hpp"
#include "course/lessons/excerpt.hpp"
#include "course/lessons/lesson.hpp"
#include "course/lessons/puzzle.hpp"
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

// "fill" and "range" for inputs like a buffer's. Nothing if they are all equal; or are whole
// floats, which keep a sum exact, and which `grade` draws again from themselves.
std::optional<std::string> random_fill(const Buffer& buffer) {
  if (buffer.role != Role::input || buffer.count == 0) return std::nullopt;
  std::vector<long double> values(buffer.count);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = Element::at(buffer.type, *buffer.contents, i).value();
  const auto [low, high] = std::ranges::minmax(values);
  const auto is_whole = [](long double value) { return std::trunc(value) == value; };
  if (low == high || (buffer.type.is_float() && std::ranges::all_of(values, is_whole)))
    return std::nullopt;
  return fmt::format("fill = \"random\"\nrange = [{:.0f}, {:.0f}]\n", std::floor(low) + 0,
                     std::ceil(high) + 0);
}

struct CopyForm {
  std::optional<u32> width;  // The shaders require subgroups of that size.
  bool is_assignment = false;
  bool fills_at_random = false;
  PerApi<bool> sides{true, true};
  std::map<std::string, std::string> counts;  // by buffer, for those that follow the width
};

class PairWriter {
 public:
  PairWriter(const Plan& plan, CopyForm form) : form_(std::move(form)) {
    if (!plan.limits.empty()) tables += "\n[limits]\n";
    for (const auto& [name, most] : plan.limits) tables += fmt::format("{} = {}\n", name, most);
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
    const std::string count = form_.counts.contains(buffer.name)
                                  ? toml_string(form_.counts.at(buffer.name))
                                  : std::to_string(buffer.count);
    tables += fmt::format("\n[buffers.{}]\n", buffer.name);
    tables += buffer.image ? fmt::format("image = {}\n", buffer.image->spelling())
                           : fmt::format("type = \"{}\"\ncount = {}\n", buffer.type.name(), count);
    if (const auto fill = form_.fills_at_random ? random_fill(buffer) : std::nullopt) {
      tables += *fill;
    } else if (buffer.contents) {
      add_array("file", "input/" + buffer.name + ".npy", buffer, buffer.contents);
    }
    if (buffer.role == Role::scratch) tables += "scratch = true\n";
    if (buffer.role != Role::output) return;
    if (std::holds_alternative<Invariant>(buffer.rule.test)) {
      tables += fmt::format("scratch = true  # Not compared, since {}.\n", buffer.rule.reason);
      return;
    }
    tables += "output = true\n" + compare_line(buffer.rule);
    if (!form_.fills_at_random)
      add_array("expected", "expected/" + buffer.name + ".npy", buffer, buffer.expected);
    if (buffer.shown_columns > 0) tables += fmt::format("show = {}\n", buffer.shown_columns);
    if (!buffer.valid.empty()) tables += fmt::format("valid = {}\n", toml_string(buffer.valid));
    if (buffer.width_dependent) tables += "width_dependent = true\n";
  }

  std::string side_lines(const Code& code, Api api) {
    if (!form_.sides[api]) return "";
    const std::string file = file_name(code.source, form_.is_assignment);
    files.texts[file] = without_marks(code.source.text);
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
    std::string cuda = side_lines(pass.cuda->code, Api::cuda) +
                       "kernel = " + toml_string(pass.cuda->code.entry) + '\n';
    std::string glsl = side_lines(pass.vulkan->code, Api::vulkan);
    // A device limits the subgroups of a required size. One such pass is enough to skip the pair.
    constexpr u64 kMostSubgroups = 32;
    if (form_.width && pass.vulkan->block.volume() <= kMostSubgroups * *form_.width) {
      glsl += fmt::format("subgroup_size = {}\n", *form_.width);
    }
    tables += "\n[[pass]]\n";
    const auto ours = geometry_lines(*pass.cuda);
    const auto theirs = geometry_lines(*pass.vulkan);
    for (std::size_t i = 0; i < ours.size(); ++i) {
      (ours[i] == theirs[i] ? tables : cuda) += ours[i];
      if (ours[i] != theirs[i]) glsl += theirs[i];
    }
    if (form_.sides.cuda && form_.width.value_or(kWarpLanes) == kWarpLanes)
      tables += "\n[pass.cuda]\n" + cuda;
    if (form_.sides.vulkan) tables += "\n[pass.glsl]\n" + glsl;
  }

  CopyForm form_;
};

// Whether the expected values, or the launches themselves, hold at this width alone.
bool is_bound_to_width(const Plan& plan, const Variant& variant, Device device) {
  if (std::ranges::any_of(plan.buffers, &Buffer::width_dependent)) return true;
  device.subgroup_size = device.subgroup_size == 8 ? 16 : 8;
  return PairWriter(plan, {}).tables != PairWriter(small_plan(variant, device), {}).tables;
}

// An expression that gives a buffer's count at each width, if it is so many for each warp or for
// each word of a mask.
std::optional<std::string> count_by_width(const std::map<u32, u64>& counts,
                                          const Settings& params) {
  const auto fits = [&](const auto& pieces) -> std::optional<u64> {
    const u64 factor = counts.at(kWarpLanes) / std::max<u64>(pieces(kWarpLanes), 1);
    const auto holds = [&](const auto& at) { return at.second == factor * pieces(at.first); };
    return std::ranges::all_of(counts, holds) ? std::optional(factor) : std::nullopt;
  };
  const auto times = [](u64 factor) { return factor == 1 ? "" : fmt::format("{} * ", factor); };
  const auto words = [](u64 width) { return ceil_div(width, kWarpLanes); };
  if (const auto factor = fits(words)) return times(*factor) + "ceil_div(subgroup_size, 32)";
  std::vector<u64> sizes{counts.begin()->second * counts.begin()->first};
  for (const Setting& param : params) {
    if (const i64* size = std::get_if<i64>(&param.value)) sizes.insert(sizes.begin(), *size);
  }
  for (const u64 n : sizes) {
    const std::string warps = fmt::format("ceil_div({}, subgroup_size)", n);
    if (const auto factor = fits([&](u64 width) { return ceil_div(n, width); }))
      return times(*factor) + warps;
    if (const auto factor = fits([&](u64 width) { return ceil_div(n, width) * words(width); }))
      return times(*factor) + warps + " * ceil_div(subgroup_size, 32)";
  }
  return std::nullopt;
}

// Makes the form one for every width, if nothing but the counts of outputs follows that.
bool free_from_width(const Variant& variant, Device device, CopyForm& form) {
  const Settings params = small_params(variant, device);
  std::map<u32, Plan> plans;
  for (device.subgroup_size = 4; device.subgroup_size <= kMostLanes; device.subgroup_size *= 2)
    plans[device.subgroup_size] = small_plan(variant, device);
  CopyForm freed = form;
  const Plan& usual = plans.at(kWarpLanes);
  for (std::size_t b = 0; b < usual.buffers.size(); ++b) {
    std::map<u32, u64> counts;
    for (const auto& [width, plan] : plans) counts[width] = plan.buffers.at(b).count;
    if (counts.at(4) == counts.at(kMostLanes) || usual.buffers[b].contents) continue;
    if (const auto count = count_by_width(counts, params))
      freed.counts[usual.buffers[b].name] = *count;
  }
  const std::string tables = PairWriter(usual, freed).tables;
  if (!std::ranges::all_of(
          plans, [&](const auto& at) { return PairWriter(at.second, freed).tables == tables; }))
    return false;
  form = freed;
  return true;
}

PairFiles write_pair(const NamedVariant& named, const Device& device, CopyForm& form) {
  const Exercise& exercise = *named.exercise;
  const Plan plan = small_plan(*named.variant, device);
  const Settings params = small_params(*named.variant, device);
  const bool is_puzzle = exercise.family == Family::puzzle;
  std::string heading = fmt::format("# {}{}{}\n# `lanewise explain {}` says what it teaches.\n",
                                    form.is_assignment || is_puzzle ? exercise.name : named.name(),
                                    params.empty() ? "" : " ", to_string(params), exercise.name);
  if (const std::string flags = check_flags(exercise); !flags.empty())
    heading += fmt::format("# Check it with{}, since one device may hide the fault.\n", flags);
  if (is_bound_to_width(plan, *named.variant, device) &&
      !(form.fills_at_random && free_from_width(*named.variant, device, form))) {
    form.width = device.subgroup_size;
    heading += fmt::format("# It holds for subgroups of {}.\n", *form.width);
    if (form.width != kWarpLanes) {
      heading +=
          "# So the kernel, whose warps have 32 lanes, is not run. `new --device sim` "
          "copies both sides.\n";
    }
  }
  PairWriter writer(plan, form);
  writer.files.texts[kManifestName] =
      heading + "format = 1\n" + (is_puzzle ? "name = " + toml_string(exercise.name) + '\n' : "") +
      writer.tables;
  return std::move(writer.files);
}

// Where a param chooses its data, with one whose inputs are not all alike.
Variant with_varied_inputs(Variant variant, const Device& device) {
  const auto has_constant_input = [&](const Variant& tried) {
    return std::ranges::any_of(small_plan(tried, device).buffers, [](const Buffer& buffer) {
      const std::size_t size = buffer.type.size;
      return buffer.role == Role::input && buffer.count > 1 &&
             std::equal(buffer.contents->begin() + static_cast<std::ptrdiff_t>(size),
                        buffer.contents->end(), buffer.contents->begin());
    });
  };
  for (std::size_t p = 0; p < variant.params.size() && has_constant_input(variant); ++p) {
    for (const Value& choice : variant.params[p].choices) {
      Variant other = variant;
      other.params[p].defaults = [choice](const Device&) { return std::vector{choice}; };
      if (!has_constant_input(other)) return other;
    }
  }
  return variant;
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

std::string task_of_port(const Exercise& exercise, const std::string& kernel,
                         const std::string& shader) {
  return fmt::format(
      "# {0}: {1}\n\n{2}\n\n## Your task\n\n`{3}` is a CUDA kernel, and it is right. `{4}` {5}\n"
      "Make the shader compute what the kernel computes.\n",
      exercise.name, exercise.summary, lesson_of(exercise).teaches, kernel, shader,
      exercise.family == Family::lesson ? "is a port of it to GLSL, with a fault."
                                        : "is the outline of a port to GLSL.");
}

}  // namespace

PairFiles copy_out(const NamedVariant& named, const Device& device) {
  CopyForm form;
  return write_pair(named, device, form);
}

PairFiles copy_out_puzzle(const NamedVariant& named, const Device& device) {
  PairFiles files = copy_out(named, device);
  const Source kernel = blank_source(*named.exercise, Api::cuda);
  const Source shader = blank_source(*named.exercise, Api::vulkan);
  for (const Source& source : {kernel, shader}) files.texts[source.name] = source.text;
  files.texts["README.md"] = fmt::format(
      "{}\nFill in `{}` for CUDA, or `{}` for GLSL, or both. Then, in this folder:\n\n"
      "    lanewise check .\n    lanewise trace .\n\n"
      "The first says whether it is solved, and the second shows what each thread does, line by "
      "line.\n",
      puzzle_page(*named.exercise), kernel.name, shader.name);
  return files;
}

PairFiles copy_out_assignment(const NamedVariant& named, const Device& device,
                              std::optional<Api> language) {
  const Exercise& exercise = *named.exercise;
  const bool is_puzzle = exercise.family == Family::puzzle;
  const Api api = is_puzzle ? language.value_or(Api::cuda) : Api::vulkan;
  const Variant solved = with_few_blocks(
      with_varied_inputs(named.variant->naive ? exercise.variants.back() : *named.variant, device),
      device);
  // A pitfall's inputs are chosen to show its fault.
  CopyForm form{.is_assignment = true,
                .fills_at_random = exercise.family != Family::lesson,
                .sides = {!is_puzzle || api == Api::cuda, api == Api::vulkan}};
  const PairFiles solution = write_pair({&exercise, &solved}, device, form);
  const std::string folder = std::string(kHandoutFolder) + '/';
  PairFiles files = solution;
  for (const auto& [name, text] : solution.texts) files.texts[folder + name] = text;
  for (const auto& [name, array] : solution.arrays) files.arrays[folder + name] = array;

  const Plan plan = small_plan(solved, device);
  const Source given =
      is_puzzle ? blank_source(exercise, api) : shader_to_hand_out(exercise, plan, device);
  const std::string name = file_name(given, true);
  files.texts[folder + name] = given.text;
  std::string task =
      is_puzzle
          ? puzzle_page(exercise)
          : task_of_port(exercise, file_name(plan.passes.back().cuda->code.source, true), name);
  std::string flags = check_flags(exercise);
  if (api == Api::vulkan) {
    task += form.width
                ? fmt::format("\nIt need only be right for subgroups of {} lanes.\n", *form.width)
                : "\nIt must be right on any GPU, with subgroups of 4 to 128 lanes.\n";
    if (flags.empty()) flags = " --portability";
  }
  files.texts[folder + "README.md"] =
      task + how_to_hand_in({&name, 1}, "check . --device sim" + flags);
  return files;
}

std::string how_to_hand_in(std::span<const std::string> files, const std::string& check) {
  return fmt::format(
      "\n## What to hand in\n\nYour `{}`, and any header that you wrote, in a folder or a zip. You "
      "need no "
      "GPU.\nTo try your work, in this folder:\n\n    lanewise {}\n\n"
      "It is graded by the same checks, on other inputs and with the teacher's copy of every "
      "other\n"
      "setting, so changing those here does not help.\n",
      join(files, "` and `"), check);
}

std::string check_flags(const Exercise& exercise) {
  const std::string profile = lesson_of(exercise).profile();
  if (profile.empty()) return "";
  return profile == "desktop" ? " --portability" : " --portability --profile " + profile;
}

}  // namespace lanewise
