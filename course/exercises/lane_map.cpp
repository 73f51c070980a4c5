#include <array>
#include <set>

#include "common/error.hpp"
#include "course/exercises/catalog.hpp"

namespace lanewise::exercises::lane_map {
namespace {

constexpr u32 kFields = 3;         // for each thread: an index, a warp and a lane
constexpr u64 kExampleIndex = 53;  // thread (5,3) of 16x16

Dim3 position_of(u64 index, Dim3 block) {
  return {index % block.x, index / block.x % block.y, index / block.x / block.y};
}

// The outputs are indexed [x][y][z], so that finding a thread's entry does not use the formula.
std::size_t slot_of(Dim3 at, Dim3 block) {
  return kFields * ((at.x * block.y + at.y) * block.z + at.z);
}

Invariant distinct_lanes(u32 width) {
  return {"no two threads share a leader and a lane",
          [width](auto bytes) -> std::optional<Violation> {
            const auto fields = view_as<u32>(bytes);
            std::set<std::pair<u32, u32>> taken;
            for (std::size_t slot = 0; slot < fields.size(); slot += kFields) {
              const u32 leader = fields[slot];
              const u32 lane = fields[slot + 2];
              if (leader >= fields.size() / kFields)
                return Violation{slot, "names no thread as the leader"};
              if (lane >= width || !taken.emplace(leader, lane).second)
                return Violation{slot + 2, "is not a free lane"};
            }
            return std::nullopt;
          }};
}

void build(PlanBuilder& plan) {
  const Dim3 block{plan.number("x"), plan.number("y"), plan.number("z")};
  require_within_limits(Launch{.block = block}, plan.device());
  const u32 width = plan.width();
  const auto formula = plan.output<u32>("formula", kFields * block.volume());
  const auto hardware = plan.output<u32>("hardware", formula.size());
  for (u32 index = 0; index < block.volume(); ++index) {
    const std::size_t slot = slot_of(position_of(index, block), block);
    std::ranges::copy(std::array{index, index / width, index % width}, &formula[slot]);
    std::ranges::copy(std::array{index / width * width, index / width, index % width},
                      &hardware[slot]);
  }
  for (const char* name : {"formula", "hardware"}) {
    plan.buffer(name).width_dependent = true;
    plan.buffer(name).shape = {block.x, block.y, block.z, kFields};
  }
  if (!plan.device().linear_lanes && block.x % width != 0 && block.x != block.volume()) {
    plan.buffer("hardware").expected = nullptr;
    plan.buffer("hardware").rule = {distinct_lanes(width),
                                    "this driver does not fill subgroups across rows"};
  }
  plan.launch({"lane_map", "lane_map"}, {}, block, {"formula", "hardware"});
}

Dim3 block_of(const Observation& seen) {
  const auto extent = [&](const char* axis) { return static_cast<u64>(seen.number(axis)); };
  return {extent("x"), extent("y"), extent("z")};
}

Facts facts(const Observation& seen) {
  const Dim3 block = block_of(seen);
  const auto formula = seen.output<u32>("formula");
  const auto hardware = seen.output<u32>("hardware");
  bool agree = true;
  for (std::size_t i = 0; i < formula.size(); ++i)
    agree = agree && (i % kFields == 0 || formula[i] == hardware[i]);
  const Dim3 example = position_of(std::min(kExampleIndex, block.volume() - 1), block);
  const std::size_t slot = slot_of(example, block);
  return {list_fact("thread", std::array{example.x, example.y, example.z}),
          fact("index", formula[slot]), fact("warp", hardware[slot + 1]),
          fact("lane", hardware[slot + 2]), fact("formula_holds", agree)};
}

Picture picture(const Observation& seen) {
  const Dim3 block = block_of(seen);
  const auto hardware = seen.output<u32>("hardware");
  Picture lines{"Each thread's warp, as the hardware reports it: x runs across and y down."};
  for (u64 y = 0; y < block.y; ++y) {
    std::string& line = lines.emplace_back();
    for (u64 x = 0; x < block.x; ++x)
      line += fmt::format("{:3}", hardware[slot_of({x, y, 0}, block) + 1]);
  }
  return lines;
}

Variant variant(std::string name, std::string summary, std::array<i64, 3> block,
                const std::vector<std::array<i64, 3>>& edges) {
  Variant made{
      .name = std::move(name),
      .summary = std::move(summary),
      .params = {integer_param("x", {block[0]}, 1, 1024), integer_param("y", {block[1]}, 1, 1024),
                 integer_param("z", {block[2]}, 1, 64)},
      .plan = build,
      .facts = facts};
  if (block[1] > 1 && block[2] == 1) made.picture = picture;
  for (const auto& [x, y, z] : edges) made.edges.push_back({{"x", x}, {"y", y}, {"z", z}});
  return made;
}

}  // namespace

Exercise exercise() {
  return {
      "lane-map",
      "Each thread's linear index, warp and lane, by formula and from the hardware",
      {variant(
           "1d", "A row of 256", {256, 1, 1},
           {{1, 1, 1}, {31, 1, 1}, {32, 1, 1}, {33, 1, 1}, {255, 1, 1}, {257, 1, 1}, {1021, 1, 1}}),
       variant("2d", "A block of 16x16", {16, 16, 1},
               {{4, 8, 1}, {1, 33, 1}, {31, 33, 1}, {32, 32, 1}, {33, 31, 1}, {15, 17, 1}}),
       variant("3d", "A block of 8x4x4", {8, 4, 4},
               {{1, 1, 33}, {2, 4, 4}, {5, 7, 3}, {32, 3, 5}, {16, 8, 8}})}};
}

}  // namespace lanewise::exercises::lane_map
