#pragma once

// The files that a user asks for. None replaces a file that this process, or a worker, has read.

#include <filesystem>
#include <string_view>

namespace lanewise {

// Throws InputError, naming `flag`, if `path` could not be written or has been read so far. That
// saves a long run from being wasted. "-" is standard output.
void require_output(std::string_view flag, const std::filesystem::path& path);

// Writes it whole or not at all, after the same check.
void write_output(std::string_view flag, const std::filesystem::path& path, std::string_view text);

// Files that replace those under a folder all together, or not at all. They are first written under
// `path()`, a hidden folder in it, which is removed on destruction.
class StagedFiles {
 public:
  explicit StagedFiles(std::filesystem::path folder);
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  ~StagedFiles();

  [[nodiscard]] const std::filesystem::path& path() const { return staging_; }

  // Moves them into place, and says whether there were any. A link that has a file's name is
  // replaced, and none is followed. An input may be written only with the bytes that it has.
  [[nodiscard]] bool commit(std::string_view flag) const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path staging_;
};

}  // namespace lanewise
