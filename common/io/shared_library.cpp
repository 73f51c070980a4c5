#include "common/io/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise {

SharedLibrary::SharedLibrary(const std::vector<std::string>& names,
                             std::span<const std::filesystem::path> roots, Search search) {
  std::vector<std::filesystem::path> folders;
  for (const auto& root : roots) folders.insert(folders.end(), {root / "lib64", root / "lib"});
  if (search == Search::roots_and_system) folders.emplace_back();
  for (const std::filesystem::path& folder : folders) {
    for (const std::string& name : names) {
      handle_ = dlopen((folder / name).c_str(), RTLD_NOW);
      if (handle_ != nullptr) return;
    }
  }
  throw Unsupported("{} was not found", join(names, " or "));
}

std::filesystem::path SharedLibrary::file() const {
  const link_map* loaded = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, &loaded);
  return loaded->l_name;
}

bool SharedLibrary::has(const char* name) const { return dlsym(handle_, name) != nullptr; }

void* SharedLibrary::symbol(const char* name) const {
  void* const found = dlsym(handle_, name);
  if (found == nullptr) throw Unsupported("{} lacks {}", file().filename().string(), name);
  return found;
}

}  // namespace lanewise
