#include "course/exercises/primitives.hpp"

#include <array>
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

constexpr u32 kUsualSize = 1 << 28;

// A thread of the histogram has a loop over the input, and some of fixed length.
void require_room_to_count(PlanBuilder& plan, const primitives::Step& step) {
  const u64 quads = plan.buffer("x").bytes() / 16 / step.columns / step.block;
  plan.require_loop_iterations((quads + u64{2} * step.defines.at("ITEMS")) * 20 + 1024);
}

}  // namespace

bool is_nvidia(const Device& device) {
  return device.sm_limits || device.features.contains("VK_NV_shader_sm_builtins");
}

primitives::Hardware hardware_of(const Device& device) {
  return {.name = device.name,
          .width = device.subgroup_size,
          .max_threads = static_cast<u32>(device.max_block_threads),
          .shared_bytes = static_cast<u32>(device.max_shared_bytes),
          .max_columns = static_cast<u32>(device.max_grid.x),
          .sm_count = device.sm_count.value_or(0),
          .is_cpu = device.is_cpu(),
          .starts_blocks_in_order = is_nvidia(device)};
}

Variant primitive_variant(std::string name, std::string summary, i64 tile) {
  std::vector<Settings> edges = edge_sizes("n", tile);
  std::ranges::move(crossed({{{"n", 100003}}}, "distribution", distributions()),
                    std::back_inserter(edges));
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {size_param("n", {.gpu = kUsualSize, .cpu = 1 << 20}),
                     choice_param("distribution", {"uniform"}, distributions())},
          .facts = [](const Observation& seen) { return Facts{scratch_fact(seen)}; },
          .edges = edges,
          .inputs = {flat_input("x", ElementType::of<u32>())}};
}

primitives::Tuning usual_tuning(Primitive primitive) {
  return default_tuning(primitive, kUsualSize, {});
}

Param chosen_param(Primitive primitive, std::string name, i64 min, i64 max) {
  const auto choices = choices_of(primitive);
  const primitives::Choice choice = *std::ranges::find(choices, name, &primitives::Choice::name);
  const auto usual = [=](const Device& device) {
    return std::vector<Value>{
        i64{default_tuning(primitive, kUsualSize, hardware_of(device)).*choice.field}};
  };
  const auto fit = [=](const Settings& earlier, const Device& device) -> Value {
    primitives::Tuning tuning{primitive, static_cast<u32>(whole_number(earlier, "n"))};
    for (const primitives::Choice& other : choices) {
      if (find(earlier, other.name) != nullptr)
        tuning.*other.field = static_cast<u32>(whole_number(earlier, other.name));
    }
    return i64{choice.fit(tuning, hardware_of(device))};
  };
  return {.name = std::move(name), .defaults = usual, .min = min, .max = max, .fit = fit};
}

Param block_param(SizeDefaults defaults) {
  Param block = device_param("block", defaults, 0, 0);
  block.choices = {128, 256, 512, 1024};
  return block;
}

Param block_param(Primitive primitive) {
  Param block = chosen_param(primitive, "block", 0, 0);
  block.choices = block_param(SizeDefaults{}).choices;
  return block;
}

Tunable for_large_inputs(std::vector<Knob> knobs, i64 most) {
  return {.sizes = {{{"n", 1 << 25, 1 << 27, most}}}, .knobs = std::move(knobs)};
}

void add_look_back(Variant& variant, Primitive primitive) {
  variant.params.push_back(chosen_param(primitive, "ticket", 0, 1));
  variant.params.push_back(chosen_param(primitive, "spins", 0, 1 << 16));
  variant.params.push_back(chosen_param(primitive, "silent", 0, kMaxSize));

  // Both force the fallback: for some tiles, and for every one.
  variant.edges.push_back({{"n", 300007}, {"silent", 3}, {"spins", 2}});
  variant.edges.push_back({{"n", 70001}, {"silent", 1}, {"spins", 0}});
}

Variant single_pass_variant(Primitive primitive, std::string name, std::string summary,
                            i64 max_items) {
  const primitives::Tuning usual = usual_tuning(primitive);
  Variant made = primitive_variant(std::move(name), std::move(summary), tile_of(usual, {}));
  made.params.push_back(block_param(primitive));
  made.params.push_back(chosen_param(primitive, "items", 1, max_items));
  made.params.push_back(chosen_param(primitive, "pitch", 1, 32));
  add_look_back(made, primitive);
  const i64 third = usual.items / 3;
  made.tunable = for_large_inputs(
      {knob("items", {2 * third, 3 * third, 4 * third}), knob("block", {256, 512})});
  return made;
}

primitives::Tuning tuning_of(const PlanBuilder& plan, Primitive primitive) {
  primitives::Tuning tuning{primitive, plan.number("n")};
  for (const primitives::Choice& choice : choices_of(primitive))
    tuning.*choice.field = plan.number(choice.name);
  return tuning;
}

std::string name_of(primitives::Slot slot) {
  constexpr std::array kNames{"x",        "x_values", "y",     "y_values",     "count",
                              "finished", "partials", "spare", "spare_values", "state"};
  return kNames.at(static_cast<std::size_t>(slot));
}

Pass& launch_step(PlanBuilder& plan, const primitives::Step& step, Defines more) {
  if (step.defines.contains("PLACES")) require_room_to_count(plan, step);
  for (const auto& [name, value] : step.defines) more.emplace(name, std::to_string(value));
  std::vector<Argument> args;
  args.reserve(step.buffers.size() + step.scalars.size());
  for (const primitives::Slot slot : step.buffers) args.emplace_back(name_of(slot));
  args.insert(args.end(), step.scalars.begin(), step.scalars.end());
  return plan.launch({std::string(step.file), std::string(step.kernel), std::move(more)},
                     {step.columns, step.rows}, {step.block}, args);
}

void launch_single_pass(PlanBuilder& plan, Primitive primitive) {
  const primitives::Tuning tuning = tuning_of(plan, primitive);
  const primitives::Hardware hardware = hardware_of(plan.device());
  const u32 tile = tile_of(tuning, hardware);
  if (tile % (4 * plan.width()) != 0)
    throw Unsupported("a tile of {} is not a multiple of 4 elements for each lane", tile);
  require_room_to_recount(plan, blocks_for(tuning.n, tile),
                          tile / 4 / plan.width() + tuning.spins + 4);
  const primitives::Schedule schedule = schedule_of(tuning, hardware);
  plan.scratch<u64>("state", schedule.scratch_words.at(primitives::Slot::state) / 2);
  for (const primitives::Step& step : schedule.steps) launch_step(plan, step);
}

void require_room_to_recount(const PlanBuilder& plan, u64 tiles, u64 iterations_per_tile) {
  // With tickets, only tiles that other threads of the driver are working on can be missing.
  const u64 in_flight =
      std::min<u64>(tiles, std::min(std::thread::hardware_concurrency(), 32U) + 1);
  const bool any_may_be_missing = plan.number("ticket") == 0 || plan.number("silent") == 1;
  plan.require_loop_iterations((any_may_be_missing ? tiles : in_flight) * iterations_per_tile);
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

WordSource::WordSource(const std::string& distribution, std::size_t n)
    : kind_(static_cast<Kind>(std::ranges::find(distributions(), Value(distribution)) -
                              distributions().begin())),
      step_(std::numeric_limits<u64>::max() / std::max<u64>(n, 1)) {}

u32 WordSource::low_entropy(Draw draw) {
  const u64 bits = draw.bits & RandomStream(draw.bits, "")[0].bits;
  return static_cast<u32>(bits & (bits >> 32));
}

}  // namespace lanewise
