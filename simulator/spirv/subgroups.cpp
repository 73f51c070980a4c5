// Subgroup operations, from four that the machine has: ballot, match, shuffle and reduce.

#include <cmath>

#include "simulator/spirv/lowering.hpp"

namespace lanewise::sim::spirv {
namespace {

constexpr std::size_t kBallotWords = 4;
constexpr const char* kClusterTooLarge =
    "asks for clusters of {} lanes, which is more than its subgroup has";

struct Reduction {
  Op combine;
  bool has_sign = false;
};

// From OpGroupNonUniformIAdd to OpGroupNonUniformLogicalXor.
constexpr std::array<Reduction, 16> kReductions{{
    {Op::add},
    {Op::add},
    {Op::multiply},
    {Op::multiply},
    {Op::minimum, true},
    {Op::minimum},
    {Op::minimum},
    {Op::maximum, true},
    {Op::maximum},
    {Op::maximum},
    {Op::bit_and},
    {Op::bit_or},
    {Op::bit_xor},
    {Op::bit_and},
    {Op::bit_or},
    {Op::bit_xor},
}};

u64 identity_of(Op combine, Scalar type) {
  if (is_float(type)) {
    return from_double(type, combine == Op::multiply  ? 1
                             : combine == Op::minimum ? HUGE_VAL
                             : combine == Op::maximum ? -HUGE_VAL
                                                      : 0);
  }
  const u64 least = is_signed(type) ? sign_bit_of(type) : 0;
  return combine == Op::multiply                            ? 1
         : combine == Op::maximum                           ? least
         : combine == Op::minimum || combine == Op::bit_and ? ~least
                                                            : 0;
}

}  // namespace

Registers Lowering::collective(Instruction instruction, std::size_t results) {
  instruction.in.insert(instruction.in.begin(), company());
  const bool gives_lanes = instruction.op == Op::ballot || instruction.op == Op::match;
  for (std::size_t i = 0; i < (gives_lanes ? ceil_div(width_, 32U) : results); ++i) {
    instruction.out.push_back(build_.variable(gives_lanes ? Scalar::u32 : instruction.type));
  }
  Registers made = instruction.out;
  build_.emit(std::move(instruction));
  if (gives_lanes) made.resize(kBallotWords);
  return made;
}

Registers Lowering::ballot(Register condition) {
  return collective({Op::ballot, Scalar::u32, {}, {condition}});
}

Register Lowering::vote_in_quad(Op combine, Register holds) {
  const Register quad =
      build_.compute(Op::divide, Scalar::u32, {build_.built_in(BuiltIn::lane), build_.word(4)});
  return collective({.op = Op::reduce, .in = {holds, quad, {}}, .combine = combine})[0];
}

Register Lowering::any_of(const Registers& words) {
  Register all;
  for (const Register word : words) all = build_.either(all, word);
  return build_.compare(kUnequal, Scalar::u32, all, {});
}

// -1 if there is none.
Register Lowering::lowest_lane(const Registers& words) {
  Register lane = build_.word(kNone);
  for (std::size_t i = words.size(); i-- > 0;) {
    const Register bit =
        build_.highest_bit(Scalar::u32, build_.both(words[i], negated(Scalar::u32, words[i])));
    lane = build_.select(any_of({words[i]}),
                         build_.compute(Op::add, Scalar::u32, {bit, build_.word(32 * i)}), lane);
  }
  return lane;
}

Registers Lowering::lanes_below(Register lane) {
  Registers words(kBallotWords);
  for (u32 i = 0; 32 * i < width_; ++i) {
    const Register count =
        build_.compute(Op::subtract, Scalar::u32,
                       {build_.compute(Op::maximum, Scalar::u32, {lane, build_.word(u64{32} * i)}),
                        build_.word(u64{32} * i)});
    words[i] =
        build_.compute(Op::bit_xor, Scalar::u32,
                       {build_.compute(Op::shift_left, Scalar::u32, {build_.word(kNone), count}),
                        build_.word(kNone)});
  }
  return words;
}

Registers Lowering::shuffled(Id value, Register lane) {
  Registers all = parts(value);
  const bool is_boolean =
      shader_.innermost(module_.definition(value).type).kind == Type::Kind::boolean;
  for (Register& each : all) {
    each = collective({Op::shuffle, scalar_in(value), {}, {each, lane}})[0];
    if (is_boolean) each = build_.both(each, build_.word(1));
  }
  return all;
}

Register Lowering::same_in_subgroup(Register number) {
  if (build_.known(number)) return number;
  const Register first =
      collective({Op::shuffle, Scalar::u32, {}, {number, lowest_lane(ballot(build_.word(1)))}})[0];
  return build_.undefined_if(
      any_of(ballot(build_.compare(kUnequal, Scalar::u32, number, first))), number,
      "gives {} where all the lanes of its subgroup must give the same number", number);
}

Register Lowering::lane_in_quad(Register index) {
  const Register first = build_.both(build_.built_in(BuiltIn::lane), build_.word(~3U));
  const Register lane = build_.undefined_if(
      build_.compare(kGreater, Scalar::u32, index, build_.word(3)),
      build_.compute(Op::add, Scalar::u32, {first, index}), "reads lane {} of a quad", index);
  if (build_.known(index)) return lane;
  return build_.undefined_if(
      build_.compare(kUnequal, Scalar::u32, vote_in_quad(Op::minimum, index),
                     vote_in_quad(Op::maximum, index)),
      lane, "gives {} where all the lanes of its quad must give the same number", index);
}

std::optional<Registers> Lowering::subgroup_vote(const Source& at, Id value) {
  const auto all_of = [&](Register holds) {
    return Registers{build_.negation(any_of(ballot(build_.negation(holds))))};
  };
  switch (at.op) {
    case spv::OpGroupNonUniformElect:
      return Registers{build_.compare(kEqual, Scalar::u32, build_.built_in(BuiltIn::lane),
                                      lowest_lane(ballot(build_.word(1))))};
    case spv::OpGroupNonUniformAll:
    case spv::OpSubgroupAllKHR: return all_of(part(value));
    case spv::OpGroupNonUniformAny:
    case spv::OpSubgroupAnyKHR: return Registers{any_of(ballot(part(value)))};
    case vulkan::kOpQuadAll: return Registers{vote_in_quad(Op::bit_and, part(value))};
    case vulkan::kOpQuadAny: return Registers{vote_in_quad(Op::bit_or, part(value))};
    case spv::OpGroupNonUniformBallot:
    case spv::OpSubgroupBallotKHR: return ballot(part(value));
    case spv::OpGroupNonUniformBroadcastFirst:
    case spv::OpSubgroupFirstInvocationKHR:
      return shuffled(value, lowest_lane(ballot(build_.word(1))));
    case spv::OpGroupNonUniformAllEqual:
    case spv::OpSubgroupAllEqualKHR: {
      const Registers own = parts(value);
      const Registers first = shuffled(value, lowest_lane(ballot(build_.word(1))));
      Register is_equal = build_.word(1);
      for (std::size_t i = 0; i < own.size(); ++i)
        is_equal =
            build_.both(is_equal, build_.compare(kEqual, scalar_in(value), own[i], first[i]));
      return all_of(is_equal);
    }
    case spv::OpGroupNonUniformPartitionNV: {
      const Scalar type = scalar_in(value);
      Registers alike(kBallotWords, build_.word(kNone));
      for (Register each : parts(value)) {
        // As numbers, the two zeros are equal.
        if (is_float(type))
          each = build_.select(build_.compare(kEqual, type, each, build_.constant(type, 0)),
                               build_.constant(type, 0), each);
        const Registers words = collective({Op::match, type, {}, {each}});
        for (std::size_t i = 0; i < kBallotWords; ++i) alike[i] = build_.both(alike[i], words[i]);
      }
      return alike;
    }
    default: return std::nullopt;
  }
}

// What is read from a ballot. Only the bits of lanes that exist count.
std::optional<Registers> Lowering::subgroup_ballot(const Source& at) {
  if (at.op < spv::OpGroupNonUniformInverseBallot || at.op > spv::OpGroupNonUniformBallotFindMSB)
    return std::nullopt;
  const bool counts = at.op == spv::OpGroupNonUniformBallotBitCount;
  const auto add = [&](Register a, Register b) {
    return build_.compute(Op::add, Scalar::u32, {a, b});
  };
  Register lane = build_.built_in(BuiltIn::lane);
  Register end = build_.word(width_);
  if (counts && at[1] != spv::GroupOperationReduce)
    end = add(lane, build_.word(at[1] == spv::GroupOperationInclusiveScan ? 1 : 0));
  Registers words = lanes_below(end);
  for (std::size_t i = 0; i < kBallotWords; ++i)
    words[i] = build_.both(words[i], parts(at[counts ? 2 : 1]).at(i));
  if (at.op == spv::OpGroupNonUniformInverseBallot) {
    for (Register& word : words) word = same_in_subgroup(word);
  }

  Register result;
  if (at.op == spv::OpGroupNonUniformBallotBitExtract) lane = word_in(at[2]);
  for (std::size_t i = 0; i < kBallotWords; ++i) {
    if (counts) {
      result = add(result, build_.compute(Op::count_ones, Scalar::u32, {words[i]}));
    } else if (at.op == spv::OpGroupNonUniformBallotFindMSB) {
      result = build_.select(any_of({words[i]}),
                             add(build_.highest_bit(Scalar::u32, words[i]), build_.word(32 * i)),
                             result);
    } else {
      const Register place = build_.compute(Op::subtract, Scalar::u32, {lane, build_.word(32 * i)});
      result = build_.either(
          result, build_.both(build_.compute(Op::shift_right, Scalar::u32, {words[i], place}),
                              build_.word(1)));
    }
  }
  if (at.op == spv::OpGroupNonUniformBallotFindLSB) result = lowest_lane(words);
  if (at.op >= spv::OpGroupNonUniformBallotFindLSB) {
    result = build_.undefined_if(build_.negation(any_of(words)), result,
                                 "looks for a lane in a ballot that has none");
  } else if (at.op == spv::OpGroupNonUniformBallotBitExtract) {
    result = build_.both(
        build_.undefined_if(build_.compare(kGreater | kEqual, Scalar::u32, lane, end), result,
                            "reads the bit of lane {}, which is outside its subgroup", lane),
        build_.word(1));
  }
  return Registers{build_.convert(scalar(at.type), Scalar::u32, result)};
}

std::optional<Register> Lowering::source_lane(const Source& at) {
  const auto apply = [&](Op op, Register a, Register b) {
    return build_.compute(op, Scalar::u32, {a, b});
  };
  const auto lane = [&] { return build_.built_in(BuiltIn::lane); };
  switch (at.op) {
    case spv::OpSubgroupReadInvocationKHR: return same_in_subgroup(word_in(at[1]));
    case spv::OpGroupNonUniformBroadcast: return same_in_subgroup(word_in(at[2]));
    case spv::OpGroupNonUniformShuffle: return word_in(at[2]);
    case spv::OpGroupNonUniformShuffleXor: return apply(Op::bit_xor, lane(), word_in(at[2]));
    case spv::OpGroupNonUniformShuffleUp:
      return apply(Op::subtract, lane(), apply(Op::minimum, word_in(at[2]), build_.word(1 << 30)));
    case spv::OpGroupNonUniformShuffleDown:
      return apply(Op::add, lane(), apply(Op::minimum, word_in(at[2]), build_.word(1 << 30)));
    case spv::OpGroupNonUniformQuadSwap:
      return apply(Op::bit_xor, lane(), build_.word(shader_.number(at[2]) + 1));
    case spv::OpGroupNonUniformQuadBroadcast: return lane_in_quad(word_in(at[2]));
    case spv::OpGroupNonUniformRotateKHR: {
      const u64 last = (at.size() > 3 ? shader_.number(at[3]) : width_) - 1;
      const Register turned = apply(
          Op::bit_and, apply(Op::add, lane(), same_in_subgroup(word_in(at[2]))), build_.word(last));
      return build_.undefined_if(
          build_.word(last >= width_ ? 1 : 0),
          apply(Op::bit_or, turned, apply(Op::bit_and, lane(), build_.word(~last))),
          kClusterTooLarge, build_.word(last + 1));
    }
    default: return std::nullopt;
  }
}

std::optional<Registers> Lowering::subgroup_arithmetic(const Source& at) {
  if (at.op < spv::OpGroupNonUniformIAdd || at.op > spv::OpGroupNonUniformLogicalXor)
    return std::nullopt;
  const auto [combine, has_sign] = kReductions.at(at.op - spv::OpGroupNonUniformIAdd);
  const Scalar type = is_float(scalar(at.type)) ? scalar(at.type)
                                                : integer_type(bits_of(scalar(at.type)), has_sign);
  Word operation = at[1];
  Register group;
  u64 cluster = 0;
  if (operation == spv::GroupOperationClusteredReduce) {
    cluster = shader_.number(at[3]);
    group = build_.compute(Op::divide, Scalar::u32,
                           {build_.built_in(BuiltIn::lane), build_.word(cluster)});
    operation = spv::GroupOperationReduce;
  } else if (operation >= spv::GroupOperationPartitionedReduceNV) {
    group = lowest_lane(parts(at[3]));
    operation -= spv::GroupOperationPartitionedReduceNV;
  }
  if (operation > spv::GroupOperationExclusiveScan)
    not_covered(fmt::format("the group operation {}", at[1]));

  const Register identity = build_.constant(
      type, identity_of(combine, type) & (at.op >= spv::OpGroupNonUniformLogicalAnd ? 1 : ~u64{0}));
  Registers all = parts(at[2]);
  for (Register& each : all) {
    Instruction reduce{.op = Op::reduce,
                       .type = type,
                       .in = {each, group, identity},
                       .immediate = static_cast<Scan>(operation),
                       .combine = combine};
    if (is_float(type) && (combine == Op::add || combine == Op::multiply)) {
      reduce = with_float_rules(reduce);
      if (floats_.approximates) reduce.accuracy = Accuracy::as_permitted;
    }
    each = build_.undefined_if(build_.word(cluster > width_ ? 1 : 0), collective(reduce)[0],
                               kClusterTooLarge, build_.word(cluster));
    if (is_float(type) && (combine == Op::minimum || combine == Op::maximum)) {
      each = build_.undefined_if(build_.compare(kUnordered, type, each, each), each,
                                 "takes the minimum or maximum of lanes that all have a NaN");
    }
  }
  return all;
}

bool Lowering::lower_subgroup(const Source& at) {
  const bool has_scope =
      (at.op >= spv::OpGroupNonUniformElect && at.op <= spv::OpGroupNonUniformQuadSwap) ||
      at.op == spv::OpGroupNonUniformRotateKHR;
  const Id value = at.size() > (has_scope ? 1U : 0U) ? at[has_scope ? 1 : 0] : 0;
  std::optional<Registers> made = subgroup_vote(at, value);
  if (!made) made = subgroup_ballot(at);
  if (!made) made = subgroup_arithmetic(at);
  if (const auto lane = made ? std::nullopt : source_lane(at)) made = shuffled(value, *lane);
  if (made) define(at, *made);
  return made.has_value();
}

}  // namespace lanewise::sim::spirv
