#include "course/exercises/primitives.hpp"

#include <limits>
#include <thread>

#include "common/error.hpp"

namespace lanewise {
namespace {

// In the order of WordSource::Kind.
const std::vector<Value>& distributions() {
  static const std::vector<Value> names{"uniform", "all-equal", "sorted", "low-entropy"};
  return names;
}

}  // namespace

bool is_nvidia(const Device& device) {
  return device.sm_limits || device.features.contains("VK_NV_shader_sm_builtins");
}

Variant primitive_variant(std::string name, std::string summary, i64 tile) {
  std::vector<Settings> edges = edge_sizes("n", tile);
  std::ranges::move(crossed({{{"n", 100003}}}, "distribution", distributions()),
                    std::back_inserter(edges));
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {size_param("n", {.gpu = 1 << 28, .cpu = 1 << 20}),
                     choice_param("distribution", {"uniform"}, distributions())},
          .facts = [](const Observation& seen) { return Facts{scratch_fact(seen)}; },
          .edges = edges,
          .inputs = {flat_input("x", ElementType::of<u32>())}};
}

Param block_param(SizeDefaults defaults) {
  Param block = device_param("block", defaults, 0, 0);
  block.choices = {128, 256, 512, 1024};
  return block;
}

Param items_param(SizeDefaults defaults, i64 per_item, i64 max) {
  Param items = device_param("items", defaults, 1, max);
  items.fit = [=](const Settings& earlier, const Device& device) -> Value {
    constexpr i64 kSmallPerSm = 8192;
    if (device.is_cpu()) return defaults.cpu;
    const i64 n = whole_number(earlier, "n");
    const i64 least_tile = round_up(std::max<i64>(n, 1), i64{4} * device.subgroup_size);
    const i64 for_one_tile = ceil_div(least_tile, whole_number(earlier, "block") * per_item);
    if (for_one_tile <= defaults.gpu) return for_one_tile;
    return n <= kSmallPerSm * device.sm_count.value_or(0) ? defaults.gpu / 3 : defaults.gpu;
  };
  return items;
}

void add_look_back(Variant& variant) {
  std::vector<Param>& params = variant.params;

  // Only NVIDIA's GPUs are known to start blocks in order. A CPU driver splits the grid among its
  // threads.
  params.push_back(
      {"ticket", [](const Device& device) { return std::vector<Value>{is_nvidia(device) ? 0 : 1}; },
       0, 1});
  params.push_back(device_param("spins", {.gpu = 1024, .cpu = 16}, 0, 1 << 16));
  params.push_back(integer_param("silent", {0}, 0, kMaxSize));

  // Both force the fallback: for some tiles, and for every one.
  variant.edges.push_back({{"n", 300007}, {"silent", 3}, {"spins", 2}});
  variant.edges.push_back({{"n", 70001}, {"silent", 1}, {"spins", 0}});
}

Defines look_back_defines(const PlanBuilder& plan) {
  return {{"WIDTH", std::to_string(plan.width())},

          {"TICKET", plan.text("ticket")},
          {"ITEMS", plan.text("items")}};
}

std::vector<Argument> with_patience(const PlanBuilder& plan, std::vector<Argument> args) {
  args.emplace_back(plan.number("spins"));
  args.emplace_back(plan.number("silent"));
  return args;
}

void require_room_to_recount(const PlanBuilder& plan, u64 tiles, u64 iterations_per_tile) {
  // With tickets, only tiles that other threads of the driver are working on can be missing.
  const u64 in_flight =
      std::min<u64>(tiles, std::min(std::thread::hardware_concurrency(), 32U) + 1);
  const bool any_may_be_missing = plan.number("ticket") == 0 || plan.number("silent") == 1;
  plan.require_loop_iterations((any_may_be_missing ? tiles : in_flight) * iterations_per_tile);
}

Dim3 grid_of(u64 tiles, const Device& device) {
  const u64 rows = ceil_div(tiles, device.max_grid.x);
  return {ceil_div(tiles, rows), rows};
}

Fact scratch_fact(const Observation& seen) {
  double input = 0;
  double scratch = 0;
  for (const Buffer& buffer : seen.sides.front().buffers) {
    if (buffer.role == Role::input) input += static_cast<double>(buffer.bytes());
    if (buffer.role == Role::scratch) scratch += static_cast<double>(buffer.bytes());
  }
  return fact("scratch_percent", 100 * scratch / std::max(input, 1.0));
}

void launch_with_look_back(PlanBuilder& plan, Kernel kernel, u32 tile,
                           const std::vector<Argument>& args) {
  if (tile % (4 * plan.width()) != 0)
    throw Unsupported("a tile of {} is not a multiple of 4 elements for each lane", tile);
  const u64 tiles = blocks_for(plan.number("n"), tile);
  require_room_to_recount(plan, tiles, tile / 4 / plan.width() + plan.number("spins") + 4);
  plan.scratch<u64>("state", 1 + tiles * plan.number("pitch"));
  if (tiles > 1 || plan.number("ticket") == 1) plan.clear("state");  // A lone tile reads no status.
  kernel.defines.merge(look_back_defines(plan));
  kernel.defines["BLOCK"] = plan.text("block");
  kernel.defines["PITCH"] = plan.text("pitch");
  plan.launch(kernel, grid_of(tiles, plan.device()), {plan.number("block")},
              with_patience(plan, args));
}

WordSource::WordSource(const std::string& distribution, std::size_t n)
    : kind_(static_cast<Kind>(std::ranges::find(distributions(), Value(distribution)) -
                              distributions().begin())),
      step_(std::numeric_limits<u64>::max() / std::max<u64>(n, 1)) {}

u32 WordSource::low_entropy(Draw draw) {
  const u64 bits = draw.bits & RandomStream(draw.bits, "")[0].bits;
  return static_cast<u32>(bits & (bits >> 32));
}

}  // namespace lanewise
