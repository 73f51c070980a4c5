#include "common/plan/includes.hpp"

#include <unistd.h>

#include <utility>

#include "common/io/files.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

// What follows `#word` on a line.
std::optional<std::string_view> after_directive(std::string_view line, std::string_view word) {
  line = trimmed(line);
  if (!line.starts_with('#') || !trimmed(line.substr(1)).starts_with(word)) return std::nullopt;
  return trimmed(trimmed(line.substr(1)).substr(word.size()));
}

class IncludeScanner {
 public:
  explicit IncludeScanner(const Code& code) : code_(code) {}

  IncludedFiles scan() && {
    for (const auto& [name, value] : code_.defines) add_macro_text(value);
    if (code_.preamble) read(*code_.preamble);
    read(code_.source);
    for (std::size_t known = SIZE_MAX; std::exchange(known, files_read_) != files_read_;) {
      for (const std::string& includer : std::set(computing_)) {
        for (const std::string& name : std::set(in_macros_)) follow(name, includer);
      }
    }
    return std::move(found_);
  }

 private:
  void read(const Source& source) {
    ++files_read_;
    for (const std::string& line : split(source.text, '\n')) {
      if (const auto macro = after_directive(line, "define")) add_macro_text(*macro);
      const auto name = after_directive(line, "include");
      if (!name) continue;
      if (name->starts_with('"') || name->starts_with('<')) {
        follow(std::string(name->substr(1, name->find_first_of("\">", 1) - 1)), source.name);
      } else {
        computing_.insert(source.name);
        add_macro_text(*name);
      }
    }
  }

  void add_macro_text(std::string_view text) {
    while (!text.empty()) {
      const std::string_view word = text.substr(0, text.find_first_of("\"<>(), \t\r"));
      if (word.find('.') != std::string_view::npos) in_macros_.emplace(word);
      text.remove_prefix(std::min(word.size() + 1, text.size()));
    }
  }

  void follow(const std::string& name, const std::string& includer) {
    for (const fs::path& path : code_.places_for(name, includer)) {
      std::error_code absent;
      if (fs::file_size(path, absent) > kMaxSourceBytes || ::access(path.c_str(), R_OK) != 0)
        continue;
      if (!found_[name].insert(fs::canonical(path)).second) continue;
      std::string text(text_of(read_file(path)));
      if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
      read({path.string(), text});
    }
  }

  const Code& code_;
  IncludedFiles found_;
  std::size_t files_read_ = 0;
  std::set<std::string> computing_;  // the files that have `#include MACRO`
  std::set<std::string> in_macros_;  // the words that such a macro could stand for
};

}  // namespace

IncludedFiles scan_includes(const Code& code) { return IncludeScanner(code).scan(); }

}  // namespace lanewise
