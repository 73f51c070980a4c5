#include "common/io/outputs.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <random>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/io/watch.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> input_at(const fs::path& output) {
  std::error_code ignored;
  if (!fs::exists(fs::weakly_canonical(fs::absolute(output), ignored), ignored)) {
    return std::nullopt;
  }
  for (const fs::path& file : files_read()) {
    if (would_overwrite(output, file)) return file;
  }
  return std::nullopt;
}

[[noreturn]] void fail_as_input(std::string_view flag, const fs::path& input) {
  throw InputError("{} would overwrite the input {}; choose another path", flag, input.string());
}

bool have_same_bytes(const fs::path& one, const fs::path& other) {
  std::ifstream first(one, std::ios::binary);
  std::ifstream second(other, std::ios::binary);
  using Reader = std::istreambuf_iterator<char>;
  return first && second && std::equal(Reader(first), Reader(), Reader(second), Reader());
}

void require_no_link_to(const fs::path& relative, fs::path place, std::string_view flag) {
  for (const fs::path& step : relative.parent_path()) {
    place /= step;
    if (fs::is_symlink(place)) {
      throw InputError("{} does not write through the link {}; choose another path", flag,
                       place.string());
    }
  }
}

}  // namespace

void require_output(std::string_view flag, const fs::path& path) {
  if (path == "-") return;
  require_writable(path);
  if (const auto input = input_at(path)) fail_as_input(flag, *input);
}

void write_output(std::string_view flag, const fs::path& path, std::string_view text) {
  if (path == "-") return write_standard_output(text);
  if (const auto input = input_at(path)) fail_as_input(flag, *input);
  write_file(path, {bytes_of(text)});
}

StagedFiles::StagedFiles(fs::path folder)
    : folder_(std::move(folder)),
      staging_(folder_ / fmt::format(".lanewise-{:x}.part", std::random_device{}())) {}

StagedFiles::~StagedFiles() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
}

bool StagedFiles::commit(std::string_view flag) const try {
  if (!fs::exists(staging_)) return false;
  std::vector<fs::path> moves;
  for (const auto& entry : fs::recursive_directory_iterator(staging_)) {
    if (entry.is_directory()) continue;
    const fs::path name = entry.path().lexically_relative(staging_);
    require_no_link_to(name, folder_, flag);
    require_writable(folder_ / name);
    const auto input = input_at(folder_ / name);
    if (input && !have_same_bytes(entry, *input)) fail_as_input(flag, *input);
    if (!input) moves.push_back(name);
  }
  // All that can fail for want of room is done before any file is replaced.
  for (const fs::path& name : moves) fs::create_directories((folder_ / name).parent_path());
  for (const fs::path& name : moves) {
    const fs::file_status old = fs::symlink_status(folder_ / name);
    if (fs::is_regular_file(old)) fs::permissions(staging_ / name, old.permissions());
  }
  for (const fs::path& name : moves) fs::rename(staging_ / name, folder_ / name);
  return true;
} catch (const fs::filesystem_error& error) {
  throw EnvironmentError("cannot write in {}: {}", folder_.string(), error.code().message());
}

}  // namespace lanewise
