#include "cuda/frontend/toolkit.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/io/subprocess.hpp"
#include "common/io/temp_folder.hpp"
#include "common/text.hpp"
#include "cuda/frontend/failure.hpp"
#include "cuda/frontend/includes.hpp"
#include "cuda/frontend/nvrtc_library.hpp"
#include "cuda/frontend/source_text.hpp"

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
  throw Unsupported("{} was not found; {}", name, kHowToGetCuda);
}

// nvcc hands its arguments to a shell.
bool is_allowed(const std::string& option) {
  const std::string name = option.substr(std::min(option.find_first_not_of('-'), option.size()));
  return option.starts_with('-') && shell_word(option) == option &&
         std::ranges::any_of(kAllowedOptions, [&](auto start) { return name.starts_with(start); });
}

bool is_word(std::string_view text) {
  return std::ranges::all_of(
      text, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
}

// Runs of nvcc on a user's source, in a folder of their own. Its paths must be plain ones.
class Nvcc {
 public:
  static constexpr const char* kWrapper = "lanewise-wrapper.cu";

  // The wrapper includes the user's file as it is, and ends with `epilogue`.
  Nvcc(const Code& code, const std::string& epilogue) : code_(code) {
    // These only admit more code, and most projects' builds give them.
    command_ = {find_tool("nvcc"), "--expt-relaxed-constexpr", "--extended-lambda"};
    for (const std::string& option : code.options) {
      if (!is_allowed(option)) {
        throw InputError(
            "nvcc cannot be given '{}'; use 'defines' and 'include', or one of the "
            "options that docs/pairs.md lists",
            option);
      }
      command_.push_back(option);
    }
    for (const std::string& folder : code.include_folders)
      command_.insert(command_.end(), {"-I", fs::absolute(folder)});
    std::string text;
    for (const auto& [name, value] : code.defines) {
      // Only an option comes before the runtime's header, which nvcc includes by itself.
      if (is_word(name) && is_word(value)) {
        command_.push_back(fmt::format("-D{}={}", name, value));
      } else {
        text += fmt::format("#define {} {}\n", name, value);
      }
    }
    const auto include = [&](const Source& file) {
      text += fmt::format("#include \"{}\"\n", fs::absolute(file.name).string());
    };
    if (code.preamble) include(*code.preamble);
    include(code.source);
    write(kWrapper, text + epilogue);
  }

  // Returns the log. Throws Rejection.
  std::string run(const std::vector<std::string>& words) const {  // NOLINT(modernize-use-nodiscard)
    std::vector<std::string> command = command_;
    command.insert(command.end(), words.begin(), words.end());
    Completion done = run_command(command, folder_.path());
    if (done.succeeded) return std::move(done.output);
    if (done.output.find("): error") == std::string::npos) require_working();
    throw Rejection(done.output);
  }

  // Compiles the wrapper, and returns what that makes.
  std::string compile(std::vector<std::string> words, Dependencies& read) const {
    words.insert(words.end(), {kWrapper, "-o", "made", "-MD", "-MF", "made.d"});
    run(words);
    auto headers = headers_in_rule(contents("made.d"));
    std::erase(headers, kWrapper);
    read = dependencies_of(code_, headers);
    return contents("made");
  }

  void write(const std::string& name, std::string_view text) const {
    write_file(folder_ / name, {bytes_of(text)});
  }

  [[nodiscard]] std::string contents(const std::string& name) const {
    return std::string(text_of(read_own_file(folder_ / name)));
  }

 private:
  // It is not the source's fault if the host's compiler is missing, or too new for this nvcc.
  void require_working() const {
    write("empty.cu", "");
    const Completion done = run_command(
        {command_.front(), "-ptx", "-arch=sm_90", "-std=c++20", "empty.cu"}, folder_.path());
    if (!done.succeeded) {
      throw Unsupported("nvcc cannot compile even an empty file here: {}", trimmed(done.output));
    }
  }

  const Code& code_;
  std::vector<std::string> command_;
  TempFolder folder_;
};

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

bool nvcc_takes(std::span<const std::string> options) {
  return std::ranges::all_of(options, is_allowed);
}

Translation run_nvcc(const Code& code, int architecture, Dependencies& read) {
  Code targeted = code;
  if (!has_option(code, "arch"))
    targeted.options.push_back(fmt::format("-arch=sm_{}", architecture));
  // A use of a template instantiates it, and shows in the PTX which symbol the name means.
  const Nvcc nvcc(
      targeted, names_template(code)
                    ? fmt::format("#line 1 \"the manifest's kernel\"\n__device__ auto {} = &{};\n",
                                  kMarker, code.entry)
                    : "");
  Translation made{.ptx = nvcc.compile({"-ptx"}, read)};
  made.symbol = take_marked_symbol(made.ptx);
  nvcc.write("kernel.ptx", made.ptx);
  made.log = nvcc.run({"-cubin", "-Xptxas=-v", "kernel.ptx", "-o", "kernel.cubin"});
  made.cubin = nvcc.contents("kernel.cubin");
  return made;
}

std::string link_with_nvcc(const Code& code, Dependencies& read) {
  return Nvcc(code, "").compile({"-cudart=shared", "-lineinfo", "-arch=sm_90"}, read);
}

PtxTarget target_of(std::string_view ptx) {
  constexpr std::string_view kLead = "sm_";
  const std::string text = bare_text(ptx);
  const std::size_t at = text.find(kLead, text.find(".target"));
  PtxTarget target;
  if (at == std::string::npos) return target;
  const char next =
      *std::from_chars(&text[at + kLead.size()], text.data() + text.size(), target.architecture)
           .ptr;
  if (next == 'a' || next == 'f') target.suffix = next;
  return target;
}

Translation run_ptxas(const Code& code, int architecture) {
  const PtxTarget own = target_of(code.source.text);
  if (own.architecture > architecture) {
    throw Unsupported("{} is for sm_{}, which is newer than sm_{}", code.source.name,
                      own.architecture, architecture);
  }
  const std::string target = fmt::format("-arch=sm_{}{}", architecture,
                                         own.architecture == architecture ? own.suffix : "");
  const TempFolder folder;
  const std::string name = "./" + fs::path(code.source.name).filename().string();  // for its errors
  write_file(folder / name, {bytes_of(code.source.text)});
  const Completion run =
      run_command({find_tool("ptxas"), target, "-v", name, "-o", "kernel.cubin"}, folder.path());
  if (!run.succeeded) {
    for (const char* sign : {"Unsupported .version", "is not defined for option"}) {
      if (run.output.find(sign) != std::string::npos)
        throw Unsupported("{} is too new for this ptxas: {}", code.source.name,
                          trimmed(run.output));
    }
    throw Rejection(run.output);
  }
  return {"", run.output, code.source.text,
          std::string(text_of(read_own_file(folder / "kernel.cubin")))};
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
