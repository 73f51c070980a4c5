#include "cuda/frontend/compiler.hpp"

#include <elf.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/io/temp_folder.hpp"
#include "common/lists.hpp"
#include "common/plan/includes.hpp"
#include "common/plan/macros.hpp"
#include "common/text.hpp"
#include "cuda/frontend/includes.hpp"
#include "cuda/frontend/nvrtc_library.hpp"
#include "cuda/frontend/toolkit.hpp"

namespace lanewise::cuda {
namespace {

void check(Nvrtc::Status status) {
  if (status != Nvrtc::kSuccess)
    throw EnvironmentError("NVRTC failed with {}", Nvrtc::get().error_string(status));
}

struct ProgramDestroyer {
  void operator()(Nvrtc::Program* program) const { Nvrtc::get().destroy_program(&program); }
};
using Program = std::unique_ptr<Nvrtc::Program, ProgramDestroyer>;

Program create_program(const Code& code) {
  std::vector<const char*> texts;
  std::vector<const char*> names;
  for (const Source& header : code.headers) {
    texts.push_back(header.text.c_str());
    names.push_back(header.name.c_str());
  }
  Nvrtc::Program* program = nullptr;
  check(Nvrtc::get().create_program(&program, code.source.text.c_str(), code.source.name.c_str(),
                                    static_cast<int>(texts.size()), texts.data(), names.data()));
  return Program(program);
}

std::vector<std::string> options_for(const Code& code, int architecture) {
  // NVRTC's own cache would return the code without the assembler's log.
  std::vector<std::string> options{"--ptxas-options=-v", "--no-cache"};
  if (!has_option(code, "arch"))
    options.push_back(fmt::format("--gpu-architecture=sm_{}", architecture));
  if (!has_option(code, "std")) options.emplace_back("--std=c++20");
  options.insert(options.end(), code.options.begin(), code.options.end());
  for (const std::string& folder : code.include_folders) options.push_back("-I" + folder);
  if (const auto& folder = Nvrtc::get().include_folder) {
    options.push_back("-I" + folder->string());
    options.push_back("-I" + (*folder / "cccl").string());
  }
  for (const auto& [name, value] : code.defines)
    options.push_back(fmt::format("-D{}={}", name, value));
  return options;
}

std::string fetch(Nvrtc::Program* program, Nvrtc::GetSize get_size, Nvrtc::GetBytes get) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  check(get(program, bytes.data()));
  return bytes;
}

Translation run_nvrtc(const Code& code, const std::vector<std::string>& options) {
  const Nvrtc& nvrtc = Nvrtc::get();
  const Program program = create_program(code);
  if (names_template(code)) check(nvrtc.add_name_expression(program.get(), code.entry.c_str()));
  std::vector<const char*> words;
  words.reserve(options.size());
  for (const std::string& option : options) words.push_back(option.c_str());
  const Nvrtc::Status status =
      nvrtc.compile_program(program.get(), static_cast<int>(words.size()), words.data());
  std::string log = fetch(program.get(), nvrtc.log_size, nvrtc.log);
  std::erase(log, '\0');
  if (status == Nvrtc::kCompilationFailed || status == Nvrtc::kInvalidOption) {
    constexpr const char* kHint =
        R"(If it has host headers or launch code, add compiler = "nvcc".)";
    require_macros_defined(code, log);
    const bool is_users = !code.include_folders.empty();
    throw InputError("{} does not compile:\n{}{}", code.source.name, log, is_users ? kHint : "");
  }
  if (status != Nvrtc::kSuccess)
    throw EnvironmentError("NVRTC failed with {}: {}", nvrtc.error_string(status), log);

  const char* symbol = "";
  if (names_template(code)) check(nvrtc.lowered_name(program.get(), code.entry.c_str(), &symbol));
  std::string ptx = fetch(program.get(), nvrtc.ptx_size, nvrtc.ptx);
  std::erase(ptx, '\0');
  return {symbol, log, ptx, fetch(program.get(), nvrtc.cubin_size, nvrtc.cubin)};
}

// NVRTC's time trace names the headers that it read. Once it has been asked for one it writes one
// every time, to ".json" in the current folder unless it is told where, so it is always told.
Translation run_nvrtc_traced(const Code& code, std::vector<std::string> options,
                             Dependencies& read) {
  std::optional<TempFolder> folder;
  try {
    options.push_back("--fdevice-time-trace=" + folder.emplace() / "trace");
  } catch (const EnvironmentError&) {
    read.are_known = false;
    return run_nvrtc(code, options);
  }
  Translation made = run_nvrtc(code, options);
  if (code.include_folders.empty()) return made;
  try {
    read = dependencies_of(code, headers_in_trace(text_of(read_own_file(*folder / "trace.json"))));
  } catch (const std::exception&) {
    read.are_known = false;  // as when a path is not UTF-8, or the disk is full
  }
  return made;
}

// For the cache. Only the cubin, which comes last, can hold a NUL.
std::string serialise(const Translation& made) {
  return made.symbol + '\0' + made.log + '\0' + made.ptx + '\0' + made.cubin;
}

Translation deserialise(std::string_view entry) {
  const auto next = [&] {
    std::string part(entry.substr(0, entry.find('\0')));
    entry.remove_prefix(part.size() + 1);
    return part;
  };
  return {next(), next(), next(), std::string(entry)};
}

// The assembler's log has, for each kernel:
//   Function properties for SYMBOL
//       0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
//   Used 16 registers, used 1 barriers, 1024 bytes smem
std::optional<std::uint64_t> logged_number(std::string_view log, const std::string& symbol,
                                           std::string_view unit) {
  const std::size_t section = log.find("Function properties for " + symbol + "\n");
  log = log.substr(0, log.find('\n', log.find("Used ", section)));
  const std::size_t end = log.find(fmt::format(" {}", unit), section);
  if (end == std::string_view::npos) return std::nullopt;
  const std::size_t begin = log.rfind(' ', end - 1) + 1;
  return parse_integer(log.substr(begin, end - begin));
}

template <class T>
T read_at(std::string_view file, std::size_t offset) {
  T value{};
  file.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

}  // namespace

// A cubin is an ELF file, with a section of machine code for each kernel.
std::string_view code_section(std::string_view cubin, const std::string& symbol) {
  const auto header = read_at<Elf64_Ehdr>(cubin, 0);
  const auto section = [&](std::size_t index) {
    return read_at<Elf64_Shdr>(cubin, header.e_shoff + index * header.e_shentsize);
  };
  const std::string_view names = cubin.substr(section(header.e_shstrndx).sh_offset);
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    if (names.substr(section(index).sh_name).starts_with(".text." + symbol + '\0'))
      return cubin.substr(section(index).sh_offset, section(index).sh_size);
  }
  return {};
}

