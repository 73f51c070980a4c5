#include <csignal>

#include "cli/command_line.hpp"
#include "common/report/terminal.hpp"

namespace lanewise::cli {
namespace {

int complain(const char* message, ExitCode code) {
  std::fputs(("lanewise: " + Style{}.paint(Tone::plain, message) + '\n').c_str(), stderr);
  return static_cast<int>(code);
}

}  // namespace
}  // namespace lanewise::cli

int main(int argc, char** argv) {
  using lanewise::ExitCode;
  std::signal(SIGPIPE, SIG_IGN);  // `lanewise run --json FILE | head` must still write FILE.
  try {
    return static_cast<int>(lanewise::cli::dispatch(argc, argv));
  } catch (const lanewise::Error& error) {
    return lanewise::cli::complain(error.what(), error.code());
  } catch (const std::exception& error) {
    return lanewise::cli::complain(error.what(), ExitCode::environment);
  }
}
