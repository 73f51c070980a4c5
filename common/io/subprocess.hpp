#pragma once

#include <spawn.h>

#include <filesystem>
#include <string>
#include <vector>

namespace lanewise {

// What a new process does to its descriptors before it starts.
class SpawnActions {
 public:
  SpawnActions() { posix_spawn_file_actions_init(&actions_); }
  SpawnActions(const SpawnActions&) = delete;
  SpawnActions& operator=(const SpawnActions&) = delete;
  ~SpawnActions() { posix_spawn_file_actions_destroy(&actions_); }

  posix_spawn_file_actions_t* get() { return &actions_; }

 private:
  posix_spawn_file_actions_t actions_{};
};

// As exec takes them. They point into `words`.
std::vector<char*> null_terminated(std::vector<std::string>& words);

// Waits for the process to end, and returns its status.
int wait_for(pid_t process);

struct Completion {
  bool succeeded = false;
  std::string output;  // the end of what it wrote to both streams
};

// Runs a program in `folder`, with no shell and no input. Throws EnvironmentError if it cannot
// be started.
Completion run_command(std::vector<std::string> command, const std::filesystem::path& folder,
                       std::size_t most_kept = std::size_t{64} << 10);

}  // namespace lanewise
