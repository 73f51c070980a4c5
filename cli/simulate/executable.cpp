#include "cli/simulate/executable.hpp"

#include <elf.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <map>

#include "common/data/element.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise::cli {
namespace {

// The sections of a 64-bit ELF file. Any other file, or a damaged one, has none.
class ElfSections {
 public:
  explicit ElfSections(const std::filesystem::path& path) : file_(path, std::ios::binary) {
    const auto header = read<Elf64_Ehdr>(0);
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
      return;
    const auto section = [&](u64 index) {
      return read<Elf64_Shdr>(header.e_shoff + index * sizeof(Elf64_Shdr));
    };
    const std::string names = contents(section(header.e_shstrndx));
    for (u64 index = 0; index < header.e_shnum; ++index) {
      const Elf64_Shdr found = section(index);
      if (found.sh_name < names.size()) sections_[names.c_str() + found.sh_name] = found;
    }
  }

  [[nodiscard]] bool has(const std::string& name) const { return sections_.contains(name); }

  // Whether it needs a library or a symbol of this name.
  bool imports(const std::string& name) {
    return has(".dynstr") && contents(sections_[".dynstr"]).find(name + '\0') != std::string::npos;
  }

 private:
  template <class T>
  T read(u64 offset) {
    T value{};
    file_.seekg(static_cast<std::streamoff>(offset))
        .read(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }

  std::string contents(const Elf64_Shdr& section) {
    constexpr u64 kLargest = 64 << 20;
    std::string text(std::min<u64>(section.sh_size, kLargest), '\0');
    file_.seekg(static_cast<std::streamoff>(section.sh_offset))
        .read(text.data(), static_cast<std::streamsize>(text.size()));
    return text;
  }

  std::ifstream file_;
  std::map<std::string, Elf64_Shdr> sections_;
};

bool can_run(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::filesystem::path find_executable(const std::string& word) {
  if (word.find('/') != std::string::npos) {
    if (can_run(word)) return word;
  } else {
    for (const std::string& folder : split(environment("PATH").value_or("/usr/bin:/bin"), ':')) {
      std::filesystem::path path = std::filesystem::path(folder.empty() ? "." : folder) / word;
      if (can_run(path)) return path;
    }
    if (can_run(word)) throw InputError("{0} is not on PATH; for the one here, write ./{0}", word);
  }
  std::error_code ignored;
  if (!std::filesystem::exists(word, ignored)) throw InputError("{} was not found", word);
  throw InputError(
      "{} is neither an executable nor a .cu; for a kernel or a shader alone, see "
      "`lanewise new --from-sources`",
      word);
}

std::optional<std::string> cuda_obstacle(const std::filesystem::path& executable) {
  ElfSections elf(executable);
  const std::string name = executable.filename().string();
  if (elf.imports("libcuda.so.1"))
    return name + " uses CUDA's driver API, which is not simulated; the runtime API is";
  if (elf.has(".nv_fatbin") && !elf.imports("__cudaRegisterFatBinary")) {
    return name +
           " has CUDA's static runtime; link it with `-cudart shared`, or build it with "
           "NVCC_APPEND_FLAGS='-cudart shared -lineinfo'";
  }
  return std::nullopt;
}

}  // namespace lanewise::cli
