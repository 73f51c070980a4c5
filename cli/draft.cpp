#include "cli/draft.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "common/error.hpp"
#include "common/pair/expression.hpp"
#include "common/pair/sources.hpp"
#include "common/pair/toml.hpp"
#include "common/text.hpp"
#include "cuda/frontend/compiler.hpp"
#include "vulkan/frontend/compiler.hpp"
#include "vulkan/frontend/reflection.hpp"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

constexpr u64 kOpenBlock = 128;  // for a shader that leaves its local size open
constexpr i64 kGuessedSize = 1000;

struct KernelOutline {
  std::vector<cuda::KernelSignature>
      entries;  // none, if it has only templates or there is no compiler
  bool needs_nvcc = false;
};

KernelOutline outline_kernels(const fs::path& file) {
  constexpr int kAnyArchitecture = 90;
  const auto entries = [&](Compiler compiler) {
    return cuda::ptx_entries(cuda::translate(load_code(file, compiler), kAnyArchitecture).ptx);
  };
  try {
    if (file.extension() == ".ptx") return {entries(Compiler::none)};
    try {
      return {entries(Compiler::built_in)};
    } catch (const InputError&) {
      return {entries(Compiler::nvcc), true};
    }
  } catch (const Unsupported&) {
    // Without a toolkit, the shader alone shapes the draft.
  }
  return {};
}

// The name before the parameter list that follows the first __global__.
std::string first_kernel_name(const std::string& source) {
  std::size_t at = source.find("__global__");
  while ((at = source.find('(', at)) != std::string::npos) {
    const std::string_view before = trimmed(std::string_view(source).substr(0, at++));
    const std::string_view name = before.substr(before.find_last_of(" \t\n") + 1);
    if (is_identifier(name) && !name.starts_with("__")) return std::string(name);
  }
  return "kernel";
}

class Draft {
 public:
  explicit Draft(const vulkan::Interface& shader) : block_(shader.local_size) {
    for (const vulkan::Member& member : shader.push_constants.members) {
      scalars_.push_back(add_scalar(member));
    }
    for (const vulkan::Binding& binding : shader.bindings) {
      if (!binding.uniform) continue;
      std::vector<std::string> members;
      for (const vulkan::Member& member : binding.uniform->members)
        members.push_back(add_scalar(member));
      structs_.push_back("[" + join(members) + "]");
    }
    if (size_.empty()) add_scalar({"n", ElementType::of<u32>()});
    for (const vulkan::Binding& binding : shader.bindings) {
      if (!binding.uniform) add_buffer(binding);
    }
  }

  // `cuda` and `glsl` are the contents of the sides' tables.
  [[nodiscard]] std::string text(std::string cuda, const std::string& glsl,
                                 const cuda::KernelSignature* kernel,
                                 const std::string& remark) const {
    std::vector<std::string> args;
    for (const auto* kind : {&buffers_, &structs_, &scalars_})
      args.insert(args.end(), kind->begin(), kind->end());
    if (kernel != nullptr) {
      const std::vector<std::string> own = kernel_arguments(*kernel);
      if (std::ranges::is_permutation(own, args)) {
        args = own;
      } else {
        cuda += fmt::format(", args = [{}]", join(own));
      }
    }
    return fmt::format(
        "format = 1\n\n[params]  # CHECK: the values are guesses.\n{}{}\n[[pass]]\n"
        "cuda = {{ {} }}  # CHECK: {}\nglsl = {{ {} }}\n"
        "grid = [\"ceil_div({}, {})\"]  # CHECK: this is one thread for each element.\n"
        "block = [{}, {}, {}]\nargs = [{}]\n",
        params_, buffer_tables_, cuda, remark, glsl, size_, block_.volume(), block_.x, block_.y,
        block_.z, join(args));
  }

 private:
  std::string unique_name(std::string name) {
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    if (!is_identifier(name)) name = "v" + name;
    while (is_reserved(name) || name == "null" || !names_.insert(name).second) name += '_';
    return name;
  }

