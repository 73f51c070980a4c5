#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "cli/command_line.hpp"
#include "cli/commands.hpp"

namespace {

// A closed standard stream would lend its number to the next file or socket, and then write there.
void hold_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

}  // namespace

int main(int argc, char** argv) {
  using lanewise::ExitCode;
  hold_closed_streams();
  std::signal(SIGPIPE, SIG_IGN);  // `lanewise run --json FILE | head` must still write FILE.
  try {
    return static_cast<int>(lanewise::cli::dispatch(argc, argv));
  } catch (const lanewise::Error& error) {
    lanewise::cli::complain(error.what());
    return static_cast<int>(error.code());
  } catch (const std::exception& error) {
    lanewise::cli::complain(error.what());
    return static_cast<int>(ExitCode::environment);
  }
}
