#include "common/plan/code.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/io/watch.hpp"

namespace lanewise {
namespace {

void add_headers(std::string_view text, const std::string& folder, std::vector<Source>& headers) {
  constexpr std::string_view kDirective = "#include \"";
  for (auto at = text.find(kDirective); at != std::string_view::npos;
       at = text.find(kDirective, at)) {
    const bool starts_line = at == 0 || text[at - 1] == '\n';
    at += kDirective.size();
    const std::string name(text.substr(at, text.find('"', at) - at));
    if (!starts_line || std::ranges::count(headers, name, &Source::name) > 0) continue;
    const std::string_view header = embedded_text(folder + name);
    headers.push_back({name, std::string(header)});
    add_headers(header, folder, headers);
  }
}

}  // namespace

std::vector<std::filesystem::path> Code::places_for(const std::string& name,
                                                    const std::string& includer) const {
  std::vector<std::filesystem::path> found;
  if (include_folders.empty()) return found;
  found.push_back(std::filesystem::path(includer).parent_path() / name);
  for (const std::filesystem::path folder : include_folders) found.push_back(folder / name);
  return found;
}

std::string Code::fingerprint() const {
  std::string text;
  const auto add = [&](std::string_view part) { text += fmt::format("{}:{}", part.size(), part); };
  add(source.name);
  add(source.text);
  add(preamble ? preamble->name : "");
  add(preamble ? preamble->text : "");
  add(entry);
  add(entry_point);
  add(fmt::format("{} {} {} {} {}", static_cast<int>(compiler), vulkan_minor, options.size(),
                  include_folders.size(), headers.size()));
  std::ranges::for_each(options, add);
  std::ranges::for_each(include_folders, add);
  for (const auto& header : headers) {
    add(header.name);
    add(header.text);
  }
  for (const auto& [name, value] : defines) {
    add(name);
    add(value);
  }
  return text;
}

std::string Code::compiled(std::string_view how, const CacheMaker& compile) const {
  return cached(fmt::format("{}\n{}", how, fingerprint()), [&](Dependencies& read) {
    const Activity activity("the compiling of " + source.name);
    return compile(read);
  });
}

std::string_view embedded_text(const std::string& path) {
  for (const auto& file : embedded_files()) {
    if (file.path == path) return file.text;
  }
  throw InputError("{} is not built in; add the file and build again", path);
}

Code embedded_code(const std::string& path, std::string entry, Defines defines) {
  Code code{{path, std::string(embedded_text(path))}, {}, std::move(entry), std::move(defines)};
  add_headers(code.source.text, path.substr(0, path.rfind('/')) + "/include/", code.headers);
  return code;
}

}  // namespace lanewise
