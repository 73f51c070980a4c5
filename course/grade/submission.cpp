#include "course/grade/submission.hpp"

#include <iconv.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <memory>
#include <regex>
#include <set>

#include "common/io/files.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;
using HandedFile = HandedIn::File;

constexpr std::size_t kMostSubmittedBytes = std::size_t{16} << 20;
constexpr int kDeepestArchive = 2;
constexpr std::size_t kMostNamed = 4;

bool is_zip(const fs::path& file) { return in_lower_case(file.extension()) == ".zip"; }

bool is_other_archive(const fs::path& file) {
  static const std::set<std::string> kExtensions{".7z",  ".bz2", ".gz", ".rar",
                                                 ".tar", ".tgz", ".xz"};
  return kExtensions.contains(in_lower_case(file.extension()));
}

// Canvas writes STUDENT_USER_FILE_NAME, with numbers for the user and the file.
struct CanvasName {
  std::string student;
  std::string own;
};

std::optional<CanvasName> canvas_name(const fs::path& file) {
  static const std::regex kForm(R"((.+?_\d+)_\d+_(.+))");
  const std::string name = file.filename();
  std::smatch parts;
  if (!std::regex_match(name, parts, kForm)) return std::nullopt;
  return CanvasName{file.parent_path() / parts.str(1), parts.str(2)};
}

enum class Likeness { none, prefixed, same };

// A browser or a platform numbers a second copy, and Notepad adds .txt.
Likeness likeness_of(const fs::path& file, const fs::path& wanted) {
  static const std::regex kNumber(R"(( ?\(\d+\)|[-_ ]\d+)$)");
  fs::path name = in_lower_case(file.filename());
  if (name.extension() == ".txt") name = name.stem();
  if (name.extension() != in_lower_case(wanted.extension())) return Likeness::none;
  const std::string stem = in_lower_case(wanted.stem());
  const std::array forms{name.stem().string(),
                         std::regex_replace(name.stem().string(), kNumber, "")};
  if (std::ranges::count(forms, stem) > 0) return Likeness::same;
  const auto has_prefix = [&](const std::string& form) {
    return form.ends_with(stem) &&
           std::isalnum(static_cast<u8>(form[form.size() - stem.size() - 1])) == 0;
  };
  return std::ranges::any_of(forms, has_prefix) ? Likeness::prefixed : Likeness::none;
}

bool lies_below(const HandedFile& lower, const HandedFile& upper) {
  const fs::path folder = upper.name.parent_path();
  const fs::path inner = lower.name.parent_path();
  return inner != folder && std::ranges::mismatch(folder, inner).in1 == folder.end();
}

std::string text_if_readable(const HandedFile& file) {
  try {
    return fs::is_symlink(file.path) ? file.path.string() : read_source(file.path);
  } catch (const InputError&) {
    return file.path;
  }
}

std::string some_of(std::span<const std::string> names) {
  return join(names.first(std::min(names.size(), kMostNamed))) +
         (names.size() > kMostNamed ? " and more" : "");
}

std::string from_utf16(const fs::path& path, Bytes bytes) {
  const std::unique_ptr<void, decltype(&iconv_close)> converter(iconv_open("UTF-8", "UTF-16"),
                                                                iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char* in = reinterpret_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  if (iconv(converter.get(), &in, &unread, &out, &room) == SIZE_MAX)
    throw Unclear("{} is damaged UTF-16", path.filename().string());
  text.resize(text.size() - room);
  std::erase(text, '\r');
  return text;
}

}  // namespace

std::vector<Submission> submissions_in(std::span<const std::string> words) {
  std::vector<Submission> all;
  std::map<std::string, std::size_t> places;
  for (const std::string& word : words) {
    std::error_code ignored;
    const auto named = fs::is_regular_file(word, ignored) ? canvas_name(word) : std::nullopt;
    const std::size_t place =
        named ? places.try_emplace(named->student, all.size()).first->second : all.size();
    if (place == all.size()) {
      all.push_back({word, {word}});
    } else {
      all[place].name = named->student + "_*";
      all[place].paths.emplace_back(word);
    }
  }
  return all;
}

std::string read_source(const fs::path& path) {
  Bytes bytes = read_file(path, kMostSubmittedBytes);
  const std::string_view raw = text_of(bytes);
  if (path.extension() == ".spv") return std::string(raw);
  if (raw.starts_with("\xff\xfe") || raw.starts_with("\xfe\xff"))
    return from_utf16(path, std::move(bytes));
  if (raw.find('\0') != std::string_view::npos)
    throw Unclear("{} is not text, or is UTF-16 with no mark to say so", path.filename().string());
  return read_text_file(path, kMostSubmittedBytes);
}

