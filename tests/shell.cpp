#include "tests/shell.hpp"

#include <sys/wait.h>
#include <unistd.h>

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

// No window is so narrow, so the page lies in a frame. Each message is logged as
// `[...:CONSOLE...] "message", source: ...`.
std::vector<std::string> Shell::driven(const std::string& page, const std::string& script) {
  write_text(folder / "driven.html",
             fmt::format("{}<script>{}</script>", read_text(folder / page), read_text(script)));
  write_text(folder / "phone.html",
             "<!DOCTYPE html><iframe src=driven.html width=390 height=844></iframe>");
  const Outcome browser =
      shell(fmt::format("timeout 120 chromium --headless --disable-gpu --disable-quic "
                        "--no-first-run --hide-scrollbars "
                        "--disable-background-networking --disable-component-update --disable-sync "
                        "--user-data-dir=profile --enable-logging=stderr {} --dump-dom phone.html",
                        geteuid() == 0 ? "--no-sandbox" : ""));
  EXPECT_EQ(browser.code, 0) << browser.err;
  std::vector<std::string> messages;
  for (const std::string& line : split(browser.err, '\n')) {
    if (line.find(":CONSOLE") == std::string::npos) continue;
    const std::size_t start = line.find('"') + 1;
    messages.push_back(line.substr(start, line.rfind("\", source") - start));
  }
  return messages;
}

Json Shell::json(const std::string& file) { return Json::parse(read_text(folder / file)); }

Report Shell::report(const std::string& file) { return decode_report(json(file)); }

}  // namespace lanewise::test
