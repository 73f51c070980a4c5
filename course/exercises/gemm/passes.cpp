#include "course/exercises/gemm/passes.hpp"

#include "course/exercises/gemm/forms.hpp"

namespace lanewise::exercises::gemm {
namespace {

// The words of each scratch buffer. The sides share them, so each is as large as either needs.
using Scratch = std::map<std::string, u64>;

// One side's way from "a" and "b" to "c".
class Route {
 public:
  Route(Api api, const Choice& choice, const MatrixTypes& types, const Sides& size,
        const Device& device)
      : api_(api),
        choice_(choice),
        types_(types),
        form_(make_form(choice.recipe, api, types, device)),
        size_(size),
        sms_(device.sm_count.value_or(1)) {
    const auto whole = [](u64 side, u64 unit) { return blocks_for(side, unit) * unit; };
    whole_ = {whole(size.m, form_.unit.m), whole(size.n, form_.unit.n),
              whole(size.k, form_.unit.k * (is_bulk() ? 1 : choice.split))};
    form_.defines["IS_SPLIT"] = choice.split > 1 ? "1" : "0";
  }

  [[nodiscard]] u64 depth() const { return whole_.k; }

  // In order, with nothing for a step that this side does without.
  std::vector<std::optional<Launch>> launches(Scratch& scratch) {
    scratch_ = &scratch;
    const bool turns = takes_b_by_columns(types_);
    const Shape b = turns ? Shape{whole_.n, whole_.k} : Shape{whole_.k, whole_.n};
    return {pad(a_, {size_.m, size_.k}, {whole_.m, whole_.k}, false),
            pad(b_, {size_.k, size_.n}, b, turns), pack(), product(), sum()};
  }

 private:
  [[nodiscard]] bool is_bulk() const { return choice_.recipe.method == Method::bulk; }
  [[nodiscard]] u64 tiles_down() const { return ceil_div(whole_.m, form_.tile.m); }
  [[nodiscard]] u64 part_rows() const { return tiles_down() * form_.tile.m; }
  [[nodiscard]] u64 element_bytes() const { return types_.in_type().size; }

  std::string reserve(const std::string& name, u64 bytes) {
    u64& words = (*scratch_)[name];
    words = std::max(words, bytes / sizeof(u32));
    return name;
  }

  [[nodiscard]] Launch launch(const Kernel& kernel, Dim3 grid, Dim3 block,
                              std::vector<Argument> args,
                              std::initializer_list<u64> numbers) const {
    for (const u64 number : numbers) args.emplace_back(static_cast<u32>(number));
    if (api_ == Api::vulkan) return builtin_pass(kernel, grid, block, args).vulkan.value();
    // Not every kernel has a shader.
    return {embedded_code("cuda/kernels/" + kernel.file + ".cu", kernel.name, kernel.defines), grid,
            block, args};
  }

  // Makes `operand` name a copy of the shape `to`, unless it has that shape already.
  std::optional<Launch> pad(std::string& operand, const Shape& from, const Shape& to, bool turns) {
    if (!turns && from == to) return {};
    const u64 chunks = to[1] * element_bytes() / 16;
    const std::string source =
        std::exchange(operand, reserve("padded_" + operand, to[0] * chunks * 16));
    constexpr PerApi<std::array<const char*, 3>> kBits{
        {"unsigned char", "unsigned short", "unsigned"}, {"uint8_t", "uint16_t", "uint"}};
    const Kernel kernel{"gemm_pad",
                        "pad",
                        {{"IN_BYTES", std::to_string(element_bytes())},
                         {"BITS", kBits[api_].at(element_bytes() / 2)}}};
    // To transpose, a warp reads along the source's rows, and its pairs of lanes write whole
    // sectors.
    const Dim3 block = turns ? Dim3{2, 64} : Dim3{32, 4};
    const Dim3 grid{blocks_for(chunks, block.x), blocks_for(to[0], block.y)};
    if (turns)
      return launch(kernel, grid, block, {source, operand},
                    {chunks, to[0], from[0], from[1], from[1], 1});
    return launch(kernel, grid, block, {source, operand},
                  {chunks, to[0], from[1], from[0], 1, from[1]});
  }

  std::optional<Launch> pack() {
    constexpr u64 kWarps = 8;
    constexpr u64 kReadAhead = 8192;  // bytes past the end
    if (form_.strip.k == 0) return {};
    const std::string a =
        std::exchange(a_, reserve("packed_a", whole_.m * whole_.k * 2 + kReadAhead));
    const std::string b =
        std::exchange(b_, reserve("packed_b", whole_.k * whole_.n * 2 + kReadAhead));
    const u64 strips_a = whole_.m / form_.strip.m;
    return launch(
        {"gemm_pack", "pack", form_.defines},
        {blocks_for(whole_.k / form_.strip.k, kWarps), strips_a + whole_.n / form_.strip.n},
        {kWarps * kWarpLanes}, {a, b, a_, b_}, {whole_.n, whole_.k, strips_a});
  }

