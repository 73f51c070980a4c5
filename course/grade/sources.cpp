#include "course/grade/sources.hpp"

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/plan/includes.hpp"
#include "common/text.hpp"
#include "course/grade/directives.hpp"
#include "verify/pair/graded.hpp"
#include "verify/pair/sources.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostSubmittedBytes = std::size_t{16} << 20;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

bool stays_inside(const fs::path& relative) {
  return !relative.empty() && relative.is_relative() && *relative.begin() != "..";
}

std::string read_source(const fs::path& path) {
  return path.extension() == ".spv" ? std::string(text_of(read_file(path, kMostSubmittedBytes)))
                                    : read_text_file(path, kMostSubmittedBytes);
}

// Empty if it cannot be read.
std::string source_if_readable(const std::optional<fs::path>& path) {
  try {
    return path ? read_source(*path) : "";
  } catch (const InputError&) {
    return "";
  }
}

// Copies a student's files, and the headers that they include, after checking where each leads.
class Stager {
 public:
  Stager(fs::path submission, fs::path root, const std::set<std::string>& given_names)
      : submission_(std::move(submission)), root_(std::move(root)), given_names_(given_names) {}

  // `place` is where the file belongs among the assignment's own.
  void copy(const fs::path& file, const fs::path& place) {
    const std::string name = file.lexically_relative(submission_);
    std::error_code broken;
    const fs::path target = fs::canonical(file, broken);
    if (broken || !stays_inside(target.lexically_relative(fs::canonical(submission_))))
      throw InputError("{} is a link to a file that is not in the submission", name);
    const std::string text = read_source(file);
    if (!copied_.insert(place).second) return;
    write_file(mirrored(root_, place), {bytes_of(text)});
    if (file.extension() == ".spv" || file.extension() == ".ptx") return;
    for (const IncludeDirective& directive : include_directives(text))
      follow(directive, file, place);
  }

 private:
  void follow(const IncludeDirective& directive, const fs::path& includer, const fs::path& place) {
    const std::string where =
        fmt::format("{}:{}", includer.lexically_relative(submission_).string(), directive.line);
    if (directive.name.empty())
      throw InputError("{}: an #include must name its file outright, and not by a macro", where);
    const fs::path name = directive.name;
    const fs::path own = (includer.parent_path() / name).lexically_normal();
    const bool is_own = stays_inside(own.lexically_relative(submission_)) && is_there(own);
    const bool climbs = name.is_absolute() || directive.name.find("..") != std::string::npos;
    // Only a path that goes up and then down is sure to lead to the same file for the compiler.
    const bool is_direct =
        directive.is_quoted && name.is_relative() && name == name.lexically_normal();
    if (climbs && !(is_own && is_direct) && !given_names_.contains(directive.name)) {
      throw InputError("{}: it includes \"{}\", which is outside the submission", where,
                       directive.name);
    }
    if (is_own && name.is_relative()) copy(own, (place.parent_path() / name).lexically_normal());
  }

  fs::path submission_;
  fs::path root_;
  const std::set<std::string>& given_names_;
  std::set<fs::path> copied_;
};

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

// They often explain it: a misspelt name, or a folder or an archive around the files.
std::string strays(std::span<const std::string> names) {
  constexpr std::size_t kMostNamed = 4;
  if (names.empty()) return "";
  return fmt::format("; the folder has {}{}", join(names.first(std::min(names.size(), kMostNamed))),
                     names.size() > kMostNamed ? " and more" : "");
}

}  // namespace

AssignmentSources::AssignmentSources(const Manifest& manifest, std::span<const std::string> named,
                                     std::span<const std::string> submissions)
    : folder_(whole_path(manifest.path).parent_path()) {
  if (fs::is_directory(folder_ / kHandoutFolder)) handout_ = folder_ / kHandoutFolder;
  for (const PassSpec& pass : manifest.passes) {
    for (const Api api : kApis) {
      const auto& side = pass.sides[api];
      if (!side) continue;
      main_files_.insert(whole_path(side->file));
      add(side->file, api);
      if (side->compiler == Compiler::none) continue;
      if (side->preamble) add(*side->preamble, api);
      for (const auto& [name, headers] : scan_includes(load_code(*side))) {
        included_names_.insert(name);
        // The scan has followed any link, and the compiler will not.
        for (const fs::path& header : headers)
          add(folder_ / header.lexically_relative(fs::canonical(folder_)), api);
      }
    }
  }
  require_named(named);
  if (handout_) require_changed_in_handout();
  if (!any_is_required()) require_usual(submissions);
}

void AssignmentSources::add(const fs::path& path, Api api) {
  const auto known = std::ranges::find(files_, whole_path(path), &File::path);
  File& file = known != files_.end()
                   ? *known
                   : files_.emplace_back(File{whole_path(path), read_source(path)});
  file.sides[api] = true;
}

