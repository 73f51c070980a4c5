#pragma once

// Reaches the branches that have not run, and the edges of those that have. It sets one input or
// param at a time to a single value, watches the operands of the comparisons that have not yet come
// out every way, and works out the value that would turn them.

#include <deque>

#include "verify/search/guesses.hpp"
#include "verify/search/inputs.hpp"
#include "verify/search/sizes.hpp"

namespace lanewise {

class Steering {
 public:
  Steering(const SizeSpace& sizes, std::span<const RandomInput> inputs, const Case& start);

  // The cases to run next, at most that many. None, once it has run out of ideas.
  std::vector<Case> next(std::size_t most);
  // What each of those has met, in their order.
  void learn(std::span<const std::vector<MetComparison>> met);

 private:
  // A param, or the numbers of one input or of one of its fields.
  struct Knob {
    std::string name;
    std::optional<std::size_t> field;  // nothing for a param
    NumberRange range;
    std::vector<u64> hits;  // the values that have turned some comparison
  };
  // A case that reaches comparisons which no earlier one did.
  struct Base {
    Case request;
    std::map<u64, MetComparison> met;  // by site
  };
  struct Probe {
    Case request;
    std::size_t base = 0;
    std::optional<std::size_t> knob;
    Element value;
  };
  enum class Need { none, edge, turn };

  [[nodiscard]] Need need_of(const MetComparison& met) const;
  void offer(std::size_t base, std::size_t knob, Element value, Need need);
  void add_base(const Probe& probe, std::span<const MetComparison> met);
  void add_operands_as_hits(const MetComparison& met);
  void add_hit(Knob& knob, Element value);
  void note_outcomes(const Probe& probe, std::span<const MetComparison> met,
                     std::vector<MetComparison>& reached);
  void follow_up(const Probe& probe, const MetComparison& met);
  void combine_hits();

  const SizeSpace& sizes_;
  std::vector<Knob> knobs_;
  std::vector<Base> bases_;
  std::map<u64, u32> seen_;  // the outcomes, by site
  std::map<std::tuple<std::size_t, std::size_t, u64>, std::vector<Gauged>> tracks_;  // and site
  std::set<std::tuple<std::size_t, std::size_t, u64>> offered_;  // base, knob and value
  bool has_new_hits_ = false;
  std::deque<Probe> to_turn_;
  std::deque<Probe> to_edges_;
  std::vector<Probe> running_;
};

}  // namespace lanewise
