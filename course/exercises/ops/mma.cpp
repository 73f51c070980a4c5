// A warp's matrix product, as a chain through its sums.

#include "course/exercises/matrices.hpp"
#include "course/exercises/ops/cost.hpp"
#include "course/exercises/ops/operation.hpp"

namespace lanewise::ops {
namespace mma {
namespace {

constexpr u32 kSteps = 16;
constexpr u32 kWarpsPerBlock = 4;
constexpr u32 kWarpsPerSm = 64;
constexpr i64 kMostRounds = 512;  // Twice as many still leave every sum exact in f16.

std::string name_of(const MatrixShape& shape) { return to_string(Dim3{shape.m, shape.n, shape.k}); }

Param shape_param(const MatrixTypes& types) {
  Param param{"shape"};
  for (const u64 m : {8, 16}) {
    for (const u64 n : {8, 16}) {
      for (const u64 k : {8, 16, 32}) param.choices.emplace_back(name_of({m, n, k}));
    }
  }
  param.defaults = [types, choices = param.choices](const Device& device) {
    std::vector<Value> names;
    for (const MatrixShape& shape : shapes_for(device, types)) {
      if (std::ranges::count(choices, Value(name_of(shape))) > 0)
        names.emplace_back(name_of(shape));
    }
    return names.empty() ? std::vector<Value>{"16x16x16"} : names;
  };
  return param;
}

u32 warps_in(const Device& device, bool latency) {
  if (latency) return 1;
  return device.is_cpu() ? kWarpsPerBlock : kWarpsPerSm * device.sm_count.value_or(64);
}

// Returns one warp's sums.
std::vector<double> add_operands(PlanBuilder& plan, const MatrixShape& shape, u32 rounds,
                                 u32 steps) {
  const ElementType type = MatrixTypes{shape.a}.in_type();
  const std::size_t size = shape.n * shape.k;
  add_matrix(plan, "a", type, {shape.m, shape.k},
             [&](Draw draw) { return bits_of(type, static_cast<double>(draw.integer(-1, 1))); });
  add_matrix(plan, "b", type, {3 * shape.n, shape.k}, [&](Draw draw) {
    const std::size_t at = draw.index % size;
    const i64 up = RandomStream(0, "up")[at].integer(-3, 3);
    const i64 drift = at % shape.k == at / shape.k % shape.k ? 1 : 0;
    return bits_of(type, static_cast<double>(std::array{up, -up, drift}.at(draw.index / size)));
  });

  const std::vector<double> a = numbers_of(plan.buffer("a"));
  const std::vector<double> b = numbers_of(plan.buffer("b"));
  std::vector<double> sums(shape.m * shape.n);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    for (std::size_t d = 0; d < shape.k; ++d) {
      const std::size_t at = i % shape.n * shape.k + d;
      sums[i] += rounds * a[i / shape.n * shape.k + d] *
                 (0.5 * steps * (b[at] + b[size + at]) + b[2 * size + at]);
    }
  }
  return sums;
}

void build(PlanBuilder& plan, const MatrixTypes& types, u32 times, u32 steps) {
  const std::vector<MatrixShape> offered = shapes_for(plan.device(), types);
  const auto found = std::ranges::find(offered, plan.text("shape"), name_of);
  if (found == offered.end()) fail_without_matrices(types, plan.text("shape"));
  const MatrixShape& shape = *found;
  const u32 rounds = times * plan.number("rounds");
  const u32 warps = warps_in(plan.device(), plan.text("mode") == "latency");
  const u32 per_block = std::min(warps, kWarpsPerBlock);

  std::vector<u64> sums;
  for (const double sum : add_operands(plan, shape, rounds, steps))
    sums.push_back(bits_of(types.sum_type(), sum));
  add_product(plan, "y", types.sum_type(), {warps * shape.m, shape.n},
              [&](Draw draw) { return sums[draw.index % sums.size()]; });
  Pass& pass =
      plan.launch({"mma", "chain", {{"STEPS", std::to_string(steps)}}}, {warps / per_block},
                  {u64{per_block} * plan.width()}, {"a", "b", "y", rounds});
  for (const Api api : kApis) pass[api]->code.defines.merge(matrix_defines(api, shape));
  if (std::ranges::count(mma_sync_shapes(), shape) == 0) pass.cuda.reset();
}

Facts facts(const Observation& seen) {
  const bool latency = *find(seen.params, "mode") == Value("latency");
  const double warps =
      latency ? 1 : 1.0 * warps_in(seen.device, false) / seen.device.sm_count.value_or(1);
  return cost_facts(seen, warps * kSteps * static_cast<double>(seen.number("rounds")));
}

Variant variant(std::string name, const MatrixTypes& types) {
  const auto plan = [&](u32 times, u32 steps) {
    return [=](PlanBuilder& builder) { build(builder, types, times, steps); };
  };
  const std::vector<Value> modes{"latency", "throughput"};
  return {.name = std::move(name),
          .summary = fmt::format("coopMatMulAdd of {}, with {} sums", types.in, types.sum),
          .params = {shape_param(types), choice_param("mode", modes, modes),
                     device_param("rounds", {.gpu = 64, .cpu = 4}, 1, kMostRounds)},
          .plan = plan(1, kSteps),
          .facts = facts,
          .controls = {plan(2, kSteps), plan(1, 0), plan(2, 0)},
          .about = {{"cuda", "mma.sync"},
                    {"glsl", "coopMatMulAdd(a, b, c)"},
                    {"extension", "GL_KHR_cooperative_matrix"},
                    {"meaning",
                     "PTX fixes the shapes, and which lane holds which element. In GLSL the "
                     "device lists its shapes, and the rest is the driver's choice."}},
          .compiles_ahead = true};
}

}  // namespace
}  // namespace mma

Exercise matrix_product() {
  using mma::variant;
  return {.name = "op-mma",
          .summary = "mma.sync",
          .variants = {variant("f16", {"f16", "f32"}), variant("f16-sums", {"f16", "f16"}),
                       variant("bf16", {"bf16", "f32"}), variant("i8", {"i8", "i32"}),
                       variant("u8", {"u8", "u32"})},
          .runs_by_default = false,
          .family = Family::operation,
          .unit_cost = read_cost};
}

}  // namespace lanewise::ops
