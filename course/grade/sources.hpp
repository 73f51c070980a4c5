#pragma once

// A submission is compiled in a folder of its own, which holds its files and those that every
// student is given. So the solution cannot be reached from there.

#include <set>

#include "verify/pair/manifest.hpp"

namespace lanewise {

class AssignmentSources {
 public:
  // The files that a submission must have are those `named`, or else those that differ in the
  // handout, or else those that most of `submissions` have.
  AssignmentSources(const Manifest& manifest, std::span<const std::string> named,
                    std::span<const std::string> submissions);

  [[nodiscard]] std::vector<std::string> required_names() const;
  [[nodiscard]] const std::string& why_required() const { return why_required_; }
  [[nodiscard]] PerApi<bool> required_sides() const;
  // The folder that the students were given, if the assignment has one.
  [[nodiscard]] const std::optional<std::filesystem::path>& handout() const { return handout_; }

  // Whether it has every required file just as the handout has it.
  [[nodiscard]] bool is_handout(const std::filesystem::path& submission) const;

  // Writes the sources under `root`, as `Grading::sources` has them, and returns the sides that the
  // student had a hand in. Throws InputError with a reason to fail the submission.
  [[nodiscard]] PerApi<bool> stage(const std::filesystem::path& submission,
                                   const std::filesystem::path& root) const;
  void stage_solution(const std::filesystem::path& root) const;

  // With the paths under `root` as the student would write them.
  [[nodiscard]] std::string without_root(std::string text, const std::filesystem::path& root) const;

 private:
  struct File {
    std::filesystem::path path;  // absolute
    std::string text;
    PerApi<bool> sides;  // those that compile it
    bool is_required = false;
    bool is_secret = false;  // a header that the handout lacks

    [[nodiscard]] std::string name() const { return path.filename(); }
  };

  void add(const std::filesystem::path& path, Api api);
  void require_named(std::span<const std::string> named);
  void require_changed_in_handout();
  void require_usual(std::span<const std::string> submissions);
  [[nodiscard]] bool any_is_required() const;

  // Where `folder` has its version of `file`: at the same place, or else at its top.
  [[nodiscard]] std::optional<std::filesystem::path> find_in(const std::filesystem::path& folder,
                                                             const File& file) const;

  std::filesystem::path folder_;
  std::optional<std::filesystem::path> handout_;
  std::vector<File> files_;
  std::set<std::filesystem::path> main_files_;
  std::set<std::string> included_names_;  // as the assignment's own sources spell them
  std::string why_required_;
};

}  // namespace lanewise