  // The first integer is taken for the size.
  std::string add_scalar(const vulkan::Member& member) {
    const std::string name = unique_name(member.name);
    const bool is_size = size_.empty() && !member.type.is_float() && member.type.size >= 4;
    if (is_size) size_ = name;
    params_ += fmt::format("{} = {}\n", name,
                           literal(member.type.is_float() ? Value(1.0)
                                   : is_size              ? kGuessedSize
                                                          : 1));
    return toml_string(member.type.name() + ":" + name);
  }

  void add_buffer(const vulkan::Binding& binding) {
    const std::string name = unique_name(binding.name);
    buffers_.push_back(toml_string(name));
    buffer_tables_ += fmt::format("\n[buffers.{}]\ntype = \"{}\"\ncount = \"{}\"  # CHECK\n", name,
                                  binding.element.name(), size_);
    if (!binding.write_only) buffer_tables_ += "fill = \"random\"\n";
    if (binding.write_only) buffer_tables_ += "output = true\n";
    if (!binding.read_only && !binding.write_only) {
      buffer_tables_ += "output = true  # CHECK: the shader may both read and write it.\n";
    }
  }

  // The shader's arguments, in the order of the kernel's parameters.
  [[nodiscard]] std::vector<std::string> kernel_arguments(
      const cuda::KernelSignature& kernel) const {
    using enum cuda::Parameter::Kind;
    std::array queues{std::span(buffers_), std::span(structs_), std::span(scalars_)};
    auto& [buffers, structs, scalars] = queues;
    std::vector<std::string> args;
    for (const cuda::Parameter& parameter : kernel.parameters) {
      const bool is_pointer =
          parameter.kind == pointer || (parameter.kind == pointer_or_integer && !buffers.empty());
      auto& queue = is_pointer                                      ? buffers
                    : parameter.kind == unknown && !structs.empty() ? structs
                                                                    : scalars;
      if (queue.empty()) {
        const char kind = parameter.kind == floating ? 'f' : 'u';
        args.push_back(
            toml_string(is_pointer ? "null" : fmt::format("{}{}:0", kind, 8 * parameter.size)));
      } else {
        args.push_back(queue.front());
        queue = queue.subspan(1);
      }
    }
    return args;
  }

  Dim3 block_;
  std::string size_;
  std::set<std::string> names_;
  std::string params_;
  std::string buffer_tables_;
  std::vector<std::string> buffers_;
  std::vector<std::string> structs_;
  std::vector<std::string> scalars_;
};

bool is_kernel(const fs::path& file) {
  return file.extension() == ".cu" || file.extension() == ".cuh" || file.extension() == ".ptx";
}

}  // namespace

std::string draft_manifest(const std::vector<std::string>& sources, const fs::path& folder) {
  if (sources.size() != 2 || is_kernel(sources[0]) == is_kernel(sources[1])) {
    throw InputError("--from-sources takes a kernel (.cu or .ptx) and a shader (.comp or .spv)");
  }
  const fs::path kernel_file = sources[is_kernel(sources[0]) ? 0 : 1];
  const fs::path shader_file = sources[is_kernel(sources[0]) ? 1 : 0];
  const auto file_key = [&](const fs::path& file) {
    return "file = " + toml_string(fs::relative(file, fs::absolute(folder)).string());
  };

  const Compiler compiler = shader_file.extension() == ".spv" ? Compiler::none : Compiler::built_in;
  const Launch launch{.code = load_code(shader_file, compiler), .block = {kOpenBlock}};
  const Draft draft(vulkan::reflect(vulkan::Shader(vulkan::compile(launch.code), launch), {}));

  const std::string source = load_code(kernel_file, Compiler::built_in).source.text;
  const KernelOutline outline = outline_kernels(kernel_file);
  const cuda::KernelSignature* kernel = outline.entries.empty() ? nullptr : outline.entries.data();
  std::vector<std::string> signatures;
  for (const cuda::KernelSignature& entry : outline.entries) signatures.push_back(entry.signature);
  return draft.text(
      fmt::format("{}, kernel = {}{}", file_key(kernel_file),
                  toml_string(kernel != nullptr ? kernel->name : first_kernel_name(source)),
                  outline.needs_nvcc ? ", compiler = \"nvcc\"" : ""),
      file_key(shader_file), kernel,
      kernel != nullptr ? "it has " + join(signatures, "; ")
                        : "its parameters were not read, and a template needs its <arguments>.");
}

}  // namespace lanewise::cli
