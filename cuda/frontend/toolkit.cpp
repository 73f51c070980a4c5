#include "cuda/frontend/toolkit.hpp"

#include <algorithm>
#include <array>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/io/subprocess.hpp"
#include "common/io/temp_folder.hpp"
#include "common/text.hpp"
#include "cuda/frontend/includes.hpp"
#include "cuda/frontend/nvrtc_library.hpp"

namespace lanewise::cuda {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMarker = "lanewise_wanted_kernel";

// Other options can make nvcc run any program, and checking a pair must not.
constexpr std::array<std::string_view, 16> kAllowedOptions{"D",
                                                           "U",
                                                           "O",
                                                           "G",
                                                           "std",
                                                           "arch",
                                                           "gpu-architecture",
                                                           "use_fast_math",
                                                           "fmad",
                                                           "ftz",
                                                           "prec-",
                                                           "maxrregcount",
                                                           "expt-",
                                                           "extended-lambda",
                                                           "lineinfo",
                                                           "restrict"};

fs::path find_tool(const std::string& name) {
  std::vector<fs::path> folders;
  for (const fs::path& root : toolkit_roots()) folders.push_back(root / "bin");
  const auto searched = environment("LANEWISE_CUDA_HOME") ? std::nullopt : environment("PATH");
  for (const auto& folder : split(searched.value_or(""), ':')) folders.emplace_back(folder);
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    if (folder.is_absolute() && fs::is_regular_file(folder / name, ignored)) return folder / name;
  }
  throw Unsupported("{} was not found; install the CUDA Toolkit, or set CUDA_HOME to it", name);
}

// nvcc hands its arguments to a shell.
std::string vetted_option(const std::string& option) {
  const std::string name = option.substr(std::min(option.find_first_not_of('-'), option.size()));
  const bool is_known =
      std::ranges::any_of(kAllowedOptions, [&](auto start) { return name.starts_with(start); });
  if (!option.starts_with('-') || !is_known || shell_word(option) != option) {
    throw InputError(
        "nvcc cannot be given '{}'; use 'defines' and 'include', or one of the "
        "options that docs/pairs.md lists",
        option);
  }
  return option;
}

std::string vetted_path(const fs::path& path) {
  std::string absolute = fs::absolute(path);
  if (absolute.find_first_of("$`\"\\\n") != std::string::npos) {
    throw InputError("nvcc cannot take the path {}; rename it without $ ` \" or \\", absolute);
  }
  return absolute;
}

// The user's file as it is, then a use of the kernel: that instantiates a template, and shows in
// the PTX which symbol the name means.
std::string wrapper_for(const Code& code) {
  std::string text;
  for (const auto& [name, value] : code.defines)
    text += fmt::format("#define {} {}\n", name, value);
  text += fmt::format("#include \"{}\"\n", vetted_path(code.source.name));
  if (names_template(code)) {
    text += fmt::format("#line 1 \"the manifest's kernel\"\n__device__ auto {} = &{};\n", kMarker,
                        code.entry);
  }
  return text;
}

// Takes the line `.global .u64 MARKER = SYMBOL;` out of the PTX.
std::string take_marked_symbol(std::string& ptx) {
  const std::size_t marker = ptx.find(fmt::format("{} = ", kMarker));
  if (marker == std::string::npos) return "";
  const std::size_t begin = ptx.rfind('\n', marker);
  const std::size_t value = marker + kMarker.size() + 3;
  const std::size_t end = ptx.find(';', value);
  std::string symbol = ptx.substr(value, end - value);
  ptx.erase(begin, end + 1 - begin);
  return symbol;
}

}  // namespace

std::string tool_identity(const std::string& name) {
  const fs::path tool = fs::canonical(find_tool(name));
  return fmt::format("{} {} {}", tool.string(), fs::file_size(tool),
                     fs::last_write_time(tool).time_since_epoch().count());
}

Translation run_nvcc(const Code& code, int architecture, Dependencies& read) {
  std::vector<std::string> common{find_tool("nvcc")};
  for (const std::string& option : code.options) common.push_back(vetted_option(option));
  for (const std::string& folder : code.include_folders) {
    common.insert(common.end(), {"-I", vetted_path(folder)});
  }
  if (!has_option(code, "arch")) common.push_back(fmt::format("-arch=sm_{}", architecture));

  const TempFolder folder;
  const auto nvcc = [&](std::initializer_list<std::string> words) {
    std::vector<std::string> command = common;
    command.insert(command.end(), words);
    Completion run = run_command(command, folder.path());
    if (!run.succeeded) require_macros_defined(code, run.output);
    if (!run.succeeded) throw InputError("{} does not compile:\n{}", code.source.name, run.output);
    return std::move(run.output);
  };
  write_file(folder / "lanewise-wrapper.cu", {bytes_of(wrapper_for(code))});
  nvcc({"-ptx", "lanewise-wrapper.cu", "-o", "kernel.ptx", "-MD", "-MF", "kernel.d"});
  auto headers = headers_in_rule(text_of(read_file(folder / "kernel.d")));
  std::erase(headers, "lanewise-wrapper.cu");
  read = dependencies_of(code, headers);
  Translation made{.ptx = std::string(text_of(read_file(folder / "kernel.ptx")))};
  made.symbol = take_marked_symbol(made.ptx);
  write_file(folder / "kernel.ptx", {bytes_of(made.ptx)});
  made.log = nvcc({"-cubin", "-Xptxas=-v", "kernel.ptx", "-o", "kernel.cubin"});
  made.cubin = text_of(read_file(folder / "kernel.cubin"));
  return made;
}

Translation run_ptxas(const Code& code, int architecture) {
  std::string target = fmt::format("sm_{}", architecture);
  if (code.source.text.find(".target " + target + "a") != std::string::npos) target += 'a';
  const TempFolder folder;
  const std::string name = "./" + fs::path(code.source.name).filename().string();  // for its errors
  write_file(folder / name, {bytes_of(code.source.text)});
  const Completion run = run_command(
      {find_tool("ptxas"), "-arch=" + target, "-v", name, "-o", "kernel.cubin"}, folder.path());
  if (!run.succeeded) throw InputError("{} does not compile:\n{}", code.source.name, run.output);
  return {"", run.output, code.source.text,
          std::string(text_of(read_file(folder / "kernel.cubin")))};
}

std::string run_nvdisasm(std::string_view binary, const std::string& target) {
  const TempFolder folder;
  write_file(folder / "code", {bytes_of(binary)});
  const Completion done = run_command(
      {find_tool("nvdisasm"), "--binary", "SM" + target.substr(target.find('_') + 1), "code"},
      folder / "", SIZE_MAX);
  if (!done.succeeded) throw Unsupported("nvdisasm cannot read the code: {}", trimmed(done.output));
  std::string text;
  for (const std::string& line : split(done.output, '\n')) {
    const std::string_view words = trimmed(line);
    const std::size_t gap = words.find(' ');
    if (words.starts_with("/*") && gap != std::string::npos)
      text += fmt::format("{} {}\n", words.substr(0, gap), trimmed(words.substr(gap)));
  }
  return text;
}

}  // namespace lanewise::cuda
