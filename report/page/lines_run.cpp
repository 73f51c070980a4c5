// Users' sources, with the lines that ran and those that never did.

#include "common/text.hpp"
#include "report/page/sections.hpp"
#include "report/text/coverage.hpp"

namespace lanewise::page {
namespace {

struct PooledCoverage {
  std::vector<std::pair<std::string, Coverage>> users;
  std::map<std::string, std::string> sources;

  void add(const std::string& name, const Coverage& coverage) {
    auto own = std::ranges::find(users, name, &decltype(users)::value_type::first);
    if (own == users.end()) own = users.insert(own, {name, {}});
    merge_lines(own->second.files, coverage.files);
    for (const FileCoverage& file : coverage.files) {
      if (!file.source.empty()) sources.try_emplace(file.file, file.source);
    }
  }
};

// A pair's or a program's cases count together, on every device.
PooledCoverage pooled_coverage(const Pool& pool) {
  PooledCoverage all;
  for (const Row& row : pool.rows) {
    for (const Result* result : row.results) {
      if (result != nullptr && result->coverage && !result->coverage->files.empty())
        all.add(result->program ? result->exercise : result->what(), *result->coverage);
    }
  }
  return all;
}

}  // namespace

Blocks lines_run(const Pool& pool) {
  auto [users, sources] = pooled_coverage(pool);
  Blocks blocks;
  for (const auto& [name, coverage] : users) {
    Blocks listings;
    for (const FileCoverage& file : coverage.files) {
      const std::string& text = file.source.empty() ? sources[file.file] : file.source;
      if (!text.empty()) listings.emplace_back(MarkedSource{{file.file, text}, file.lines()});
    }
    const Table::Cell tally = describe_lines_run(coverage);
    blocks.emplace_back(
        Group{Group::Kind::fold,
              {name, tally.text, tally.tone == Tone::dim ? Tone::plain : tally.tone},
              std::move(listings)});
  }
  return blocks;
}

}  // namespace lanewise::page
