#include <csignal>

#include "cli/command_line.hpp"
#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using lanewise::ExitCode;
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
