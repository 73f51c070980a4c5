#include <array>
#include <numeric>

#include "course/exercises/catalog.hpp"
#include "course/exercises/float_sums.hpp"
#include "course/exercises/primitives.hpp"

namespace lanewise::exercises::reduce {
namespace {

template <class T>
constexpr Primitive kReduce =
    std::is_floating_point_v<T> ? Primitive::reduce_f32 : Primitive::reduce_u32;

struct Tiling {
  std::size_t block = 0;
  std::size_t items = 0;  // 16-byte loads a thread and tile
  std::size_t blocks = 0;
};

// Neighbours first, as block_sum does.
float tree_sum(std::vector<float> values) {
  for (std::size_t count = values.size() / 2; count > 0; count /= 2) {
    for (std::size_t i = 0; i < count; ++i) values[i] = values[2 * i] + values[2 * i + 1];
  }
  return values[0];
}

float block_partial(std::span<const float> x, const Tiling& tiling, std::size_t block) {
  const std::size_t row = 4 * tiling.block;  // one load from each thread
  const std::size_t tile = row * tiling.items;
  const std::size_t whole = x.size() / 4 * 4;
  std::vector<float> sums(row);
  for (std::size_t start = block * tile; start < whole; start += tiling.blocks * tile) {
    for (std::size_t at = start; at < std::min(start + tile, whole); at += row) {
      for (std::size_t i = 0; i < std::min(row, whole - at); ++i) sums[i] += x[at + i];
    }
  }
  std::vector<float> totals(tiling.block);
  for (std::size_t t = 0; t < totals.size(); ++t) {
    totals[t] = (sums[4 * t] + sums[4 * t + 1]) + (sums[4 * t + 2] + sums[4 * t + 3]);
    if (block == 0 && whole + t < x.size()) totals[t] += x[whole + t];
  }
  return tree_sum(std::move(totals));
}

// The kernel's additions, in the kernel's order.
float ordered_sum(std::span<const float> x, const Tiling& tiling) {
  std::vector<float> partials(tiling.blocks);
  parallel_ranges(tiling.blocks, 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t block = begin; block < end; ++block)
      partials[block] = block_partial(x, tiling, block);
  });
  std::vector<float> totals(tiling.block);
  for (std::size_t i = 0; i < partials.size(); ++i) totals[i % tiling.block] += partials[i];
  return tree_sum(std::move(totals));
}

void add_data(PlanBuilder& plan, const WordSource& words, const Tiling& /*tiling*/, u32 /*type*/) {
  plan.data([&] {
    const auto x = plan.input<u32>("x", plan.number("n"), words);
    plan.output<u32>("y", 1)[0] = std::accumulate(x.begin(), x.end(), 0U);
    plan.baseline(LibraryJob::sum, {"x", "y"});
  });
}

void add_data(PlanBuilder& plan, const WordSource& words, const Tiling& tiling, float /*type*/) {
  const auto x = plan.input<float>("x", plan.number("n"), [&](Draw draw) {
    return static_cast<float>(words(draw) >> 8) * 0x1p-24F;
  });
  plan.output<float>("y", 1)[0] = ordered_sum(x, tiling);

  // CUB has an order of its own. It uses well over 2^14 threads, which bounds the depth, and the
  // reference may itself lie as far on the other side.
  const u64 depth = 64 + x.size() / 16384 + x.size() / (4 * tiling.block * tiling.blocks) +
                    tiling.blocks / tiling.block;
  plan.baseline(LibraryJob::sum, {"x", "y"}).buffers[1].rule = {bounded_sum(x, depth).bound,
                                                                "CUB adds in another order"};
}

template <class T>
void build(PlanBuilder& plan) {
  const u32 n = plan.number("n");
  const primitives::Tuning tuning = tuning_of(plan, kReduce<T>);
  const primitives::Step step = schedule_of(tuning, hardware_of(plan.device())).steps.front();
  const Tiling tiling{tuning.block, tuning.items, step.columns};
  const u64 tiles = blocks_for(n, 4 * tiling.block * tiling.items);
  plan.require_loop_iterations((tiles + tiling.blocks) / tiling.blocks +
                               tiling.blocks / tiling.block + 256);

  add_data(plan, WordSource(plan.text("distribution"), n), tiling, T{});
  plan.scratch<T>("partials", tiling.blocks);
  plan.input<u32>("finished", 1,
                  [](Draw) { return 0; });  // As an input, it must be 0 again afterwards.
  launch_step(plan, step);
  plan.moves_bytes(u64{n} * sizeof(T));
}

template <class T>
Variant variant(std::string summary) {
  const primitives::Tuning usual = usual_tuning(kReduce<T>);
  Variant made = primitive_variant(ElementType::of<T>().name(), std::move(summary),
                                   i64{4} * usual.block * usual.items);
  made.plan = build<T>;
  made.facts = [](const Observation& seen) { return Facts{fact("sum", seen.output<T>("y")[0])}; };
  made.inputs = {flat_input("x", ElementType::of<T>())};
  made.params.push_back(block_param(kReduce<T>));
  made.params.push_back(chosen_param(kReduce<T>, "items", 1, 16));
  made.params.push_back(chosen_param(kReduce<T>, "blocks", 1, kPortableGrid));
  // The params fix the order of a float sum, which must not differ from card to card.
  if (std::is_integral_v<T>)
    made.tunable = for_large_inputs({knob("items", {2, 4, 8}), knob("blocks", {256, 512, 1024})});
  made.edges.push_back({{"n", 1000003}, {"blocks", 7}});  // Many tiles a block.
  made.edges.push_back(
      {{"n", 1000003}, {"block", 128}, {"items", 1}});  // More blocks than threads.
  return made;
}

}  // namespace

Exercise exercise() {
  return {"reduce",
          "A tuned sum, against CUB",
          {variant<u32>("Wrapping integers"), variant<float>("Floats, added in a fixed order")}};
}

}  // namespace lanewise::exercises::reduce
