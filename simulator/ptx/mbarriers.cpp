// The barrier in shared memory that cuda::barrier is made of. Its bits are opaque. Here the upper
// word is how many arrivals a phase takes, and the lower one counts all arrivals so far.

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {

Register Lowering::phase_of(Register state) {
  const Registers words = build_.regrouped({state}, 64, 32);
  return apply(Op::divide, Scalar::u32, words[0], words[1]);
}

bool Lowering::lower_mbarrier() {
  if (modifiers_.name() != "mbarrier") return false;
  const auto step = modifiers_.take_one({"init", "inval", "arrive", "test_wait", "try_wait"});
  if (!step) throw NotCovered();
  modifiers_.ignore({"b64", "cta", "release", "acquire", "noComplete"});
  const bool is_setting = *step < 2;
  const bool arrives = *step == 2;
  Access access{
      .alignment = 8, .is_atomic = !is_setting, .may_poll = !is_setting, .scope = Scope::block};
  if (!is_setting) access.sync = {Scope::block, kSharedMemory | kBufferMemory, !arrives, arrives};
  Instruction made = access_at(operand(is_setting ? 0 : 1), access, take_space());
  made.type = Scalar::u64;
  if (is_setting) {
    made.op = Op::store;
    made.in.push_back(
        build_.regrouped({{}, step == 0U ? read(1, Scalar::u32) : Register()}, 32, 64).at(0));
    build_.emit(made);
    return true;
  }

  made.op = arrives ? Op::atomic : Op::load;
  made.out = {build_.variable(Scalar::u64)};
  if (arrives) {
    const Register count = at_->operands.size() > 2 ? read(2, Scalar::u32) : build_.word(1);
    made.in.push_back(build_.convert(Scalar::u64, Scalar::u32, count));
  }
  build_.emit(made);
  if (arrives) {
    write(operand(0), made.out[0], Scalar::u64);
    return true;
  }
  const Register awaited =
      modifiers_.take("parity") ? read(2, Scalar::u32) : phase_of(read(2, Scalar::u64));
  write(operand(0),
        on_words(Op::bit_and, apply(Op::bit_xor, Scalar::u32, phase_of(made.out[0]), awaited), 1),
        Scalar::u32);
  return true;
}

}  // namespace lanewise::sim::ptx
