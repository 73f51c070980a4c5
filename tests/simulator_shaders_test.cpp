// The simulator's verdicts on the shaders of tests/shaders and tests/real-bugs. Each folder has a
// README.

#include <fmt/ranges.h>

#include <shaderc/shaderc.hpp>
#include <spirv-tools/libspirv.hpp>

#include "cli/languages.hpp"
#include "common/io/files.hpp"
#include "common/io/npy.hpp"
#include "common/text.hpp"
#include "course/selection/selection.hpp"
#include "tests/support.hpp"
#include "verify/pair/toml.hpp"
#include "verify/portability/judge.hpp"
#include "vulkan/frontend/compiler.hpp"
#include "vulkan/frontend/module.hpp"

namespace lanewise::test {
namespace {

// What `check WHAT --device sim --portability` says.
Portability simulated_portability(const SelectionOptions& selection, const std::string& profile,
                                  bool robust_buffers = false) {
  const DeviceOptions options{.wanted = {false, true}, .robust_buffers = robust_buffers};
  const OpenDevice simulator(cli::languages(), options, {});
  const Case request = Selection(selection).cases(simulator.device()).at(0);
  return PortabilityJudge(Profile::named(profile), options, false)
      .judge(request, simulate_variations(simulator, request, profile), {});
}

std::set<std::string> kinds_found(const Portability& verdict) {
  std::set<std::string> kinds;
  for (const Finding& finding : verdict.findings) kinds.emplace(to_string(finding.kind));
  return kinds;
}

std::string all_that_is_said(const Portability& verdict) {
  std::vector<std::string> lines = texts_of(verdict.notes);
  for (const Finding& finding : verdict.findings) {
    lines.push_back(fmt::format("{}: {}", to_string(finding.kind), finding.message));
    for (const Location& at : finding.locations)
      lines.push_back(fmt::format("  {}:{}: {}: {}", at.file, at.line, at.message, at.source));
  }
  for (const std::string& gap : verdict.not_covered) lines.push_back("not covered: " + gap);
  for (const std::string& feature : verdict.needs.features) lines.push_back("needs " + feature);
  return join(lines, "\n");
}

struct SmallShader {
  std::string name;
  Node table;

  [[nodiscard]] std::string text(std::string_view key, const std::string& otherwise = "") const {
    return table.find(key) == nullptr ? otherwise : table.at(key).text();
  }
  [[nodiscard]] bool flag(std::string_view key, bool otherwise = false) const {
    return table.find(key) == nullptr ? otherwise : table.at(key).flag();
  }
  [[nodiscard]] std::set<std::string> texts(std::string_view key) const {
    std::set<std::string> all;
    if (table.find(key) == nullptr) return all;
    for (const Node& item : table.at(key).one_or_more()) all.insert(item.text());
    return all;
  }
  [[nodiscard]] std::vector<double> numbers(std::string_view key,
                                            std::vector<double> otherwise = {}) const {
    if (table.find(key) == nullptr) return otherwise;
    std::vector<double> all;
    for (const Node& item : table.at(key).list()) {
      const auto* whole = std::get_if<i64>(&item.value);
      all.push_back(whole != nullptr ? static_cast<double>(*whole) : std::get<double>(item.value));
    }
    return all;
  }
};

// NOLINTNEXTLINE: GoogleTest looks this name up.
void PrintTo(const SmallShader& shader, std::ostream* out) { *out << shader.table.place; }

std::vector<SmallShader> small_shaders() {
  std::vector<SmallShader> all;
  std::error_code ignored;  // A suite with no cases fails by itself.
  const std::filesystem::directory_iterator files("tests/shaders", ignored);
  for (const std::filesystem::path& file : std::set<std::filesystem::path>(files, {})) {
    if (file.extension() != ".toml") continue;
    for (const Node& table : read_toml(file).children)
      all.push_back({identifier(file.stem().string() + "_" + table.key), table});
  }
  return all;
}

class SimShader : public testing::TestWithParam<SmallShader> {
 protected:
  // The part that the table gives.
  [[nodiscard]] std::string own_text() const {
    if (shader.table.find("main") == nullptr) return shader.text("hlsl", shader.text("assembly"));
    return shader.text("globals") + "void main() { " + shader.text("main") + "}\n";
  }

