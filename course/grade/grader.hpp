#pragma once

#include "common/io/temp_folder.hpp"
#include "course/grade/program_examiner.hpp"
#include "course/grade/sources.hpp"

namespace lanewise {

// How one submission did.
struct Score {
  std::string name;
  Grade overall;             // the first failure, or else the first that is undecided
  std::vector<Grade> cases;  // in the assignment's order
  std::vector<std::string> remarks;
  double points = 0;  // of the cases that passed

  // Only then are its points final.
  [[nodiscard]] bool is_decided() const {
    return std::ranges::count(cases, Mark::undecided, &Grade::mark) == 0;
  }
};

// Holds a class's submissions to the teacher's solution, on the simulator.
class Grader {
 public:
  // Throws InputError if the assignment is unsound. `rules` must have a seed.
  Grader(GradingRules rules, std::span<const std::string> submissions, const ProgramRunner& runner);

  // Runs the solution. Throws if it would not pass itself.
  void prepare();

  // In the order of the submissions. `on_progress` is told how many are done.
  std::vector<Score> grade_all(const std::function<void(std::size_t)>& on_progress);

  // With what the assignment adds to them.
  [[nodiscard]] const GradingRules& rules() const { return rules_; }
  [[nodiscard]] const AssignmentSources& sources() const { return sources_; }
  [[nodiscard]] const std::vector<Submission>& submissions() const { return submissions_; }
  [[nodiscard]] const Examiner::Survey& survey() const { return examiner_->survey(); }
  [[nodiscard]] double most_points() const;
  // What could let a wrong submission pass.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Staged : AssignmentSources::Staged {
    std::filesystem::path root;
    std::optional<Grade> refusal;
  };

  Staged stage(const Submission& submission);
  [[nodiscard]] Grade grade(Worker& worker, const Staged& staged, std::size_t number) const;
  [[nodiscard]] Score score(Worker& worker, const Staged& staged) const;

  Assignment assignment_;
  GradingRules rules_;
  std::vector<Submission> submissions_;
  Manifest manifest_;
  AssignmentSources sources_;
  std::unique_ptr<Examiner> examiner_;
  TempFolder folder_;
  std::size_t folders_made_ = 0;
  std::vector<Staged> staged_;
  std::vector<std::string> warnings_;
};

}  // namespace lanewise
