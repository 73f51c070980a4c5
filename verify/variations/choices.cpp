#include "verify/variations/choices.hpp"

#include "verify/variations/width_run.hpp"

namespace lanewise {
namespace {

class Chooser {
 public:
  Chooser(const SimulatedRun& first, bool is_core)
      : first_(first), insight_(*first.insight(Api::vulkan)), is_core_(is_core) {}

  std::vector<Choice> choose() && {
    const std::vector<u32> widths = widths_for(first_.simulation().request);
    for (const u32 width : std::span(widths).subspan(1))
      add(FindingKind::width_dependent, "").width = width;
    if (insight_.uses_subgroups) {
      vary_lanes(widths[0]);
      // At the narrowest width even a small block has several subgroups.
      if (widths.size() > 1 && !required_width(first_.plan())) vary_lanes(widths[1]);
      test_need_of_full_subgroups();
    }
    // NVIDIA's driver does so, even under maximal reconvergence.
    if (insight_.uses_subgroups_in_switch)
      add(FindingKind::lane_dependent, "with a switch's lanes apart for each value")
          .splits_switches = true;
    if (insight_.has_atomics) {
      vary_schedule(Schedule::backward, "with one block at a time, backward");
      vary_schedule(Schedule::seeded, "with one block at a time, in random order");
    }
    if (insight_.has_float_choices) vary_floats();
    return std::move(choices_);
  }

 private:
  Variation& add(FindingKind kind, const char* name) {
    return choices_.emplace_back(Choice{first_.simulation().options.variation, kind, name})
        .variation;
  }

  Variation& add_lanes(u32 width, LaneOrder order, const char* name) {
    Variation& variation = add(FindingKind::lane_dependent, name);
    variation.width = width;
    variation.lanes = order;
    return variation;
  }

  [[nodiscard]] bool any_launch(const std::function<bool(const Launch&)>& holds) const {
    return std::ranges::any_of(
        first_.plan().passes, [&](const Pass& pass) { return pass.vulkan && holds(*pass.vulkan); });
  }

  void vary_lanes(u32 width) {
    const bool has_rows =
        any_launch([](const Launch& launch) { return launch.block.x != launch.block.volume(); });
    const bool forgoes_full =
        any_launch([](const Launch& launch) { return launch.shader.full_subgroups == false; });
    if (has_rows || insight_.uses_matrices)
      add_lanes(width, LaneOrder::by_columns, "with lanes by columns");
    if (has_rows) add_lanes(width, LaneOrder::in_tiles, "with lanes in 2x2 tiles");
    if (forgoes_full && !insight_.uses_matrices)
      add_lanes(width, LaneOrder::half_filled, "with partly filled subgroups");
    if (!is_core_) return;
    add_lanes(width, LaneOrder::shuffled, "with threads in any lanes");
    add_lanes(width, LaneOrder::by_rows, "with lanes that stay apart after a branch")
        .always_reconverges = false;
  }

  // Where the manifest does not say, they are a need and not a fault.
  void test_need_of_full_subgroups() {
    if (!any_launch([&](const Launch& launch) {
          return !launch.shader.full_subgroups && launch.block.x % first_.width() == 0;
        }))
      return;
    add_lanes(first_.simulation().options.variation.width, LaneOrder::half_filled,
              "without full subgroups")
        .fills_by_default = false;
  }

  void vary_floats() {
    const FloatChoices loosest{.fuses = false,
                               .approximates = true,
                               .narrows_toward_zero = true,
                               .goes_to_the_limit = is_core_,
                               .relaxes_precision = true,
                               .rounds_toward_zero = is_core_,
                               .assumes_finite = is_core_};
    add(FindingKind::precision_dependent, "with the least precise floats").floats = loosest;
    // There an exact result moves too, and a truncation shows that in one direction only.
    if (!is_core_) return;
    add(FindingKind::precision_dependent, "with functions and quotients off the other way")
        .floats = {.approximates = true, .goes_to_the_limit = true, .errs_other_way = true};
  }

  void vary_schedule(Schedule schedule, const char* name) {
    Variation& variation = add(FindingKind::schedule_dependent, name);
    variation.schedule = schedule;
    variation.one_block_resident = true;
  }

  const SimulatedRun& first_;
  const Insight& insight_;
  bool is_core_;
  std::vector<Choice> choices_;
};

}  // namespace

std::vector<u32> widths_for(const Case& request) {
  std::vector<u32> widths = request.lanes;
  if (widths.empty()) widths.assign(kPortableWidths.begin(), kPortableWidths.end());
  std::ranges::sort(widths, {}, [](u32 width) { return std::pair(width != kWarpLanes, width); });
  return widths;
}

std::vector<Choice> choices_after(const SimulatedRun& first, bool is_core) {
  return Chooser(first, is_core).choose();
}

std::span<const FloatChoices> float_doubts() {
  static constexpr std::array kDoubts{FloatChoices{.approximates = true, .relaxes_precision = true},
                                      FloatChoices{.approximates = true, .errs_other_way = true},
                                      FloatChoices{.fuses = false}};
  return kDoubts;
}

std::vector<Choice> parts_of(const Choice& floats) {
  std::vector<Choice> parts;
  const FloatChoices& all = floats.variation.floats;
  const auto add = [&](FloatChoices alone, const char* name) {
    if (alone != FloatChoices{})
      parts.emplace_back(Choice{floats.variation, floats.kind, name}).variation.floats = alone;
  };
  add({.fuses = all.fuses}, "with no multiply and add fused");
  add({.narrows_toward_zero = all.narrows_toward_zero}, "with floats narrowed toward zero");
  add({.relaxes_precision = all.relaxes_precision}, "with mediump floats held in 16 bits");
  add({.approximates = true,
       .goes_to_the_limit = all.goes_to_the_limit,
       .errs_other_way = all.errs_other_way},
      "with functions, quotients, round() and denormals as loose as Vulkan permits");
  add({.rounds_toward_zero = all.rounds_toward_zero},
      "with sums, products and integers rounded toward zero");
  add({.assumes_finite = all.assumes_finite},
      "with a compiler that assumes no NaN and no infinity");
  return parts;
}

}  // namespace lanewise