  [[nodiscard]] bool reads_x() const {
    return own_text().find("x[") != std::string::npos || shader.table.find("x") != nullptr;
  }

  [[nodiscard]] std::string glsl() const {
    std::string text = "#version 460\n";
    for (const char* name : {"KHR_shader_subgroup_arithmetic", "KHR_shader_subgroup_ballot",
                             "KHR_shader_subgroup_clustered", "KHR_shader_subgroup_quad",
                             "KHR_shader_subgroup_vote", "KHR_shader_subgroup_shuffle",
                             "KHR_shader_subgroup_shuffle_relative", "KHR_memory_scope_semantics",
                             "EXT_shader_explicit_arithmetic_types", "EXT_buffer_reference2"}) {
      text += fmt::format("#extension GL_{} : enable\n", name);
    }
    text += "layout(local_size_x_id = 100, local_size_y_id = 101) in;\n";
    if (reads_x()) text += "layout(binding = 0) readonly buffer X { " + type + " x[]; };\n";
    text +=
        fmt::format("layout(binding = 1) {} buffer Y {{ {} y[]; }};\n", shader.text("y_is"), type);
    return text +
           "#define t gl_LocalInvocationIndex\n"
           "#define i (gl_WorkGroupID.x * gl_WorkGroupSize.x * gl_WorkGroupSize.y + t)\n"
           "#define expect(holds) y[i] = max(y[i], (holds) ? 1 : 1000 + __LINE__)\n"
           "#line 1\n" +
           own_text();
  }

  [[nodiscard]] static std::string assembled(const std::string& text) {
    vulkan::Spirv words;
    spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
    tools.SetMessageConsumer([](auto, auto, auto, const char* cause) { ADD_FAILURE() << cause; });
    EXPECT_TRUE(tools.Assemble(text, &words));
    return std::string(text_of(std::as_bytes(std::span(words))));
  }

  [[nodiscard]] std::string optimised(bool keeps_lines) const {
    shaderc::CompileOptions options;
    if (keeps_lines) options.SetGenerateDebugInfo();
    options.SetOptimizationLevel(shaderc_optimization_level_performance);
    options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
    const auto result =
        shaderc::Compiler().CompileGlslToSpv(glsl(), shaderc_compute_shader, "k.comp", options);
    EXPECT_EQ(result.GetErrorMessage(), "");
    return std::string(text_of(std::as_bytes(std::span(result.cbegin(), result.cend()))));
  }

  // The lines of the manifest for a buffer with an element for each thread.
  [[nodiscard]] std::string buffer(const std::string& name, const std::string& key,
                                   const std::string& values_key) const {
    std::size_t count = 1;
    for (const auto& extents : {block, grid}) {
      for (const double extent : extents) count *= static_cast<std::size_t>(extent);
    }
    std::string table =
        fmt::format("[buffers.{}]\ntype = '{}32'\ncount = {}\n", name, type[0], count);
    const std::vector<double> given = shader.numbers(values_key);
    if (given.empty()) return table;
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = given[i % given.size()];
    write_npy(folder / (name + ".npy"), {ElementType::of<double>(), {count}, data_of(values)});
    return table + fmt::format("{} = '{}.npy'\n", key, name);
  }

