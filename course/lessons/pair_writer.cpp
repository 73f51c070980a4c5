#include "course/lessons/pair_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "common/text.hpp"
#include "course/lessons/blanks.hpp"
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

std::string axes_text(const Dim3& size, const std::function<std::string(u64)>& text_of_axis) {
  std::vector<std::string> axes{text_of_axis(size.x), text_of_axis(size.y), text_of_axis(size.z)};
  while (axes.size() > 1 && axes.back() == "1") axes.pop_back();
  return '[' + join(axes) + ']';
}

struct Spread {
  long double low = 0;
  long double high = 0;
  bool are_whole_floats = false;
};

// Nothing unless the buffer is read, and its values are not all equal.
std::optional<Spread> spread_of(const Buffer& buffer) {
  if (buffer.role == Role::scratch || !buffer.contents || buffer.count == 0) return std::nullopt;
  std::vector<long double> values(buffer.count);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = Element::at(buffer.type, *buffer.contents, i).value();
  const auto [low, high] = std::ranges::minmax(values);
  if (low == high) return std::nullopt;
  const auto is_whole = [](long double value) { return std::trunc(value) == value; };
  return Spread{std::floor(low) + 0, std::ceil(high) + 0,
                buffer.type.is_float() && std::ranges::all_of(values, is_whole)};
}

}  // namespace

// Whole floats are there to keep a sum of their products exact in any order. Where other draws
// from their range might not, they stay as they are, and `grade` draws again from themselves.
std::map<std::string, std::string> random_fills(const Plan& plan) {
  constexpr long double kLargestExact = 1 << 24;
  std::map<std::string, Spread> spreads;
  long double largest_product = 1;
  std::size_t most_terms = 0;
  for (const Buffer& buffer : plan.buffers) {
    const auto spread = spread_of(buffer);
    if (spread) spreads[buffer.name] = *spread;
    if (!spread || !spread->are_whole_floats) continue;
    largest_product *= std::max(-spread->low, spread->high);
    most_terms = std::max(most_terms, buffer.count);
  }
  std::map<std::string, std::string> fills;
  for (const auto& [name, spread] : spreads) {
    if (spread.are_whole_floats && largest_product * most_terms > kLargestExact) continue;
    fills[name] =
        fmt::format("fill = \"{}\"\nrange = [{:.0f}, {:.0f}]\n",
                    spread.are_whole_floats ? "integers" : "random", spread.low, spread.high);
  }
  return fills;
}

std::string copied_name(const Source& source, bool hides_port) {
  const std::filesystem::path file = std::filesystem::path(source.name).filename();
  return hides_port ? file.stem().stem().string() + file.extension().string() : file.string();
}

PairWriter::PairWriter(const Plan& plan, CopyForm form) : form_(std::move(form)) {
  if (!form_.sizes.empty()) tables += "\n[params]\n";
  for (const auto& [name, size] : form_.sizes)
    tables += fmt::format("{} = {{ value = {}, min = 1 }}\n", name, to_string(size));
  if (!plan.limits.empty()) tables += "\n[limits]\n";
  for (const auto& [name, most] : plan.limits) tables += fmt::format("{} = {}\n", name, most);
  for (const Buffer& buffer : plan.buffers) add_buffer(buffer);
  for (const Pass& pass : plan.passes) add_pass(pass);
}

std::string PairWriter::number_text(u64 number, bool is_quoted) {
  const auto rule = form_.rules.find(numbers.size());
  numbers.push_back(number);
  if (rule == form_.rules.end()) return std::to_string(number);
  return is_quoted ? toml_string(rule->second) : rule->second;
}

// The built-in exercises pass nothing but whole buffers and scalars.
std::string PairWriter::argument_text(const Argument& argument) {
  if (const auto* pointer = std::get_if<Pointer>(&argument.value))
    return toml_string(pointer->buffer);
  const auto& scalar = std::get<Element>(argument.value);
  return toml_string(scalar.type.name() + ':' +
                     (scalar.type == ElementType::of<u32>() ? number_text(scalar.bits, false)
                                                            : fmt::format("{}", scalar.value())));
}

std::vector<std::string> PairWriter::geometry_lines(const Launch& launch) {
  std::vector<std::string> args;
  args.reserve(launch.args.size());
  for (const Argument& argument : launch.args) args.push_back(argument_text(argument));
  return {
      "grid = " + axes_text(launch.grid, [&](u64 axis) { return number_text(axis); }) + '\n',
      "block = " + axes_text(launch.block, [](u64 axis) { return std::to_string(axis); }) + '\n',
      "args = [" + join(args) + "]\n"};
}

void PairWriter::add_array(std::string_view key, const std::string& path, const Buffer& buffer,
                           const Data& data) {
  files.arrays[path] = {buffer.type, {data->size() / buffer.type.size}, data};
  tables += fmt::format("{} = {}\n", key, toml_string(path));
}

void PairWriter::add_buffer(const Buffer& buffer) {
  const std::string count = number_text(buffer.count);
  tables += fmt::format("\n[buffers.{}]\n", buffer.name);
  tables += buffer.image ? fmt::format("image = {}\n", buffer.image->spelling())
                         : fmt::format("type = \"{}\"\ncount = {}\n", buffer.type.name(), count);
  if (form_.fills && form_.fills->contains(buffer.name)) {
    tables += form_.fills->at(buffer.name);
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
  if (!form_.fills)
    add_array("expected", "expected/" + buffer.name + ".npy", buffer, buffer.expected);
  if (buffer.shown_columns > 0) tables += fmt::format("show = {}\n", buffer.shown_columns);
  if (!buffer.valid.empty()) tables += fmt::format("valid = {}\n", toml_string(buffer.valid));
  if (buffer.width_dependent) tables += "width_dependent = true\n";
}

std::string PairWriter::side_lines(const Code& code, Api api) {
  if (!form_.sides[api]) return "";
  const std::string file = copied_name(code.source, form_.is_assignment);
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
void PairWriter::add_pass(const Pass& pass) {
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

}  // namespace lanewise
