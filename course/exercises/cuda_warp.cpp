// Holds every function of cuda_warp.glsl to the real intrinsic, and both to the CPU.

#include <array>
#include <bit>

#include "course/exercises/catalog.hpp"
#include "course/exercises/shuffle_rules.hpp"
#include "course/exercises/typed.hpp"

namespace lanewise::exercises::cuda_warp {
namespace {

constexpr u32 kOffsets = 256;  // from -64
constexpr u32 kWidths = 9;     // 1 to 128, and none
constexpr std::size_t kWarps = 256;

u64 bits_of_type(ElementType type) { return type.size == 8 ? ~u64{0} : 0xffffffff; }

// Floats have all their digits, so the order of a sum shows.
u64 random_value(ElementType type, Draw draw) {
  if (!type.is_float()) return draw.bits & bits_of_type(type);
  const double value = static_cast<double>(static_cast<i64>(draw.bits)) * 0x1p-60;
  return type.size == 8 ? std::bit_cast<u64>(value) : std::bit_cast<u32>(static_cast<float>(value));
}

void launch(PlanBuilder& plan, const std::string& kernel, Dim3 grid, std::size_t results,
            Defines defines = {}) {
  defines.merge(type_defines(type_named(plan.text("type"))));
  defines["RESULTS"] = std::to_string(results);
  plan.buffer("y").width_dependent = true;
  plan.launch({"cuda_warp", kernel, defines}, grid, {plan.width()}, {"x", "y"});
}

void build_shuffles(PlanBuilder& plan) {
  const ElementType type = type_named(plan.text("type"));
  const u32 lanes = plan.width();
  const auto x = plan.input<u64>("x", lanes, [&](Draw draw) { return random_value(type, draw); });
  auto out = plan.output<u64>("y", std::size_t{kWidths} * kOffsets * lanes * 4).begin();
  for (u32 block = 0; block < kWidths * kOffsets; ++block) {
    const u32 offset = block % kOffsets - 64;
    const u32 width = 1U << (block / kOffsets);
    for (u32 lane = 0; lane < lanes; ++lane) {
      *out++ = x[shuffle_source(Shuffle::index, lane, offset + 3 * lane, width, lanes)];
      for (const Shuffle kind : {Shuffle::up, Shuffle::down, Shuffle::butterfly})
        *out++ = x[shuffle_source(kind, lane, offset, width, lanes)];
    }
  }
  launch(plan, "shuffles", {kOffsets, kWidths}, 4);
}

// Writes one lane's results, in the order of the kernel `votes`.
std::vector<u64> votes_of(ElementType type, std::span<const u64> warp, u32 lane) {
  std::vector<u64> out;
  const auto put_mask = [&](const auto& has) {
    std::array<u64, 2> mask{};
    for (u32 other = 0; other < warp.size(); ++other)
      mask.at(other / 64) |= u64{has(other)} << (other % 64);
    for (const u64 half : mask) out.push_back(half);
  };
  const auto put = [&](u64 low, u64 high) { out.push_back(low | high << 32); };
  const auto is_odd = [](u64 value) { return value % 2 == 1; };
  const auto yes = static_cast<std::size_t>(std::ranges::count_if(warp, is_odd));
  const bool all_equal = static_cast<std::size_t>(std::ranges::count(warp, warp[0])) == warp.size();

  put_mask([](u32) { return true; });
  put_mask([&](u32 other) { return is_odd(warp[other]); });
  put_mask([&](u32 other) { return warp[other] == warp[lane]; });
  put_mask([&](u32) { return all_equal; });
  put_mask([&](u32 other) { return other == lane; });
  put_mask([&](u32 other) { return other < lane; });
  put_mask([&](u32 other) { return other <= lane; });
  put_mask([&](u32 other) { return other > lane; });
  put_mask([&](u32 other) { return other >= lane; });
  put(u64{yes == warp.size()}, u64{yes > 0});
  put(u64{yes == 0 || yes == warp.size()}, u64{all_equal});
  put(yes, yes == 0 ? 0 : std::ranges::find_if(warp, is_odd) - warp.begin() + 1);
  put(warp.size() - yes,
      yes == warp.size() ? 0 : std::ranges::find_if_not(warp, is_odd) - warp.begin() + 1);
  put(lane, 0);
  for (const Combine kind : {Combine::min, Combine::max})
    out.push_back(butterfly(kind, type, warp));
  return out;
}

// Each warp draws from one, two or more neighbours in a list that has, as floats, both zeros and
// two NaNs.
void build_votes(PlanBuilder& plan, const Defines& defines) {
  const ElementType type = type_named(plan.text("type"));
  const u64 ones = bits_of_type(type);
  const std::array<u64, 8> values{0, ones ^ (ones >> 1), ones,           ones >> 1, 1,
                                  2, ones - 2,           1 + (ones >> 2)};
  const u32 width = plan.width();
  const auto x = plan.input<u64>("x", kWarps * width, [&](Draw draw) {
    const std::size_t warp = draw.index / width;
    return values.at((warp + draw.word() % (1 + warp / 8 % 8)) % 8);
  });
  const std::size_t results = votes_of(type, x.first(width), 0).size();
  auto out = plan.output<u64>("y", x.size() * results).begin();
  for (u32 i = 0; i < x.size(); ++i)
    out = std::ranges::copy(votes_of(type, x.subspan(i - i % width, width), i % width), out).out;
  launch(plan, "votes", {kWarps}, results, defines);
}

void build_sums(PlanBuilder& plan) {
  const ElementType type = type_named(plan.text("type"));
  const u32 width = plan.width();
  std::vector kinds{Combine::add,     Combine::min,    Combine::max,
                    Combine::bit_and, Combine::bit_or, Combine::bit_xor};
  if (type.is_float()) kinds.resize(3);
  // In every other warp the lanes share most bits, or AND and OR would always be all zeros and all
  // ones.
  const auto x = plan.input<u64>("x", kWarps * width, [&](Draw draw) {
    const u64 warp = draw.index / width;
    if (warp % 2 == 1)
      draw.bits = RandomStream(0, "shared")[warp].bits ^ (draw.bits & 0x0300003003000030);
    return random_value(type, draw);
  });
  auto out = plan.output<u64>("y", x.size() * (2 + kinds.size())).begin();
  for (std::size_t at = 0; at < x.size(); at += width) {
    const auto warp = x.subspan(at, width);
    std::vector<u64> sums(warp.begin(), warp.end());
    inclusive_scan(type, sums);
    for (u32 lane = 0; lane < width; ++lane) {
      *out++ = sums[lane];
      *out++ = lane == 0 ? 0 : sums[lane - 1];
      for (const Combine kind : kinds) *out++ = butterfly(kind, type, warp);
    }
  }
  launch(plan, "sums", {kWarps}, 2 + kinds.size());
}

Variant variant(std::string name, std::string summary, std::function<void(PlanBuilder&)> build) {
  const std::vector<Value> types{"u32", "i32", "f32", "u64", "i64", "f64"};
  return {.name = std::move(name),
          .summary = std::move(summary),
          .params = {choice_param("type", types, types)},
          .plan = std::move(build)};
}

}  // namespace

Exercise exercise() {
  return {"cuda-warp",
          "cuda_warp.glsl against the real intrinsics",
          {variant("shuffles", "Every offset from -64 to 191, at every width", build_shuffles),
           variant("votes", "Votes, matches and lane masks",
                   [](PlanBuilder& plan) { build_votes(plan, {}); }),
           variant("votes-nv", "The same, with CUDA_WARP_NV_PARTITION",
                   [](PlanBuilder& plan) {
                     build_votes(plan, {{"CUDA_WARP_NV_PARTITION", "1"}});
                   }),
           variant("votes-arb", "The same, with CUDA_WARP_ARB_VOTES",
                   [](PlanBuilder& plan) {
                     build_votes(plan, {{"CUDA_WARP_ARB_VOTES", "1"}});
                   }),
           variant("sums", "Reductions and scans, on floats whose order shows", build_sums)},
          false};
}

}  // namespace lanewise::exercises::cuda_warp
