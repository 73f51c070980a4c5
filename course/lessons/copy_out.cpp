#include "course/lessons/copy_out.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"
#include "course/lessons/excerpt.hpp"
#include "course/lessons/lesson.hpp"
#include "course/lessons/pair_writer.hpp"
#include "course/lessons/puzzle.hpp"
#include "course/lessons/size_rules.hpp"
#include "course/lessons/small_case.hpp"
#include "verify/pair/graded.hpp"
#include "verify/pair/manifest.hpp"
#include "verify/pair/toml.hpp"

namespace lanewise {
namespace {

// Whether the expected values, or the launches themselves, hold at this width alone.
bool is_bound_to_width(const Plan& plan, const Variant& variant, Device device) {
  if (std::ranges::any_of(plan.buffers, &Buffer::width_dependent)) return true;
  device.subgroup_size = device.subgroup_size == 8 ? 16 : 8;
  return PairWriter(plan, {}).tables != PairWriter(small_plan(variant, device), {}).tables;
}

// With only its sizes changed, though other params might follow them by default.
Plan plan_at(const Variant& variant, Device device, const SizeSample& sample) {
  const Settings params = with(small_params(variant, device), sample.sizes);
  device.subgroup_size = sample.width;
  return small_plan(variant, device, params);
}

bool have_same_arrays(const PairFiles& one, const PairFiles& other) {
  return std::ranges::equal(one.arrays, other.arrays, [](const auto& ours, const auto& theirs) {
    return *ours.second.data == *theirs.second.data;
  });
}

// The form with `sizes` as params, at its own width or with none at every one. Nothing unless it
// then gives the variant's own plan at each sample.
std::optional<CopyForm> with_rules(CopyForm form, const Settings& sizes, std::optional<u32> width,
                                   const Variant& variant, const Device& device) {
  form.sizes = sizes;
  const std::vector<SizeSample> samples = size_samples(sizes, width);
  std::vector<Plan> plans;
  std::vector<std::vector<u64>> numbers;  // by place, and then by sample
  try {
    for (const SizeSample& sample : samples) plans.push_back(plan_at(variant, device, sample));
  } catch (const Error&) {
    return std::nullopt;
  }
  for (const Plan& plan : plans) {
    const std::vector<u64> own = PairWriter(plan, form).numbers;
    if (numbers.empty()) numbers.resize(own.size());
    if (own.size() != numbers.size()) return std::nullopt;
    for (std::size_t place = 0; place < own.size(); ++place) numbers[place].push_back(own[place]);
  }
  for (std::size_t place = 0; place < numbers.size(); ++place) {
    if (std::ranges::min(numbers[place]) == std::ranges::max(numbers[place])) continue;
    if (const auto rule = rule_for(numbers[place], samples)) form.rules[place] = *rule;
  }
  const PairWriter declared(plans.front(), form);
  const bool holds = std::ranges::all_of(plans, [&](const Plan& plan) {
    const PairWriter written(plan, form);
    return written.tables == declared.tables && have_same_arrays(written.files, declared.files);
  });
  return holds ? std::optional(form) : std::nullopt;
}

// Frees an assignment from its width if it can, and then from each of its sizes that it can.
void generalise(CopyForm& form, const Variant& variant, const Device& device) {
  CopyForm unbound = form;
  unbound.width.reset();
  const auto at_any_width = with_rules(unbound, {}, std::nullopt, variant, device);
  const CopyForm plain = at_any_width ? unbound : form;
  const auto width = at_any_width ? std::nullopt : std::optional(device.subgroup_size);
  form = at_any_width.value_or(form);
  const Settings params = small_params(variant, device);
  for (const Param& param : variant.params) {
    if (!is_a_size(param)) continue;
    Settings sizes = form.sizes;
    sizes.push_back({param.name, *find(params, param.name)});
    form = with_rules(plain, sizes, width, variant, device).value_or(form);
  }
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
  if (is_bound_to_width(plan, *named.variant, device)) form.width = device.subgroup_size;
  if (form.fills) generalise(form, *named.variant, device);
  if (form.width) {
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
      return buffer.role == Role::input && buffer.count > 1 && buffer.is_constant();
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
  const Plan plan = small_plan(solved, device);
  CopyForm form{.is_assignment = true,
                .sides = {!is_puzzle || api == Api::cuda, api == Api::vulkan}};
  // A pitfall's inputs are chosen to show its fault.
  if (exercise.family != Family::lesson) form.fills = random_fills(plan);
  const PairFiles solution = write_pair({&exercise, &solved}, device, form);
  const std::string folder = std::string(kHandoutFolder) + '/';
  PairFiles files = solution;
  for (const auto& [name, text] : solution.texts) files.texts[folder + name] = text;
  for (const auto& [name, array] : solution.arrays) files.arrays[folder + name] = array;

  const Source given =
      is_puzzle ? blank_source(exercise, api) : shader_to_hand_out(exercise, plan, device);
  const std::string name = copied_name(given, true);
  files.texts[folder + name] = given.text;
  std::string task =
      is_puzzle
          ? puzzle_page(exercise)
          : task_of_port(exercise, copied_name(plan.passes.back().cuda->code.source, true), name);
  if (!form.sizes.empty()) task += "\nIt is tried at other sizes than those in pair.toml too.\n";
  std::string flags = check_flags(exercise);
  if (api == Api::vulkan) {
    task += form.width
                ? fmt::format("\nIt need only be right for subgroups of {} lanes.\n", *form.width)
                : "\nIt must be right on any GPU, with subgroups of 4 to 128 lanes.\n";
    if (flags.empty()) flags = " --portability";
  }
  files.texts[folder + "README.md"] =
      task + how_to_hand_in({&name, 1}, "lanewise check . --device sim" + flags);
  return files;
}

std::string how_to_hand_in(std::span<const std::string> files, const std::string& check) {
  return fmt::format(
      "\n## What to hand in\n\nYour `{}`, and any header that you wrote, in a folder or a zip. You "
      "need no "
      "GPU.\nTo try your work, in this folder:\n\n    {}\n\n"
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
