#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace lanewise {

// A library that is opened at run time, so that the program also starts without it. It is never
// closed, since it may have started threads.
class SharedLibrary {
 public:
  enum class Search { roots_and_system, roots_only };

  // Looks in the lib64 and lib of each root, and then where the system does. Throws Unsupported.
  explicit SharedLibrary(const std::string& name, std::span<const std::filesystem::path> roots = {})
      : SharedLibrary({name}, roots, Search::roots_and_system) {}

  // Likewise, with each of `names` tried in each place.
  SharedLibrary(const std::vector<std::string>& names, std::span<const std::filesystem::path> roots,
                Search search);

  [[nodiscard]] std::filesystem::path file() const;
  [[nodiscard]] bool has(const char* name) const;

  // Throws Unsupported if the library lacks it.
  template <class Signature>
  [[nodiscard]] Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(symbol(name));
  }

 private:
  [[nodiscard]] void* symbol(const char* name) const;

  void* handle_ = nullptr;
};

}  // namespace lanewise
