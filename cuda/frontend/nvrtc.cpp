#include "cuda/frontend/nvrtc.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/io/temp_folder.hpp"
#include "common/text.hpp"
#include "cuda/frontend/failure.hpp"
#include "cuda/frontend/includes.hpp"
#include "cuda/frontend/nvrtc_library.hpp"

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
  std::vector<std::string> options{"--ptxas-options=-v"};
  // NVRTC's own cache would return the code without the assembler's log.
  if (Nvrtc::get().has_cache) options.emplace_back("--no-cache");
  if (code.preamble)
    options.push_back("--pre-include=" + std::filesystem::absolute(code.preamble->name).string());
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

Translation compile_with(const Code& code, const std::vector<std::string>& options) {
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
  if (status == Nvrtc::kCompilationFailed || status == Nvrtc::kInvalidOption) throw Rejection(log);
  if (status != Nvrtc::kSuccess)
    throw EnvironmentError("NVRTC failed with {}: {}", nvrtc.error_string(status), log);

  const char* symbol = "";
  if (names_template(code)) check(nvrtc.lowered_name(program.get(), code.entry.c_str(), &symbol));
  std::string ptx = fetch(program.get(), nvrtc.ptx_size, nvrtc.ptx);
  std::erase(ptx, '\0');
  return {symbol, log, ptx, fetch(program.get(), nvrtc.cubin_size, nvrtc.cubin)};
}

// Asked for a time trace, NVRTC 13.0 simplifies even the code of -G, which is wanted as written.
bool is_traced(const Code& code) {
  return Nvrtc::get().has_time_trace && std::ranges::none_of(code.options, [](const auto& option) {
           return option == "-G" || option == "--device-debug";
         });
}

}  // namespace

std::string nvrtc_identity(const Code& code, int architecture) {
  return Nvrtc::get().identity + (is_traced(code) ? "\n" : " untraced\n") +
         join(options_for(code, architecture), "\n");
}

Translation run_nvrtc(const Code& code, int architecture, Dependencies& read) {
  Code whole = code;
  std::ranges::move(marked_headers(code, whole.include_folders), std::back_inserter(whole.headers));
  if (code.preamble) {
    whole.headers.push_back({std::filesystem::absolute(code.preamble->name), code.preamble->text});
  }
  std::vector<std::string> options = options_for(whole, architecture);
  if (!is_traced(code)) {
    read = scanned_dependencies(whole);
    return compile_with(whole, options);
  }

  // The time trace names the headers that NVRTC read. Once it has been asked for one it writes one
  // every time, to ".json" in the current folder unless it is told where, so it is always told.
  std::optional<TempFolder> folder;
  try {
    options.push_back("--fdevice-time-trace=" + folder.emplace() / "trace");
  } catch (const EnvironmentError&) {
    read.are_known = false;
    return compile_with(whole, options);
  }
  Translation made = compile_with(whole, options);
  if (code.include_folders.empty()) return made;
  try {
    read = dependencies_of(whole, headers_in_trace(text_of(read_own_file(*folder / "trace.json"))));
  } catch (const std::exception&) {
    read.are_known = false;  // as when a path is not UTF-8, or the disk is full
  }
  return made;
}

}  // namespace lanewise::cuda
