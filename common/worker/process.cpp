#include "common/worker/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "common/error.hpp"
#include "common/io/subprocess.hpp"
#include "common/io/temp_folder.hpp"

namespace lanewise {
namespace {

std::vector<std::string> environment_with(const Environment& changes) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    if (!changes.contains(variable.substr(0, variable.find('=')))) variables.push_back(variable);
  }
  for (const auto& [name, value] : changes) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

}  // namespace

WorkerProcess::WorkerProcess(const Environment& changes) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw EnvironmentError("cannot open a channel to the worker: {}", std::strerror(errno));
  }
  channel_ = std::make_unique<Channel>(Descriptor(ends[0]));
  const Descriptor theirs(ends[1]);

  SpawnActions actions;
  posix_spawn_file_actions_adddup2(actions.get(), theirs.get(), kWorkerChannel);
  posix_spawn_file_actions_adddup2(actions.get(), STDERR_FILENO, STDOUT_FILENO);

  std::vector<std::string> words{"lanewise", "worker"};
  std::vector<std::string> variables = environment_with(changes);
  // The link still leads to this very binary after a rebuild has replaced the file.
  const int error = posix_spawn(&pid_, "/proc/self/exe", actions.get(), nullptr,
                                null_terminated(words).data(), null_terminated(variables).data());
  if (error != 0) throw EnvironmentError("cannot start the worker: {}", std::strerror(error));
}

std::string WorkerProcess::cause_of_death(const std::string& place) {
  const int status = end();
  if (!WIFSIGNALED(status))
    return fmt::format("the worker exited with code {}{}", WEXITSTATUS(status), place);
  if (WTERMSIG(status) == SIGKILL) {
    return fmt::format(
        "the worker was killed{}, most likely for want of host memory; use a smaller size", place);
  }
  return fmt::format("the worker crashed ({}){}; the fault is in the code, a compiler or a driver",
                     strsignal(WTERMSIG(status)), place);
}

int WorkerProcess::end() {
  if (pid_ == 0) return 0;
  ::kill(pid_, SIGKILL);   // One that is already dying keeps its own cause.
  ::kill(-pid_, SIGKILL);  // It leads a process group.
  const int status = wait_for(pid_);
  TempFolder::remove_left_by(std::exchange(pid_, 0));
  return status;
}

void end_with_parent() {
  ::setpgid(0, 0);
  std::signal(SIGINT, SIG_IGN);  // The parent decides what Ctrl-C means.
  std::signal(SIGTTOU, SIG_IGN);
  ::fcntl(kWorkerChannel, F_SETFD, FD_CLOEXEC);  // What it starts must not hold the channel open.
  std::thread([worker = ::getpid()] {
    pollfd hang_up{kWorkerChannel, POLLRDHUP, 0};
    while (::poll(&hang_up, 1, -1) <= 0) {
    }
    // Killing the group kills the killer, so a copy steps outside it and tidies up afterwards.
    const pid_t copy = ::fork();
    if (copy > 0) return;
    if (copy == 0) ::setpgid(0, 0);
    ::kill(-worker, SIGKILL);
    TempFolder::remove_left_by(worker);
    ::_exit(0);
  }).detach();
}

}  // namespace lanewise
