#pragma once

// Several results files as one table: a column for each device, and a row for each case.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/result/results_file.hpp"
#include "course/exercises/exercise.hpp"
#include "report/page/document.hpp"

namespace lanewise::page {

// Files from one device, with the same drivers and conditions, and no case in common.
struct Column {
  std::string title;
  std::vector<const ResultsFile*> files;

  [[nodiscard]] const System& system() const { return files.front()->report.system; }
  [[nodiscard]] bool is_cpu() const { return system().planning_device().is_cpu(); }

  // "Vulkan", or "Vulkan (CPU)" where the times are a CPU driver's.
  [[nodiscard]] std::string side(Api api) const;
};

struct Row {
  std::string label;                   // the name, and the params that tell it from other rows
  const Result* sample = nullptr;      // the first column's that has it
  std::vector<const Result*> results;  // for each column; null where it lacks the case
};

Family family_of(const Result& result);

// Null for a user's pair, and for an exercise that this binary lacks.
const Exercise* exercise_of(const Result& result);
const Variant* variant_of(const Result& result);

// What a table shows of each row, and then of each of its results.
struct Layout {
  std::vector<std::string> row_headings;
  std::function<Cells(const Row&)> row_cells;
  std::function<std::vector<std::string>(const Column&)> headings;
  std::function<Cells(const Result&)> cells;
  bool has_filter = false;
};

// It points into the files, which must outlive it.
struct Pool {
  explicit Pool(std::span<const ResultsFile> files);

  [[nodiscard]] std::vector<const Row*> rows_where(
      const std::function<bool(const Result&)>& wanted) const;

  // One table for each set of columns that share some of `chosen`, so that none has gaps. A heading
  // with nothing under it is left out.
  [[nodiscard]] Blocks side_by_side(std::span<const Row* const> chosen, const Layout& layout) const;

  std::vector<Column> columns;
  std::vector<Row> rows;  // a variant's rows stand together
};

}  // namespace lanewise::page
