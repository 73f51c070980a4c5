// Shuffles, votes, matches, reductions and barriers.

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

constexpr u64 kLastLane = kWarpLanes - 1;

Sync sync_of_all(Scope scope, TextId name, bool same_place = true) {
  return {.scope = scope,
          .memory = kSharedMemory | kBufferMemory,
          .acquires = true,
          .releases = true,
          .same_place = same_place,
          .name = name};
}

}  // namespace

// Without a mask, the lanes that happen to be there take part.
Register Lowering::together(Instruction instruction, std::optional<std::size_t> mask_operand) {
  Register mask = mask_operand ? read(*mask_operand, Scalar::u32) : Register();
  if (mask_operand && !modifiers_.take("sync")) throw NotCovered();
  if (mask_operand && mask == Register())
    mask = build_.constant(Scalar::u64, u64{1} << 32);  // It names no lane.
  instruction.in.insert(instruction.in.begin(), mask);
  const Register result =
      build_.variable(instruction.op == Op::match ? Scalar::u32 : instruction.type);
  if (instruction.op != Op::subgroup_barrier) instruction.out = {result};
  build_.emit(std::move(instruction));
  return result;
}

// At the edge of its segment, a lane keeps its own value.
void Lowering::lower_shuffle() {
  const auto mode = modifiers_.take_one({"up", "down", "bfly", "idx"});
  if (!mode) throw NotCovered();
  modifiers_.take("b32");
  const Register lane = build_.built_in(BuiltIn::lane);
  const Register amount = on_words(Op::bit_and, read(2, Scalar::u32), kLastLane);
  const Register segment =
      on_words(Op::bit_and, on_words(Op::shift_right, read(3, Scalar::u32), 8), kLastLane);
  const Register within = on_words(Op::bit_xor, segment, kLastLane);
  const Register first = build_.both(lane, segment);
  const Register edge = build_.either(first, build_.both(read(3, Scalar::u32), within));
  const Register source = mode == 3U
                              ? build_.either(first, build_.both(amount, within))
                              : apply(std::array{Op::subtract, Op::add, Op::bit_xor}.at(*mode),
                                      Scalar::u32, lane, amount);
  const Register is_inside =
      build_.compare((mode == 0U ? kGreater : kLess) | kEqual, Scalar::i32, source, edge);
  const Register value = together({Op::shuffle,
                                   Scalar::u32,
                                   {},
                                   {read(1, Scalar::u32), build_.select(is_inside, source, lane)}},
                                  4);
  write_both(value, Scalar::u32, is_inside);
}

void Lowering::lower_vote() {
  const auto mode = modifiers_.take_one({"ballot", "any", "all", "uni"});
  modifiers_.take_type();
  if (!mode) throw NotCovered();
  const Register given = predicate(operand(1));
  Register result =
      together({Op::ballot, Scalar::u32, {}, {mode == 2U ? build_.negation(given) : given}}, 2);
  if (mode == 3U) {
    modifiers_ = Modifiers("vote.sync");
    result = build_.both(
        build_.compare(kUnequal, Scalar::u32, result, {}),
        build_.compare(kUnequal, Scalar::u32,
                       together({Op::ballot, Scalar::u32, {}, {build_.negation(given)}}, 2), {}));
  }
  write(
      operand(0),
      mode == 0U ? result : build_.compare(mode == 1U ? kUnequal : kEqual, Scalar::u32, result, {}),
      Scalar::u32);
}

void Lowering::lower_match() {
  const bool wants_all = modifiers_.take_one({"any", "all"}) == 1U;
  const Scalar type = modifiers_.take_type().scalar;
  const Register alike = together({Op::match, type, {}, {read(1, type)}}, 2);
  if (!wants_all) return write(operand(0), alike, Scalar::u32);
  modifiers_ = Modifiers("match.sync");
  const Register are_all = build_.compare(
      kEqual, Scalar::u32, alike, together({Op::ballot, Scalar::u32, {}, {build_.word(1)}}, 2));
  write_both(build_.select(are_all, alike, {}), Scalar::u32, are_all);
}

void Lowering::lower_barrier() {
  if (modifiers_.take("warp")) {
    together({.op = Op::subgroup_barrier, .immediate = *warp_sync_}, 0);
    return;
  }
  modifiers_.take("cta");
  const bool is_aligned = modifiers_.take("aligned") || modifiers_.name() == "bar";
  const auto vote =
      modifiers_.take("red") ? modifiers_.take_one({"popc", "and", "or"}) : std::nullopt;
  const bool waits = vote || modifiers_.take("sync");
  const std::size_t first = vote ? 1 : 0;
  const bool is_counted = at_->operands.size() > 2 * first + 1;
  if (!waits && !(modifiers_.take("arrive") && is_counted)) throw NotCovered();
  const char* const name = !waits ? "bar.arrive" : is_counted ? "bar.sync" : "__syncthreads()";
  Sync sync = sync_of_all(Scope::block, build_.text(name), is_aligned);
  sync.acquires = sync.waits = waits;
  Instruction barrier{
      Op::barrier,
      Scalar::u32,
      {},
      {read(first, Scalar::u32), is_counted ? read(first + 1, Scalar::u32) : Register()},
      build_.sync(sync)};
  if (!vote) return build_.emit(barrier);
  modifiers_.take_type();
  barrier.in.push_back(predicate(at_->operands.back()));
  barrier.out = {build_.variable(Scalar::u32), build_.variable(Scalar::u32)};
  build_.emit(barrier);
  write(operand(0),
        vote == 0U ? barrier.out[0]
                   : build_.compare(vote == 1U ? kEqual : kUnequal, Scalar::u32,
                                    barrier.out[vote == 1U ? 1 : 0], {}),
        Scalar::u32);
}

bool Lowering::lower_warp() {
  const std::string name = modifiers_.name();
  if (name == "shfl") {
    lower_shuffle();
  } else if (name == "vote") {
    lower_vote();
  } else if (name == "match") {
    lower_match();
  } else if (name == "bar" || name == "barrier") {
    if (!warp_sync_)
      warp_sync_ = build_.sync(sync_of_all(Scope::subgroup, build_.text("__syncwarp()")));
    lower_barrier();
  } else if (name == "activemask") {
    write(operand(0),
          together({Op::ballot, modifiers_.take_type().scalar, {}, {build_.word(1)}}, std::nullopt),
          Scalar::u32);
  } else if (name == "elect") {
    const Register there = together({Op::ballot, Scalar::u32, {}, {build_.word(1)}}, 1);
    const Register first =
        apply(Op::count_leading_zeros, Scalar::u32, apply(Op::reverse_bits, Scalar::u32, there));
    write_both(first, Scalar::u32,
               build_.compare(kEqual, Scalar::u32, first, build_.built_in(BuiltIn::lane)));
  } else if (name == "redux") {
    const auto which = modifiers_.take_one({"add", "min", "max", "and", "or", "xor"});
    const Scalar type = modifiers_.take_type().scalar;
    if (!which || is_float(type)) throw NotCovered();
    const Op combine =
        std::array{Op::add, Op::minimum, Op::maximum, Op::bit_and, Op::bit_or, Op::bit_xor}.at(
            *which);
    write(
        operand(0),
        together(
            {.op = Op::reduce, .type = type, .in = {read(1, type), {}, {}}, .combine = combine}, 2),
        type);
  } else {
    return false;
  }
  return true;
}

}  // namespace lanewise::sim::ptx
