// Runs an operation as a dependent chain. docs/timing.md has the method.

#include <array>
#include <cstring>

#include "course/exercises/churn.hpp"
#include "course/exercises/ops/cost.hpp"
#include "course/exercises/ops/operands.hpp"
#include "course/exercises/ops/operation.hpp"

namespace lanewise::ops {
namespace {

constexpr u32 kBlock = 256;

// Counters that shared a sector would queue behind each other, and in latency so would those that
// shared a line of the cache.
u32 counter_pitch(const Operation& operation, bool latency) {
  return latency && operation.counter == Counter::global ? 64 : 16;
}

// As in op.cu and op.comp.
struct Constants {
  u32 seed = 0;
  u32 factor = 0;
  OperandMask mask;
  u32 source = 0;
  u32 unused = 0;
};

struct Geometry {
  u32 block = 0;
  u32 blocks = 0;
};

Geometry geometry(const Operation& operation, const Device& device, bool latency) {
  // How long a global atomic takes depends on how far its counter's part of L2 is from the SM. With
  // a warp on every SM, each chain that is timed waits for the farthest.
  const u32 warps = operation.counter == Counter::global ? device.sm_count.value_or(1) : 1;
  if (latency) return {operation.spans_block ? kBlock : device.subgroup_size, warps};
  constexpr u32 kBlocksPerSm = 8;
  return {kBlock, device.is_cpu() ? 4 : kBlocksPerSm * device.sm_count.value_or(64)};
}

// The rounds that a slow operation can afford on a full card would be lost, in one warp, among the
// clock's ticks.
u32 rounds_in(const Operation& operation, bool latency, i64 rounds) {
  constexpr i64 kFewestForLatency = 16;
  return static_cast<u32>(rounds * (latency ? ceil_div(kFewestForLatency, operation.rounds) : 1));
}

std::vector<Constants> add_constants(PlanBuilder& plan, const Operation& operation,
                                     ElementType type, u32 block) {
  constexpr std::size_t kWords = sizeof(Constants) / sizeof(u64);
  const u32 width = plan.width();
  const auto words = plan.input<u64>("constants", block * kWords, [&](Draw draw) {
    const auto thread = static_cast<u32>(draw.index / kWords);
    const bool decides = thread % width == (3 * (thread / width) + 1) % width;
    const OperandMask mask =
        operand_mask(operation.operands, type, thread % width, decides, draw.bits);
    // An even factor keeps the step from cancelling a lane's state against its own operand.
    const u64 seed_and_factor = (draw.bits & ~(u64{1} << 32)) | u64{2} << 32;
    return std::array{seed_and_factor, mask.keep, mask.flip,
                      draw.bits % width}[draw.index % kWords];
  });
  std::vector<Constants> constants(block);
  std::memcpy(static_cast<void*>(constants.data()), words.data(), words.size_bytes());
  return constants;
}

// One block of the chain, on the CPU.
class Simulation {
 public:
  Simulation(const Reference& reference, ElementType type, std::vector<Constants> constants,
             std::size_t group)
      : reference_(reference),
        type_(type),
        group_(group),
        constants_(std::move(constants)),
        operands_(constants_.size()),
        results_(constants_.size()),
        counters_(constants_.size() / group) {
    for (const Constants& own : constants_) {
      states_.push_back(own.seed);
      sources_.push_back(own.source);
    }
  }

  std::span<const u64> apply() {
    for (std::size_t t = 0; t < states_.size(); ++t) {
      operands_[t] = ((u64{states_[t]} << 32 | states_[t]) & constants_[t].mask.keep) ^
                     constants_[t].mask.flip;
    }
    for (std::size_t at = 0; at < states_.size(); at += group_) {
      reference_({type_, {&operands_[at], group_}, {&sources_[at], group_}, counters_[at / group_]},
                 {&results_[at], group_});
    }
    return results_;
  }

  std::span<const u32> run(u32 rounds, u32 steps) {
    for (u32 round = 0; round < rounds; ++round) {
      for (u32 step = 0; step < steps; ++step) {
        apply();
        for (std::size_t t = 0; t < states_.size(); ++t) {
          states_[t] += constants_[t].factor * static_cast<u32>(results_[t] + (results_[t] >> 32));
        }
      }
      for (u32& state : states_) state = churn(state, 1);
    }
    return states_;
  }

