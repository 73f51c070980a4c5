// Ports that take GLSL's arithmetic for C++'s.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "course/exercises/pitfalls/pitfall.hpp"

namespace lanewise::pitfalls {
namespace {

// y[i] = function(x[i])
template <class In, class Generator, class Function>
auto mapped(const char* kernel, Generator generate, Function function) {
  return [=](PlanBuilder& plan, const Port& port) {
    using Out = decltype(function(In{}));
    const auto x = plan.input<In>("x", kCount, generate);
    std::ranges::transform(x, plan.output<Out>("y", kCount).begin(), function);
    port.launch(plan, kernel, {kBlocks}, {kBlock}, {"x", "y"});
  };
}

// y[i] = function(a[i], b[i]), where a is the larger.
auto combined(const char* kernel, float (*function)(float, float)) {
  return [=](PlanBuilder& plan, const Port& port) {
    const auto a = plan.input<float>("a", kCount, random_reals(10, 100));
    const auto b = plan.input<float>("b", kCount, random_reals(1, 10));
    std::ranges::transform(a, b, plan.output<float>("y", kCount).begin(), function);
    port.launch(plan, kernel, {kBlocks}, {kBlock}, {"a", "b", "y"});
  };
}

void sum_order(PlanBuilder& plan, const Port& port) {
  const auto x = plan.input<float>("x", kCount, random_reals(1, 100));
  const auto sums = plan.output<float>("sums", kCount / kWarp);
  for (std::size_t block = 0; block < sums.size(); ++block) {
    std::array<float, kWarp> lanes{};
    std::ranges::copy(x.subspan(block * kWarp, kWarp), lanes.begin());
    for (std::size_t offset = kWarp / 2; offset > 0; offset /= 2) {
      for (std::size_t lane = 0; lane < offset; ++lane) lanes[lane] += lanes[lane + offset];
    }
    sums[block] = lanes[0];
  }
  port.launch(plan, "float_sum", {sums.size()}, {kWarp}, {"x", "sums"});
}

void negative_base(PlanBuilder& plan, const Port& port) {
  const auto x =
      plan.input<float>("x", kCount, [](Draw draw) { return 2 * draw.integer(-10, 9) + 1; });
  std::ranges::transform(x, plan.output<float>("y", kCount).begin(),
                         [](float base) { return base * base * base; });
  port.launch(plan, "raise_to", {kBlocks}, {kBlock}, {"x", "y", 3U});
}

// From the least denormal up to 2^-123.
float tiny(Draw draw) { return std::bit_cast<float>(static_cast<u32>(draw.integer(1, 4 << 23))); }

// The first is the float just under a half.
float quarters(Draw draw) {
  return draw.index == 0 ? std::nextafter(0.5F, 0.0F)
                         : static_cast<float>(draw.integer(-400, 400)) / 4;
}

}  // namespace

std::vector<Pitfall> of_numbers() {
  return {
      {"sum-order", "The order of a float sum", sum_order},
      {"fusing", "A multiply that is fused with an add",
       combined("square_gap", [](float a, float b) { return a * a - b * b; })},
      {"compensation", "A compensated sum that is optimised away",
       combined("rounding_error", [](float a, float b) { return b - ((a + b) - a); })},
      {"division", "Division that is not correctly rounded",
       combined("divide", [](float a, float b) { return a / b; })},
      {"sqrt", "A square root that is not correctly rounded",
       mapped<float>("square_root", random_reals(0x1p-10F, 20),
                     [](float x) { return std::sqrt(x); })},
      {"denormals", "Denormals that are flushed to zero",
       mapped<float>("halve", tiny, [](float x) { return x * 0.5F; })},
      {"modulo", "% of a negative number",
       mapped<i32>("remainder_of", random_integers(-1000, 1000), [](i32 x) { return x % 4; })},
      {"round", "round() of a half",
       mapped<float>("nearest", quarters,
                     [](float x) { return static_cast<i32>(std::lround(x)); })},
      {"pow", "pow() of a negative base", negative_base},
  };
}

}  // namespace lanewise::pitfalls
