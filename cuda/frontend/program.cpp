#include "cuda/frontend/program.hpp"

#include "common/io/files.hpp"
#include "common/plan/macros.hpp"
#include "cuda/frontend/failure.hpp"
#include "cuda/frontend/plain_paths.hpp"
#include "cuda/frontend/toolkit.hpp"

namespace lanewise::cuda {

void build_program(const std::filesystem::path& source, std::span<const std::string> defines,
                   std::span<const std::string> include_folders,
                   const std::filesystem::path& executable, bool is_optimised) {
  namespace fs = std::filesystem;
  Code code{.source = {source, read_text_file(source, kMaxSourceBytes)},
            .compiler = Compiler::nvcc,
            .include_folders = {fs::absolute(source).parent_path()}};
  code.include_folders.insert(code.include_folders.end(), include_folders.begin(),
                              include_folders.end());
  if (!is_optimised) code.options.emplace_back("-G");
  for (const std::string& text : defines) {
    const auto [name, value] = read_define(text);
    code.defines[name] = value;
  }
  const PlainPaths plain(code);
  try {
    const std::string how =
        fmt::format("program {} {}", tool_identity("nvcc"), fs::current_path().string());
    const std::string made = plain.code().compiled(
        how, [&](Dependencies& read) { return link_with_nvcc(plain.code(), read); });
    write_file(executable, {bytes_of(made)});
  } catch (const Rejection& rejection) {
    fail_to_compile(code, plain.restored(rejection.what()));
  }
  fs::permissions(executable, fs::perms::owner_exec, fs::perm_options::add);
}

}  // namespace lanewise::cuda
