#include "cli/simulate/process_tree.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "common/error.hpp"
#include "common/io/subprocess.hpp"
#include "common/io/temp_folder.hpp"
#include "common/text.hpp"

namespace lanewise::cli {
namespace {

// In /proc/PID/stat the parent follows the state, which follows a name that may hold anything.
std::vector<pid_t> children_of_keeper() {
  std::vector<pid_t> children;
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry("/proc", ignored), end; entry != end;
       entry.increment(ignored)) {
    const auto process = parse_integer(entry->path().filename().string());
    std::string line;
    if (!process || !std::getline(std::ifstream(entry->path() / "stat"), line, '\0')) continue;
    const std::vector<std::string> fields = split(line.substr(line.rfind(')') + 1), ' ');
    if (fields.size() > 2 && parse_integer(fields[2]) == ::getpid())
      children.push_back(static_cast<pid_t>(*process));
  }
  return children;
}

// The children of each that is killed become the keeper's.
void kill_descendants() {
  while (::waitpid(-1, nullptr, WNOHANG) >= 0) {
    std::vector<pid_t> killed = children_of_keeper();
    std::erase_if(killed, [](pid_t child) { return ::kill(child, SIGKILL) != 0; });
    if (killed.empty()) return;
    for (const pid_t child : killed) wait_for(child);
  }
}

// Returns the program's status, or that of a killed one if it would not end when it was asked to.
int await_program(pid_t program, int socket) {
  constexpr int kGraceMilliseconds = 500;
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  const Descriptor endings(::signalfd(-1, &child_ended, SFD_NONBLOCK));
  for (bool is_stopping = false;;) {
    int status = 0;
    for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == program) return status;
    }
    std::array<pollfd, 2> events{{{endings.get(), POLLIN, 0}, {socket, POLLIN, 0}}};
    if (::poll(events.data(), is_stopping ? 1 : 2, is_stopping ? kGraceMilliseconds : -1) == 0)
      return W_EXITCODE(0, SIGKILL);
    for (signalfd_siginfo ending{}; ::read(endings.get(), &ending, sizeof ending) > 0;) {
    }
    if (events[1].revents == 0) continue;
    is_stopping = true;
    ::kill(program, SIGTERM);
  }
}

// Sends the error of starting the program, and later its status.
[[noreturn]] void keep(ProcessTree::Start start, int socket) {
  const pid_t owner = ::getppid();
  sigset_t all;
  sigset_t inherited;
  sigfillset(&all);
  ::sigprocmask(SIG_BLOCK, &all, &inherited);
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGCHLD, SIG_DFL);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (const auto& [name, value] : start.changes) ::setenv(name.c_str(), value.c_str(), 1);
  ::dup2(start.output, STDOUT_FILENO);
  if (start.apart) {
    const Descriptor nothing(::open("/dev/null", O_RDWR));
    for (const int stream : {STDIN_FILENO, STDERR_FILENO}) ::dup2(nothing.get(), stream);
    if (::chdir(start.apart->c_str()) != 0) ::_exit(0);
  }

  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &inherited);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t program = 0;
  const int error = ::posix_spawn(&program, start.executable.c_str(), nullptr, &attributes,
                                  null_terminated(start.command).data(), environ);
  ::send(socket, &error, sizeof error, MSG_NOSIGNAL);
  if (error != 0) ::_exit(0);

  const int status = await_program(program, socket);
  kill_descendants();
  if (::send(socket, &status, sizeof status, MSG_NOSIGNAL) < 0) TempFolder::remove_left_by(owner);
  ::_exit(0);
}

}  // namespace

ProcessTree::ProcessTree(const Start& start) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw EnvironmentError("cannot open a channel to the program: {}", std::strerror(errno));
  socket_ = Descriptor(ends[0]);
  Descriptor theirs(ends[1]);
  keeper_ = ::fork();
  if (keeper_ < 0) throw EnvironmentError("cannot start a process: {}", std::strerror(errno));
  if (keeper_ == 0) {
    socket_ = Descriptor();
    keep(start, theirs.get());
  }
  theirs = Descriptor();
  const int error = receive().value_or(ECHILD);
  if (error == 0) return;
  wait_for(keeper_);
  throw InputError("cannot start {}: {}", start.command.front(), std::strerror(error));
}

std::optional<int> ProcessTree::receive() {
  int number = 0;
  ssize_t got = 0;
  while ((got = ::recv(socket_.get(), &number, sizeof number, MSG_WAITALL)) < 0 && errno == EINTR) {
  }
  return got == sizeof number ? std::optional(number) : std::nullopt;
}

std::optional<int> ProcessTree::wait(std::chrono::milliseconds longest) {
  pollfd ended{socket_.get(), POLLIN, 0};
  if (!status_ && ::poll(&ended, 1, static_cast<int>(longest.count())) > 0) stop();
  return status_;
}

int ProcessTree::stop() {
  if (status_) return *status_;
  ::shutdown(socket_.get(), SHUT_WR);
  status_ = receive().value_or(W_EXITCODE(0, SIGKILL));
  wait_for(keeper_);
  return *status_;
}

}  // namespace lanewise::cli
