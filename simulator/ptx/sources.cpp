#include "simulator/ptx/sources.hpp"

#include <algorithm>
#include <filesystem>

#include "common/io/files.hpp"
#include "common/plan/code.hpp"

namespace lanewise::sim {
namespace {

namespace fs = std::filesystem;

bool lies_in_folder(const fs::path& file, const fs::path& folder) {
  std::error_code ignored;
  return fs::weakly_canonical(file, ignored)
      .string()
      .starts_with(fs::weakly_canonical(fs::absolute(folder), ignored).string());
}

bool is_of_toolkit_or_system(const fs::path& file) {
  std::error_code ignored;
  for (fs::path folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (folder == "/usr/include" || fs::exists(folder / "cuda_runtime.h", ignored)) return true;
  }
  return false;
}

std::optional<SourceFile> users_file(const std::string& name, const KernelSources& sources) {
  using enum KernelSources::Kind;
  for (const SourceFile& header : sources.headers) {
    if (fs::path(header.name).filename() == fs::path(name).filename()) return header;
  }
  if (sources.kind == ptx) return SourceFile{name};
  const bool is_users = sources.kind == program
                            ? !is_of_toolkit_or_system(name)
                            : std::ranges::any_of(sources.folders, [&](const std::string& each) {
                                return lies_in_folder(name, each);
                              });
  std::error_code ignored;
  if (is_users && fs::is_regular_file(name, ignored)) {
    return SourceFile{fs::proximate(name).string(),
                      std::string(text_of(read_file(name, kMaxSourceBytes)))};
  }
  return is_users && sources.kind == program ? std::optional(SourceFile{name}) : std::nullopt;
}

}  // namespace

UsersFiles users_files(const cuda::ptx::Module& module, const KernelSources& sources) {
  const bool is_program = sources.kind == KernelSources::Kind::program;
  UsersFiles found;
  if (!is_program) found.files = {sources.main};
  if (sources.kind == KernelSources::Kind::ptx) found.places[0] = 0;
  for (const auto& [number, name] : module.source_files()) {
    if (!is_program && fs::path(sources.main.name).filename() == fs::path(name).filename()) {
      found.places[number] = 0;
    } else if (auto file = users_file(name, sources)) {
      found.places[number] = static_cast<u32>(found.files.size());
      found.files.push_back(std::move(*file));
    }
  }
  if (found.files.empty()) found.files = {sources.main};
  return found;
}

}  // namespace lanewise::sim
