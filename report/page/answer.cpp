// How many cases are identical, and where each API wins.

#include <map>
#include <set>

#include "common/text.hpp"
#include "report/page/readings.hpp"
#include "report/page/sections.hpp"
#include "report/text/summary.hpp"

namespace lanewise::page {
namespace {

constexpr std::size_t kLeadsShown = 3;

struct Lead {
  const Row* row = nullptr;
  double factor = 1;
};

// The timed cases of one family, by which side is faster.
struct Standings {
  PerApi<std::vector<Lead>> leads;
  std::size_t level = 0;
  std::size_t launch_bound = 0;
  std::size_t unmeasurable = 0;

  [[nodiscard]] std::size_t ranked() const {
    return leads.cuda.size() + level + leads.vulkan.size();
  }
};

// A lead smaller than this is none.
double margin_of(const Column& column) {
  double margin = kSelfTolerance;
  for (const ResultsFile* file : column.files) {
    for (const Api api : kApis) margin = std::max(margin, self_error(file->report.system, api));
  }
  return margin;
}

Standings standings_of(const Pool& pool, std::size_t column, Family family) {
  const double margin = margin_of(pool.columns[column]);
  Standings standings;
  for (const Row& row : pool.rows) {
    const Result* result = row.results[column];
    if (result == nullptr || !result->ratio || family_of(*result) != family) continue;
    const auto ratio = family == Family::operation ? unit_cost_of(*result).ratio : result->ratio;
    if (!ratio) {
      ++standings.unmeasurable;
    } else if (family != Family::operation && is_launch_bound(*result)) {
      ++standings.launch_bound;
    } else if (const double factor = std::max(ratio->value, 1 / ratio->value);
               ratio->holds(1) || factor <= 1 + margin) {
      ++standings.level;
    } else {
      standings.leads[ratio->value > 1 ? Api::cuda : Api::vulkan].push_back({&row, factor});
    }
  }
  return standings;
}

// One for each exercise, so that a sweep does not fill the list.
Grid widest_leads(Api api, std::vector<Lead> leads) {
  std::ranges::stable_sort(leads, std::greater{}, &Lead::factor);
  Grid grid{{{fmt::format("{} wins most at", title(api))}, {"Faster by"}}};
  std::set<std::string> seen;
  for (const auto& [row, factor] : leads) {
    if (grid.rows.size() < kLeadsShown && seen.insert(row->sample->exercise).second)
      grid.rows.push_back(
          {{row->label}, {.text = fmt::format("{:.2f}×", factor), .number = factor}});
  }
  return grid;
}

void add_standings(const Standings& standings, std::string_view noun, double margin,
                   Blocks& blocks) {
  const auto count = [](std::size_t cases) { return static_cast<double>(cases); };
  if (standings.ranked() > 0) {
    blocks.emplace_back(
        Shares{"Speed in " + plural(standings.ranked(), noun),
               {{Party::cuda, "CUDA faster", count(standings.leads.cuda.size())},
                {Party::neutral, fmt::format("within {:.3g}% or the noise", 100 * margin),
                 count(standings.level)},
                {Party::vulkan, "Vulkan faster", count(standings.leads.vulkan.size())}}});
  }
  Group leads{Group::Kind::gallery};
  for (const Api api : kApis) {
    if (!standings.leads[api].empty())
      leads.blocks.emplace_back(widest_leads(api, standings.leads[api]));
  }
  if (!leads.blocks.empty()) blocks.emplace_back(std::move(leads));
  const auto left_out = [&](std::size_t cases, std::string_view why) {
    if (cases > 0)
      blocks.emplace_back(
          Paragraph{fmt::format("Not ranked: {} {}.", plural(cases, "case"), why), Tone::dim});
  };
  left_out(standings.launch_bound, "so short that the time is that of the launch");
  left_out(standings.unmeasurable, "in which the cost is too small to measure, or is in doubt");
}

void add_simulated_verdicts(std::span<const Result> results, Blocks& blocks) {
  std::map<Status, std::size_t> counts;
  for (const Result& result : results) {
    if (result.simulated) ++counts[result.simulated->status];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, to_string(status)));
  if (!parts.empty())
    blocks.emplace_back(Prose{join(parts) + '.', "Kernel against shader, simulated at 32 lanes:"});
}

void add_verdicts(const Pool& pool, std::size_t column, Blocks& blocks) {
  std::vector<Result> results;
  std::size_t shown = 0;
  std::size_t not_shown = 0;
  for (const Row& row : pool.rows) {
    const Result* result = row.results[column];
    if (result == nullptr) continue;
    if (result->status == Status::shown) {
      ++shown;
    } else if (result->status == Status::not_shown) {
      ++not_shown;
    } else {
      results.push_back(*result);
    }
  }
  const System& system = pool.columns[column].system();
  const auto share = [&](Status status) {
    return fmt::format("{} of {}", std::ranges::count(results, status, &Result::status),
                       plural(results.size(), "case"));
  };
  const std::string headline =
      system.has_both()
          ? share(Status::identical) + " identical, bit for bit"
          : fmt::format("{} right by the reference, in {} alone", share(Status::one_sided),
                        title(system.devices.cuda ? Api::cuda : Api::vulkan));
  blocks.emplace_back(
      Paragraph{headline + (system.simulated ? " (simulated)" : ""), Tone::heading});
  blocks.emplace_back(Paragraph{tally(results) + "."});
  if (std::ranges::count(results, Status::one_sided, &Result::status) > 0) {
    blocks.emplace_back(Paragraph{
        "One-sided means that only one API ran, and gave the expected result.", Tone::dim});
  }
  add_simulated_verdicts(results, blocks);
  if (shown + not_shown > 0) {
    blocks.emplace_back(
        Paragraph{fmt::format("Not counted: the lessons' {1}, of which {0} went wrong here.", shown,
                              plural(shown + not_shown, "naive port"))});
  }
  const auto failed = std::ranges::count_if(pool.rows, [&](const Row& row) {
    return row.results[column] != nullptr && has_failed(*row.results[column]);
  });
  if (failed > 0) blocks.emplace_back(Paragraph{plural(failed, "case") + " failed.", Tone::bad});
}

void add_caveats(const Column& column, Blocks& blocks) {
  const auto warn = [&](const std::string& text) {
    blocks.emplace_back(Paragraph{text, Tone::warning});
  };
  for (const ResultsFile* file : column.files) {
    if (file->report.interrupted) warn(file->path + " is of a run that was interrupted.");
  }
  for (const Api api : kApis) {
    if (column.system().devices[api]) continue;
    warn(fmt::format("{} did not run, so the APIs were not compared on a device: {}", title(api),
                     column.system().not_run[api].value_or("no reason was recorded")));
  }
  if (column.system().simulated) {
    warn("Every result here is simulated. No GPU ran, and there are no times.");
  } else if (column.is_cpu()) {
    warn("Any times are those of a CPU driver, and say nothing about any GPU.");
  } else if (const double margin = margin_of(column); margin > kSelfTolerance) {
    warn(
        fmt::format("A kernel differed from itself by {:.1f}%, so trust no ratio closer than that.",
                    100 * margin));
  }
}

}  // namespace

Blocks answer(const Pool& pool) {
  Group gallery{Group::Kind::gallery};
  for (std::size_t c = 0; c < pool.columns.size(); ++c) {
    const Column& column = pool.columns[c];
    Group panel{Group::Kind::panel, {column.title}};
    add_verdicts(pool, c, panel.blocks);
    add_caveats(column, panel.blocks);
    const double margin = margin_of(column);
    add_standings(standings_of(pool, c, Family::exercise), "case", margin, panel.blocks);
    add_standings(standings_of(pool, c, Family::operation), "operation case", margin, panel.blocks);
    gallery.blocks.emplace_back(std::move(panel));
  }
  return {gallery};
}

}  // namespace lanewise::page
