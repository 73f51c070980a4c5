// Shuffles, votes, matches, reductions and barriers.

#include <algorithm>

#include "common/text.hpp"
#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

constexpr u64 kLastLane = kWarpLanes - 1;
constexpr u64 kBarriersOfABlock = 16;

Sync sync_of_all(Scope scope, TextId name, bool same_place = true) {
  return {.scope = scope,
          .memory = kAllMemory,
          .acquires = true,
          .releases = true,
          .same_place = same_place,
          .name = name};
}

}  // namespace

Register Lowering::take_mask(std::size_t index) {
  if (!modifiers_.take("sync")) throw NotCovered();
  const Register mask = read(index, Scalar::u32);
  return mask == Register() ? build_.constant(Scalar::u64, u64{1} << 32)
                            : mask;  // It names no lane.
}

// Lanes meet only at instructions with the same qualifiers. Without a mask, the lanes that happen
// to be there take part.
Register Lowering::together(Instruction instruction, Register mask) {
  instruction.in.insert(instruction.in.begin(), mask);
  const Register result =
      build_.variable(instruction.op == Op::match ? Scalar::u32 : instruction.type);
  instruction.out = {result};
  build_.emit(std::move(instruction));
  return result;
}

Register Lowering::ballot(Register flag, Register mask) {
  return together({Op::ballot, Scalar::u32, {}, {flag}, qualifiers()}, mask);
}

// The same for opcodes that differ only in the order of their modifiers.
TextId Lowering::qualifiers() {
  std::vector<std::string> words = split(at_.statement->opcode, '.');
  std::sort(words.begin() + 1, words.end());
  return build_.text(join(words, "."));
}

// At the edge of its segment, a lane keeps its own value.
void Lowering::lower_shuffle() {
  enum Mode : std::size_t { up, down, butterfly, indexed };
  const std::size_t mode = modifiers_.require_one({"up", "down", "bfly", "idx"});
  modifiers_.take("b32");
  const Register lane = build_.built_in(BuiltIn::lane);
  const Register limits = read(3, Scalar::u32);
  const Register amount = on_words(Op::bit_and, read(2, Scalar::u32), kLastLane);
  const Register segment = on_words(Op::bit_and, on_words(Op::shift_right, limits, 8), kLastLane);
  const Register within = on_words(Op::bit_xor, segment, kLastLane);
  const Register first = build_.both(lane, segment);
  const Register edge = build_.either(first, build_.both(limits, within));
  const Register source = mode == indexed
                              ? build_.either(first, build_.both(amount, within))
                              : apply(std::array{Op::subtract, Op::add, Op::bit_xor}.at(mode),
                                      Scalar::u32, lane, amount);
  const Register is_inside =
      mode >= butterfly && build_.known(edge) == kLastLane
          ? build_.word(1)
          : build_.compare((mode == up ? kGreater : kLess) | kEqual, Scalar::i32, source, edge);
  const Register value = together({Op::shuffle,
                                   Scalar::u32,
                                   {},
                                   {read(1, Scalar::u32), build_.select(is_inside, source, lane)},
                                   qualifiers()},
                                  take_mask(4));
  write_both(value, Scalar::u32, is_inside);
}

void Lowering::lower_vote() {
  enum Mode : std::size_t { each, any, all, uniform };
  const std::size_t mode = modifiers_.require_one({"ballot", "any", "all", "uni"});
  modifiers_.take_type();
  const Register given = predicate(operand(1));
  const Register mask = take_mask(2);
  const auto has = [&](Outcomes outcome, Register flag) {
    return build_.compare(outcome, Scalar::u32, ballot(flag, mask), {});
  };
  Register result = mode == each  ? ballot(given, mask)
                    : mode == any ? has(kUnequal, given)
                                  : has(kEqual, build_.negation(given));
  if (mode == uniform) result = build_.either(result, has(kEqual, given));
  write(operand(0), result, Scalar::u32);
}

void Lowering::lower_match() {
  const bool wants_all = modifiers_.require_one({"any", "all"}) == 1;
  const Scalar type = modifiers_.take_type().scalar;
  const Register mask = take_mask(2);
  const Register alike = together({Op::match, type, {}, {read(1, type)}, qualifiers()}, mask);
  if (!wants_all) return write(operand(0), alike, Scalar::u32);
  const Register are_all = build_.compare(kEqual, Scalar::u32, alike, ballot(build_.word(1), mask));
  write_both(build_.select(are_all, alike, {}), Scalar::u32, are_all);
}

