#pragma once

#include <cmath>

#include "common/worker/worker.hpp"
#include "course/grade/assignment.hpp"
#include "course/grade/grade.hpp"
#include "course/grade/rules.hpp"

namespace lanewise {

constexpr Worker::Seconds kSolutionsLimit{120};

// Poses an assignment's cases to its solution, and then to each submission: a pair's or a
// program's.
class Examiner {
 public:
  virtual ~Examiner() = default;

  // `solution` is where it is staged, and `sides` are those that any submission is graded on.
  // Throws FailedSolution.
  virtual void prepare(Worker& worker, const std::filesystem::path& solution,
                       PerApi<bool> sides) = 0;

  // Any thread may call it, with a worker of its own.
  [[nodiscard]] virtual Grade grade(Worker& worker, std::size_t number,
                                    const std::filesystem::path& sources,
                                    PerApi<bool> sides) const = 0;

  // What `prepare` has found out.
  struct Survey {
    std::vector<CaseSpec> cases;
    std::vector<std::string> fresh_inputs;  // "x redrawn", for each that the seed would not change
    std::optional<std::string> why_a_constant_passes;
  };
  [[nodiscard]] const Survey& survey() const { return survey_; }

 protected:
  // `longest` is the solution's time for one run.
  static Worker::Seconds time_limit(const GradingRules& rules, Worker::Seconds longest) {
    return Worker::Seconds(rules.timeout_seconds.value_or(5 + std::ceil(10 * longest.count())));
  }

  Survey survey_;  // NOLINT(*-non-private-member-variables-in-classes)
};

struct FailedSolution {
  Grade grade;
};

}  // namespace lanewise
