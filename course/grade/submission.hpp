#pragma once

// What a student hands in, as it comes: a folder, a zip, or loose files with a platform's names.

#include <optional>
#include <vector>

#include "common/error.hpp"
#include "common/io/temp_folder.hpp"
#include "course/grade/zip.hpp"

namespace lanewise {

struct Submission {
  std::string name;
  std::vector<std::filesystem::path> paths;
};

// One for each word, but loose files that Canvas names for one student are taken together.
std::vector<Submission> submissions_in(std::span<const std::string> words);

// The student may not be at fault, so the teacher must look.
struct Unclear : InputError {
  using InputError::InputError;
};

// As UTF-8, unless it is a .spv. Throws Unclear if it is no text.
std::string read_source(const std::filesystem::path& path);

class HandedIn {
 public:
  struct File {
    std::filesystem::path name;  // as the student would know it: "hw.zip/src/k.cu"
    std::filesystem::path path;
    std::filesystem::path root;  // the folder that it may not lead out of
  };

  struct Wanted {
    std::filesystem::path name;  // within the assignment
    bool is_required = false;
    std::string handout;  // what the student was given
    std::vector<std::string> other_sources;
  };

  // Unpacks any zips. Throws InputError if there is nothing at a path.
  explicit HandedIn(const Submission& submission);

  // The student's version of a source. Throws Unclear if several could be.
  [[nodiscard]] std::optional<File> find(const Wanted& wanted) const;
  // The file that an #include in `includer` names, in any letter case.
  [[nodiscard]] std::optional<File> beside(const File& includer, const std::string& name) const;

  // Throws for a required file that `find` did not find.
  [[noreturn]] void fail_to_find(const Wanted& wanted) const;

 private:
  void add_folder(const std::filesystem::path& root, const std::filesystem::path& name, int depth);
  void add_archive(const File& archive, const std::filesystem::path& name, int depth);

  TempFolder scratch_;
  ZipRoom room_;
  std::size_t archives_ = 0;
  std::vector<File> files_;
  std::vector<std::string> obstacles_;  // what could not be looked into, and why
};

}  // namespace lanewise