// A loose file is copied, since the folder around it holds the other students' work.
HandedIn::HandedIn(const Submission& submission) {
  const fs::path loose = scratch_.path() / "loose";
  fs::create_directory(loose);
  for (const fs::path& path : submission.paths) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      add_folder(fs::canonical(path), "", 0);
    } else if (!fs::is_regular_file(path, ignored)) {
      throw InputError("there is no such folder or file");
    } else if (is_zip(path) || is_other_archive(path)) {
      add_archive({path.filename(), path}, submission.paths.size() > 1 ? path.filename() : "", 1);
    } else {
      const auto named = canvas_name(path);
      const bool is_free = named && !fs::exists(loose / named->own) && !is_litter(named->own);
      write_file(loose / (is_free ? fs::path(named->own) : path.filename()),
                 {read_file(path, kMostSubmittedBytes)});
    }
  }
  add_folder(fs::canonical(loose), "", 0);
  std::ranges::sort(files_, {}, &File::name);
}

// No link to a folder is followed.
void HandedIn::add_folder(const fs::path& root, const fs::path& name, int depth) {
  for (auto at = fs::recursive_directory_iterator(root); at != fs::recursive_directory_iterator();
       ++at) {
    if (is_litter(at->path().filename())) {
      at.disable_recursion_pending();
      continue;
    }
    if (!at->is_symlink() && at->is_directory()) continue;
    if (files_.size() == ZipRoom::kMostEntries)
      throw Unclear("it has over {} files", ZipRoom::kMostEntries);
    const File file{name / at->path().lexically_relative(root), at->path(), root};
    files_.push_back(file);
    if (!at->is_symlink() && at->is_regular_file() &&
        (is_zip(file.path) || is_other_archive(file.path)))
      add_archive(file, file.name, depth + 1);
  }
}

void HandedIn::add_archive(const File& archive, const fs::path& name, int depth) {
  const fs::path folder = scratch_.path() / std::to_string(++archives_);
  try {
    if (!is_zip(archive.path)) throw InputError("only a zip can be");
    if (depth > kDeepestArchive) throw InputError("it lies within {} others", kDeepestArchive);
    unzip(archive.path, folder, room_);
  } catch (const InputError& cause) {
    obstacles_.push_back(
        fmt::format("{} was not opened, as {}", archive.name.string(), cause.what()));
    return;
  }
  add_folder(fs::canonical(folder), name, depth);
}

std::optional<HandedFile> HandedIn::find(const Wanted& wanted) const {
  const auto in_place = std::ranges::find(files_, wanted.name, &File::name);
  if (in_place != files_.end() && wanted.name.has_parent_path()) return *in_place;
  const auto with_likeness = [&](Likeness likeness) {
    std::vector<File> found;
    std::ranges::copy_if(files_, std::back_inserter(found), [&](const File& file) {
      const auto names_it = [&](const std::string& other) { return file.name.filename() == other; };
      return likeness_of(file.name, wanted.name) == likeness &&
             std::ranges::none_of(wanted.other_sources, names_it);
    });
    return found;
  };
  std::vector<File> found = with_likeness(Likeness::same);
  const auto is_unchanged = [&](const File& file) {
    return text_if_readable(file) == wanted.handout;
  };
  if (wanted.is_required && std::ranges::all_of(found, is_unchanged))
    std::ranges::move(with_likeness(Likeness::prefixed), std::back_inserter(found));
  // A copy of the handout is no rival to the student's work, and nor is an old/ below it.
  if (wanted.is_required && !std::ranges::all_of(found, is_unchanged))
    std::erase_if(found, is_unchanged);
  std::erase_if(found, [rivals = found](const File& file) {
    return std::ranges::any_of(rivals, [&](const File& other) { return lies_below(file, other); });
  });
  if (found.empty()) return std::nullopt;

  std::vector<std::string> names;
  std::set<std::string> texts;
  for (const File& file : found) {
    if (texts.insert(text_if_readable(file)).second) names.push_back(file.name);
  }
  if (names.size() > 1) {
    throw Unclear(
        "several files could be {}, and they differ: {}. If this is a whole class, end its name "
        "with /*",
        wanted.name.filename().string(), some_of(names));
  }
  return found.front();
}

std::optional<HandedFile> HandedIn::beside(const File& includer, const std::string& name) const {
  const fs::path wanted = (includer.path.parent_path() / name).lexically_normal();
  std::optional<File> found;
  for (const File& file : files_) {
    if (file.root != includer.root) continue;
    if (file.path == wanted) return file;
    if (in_lower_case(file.path) == in_lower_case(wanted)) found = file;
  }
  return found;
}

// The other names often explain it.
void HandedIn::fail_to_find(const Wanted& wanted) const {
  const std::string name = wanted.name.filename();
  if (!obstacles_.empty()) throw Unclear("{} was not found, and {}", name, obstacles_.front());
  if (files_.empty()) throw InputError("{} is missing; the folder is empty", name);
  std::vector<std::string> strays;
  for (const File& file : files_) {
    if (std::ranges::count(wanted.other_sources, file.name.filename().string()) == 0)
      strays.push_back(file.name);
  }
  throw InputError("{} is missing{}", name,
                   strays.empty() ? "" : "; the folder has " + some_of(strays));
}

}  // namespace lanewise
