#include "simulator/detectors/findings.hpp"

#include <fmt/format.h>

namespace lanewise::sim {
namespace {

bool is_race(const Finding& finding) { return finding.kind == FindingKind::race; }

std::string line_key(const Actor& actor) {
  const bool has_line = place_of(*actor.grid->program, actor.pc).line != 0;
  return has_line ? line_of(actor) : fmt::format("{}@{}", line_of(actor), actor.pc);
}

}  // namespace

std::pair<std::size_t, bool> Findings::place_for(std::optional<FindingKind> kind,
                                                 const Actor& first, const Actor& second) {
  const auto site = [](const Actor& actor) { return Site(actor.grid->program.get(), actor.pc); };
  const auto [known, is_new] = by_instructions_.try_emplace({kind, site(first), site(second)});
  if (!is_new) return {known->second, false};
  const std::string one = line_key(first);
  const std::string other = line_key(second);
  const auto [place, is_first] =
      by_lines_.try_emplace(fmt::format("{} {} {}", kind ? static_cast<int>(*kind) : -1,
                                        std::min(one, other), std::max(one, other)),
                            kind ? findings_.size() : notes_.size());
  known->second = place->second;
  return {place->second, is_first};
}

void Findings::add(FindingKind kind, const Actor& first, const Actor& second,
                   const std::function<void(Finding&)>& describe) {
  const auto [place, is_new] = place_for(kind, first, second);
  if (is_new) describe(findings_.emplace_back(Finding{.kind = kind, .count = 0}));
  ++findings_[place].count;
}

void Findings::add_clearer(FindingKind kind, const Actor& first, const Actor& second,
                           const std::function<void(Finding&)>& describe) {
  const auto [place, is_new] = place_for(kind, first, second);
  if (is_new) findings_.push_back({.count = 0});
  is_clear_.resize(findings_.size());
  if (!is_clear_[place])
    describe(findings_[place] = {.kind = kind, .count = findings_[place].count});
  is_clear_[place] = true;
  ++findings_[place].count;
}

bool Findings::has_race() const { return std::ranges::any_of(findings_, is_race); }

void Findings::withdraw_races() { std::erase_if(findings_, is_race); }

std::vector<Finding> Findings::all() const {
  std::vector<Finding> kept = findings_;
  std::erase_if(kept, [&](const Finding& finding) {
    if (finding.kind != FindingKind::uninitialized) return false;
    const Location& read = finding.locations.front();
    return std::ranges::any_of(findings_, [&](const Finding& race) {
      return is_race(race) && std::ranges::any_of(race.locations, [&](const Location& at) {
               return at.file == read.file && at.line == read.line &&
                      at.message.find(") reads ") != std::string::npos;
             });
    });
  });
  return kept;
}

void Findings::note(const Actor& first, const Actor& second,
                    const std::function<std::string()>& describe) {
  if (place_for(std::nullopt, first, second).second) notes_.push_back(describe());
}

}  // namespace lanewise::sim
