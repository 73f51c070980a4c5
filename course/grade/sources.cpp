#include "course/grade/sources.hpp"

#include <regex>

#include "common/io/files.hpp"
#include "common/plan/includes.hpp"
#include "common/text.hpp"
#include "course/grade/assignment.hpp"
#include "course/grade/directives.hpp"
#include "verify/pair/graded.hpp"
#include "verify/pair/sources.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

bool stays_inside(const fs::path& relative) {
  return !relative.empty() && relative.is_relative() && *relative.begin() != "..";
}

// Copies a student's files, and the headers that they include, after checking where each leads.
class Stager {
 public:
  Stager(const HandedIn& submission, fs::path root, const std::set<std::string>& given_names)
      : submission_(submission), root_(std::move(root)), given_names_(given_names) {}

  static std::string read(const HandedIn::File& file) {
    std::error_code broken;
    const fs::path target = fs::canonical(file.path, broken);
    if (broken || !stays_inside(target.lexically_relative(file.root)))
      throw InputError("{} is a link to a file that is not in the submission", file.name.string());
    return read_source(file.path);
  }

  // `place` is where the file belongs among the assignment's own.
  void copy(const HandedIn::File& file, const fs::path& place) {
    std::string text = read(file);
    if (!copied_.insert(place).second) return;
    const bool is_compiled = place.extension() == ".spv" || place.extension() == ".ptx";
    if (!is_compiled) text = disarmed(text, file, place);
    write_file(mirrored(root_, place), {bytes_of(text)});
    if (is_compiled) return;
    for (const IncludeDirective& directive : include_directives(text)) {
      if (const auto refusal = refusal_of(directive, file, place))
        throw InputError("{}:{}: {}", file.name.string(), directive.line, *refusal);
      const auto own = submission_.beside(file, directive.name);
      if (own && fs::path(directive.name).is_relative())
        copy(*own, (place.parent_path() / directive.name).lexically_normal());
    }
  }

 private:
  [[nodiscard]] std::optional<std::string> refusal_of(const IncludeDirective& directive,
                                                      const HandedIn::File& includer,
                                                      const fs::path& place) const {
    if (directive.name.empty()) return "a file must be named outright here, and not by a macro";
    const fs::path name = directive.name;
    const bool climbs = name.is_absolute() || directive.name.find("..") != std::string::npos;
    // Only a path that goes up and then down is sure to lead to the same file for the compiler.
    const bool is_direct =
        directive.is_quoted && name.is_relative() && name == name.lexically_normal() &&
        stays_inside((place.parent_path().relative_path() / name).lexically_normal());
    if (!climbs || given_names_.contains(directive.name) ||
        (is_direct && submission_.beside(includer, directive.name)))
      return std::nullopt;
    return "this names a file which is outside the submission";
  }

  // Only the compiler can tell whether a line is in a comment or under `#if 0`. So one that is
  // refused becomes an #error, which is harmless there.
  [[nodiscard]] std::string disarmed(const std::string& text, const HandedIn::File& file,
                                     const fs::path& place) const {
    static const std::regex kWord("include_next|include|import|embed");
    std::vector<std::string> lines = split(text, '\n');
    for (const IncludeDirective& directive : include_directives(text)) {
      const auto refusal = refusal_of(directive, file, place);
      if (!refusal || directive.line > lines.size()) continue;
      std::string& line = lines[directive.line - 1];
      line = std::regex_replace(line, kWord, fmt::format("error {}:", *refusal),
                                std::regex_constants::format_first_only);
    }
    return join(lines, "\n");
  }

  const HandedIn& submission_;
  fs::path root_;
  const std::set<std::string>& given_names_;
  std::set<fs::path> copied_;
};

}  // namespace

