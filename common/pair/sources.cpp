#include "common/pair/sources.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "common/error.hpp"
#include "common/io/cache.hpp"
#include "common/io/files.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

// What follows the directive on an `#include` line.
std::optional<std::string_view> included_by(std::string_view line) {
  constexpr std::string_view kWord = "include";
  const std::size_t hash = line.find('#');
  if (hash == std::string_view::npos) return std::nullopt;
  line = trimmed(line.substr(hash + 1));
  if (!line.starts_with(kWord)) return std::nullopt;
  return trimmed(line.substr(kWord.size()));
}

struct Includes {
  std::set<fs::path> files;
  std::map<std::string, std::set<fs::path>> meanings;  // of each name that an #include spells
};

// Takes in every file that the compiler could read, whatever `#if` or a comment makes of the line.
void follow_includes(const Source& source, Code& code, Includes& seen) {
  std::istringstream lines(source.text);
  for (std::string line; std::getline(lines, line);) {
    const auto rest = included_by(line);
    if (!rest) continue;
    if (!rest->starts_with('"') && !rest->starts_with('<')) {
      code.cacheable = false;  // A macro names the file.
      continue;
    }
    const std::string name(rest->substr(1, rest->find_first_of("\">", 1) - 1));
    for (const fs::path& path : code.find_included(name, source.name)) {
      seen.meanings[name].insert(fs::canonical(path));
      if (!seen.files.insert(fs::canonical(path)).second) continue;
      const Source header{path.string(), std::string(text_of(read_file(path)))};
      code.included = digest(code.included + header.name + digest(header.text));
      follow_includes(header, code, seen);
    }
  }
}

// NVRTC stumbles over a byte order mark in a file that it reads itself, so it is handed a copy.
void add_marked_headers(const Includes& seen, Code& code) {
  for (const auto& [name, files] : seen.meanings) {
    const fs::path& file = *files.begin();
    if (files.size() > 1 || !text_of(read_file(file)).starts_with(kByteOrderMark)) continue;
    code.headers.push_back({name, read_text_file(file, kMaxSourceBytes)});
    code.include_folders.push_back(file.parent_path());
  }
}

bool names_files(const std::string& option) {
  return option.starts_with("-I") || option.find("include") != std::string::npos;
}

}  // namespace

Code load_code(const fs::path& file, Compiler compiler, const std::vector<std::string>& include,
               std::vector<std::string> options) {
  Code code{.source = {file.string()},
            .entry = file.filename().string(),
            .compiler = compiler,
            .options = std::move(options)};
  if (file.extension() == ".spv") {
    code.source.text = text_of(read_file(file, kMaxSourceBytes));
    return code;
  }
  code.source.text = read_text_file(file, kMaxSourceBytes);
  code.include_folders = include;
  code.include_folders.insert(code.include_folders.begin(),
                              file.has_parent_path() ? file.parent_path().string() : ".");
  code.cacheable = std::ranges::none_of(code.options, names_files);
  Includes seen;
  follow_includes(code.source, code, seen);
  add_marked_headers(seen, code);
  return code;
}

}  // namespace lanewise
