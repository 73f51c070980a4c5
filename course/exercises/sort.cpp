#include <array>
#include <bit>

#include "common/error.hpp"
#include "course/exercises/catalog.hpp"
#include "course/exercises/histogram.hpp"
#include "course/exercises/primitives.hpp"
#include "course/exercises/stable_sort.hpp"

namespace lanewise::exercises::sort {
namespace {

constexpr u32 kDigits = 256;
constexpr u32 kPasses = 4;
constexpr u64 kStateWords = kPasses * kDigits + 32;  // the histograms and the tickets
constexpr i64 kMaxKeys = (i64{1} << 30) - 1;         // a status has 30 bits for a count
constexpr u64 kMaxTile = 1 << 16;                    // and a place in the tile has 16
constexpr i64 kMaxWarps = 32;

// As many items as leave an SM two blocks: 128 registers a thread, and 24 KiB a block.
constexpr i64 kBlock = 256;
constexpr i64 kKeyItems = 46;
constexpr i64 kPairItems = 30;
constexpr i64 kParts = 2;
constexpr i64 kSmallItems = 8;
constexpr i64 kLoneItems = 12;

// Narrow warps make up the tile with more of them, and more items, to keep the statuses few.
i64 usual_warps(const Device& device) {
  return device.subgroup_size < 32 ? 16 : kBlock / device.subgroup_size;
}

i64 usual_items(bool pairs, const Device& device) {
  if (device.subgroup_size < 32) return 192 / device.subgroup_size;
  return pairs ? kPairItems : kKeyItems;
}

// The words of shared memory that are left for the counters and a part of the tile.
i64 room(const Device& device) {
  return static_cast<i64>(device.max_shared_bytes / sizeof(u32)) - i64{2} * kDigits;
}

// Large tiles would leave most of the GPU idle.
bool is_small(const Settings& settings, const Device& device) {
  constexpr i64 kTilesPerSm = 4;
  return device.sm_count &&
         whole_number(settings, "n") <= kSmallItems * kBlock * kTilesPerSm * *device.sm_count;
}

Value fitted_items(bool pairs, const Settings& earlier, const Device& device) {
  const i64 block = whole_number(earlier, "warps") * device.subgroup_size;
  return std::clamp<i64>(room(device) / block * kParts, 1,
                         is_small(earlier, device) ? kSmallItems : usual_items(pairs, device));
}

// The last pass writes keys and values apart, so it needs twice the tile for runs as long in bytes.
Value fitted_last_scale(const Settings& earlier, const Device& device) {
  const i64 warps = 2 * whole_number(earlier, "warps");
  const i64 block = warps * device.subgroup_size;
  const i64 part = block * ceil_div(whole_number(earlier, "items"), whole_number(earlier, "parts"));
  const bool fits = block <= std::min<i64>(2 * kBlock, device.max_block_threads) &&
                    std::max(part, warps * kDigits) <= room(device);
  return fits && !is_small(earlier, device) ? 2 : 1;
}

// CUDA gives an SM's blocks more shared memory, so its two blocks can each hold a whole tile of
// keys.
Value fitted_cuda_parts(bool pairs, const Settings& earlier, const Device& device) {
  const i64 tile =
      whole_number(earlier, "warps") * device.subgroup_size * whole_number(earlier, "items");
  const bool two_fit =
      device.sm_limits && device.sm_limits->shared_bytes >= 2 * device.max_shared_bytes;
  return !pairs && two_fit && tile <= room(device) ? 1 : whole_number(earlier, "parts");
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

Defines defines_of(const PlanBuilder& plan, bool pairs) {
  const bool by_atomics = plan.text("rank") == "atomics" && plan.width() <= 32;
  Defines defines = look_back_defines(plan);
  defines.insert({{"PAIRS", pairs ? "1" : "0"},
                  {"PARTS", plan.text("parts")},
                  {"WINDOW", plan.text("window")},
                  {"EARLY", pairs ? plan.text("early") : "1"},
                  {"RANK_BY_MATCH", plan.text("rank") == "match" ? "1" : "0"},
                  {"RANK_BY_ATOMICS", by_atomics ? "1" : "0"},
                  {"DISORDER", plan.text("disorder")},
                  {"UNROLL", plan.device().is_cpu() ? "0" : "1"}});
  return defines;
}

// The block that sorts a small input alone: its warps, and the most keys that it takes.
i64 lone_warps(const Device& device) {
  const u64 threads = std::min<u64>(2 * kBlock, device.max_block_threads);
  const auto counters = static_cast<u64>(room(device) * 2 / 3 / kDigits);
  return static_cast<i64>(
      std::bit_floor(std::min<u64>({16, threads / device.subgroup_size, counters})));
}

i64 lone_capacity(const Device& device) {
  const i64 block = lone_warps(device) * device.subgroup_size;
  return block * std::min<i64>(kLoneItems, (room(device) - lone_warps(device) * kDigits) / block);
}

void build_one_block(PlanBuilder& plan, bool pairs) {
  const u32 n = plan.number("n");
  const u64 block = lone_warps(plan.device()) * plan.width();
  if (n > lone_capacity(plan.device()))
    throw Unsupported("one block sorts at most {} keys", lone_capacity(plan.device()));
  add_data(plan, n, pairs);
  Defines defines = defines_of(plan, pairs);
  defines["TICKET"] = "0";
  defines["WARPS"] = std::to_string(block / plan.width());
  defines["ITEMS"] = std::to_string(blocks_for(n, block));
  const std::string values = pairs ? "_values" : "";
  plan.launch({"sort_block", "sort_block", defines}, {}, {block},
              {"x", "y", "x" + values, "y" + values, n});
  plan.moves_bytes(u64{n} * sizeof(u32) * (pairs ? 4 : 2));
}

void build(PlanBuilder& plan, bool pairs) {
  const u32 n = plan.number("n");
  const u64 warps = plan.number("warps");
  const u64 last_warps = warps * (pairs ? plan.number("last_scale") : 1);
  const u64 stretch = u64{plan.width()} * plan.number("items");
  if (last_warps > kMaxWarps || last_warps * stretch > kMaxTile) {
    throw Unsupported("{} warps with {} keys are over the sort's limit for a block, {} with {}",
                      last_warps, last_warps * stretch, kMaxWarps, kMaxTile);
  }
  const u64 tiles = blocks_for(n, warps * stretch);
  require_room_to_recount(plan, tiles,
                          plan.number("items") + ceil_div<u64>(kDigits, warps * plan.width()) *
                                                     (plan.number("spins") + 2) *
                                                     (2 * plan.number("window") + 1));
  add_data(plan, n, pairs);
  plan.scratch<u32>("spare", n);
  if (pairs) plan.scratch<u32>("spare_values", n);
  plan.scratch<u32>("state", kStateWords + tiles * kDigits);
  plan.clear("state");
  launch_histogram(plan, "state", kPasses);

  // The pass is an argument and not a define, because NVIDIA's Vulkan is slow to fetch new code.
  Defines defines = defines_of(plan, pairs);
  defines["LAST_TILE"] = std::to_string(last_warps * stretch);
  const std::array<std::string, kPasses + 1> stops{"x", "spare", "y", "spare", "y"};
  const std::string values = pairs ? "_values" : "";  // Keys alone do not use those arguments.
  for (u32 pass = 0; pass < kPasses; ++pass) {
    const bool is_last = pass + 1 == kPasses;
    const u64 pass_warps = is_last ? last_warps : warps;
    defines["WARPS"] = std::to_string(pass_warps);
    defines["PAIRED_OUT"] = pairs && !is_last ? "1" : "0";
    defines["PREFETCH"] = std::to_string(plan.number("prefetch") * warps / pass_warps);
    const std::string& from = stops.at(pass);
    const std::string& to = stops.at(pass + 1);
    Pass& launched = plan.launch(
        {"sort", "sort_pass", defines}, grid_of(blocks_for(n, pass_warps * stretch), plan.device()),
        {pass_warps * plan.width()},
        with_patience(plan, {from, to, from + values, to + values, "state", n, pass}));
    launched.cuda->code.defines["PARTS"] = plan.text("cuda_parts");
  }
  plan.moves_bytes(u64{n} * sizeof(u32) * (1 + 2 * kPasses * (pairs ? 2 : 1)));
}

Variant variant(std::string name, std::string summary, bool pairs) {
  Variant made = primitive_variant(std::move(name), std::move(summary),
                                   kBlock * (pairs ? kPairItems : kKeyItems));
  made.plan = [=](PlanBuilder& plan) {
    (plan.number("one_block") == 1 ? build_one_block : build)(plan, pairs);
  };
  made.params.front() = size_param("n", {.gpu = 1 << 28, .cpu = 1 << 17}, kMaxKeys);
  made.params.push_back(
      {"warps", [](const Device& device) { return std::vector<Value>{usual_warps(device)}; }, 1,
       kMaxWarps});
  made.params.push_back(integer_param("items", {pairs ? kPairItems : kKeyItems}, 1, 64));
  made.params.back().fit = std::bind_front(fitted_items, pairs);
  made.params.push_back(integer_param("parts", {kParts}, 1, 4));
  made.params.push_back(integer_param("cuda_parts", {kParts}, 1, 4));
  made.params.back().fit = std::bind_front(fitted_cuda_parts, pairs);
  made.params.push_back(choice_param("rank", {"atomics"}, {"ballot", "match", "atomics"}));
  made.params.push_back(integer_param("disorder", {0}, 0, 1));
  made.params.push_back(integer_param("window", {8}, 1, 16));
  made.params.push_back({"prefetch",
                         [](const Device& device) {
                           return std::vector<Value>{i64{device.sm_count.value_or(0)} * 3 / 4};
                         },
                         0, 4096});
  made.params.push_back(integer_param("one_block", {0}, 0, 1));
  made.params.back().fit = [](const Settings& earlier, const Device& device) -> Value {
    return whole_number(earlier, "n") <= lone_capacity(device) ? 1 : 0;
  };
  add_look_back(made);
  std::ranges::move(crossed(crossed({Settings{}}, "n", {0, 1, 33, 767}), "one_block", {1}),
                    std::back_inserter(made.edges));
  made.edges.push_back({{"n", 100003}, {"disorder", 1}});
  if (pairs) {
    made.params.push_back(integer_param("early", {1}, 0, 1));
    made.params.push_back(integer_param("last_scale", {2}, 1, 2));
    made.params.back().fit = fitted_last_scale;
    made.inputs.push_back(flat_input("x_values", ElementType::of<u32>()));
  }
  return made;
}

}  // namespace

Exercise exercise() {
  return {"sort",
          "A tuned stable radix sort of u32 keys, against CUB",
          {variant("keys", "Keys alone", false),
           variant("pairs", "Keys, each with a u32 value", true)}};
}

}  // namespace lanewise::exercises::sort