 private:
  const Reference& reference_;
  ElementType type_;
  std::size_t group_;
  std::vector<Constants> constants_;
  std::vector<u64> operands_;
  std::vector<u64> results_;
  std::vector<u64> counters_;
  std::vector<u32> states_;
  std::vector<u32> sources_;
};

void build(PlanBuilder& plan, const Operation& operation, const Form& form, u32 rounds, u32 steps) {
  const ElementType type = type_named(plan.text("type"));
  const bool latency = plan.text("mode") == "latency";
  const auto [block, blocks] = geometry(operation, plan.device(), latency);
  const std::size_t threads = std::size_t{block} * blocks;
  plan.require_loop_iterations((u64{rounds} * (steps + 1) + 1) * 12);  // A form may loop too.

  Simulation simulation(operation.reference, type, add_constants(plan, operation, type, block),
                        operation.spans_block ? block : plan.width());
  std::ranges::copy(simulation.apply(), plan.output<u64>("first", block).begin());
  const auto states = simulation.run(rounds, steps);
  fill_periodically(plan.output<u32>("y", threads), block, [&](u32 t) { return states[t]; });
  plan.buffer("first").width_dependent = plan.buffer("y").width_dependent = true;
  plan.scratch<u64>("counters", operation.counter == Counter::global
                                    ? threads / plan.width() * counter_pitch(operation, latency)
                                    : 1);

  Defines defines = type_defines(type);
  defines.insert({{"BLOCK", std::to_string(kBlock)},
                  {"STEPS", std::to_string(steps)},
                  {"COMBINE", operation.combine},
                  {"SHARED_COUNTER", operation.counter == Counter::shared ? "1" : "0"},
                  {"GLOBAL_COUNTER", operation.counter == Counter::global ? "1" : "0"},
                  {"COUNTER_PITCH", std::to_string(counter_pitch(operation, latency))}});
  Pass& pass = plan.launch({"op", "chain", defines}, {blocks}, {block},
                           {"constants", "y", "first", "counters", rounds});
  pass.cuda->code.defines["OP"] = operation.cuda;
  pass.vulkan->code.defines["OP"] = form.glsl;
  pass.vulkan->code.defines["UNIFORM_FLOW"] = form.uniform_flow ? "1" : "0";
  if (form.arb_votes) pass.vulkan->code.defines["CUDA_WARP_ARB_VOTES"] = "1";
}

// The loop without the operation. In a chain, the two instructions that link the steps add their
// time to it, so they stay. On a full card they run beside it, and taking out their time would
// understate it, so they go.
void build_loop(PlanBuilder& plan, bool spans_block, u32 rounds) {
  const Operation nothing{
      .cuda = "v",
      .reference = [](const Warp& warp,
                      auto results) { std::ranges::copy(warp.operands, results.begin()); },
      .spans_block = spans_block};
  build(plan, nothing, {.glsl = "v"}, rounds,
        plan.text("mode") == "latency" ? plan.number("steps") : 0);
}

Facts facts(const Operation& operation, const Observation& seen) {
  const bool latency = *find(seen.params, "mode") == Value("latency");
  const auto [block, blocks] = geometry(operation, seen.device, latency);
  const double warps =
      latency ? 1
              : 1.0 * block * blocks / seen.device.subgroup_size / seen.device.sm_count.value_or(1);
  const double operations = warps * rounds_in(operation, latency, seen.number("rounds")) *
                            static_cast<double>(seen.number("steps"));
  return cost_facts(seen, operations);
}

Variant variant_of(const std::shared_ptr<const Operation>& operation, const Form& form) {
  const auto rounds = [operation](const PlanBuilder& plan) {
    return rounds_in(*operation, plan.text("mode") == "latency", plan.number("rounds"));
  };
  const auto chain = [=](u32 times) {
    return [=](PlanBuilder& plan) {
      build(plan, *operation, form, times * rounds(plan), plan.number("steps"));
    };
  };
  const auto loop = [=](u32 times) {
    return
        [=](PlanBuilder& plan) { build_loop(plan, operation->spans_block, times * rounds(plan)); };
  };
  const std::vector<Value>& types = form.types.empty() ? operation->types : form.types;
  const std::vector<Value> modes{"latency", "throughput"};
  return {
      .name = form.name,
      .summary = form.glsl +
                 (form.uniform_flow ? ", under [[subgroup_uniform_control_flow]]" : "") +
                 (form.arb_votes ? ", with CUDA_WARP_ARB_VOTES" : ""),
      .params =
          {choice_param("type", types, types), choice_param("mode", modes, modes),
           device_param("rounds", {.gpu = operation->rounds, .cpu = 32}, 1, 1024),
           // Unrolled in each round, which takes a CPU driver far longer to compile than to run.
           device_param("steps", {.gpu = 16, .cpu = 1}, 1, 32)},
      .plan = chain(1),
      .facts = [operation](const Observation& seen) { return facts(*operation, seen); },
      .controls = {chain(2), loop(1), loop(2)},
      .about = {{"cuda", operation->intrinsic},
                {"glsl", form.glsl},
                {"extension", form.extension},
                {"meaning", operation->meaning}},
      .compiles_ahead = true};
}

}  // namespace

Exercise exercise_of(const Operation& operation) {
  const auto shared = std::make_shared<const Operation>(operation);
  Exercise exercise{.name = "op-" + operation.name,
                    .summary = operation.intrinsic,
                    .runs_by_default = false,
                    .family = Family::operation,
                    .unit_cost = read_cost};
  for (const Form& form : operation.forms) exercise.variants.push_back(variant_of(shared, form));
  return exercise;
}

}  // namespace lanewise::ops
