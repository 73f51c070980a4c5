#pragma once

#include <filesystem>
#include <map>

#include "common/io/descriptor.hpp"
#include "common/result/finding.hpp"
#include "common/worker/process.hpp"

namespace lanewise::cli {

// What Khronos's validation layer says in any of the program's processes. It comes through a named
// pipe, since each would start a file afresh.
class ValidationLog {
 public:
  // Adds the variables that turn the layer on.
  ValidationLog(const std::filesystem::path& folder, Environment& variables);

  // Must be called often, or the program waits.
  void drain();

  // One for each rule that was broken.
  std::vector<Finding> finish();

 private:
  void take_line(const std::string& line);

  Descriptor pipe_;
  std::string unread_;
  std::vector<Finding> findings_;
  std::map<std::string, std::size_t> by_rule_;
  bool awaits_text_ = false;
};

}  // namespace lanewise::cli
