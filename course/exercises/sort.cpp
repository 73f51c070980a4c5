#include "common/error.hpp"
#include "course/exercises/catalog.hpp"
#include "course/exercises/primitives.hpp"
#include "course/exercises/stable_sort.hpp"

namespace lanewise::exercises::sort {
namespace {

constexpr u32 kPasses = 4;
constexpr u64 kMaxTile = 1 << 16;  // A place in the tile has 16 bits.
constexpr i64 kMaxWarps = 32;
constexpr i64 kMaxItems = 64;

// CUDA gives an SM's blocks more shared memory, so its two blocks can each hold a whole tile of
// keys.
Value fitted_cuda_parts(bool pairs, const Settings& earlier, const Device& device) {
  const i64 tile =
      whole_number(earlier, "warps") * device.subgroup_size * whole_number(earlier, "items");
  const bool two_fit =
      device.sm_limits && device.sm_limits->shared_bytes >= 2 * device.max_shared_bytes;
  return !pairs && two_fit && tile <= sort_room(hardware_of(device))
             ? 1
             : whole_number(earlier, "parts");
}

void add_data(PlanBuilder& plan, u32 n, bool pairs) {
  Records<const u32> from{plan.input<u32>("x", n, WordSource(plan.text("distribution"), n))};
  Records<u32> to{plan.output<u32>("y", n)};
  if (pairs) {
    from.values = plan.input<u32>("x_values", n,
                                  [](Draw draw) { return draw.index; });  // These show stability.
    to.values = plan.output<u32>("y_values", n);
    plan.baseline(LibraryJob::sort_pairs, {"x", "y", "x_values", "y_values"});
  } else {
    plan.baseline(LibraryJob::sort_keys, {"x", "y"});
  }
  stable_sort(from, to);
}

void require_possible(const PlanBuilder& plan, const primitives::Tuning& tuning,
                      const primitives::Hardware& hardware) {
  if (tuning.one_block == 1) {
    if (tuning.n <= lone_capacity(hardware)) return;
    throw Unsupported("one block sorts at most {} keys", lone_capacity(hardware));
  }
  const u64 tile = tile_of(tuning, hardware);
  const u32 last_warps = tuning.warps * tuning.last_scale;
  if (last_warps > kMaxWarps || tile * tuning.last_scale > kMaxTile) {
    throw Unsupported("{} warps with {} keys are over the sort's limit for a block, {} with {}",
                      last_warps, tile * tuning.last_scale, kMaxWarps, kMaxTile);
  }
  const u64 owned = ceil_div(primitives::kDigits, tuning.warps * hardware.width);
  require_room_to_recount(plan, blocks_for(tuning.n, tile),
                          tuning.items + owned * (tuning.spins + 2) * (2 * tuning.window + 1));
}

// With what the library has no use for: the other ways to rank, and the kernel's own params.
void launch_sorting(PlanBuilder& plan, const primitives::Step& step) {
  Pass& launched = launch_step(plan, step,
                               {{"RANK_BY_MATCH", plan.text("rank") == "match" ? "1" : "0"},
                                {"DISORDER", plan.text("disorder")}});
  Defines& defines = launched.cuda->code.defines;
  defines["PARTS"] = plan.text("cuda_parts");
  defines["PREFETCH"] =
      std::to_string(plan.number("prefetch") * plan.number("warps") / step.defines.at("WARPS"));
}

void build(PlanBuilder& plan, Primitive primitive) {
  const bool pairs = primitive == Primitive::sort_pairs;
  const primitives::Tuning tuning = tuning_of(plan, primitive);
  const primitives::Hardware hardware = hardware_of(plan.device());
  require_possible(plan, tuning, hardware);
  plan.data([&] { add_data(plan, tuning.n, pairs); });

  const auto schedule = schedule_of(tuning, hardware, {kPasses, plan.text("rank") == "atomics"});
  for (const auto& [slot, words] : schedule.scratch_words) plan.scratch<u32>(name_of(slot), words);
  for (const primitives::Step& step : schedule.steps) {
    if (step.defines.contains("RANK_BY_ATOMICS")) {
      launch_sorting(plan, step);
    } else {
      launch_step(plan, step);
    }
  }
  const u64 words_a_pass = pairs ? 4 : 2;
  plan.moves_bytes(u64{tuning.n} * sizeof(u32) *
                   (tuning.one_block == 1 ? words_a_pass : 1 + kPasses * words_a_pass));
}

// Whether a block can have the tile that `params` describe, in that many parts.
bool tile_fits(const Settings& params, i64 parts, const Device& device) {
  const i64 scale = find(params, "last_scale") != nullptr ? whole_number(params, "last_scale") : 1;
  const u64 block = scale * whole_number(params, "warps") * device.subgroup_size;
  return block <= device.max_block_threads &&
         block * ceil_div(whole_number(params, "items"), parts) <= sort_room(hardware_of(device));
}

std::vector<Settings> those_that_fit(std::vector<Settings> candidates, const Settings& now,
                                     const Device& device) {
  std::erase_if(candidates, [&](const Settings& candidate) {
    const Settings params = with(now, candidate);
    const i64 items = whole_number(params, "items");
    return items < 1 || items > kMaxItems || whole_number(params, "warps") > kMaxWarps ||
           !tile_fits(params, whole_number(now, "parts"), device);
  });
  return candidates;
}

// A larger tile has longer runs, which L2 takes in faster. But it has an SM to itself, so nothing
// hides its loads unless they are fetched ahead.
std::vector<Settings> larger_blocks(const Settings& now, const Device& device) {
  const i64 warps = whole_number(now, "warps");
  const i64 items = whole_number(now, "items");
  const auto shaped = [&](i64 its_warps, i64 its_items) {
    const i64 ahead = device.sm_count.value_or(128) / 4;
    Settings made{{"warps", its_warps}, {"items", its_items}, {"prefetch", ahead}};
    made.push_back(find(now, "touch") != nullptr ? Setting{"touch", ahead}
                                                 : Setting{"last_scale", 1});
    return made;
  };
  return those_that_fit({shaped(2 * warps, items), shaped(warps * 3 / 2, items * 2 / 3 * 2)}, now,
                        device);
}

std::vector<Settings> nearby_items(const Settings& now, const Device& device) {
  const i64 items = whole_number(now, "items");
  return those_that_fit({{{"items", items - 2}}, {{"items", items + 2}}}, now, device);
}

std::vector<Settings> cuda_parts_that_fit(const Settings& now, const Device& device) {
  std::vector<Settings> candidates;
  for (i64 parts = whole_number(now, "parts"); parts > 0; --parts) {
    if (tile_fits(now, parts, device)) candidates.push_back({{"cuda_parts", parts}});
  }
  return candidates;
}

Variant variant(std::string name, std::string summary, Primitive primitive) {
  const bool pairs = primitive == Primitive::sort_pairs;
  const primitives::Tuning usual = usual_tuning(primitive);
  Variant made = primitive_variant(std::move(name), std::move(summary), tile_of(usual, {}));
  made.plan = [=](PlanBuilder& plan) { build(plan, primitive); };
  made.params.front() = size_param("n", {.gpu = 1 << 28, .cpu = 1 << 17}, primitives::kMaxKeys);
  made.params.push_back(chosen_param(primitive, "warps", 1, kMaxWarps));
  made.params.push_back(chosen_param(primitive, "items", 1, kMaxItems));
  made.params.push_back(chosen_param(primitive, "parts", 1, 4));
  made.params.push_back(integer_param("cuda_parts", {i64{usual.parts}}, 1, 4));
  made.params.back().fit = std::bind_front(fitted_cuda_parts, pairs);
  made.params.push_back(choice_param("rank", {"atomics"}, {"ballot", "match", "atomics"}));
  made.params.push_back(integer_param("disorder", {0}, 0, 1));
  made.params.push_back(chosen_param(primitive, "window", 1, 16));
  made.params.push_back({"prefetch",
                         [](const Device& device) {
                           return std::vector<Value>{i64{device.sm_count.value_or(0)} * 3 / 4};
                         },
                         0, 4096});
  made.params.push_back(chosen_param(primitive, "one_block", 0, 1));
  add_look_back(made, primitive);
  std::ranges::move(crossed(crossed({Settings{}}, "n", {0, 1, 33, 767}), "one_block", {1}),
                    std::back_inserter(made.edges));
  made.edges.push_back({{"n", 100003}, {"disorder", 1}});
  if (pairs) {
    made.params.push_back(chosen_param(primitive, "early", 0, 1));
    made.params.push_back(chosen_param(primitive, "last_scale", 1, 2));
    made.inputs.push_back(flat_input("x_values", ElementType::of<u32>()));
  } else {
    made.params.push_back(chosen_param(primitive, "aligned", 0, 1));
    made.params.push_back(chosen_param(primitive, "touch", 0, 4096));
    made.edges.push_back({{"n", 100003}, {"aligned", 1}, {"touch", 2}});
  }
  std::vector<Knob> knobs{{std::nullopt, larger_blocks},
                          {std::nullopt, nearby_items},
                          knob("window", {2, 4, 8}),
                          {Api::cuda, cuda_parts_that_fit},
                          knob("prefetch", {0, 33, 48, 99}, Api::cuda)};
  if (!pairs) {
    knobs.insert(knobs.begin(), knob("aligned", {0, 1}));
    knobs.push_back(knob("touch", {0, 33, 66}, Api::vulkan));
  }
  made.tunable = for_large_inputs(std::move(knobs), primitives::kMaxKeys);
  return made;
}

}  // namespace

Exercise exercise() {
  return {"sort",
          "A tuned stable radix sort of u32 keys, against CUB",
          {variant("keys", "Keys alone", Primitive::sort_keys),
           variant("pairs", "Keys, each with a u32 value", Primitive::sort_pairs)}};
}

}  // namespace lanewise::exercises::sort
