#include "common/io/subprocess.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "common/error.hpp"
#include "common/io/descriptor.hpp"

namespace lanewise {
namespace {

std::string read_to_end(const Descriptor& stream, std::size_t most_kept) {
  std::string text;
  std::array<char, 4096> chunk{};
  while (true) {
    const ssize_t got = ::read(stream.get(), chunk.data(), chunk.size());
    if (got == 0 || (got < 0 && errno != EINTR)) return text;
    if (got > 0) text.append(chunk.data(), static_cast<std::size_t>(got));
    if (text.size() > most_kept) text.erase(0, text.size() - most_kept);
  }
}

}  // namespace

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

int wait_for(pid_t process) {
  int status = 0;
  while (::waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

Completion run_command(std::vector<std::string> command, const std::filesystem::path& folder,
                       std::size_t most_kept) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw EnvironmentError("cannot open a pipe: {}", std::strerror(errno));
  }
  const Descriptor ours(ends[0]);
  Descriptor theirs(ends[1]);

  SpawnActions actions;
  posix_spawn_file_actions_addchdir_np(actions.get(), folder.c_str());
  posix_spawn_file_actions_addopen(actions.get(), STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(actions.get(), theirs.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(actions.get(), theirs.get(), STDERR_FILENO);
  pid_t process = 0;
  const int error = posix_spawnp(&process, command.front().c_str(), actions.get(), nullptr,
                                 null_terminated(command).data(), environ);
  if (error != 0) {
    throw EnvironmentError("cannot start {}: {}; install it, or put it on PATH", command.front(),
                           std::strerror(error));
  }
  theirs = Descriptor();
  std::string output = read_to_end(ours, most_kept);
  return {wait_for(process) == 0, std::move(output)};
}

}  // namespace lanewise
