// Each PTX instruction gives an NVIDIA GPU's bits. With no GPU, digests of its results stand for
// it.

#include <cmath>
#include <nlohmann/json.hpp>

#include "common/result/json.hpp"
#include "common/text.hpp"
#include "tests/ptx_forms.hpp"

namespace lanewise::test {
namespace {

constexpr const char* kStoredBits = "tests/ptx/bits.json";

std::span<const u64> results_of(const Data& output, std::size_t form) {
  return view_as<u64>(*output).subspan(form * kOperandRows, kOperandRows);
}

std::vector<std::string> digests_of(const PtxLine& line, const Data& output) {
  std::vector<std::string> digests;
  for (std::size_t form = 0; form < line.forms.size(); ++form) {
    u64 digest = 0;
    for (const u64 bits : results_of(output, form))
      digest = std::rotl(digest ^ bits, 29) * 0x9e3779b97f4a7c15;
    digests.push_back(fmt::format("{:08x}", digest >> 32));
  }
  return digests;
}

// Within the loosest error that PTX states for an approximate instruction.
bool is_near(u64 ours, u64 theirs) {
  const float a = std::bit_cast<float>(static_cast<u32>(ours));
  const float b = std::bit_cast<float>(static_cast<u32>(theirs));
  return std::fabs(a - b) <= 0x1p-20F + 0x1p-11F * std::min(std::fabs(a), std::fabs(b));
}

void expect_same_bits(const PtxLine& line, const Data& simulated, const Data& real) {
  constexpr std::size_t kShown = 4;
  for (std::size_t form = 0; form < line.forms.size(); ++form) {
    const auto ours = results_of(simulated, form);
    const auto theirs = results_of(real, form);
    std::size_t wrong = 0;
    std::string first;
    for (std::size_t row = 0; row < kOperandRows; ++row) {
      if (ours[row] == theirs[row] || (line.is_approximate && is_near(ours[row], theirs[row])) ||
          ++wrong > kShown)
        continue;
      first += fmt::format("\n{}: {:#x}, and on the GPU {:#x}", operands_of(line.forms[form], row),
                           ours[row], theirs[row]);
    }
    EXPECT_EQ(wrong, 0U) << line.forms[form] << first;
  }
}

// With LANEWISE_RECORD_BITS=FILE, it also writes what is to be stored.
TEST(DevicePtx, EachInstructionGivesTheGpusBits) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  OpenDevice simulated = simulator();
  Json record{{"card", opened().device().name}};
  for (const PtxLine& line : ptx_lines()) {
    const OneLaunch launch = line.launch();
    Data real;
    try {
      real = launch.output_on(opened());
    } catch (const InputError& cause) {
      GTEST_SKIP() << "it needs compute capability 9.0: " << cause.what();
    }
    expect_same_bits(line, launch.output_on(simulated), real);
    if (!line.is_approximate) record["digests"][line.text] = join(digests_of(line, real), " ");
  }
  if (const auto file = environment("LANEWISE_RECORD_BITS"))
    write_text(*file, record.dump(1) + '\n');
}

TEST(SimPtx, EachInstructionGivesTheStoredBits) {
  const Json stored = Json::parse(read_text(kStoredBits)).at("digests");
  OpenDevice simulated = simulator();
  std::size_t lines = 0;
  for (const PtxLine& line : ptx_lines()) {
    const Data output = line.launch().output_on(simulated);
    if (line.is_approximate) continue;
    const std::vector<std::string> theirs = split(stored.value(line.text, ""), ' ');
    const std::vector<std::string> ours = digests_of(line, output);
    EXPECT_EQ(theirs.size(), ours.size()) << "no GPU has run " << line.text;
    if (theirs.size() != ours.size()) continue;
    for (std::size_t form = 0; form < ours.size(); ++form)
      EXPECT_EQ(ours[form], theirs[form]) << line.forms[form];
    ++lines;
  }
  EXPECT_EQ(lines, stored.size());
}

}  // namespace
}  // namespace lanewise::test