  Launch product() {
    const u64 rows = (choice_.split - 1) * part_rows() + whole_.m;
    if (rows != size_.m || whole_.n != size_.n)
      c_ = reserve("parts", (rows + form_.tile.m) * whole_.n * sizeof(u32));
    Launch made = launch({form_.file, "gemm", form_.defines},
                         {ceil_div(whole_.n, form_.tile.n), tiles_down(), choice_.split},
                         {form_.threads}, {a_, b_, c_}, {whole_.n, whole_.k});
    if (form_.unit.m != form_.tile.m) made.args.emplace_back(static_cast<u32>(whole_.m));
    for (Argument& operand : std::span(made.args).first(2))
      std::get<Pointer>(operand.value).by_address = form_.strip.k != 0;
    made.shared_bytes = form_.shared_bytes;
    made.code.vulkan_minor = form_.vulkan_minor;
    if (is_bulk()) use_copy_engine(made, rows);
    return made;
  }

  void use_copy_engine(Launch& made, u64 rows_of_c) const {
    const auto boxes = [&](std::size_t argument, u64 rows, u64 columns, u64 bytes, u32 box_rows) {
      std::get<Pointer>(made.args[argument].value).boxes = {
          static_cast<u32>(rows), static_cast<u32>(columns), static_cast<u32>(bytes), box_rows};
    };
    const bool turns = takes_b_by_columns(types_);
    boxes(0, whole_.m, whole_.k, element_bytes(), 64);
    boxes(1, turns ? whole_.n : whole_.k, turns ? whole_.k : whole_.n, element_bytes(), 64);
    boxes(2, rows_of_c, whole_.n, sizeof(u32), 16);
    const Sides& cluster = choice_.recipe.cluster;
    const u64 neighbours = cluster.m * cluster.n;
    const u64 tiles = made.grid.x * made.grid.y;
    const u64 at_once = std::max<u64>(1, sms_ / (neighbours * choice_.split));
    made.grid = {neighbours * (cluster.k > 1 ? tiles : std::min(tiles, at_once)), 1,
                 cluster.k * choice_.split};
    made.code.options = {"--gpu-architecture=sm_90a"};
  }

  [[nodiscard]] std::optional<Launch> sum() const {
    if (c_ == "c") return {};
    const u64 run = size_.n % 4 == 0 ? 4 : 1;
    const bool is_float = types_.sum_type().is_float();
    const char* word = is_float ? "float" : "int";
    const Dim3 block{64, 2};
    Launch made = launch({"gemm_sum",
                          "sum",
                          {{"PARTS", std::to_string(choice_.split)},
                           {"RUN", std::to_string(run)},
                           {"WORD", word},
                           {"RUN_TYPE", run == 1   ? word
                                        : is_float ? "vec4"
                                                   : "ivec4"}}},
                         {blocks_for(size_.n / run, block.x), blocks_for(size_.m, block.y)}, block,
                         {c_, "c"}, {size_.n / run, size_.m, whole_.n / run, part_rows()});
    made.starts_early = is_bulk();
    if (made.starts_early) made.code.defines["STARTS_EARLY"] = "1";
    return made;
  }

  Api api_;
  Choice choice_;
  MatrixTypes types_;
  Form form_;
  Sides size_;
  Sides whole_;  // as the product sees them
  u64 sms_;
  std::string a_ = "a";
  std::string b_ = "b";
  std::string c_ = "c";
  Scratch* scratch_ = nullptr;
};

}  // namespace

void add_passes(PlanBuilder& plan, const MatrixTypes& types, const PerApi<Choice>& choices,
                const std::function<void()>& add_operands) {
  const Sides size{plan.number("m"), plan.number("n"), plan.number("k")};
  Scratch scratch;
  PerApi<std::vector<std::optional<Launch>>> launches;
  for (const Api api : kApis) {
    Route route(api, choices[api], types, size, plan.device());
    plan.require_loop_iterations(route.depth() * 32);
    launches[api] = route.launches(scratch);
  }
  plan.data(add_operands);
  for (const auto& [name, words] : scratch) plan.scratch<u32>(name, words);
  for (std::size_t step = 0; step < launches.cuda.size(); ++step) {
    if (launches.cuda[step] || launches.vulkan[step])
      plan.launch({launches.cuda[step], launches.vulkan[step]});
  }
}

}  // namespace lanewise::exercises::gemm
