#pragma once

#include "common/io/temp_folder.hpp"
#include "course/grade/examiner.hpp"
#include "course/grade/problem.hpp"
#include "verify/pair/manifest.hpp"

namespace lanewise {

// Holds a submission's outputs to the solution's, under the teacher's manifest.
class PairExaminer final : public Examiner {
 public:
  // `required` are the sides that every submission has.
  PairExaminer(GradingRules rules, Assignment assignment, Manifest manifest, PerApi<bool> required);

  void prepare(Worker& worker, const std::filesystem::path& solution, PerApi<bool> sides) override;
  [[nodiscard]] Grade grade(Worker& worker, std::size_t number,
                            const std::filesystem::path& sources,
                            PerApi<bool> sides) const override;

 private:
  // What one graded case asks.
  struct Questions {
    std::vector<Problem> problems;
    std::vector<Problem> searched;  // those that a search starts from
  };

  std::filesystem::path new_folder();
  [[nodiscard]] std::vector<Case> requests_for(Worker& worker, const CaseSpec& spec) const;
  void add_problems(Worker& worker, Problem declared, Questions& questions);
  Grade pose(Worker& worker, Problem& problem);
  std::optional<Problem> with_fresh_inputs(Worker& worker, const Problem& declared,
                                           bool varies_constants);
  [[nodiscard]] bool answers_change(Worker& worker, const Problem& declared,
                                    const Case& other) const;
  [[nodiscard]] Grade grade_by_search(Worker& worker, std::size_t number,
                                      const std::filesystem::path& sources,
                                      PerApi<bool> sides) const;

  GradingRules rules_;
  Assignment assignment_;
  Manifest manifest_;
  PerApi<bool> required_;
  TempFolder folder_;
  std::size_t folders_made_ = 0;

  std::filesystem::path solution_;
  PerApi<bool> sides_;
  PerApi<std::optional<Grade>> unsolved_;  // for an optional side whose solution cannot be run
  Worker::Seconds solution_time_{};        // its longest, for one side of one problem
  std::vector<Questions> questions_;
  bool has_posed_ = false;
  bool inputs_matter_ = false;
};

// Writes what the solution gives at the usual seed, as a manifest's `answers` has it.
void write_answers(const std::string& pair, const std::filesystem::path& folder);

}  // namespace lanewise
