// The manual, tried as a reader would: its commands run, and its links lead somewhere.

#include <cctype>
#include <regex>
#include <set>

#include "common/text.hpp"
#include "tests/shell.hpp"

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> manual_pages() {
  std::set<fs::path> pages = {"README.md"};
  for (const auto& entry : fs::directory_iterator("docs")) {
    if (entry.path().extension() == ".md") pages.insert(entry.path());
  }
  return pages;
}

// The lines of `sh` blocks, those after a prompt, and indented ones that call lanewise.
std::vector<std::string> commands_shown(const fs::path& page) {
  std::vector<std::string> commands;
  std::string fence;
  for (const std::string& line : split(read_text(page), '\n')) {
    if (line.starts_with("```")) {
      fence = fence.empty() ? line : "";
    } else if (line.starts_with("$ ")) {
      commands.push_back(line.substr(2));
    } else if (fence.empty() ? line.starts_with("    lanewise ")
                             : fence == "```sh" && !line.empty()) {
      commands.emplace_back(trimmed(line));
    }
  }
  return commands;
}

// What builds or installs lanewise is run by the `fresh-clone` and `install` tests.
bool is_run_here(const std::string& command) {
  return command.find("needs a GPU") == std::string::npos && !command.starts_with("scripts/") &&
         !command.starts_with("cmake ") && !command.starts_with("export ");
}

class CliManual : public Shell {};

TEST_F(CliManual, EachCommandEndsAsItsPageSays) {
  const Outcome made = shell(
      "lanewise new ada --from puzzle-tree/solution && mkdir class && "
      "zip -q class/ada.zip ada/tree.cu && lanewise check ada --api cuda");
  if (made.code == 3) GTEST_SKIP() << made.out << made.err;
  ASSERT_EQ(made.code, 0) << made.err;

  const std::regex exits(R"(#.*exits (\d))");
  int count = 0;
  for (const fs::path& page : manual_pages()) {
    const std::string name = page.stem();
    fs::create_directory(folder / name);
    for (const fs::path& linked :
         {fs::absolute("docs"), fs::absolute("examples"), fs::path(folder / "class")})
      fs::create_directory_symlink(linked, folder / name / linked.filename());
    for (const std::string& command : commands_shown(page)) {
      if (!is_run_here(command)) continue;
      std::smatch said;
      const int code = std::regex_search(command, said, exits) ? std::stoi(said[1]) : 0;
      const Outcome run = shell(fmt::format("cd {}\n{}", name, command));
      EXPECT_EQ(run.code, code) << page << ": " << command << "\n" << run.out << run.err;
      ++count;
    }
  }
  EXPECT_GT(count, 15);
  EXPECT_THAT(read_text(folder / "README/grades.csv"), testing::EndsWith(",10,10\r\n"));
}

// As GitHub makes them from headings.
std::set<std::string> anchors_of(const fs::path& page) {
  std::set<std::string> anchors;
  for (const std::string& line : split(read_text(page), '\n')) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const char c : line.substr(line.find(' ') + 1)) {
      if (c == ' ' || c == '-') anchor += '-';
      if (c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0)
        anchor += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

TEST(Manual, EachLinkLeadsSomewhere) {
  const std::regex link(R"(\]\(([\w./-]*)(#([\w-]+))?\))");
  std::set<fs::path> pages = manual_pages();
  pages.insert({"CHANGELOG.md", "CONTRIBUTING.md"});
  for (const fs::path& page : pages) {
    const std::string text = read_text(page);
    for (std::sregex_iterator each(text.begin(), text.end(), link), end; each != end; ++each) {
      const std::smatch& found = *each;
      const fs::path target = found.length(1) == 0 ? page : page.parent_path() / found.str(1);
      EXPECT_TRUE(fs::exists(target) &&
                  (!found[3].matched || anchors_of(target).contains(found.str(3))))
          << page << ": " << found.str();
    }
  }
}

}  // namespace
}  // namespace lanewise::test
