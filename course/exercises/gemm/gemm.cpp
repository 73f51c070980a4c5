#include "common/lists.hpp"
#include "course/exercises/catalog.hpp"
#include "course/exercises/gemm/operands.hpp"
#include "course/exercises/gemm/passes.hpp"
#include "course/exercises/primitives.hpp"

namespace lanewise::exercises::gemm {
namespace {

std::string split_param(Api api) { return std::string(key(api)) + "_split"; }

Sides sides_in(const Settings& params) {
  const auto side = [&](const char* name) { return static_cast<u64>(whole_number(params, name)); };
  return {side("m"), side("n"), side("k")};
}

Choice choice_of(const PlanBuilder& plan, Api api, const MatrixTypes& types, bool portable) {
  const u64 tile = plan.number("tile");
  const std::string name = portable ? "staged" : plan.text(form_param(api));
  const u64 split = portable ? 1 : plan.number(split_param(api));
  // With no CUDA on a real device the kernel does not run, whatever the card's tuning says of it.
  const Device& device = plan.device();
  const bool is_absent = api == Api::cuda && !device.sm_limits && !device.is_cpu();
  if (name == kFastestForm || (is_absent && !portable))
    return {usual_recipe(api, types, tile, device), split};
  return {recipe_named(name, types, tile), split};
}

// A split that has been set stays as it is.
Knob form_knob(Api api, const MatrixTypes& types) {
  return {api, [=](const Settings& now, const Device& device) {
            const auto tile = static_cast<u64>(whole_number(now, "tile"));
            std::vector<Settings> candidates;
            for (const Choice& choice : contenders(api, types, sides_in(now), tile, device)) {
              Settings candidate{{form_param(api), choice.recipe.name}};
              if (choice.split > 1 && whole_number(now, split_param(api)) == 1)
                candidate.push_back({split_param(api), static_cast<i64>(choice.split)});
              add_once(candidates, candidate);
            }
            return candidates;
          }};
}

void add_choice_of_form(Variant& made, const MatrixTypes& types) {
  std::vector<Value> names{kFastestForm};
  for (const Recipe& recipe : recipes(types, 128)) names.emplace_back(recipe.name);
  for (const Api api : kApis) {
    made.params.push_back(choice_param(form_param(api), {kFastestForm}, names));
    made.tunable.knobs.push_back(form_knob(api, types));
  }
  for (const Api api : kApis)
    made.params.push_back(integer_param(split_param(api), {1}, 1, kMostSplit));
  const auto add_edge = [&](const char* form, i64 m, i64 split) {
    if (std::ranges::count(names, Value(form)) == 0) return;
    Settings& edge = made.edges.emplace_back(Settings{{"m", m}, {"n", 37}, {"k", 150}});
    for (const Api api : kApis)
      edge.insert(edge.end(), {{form_param(api), form}, {split_param(api), split}});
  };
  add_edge("vector", 2, 1);
  add_edge("thin-32x32", 21, 1);
  add_edge("staged", 7, 3);
  // The best form changes with every side, so a tuning holds for its own shape alone.
  for (const auto& [m, n, k] : std::vector<std::array<i64, 3>>{{4096, 4096, 4096},
                                                               {1, 4096, 4096},
                                                               {16, 4096, 4096},
                                                               {128, 4096, 4096},
                                                               {512, 512, 16384}}) {
    made.tunable.sizes.push_back({{"m", m, m, m}, {"n", n, n, n}, {"k", k, k, k}});
  }
}

Facts facts(const Observation& seen) {
  const auto operations =
      static_cast<double>(2 * seen.number("m") * seen.number("n") * seen.number("k"));
  Facts found;
  for (const ObservedSide& side : seen.sides) {
    if (side.median_us)
      found.push_back(fact("tflop_per_s", operations / *side.median_us / 1e6, side.api));
  }
  if (found.size() == kApis.size()) found.push_back(same_bits_fact(seen, "c"));
  return found;
}

// The large tile suits NVIDIA's registers, where there are enough of them to occupy the SMs.
Value fitted_tile(const Settings& earlier, const Device& device) {
  if (device.is_cpu()) return 32;
  const i64 tiles = whole_number(earlier, "m") * whole_number(earlier, "n") / (i64{128} * 256);
  return is_nvidia(device) && 2 * tiles >= device.sm_count.value_or(0) ? 128 : 64;
}

Variant variant(const MatrixTypes& types, bool portable) {
  const auto plan = [&](Values values) {
    return [=](PlanBuilder& builder) {
      add_passes(builder, types,
                 {choice_of(builder, Api::cuda, types, portable),
                  choice_of(builder, Api::vulkan, types, portable)},
                 [&] { add_operands(builder, types, values); });
    };
  };
  Variant made{.name = types.in + (portable ? "-portable" : ""),
               .summary = fmt::format("{} with {} sums, {}", types.in, types.sum,
                                      portable            ? "on VK_KHR_cooperative_matrix alone"
                                      : types.in == "f32" ? "without the matrix units"
                                                          : "in each API's fastest form"),
               .plan = plan(Values::exact),
               .facts = facts};
  if (types.in_type().is_float()) made.timed_plan = plan(Values::dense);
  for (const char* side : {"m", "n", "k"}) {
    made.params.push_back(device_param(side, {.gpu = 4096, .cpu = 128}, 0, kLongestSide));
    made.params.back().is_size = true;
  }
  made.params.push_back(choice_param("tile", {128}, {32, 64, 128}));
  made.params.back().fit = fitted_tile;
  for (const auto& [m, n, k] : std::vector<std::array<i64, 3>>{{0, 5, 3},
                                                               {5, 0, 3},
                                                               {5, 3, 0},
                                                               {1, 1, 1},
                                                               {31, 33, 17},
                                                               {129, 257, 67},
                                                               {3, 7, 1031}}) {
    made.edges.push_back({{"m", m}, {"n", n}, {"k", k}});
  }
  if (!portable) add_choice_of_form(made, types);
  return made;
}

}  // namespace

Exercise exercise() {
  Exercise made{"gemm",
                "A tuned matrix product on the tensor cores, against cuBLAS",
                {variant({"f32", "f32"}, false)}};
  for (const bool portable : {false, true}) {
    for (const MatrixTypes& types : {MatrixTypes{"f16", "f32"}, {"bf16", "f32"}, {"i8", "i32"}})
      made.variants.push_back(variant(types, portable));
  }
  return made;
}

}  // namespace lanewise::exercises::gemm