bool AssignmentSources::any_is_required() const {
  return std::ranges::any_of(files_, &File::is_required);
}

void AssignmentSources::require_named(std::span<const std::string> named) {
  std::vector<std::string> known;
  std::ranges::transform(files_, std::back_inserter(known), &File::name);
  for (const std::string& name : named) {
    const auto file = std::ranges::find_if(files_, [&](const File& each) {
      return each.name() == name || each.path == (folder_ / name).lexically_normal();
    });
    if (file == files_.end())
      throw InputError("--require {}: the assignment's sources are {}", name, join(known));
    file->is_required = true;
    why_required_ = "as --require says";
  }
}

void AssignmentSources::require_changed_in_handout() {
  const bool were_named = any_is_required();
  for (File& file : files_) {
    const auto given = find_in(*handout_, file);
    file.is_secret = !given && !main_files_.contains(file.path);
    if (were_named || file.is_secret || source_if_readable(given) == file.text) continue;
    file.is_required = true;
    why_required_ = "as the handout leaves that to the students";
  }
}

void AssignmentSources::require_usual(std::span<const std::string> submissions) {
  const auto holders = [&](std::span<const File> files) {
    return std::ranges::count_if(submissions, [&](const std::string& submission) {
      return std::ranges::any_of(
          files, [&](const File& file) { return find_in(submission, file).has_value(); });
    });
  };
  const auto attempts = holders(files_);
  for (File& file : files_) file.is_required = attempts > 0 && 2 * holders({&file, 1}) >= attempts;
  why_required_ = "as at least half of them do; --require names others";
  if (any_is_required()) return;
  for (File& file : files_) file.is_required = main_files_.contains(file.path);
  why_required_ = "like the assignment; --require names others";
}

std::optional<fs::path> AssignmentSources::find_in(const fs::path& folder, const File& file) const {
  const fs::path relative = file.path.lexically_relative(folder_);
  if (stays_inside(relative) && is_there(folder / relative)) return folder / relative;
  const bool is_only_one = std::ranges::count(files_, file.name(), &File::name) == 1;
  if (is_only_one && is_there(folder / file.name())) return folder / file.name();
  return std::nullopt;
}

std::vector<std::string> AssignmentSources::required_names() const {
  std::vector<std::string> names;
  for (const File& file : files_) {
    if (file.is_required) names.push_back(file.name());
  }
  return names;
}

PerApi<bool> AssignmentSources::required_sides() const {
  PerApi<bool> sides;
  for (const File& file : files_) {
    for (const Api api : kApis) sides[api] |= file.is_required && file.sides[api];
  }
  return sides;
}

bool AssignmentSources::is_handout(const fs::path& submission) const {
  bool needs_work = false;
  for (const File& file : files_) {
    if (!file.is_required || !handout_) continue;
    const std::string given = source_if_readable(find_in(*handout_, file));
    if (source_if_readable(find_in(submission, file)) != given) return false;
    needs_work = needs_work || given != file.text;
  }
  return needs_work;
}

PerApi<bool> AssignmentSources::stage(const fs::path& submission, const fs::path& root) const {
  std::error_code ignored;
  if (!fs::is_directory(submission, ignored))
    throw InputError("{}", is_there(submission) ? "it is not a folder" : "there is no such folder");
  const fs::path folder = fs::canonical(submission);
  Stager stager(folder, root, included_names_);
  PerApi<bool> sides = required_sides();
  for (const File& file : files_) {
    const auto own = find_in(folder, file);
    if (!own && file.is_required) {
      std::vector<std::string> names = names_in(folder);
      if (names.empty()) throw InputError("{} is missing; the folder is empty", file.name());
      for (const File& other : files_) std::erase(names, other.name());
      throw InputError("{} is missing{}", file.name(), strays(names));
    }
    const bool is_given = !file.is_required && !file.is_secret;
    if (is_given && (!own || source_if_readable(own) == file.text)) {
      write_file(mirrored(root, file.path), {bytes_of(file.text)});
    } else if (own) {
      stager.copy(*own, file.path);
      for (const Api api : kApis) sides[api] |= file.sides[api];
    }
  }
  return sides;
}

void AssignmentSources::stage_solution(const fs::path& root) const {
  for (const File& file : files_) write_file(mirrored(root, file.path), {bytes_of(file.text)});
}

std::string AssignmentSources::without_root(std::string text, const fs::path& root) const {
  for (const std::string& prefix : {mirrored(root, folder_).string() + '/', root.string()}) {
    for (auto at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at))
      text.erase(at, prefix.size());
  }
  return text;
}

}  // namespace lanewise