std::string compiler_version() { return Nvrtc::get().version; }

bool has_option(const Code& code, std::string_view word) {
  return std::ranges::any_of(code.options, [&](const std::string& option) {
    return !option.starts_with("-D") && !option.starts_with("-I") &&
           option.substr(0, option.find('=')).find(word) != std::string::npos;
  });
}

void require_macros_defined(const Code& code, const std::string& log) {
  constexpr std::string_view kLead = "identifier \"";
  std::vector<std::string> names;
  for (const std::string& line : split(log, '\n')) {
    const std::size_t end = line.find("\" is undefined");
    const std::size_t lead = line.find(kLead);
    if (end == std::string::npos || lead > end) continue;
    const std::string name = line.substr(lead + kLead.size(), end - lead - kLead.size());
    if (looks_like_macro(name)) add_once(names, name);
  }
  if (!names.empty()) throw UndefinedMacros(code, log, names);
}

Translation translate(const Code& code, int architecture) {
  if (code.compiler != Compiler::built_in) {
    const bool is_ptx = code.compiler == Compiler::none;
    if (!is_ptx) scan_includes(code);  // If it fails, nvcc does not say which files it read.
    const std::string how =
        fmt::format("{} sm_{}", tool_identity(is_ptx ? "ptxas" : "nvcc"), architecture);
    return deserialise(code.compiled(how, [&](Dependencies& read) {
      return serialise(is_ptx ? run_ptxas(code, architecture) : run_nvcc(code, architecture, read));
    }));
  }
  Code whole = code;
  std::ranges::move(marked_headers(code, whole.include_folders), std::back_inserter(whole.headers));
  const std::vector<std::string> options = options_for(whole, architecture);
  return deserialise(whole.compiled(
      Nvrtc::get().identity + '\n' + join(options, "\n"),
      [&](Dependencies& read) { return serialise(run_nvrtc_traced(whole, options, read)); }));
}

CompiledKernel compile(const Code& code, int architecture) {
  return kernel_in(translate(code, architecture), code);
}

CompiledKernel kernel_in(const Translation& made, const Code& code) {
  const KernelSignature entry = find_entry(
      ptx_entries(made.ptx), made.symbol.empty() ? code.entry : made.symbol, code.source.name);
  if (made.cubin.empty()) return {.ptx = made.ptx, .entry = entry, .stats = {code.entry}};
  const auto logged = [&](std::string_view unit) {
    return logged_number(made.log, entry.symbol, unit);
  };
  return {made.cubin,
          made.ptx,
          entry,
          {.name = code.entry,
           .registers = logged("registers"),
           .shared_bytes = logged("bytes smem").value_or(0),
           .stack_bytes = logged("bytes stack frame"),
           .spill_store_bytes = logged("bytes spill stores"),
           .spill_load_bytes = logged("bytes spill loads"),
           .code_bytes = code_section(made.cubin, entry.symbol).size()}};
}

}  // namespace lanewise::cuda