AssignmentSources::AssignmentSources(const Manifest& manifest, std::span<const std::string> named,
                                     bool may_change_others)
    : folder_(whole_path(manifest.path).parent_path()), may_change_others_(may_change_others) {
  if (fs::is_directory(folder_ / kHandoutFolder)) handout_ = folder_ / kHandoutFolder;
  for (const PassSpec& pass : manifest.passes) {
    for (const Api api : kApis) {
      const auto& side = pass.sides[api];
      if (!side) continue;
      add(side->file, api).is_main = true;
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
  if (handout_) read_handout();
  if (any_is_required()) return;
  for (File& file : files_) file.is_required = file.is_main;
  why_required_ = "like the assignment; --require names fewer";
}

AssignmentSources::File& AssignmentSources::add(const fs::path& path, Api api) {
  const auto known = std::ranges::find(files_, whole_path(path), &File::path);
  File& file = known != files_.end()
                   ? *known
                   : files_.emplace_back(File{whole_path(path), read_source(path)});
  file.sides[api] = true;
  return file;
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
      throw InputError("{} cannot be required; the assignment's sources are {}", name, join(known));
    file->is_required = true;
    why_required_ = "as is required";
  }
}

// It has a file at the same place, or else at its top.
void AssignmentSources::read_handout() {
  const bool were_named = any_is_required();
  for (File& file : files_) {
    fs::path given = *handout_ / wanted_for(file).name;
    if (!fs::exists(given) && std::ranges::count(files_, file.name(), &File::name) == 1)
      given = *handout_ / file.name();
    if (fs::exists(given)) file.in_handout = read_source(given);
    file.is_secret = !fs::exists(given) && !file.is_main;
    if (were_named || file.is_secret || file.in_handout == file.text) continue;
    file.is_required = true;
    why_required_ = "as the handout leaves that to the students";
  }
}

HandedIn::Wanted AssignmentSources::wanted_for(const File& file) const {
  const fs::path relative = file.path.lexically_relative(folder_);
  HandedIn::Wanted wanted{stays_inside(relative) ? relative : file.path.filename(),
                          file.is_required, file.in_handout};
  for (const File& other : files_) {
    if (&other != &file) wanted.other_sources.push_back(other.name());
  }
  return wanted;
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

AssignmentSources::Staged AssignmentSources::stage(const Submission& submission,
                                                   const fs::path& root) const {
  const HandedIn handed_in(submission);
  Stager stager(handed_in, root, included_names_);
  Staged staged{required_sides()};
  bool has_changed = false;
  for (const File& file : files_) {
    const HandedIn::Wanted wanted = wanted_for(file);
    const bool is_given = !file.is_required && !file.is_secret;
    const auto own = is_given && !may_change_others_ ? std::nullopt : handed_in.find(wanted);
    if (!own && file.is_required) handed_in.fail_to_find(wanted);
    const std::string text = own ? Stager::read(*own) : file.text;
    if (is_given && text == file.text) continue;
    if (!own) continue;
    stager.copy(*own, file.path);
    for (const Api api : kApis) staged.sides[api] |= file.sides[api];
    if (own->name != wanted.name)
      staged.remarks.push_back(fmt::format("{} was read as {}", own->name.string(), file.name()));
    if (!file.is_required || !handout_) continue;
    has_changed |= text != file.in_handout;
    staged.is_handout |= file.in_handout != file.text;
  }
  staged.is_handout &= !has_changed;
  stage_given_files(root);
  return staged;
}

void AssignmentSources::stage_given_files(const fs::path& root) const {
  for (const File& file : files_) {
    const bool is_given = !file.is_required && !file.is_secret;
    if (is_given && (!may_change_others_ || !fs::exists(mirrored(root, file.path))))
      write_file(mirrored(root, file.path), {bytes_of(file.text)});
  }
}

void AssignmentSources::stage_solution(const fs::path& root) const {
  for (const File& file : files_) write_file(mirrored(root, file.path), {bytes_of(file.text)});
}

std::string AssignmentSources::without_root(std::string text, const fs::path& root) const {
  const fs::path own = mirrored(root, folder_);
  for (const std::string& prefix :
       {fs::proximate(own).string() + '/', own.string() + '/', root.string()}) {
    for (auto at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at))
      text.erase(at, prefix.size());
  }
  return text;
}

Manifest manifest_of_program(const fs::path& source) {
  Manifest manifest{.path = source.parent_path() / kManifestName, .passes = {{}}};
  manifest.passes[0].sides[api_of_program(source).value()] = LaunchSpec{.file = source};
  for (const fs::path& shader : shaders_of_program(source))
    manifest.passes.emplace_back().sides.vulkan = LaunchSpec{.file = shader};
  return manifest;
}

}  // namespace lanewise
