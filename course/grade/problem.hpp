#pragma once

#include "common/worker/worker.hpp"
#include "course/grade/grade.hpp"
#include "verify/search/search.hpp"

namespace lanewise {

// One case of an assignment with one set of inputs, and the solution's outputs for it.
struct Problem {
  Case request;
  std::string profile;
  std::filesystem::path answers;  // has a folder for each side
  std::vector<u32> widths;        // those at which the solution's shader ran, in rising order
  std::string description;        // if there are several problems: "n=100, x redrawn"
  bool holds_limits = true;

  // Stores what one side of the solution gives. `solve` then grades that side by it, as a
  // student's.
  Grade answer(Worker& worker, const std::filesystem::path& sources, Api api,
               Worker::Seconds limit) const;
  Grade solve(Worker& worker, const std::filesystem::path& sources, Api api, Worker::Seconds limit);

  [[nodiscard]] Grade grade(Worker& worker, const std::filesystem::path& sources, Api api,
                            Worker::Seconds limit) const;
  // At the first width alone.
  [[nodiscard]] Grade grade_once(Worker& worker, const std::filesystem::path& sources, Api api,
                                 Worker::Seconds limit) const;
  // At the other sizes and inputs that the manifest allows. `options` name the solution.
  [[nodiscard]] Grade grade_by_search(Worker& worker, const std::filesystem::path& sources, Api api,
                                      SearchOptions options, Worker::Seconds limit) const;
};

}  // namespace lanewise
