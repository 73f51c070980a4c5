#include "common/io/shared_library.hpp"

#include <dlfcn.h>

#include "common/error.hpp"

namespace lanewise {

SharedLibrary::SharedLibrary(std::string name, std::span<const std::filesystem::path> roots)
    : name_(std::move(name)) {
  for (const std::filesystem::path& root : roots) {
    for (const char* folder : {"lib64", "lib"}) {
      handle_ = dlopen((root / folder / name_).c_str(), RTLD_NOW);
      if (handle_ != nullptr) return;
    }
  }
  handle_ = dlopen(name_.c_str(), RTLD_NOW);
  if (handle_ == nullptr) throw Unsupported("{} was not found", name_);
}

void* SharedLibrary::symbol(const char* name) const {
  void* const found = dlsym(handle_, name);
  if (found == nullptr) throw Unsupported("{} lacks {}", name_, name);
  return found;
}

}  // namespace lanewise
