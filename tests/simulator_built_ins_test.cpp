// Our own shaders on the simulator: right at every width, and with no barrier to spare.

#include "common/text.hpp"
#include "course/selection/selection.hpp"
#include "tests/one_launch.hpp"
#include "verify/variations/simulated_run.hpp"

namespace lanewise::test {
namespace {

constexpr u64 kSmallBudget = u64{1} << 25;
constexpr std::array<u32, 6> kWidths{32, 4, 128, 8, 16, 64};

// The cases of each variant but the naive ports.
std::vector<std::vector<Case>> cases_by_variant() {
  std::vector<std::vector<Case>> variants;
  for (const Case& request : all_cases(simulator().device())) {
    if (variant_of(request).naive) continue;
    if (variants.empty() || variants.back()[0].name() != request.name()) variants.emplace_back();
    variants.back().push_back(request);
  }
  return variants;
}

// The shader of the first case that can be made small. Null if the toolchain has no matrices.
std::unique_ptr<SimulatedRun> shader_run(const std::vector<Case>& cases, u32 width,
                                         u64 budget = kSmallBudget, bool counts_lines = false) {
  static const OpenDevice kSimulated = simulator();
  for (;; budget *= 8) {
    for (const Case& request : cases) {
      Simulation simulation = Simulation::of(kSimulated, request);
      simulation.sides.cuda = false;
      simulation.options = {
          .variation = {.width = width}, .budget = budget, .counts_lines = counts_lines};
      try {
        return SimulatedRun::within_budget(simulation);
      } catch (const OverBudget&) {
        if (budget > kBudgetWhenAsked) throw;
      } catch (const Unsupported& cause) {
        EXPECT_TRUE(kSimulated.device().matrix_shapes.empty())
            << request.name() << " at " << width << ": " << cause.what();
        return nullptr;
      }
    }
  }
}

TEST(SimBuiltIns, EqualTheirReferencesAtEveryWidth) {
  for (const std::vector<Case>& cases : cases_by_variant()) {
    for (const u32 width : kWidths) {
      if (const auto run = shader_run(cases, width)) {
        EXPECT_EQ(run->result().status, Status::one_sided)
            << width << " lanes: " << explain(run->result());
      }
    }
  }
}

TEST(SimBuiltIns, TheFormsOfGemmThatLavapipeLacksEqualTheirReferences) {
  const OpenDevice simulated = simulator();
  if (simulated.device().matrix_shapes.empty()) GTEST_SKIP() << "this toolchain has no matrices";
  for (const Case& request : Selection({.what = {"gemm/f16"},
                             .sets = {"m=70", "n=70", "k=200", "tile=64", "cuda_split=2",
                                      "vulkan_form=packed", "cuda_form=packed,direct-128x64-d128"}})
                                 .cases(simulated.device())) {
    const Result result = SimulatedRun(Simulation::of(simulated, request)).result();
    EXPECT_THAT(result.status, testing::AnyOf(Status::identical, Status::one_sided))
        << explain(result);
  }
}

// A file's name without its folder, and a line's number.
using Line = std::pair<std::string, u32>;

std::string file_name(std::string_view path) { return std::filesystem::path(path).filename(); }

// Each line with a barrier, and the line's text, or in a macro's body the macro's name.
std::map<Line, std::string> all_barriers() {
  std::map<Line, std::string> barriers;
  for (const auto& [path, text] : embedded_files()) {
    if (!path.starts_with("shaders/") || path.ends_with(".naive.comp")) continue;
    std::string macro;
    u32 number = 0;
    for (const std::string& line : split(text, '\n')) {
      ++number;
      const std::string code = line.substr(0, line.find("//"));
      if (code.starts_with("#define ")) {
        macro = code.substr(8, code.find('(') - 8);
      } else if (code.find("arrier(") != std::string::npos ||
                 code.find("BarrierBuffer(") != std::string::npos) {
        barriers[{file_name(path), number}] = macro.empty() ? std::string(trimmed(code)) : macro;
      }
      if (!line.ends_with('\\')) macro.clear();
    }
  }
  return barriers;
}

void delete_barrier(Source& source, const Line& line) {
  if (file_name(source.name) != line.first) return;
  std::vector<std::string> lines = split(source.text, '\n');
  std::string& text = lines.at(line.second - 1);
  const std::size_t start = text.find_last_of(" \t", text.find("arrier")) + 1;
  text.replace(start, text.find(')', start) + 1 - start, "0");
  source.text = join(lines, "\n");
}

bool has_finding_without(const SimulatedRun& whole, const Line& line) {
  Plan plan = whole.plan();
  for (Pass& pass : plan.passes) {
    if (!pass.vulkan) continue;
    delete_barrier(pass.vulkan->code.source, line);
    for (Source& header : pass.vulkan->code.headers) delete_barrier(header, line);
  }
  Simulation simulation = whole.varied(whole.simulation().options.variation);
  simulation.plan = std::make_shared<Plan>(std::move(plan));
  const Result result = SimulatedRun(simulation).result();
  // The last block's own fence is missed as an idiom, which only `core` makes a finding.
  return std::ranges::any_of(result.findings, &Finding::was_detected) ||
         std::ranges::count(result.notes, NoteKind::last_block_read, &Note::kind) > 0;
}

// Strikes out those that a case runs, and that it has a finding without.
void strike_out_needed(const Case& request, u32 width, u64 budget,
                       std::map<Line, std::string>& barriers) {
  const auto run = shader_run({request}, width, budget, true);
  if (!run) return;
  std::erase_if(barriers, [&](const auto& barrier) {
    const auto runs_it = [&](const LineCounts& ran) {
      return file_name(ran.file) == barrier.first.first &&
             ran.source.find(barrier.second) != std::string::npos;
    };
    return std::ranges::any_of(run->insight(Api::vulkan)->recording.lines, runs_it) &&
           has_finding_without(*run, barrier.first);
  });
}

bool has_any(const Plan& plan, const std::map<Line, std::string>& barriers) {
  const auto is_listed = [&](const Source& source) {
    const auto next = barriers.lower_bound({file_name(source.name), 0});
    return next != barriers.end() && next->first.first == file_name(source.name);
  };
  return std::ranges::any_of(plan.passes, [&](const Pass& pass) {
    return pass.vulkan && (is_listed(pass.vulkan->code.source) ||
                           std::ranges::any_of(pass.vulkan->code.headers, is_listed));
  });
}

// It counts on NVIDIA's layout of a matrix, so here its sums are wrong, but its accesses are not.
void strike_out_direct_gemm(Device device, std::map<Line, std::string>& barriers) {
  const OpenDevice simulated = simulator();
  device.features.insert("VK_NV_shader_sm_builtins");
  const Case request = Selection({.what = {"gemm/f16"},
                                  .sets = {"m=128", "n=64", "k=192", "cuda_form=staged",
                                           "vulkan_form=direct-128x64-d128"}})
                           .cases(device)
                           .front();
  Simulation simulation = Simulation::of(simulated, request);
  simulation.sides.cuda = false;
  simulation.plan = std::make_shared<Plan>(plan_case(request, device));
  const SimulatedRun whole(simulation);
  EXPECT_FALSE(std::ranges::any_of(whole.result().findings, &Finding::was_detected));
  std::erase_if(barriers, [&](const auto& barrier) {
    return barrier.first.first == "gemm_direct.comp" && has_finding_without(whole, barrier.first);
  });
}

TEST(SimBuiltIns, EachDeletedBarrierIsAFinding) {
  std::map<Line, std::string> barriers = all_barriers();
  EXPECT_GT(barriers.size(), 50U);
  const Device device = simulator().device();
  if (device.matrix_shapes.empty()) GTEST_SKIP() << "this toolchain cannot compile gemm's shaders";
  // Its first holds a block until it has been counted as resident, and orders no memory.
  barriers.erase(barriers.lower_bound({"occupancy.comp", 0}));

  const auto try_cases = [&](bool edges, u32 width, u64 budget) {
    for (const Case& request : all_cases(device)) {
      if (!barriers.empty() && request.edge == edges && !variant_of(request).naive &&
          has_any(plan_case(request, device), barriers))
        strike_out_needed(request, width, budget, barriers);
    }
  };
  try_cases(false, 32, kSmallBudget);
  try_cases(false, 4, kSmallBudget);
  try_cases(true, 32, kSmallBudget);
  try_cases(false, 32, 16 * kSmallBudget);
  strike_out_direct_gemm(device, barriers);
  EXPECT_THAT(barriers, testing::IsEmpty());
}

}  // namespace
}  // namespace lanewise::test