  [[nodiscard]] Portability verdict_on(const std::string& file, const std::string& text) const {
    write_text(folder / file, text);
    // For scripts/fuzz.sh to start from.
    if (const auto seeds = environment("LANEWISE_KEEP_SPIRV"); seeds && file == "k.spv")
      write_text(fmt::format("{}/{}.spv", *seeds, shader.name), text);
    write_text(folder / "header.glsl", shader.text("header"));
    write_text(
        folder / "pair.toml",
        fmt::format("{}{}{}fill = 0\noutput = true\n{}\n[[pass]]\nglsl = {{ file = '{}'{} }}\n"
                    "grid = [{}]\nblock = [{}]\nargs = [{}'y', {}]\n",
                    buffer("x", "file", "x"), shader.numbers("x").empty() ? "fill = 'iota'\n" : "",
                    buffer("y", "expected", "gives"), shader.text("buffers"), file,
                    shader.text("side").empty() ? "" : ", " + shader.text("side"),
                    fmt::join(grid, ", "), fmt::join(block, ", "), reads_x() ? "'x', " : "",
                    shader.text("args")));
    SelectionOptions selection{.what = {folder.path().string()}};
    for (const double width : shader.numbers("lanes"))
      selection.lanes.push_back(static_cast<u32>(width));
    return simulated_portability(selection, shader.text("profile", "desktop"),
                                 shader.flag("robust_buffers"));
  }

  void expect_kinds(const Portability& verdict) const {
    const std::string said = all_that_is_said(verdict);
    EXPECT_EQ(kinds_found(verdict), shader.texts("finds")) << said;
    if (!shader.text("not_covered").empty()) {
      EXPECT_THAT(join(verdict.not_covered), testing::HasSubstr(shader.text("not_covered")));
      EXPECT_EQ(verdict.portable.has_value(), verdict.gaps.empty());
    } else {
      EXPECT_EQ(verdict.portable, shader.texts("finds").empty()) << said;
      EXPECT_EQ(verdict.not_covered.size(), 1) << said;  // the other widths
    }
  }

  void expect_lines(const Portability& verdict) const {
    std::set<std::pair<bool, std::size_t>> marked;  // whether in the header, and the line
    for (const bool in_header : {false, true}) {
      const auto lines = split(in_header ? shader.text("header") : own_text(), '\n');
      for (std::size_t i = 0; i < lines.size(); ++i) {
        if (lines[i].ends_with("// HERE")) marked.emplace(in_header, i + 1);
      }
    }
    decltype(marked) named;
    for (const Finding& finding : verdict.findings) {
      for (const Location& at : finding.locations)
        named.emplace(at.file.ends_with("header.glsl"), at.line);
    }
    EXPECT_EQ(named, marked) << all_that_is_said(verdict);
  }

  const SmallShader& shader = GetParam();
  std::string type = shader.text("type", "uint");
  std::vector<double> block = shader.numbers("block", {64});
  std::vector<double> grid = shader.numbers("grid", {1});
  TempFolder folder;
};

TEST_P(SimShader, GivesWhatItsTableSays) {
  shader.table.allow_keys(
      split("main globals header hlsl assembly type block grid x y_is args side buffers lanes "
            "profile robust_buffers gives finds says not_covered optimise as_spv is_new",
            ' '));
  if (shader.flag("is_new") && vulkan::compiler_version().find("glslang 12.") != std::string::npos)
    GTEST_SKIP() << vulkan::compiler_version() << " is older than this";
  const bool is_glsl = shader.table.find("main") != nullptr;
  const bool is_hlsl = shader.table.find("hlsl") != nullptr;
  const Portability verdict = shader.flag("as_spv") ? verdict_on("k.spv", optimised(true))
                              : is_glsl             ? verdict_on("k.comp", glsl())
                              : is_hlsl             ? verdict_on("k.hlsl", own_text())
                                                    : verdict_on("k.spv", assembled(own_text()));
  expect_kinds(verdict);
  if (is_glsl || is_hlsl) expect_lines(verdict);
  for (const std::string& words : shader.texts("says"))
    EXPECT_THAT(all_that_is_said(verdict), testing::HasSubstr(words));

  if (!is_glsl || !shader.flag("optimise", shader.text("header").empty())) return;
  SCOPED_TRACE("with -O");
  expect_kinds(verdict_on("k.spv", optimised(false)));
}

INSTANTIATE_TEST_SUITE_P(Each, SimShader, testing::ValuesIn(small_shaders()),
                         [](const auto& test) { return test.param.name; });

TEST(SimSpirv, ALongChainOfConstantsIsRefused) {
  std::string text = "%uint = OpTypeInt 32 0\n%c0 = OpConstant %uint 1\n";
  for (int i = 0; i < 600; ++i)
    text += fmt::format("%c{} = OpSpecConstantOp %uint IAdd %c{} %c0\n", i + 1, i);
  vulkan::Spirv words;
  ASSERT_TRUE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_2).Assemble(text, &words));
  EXPECT_THAT(refusal([&] { vulkan::Module(words, "k.spv"); }),
              testing::HasSubstr("nested over 500 deep"));
}

