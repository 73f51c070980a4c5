// `disassemble`, and the differences that `run --details` names.

#include <cstring>

#include "cli/languages.hpp"
#include "common/run/run_case.hpp"
#include "common/text.hpp"
#include "report/disassembly/differences.hpp"
#include "report/disassembly/disassemble.hpp"
#include "tests/shell.hpp"
#include "vulkan/backend/nvidia_cache.hpp"

namespace lanewise::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

std::string mix_text(std::string_view listing) {
  const InstructionMix mix(listing);
  std::vector<std::string> rows;
  for (const Figure& row : mix.rows({mix}))
    rows.push_back(fmt::format("{} {}", row.value, row.name));
  return join(rows, "; ");
}

TEST(InstructionMix, CountsNvidiasByKindAndWidth) {
  EXPECT_EQ(mix_text("/*0000*/ LDG.E.128.CONSTANT R4, [R2] ;\n"
                     "/*0010*/ @!P0 LDG.E.U16 R0, [R2] ;\n"
                     "/*0020*/ LDGSTS.E.BYPASS.128 [R1], [R2] ;\n"
                     "/*0030*/ LDSM.16.MT88.4 R8, [R1] ;\n"
                     "/*0040*/ LDC.64 R2, c[0x0][0x210] ;\n"
                     "/*0050*/ STL.64 [R1], R2 ;\n"
                     "/*0060*/ REDUX.SUM UR4, R0 ;\n"
                     "/*0070*/ HMMA.16816.F32 R4, R8, R2, R4 ;\n"
                     "/*0080*/ NOP;\n"),
            "1 global loads, 2 bytes; 1 global loads, 16 bytes; 1 shared loads, 16 bytes; "
            "1 local stores (spills); 1 asynchronous copies; 1 votes, matches, redux; "
            "1 matrix instructions; 1 other; 8 instructions in all");
}

TEST(InstructionMix, CountsAmdsByKindAndWidth) {
  EXPECT_EQ(mix_text("BB0:\n"
                     "\tbuffer_load_dwordx4 v[0:3], v0, s[0:3], 0 offen ; e05c1000\n"
                     "\tds_load_2addr_b32 v[0:1], v2 offset1:1\n"
                     "\tds_bpermute_b32 v0, v1, v2\n"
                     "\tds_add_u32 v0, v1\n"
                     "\tv_mov_b32_dpp v0, v1 row_shr:1\n"
                     "\ts_barrier\n"),
            "1 global loads, 16 bytes; 1 shared loads, 8 bytes; 1 atomics; 2 shuffles; 1 barriers; "
            "6 instructions in all");
}

// As nvidia_cache.cpp describes it, with the data in one raw block of zstd.
std::string nvidia_cache_of(const std::string& code) {
  const auto put = [](std::string& bytes, std::size_t at, std::size_t number) {
    std::memcpy(&bytes[at], &number, sizeof(u32));
  };
  std::string object = "NVuc" + std::string(92, '\0') + code;
  put(object, 8, 2);
  put(object, 32, 3);
  put(object, 64, 1);
  put(object, 68, code.size());
  put(object, 72, 96);
  const std::string unpacked = "NVDANVVM" + object;
  std::string frame = "\x28\xb5\x2f\xfd\x20.....";
  frame[5] = static_cast<char>(unpacked.size());
  put(frame, 6, unpacked.size() << 3 | 1);
  frame = frame.substr(0, 9) + unpacked;
  std::string cache = std::string(56, '\0') + "CPKV" + std::string(40, '\0') + frame;
  put(cache, 32, 1);
  put(cache, 88, frame.size() + 4);
  put(cache, 96, unpacked.size());
  return cache;
}

TEST(NvidiaCache, GivesTheCodeOrSaysThatItCannot) {
  const std::string code(32, 'x');
  const std::string cache = nvidia_cache_of(code);
  EXPECT_EQ(vulkan::code_in_nvidia_cache(cache, code.size()), code);
  const auto refused = [&](const std::string& bytes, std::size_t reported = 32) {
    return refusal<Unsupported>([&] { vulkan::code_in_nvidia_cache(bytes, reported); });
  };
  EXPECT_THAT(refused(cache, 48), HasSubstr("the size that it reports"));
  for (std::size_t size = 0; size < cache.size(); ++size)
    EXPECT_THAT(refused(cache.substr(0, size)), HasSubstr("cannot be read")) << size;
  for (const std::size_t at : {32, 56, 89, 96, 100, 117, 181, 191}) {
    std::string changed = cache;
    changed[at] ^= 0x40;
    EXPECT_THAT(refused(changed), HasSubstr("cannot be read")) << at;
  }
}

