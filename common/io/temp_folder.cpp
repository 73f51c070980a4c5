#include "common/io/temp_folder.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise {

namespace {

std::string temp_root() { return environment("TMPDIR").value_or("/tmp"); }
std::string prefix_of(pid_t owner) { return fmt::format("lanewise-{}-", owner); }

}  // namespace

void TempFolder::remove_left_by(pid_t owner) {
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry(temp_root(), ignored), end; entry != end;
       entry.increment(ignored)) {
    if (entry->path().filename().string().starts_with(prefix_of(owner)))
      std::filesystem::remove_all(entry->path(), ignored);
  }
}

TempFolder::TempFolder() {
  const std::string root = temp_root();
  std::string pattern = std::filesystem::absolute(root) / (prefix_of(getpid()) + "XXXXXX");
  if (mkdtemp(pattern.data()) == nullptr) {
    throw EnvironmentError("cannot create a folder in {}: {}; set TMPDIR to another", root,
                           std::strerror(errno));
  }
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace lanewise
