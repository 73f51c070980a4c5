// The lessons, and each exercise's kernel beside its shader. Both come from this binary.

#include "common/course/lesson.hpp"
#include "common/lists.hpp"
#include "common/page/readings.hpp"
#include "common/page/sections.hpp"
#include "common/text.hpp"
#include "common/version.hpp"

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
    const auto shown = std::ranges::find(cases, Status::shown, &Result::status);
    if (shown == cases.end()) continue;
    fold.blocks.emplace_back(Heading{"What went wrong on " + pool.columns[c].title});
    add_findings((*shown)->findings, Tone::plain, fold.blocks);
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
    add_listings(rows, fold.blocks);
    (family_of(sample) == Family::operation ? operations.blocks : blocks)
        .emplace_back(std::move(fold));
  }
  if (!operations.blocks.empty()) blocks.emplace_back(std::move(operations));
  return blocks;
}

}  // namespace lanewise::page