void Lowering::lower_reduction() {
  constexpr std::array kOps{Op::add,     Op::minimum, Op::maximum,
                            Op::bit_and, Op::bit_or,  Op::bit_xor};
  const Op combine = kOps.at(modifiers_.require_one({"add", "min", "max", "and", "or", "xor"}));
  const Scalar type = modifiers_.take_type().scalar;
  if (is_float(type)) throw NotCovered();
  const Instruction reduce{Op::reduce,  type,        {},     {read(1, type), {}, {}},
                           Scan::total, Scalar::u32, combine};
  write(operand(0), together(reduce, take_mask(2)), type);
}

void Lowering::lower_warp() {
  switch (at_.operation.opcode) {
    case Opcode::shfl: return lower_shuffle();
    case Opcode::vote: return lower_vote();
    case Opcode::match: return lower_match();
    case Opcode::redux: return lower_reduction();
    case Opcode::activemask:
      return write(operand(0), ballot(build_.word(1), {}), modifiers_.take_type().scalar);
    default: break;
  }
  const Register there = ballot(build_.word(1), take_mask(1));
  const Register elected =
      apply(Op::count_leading_zeros, Scalar::u32, apply(Op::reverse_bits, Scalar::u32, there));
  write_both(elected, Scalar::u32,
             build_.compare(kEqual, Scalar::u32, elected, build_.built_in(BuiltIn::lane)));
}

void Lowering::check_barrier(Register number, Register count, bool waits) {
  constexpr FindingKind kKind = FindingKind::divergent_barrier;
  const char* const alike = "A warp comes to a barrier as a whole.";
  build_.require(build_.compare(kLess, Scalar::u32, number, build_.word(kBarriersOfABlock)),
                 {kKind, "names barrier {}", "A block's barriers are numbered 0 to 15."}, number);
  build_.require_uniform(number, Scalar::u32, {kKind, "gives a barrier's number", alike});
  const Register is_whole =
      build_.compare(kEqual, Scalar::u32, on_words(Op::bit_and, count, kLastLane), {});
  build_.require(
      waits ? is_whole : build_.both(is_whole, build_.compare(kUnequal, Scalar::u32, count, {})),
      {kKind, "gives a barrier a count of {} threads", "It must be a multiple of 32, above 0."},
      count);
  build_.require_uniform(count, Scalar::u32, {kKind, "gives a barrier's count of threads", alike});
}

void Lowering::lower_barrier() {
  if (modifiers_.take("warp")) {
    if (!warp_sync_)
      warp_sync_ = build_.sync(sync_of_all(Scope::subgroup, build_.text("__syncwarp()")));
    return build_.emit(
        {.op = Op::subgroup_barrier, .in = {take_mask(0)}, .immediate = *warp_sync_});
  }
  modifiers_.take("cta");
  const bool is_aligned = modifiers_.take("aligned") || at_.operation.opcode == Opcode::bar;
  const auto vote =
      modifiers_.take("red") ? modifiers_.take_one({"popc", "and", "or"}) : std::nullopt;
  const bool waits = vote || modifiers_.take("sync");
  const std::size_t first = vote ? 1 : 0;
  const bool is_counted = has_operand(2 * first + 1);
  if (!waits && !(modifiers_.take("arrive") && is_counted)) throw NotCovered();
  const char* const name = !waits ? "bar.arrive" : is_counted ? "bar.sync" : "__syncthreads()";
  Sync sync = sync_of_all(Scope::block, build_.text(name), is_aligned);
  sync.acquires = sync.waits = waits;
  // The inlined copies of one statement are one barrier.
  const auto [known, is_new] = barriers_.try_emplace(at_.statement);
  if (is_new) known->second = build_.sync(sync);
  Instruction barrier{
      Op::barrier,
      Scalar::u32,
      {},
      {read(first, Scalar::u32), is_counted ? read(first + 1, Scalar::u32) : Register()},
      known->second};
  check_barrier(barrier.in[0], barrier.in[1], waits);
  if (!vote) return build_.emit(barrier);
  modifiers_.take_type();
  barrier.in.push_back(predicate(operand(is_counted ? 3 : 2)));
  barrier.out = {build_.variable(Scalar::u32), build_.variable(Scalar::u32)};
  build_.emit(barrier);
  write(operand(0),
        vote == 0U ? barrier.out[0]
                   : build_.compare(vote == 1U ? kEqual : kUnequal, Scalar::u32,
                                    barrier.out[vote == 1U ? 1 : 0], {}),
        Scalar::u32);
}

}  // namespace lanewise::sim::ptx
