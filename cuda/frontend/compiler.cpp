#include "cuda/frontend/compiler.hpp"

#include <elf.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/plan/includes.hpp"
#include "common/text.hpp"
#include "cuda/frontend/failure.hpp"
#include "cuda/frontend/nvrtc.hpp"
#include "cuda/frontend/nvrtc_library.hpp"
#include "cuda/frontend/objects.hpp"
#include "cuda/frontend/plain_paths.hpp"
#include "cuda/frontend/toolkit.hpp"

namespace lanewise::cuda {
namespace {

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

Translation by_nvrtc(const Code& code, int architecture) {
  return deserialise(code.compiled(nvrtc_identity(code, architecture), [&](Dependencies& read) {
    return serialise(run_nvrtc(code, architecture, read));
  }));
}

// nvcc is given whole paths, and names the headers that it read by them.
Translation by_nvcc(const Code& code, int architecture) {
  const std::string how = fmt::format("{} sm_{} in {}", tool_identity("nvcc"), architecture,
                                      std::filesystem::current_path().string());
  return deserialise(code.compiled(
      how, [&](Dependencies& read) { return serialise(run_nvcc(code, architecture, read)); }));
}

// NVRTC is several times faster, but takes neither the standard headers nor host code.
Translation by_either(const Code& code, int architecture) {
  try {
    return by_nvrtc(code, architecture);
  } catch (const Rejection& rejection) {
    const bool needs_nvcc = needs_host_compiler(rejection);
    if (code.include_folders.empty() || !(needs_nvcc || nvcc_takes(code.options))) throw;
    Code hosted = code;
    if (!has_option(code, "std")) hosted.options.emplace_back("-std=c++20");  // as NVRTC is told
    try {
      return by_nvcc(hosted, architecture);
    } catch (const Unsupported& cause) {
      if (!needs_nvcc) throw Rejection(rejection.what());
      throw Unsupported("{} has standard headers or host code, and {}", code.source.name,
                        cause.what());
    }
  }
}

Translation assemble(const Code& code, int architecture) {
  try {
    return deserialise(
        code.compiled(fmt::format("{} sm_{}", tool_identity("ptxas"), architecture),
                      [&](Dependencies&) { return serialise(run_ptxas(code, architecture)); }));
  } catch (const Rejection& rejection) {
    fail_to_compile(code, rejection.what());
  }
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

Translation translate(const Code& code, int architecture) {
  if (code.compiler == Compiler::none) return assemble(code, architecture);
  scan_includes(code);  // A compiler that fails does not say which files it read.
  const PlainPaths plain(code);
  try {
    return (code.compiler == Compiler::nvcc ? by_nvcc : by_either)(plain.code(), architecture);
  } catch (const Rejection& rejection) {
    fail_to_compile(code, plain.restored(rejection.what()));
  }
}

CompiledKernel compile(const Code& code, int architecture) {
  return kernel_in(translate(code, architecture), code);
}

CompiledKernel kernel_in(const Translation& made, const Code& code) {
  KernelSignature entry = find_entry(
      ptx_entries(made.ptx), made.symbol.empty() ? code.entry : made.symbol, code.source.name);
  find_needs(entry, made.ptx);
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