TEST(Differences, AreOnlyThoseThatCountAgainstTheSlowerSide) {
  const LaunchProfile lean{{8},
                           {256},
                           {"k", 64, 0, 0, {}, {}, {}, {}, {}, 50},
                           InstructionMix("/*00*/ LDG.E.128 R4, [R2] ;")};
  const LaunchProfile heavy{{8},
                            {256},
                            {"k", 158, 0, 24, {}, {}, {}, {}, {}, 12.5},
                            InstructionMix("/*00*/ LDG.E R4, [R2] ;\n/*10*/ STL [R1], R4 ;")};
  EXPECT_THAT(differences({{lean}, {heavy}}, Api::vulkan),
              ElementsAre(HasSubstr("Vulkan's k has 12.5% occupancy, from 158 registers"),
                          HasSubstr("24 bytes a thread of spills"),
                          HasSubstr("1 of its instructions on local memory, against 0"),
                          HasSubstr("global loads of 4 bytes a lane on average, against 16")));
  EXPECT_THAT(differences({{lean}, {heavy}}, Api::cuda), testing::IsEmpty());
  EXPECT_THAT(differences({{lean}, {lean}}, Api::vulkan), testing::IsEmpty());

  LaunchProfile narrow = lean;
  narrow.block = {32};
  EXPECT_THAT(
      differences({{lean}, {narrow, narrow}}, Api::vulkan),
      ElementsAre("Vulkan has 2 launches, against 1", HasSubstr("blocks of 32x1x1 threads")));
}

TEST(DeviceDisassembly, ReadsBothSidesOfAWideCopy) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  const auto sides = disassemble(cli::languages(), {},
                                 Selection({.what = {"coalescing/vector"}, .sets = {"n=1024"}}));
  ASSERT_EQ(sides.size(), 2U);
  for (const Disassembly& side : sides)
    EXPECT_THAT(mix_text(side.text), HasSubstr("1 global loads, 16 bytes")) << side.problem;
}

using CliDisassembly = Shell;

TEST_F(CliDisassembly, ShowsTheKernelWithNoGpuAndSaysWhyNotTheShader) {
  const Outcome run = lanewise("disassemble coalescing/vector --set n=1024");
  if (run.code == 3 && run.out.find("was not found") != std::string::npos) GTEST_SKIP() << run.out;
  EXPECT_EQ(run.code, 0);
  EXPECT_THAT(run.out, HasSubstr("LDG.E.128"));
  EXPECT_THAT(run.out, ContainsRegex("global stores, 16 bytes +1\n"));
  EXPECT_THAT(run.out, HasSubstr("Vulkan: a shader's code comes from a GPU's driver"));
}

TEST_F(CliDisassembly, CompilesForAnAmdChipAtBothWidths) {
  const auto for_chip = [&](const std::string& words) {
    return shell("unset VK_DRIVER_FILES; lanewise disassemble coalescing/vector --target " + words);
  };
  const Outcome run = for_chip("gfx1100");
  if (run.err.find("no RADV here") != std::string::npos) GTEST_SKIP() << run.err;
  EXPECT_EQ(run.code, 0) << run.err;
  EXPECT_THAT(run.out, ContainsRegex("32 lanes +64 lanes\n"));
  EXPECT_THAT(run.out, ContainsRegex("Spilled VGPRs +0 +0\n"));
  EXPECT_THAT(run.out, ContainsRegex("global loads, 16 bytes +1 +1\n"));
  EXPECT_THAT(run.out, HasSubstr("s_endpgm"));
  EXPECT_THAT(for_chip("gfx900 --mix-only").out,
              testing::AllOf(HasSubstr("64 lanes"), testing::Not(HasSubstr("32 lanes")),
                             testing::Not(HasSubstr("s_endpgm"))));
  EXPECT_EQ(for_chip("gfx1").code, 2);
  EXPECT_EQ(lanewise("disassemble no-such-exercise").code, 2);
}

}  // namespace
}  // namespace lanewise::test
