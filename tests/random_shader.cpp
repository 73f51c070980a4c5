#include "tests/random_shader.hpp"

#include "common/data/random.hpp"
#include "common/text.hpp"

namespace lanewise::test {
namespace {

constexpr u32 kThreads = 128;
constexpr u32 kBlocks = 3;
constexpr u32 kWordsOfAThread = 8;

constexpr const char* kOpening = R"(#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer In { uint given[]; };
layout(binding = 1) writeonly buffer Out { uint made[]; };
shared uint exchanged[128];
shared uint total;
#define lane gl_SubgroupInvocationID
#define width gl_SubgroupSize
#define thread (gl_SubgroupID * width + lane)
uint kept[4];
uint folded(uvec4 v) { return v.x ^ v.y * 3u ^ v.z * 5u ^ v.w * 7u; }
uint either(bool first, uint a, uint b) { return first ? a : b; }
)";

// In a rule, $ and a letter stands for something further: see Writer::part.
using Rules = std::vector<std::string_view>;

const Rules kLeaves{
    "$v", "$v", "$v", "$v", "$n", "lane", "thread", "kept[$v & 3u]", "given[$v % 1024u]"};

const Rules kArithmetic{
    "($e + $e)",
    "($e - $e)",
    "($e * ($e | 1u))",
    "($e ^ $e)",
    "($e ^ ($e & $e))",
    "(~$e)",
    "($e ^ $e << ($e & 31u))",
    "($e + ($e >> ($e & 31u)))",
    "uint(int($e) >> ($e & 15u))",
    "($e / ($e % 9u + 1u))",
    "uint(int($e) / int($e % 7u + 2u))",
    "min($e, $e)",
    "uint(max(int($e), int($e)))",
    "($e + bitCount($e))",
    "($e - findMSB($e) * findLSB($e))",
    "bitfieldReverse($e)",
    "bitfieldInsert($e, $e, int($e & 15u), int($e & 7u))",
    "uint(bitfieldExtract(int($e), int($e & 7u), 20))",
    "either($c, $e, $e)",
    "uint((uint64_t($e) * $e + $e) >> ($e & 31u))",
    "folded(uvec4($e, $v, $v, $e).wzxy * ($v | 1u))",
    "($e + uint(int(fma($f, $f, $f))))",
    "($e ^ floatBitsToUint(floor(abs($f) / 4.0) + 1.0))",
    "($e + uint(int(dot(mat2($f, $f, $f, $f) * vec2($f, 2.0), vec2(1.0, -3.0)))))"};

// These hold in any branch.
const Rules kCollectives{"subgroupAdd($e)",
                         "subgroupMul($e | 1u)",
                         "subgroupMin($e)",
                         "uint(subgroupMax(int($e)))",
                         "subgroupXor($e)",
                         "($e ^ subgroupAnd($e))",
                         "($e + subgroupOr($e))",
                         "subgroupInclusiveAdd($e)",
                         "subgroupExclusiveAdd($e)",
                         "subgroupInclusiveMax($e)",
                         "subgroupExclusiveXor($e)",
                         "subgroupExclusiveMin($e)",
                         "subgroupBroadcastFirst($e)",
                         "folded(subgroupBallot($c))",
                         "folded(subgroupAdd(uvec4($e, $v, $v, $v)))",
                         "($e + subgroupBallotBitCount(subgroupBallot($c)))",
                         "($e + subgroupBallotExclusiveBitCount(subgroupBallot($c)))",
                         "($e + subgroupBallotFindMSB(subgroupBallot(true)))",
                         "($e + uint(subgroupElect()))",
                         "($e + uint(subgroupAll($c)))",
                         "($e + uint(subgroupAny($c)))",
                         "($e + uint(subgroupAllEqual($e & $v & 1u)))",
                         "($e + uint(int(subgroupInclusiveAdd($f))))",
                         "($e + uint(int(subgroupMax($f))))",
                         "($e ^ gl_SubgroupLtMask.x)"};

// These need every lane.
const Rules kExchanges{
    "$v += subgroupShuffle($e, $e % width);",
    "$v ^= subgroupShuffleXor($e, $n % width);",
    "$v += either(lane >= 2u, subgroupShuffleUp($e, 2u), $e);",
    "$v -= either(lane + 1u < width, subgroupShuffleDown($e, 1u), $e);",
    "$v += subgroupBroadcast($e, 3u);",
    "$v ^= subgroupQuadBroadcast($e, 2u);",
    ("$v += subgroupQuadSwapDiagonal($e) - subgroupQuadSwapHorizontal($e) * "
     "subgroupQuadSwapVertical($e);"),
    "exchanged[thread] = $e;\nbarrier();\n$v += exchanged[$e % 128u];\nbarrier();",
    ("exchanged[thread] = $e;\nsubgroupBarrier();\n$v += exchanged[thread ^ $v % "
     "width];\nbarrier();"),
    ("if (thread == 5u) total = $v;\nbarrier();\nif ($c) atomicAdd(total, $e);\nbarrier();\n$v ^= "
     "total;\nbarrier();"),
    "for (uint turn = 0; turn < gl_WorkGroupID.x; ++turn) {\n$U}",
    "if ((gl_WorkGroupID.x + $n) % 2u == 0u) {\n$U} else {\n$U}"};

const Rules kAssignments{"$v += $e;", "$v ^= $e;", "$v = $e + $v;", "kept[$i & 3u] -= $v * 3u;"};

// Each case has one selector, since lanes with different ones need not run together.
const Rules kBranches{
    "if ($c) {\n$B}", "if ($c) {\n$B} else {\n$B}",
    "switch ($e % 3u) {\ncase 0u:\n$Bbreak;\ncase 1u:\n$Bbreak;\ndefault:\n$B}",
    "for (uint left = $e % 4u; left > 0u; --left) {\n$B}",
    "for (uint left = 3u; left > 0u; --left) {\n$Bif ($c) break;\n$Bif ($c) continue;\n$B}"};

// The right side of && and || is a variable, since a compiler may evaluate it in all lanes.
const Rules kConditions{
    "($e < $e)",        "(int($e) >= int($e))", "(($e & 4u) != 0u)",         "($e % 3u == 0u)",
    "(lane < $n % 9u)", "($e > $e && $v < $v)", "($f < $f || $v % 5u == 0u)"};

class Writer {
 public:
  Writer(u64 seed, const Device& device) : random_(seed, "shader"), device_(device) {}

