// The barrier in shared memory that cuda::barrier is made of. Its bits are opaque. Here the upper
// word is how many arrivals a phase takes, and the lower one counts all arrivals so far.

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

Access use_of_mbarrier(bool arrives) {
  return {.alignment = 8,
          .is_atomic = true,
          .may_poll = true,
          .scope = Scope::block,
          .sync = {Scope::block, kAllMemory, !arrives, arrives}};
}

}  // namespace

Register Lowering::phase_of(Register state) {
  const Registers words = build_.regrouped({state}, 64, 32);
  return apply(Op::divide, Scalar::u32, words[0], words[1]);
}

// Returns its state before.
Register Lowering::arrive_at_mbarrier(Register address, Register count) {
  const Register state = build_.variable(Scalar::u64);
  build_.emit({Op::atomic,
               Scalar::u64,
               {state},
               {address, {}, build_.convert(Scalar::u64, Scalar::u32, count)},
               build_.access(use_of_mbarrier(true))});
  return state;
}

void Lowering::lower_mbarrier() {
  enum Step : std::size_t { init, inval, arrive, test_wait, try_wait };
  const std::size_t step =
      modifiers_.require_one({"init", "inval", "arrive", "test_wait", "try_wait"});
  modifiers_.ignore({"b64", "cta", "release", "acquire", "noComplete"});
  const Register address = generic_address(operand(step <= inval ? 0 : 1), take_space());
  if (step <= inval) {
    const Registers state =
        build_.regrouped({{}, step == init ? read(1, Scalar::u32) : Register()}, 32, 64);
    // cuda::pipeline invalidates with nothing to order its warp's earlier arrivals.
    return move_at(Op::store, Scalar::u64, {address, {}},
                   {.alignment = 8, .is_atomic = step == inval, .scope = Scope::block}, state);
  }
  if (step == arrive) {
    const Register count = has_operand(2) ? read(2, Scalar::u32) : build_.word(1);
    return write(operand(0), arrive_at_mbarrier(address, count), Scalar::u64);
  }
  if (step == try_wait && has_operand(3)) operand(3);  // how long it may wait
  const Register state = build_.variable(Scalar::u64);
  move_at(Op::load, Scalar::u64, {address, {}}, use_of_mbarrier(false), {state});
  const Register awaited =
      modifiers_.take("parity") ? read(2, Scalar::u32) : phase_of(read(2, Scalar::u64));
  write(operand(0),
        on_words(Op::bit_and, apply(Op::bit_xor, Scalar::u32, phase_of(state), awaited), 1),
        Scalar::u32);
}

}  // namespace lanewise::sim::ptx
