#pragma once

// NVIDIA's compilers write paths into PTX, and nvcc into shell commands, with nothing escaped.

#include <map>
#include <string>

#include "common/plan/code.hpp"

namespace lanewise::cuda {

// Code whose files are reached by paths that those compilers can take. Any other path is replaced
// by a link in the cache, which stays, since the code's line numbers refer to it.
class PlainPaths {
 public:
  // Throws InputError if a link is needed and cannot be made.
  explicit PlainPaths(Code code);

  [[nodiscard]] const Code& code() const { return code_; }

  // A compiler's log, with the paths as the user gave them.
  [[nodiscard]] std::string restored(std::string log) const;

 private:
  void make_plain(std::string& path);

  Code code_;
  std::map<std::string, std::string> originals_;  // by link
};

}  // namespace lanewise::cuda
