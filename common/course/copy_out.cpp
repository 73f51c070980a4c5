#include "common/course/copy_out.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "common/check/compare.hpp"
#include "common/course/small_case.hpp"
#include "common/pair/manifest.hpp"
#include "common/pair/toml.hpp"
#include "common/text.hpp"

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

class PairWriter {
 public:
  // With a `width`, the shaders require subgroups of that size.
  PairWriter(const Plan& plan, std::optional<u32> width) : width_(width) {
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
    tables += fmt::format("\n[buffers.{}]\ntype = \"{}\"\ncount = {}\n", buffer.name,
                          buffer.type.name(), buffer.count);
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
    const std::string file = std::filesystem::path(code.source.name).filename();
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
    tables += "\n[pass.cuda]\n" + cuda + "\n[pass.glsl]\n" + glsl;
  }

  std::optional<u32> width_;
};

// Whether the expected values, or the launches themselves, hold at this width alone.
bool is_bound_to_width(const Plan& plan, const Variant& variant, Device device) {
  if (std::ranges::any_of(plan.buffers, &Buffer::width_dependent)) return true;
  device.subgroup_size = device.subgroup_size == 8 ? 16 : 8;
  return PairWriter(plan, {}).tables != PairWriter(small_plan(variant, device), {}).tables;
}

}  // namespace

PairFiles copy_out(const NamedVariant& named, const Device& device) {
  const Plan plan = small_plan(*named.variant, device);
  const Settings params = small_params(*named.variant, device);
  std::string heading =
      fmt::format("# {}{}{}\n# `lanewise explain {}` says what it teaches.\n", named.name(),
                  params.empty() ? "" : " ", to_string(params), named.exercise->name);
  std::optional<u32> width;
  if (is_bound_to_width(plan, *named.variant, device)) {
    width = device.subgroup_size;
    heading += fmt::format(
        "# It holds for subgroups of {}. For another width, copy it out on that device.\n", *width);
  }
  PairWriter writer(plan, width);
  writer.files.texts[kManifestName] = heading + "format = 1\n" + writer.tables;
  return std::move(writer.files);
}

}  // namespace lanewise
