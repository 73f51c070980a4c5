// Finds the cases that differ in one numeric param alone, and makes curves of their times.

#include <map>
#include <set>

#include "report/page/readings.hpp"
#include "report/page/sections.hpp"

namespace lanewise::page {
namespace {

constexpr std::size_t kLeastPoints = 3;

using Sweep = std::map<double, const Result*>;  // by the param's value

// A pair's later params may be expressions of the swept one, and then they move with it.
bool follows(const std::string& later, const std::string& swept,
             std::span<const Result* const> cases) {
  std::map<Value, Value> seen;
  std::set<Value> values;
  const bool is_determined = std::ranges::all_of(cases, [&](const Result* result) {
    const Value* cause = find(result->params, swept);
    const Value* effect = find(result->params, later);
    if (result->pair.empty() || cause == nullptr || effect == nullptr) return false;
    values.insert(*effect);
    return seen.emplace(*cause, *effect).first->second == *effect;
  });
  return is_determined && values.size() > 1;
}

// The sweeps of `param` in one variant's cases, by the params that they hold still.
std::map<std::string, Sweep> sweeps_of(const std::string& param,
                                       std::span<const Result* const> cases) {
  std::vector<std::string> moving;
  for (const Setting& setting : cases.front()->params) {
    if (setting.name == param || (!moving.empty() && follows(setting.name, param, cases)))
      moving.push_back(setting.name);
  }
  std::map<std::string, Sweep> sweeps;
  for (const Result* result : cases) {
    const Value* value = find(result->params, param);
    const auto x = value == nullptr ? std::nullopt : number_in(*value);
    if (!x) continue;
    Settings still = result->params;
    std::erase_if(still, [&](const Setting& setting) {
      return std::ranges::count(moving, setting.name) > 0;
    });
    sweeps[to_string(still)].emplace(*x, result);
  }
  return sweeps;
}

std::vector<Curves::Series> series_of(const Sweep& sweep, const Column& column) {
  std::vector<Curves::Series> all;
  const auto add = [&](Party party, const std::string& label, const auto& time_of) {
    Curves::Series series{party, label};
    for (const auto& [x, result] : sweep) {
      if (const std::optional<double> time = time_of(*result); time > 0)
        series.points.push_back({x, *time});
    }
    if (series.points.size() >= kLeastPoints) all.push_back(std::move(series));
  };
  for (const Api api : kApis)
    add(party_of(api), column.side(api),
        [&](const Result& result) { return result.median_us(api); });
  add(Party::neutral, "Library", [](const Result& result) {
    return result.baseline && result.baseline->time
               ? std::optional(result.baseline->time->median_us)
               : std::nullopt;
  });
  return all;
}

void add_curves(std::span<const Result* const> cases, const Column& column, Blocks& blocks) {
  for (const Setting& param : cases.front()->params) {
    for (const auto& [still, sweep] : sweeps_of(param.name, cases)) {
      Curves curves{cases.front()->what(), still, param.name, series_of(sweep, column)};
      if (!curves.series.empty()) blocks.emplace_back(std::move(curves));
    }
  }
}

}  // namespace

Blocks sweeps(const Pool& pool) {
  Blocks blocks;
  for (std::size_t c = 0; c < pool.columns.size(); ++c) {
    std::vector<std::vector<const Result*>> variants;
    for (const Row& row : pool.rows) {
      const Result* result = row.results[c];
      if (result == nullptr) continue;
      if (variants.empty() || variants.back().front()->what() != result->what())
        variants.emplace_back();
      variants.back().push_back(result);
    }
    Group gallery{Group::Kind::gallery};
    for (const auto& cases : variants) add_curves(cases, pool.columns[c], gallery.blocks);
    if (gallery.blocks.empty()) continue;
    if (blocks.empty())
      blocks.emplace_back(
          Prose{"Median time, on a log scale, against one param. Lower is faster."});
    blocks.emplace_back(Heading{pool.columns[c].title});
    blocks.emplace_back(std::move(gallery));
  }
  return blocks;
}

}  // namespace lanewise::page
