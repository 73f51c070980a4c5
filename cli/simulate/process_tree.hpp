#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "common/io/descriptor.hpp"
#include "common/worker/process.hpp"

namespace lanewise::cli {

// A user's program and all that it starts. It shares our terminal and process group, so it reads
// input and hears Ctrl-C as it would alone. A keeper process stands between, which adopts its
// orphans and kills them all when the program ends, or we do, however that happens.
class ProcessTree {
 public:
  struct Start {
    std::filesystem::path executable;
    std::vector<std::string> command;
    Environment changes;
    int output = STDOUT_FILENO;                  // where its standard output goes
    std::optional<std::filesystem::path> apart;  // a folder to run in, with no other streams
  };

  // Throws InputError if it cannot be started.
  explicit ProcessTree(const Start& start);
  ProcessTree(const ProcessTree&) = delete;
  ProcessTree& operator=(const ProcessTree&) = delete;
  ~ProcessTree() { stop(); }

  // The program's wait status, once nothing of it is left.
  std::optional<int> wait(std::chrono::milliseconds longest);

  // Asks the program to end, and soon kills it. Returns its wait status.
  int stop();

 private:
  std::optional<int> receive();

  pid_t keeper_ = 0;
  Descriptor socket_;
  std::optional<int> status_;
};

}  // namespace lanewise::cli
