// Every operation, with the expression that each side runs. Those that are not the API's own are
// in cuda_warp.glsl, or in op_forms.cuh and op_forms.glsl.

#include <fmt/core.h>

#include <algorithm>

#include "course/exercises/ops/references.hpp"

namespace lanewise::ops {
namespace {

using Table = std::vector<Operation>;

std::vector<Value> all_types() { return {"u32", "i32", "f32", "u64", "f64"}; }
std::vector<Value> integer_types() { return {"u32", "i32", "u64"}; }
std::vector<Value> redux_types() { return {"u32", "i32"}; }
std::vector<Value> no_type() { return {"u32"}; }

constexpr i64 kSlowRounds = 16;
constexpr i64 kSlowestRounds = 4;
constexpr const char* kPartitioned = "GL_NV_shader_subgroup_partitioned";

// The built-in form again, in case a promise that the lanes stay together makes it cheaper.
void add_uniform_form(Operation& operation) {
  const Form& builtin = operation.forms.front();
  operation.forms.push_back({"uniform", builtin.glsl,
                             builtin.extension + ", GL_EXT_subgroup_uniform_control_flow",
                             no_type(), true});
}

// Through the header, on the older vote instructions.
Form arb_form(std::string glsl) {
  return {.name = "arb",
          .glsl = std::move(glsl),
          .extension = "GL_ARB_shader_ballot, GL_ARB_shader_group_vote",
          .arb_votes = true};
}

void add_shuffles(Table& table) {
  const auto add = [&](std::string name, const std::string& call, std::vector<Form> forms,
                       Reference reference, std::string meaning) {
    std::string cuda = call;
    cuda.replace(cuda.find("mask"), 4, "kAllLanes");
    table.push_back({std::move(name), call, cuda, std::move(forms), all_types(),
                     std::move(reference), std::move(meaning)});
  };
  const std::string edge =
      "Past the edge CUDA gives the lane's own value, and GLSL an undefined one.";
  const std::string segments = "GLSL has no `width`.";

  add("shuffle", "__shfl_sync(mask, v, source)",
      {{"builtin", "subgroupShuffle(v, source)", "shuffle"}},
      moved([](const Warp& warp, u32 lane) { return warp.sources[lane]; }),
      "CUDA takes `source` modulo 32; in GLSL, one out of range is undefined.");
  add("shuffle-up", "__shfl_up_sync(mask, v, 3)",
      {{"builtin", "or_own(lane() >= 3, subgroupShuffleUp(v, 3), v)", "shuffle_relative"},
       {"header", "shfl_up(v, 3)", "shuffle"}},
      shuffled(Shuffle::up, 3), edge);
  add("shuffle-down", "__shfl_down_sync(mask, v, 3)",
      {{"builtin", "or_own(lane() + 3 < kWidth, subgroupShuffleDown(v, 3), v)", "shuffle_relative"},
       {"header", "shfl_down(v, 3)", "shuffle"}},
      shuffled(Shuffle::down, 3), edge);
  add("shuffle-xor", "__shfl_xor_sync(mask, v, 3)",
      {{"builtin", "subgroupShuffleXor(v, 3)", "shuffle"}}, shuffled(Shuffle::butterfly, 3), "");
  add("broadcast", "__shfl_sync(mask, v, 2)",
      {{"builtin", "subgroupBroadcast(v, 2)", "ballot"}, {"header", "shfl(v, 2)", "shuffle"}},
      shuffled(Shuffle::index, 2),
      "GLSL's lane must be the same in all lanes, and a constant before SPIR-V 1.5.");
  add("broadcast-first", "__shfl_sync(mask, v, 0)",
      {{"builtin", "subgroupBroadcastFirst(v)", "ballot"}, {"header", "shfl(v, 0)", "shuffle"}},
      shuffled(Shuffle::index, 0), "GLSL reads the lowest active lane, which need not be lane 0.");
  add("rotate", "__shfl_sync(mask, v, lane() + 3)", {{"header", "shfl(v, lane() + 3)", "shuffle"}},
      moved([](const Warp& warp, u32 lane) { return (lane + 3) % warp.width(); }),
      "`subgroupRotate` needs Vulkan 1.4 or an extension, and a newer compiler.");

  add("segment-shuffle", "__shfl_sync(mask, v, source, 8)",
      {{"header", "shfl(v, source, 8)", "shuffle"}}, moved([](const Warp& warp, u32 lane) {
        return shuffle_source(Shuffle::index, lane, warp.sources[lane], 8, warp.width());
      }),
      segments);
  add("segment-shuffle-up", "__shfl_up_sync(mask, v, 3, 8)",
      {{"header", "shfl_up(v, 3, 8)", "shuffle"}}, shuffled(Shuffle::up, 3, 8), segments);
  add("segment-shuffle-down", "__shfl_down_sync(mask, v, 3, 8)",
      {{"header", "shfl_down(v, 3, 8)", "shuffle"}}, shuffled(Shuffle::down, 3, 8), segments);
  add("segment-shuffle-xor", "__shfl_xor_sync(mask, v, 9, 8)",
      {{"header", "shfl_xor(v, 9, 8)", "shuffle"}}, shuffled(Shuffle::butterfly, 9, 8),
      segments + " CUDA may read an earlier segment, but not a later one.");

  add("quad-broadcast", "__shfl_sync(mask, v, 2, 4)",
      {{"builtin", "subgroupQuadBroadcast(v, 2)", "quad"}, {"header", "shfl(v, 2, 4)", "shuffle"}},
      shuffled(Shuffle::index, 2, 4), "");
  for (const auto& [name, glsl, offset] : {std::tuple{"horizontal", "Horizontal", 1U},
                                           {"vertical", "Vertical", 2U},
                                           {"diagonal", "Diagonal", 3U}}) {
    add(fmt::format("quad-swap-{}", name), fmt::format("__shfl_xor_sync(mask, v, {})", offset),
        {{"builtin", fmt::format("subgroupQuadSwap{}(v)", glsl), "quad"}},
        shuffled(Shuffle::butterfly, offset), "");
  }
}

void add_votes(Table& table) {
  const auto add = [&](std::string name, const std::string& call, std::vector<Form> forms,
                       Reference reference, Operands operands, std::string meaning = "") {
    std::string cuda = call;
    if (const auto at = cuda.find("(mask"); at != std::string::npos)
      cuda.replace(at + 1, 4, "kAllLanes");
    table.push_back({std::move(name), call, cuda, std::move(forms), no_type(), std::move(reference),
                     std::move(meaning), operands});
  };
  const auto count = [](const Votes& votes) {
    return static_cast<u64>(std::count(votes.begin(), votes.end(), true));
  };
  const std::string empty = "Of an empty ballot, GLSL's is undefined.";
  const std::string hoisted =
      "It has no operand, so a compiler may reuse one result; the cost is that of using it.";

  add("all", "__all_sync(mask, v != 0) != 0",
      {{"builtin", "subgroupAll(v != 0)", "vote"},
       {"any", "!subgroupAny(v == 0)", "vote"},
       arb_form("all(v != 0)")},
      voted([=](const Votes& votes) { return truth(count(votes) == votes.size()); }),
      Operands::true_but_one);
  add("any", "__any_sync(mask, v != 0) != 0",
      {{"builtin", "subgroupAny(v != 0)", "vote"}, arb_form("any(v != 0)")},
      voted([=](const Votes& votes) { return truth(count(votes) > 0); }), Operands::false_but_one);
  add_uniform_form(table.back());
  add("all-equal", "all_equal(v)",
      {{"builtin", "subgroupAllEqual(v)", "vote"},
       {"shuffle", "all(v == shfl(v, 0))", "vote, shuffle"},
       arb_form("all(v == shfl(v, 0))")},
      all_equal(), Operands::equal_but_one,
      "CUDA has no such call. `__match_all_sync` serves for integers, and floats take a shuffle "
      "and a vote.");
  table.back().types = all_types();
  add("elect", "v ^ ((__activemask() & lanemask_lt()) == 0)",
      {{"builtin", "v ^ uint(subgroupElect())"},
       {"ballot", "v ^ uint(popc(activemask() & lanemask_lt()) == 0)", "ballot"}},
      flipped_by([](u32 lane, u32 /*width*/) { return lane == 0 ? 1 : 0; }), Operands::any,
      hoisted);
  add("active-mask", "v ^ __activemask()", {{"builtin", "v ^ subgroupBallot(true).x", "ballot"}},
      flipped_by([](u32 /*lane*/, u32 width) { return (u64{1} << std::min(width, 32U)) - 1; }),
      Operands::any, hoisted);
  add("ballot", "__ballot_sync(mask, v != 0)",
      {{"builtin", "subgroupBallot(v != 0)", "ballot"}, arb_form("ballot(v != 0)")}, voted(mask_of),
      Operands::coin_flips, "GLSL's has four words, and covers whichever lanes are active.");
  add_uniform_form(table.back());
  add("ballot-count", "__popc(__ballot_sync(mask, v != 0))",
      {{"builtin", "subgroupBallotBitCount(subgroupBallot(v != 0))", "ballot"},
       {"header", "popc(ballot(v != 0))", "ballot"},
       arb_form("popc(ballot(v != 0))")},
      voted(count), Operands::coin_flips);
  add("ballot-exclusive-count", "__popc(__ballot_sync(mask, v != 0) & lanemask_lt())",
      {{"builtin", "subgroupBallotExclusiveBitCount(subgroupBallot(v != 0))", "ballot"},
       {"header", "popc(ballot(v != 0) & lanemask_lt())", "ballot"}},
      lanes_below_that_voted(), Operands::coin_flips);
  add("ballot-lowest", "__ffs(__ballot_sync(mask, v != 0)) - 1",
      {{"builtin", "subgroupBallotFindLSB(subgroupBallot(v != 0))", "ballot"},
       {"header", "ffs(ballot(v != 0)) - 1", "ballot"}},
      voted([](const Votes& votes) {
        return std::find(votes.begin(), votes.end(), true) - votes.begin();
      }),
      Operands::coin_flips, empty);
  add("ballot-highest", "31 - __clz(__ballot_sync(mask, v != 0))",
      {{"builtin", "subgroupBallotFindMSB(subgroupBallot(v != 0))", "ballot"},
       {"one-word", "highest(ballot(v != 0))", "ballot"},
       arb_form("highest(ballot(v != 0))")},
      voted([](const Votes& votes) {
        return votes.rend() - std::find(votes.rbegin(), votes.rend(), true) - 1;
      }),
      Operands::coin_flips, empty);
}

void add_reductions(Table& table) {
  struct Kind {
    const char* name;
    const char* glsl;
    Combine how;
    const char* combine;
    Operands operands;
    const char* meaning;
  };
  const char* const order = "The order of a float reduction is the driver's choice.";
  const char* const nan = "CUDA skips a NaN; Vulkan may assume that there is none.";
  for (const Kind& kind : {Kind{"add", "Add", Combine::add, "a + b", Operands::summable, order},
                           {"mul", "Mul", Combine::mul, "a * b", Operands::factors, order},
                           {"min", "Min", Combine::min, "min(a, b)", Operands::any, nan},
                           {"max", "Max", Combine::max, "max(a, b)", Operands::any, nan},
                           {"and", "And", Combine::bit_and, "a & b", Operands::mostly_ones, ""},
                           {"or", "Or", Combine::bit_or, "a | b", Operands::mostly_zeros, ""},
                           {"xor", "Xor", Combine::bit_xor, "a ^ b", Operands::any, ""}}) {
    const bool bitwise = kind.how >= Combine::bit_and;
    const std::string redux = fmt::format("__reduce_{}_sync", kind.name);
    Operation reduce{.name = fmt::format("reduce-{}", kind.name),
                     .intrinsic = redux + "(mask, v)",
                     .cuda = fmt::format("{}({}, v)", bitwise ? "REDUX_BITS" : "REDUX", redux),
                     .forms = {{"builtin", fmt::format("subgroup{}(v)", kind.glsl), "arithmetic"},
                               {"shuffles", "butterfly(v, kWidth)", "shuffle"}},
                     .types = bitwise ? integer_types() : all_types(),
                     .reference = reduced(kind.how),
                     .meaning = kind.meaning,
                     .operands = kind.operands,
                     .combine = kind.combine,
                     .rounds = kSlowRounds};
    if (kind.how == Combine::mul) reduce.intrinsic = reduce.cuda = "butterfly(v)";
    if (kind.how != Combine::mul)
      reduce.forms.push_back(
          {"atomic", fmt::format("{}_in_shared(v)", kind.name), "", redux_types()});
    if (bitwise)
      reduce.forms.push_back(
          {"header", fmt::format("reduce_{}(v)", kind.name), "arithmetic", {"u64"}});
    if (kind.how == Combine::add) {
      add_uniform_form(reduce);
      reduce.forms.push_back({"partition",
                              "subgroupPartitionedAddNV(v, lanemask_le() | lanemask_gt())",
                              kPartitioned, no_type()});
    }
    table.push_back(reduce);
    if (kind.how != Combine::add && kind.how != Combine::max) continue;

    reduce.name = fmt::format("clustered-{}", kind.name);
    reduce.intrinsic = reduce.cuda = "butterfly(v, 4)";
    reduce.forms = {{"builtin", fmt::format("subgroupClustered{}(v, 4)", kind.glsl), "clustered"},
                    {"shuffles", "butterfly(v, 4)", "shuffle"}};
    reduce.reference = reduced(kind.how, 4);
    table.push_back(reduce);
  }

  for (const auto& [name, glsl] :
       {std::pair{"inclusive", "Inclusive"}, {"exclusive", "Exclusive"}}) {
    const std::string call = fmt::format("{}_scan(v)", name);
    table.push_back({.name = fmt::format("{}-scan", name),
                     .intrinsic = call,
                     .cuda = call,
                     .forms = {{"builtin", fmt::format("subgroup{}Add(v)", glsl), "arithmetic"},
                               {"header", call, "shuffle_relative"}},
                     .types = all_types(),
                     .reference = scanned(name[0] == 'i'),
                     .meaning = "The order of a float scan is the driver's choice.",
                     .operands = Operands::summable,
                     .rounds = kSlowRounds});
  }
}

void add_matches(Table& table) {
  const std::string meaning = "CUDA compares bits, and GLSL values: pass it the bits of a float.";
  table.push_back(
      {.name = "match-any",
       .intrinsic = "__match_any_sync(mask, v)",
       .cuda = "__match_any_sync(kAllLanes, v)",
       .forms = {{"partition", "subgroupPartitionNV(bits_of(v))", kPartitioned},
                 {"portable", "match_any(v)", "ballot, shuffle"}},
       .types = all_types(),
       .reference = matched_any(),
       .meaning = meaning + " The cost grows with the number of distinct values, here 8.",
       .operands = Operands::eight_values,
       .rounds = kSlowestRounds});
  table.push_back({.name = "match-all",
                   .intrinsic = "__match_all_sync(mask, v, &equal)",
                   .cuda = "match_all(v)",
                   .forms = {{"partition", "partition_all(v)", kPartitioned},
                             {"portable", "match_all(v)", "ballot, shuffle, vote"},
                             arb_form("match_all(v)")},
                   .types = all_types(),
                   .reference = matched_all(),
                   .meaning = meaning,
                   .operands = Operands::equal_but_one,
                   .rounds = kSlowRounds});
}

void add_barriers(Table& table) {
  table.push_back({.name = "syncwarp",
                   .intrinsic = "__syncwarp()",
                   .cuda = "trade<false>(v, thread_index() ^ 1)",
                   .forms = {{"builtin", "trade_in_warp(v, thread_index() ^ 1)"},
                             {"shared-only", "trade_in_warp_shared_only(v, thread_index() ^ 1)",
                              "GL_KHR_memory_scope_semantics"}},
                   .types = no_type(),
                   .reference = shuffled(Shuffle::butterfly, 1),
                   .meaning = "`__syncwarp` brings lanes together again; `subgroupBarrier` waits "
                              "only for active ones.",
                   .rounds = kSlowRounds});
  table.push_back(
      {.name = "syncthreads",
       .intrinsic = "__syncthreads()",
       .cuda = "trade<true>(v, BLOCK - 1 - thread_index())",
       .forms = {{"builtin", "trade_in_block(v, BLOCK - 1 - thread_index())"}},
       .types = no_type(),
       .reference = moved([](const Warp& block, u32 thread) { return block.width() - 1 - thread; }),
       .meaning = "`__syncthreads` orders global memory too, and `barrier` only shared memory.",
       .spans_block = true,
       .rounds = kSlowRounds});
}

void add_atomics(Table& table) {
  const std::string extensions = "GL_EXT_shader_atomic_float or _int64 for those types";
  for (const auto& [space, counter] :
       {std::pair{"shared", Counter::shared}, {"global", Counter::global}}) {
    Operation atomic{.name = fmt::format("atomic-{}", space),
                     .intrinsic = fmt::format("atomicAdd(&{}_counter, v)", space),
                     .cuda = "add_and_read(counters, v, true)",
                     .forms = {{"builtin", "add_and_read(v, true)", extensions}},
                     .types = all_types(),
                     .reference = added_to_counter(),
                     .meaning = counter == Counter::global ? "CUDA's flushes denormal floats." : "",
                     .operands = Operands::signs,
                     .counter = counter,
                     .rounds = counter == Counter::global ? 2 : 1};
    table.push_back(atomic);

    atomic.name += "-aggregated";
    atomic.intrinsic = fmt::format("if (lane == 0) atomicAdd(&{}_counter, warp_sum)", space);
    atomic.cuda = "add_and_read(counters, REDUX(__reduce_add_sync, v), lane() == 0)";
    atomic.forms = {
        {"builtin", "add_and_read(subgroupAdd(v), subgroupElect())", "arithmetic; " + extensions},
        {"header", "add_and_read(reduce_add(v), lane() == 0)",
         "arithmetic, shuffle; " + extensions},
        {"by-compiler", "add_and_read(v, true)", "", redux_types()}};
    atomic.rounds = kSlowestRounds;
    table.push_back(atomic);
  }
}

}  // namespace

std::vector<Operation> table() {
  Table all;
  for (const auto add :
       {add_shuffles, add_votes, add_reductions, add_matches, add_barriers, add_atomics})
    add(all);
  return all;
}

}  // namespace lanewise::ops
