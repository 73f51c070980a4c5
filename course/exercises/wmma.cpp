#include <fmt/format.h>

#include <cmath>

#include "course/exercises/catalog.hpp"
#include "course/exercises/matrices.hpp"

namespace lanewise::exercises::wmma {
namespace {

constexpr std::size_t kSide = 16;

void build(PlanBuilder& plan, const MatrixTypes& types) {
  const MatrixShape shape = largest_shape(plan.device(), types, kSide);
  const Shape stacked{plan.number("sets") * kSide, kSide};
  const auto add_input = [&](const char* name, ElementType type) {
    add_matrix(plan, name, type, stacked,
               [&](Draw draw) { return bits_of(type, draw.real(-1, 1)); });
    return numbers_of(plan.buffer(name));
  };
  const std::vector<double> a = add_input("a", types.in_type());
  const std::vector<double> b = add_input("b", types.in_type());
  const std::vector<double> c = add_input("c", types.sum_type());
  add_product(plan, "d", types.sum_type(), stacked, [&](Draw draw) {
    const std::size_t row = draw.index / kSide;
    double sum = c[draw.index];
    for (std::size_t i = 0; i < kSide; ++i)
      sum += a[row * kSide + i] * b[(row / kSide * kSide + i) * kSide + draw.index % kSide];
    return bits_of(types.sum_type(), sum);
  });
  // Each term is under 1, and each addition may lose a unit in the last place of all of them.
  const double unit = std::ldexp(1.0, -types.sum_type().format().fraction_bits);
  plan.buffer("d").rule = {WithinTolerance{.absolute = (kSide + 1) * (kSide + 1) * unit},
                           "neither API says in what order a matrix unit adds, or how it rounds"};

  Pass& pass = plan.launch({"wmma", "multiply_add"}, {plan.number("sets")}, {plan.width()},
                           {"a", "b", "c", "d"});
  pass.cuda->block = {32};
  pass.cuda->code.defines = {{"IN", types.in == "f16" ? "half" : "nv_bfloat16"},
                             {"SUM", types.sum == "f16" ? "half" : "float"}};
  pass.vulkan->code.defines.merge(matrix_defines(Api::vulkan, shape));
}

Facts facts(const Observation& seen) {
  Facts found;
  if (seen.device.is_simulated()) return found;  // These are about how hardware rounds.
  if (seen.sides.size() == kApis.size()) found.push_back(same_bits_fact(seen, "d"));
  for (const ObservedSide& side : seen.sides) {
    const Buffer& d = side.buffers[index_of(side.buffers, "d")];
    const auto bytes = std::as_bytes(side.output<u8>("d"));
    double nearest = 0;
    for (std::size_t i = 0; i < d.count; ++i)
      nearest +=
          Element::at(d.type, bytes, i).bits == Element::at(d.type, *d.expected, i).bits ? 1 : 0;
    found.push_back(
        fact("correctly_rounded_percent", 100 * nearest / static_cast<double>(d.count), side.api));
  }
  return found;
}

Variant variant(std::string name, const MatrixTypes& types) {
  Param sets = device_param("sets", {.gpu = 1024, .cpu = 16}, 1, kPortableGrid);
  sets.is_size = true;
  return {.name = std::move(name),
          .summary = fmt::format("Random {}, with {} sums", types.in, types.sum),
          .params = {sets},
          .plan = [=](PlanBuilder& plan) { build(plan, types); },
          .facts = facts};
}

}  // namespace

Exercise exercise() {
  return {"wmma",
          "A warp's matrix product: WMMA, and its port to cooperative matrices",
          {variant("f16", {"f16", "f32"}), variant("f16-sums", {"f16", "f16"}),
           variant("bf16", {"bf16", "f32"})}};
}

}  // namespace lanewise::exercises::wmma
