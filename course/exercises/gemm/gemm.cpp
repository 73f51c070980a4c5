#include "course/exercises/catalog.hpp"
#include "course/exercises/gemm/forms.hpp"
#include "course/exercises/gemm/operands.hpp"
#include "course/exercises/primitives.hpp"

namespace lanewise::exercises::gemm {
namespace {

// Returns the buffer that holds `name` as `lines` lines of `length`, which is a padded copy unless
// it has that shape already.
std::string padded(PlanBuilder& plan, const std::string& name, u64 lines, u64 length,
                   bool transposed) {
  const Shape shape = plan.buffer(name).shape;
  if (!transposed && shape == Shape{lines, length}) return name;
  const std::size_t size = plan.buffer(name).type.size;
  const auto chunks = static_cast<u32>(length * size / 16);
  const auto rows = static_cast<u32>(shape[0]);
  const auto columns = static_cast<u32>(shape[1]);
  std::string copy = "padded_" + name;
  plan.scratch<u32>(copy, lines * chunks * 4);

  // To transpose, a warp reads along the source's rows, and its pairs of lanes write whole sectors.
  const Dim3 block = transposed ? Dim3{2, 64} : Dim3{32, 4};
  std::vector<Argument> args{name, copy, chunks, static_cast<u32>(lines)};
  for (const u32 number : transposed ? std::array{rows, columns, columns, 1U}
                                     : std::array{columns, rows, 1U, columns}) {
    args.emplace_back(number);
  }
  Pass& pass = plan.launch({"gemm_pad", "pad", {{"IN_BYTES", std::to_string(size)}}},
                           {blocks_for(chunks, block.x), blocks_for(lines, block.y)}, block, args);
  pass.cuda->code.defines["BITS"] =
      std::array{"unsigned char", "unsigned short", "unsigned"}.at(size / 2);
  pass.vulkan->code.defines["BITS"] = std::array{"uint8_t", "uint16_t", "uint"}.at(size / 2);
  return copy;
}

// The pass that packs a and b for one side, if its form needs one.
std::optional<Launch> packing(Api api, const Form& form, const Sides& whole, const std::string& a,
                              const std::string& b) {
  constexpr u64 kWarps = 8;
  if (form.strip.k == 0) return {};
  const auto strips_a = static_cast<u32>(whole.m / form.strip.m);
  return builtin_pass(
      {"gemm_pack", "pack", form.defines},
      {blocks_for(whole.k / form.strip.k, kWarps), strips_a + whole.n / form.strip.n},
      {kWarps * 32},
      {a, b, "packed_a", "packed_b", static_cast<u32>(whole.n), static_cast<u32>(whole.k),
       strips_a})[api];
}

Launch product(Api api, const Form& form, const Sides& whole, std::array<std::string, 3> buffers) {
  if (form.strip.k != 0) buffers = {"packed_a", "packed_b", buffers[2]};
  Launch launch = builtin_pass({form.file, "gemm", form.defines},
                               {whole.n / form.unit.n, whole.m / form.unit.m}, {form.threads},
                               {buffers[0], buffers[1], buffers[2], static_cast<u32>(whole.n),
                                static_cast<u32>(whole.k)})[api]
                      .value();
  if (form.strip.k != 0) {
    for (Argument& operand : std::span(launch.args).first(2))
      std::get<Pointer>(operand.value).by_address = true;
  }
  launch.shared_bytes = form.shared_bytes;
  launch.code.vulkan_minor = form.vulkan_minor;
  return launch;
}

void build(PlanBuilder& plan, const MatrixTypes& types, bool has_choice, Values values) {
  const u32 m = plan.number("m");
  const u32 n = plan.number("n");
  PerApi<Form> forms;
  Sides whole{m, n, plan.number("k")};
  for (const Api api : kApis) {
    std::string name = has_choice ? plan.text(form_param(api)) : "staged";
    if (name == kFastestForm) name = usual_form(api, types, plan.device());
    forms[api] = make_form(name, api, types, plan.number("tile"), plan.device());
    const Sides& unit = forms[api].unit;  // Powers of two, so the larger serves both.
    whole = {blocks_for(whole.m, unit.m) * unit.m, blocks_for(whole.n, unit.n) * unit.n,
             blocks_for(whole.k, unit.k) * unit.k};
  }
  plan.require_loop_iterations(whole.k * 32);
  add_operands(plan, types, values);

  const std::string a = padded(plan, "a", whole.m, whole.k, false);
  const std::string b = takes_b_by_columns(types) ? padded(plan, "b", whole.n, whole.k, true)
                                                  : padded(plan, "b", whole.k, whole.n, false);
  const Pass pack{packing(Api::cuda, forms.cuda, whole, a, b),
                  packing(Api::vulkan, forms.vulkan, whole, a, b)};
  if (pack.cuda || pack.vulkan) {
    constexpr u64 kReadAhead = 4096;  // elements past the end
    plan.scratch<std::uint16_t>("packed_a", whole.m * whole.k + kReadAhead);
    plan.scratch<std::uint16_t>("packed_b", whole.k * whole.n + kReadAhead);
    plan.launch(pack);
  }
  const bool is_whole = m == whole.m && n == whole.n;
  const std::string c = is_whole ? "c" : "padded_c";
  if (!is_whole) plan.scratch<u32>(c, whole.m * whole.n);
  plan.launch({product(Api::cuda, forms.cuda, whole, {a, b, c}),
               product(Api::vulkan, forms.vulkan, whole, {a, b, c})});
  if (is_whole) return;
  plan.launch({"gemm_crop", "crop"}, {blocks_for(n, 64), blocks_for(m, 4)}, {64, 4},
              {c, "c", n, m, static_cast<u32>(whole.n)});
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
  const auto names = portable ? std::vector<std::string>{} : form_names(types);
  const auto plan = [&](Values values) {
    return [=](PlanBuilder& builder) { build(builder, types, !names.empty(), values); };
  };
  Variant made{.name = types.in + (portable ? "-portable" : ""),
               .summary = fmt::format("{} with {} sums, {}", types.in, types.sum,
                                      portable        ? "on VK_KHR_cooperative_matrix alone"
                                      : names.empty() ? "without the matrix units"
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
  made.forms = names;
  std::vector<Value> choices{kFastestForm};
  choices.insert(choices.end(), names.begin(), names.end());
  for (const Api api : names.empty() ? std::span<const Api>() : kApis)
    made.params.push_back(choice_param(form_param(api), {kFastestForm}, choices));
  for (const auto& [m, n, k] : std::vector<std::array<i64, 3>>{{0, 5, 3},
                                                               {5, 0, 3},
                                                               {5, 3, 0},
                                                               {1, 1, 1},
                                                               {31, 33, 17},
                                                               {129, 257, 67},
                                                               {3, 7, 1031}}) {
    made.edges.push_back({{"m", m}, {"n", n}, {"k", k}});
  }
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
