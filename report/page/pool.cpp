#include "report/page/pool.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "report/text/summary.hpp"

namespace lanewise::page {
namespace {

bool is_same_setup(const System& one, const System& other) {
  return conditions(one) == conditions(other) && std::ranges::all_of(kApis, [&](Api api) {
           const auto& first = one.devices[api];
           const auto& second = other.devices[api];
           if (!first || !second) return !first && !second;
           return is_same_device(*first, *second) && first->driver == second->driver;
         });
}

std::string title_of(const System& system) {
  const Device device = system.planning_device();
  std::vector<std::string> parts = conditions(system);
  if (system.simulated) return "Simulated on the CPU";
  if (device.is_cpu()) parts.emplace_back("CPU driver");
  return parts.empty() ? device.name : device.name + ", " + join(parts);
}

std::vector<Column> columns_of(std::span<const ResultsFile> files) {
  std::vector<Column> columns;
  std::vector<std::set<std::string>> held;
  std::map<std::string, std::size_t> titles;
  for (const ResultsFile& file : files) {
    const std::vector<std::string> keys = case_keys(file.report);
    const auto fits = [&](std::size_t c) {
      return is_same_setup(columns[c].system(), file.report.system) &&
             std::ranges::none_of(keys, [&](const auto& key) { return held[c].contains(key); });
    };
    std::size_t c = 0;
    while (c < columns.size() && !fits(c)) ++c;
    if (c == columns.size()) {
      ++titles[columns.emplace_back(Column{title_of(file.report.system)}).title];
      held.emplace_back();
    }
    columns[c].files.push_back(&file);
    held[c].insert(keys.begin(), keys.end());
  }
  for (Column& column : columns) {
    if (titles[column.title] > 1) column.title += " · " + column.files.front()->path;
  }
  return columns;
}

std::vector<Row> rows_of(std::span<const Column> columns) {
  std::vector<Row> rows;
  std::map<std::string, std::size_t> row_of_key;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    for (const ResultsFile* file : columns[c].files) {
      const std::vector<std::string> keys = case_keys(file->report);
      for (std::size_t i = 0; i < keys.size(); ++i) {
        const Result* result = &file->report.results[i];
        const auto [place, is_new] = row_of_key.emplace(keys[i], rows.size());
        if (is_new) rows.push_back({"", result, std::vector<const Result*>(columns.size())});
        rows[place->second].results[c] = result;
      }
    }
  }
  return rows;
}

void label_and_gather(std::vector<Row>& rows) {
  std::map<std::string, std::vector<Result>> variants;
  std::map<std::string, std::size_t> first_row;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    variants[rows[r].sample->what()].push_back(*rows[r].sample);
    first_row.emplace(rows[r].sample->what(), r);
  }
  for (Row& row : rows) row.label = label(*row.sample, variants[row.sample->what()]);
  std::ranges::stable_sort(rows, {}, [&](const Row& row) { return first_row[row.sample->what()]; });
}

std::vector<std::size_t> columns_with(const Row& row) {
  std::vector<std::size_t> present;
  for (std::size_t c = 0; c < row.results.size(); ++c) {
    if (row.results[c] != nullptr) present.push_back(c);
  }
  return present;
}

}  // namespace

std::string Column::side(Api api) const {
  const char* suffix = system().simulated ? " (simulated)" : is_cpu() ? " (CPU)" : "";
  return fmt::format("{}{}", lanewise::title(api), suffix);
}

Family family_of(const Result& result) {
  const Exercise* exercise = exercise_of(result);
  return exercise != nullptr ? exercise->family : Family::exercise;
}

const Exercise* exercise_of(const Result& result) {
  const auto found = std::ranges::find(catalog(), result.exercise, &Exercise::name);
  return found == catalog().end() || !result.pair.empty() ? nullptr : &*found;
}

const Variant* variant_of(const Result& result) {
  const Exercise* exercise = exercise_of(result);
  if (exercise == nullptr) return nullptr;
  const auto found = std::ranges::find(exercise->variants, result.variant, &Variant::name);
  return found == exercise->variants.end() ? nullptr : &*found;
}

Pool::Pool(std::span<const ResultsFile> files)
    : columns(columns_of(files)), rows(rows_of(columns)) {
  label_and_gather(rows);
}

std::vector<const Row*> Pool::rows_where(const std::function<bool(const Result&)>& wanted) const {
  std::vector<const Row*> chosen;
  for (const Row& row : rows) {
    if (std::ranges::any_of(columns_with(row),
                            [&](std::size_t c) { return wanted(*row.results[c]); }))
      chosen.push_back(&row);
  }
  return chosen;
}

Blocks Pool::side_by_side(std::span<const Row* const> chosen, const Layout& layout) const {
  std::vector<std::vector<std::size_t>> sets;
  for (const Row* row : chosen) add_once(sets, columns_with(*row));

  Blocks grids;
  for (const std::vector<std::size_t>& set : sets) {
    Grid grid{.has_filter = layout.has_filter};
    for (const std::string& heading : layout.row_headings) grid.columns.push_back({heading});
    for (const std::size_t c : set) {
      for (const std::string& heading : layout.headings(columns[c]))
        grid.columns.push_back({heading, columns[c].title});
    }
    for (const Row* row : chosen) {
      if (columns_with(*row) != set) continue;
      Cells& cells = grid.rows.emplace_back(layout.row_cells(*row));
      for (const std::size_t c : set)
        std::ranges::move(layout.cells(*row->results[c]), std::back_inserter(cells));
    }
    grid.drop_columns(
        [](const Cell& cell) { return cell.text.empty() && cell.figure.index() == 0; });
    grids.emplace_back(std::move(grid));
  }
  return grids;
}

}  // namespace lanewise::page
