#include "cuda/frontend/plain_paths.hpp"

#include "common/error.hpp"

namespace lanewise::cuda {
namespace {

namespace fs = std::filesystem;

bool is_plain(const fs::path& path) {
  return fs::absolute(path).string().find_first_of("\"\\$`,\n") == std::string::npos;
}

void replace_all(std::string& text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

}  // namespace

PlainPaths::PlainPaths(Code code) : code_(std::move(code)) {
  if (code_.include_folders.empty()) {
    // It is no file, but the current folder would be put before its name.
    if (!is_plain(code_.source.name)) code_.source.name.insert(0, "/");
    return;
  }
  make_plain(code_.source.name);
  if (code_.preamble) make_plain(code_.preamble->name);
  for (std::string& folder : code_.include_folders) make_plain(folder);
}

void PlainPaths::make_plain(std::string& path) {
  if (is_plain(path)) return;
  const fs::path target = fs::absolute(path);
  const fs::path link = cache_folder().value_or("") / "links" / digest(target.string());
  std::error_code error;
  if (link.is_absolute() && is_plain(link)) {
    fs::create_directories(link.parent_path(), error);
    fs::create_symlink(target, link, error);  // It may be there already.
  }
  if (!is_plain(link) || fs::read_symlink(link, error) != target) {
    throw InputError(
        "CUDA's compiler cannot take the path {}, and the cache cannot hold a link to it; rename "
        "it without \" \\ $ ` or a comma",
        target.string());
  }
  originals_[link] = path;
  path = link;
}

std::string PlainPaths::restored(std::string log) const {
  for (const auto& [link, path] : originals_) replace_all(log, link, path);
  if (const fs::path here = fs::current_path(); here.has_relative_path())
    replace_all(log, here / "", "");
  return log;
}

}  // namespace lanewise::cuda
