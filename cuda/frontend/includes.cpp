#include "cuda/frontend/includes.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/io/files.hpp"
#include "common/plan/includes.hpp"
#include "common/text.hpp"

namespace lanewise::cuda {
namespace {

namespace fs = std::filesystem;

bool names_files(const std::string& option) {
  return option.starts_with("-I") || option.find("include") != std::string::npos;
}

bool is_under(const fs::path& file, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first ==
         folder.end();
}

bool has_only_literal_includes(std::string_view text) {
  return std::ranges::all_of(split(text, '\n'), [](const std::string& whole) {
    const std::string_view line = trimmed(whole);
    return line.find("include") == std::string_view::npos ||
           line.find('#') == std::string_view::npos || line.starts_with("//") ||
           line.starts_with("#include \"") || line.starts_with("#include <");
  });
}

}  // namespace

std::vector<Source> marked_headers(const Code& code, std::vector<std::string>& folders) {
  std::vector<Source> headers;
  for (const auto& [name, files] : scan_includes(code)) {
    const fs::path& file = *files.begin();
    if (files.size() > 1 || !text_of(read_file(file)).starts_with(kByteOrderMark)) continue;
    headers.push_back({name, read_text_file(file, kMaxSourceBytes)});
    folders.push_back(file.parent_path());
  }
  return headers;
}

std::vector<fs::path> headers_in_trace(std::string_view trace) {
  std::vector<fs::path> headers;
  const auto json = nlohmann::json::parse(trace);
  for (const auto& event : json.at("traceEvents")) {
    if (event.value("name", "") != "Processing Header File") continue;
    headers.emplace_back(event.at("args").at("detail").get<std::string>());
  }
  return headers;
}

std::vector<fs::path> headers_in_rule(std::string_view rule) {
  std::vector<fs::path> headers;
  std::string name;
  for (std::size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
    const bool is_escaped = rule[at] == '\\' && at + 1 < rule.size();
    if (is_escaped) ++at;
    if (rule[at] != '\n' && (is_escaped || rule[at] != ' ')) {
      name += rule[at];
    } else if (!name.empty()) {
      headers.emplace_back(std::exchange(name, ""));
    }
  }
  return headers;
}

Dependencies dependencies_of(const Code& code, std::span<const fs::path> headers) {
  constexpr std::string_view kProbe = "__has_include";  // It looks for a file, and leaves no trace.
  Dependencies found{.are_known = std::ranges::none_of(code.options, names_files) &&
                                  code.source.text.find(kProbe) == std::string::npos};
  const auto whole = [](const fs::path& path) {
    return fs::absolute(path / "").lexically_normal().parent_path();
  };
  std::set<fs::path> users_folders;
  for (const std::string& folder : code.include_folders) users_folders.insert(whole(folder));
  std::vector<fs::path> users_headers;
  for (const fs::path& header : headers) {
    found.files.insert(header);
    const auto holds_it = [&](const fs::path& folder) { return is_under(whole(header), folder); };
    std::error_code ignored;
    if (fs::is_regular_file(header, ignored) && std::ranges::any_of(users_folders, holds_it)) {
      users_headers.push_back(whole(header));
      if (text_of(read_file(header)).find(kProbe) != std::string_view::npos)
        found.are_known = false;
    }
  }

  // A header could have been spelt by its path from any of the folders searched.
  for (const fs::path& header : users_headers) users_folders.insert(header.parent_path());
  for (const fs::path& header : headers) {
    std::set<fs::path> spellings{header.filename()};
    for (const fs::path& folder : users_folders) {
      if (is_under(whole(header), folder))
        spellings.insert(whole(header).lexically_relative(folder));
    }
    for (const fs::path& folder : users_folders) {
      for (const fs::path& spelling : spellings) found.files.insert(folder / spelling);
    }
  }
  return found;
}

Dependencies scanned_dependencies(const Code& code) {
  if (code.include_folders.empty()) return {};
  const IncludedFiles included = scan_includes(code);
  std::vector<fs::path> headers;
  for (const auto& [name, files] : included)
    headers.insert(headers.end(), files.begin(), files.end());
  Dependencies found = dependencies_of(code, headers);
  found.are_known = found.are_known && has_only_literal_includes(code.source.text) &&
                    has_only_literal_includes(code.preamble.value_or(Source{}).text);
  for (const fs::path& header : headers) {
    if (!has_only_literal_includes(text_of(read_file(header)))) found.are_known = false;
    // The scan has followed any link, and a link can be changed.
    for (const auto& [name, files] : included) {
      for (const fs::path& place : code.places_for(name, header)) found.files.insert(place);
    }
  }
  return found;
}

}  // namespace lanewise::cuda