  std::string shader() {
    const bool reconverges = device_.features.contains("shaderMaximalReconvergence");
    return fmt::format(
               "#version 450\n{}{}{}",
               reconverges ? "#extension GL_EXT_maximal_reconvergence : require\n" : "",
               has_clusters() ? "#extension GL_KHR_shader_subgroup_clustered : require\n" : "",
               kOpening) +
           expand(
               "uint called(inout uint v0, uint v1, uint v2, uint v3) {\n$Bif ($c) return "
               "$e;\n$Breturn $e;\n}\n",
               1) +
           (reconverges ? "void main() [[maximally_reconverges]] {\n" : "void main() {\n") +
           expand(
               "const uint at = (gl_WorkGroupID.x * 128u + thread) * 8u;\n"
               "uint v0 = given[at], v1 = given[at + 1u], v2 = given[at + 2u], v3 = given[at + "
               "3u];\n"
               "for (uint k = 0; k < 4u; ++k) kept[k] = given[at + 4u + k];\n"
               "$U$Uv1 ^= called(v0, $e, v2, v3);\n$U"
               "made[at] = v0, made[at + 1u] = v1, made[at + 2u] = v2, made[at + 3u] = v3;\n"
               "for (uint k = 0; k < 4u; ++k) made[at + 4u + k] = kept[k];\n}\n",
               0);
  }

 private:
  static constexpr int kDeepestBranch = 3;
  static constexpr int kDeepestExpression = 3;

  [[nodiscard]] bool has_clusters() const { return device_.features.contains("subgroupClustered"); }
  u32 below(std::size_t limit) { return random_[drawn_++].word() % static_cast<u32>(limit); }
  std::string one_of(const Rules& rules, int depth) {
    return expand(rules[below(rules.size())], depth);
  }

  std::string expand(std::string_view rule, int depth) {
    std::string text;
    for (std::size_t i = 0; i < rule.size(); ++i)
      text += rule[i] == '$' ? part(rule[++i], depth) : std::string(1, rule[i]);
    return text;
  }

  std::string part(char letter, int depth) {
    switch (letter) {
      case 'v': return fmt::format("v{}", below(4));
      case 'n': return fmt::format("{}u", below(2) == 0 ? below(40) : below(~u32{0}));
      // The lavapipe that caps loops also loses a loop's stores to a private array at a computed
      // index.
      case 'i': return part(device_.loop_limit ? 'n' : 'v', depth);
      case 'f': return expand("float(int($v % 64u) - 20)", depth);
      case 'c': return one_of(kConditions, depth);
      case 'e': return expression(depth);
      default: return statements(letter == 'U', depth);
    }
  }

  std::string expression(int depth) {
    if (nesting_ == kDeepestExpression || below(8) < 2 + 2U * nesting_)
      return one_of(kLeaves, depth);
    ++nesting_;
    const u32 choice = below(16);
    std::string text = one_of(choice < 6 ? kCollectives : kArithmetic, depth);
    --nesting_;
    return text;
  }

  std::string statements(bool is_uniform, int depth) {
    std::string text;
    for (u32 count = 1 + below(is_uniform ? 3 : 2); count > 0; --count) {
      const u32 choice = depth >= kDeepestBranch ? 9 : below(10);
      text +=
          is_uniform && choice < 4 ? one_of(kExchanges, depth + 1)
          : is_uniform && choice == 4 && has_clusters()
              ? expand("$v += subgroupClusteredAdd($e, 4u) ^ subgroupClusteredMin($e, 2u);", depth)
          : choice < (is_uniform ? 8 : 3) ? one_of(kBranches, depth + 1)
                                          : one_of(kAssignments, depth);
      text += '\n';
    }
    return text;
  }

  RandomStream random_;
  const Device& device_;
  std::size_t drawn_ = 0;
  int nesting_ = 0;
};

}  // namespace

OneLaunch random_shader(u64 seed, const Device& device) {
  std::vector<u32> input(std::size_t{kBlocks} * kThreads * kWordsOfAThread);
  const RandomStream random(seed, "input");
  for (std::size_t i = 0; i < input.size(); ++i) input[i] = random[i].word();
  return {Api::vulkan,
          {.source = {fmt::format("random-{}.comp", seed), Writer(seed, device).shader()},
           .entry = "random"},
          {kBlocks},
          {kThreads},
          data_of(input),
          input.size() * sizeof(u32)};
}

}  // namespace lanewise::test
