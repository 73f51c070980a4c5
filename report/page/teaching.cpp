// The lessons, and each exercise's kernel beside its shader. Both come from this binary.

#include "common/lists.hpp"
#include "common/plan/case.hpp"
#include "common/text.hpp"
#include "common/version.hpp"
#include "course/lessons/lesson.hpp"
#include "course/lessons/stored_runs.hpp"
#include "report/page/readings.hpp"
#include "report/page/sections.hpp"

namespace lanewise::page {
namespace {

using Rows = std::vector<const Row*>;

// In the order of their first rows.
std::vector<Rows> by_exercise(const Rows& rows) {
  std::vector<Rows> groups;
  for (const Row* row : rows) {
    const auto group = std::ranges::find(groups, row->sample->exercise, [](const Rows& held) {
      return held.front()->sample->exercise;
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(row);
  }
  return groups;
}

Cell title_of(const Result& result) {
  const Exercise* exercise = exercise_of(result);
  return {result.exercise, exercise == nullptr ? "" : exercise->summary};
}

std::vector<const Result*> cases_of(const Rows& rows, std::size_t column,
                                    std::string_view variant) {
  std::vector<const Result*> cases;
  for (const Row* row : rows) {
    const Result* result = row->results[column];
    if (result != nullptr && result->variant == variant) cases.push_back(result);
  }
  return cases;
}

// Each verdict that the cases have, once.
Cell verdicts_cell(std::span<const Result* const> cases) {
  std::vector<std::string> words;
  Tone tone = Tone::plain;
  for (const Result* result : cases) {
    const Cell verdict = verdict_cell(*result);
    add_once(words, verdict.text);
    tone = std::max(tone, verdict.tone);
  }
  return {join(words, "; "), "", tone};
}

Grid verdicts_of(const std::vector<Rows>& pitfalls, const Pool& pool) {
  Grid grid{{{"Lesson"}}};
  for (const Rows& rows : pitfalls) grid.rows.push_back({title_of(*rows.front()->sample)});
  for (std::size_t c = 0; c < pool.columns.size(); ++c) {
    for (const std::string variant : {"naive", "portable"}) {
      grid.columns.push_back({variant + " port", pool.columns[c].title});
      for (std::size_t p = 0; p < pitfalls.size(); ++p)
        grid.rows[p].push_back(verdicts_cell(cases_of(pitfalls[p], c, variant)));
    }
  }
  grid.drop_columns([](const Cell& cell) { return cell.text.empty(); });
  return grid;
}

void add_text(const Exercise& exercise, Blocks& blocks) {
  const Lesson lesson = lesson_of(exercise);
  blocks.emplace_back(Prose{lesson.teaches});
  if (!lesson.differs.empty()) blocks.emplace_back(Prose{lesson.differs, "What differs."});
  if (!lesson.shows_on.empty()) blocks.emplace_back(Prose{lesson.shows_on, "Where it shows."});
  if (!lesson.command.empty()) blocks.emplace_back(Paragraph{lesson.command, Tone::command});
}

// The case that `explain` draws, or else the first that has a picture.
const Result* drawn_case(const Variant& variant, std::span<const Result* const> cases) {
  const Result* best = nullptr;
  const auto fit = [&](const Result* result) {
    return std::ranges::count_if(variant.picture_params, [&](const Setting& setting) {
      return std::ranges::count(result->params, setting) > 0;
    });
  };
  for (const Result* result : cases) {
    if (result->variant != variant.name || result->picture.empty()) continue;
    if (best == nullptr || fit(result) > fit(best)) best = result;
  }
  return best;
}

// A lesson speaks of 32 lanes. If no run here had them, the picture is a real card's stored one.
void add_pictures(const Exercise& exercise, const Rows& rows, const Pool& pool, Blocks& blocks) {
  std::vector<std::pair<std::string, std::vector<const Result*>>> runs;
  for (std::size_t c = 0; c < pool.columns.size(); ++c) {
    if (pool.columns[c].system().planning_device().subgroup_size != kWarpLanes) continue;
    runs.push_back({pool.columns[c].title, {}});
    for (const Row* row : rows) {
      if (row->results[c] != nullptr) runs.back().second.push_back(row->results[c]);
    }
  }
  const auto stored = stored_run_of(exercise.name);
  if (stored) {
    runs.push_back({"a stored run on an " + stored->system.planning_device().name, {}});
    for (const Result& result : stored->results) runs.back().second.push_back(&result);
  }
  for (const Variant& variant : exercise.variants) {
    for (const auto& [origin, cases] : runs) {
      const Result* drawn = drawn_case(variant, cases);
      if (drawn == nullptr) continue;
      blocks.emplace_back(
          Drawing{fmt::format("{} ({}; {})", drawn->picture.front(),
                              trimmed(drawn->name() + ' ' + to_string(drawn->params)), origin),
                  {drawn->picture.begin() + 1, drawn->picture.end()}});
      break;
    }
  }
}

// With whose word it is, since a fault that the device hid may have been simulated.
void add_fault(const Result& result, const std::string& device, Blocks& blocks) {
  const auto add = [&](const std::string& where, const std::vector<Finding>& findings) {
    if (findings.empty()) return false;
    blocks.emplace_back(Heading{"What went wrong: " + where});
    add_findings(findings, Tone::plain, blocks);
    return true;
  };
  if (add(device, result.findings)) return;
  if (result.simulated && add("simulated at 32 lanes", result.simulated->findings)) return;
  if (!result.portability) return;
  add(result.portability->simulated_widths.empty() ? "at another width"
                                                   : "under --portability, with the simulator",
      result.portability->findings);
}

// Variants that have the same sources share a listing.
void add_listings(const Rows& rows, Blocks& blocks) {
  std::vector<const Variant*> variants;
  for (const Row* row : rows) {
    if (const Variant* variant = variant_of(*row->sample)) add_once(variants, variant);
  }
  std::vector<Sources> listings;
  for (const Variant* variant : variants) {
    const Listing listing = listing_of(*variant);
    const auto same = std::ranges::find_if(listings, [&](const Sources& held) {
      return held.kernel.text == listing.kernel.text && held.shader.text == listing.shader.text;
    });
    if (same == listings.end()) {
      listings.push_back({variant->name, listing.kernel, listing.shader});
    } else {
      same->title += ", " + variant->name;
    }
  }
  for (Sources& listing : listings) blocks.emplace_back(std::move(listing));
}

Group lesson_fold(const Rows& rows, const Pool& pool) {
  Group fold{Group::Kind::fold, title_of(*rows.front()->sample)};
  if (const Exercise* exercise = exercise_of(*rows.front()->sample))
    add_text(*exercise, fold.blocks);
  for (std::size_t c = 0; c < pool.columns.size(); ++c) {
    const auto cases = cases_of(rows, c, "naive");
    const auto shown = std::ranges::find_if(cases, [](const Result* result) {
      return result->status == Status::shown ||
             (result->simulated && result->simulated->status == Status::shown);
    });
    if (shown != cases.end()) add_fault(**shown, pool.columns[c].title, fold.blocks);
  }
  add_listings(rows, fold.blocks);
  return fold;
}

}  // namespace

Blocks lessons(const Pool& pool) {
  const std::vector<Rows> pitfalls = by_exercise(
      pool.rows_where([](const Result& result) { return family_of(result) == Family::lesson; }));
  if (pitfalls.empty()) return {};
  Blocks blocks{Prose{"Each lesson has a naive port, which is `shown` where it went wrong and "
                      "`not-shown` where this device hid its fault, and a portable one, which must "
                      "pass everywhere."},
                verdicts_of(pitfalls, pool)};
  for (const Rows& rows : pitfalls) {
    Group fold = lesson_fold(rows, pool);
    if (!fold.blocks.empty()) blocks.emplace_back(std::move(fold));
  }
  return blocks;
}

Blocks sources(const Pool& pool) {
  const Rows known = pool.rows_where([](const Result& result) {
    return family_of(result) != Family::lesson && variant_of(result) != nullptr;
  });
  if (known.empty()) return {};
  Blocks blocks{Prose{fmt::format(
      "As built into the lanewise that wrote this report, {} ({:.7}); the runs' "
      "own versions are under System and method. Results do not hold the sources of a user's pair.",
      version(), commit())}};
  Group operations{Group::Kind::fold, {"op-*", "each operation's chain"}};
  for (const Rows& rows : by_exercise(known)) {
    const Result& sample = *rows.front()->sample;
    Group fold{Group::Kind::fold, title_of(sample)};
    add_text(*exercise_of(sample), fold.blocks);
    add_pictures(*exercise_of(sample), rows, pool, fold.blocks);
    add_listings(rows, fold.blocks);
    (family_of(sample) == Family::operation ? operations.blocks : blocks)
        .emplace_back(std::move(fold));
  }
  if (!operations.blocks.empty()) blocks.emplace_back(std::move(operations));
  return blocks;
}

}  // namespace lanewise::page
