#include <numeric>
#include <set>

#include "course/exercises/catalog.hpp"

namespace lanewise::exercises::block_order {
namespace {

constexpr u32 kBlock = 128;
constexpr std::size_t kRuns = 8;
constexpr std::size_t kShown = 16;

void build(PlanBuilder& plan) {
  const u32 blocks = plan.number("blocks");
  plan.output<u32>("next", 1)[0] = blocks;
  const auto tickets = plan.output<u32>("tickets", blocks);
  std::iota(tickets.begin(), tickets.end(), 0);
  plan.buffer("tickets").rule = {Permutation{}, "the scheduler decides which block runs when"};
  plan.clear("next");
  plan.launch({"block_order", "block_order"}, {blocks_for(blocks, 1)}, {kBlock},
              {"next", "tickets", blocks});
  plan.runs(kRuns);
  plan.shuffles_blocks();
}

Facts facts(const Observation& seen) {
  Facts found;
  for (const ObservedSide& side : seen.sides) {
    const auto tickets = side.output<u32>("tickets");
    found.push_back(
        list_fact("first_tickets", tickets.first(std::min(kShown, tickets.size())), side.api));
  }
  found.push_back(fact("runs", seen.sides.front().runs.size()));
  for (const ObservedSide& side : seen.sides) {
    std::set<std::vector<u32>> orders;
    for (std::size_t run = 0; run < side.runs.size(); ++run) {
      const auto tickets = side.output<u32>("tickets", run);
      orders.emplace(tickets.begin(), tickets.end());
    }
    found.push_back(fact("distinct_orders", orders.size(), side.api));
  }
  return found;
}

}  // namespace

Exercise exercise() {
  return {"block-order",
          "Blocks run in no promised order",
          {{.name = "tickets",
            .summary = "Each block takes an atomic ticket",
            .params = {integer_param("blocks", {16, 16384}, 0, 1 << 22)},
            .plan = build,
            .facts = facts,
            .edges = edge_sizes("blocks", kBlock)}}};
}

}  // namespace lanewise::exercises::block_order
