#pragma once

#include "common/io/temp_folder.hpp"
#include "course/grade/problem.hpp"
#include "course/grade/rules.hpp"
#include "course/grade/sources.hpp"

namespace lanewise {

// Holds a class's submissions to the teacher's manifest and solution, on the simulator.
class Grader {
 public:
  // Throws InputError if the assignment is unsound. `rules` must have a seed.
  Grader(GradingRules rules, std::vector<std::string> submissions);

  // Runs the solution. Throws if it would not pass itself.
  void prepare();

  // In the order of the submissions. `on_progress` is told how many are done.
  std::vector<Grade> grade_all(const std::function<void(std::size_t)>& on_progress);

  [[nodiscard]] const AssignmentSources& sources() const { return sources_; }
  // "x redrawn", for each input that the seed alone would not change.
  [[nodiscard]] const std::vector<std::string>& fresh_inputs() const { return fresh_inputs_; }
  // What could let a wrong submission pass.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Staged {
    std::filesystem::path root;
    PerApi<bool> sides;
    std::optional<Grade> refusal;
  };

  Staged stage(const std::filesystem::path& submission);
  std::filesystem::path new_folder();
  Grade pose(Worker& worker, Problem& problem);
  void add_problems(Worker& worker, const Case& request, bool is_one_of_several);
  std::optional<Problem> with_fresh_inputs(Worker& worker, const Problem& declared);
  [[nodiscard]] Grade grade(Worker& worker, const Staged& staged) const;
  [[nodiscard]] Worker::Seconds limit() const;

  GradingRules rules_;
  std::vector<std::string> submissions_;
  Manifest manifest_;
  AssignmentSources sources_;
  TempFolder folder_;
  std::size_t folders_made_ = 0;

  std::filesystem::path solution_;
  std::vector<Staged> staged_;
  std::vector<Problem> problems_;
  PerApi<bool> sides_;                     // those that any submission is graded on
  PerApi<std::optional<Grade>> unsolved_;  // for an optional side whose solution cannot be run
  Worker::Seconds solution_time_{};        // its longest, for one side of one problem
  std::vector<std::string> fresh_inputs_;
  std::vector<std::string> warnings_;
};

}  // namespace lanewise
