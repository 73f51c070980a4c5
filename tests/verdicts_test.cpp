// Nothing passes that was not checked, and nothing right is blamed.

#include <nlohmann/json.hpp>

#include "common/io/npy.hpp"
#include "tests/starter_pair.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

using CliVerdicts = StarterPair;

TEST_F(CliVerdicts, AValidCountMustBeTheReferencesAndFitTheBuffer) {
  write_npy(folder / "s/y.npy", {{}, {4}, data_of<u32>({0, 1, 2, 3})});
  const auto with_count = [&](const std::string& count, const std::string& expected) {
    write_shader(std::string(kDeclaresY) + "layout(binding = 1) buffer C { int c; };\n" +
                     "void main() { y[i] = i; if (i == 0) c = " + count + "; }",
                 "y = { type = 'u32', count = 64, output = true, valid = 'c'" + expected +
                     " }\nc = { type = 'i32', count = 1, output = true }",
                 "'y', 'c'");
  };
  with_count("4", ", expected = 'y.npy'");
  EXPECT_THAT(texts_of(checked("s", 0).notes), Contains("there is no reference for c"));
  for (const char* count : {"0", "3", "5"}) {
    with_count(count, ", expected = 'y.npy'");
    EXPECT_THAT(checked("s", 1).findings.at(0).message, HasSubstr("the reference has 4 elements"));
  }
  for (const char* count : {"65", "-1"}) {
    with_count(count, "");
    EXPECT_THAT(checked("s", 1).findings.at(0).message, HasSubstr("the buffer has 64 elements"));
  }
}

TEST_F(CliVerdicts, SetKeepsAParamsType) {
  edit("p/pair.toml", "n = 1000", "n = 1000\ngain = 0.5\nstep = 1");
  const Result same = checked("p --set n=1e3,1000", 0);
  EXPECT_EQ(same.status, Status::one_sided);
  EXPECT_EQ(report("r.json").results.size(), 1U);
  EXPECT_EQ(checked("p --set gain=2 --set step=0.5", 0).params,
            (Settings{{"n", 1000}, {"gain", 2.0}, {"step", 0.5}}));
  EXPECT_EQ(checked("scale --set n=1e2", 0).params, (Settings{{"n", 100}}));
  for (const char* what : {"p", "scale"}) {
    EXPECT_THAT(lanewise(std::string("check --set n=1,000 ") + what).err,
                HasSubstr("leading zero"));
  }
  checked("p --set n=32,128,0", 0);
  EXPECT_EQ(report("r.json").results.size(), 3U);
}

TEST_F(CliVerdicts, ASkipIsNoPassAndStrictFailsWhatWasUnchecked) {
  write_shader(std::string(kDeclaresY) + "void main() { y[i] = i; }");
  checked("p --strict", 0);
  EXPECT_THAT(texts_of(checked("s p", 0).notes), Contains("there is no reference for y"));
  checked("s p --strict --junit r.xml", 3);
  EXPECT_THAT(read_text(folder / "r.xml"),
              AllOf(HasSubstr(R"(errors="1")"), HasSubstr("--strict")));
  edit("s/pair.toml", "grid = [1]", "grid = [1, 1, 70000]");
  EXPECT_EQ(checked("s p", 3).status, Status::skipped);
}

TEST_F(CliVerdicts, AWidthDependentFileHoldsForOneWidth) {
  edit("p/pair.toml", "output = true", "output = true\nwidth_dependent = true");
  const Result aside = checked("p", 0);
  EXPECT_EQ(aside.status, Status::unchecked);
  EXPECT_THAT(texts_of(aside.notes), Contains(HasSubstr("holds for 32 lanes and this is 8")));
  edit("p/pair.toml", "output = true", "output = true\nexpected_lanes = 8");
  EXPECT_EQ(checked("p", 0).status, Status::one_sided);
  edit("p/square.comp", "x[i] * x[i]", "x[i]");
  EXPECT_EQ(checked("p", 1).status, Status::mismatch);
}

TEST_F(CliVerdicts, BuffersThatCannotFitAreRefusedBeforeAnyIsFilled) {
  const auto with_buffers = [&](int count) {
    std::string buffers = kOneOutput;
    for (int b = 0; b < count; ++b) {
      buffers += fmt::format("\nb{} = {{ type = 'u8', count = '120 << 20', fill = 'random' }}", b);
    }
    write_shader(std::string(kDeclaresY) + "void main() { y[i] = i; }", buffers);
  };
  with_buffers(400);
  EXPECT_THAT(checked("s", 3, "ulimit -v 4000000;").reason, HasSubstr("46.88 GiB together"));
  with_buffers(16);
  EXPECT_THAT(checked("s", 3, "ulimit -v 4000000;").reason, HasSubstr("host memory: 3.75 GiB"));
}

