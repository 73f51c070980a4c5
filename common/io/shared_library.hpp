#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace lanewise {

// A library that is opened at run time, so that the program also starts without it. It is never
// closed, since it may have started threads.
class SharedLibrary {
 public:
  // Looks in the lib64 and lib of each root, and then where the system does. Throws Unsupported.
  explicit SharedLibrary(std::string name, std::span<const std::filesystem::path> roots = {});

  // Throws Unsupported if the library lacks it.
  template <class Signature>
  [[nodiscard]] Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(symbol(name));
  }

 private:
  [[nodiscard]] void* symbol(const char* name) const;

  std::string name_;
  void* handle_ = nullptr;
};

}  // namespace lanewise
