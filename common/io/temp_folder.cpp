#include "common/io/temp_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise {

TempFolder::TempFolder() {
  const std::string root = environment("TMPDIR").value_or("/tmp");
  std::string pattern = std::filesystem::absolute(root) / "lanewise-XXXXXX";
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