struct RealBug {
  std::string folder;
  std::string kind;
  std::string profile = "desktop";
};

// NOLINTNEXTLINE: GoogleTest looks this name up.
void PrintTo(const RealBug& bug, std::ostream* out) { *out << bug.folder; }

class SimRealBug : public testing::TestWithParam<RealBug> {
 protected:
  static Portability verdict_on(const std::string& manifest, const std::string& profile) {
    return simulated_portability({.what = {"tests/real-bugs/" + GetParam().folder + manifest}},
                                 profile);
  }
};

TEST_P(SimRealBug, IsFoundAtAMarkedLine) {
  const Portability verdict = verdict_on("", GetParam().profile);
  const auto found = std::ranges::find(verdict.findings, GetParam().kind,
                                       [](const Finding& each) { return to_string(each.kind); });
  ASSERT_NE(found, verdict.findings.end()) << all_that_is_said(verdict);
  EXPECT_EQ(verdict.portable, false);
  if (!GetParam().kind.ends_with("-dependent") && GetParam().kind != "over-limit") {
    EXPECT_THAT(found->locations, testing::Contains(testing::Field(&Location::source,
                                                                   testing::EndsWith("// FAULT"))));
  }
  if (GetParam().profile == "core") {
    EXPECT_EQ(verdict_on("", "desktop").portable, true);
  }
}

TEST_P(SimRealBug, IsNotFoundInItsTwin) {
  const Portability verdict = verdict_on("/fixed.toml", GetParam().profile);
  EXPECT_EQ(verdict.portable, true) << all_that_is_said(verdict);
  EXPECT_THAT(verdict.simulated_widths, testing::ElementsAre(4, 8, 16, 32, 64, 128));
}

INSTANTIATE_TEST_SUITE_P(Each, SimRealBug,
                         testing::ValuesIn(std::vector<RealBug>{
                             {"fence-for-barrier", "race"},
                             {"last-block-total", "race"},
                             {"store-half-words", "race"},
                             {"ballot-sign-pack", "undefined"},
                             {"two-level-scan", "undefined"},
                             {"wrap-signed-offset", "undefined"},
                             {"stats-slot-not-cleared", "uninitialized"},
                             {"histogram-clear-overrun", "out-of-bounds"},
                             {"load-then-select", "out-of-bounds"},
                             {"row-sums-early-return", "divergent-barrier"},
                             {"row-neighbour-shuffle", "lane-dependent"},
                             {"subgroup-count-from-size", "lane-dependent"},
                             {"append-after-elect", "lane-dependent", "core"},
                             {"chained-block-totals", "schedule-dependent"},
                             {"gelu-large-argument", "precision-dependent"},
                             {"half-subnormal-mad", "precision-dependent"},
                             {"round-ties", "precision-dependent"},
                             {"group-per-row", "over-limit"},
                             {"shared-vec3-table", "over-limit"},
                         }),
                         [](const auto& test) { return identifier(test.param.folder); });

}  // namespace
}  // namespace lanewise::test
