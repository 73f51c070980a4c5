#include "course/exercises/catalog.hpp"
#include "course/exercises/masks.hpp"

namespace lanewise::exercises::active_mask {
namespace {

void launch(PlanBuilder& plan, const std::string& kernel) {
  plan.buffer("masks").width_dependent = true;
  plan.launch({"active_mask", kernel}, {}, {plan.number("block")}, {"masks"});
}

void build_straight(PlanBuilder& plan) {
  const std::size_t block = plan.number("block");
  const u32 width = plan.width();
  const auto masks = plan.output<u32>("masks", block * mask_words(width));
  for (std::size_t thread = 0; thread < block; ++thread) {
    const std::size_t lanes = std::min<std::size_t>(width, block - thread / width * width);
    for (std::size_t lane = 0; lane < lanes; ++lane)
      set_lane(masks.subspan(thread * mask_words(width)), lane);
  }
  launch(plan, "straight");
}

std::optional<Violation> check_branched(std::span<const u32> masks, std::size_t block, u32 width) {
  const std::size_t words = mask_words(width);
  for (std::size_t thread = 0; thread < block; ++thread) {
    const std::size_t own = thread % width;
    const auto took_branch = [&](std::size_t lane) {
      return lane < width && lane % 3 == 0 && thread - own + lane < block;
    };
    const auto mask = masks.subspan(thread * words, words);
    if (took_branch(own) && !has_lane(mask, own))
      return Violation{thread * words, "lacks the thread's own lane"};
    for (std::size_t lane = 0; lane < 32 * words; ++lane) {
      if (has_lane(mask, lane) && !(took_branch(own) && took_branch(lane))) {
        return Violation{thread * words,
                         fmt::format("has lane {}, which is not in the branch", lane)};
      }
    }
  }
  return std::nullopt;
}

void build_branched(PlanBuilder& plan) {
  const std::size_t block = plan.number("block");
  const u32 width = plan.width();
  plan.unpredictable_output<u32>(
      "masks", block * mask_words(width),
      {"a mask has its own lane, and only lanes in the branch",
       [=](auto bytes) { return check_branched(view_as<u32>(bytes), block, width); }},
      "the scheduler decides which lanes run together");
  launch(plan, "branched");
}

// The masks that lane 0 saw in the first warp and in the last.
Facts facts(const Observation& seen) {
  const u32 width = seen.device.subgroup_size;
  const std::size_t last_leader =
      static_cast<std::size_t>(seen.number("block") - 1) / width * width;
  Facts found;
  for (const auto& [name, thread] :
       {std::pair{"first_mask", std::size_t{0}}, {"last_mask", last_leader}}) {
    for (const ObservedSide& side : seen.sides) {
      found.push_back(fact(
          name, format_mask(side.output<u32>("masks").subspan(thread * mask_words(width)), width),
          side.api));
    }
  }
  return found;
}

Variant variant(std::string name, std::string summary, i64 block, void (*build)(PlanBuilder&)) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {integer_param("block", {block}, 1, 1024)},
          .plan = build,
          .facts = facts,
          .edges = crossed({Settings{}}, "block", {1, 31, 32, 33, 127, 129, 1021})};
}

}  // namespace

Exercise exercise() {
  return {"active-mask",
          "__activemask against a ballot of true",
          {variant("full", "Whole warps", 128, build_straight),
           variant("partial", "A block that ends inside a warp", 43, build_straight),
           variant("branched", "Every third lane takes a branch", 128, build_branched)}};
}

}  // namespace lanewise::exercises::active_mask