TEST_F(CliVerdicts, ACrashNamesItsPassAndWidth) {
  write_text(folder / "p/wild.comp", R"(#version 450
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Word { uint word; };
void main() { Word(uvec2(16, gl_LocalInvocationID.x)).word = 1; })");
  const auto pass = [](const char* rest) {
    return fmt::format("[[pass]]\ngrid = [1]\n{}\n", rest);
  };
  write_text(folder / "p/pair.toml",
             read_text(folder / "p/pair.toml") +
                 pass("glsl.file = 'wild.comp'\nblock = [1]\nargs = []") +
                 pass("glsl.file = 'square.comp'\nblock = [128]\nargs = ['x', 'y', 'u32:n']"));
  EXPECT_THAT(checked("p --api vulkan --no-simulate", 3).reason,
              HasSubstr("in pass 2 (wild.comp) at 8 lanes"));
  EXPECT_EQ(checked("p --api vulkan", 1).simulated.value().findings.at(0).kind,
            FindingKind::out_of_bounds);
}

TEST_F(CliVerdicts, AFeatureIsSkippedByNameOrEnabledAndListed) {
  ASSERT_EQ(lanewise("check p --json r.json").code, 0);
  const std::set<std::string> offered = report("r.json").system.devices.vulkan->features;
  const std::string floats = "#extension GL_EXT_shader_atomic_float : require\n";
  const std::vector<std::array<std::string, 3>> uses{
      {"shaderSharedFloat32AtomicAdd", floats,
       "shared float s; void main() { if (i == 0) s = 0; barrier(); atomicAdd(s, 1.0); y[i] = i; "
       "}"},
      {"shaderBufferFloat32AtomicAdd", floats,
       "layout(binding = 0) buffer F { float f[]; }; void main() { y[i] = 0; atomicAdd(f[i], 1.0); "
       "}"},
      {"shaderZeroInitializeWorkgroupMemory", "#extension GL_EXT_null_initializer : require\n",
       "shared uint s = {}; void main() { y[i] = s; }"},
      {"workgroupMemoryExplicitLayout", "#extension GL_EXT_shared_memory_block : require\n",
       "shared S { uint s[64]; }; void main() { s[i] = i; y[i] = s[i]; }"}};
  for (const auto& [feature, extension, body] : uses) {
    write_shader(fmt::format("{}{}{}", extension, kDeclaresY, body));
    const bool has_it = offered.contains(feature);
    const Result result = checked("s --validate --no-simulate", has_it ? 0 : 3);
    EXPECT_EQ(result.status, has_it ? Status::unchecked : Status::skipped) << explain(result);
    EXPECT_EQ(result.reason.find(feature) == std::string::npos, has_it) << explain(result);
    lanewise("check s --portability --json r.json");
    const auto needs = report("r.json").results.at(0).portability->needs.features;
    for (const auto& other : uses)
      EXPECT_EQ(needs.contains(other[0]), other[0] == feature) << feature;
  }
}

TEST_F(CliVerdicts, PaddingAndOffsetsCountAgainstAProfile) {
  // 13,200 bytes of numbers, which may take 16 for each 12.
  write_shader(std::string(kDeclaresY) +
               "shared uvec3 s[1100];\nvoid main() { s[i].x = i; y[i] = s[i].x; }");
  EXPECT_THAT(checked("s --portability --profile core", 1).portability->findings.at(0).message,
              HasSubstr("maxComputeSharedMemorySize of 17600"));
  write_shader(std::string(kDeclaresY) + "void main() { y[i] = i; }",
               "y = { type = 'u32', count = 80, fill = 0, output = true }", "'y+16'");
  checked("s --portability", 0);
  EXPECT_THAT(checked("s --portability --profile core", 1).portability->findings.at(0).message,
              HasSubstr("minStorageBufferOffsetAlignment of 64"));
}

TEST_F(CliVerdicts, AShaderWithNoUsableVersionGetsOneLine) {
  for (const char* first : {"", "#version 110"}) {
    write_text(folder / "p/square.comp", std::string(first) + "\nvoid main() {}\n");
    const Outcome run = lanewise("check p --json r.json");
    EXPECT_EQ(run.code, 2);
    EXPECT_EQ(run.err, "");
    EXPECT_THAT(report("r.json").results.at(0).reason,
                AllOf(HasSubstr("#version 450"), Not(HasSubstr("\n"))));
  }
}

}  // namespace
}  // namespace lanewise::test
