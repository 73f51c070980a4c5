#include "course/lessons/excerpt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "common/text.hpp"

namespace lanewise {
namespace {

using Words = std::set<std::string>;

// It is for users to include, and its functions have CUDA's names.
constexpr std::string_view kPublicHeader = "cuda_warp.glsl";

// A directive, a declaration or a comment by itself.
struct Item {
  std::string text;  // with the blank line and the comment before it
  std::string code;  // without comments

  [[nodiscard]] bool is_function() const {
    return code.ends_with('}') && code.find('(') < code.find('{') && !code.starts_with('#');
  }
};

std::vector<std::string> words_in(std::string_view code) {
  std::vector<std::string> words;
  std::string word;
  for (const char letter : std::string(code) + ' ') {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_') {
      word += letter;
    } else if (!word.empty()) {
      words.push_back(std::exchange(word, {}));
    }
  }
  return words;
}

std::vector<Item> items_of(std::string_view text) {
  std::vector<Item> items;
  Item item;
  std::ptrdiff_t depth = 0;
  for (const std::string& line : split(text, '\n')) {
    const std::string_view code = trimmed(std::string_view(line).substr(0, line.find("//")));
    const bool ends_comment = line.empty() || line.starts_with("#include") ||
                              line.starts_with("#extension") || line.starts_with("#define T ");
    if (ends_comment && item.code.empty() && !trimmed(item.text).empty())
      items.push_back(std::exchange(item, {}));
    item.text += line + '\n';
    if (code.empty()) continue;
    item.code += fmt::format("{}{}", item.code.empty() ? "" : " ", code);
    depth += std::ranges::count(code, '{') - std::ranges::count(code, '}');
    const bool ends = item.code.starts_with('#')
                          ? !code.ends_with('\\')
                          : depth == 0 && (code.ends_with(';') || code.ends_with('}'));
    if (!ends) continue;
    items.push_back(std::exchange(item, {}));
    depth = 0;
  }
  return items;
}

// The one function, variable, type or macro that it declares. Empty for what always stays.
std::string name_of(const Item& item) {
  std::string code = item.code;
  if (code.starts_with("#define ")) return words_in(code).at(1);
  if (code.empty() || code.starts_with('#') || code.starts_with("layout") ||
      code.starts_with("static_assert") || code.starts_with("using namespace"))
    return "";
  for (const char* attribute : {"template <", "__launch_bounds__(", "__align__(", "alignas("}) {
    const std::size_t at = code.find(attribute);
    if (at != std::string::npos)
      code.erase(at, code.find(*attribute == 't' ? '>' : ')', at) + 1 - at);
  }
  const std::string head = code.substr(0, code.find_first_of("([{=;"));
  const bool has_several = !item.is_function() && code.find(',') != std::string::npos &&
                           code.find(',') < code.find_first_of("({");
  return has_several || words_in(head).empty() ? "" : words_in(head).back();
}

bool is_guard(const Item& item) {
  return item.code == "#pragma once" || item.code == "#endif" ||
         (item.code.starts_with('#') && item.code.ends_with("_GLSL"));
}

// Which lines of another header count depends on macros.
bool is_plain(const Source& header) {
  return header.name == kPublicHeader || (header.text.find("#if ") == std::string::npos &&
                                          header.text.find("#ifdef") == std::string::npos);
}

class SourceExcerpt {
 public:
  explicit SourceExcerpt(const Code& code)
      : code_(code), expands_(std::ranges::all_of(code.headers, is_plain)) {
    std::string text = code.source.text;
    constexpr std::string_view kCall = "KERNEL();";
    if (const std::size_t at = text.find(kCall); at != std::string::npos)
      text.replace(at, kCall.size(), code.entry + "();");
    add(text, false);
  }

  std::string text() && {
    use(code_.source.text.starts_with("#version") ? "main" : code_.entry);
    for (const Item& item : items_) {
      if (name_of(item).empty()) use(item.code);
    }
    for (const Source& header : code_.headers) {
      if (!expands_) use(header.text);
    }

    std::string text;
    bool follows_gap = false;
    for (const Item& item : items_) {
      const std::string name = name_of(item);
      const bool has_gap = item.text.starts_with('\n');
      const bool stays = name.empty() || used_.contains(name);
      if (stays) text += (follows_gap && !has_gap ? "\n" : "") + item.text;
      follows_gap = !stays && (follows_gap || has_gap);
    }
    std::string macros;
    for (const auto& [name, value] : code_.defines) {
      if (used_.contains(name)) macros += fmt::format("#define {} {}\n", name, value);
    }
    // GLSL's `#version` and the file's own comment stay first.
    std::size_t at = text.starts_with("#version") ? text.find('\n') + 1 : 0;
    while (text.compare(at, 2, "//") == 0) at = text.find('\n', at) + 1;
    return text.insert(at, macros);
  }

 private:
  void add(std::string_view text, bool is_helper) {
    for (Item& item : items_of(text)) {
      if (is_helper && (item.code.empty() || is_guard(item))) continue;
      const auto header = std::ranges::find(code_.headers, item.code, [](const Source& source) {
        return fmt::format("#include \"{}\"", source.name);
      });
      if (!expands_ || header == code_.headers.end() || header->name == kPublicHeader) {
        items_.push_back(std::move(item));
      } else if (expanded_.insert(header->name).second) {
        add(header->text, true);
      }
    }
  }

  void use(std::string_view code) {
    for (const std::string& word : words_in(code)) {
      if (!used_.insert(word).second) continue;
      if (const auto macro = code_.defines.find(word); macro != code_.defines.end())
        use(macro->second);
      for (const Item& item : items_) {
        if (item.code.find(word) != std::string::npos && name_of(item) == word) use(item.code);
      }
    }
  }

  const Code& code_;
  bool expands_;
  std::vector<Item> items_;
  Words expanded_;
  Words used_;
};

}  // namespace

Source excerpt_of(const Code& code) { return {code.source.name, SourceExcerpt(code).text()}; }

std::string with_empty_entries(const Code& shader, const Words& entries) {
  const bool calls_entry = shader.source.text.find("KERNEL();") != std::string::npos;
  std::string text;
  for (const Item& item : items_of(shader.source.text)) {
    const std::string name = name_of(item);
    const bool is_called = std::ranges::any_of(shader.headers, [&](const Source& header) {
      return header.text.find(name + '(') != std::string::npos;
    });
    if (item.is_function() && (calls_entry ? entries.contains(name) : name == "main")) {
      text += fmt::format("\nvoid {}() {{\n  // Write this.\n}}\n", name);
    } else if (!item.is_function() || name == "main" || is_called) {
      text += item.text;
    }
  }
  return text;
}

}  // namespace lanewise
