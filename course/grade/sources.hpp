#pragma once

// A submission is compiled in a folder of its own, which holds its files and those that every
// student is given. So the solution cannot be reached from there.

#include <set>

#include "course/grade/submission.hpp"
#include "verify/pair/manifest.hpp"

namespace lanewise {

class AssignmentSources {
 public:
  struct File {
    std::filesystem::path path;  // absolute
    std::string text;
    PerApi<bool> sides;  // those that compile it
    bool is_main = false;
    bool is_required = false;
    bool is_secret = false;  // a header that the handout lacks
    std::string in_handout;

    [[nodiscard]] std::string name() const { return path.filename(); }
  };

  struct Staged {
    PerApi<bool> sides;                // those that the student had a hand in
    bool is_handout = false;           // Every required file is as it was given.
    std::vector<std::string> remarks;  // which file was taken for which
  };

  // The files that a submission must have are those `named`, or else those that differ in the
  // handout, or else every kernel and shader. Unless `may_change_others`, no others are read.
  AssignmentSources(const Manifest& manifest, std::span<const std::string> named,
                    bool may_change_others = true);

  [[nodiscard]] const std::vector<File>& files() const { return files_; }
  [[nodiscard]] std::vector<std::string> required_names() const;
  [[nodiscard]] const std::string& why_required() const { return why_required_; }
  [[nodiscard]] PerApi<bool> required_sides() const;
  // The folder that the students were given, if the assignment has one.
  [[nodiscard]] const std::optional<std::filesystem::path>& handout() const { return handout_; }

  // Writes the sources under `root`, as `Grading::sources` has them. Throws InputError with a
  // reason to fail the submission, or Unclear.
  [[nodiscard]] Staged stage(const Submission& submission, const std::filesystem::path& root) const;
  void stage_solution(const std::filesystem::path& root) const;

  // With the paths under `root` as the student would write them.
  [[nodiscard]] std::string without_root(std::string text, const std::filesystem::path& root) const;

 private:
  File& add(const std::filesystem::path& path, Api api);
  void require_named(std::span<const std::string> named);
  void read_handout();
  void stage_given_files(const std::filesystem::path& root) const;
  [[nodiscard]] bool any_is_required() const;
  [[nodiscard]] HandedIn::Wanted wanted_for(const File& file) const;

  std::filesystem::path folder_;
  std::optional<std::filesystem::path> handout_;
  std::vector<File> files_;
  std::set<std::string> included_names_;  // as the assignment's own sources spell them
  std::string why_required_;
  bool may_change_others_;
};

// What stands for a whole program where a manifest is wanted for its sources.
Manifest manifest_of_program(const std::filesystem::path& source);

}  // namespace lanewise
