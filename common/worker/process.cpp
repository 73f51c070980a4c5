#include "common/worker/process.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "common/error.hpp"

namespace lanewise {

WorkerProcess::WorkerProcess() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw EnvironmentError("cannot open a channel to the worker: {}", std::strerror(errno));
  }
  channel_ = std::make_unique<Channel>(Descriptor(ends[0]));
  const Descriptor theirs(ends[1]);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> cleanup(
      &actions, posix_spawn_file_actions_destroy);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), kWorkerChannel);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

  std::string program = "lanewise";
  std::string command = "worker";
  const std::array<char*, 3> arguments{program.data(), command.data(), nullptr};
  // The link still leads to this very binary after a rebuild has replaced the file.
  const int error =
      posix_spawn(&pid_, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
  if (error != 0) throw EnvironmentError("cannot start the worker: {}", std::strerror(error));
}

std::string WorkerProcess::cause_of_death() {
  const int status = end();
  if (!WIFSIGNALED(status))
    return fmt::format("the worker exited with code {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) {
    return "the worker was killed, most likely for want of host memory; use a smaller size";
  }
  return fmt::format("the worker crashed ({}) in a kernel, a compiler or a driver",
                     strsignal(WTERMSIG(status)));
}

int WorkerProcess::end() {
  int status = 0;
  if (pid_ == 0) return status;
  ::kill(pid_, SIGKILL);  // One that is already dying keeps its own cause.
  while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return status;
}

}  // namespace lanewise
