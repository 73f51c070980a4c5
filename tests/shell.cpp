#include "tests/shell.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "common/text.hpp"

namespace lanewise::test {

Shell::Outcome Shell::shell(const std::string& script) {
  const auto binary =
      std::filesystem::absolute(environment("LANEWISE_BINARY").value_or("build/lanewise"));
  write_text(folder / ".script",
             fmt::format("PATH='{}':$PATH\n{}\n", binary.parent_path().string(), script));
  // NOLINTNEXTLINE(bugprone-command-processor): these tests use the program as a shell does.
  const int status = std::system(
      fmt::format("cd '{}' && bash .script >.out 2>.err </dev/null", folder / "").c_str());
  return {WEXITSTATUS(status), read_text(folder / ".out"), read_text(folder / ".err")};
}

Json Shell::json(const std::string& file) { return Json::parse(read_text(folder / file)); }

Report Shell::report(const std::string& file) { return decode_report(json(file)); }

}  // namespace lanewise::test
