// cp.async. A copy writes its target at some time between its start and the wait for it. So here it
// writes there at both: at first a value that is undefined, and at the wait the real one, which the
// thread keeps in a queue until then.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

constexpr u64 kMostPendingCopies = 256;

// An entry of the queue has the words of a copy, and then its target, its group and its kind.
constexpr u64 kLargestCopy = 16;
constexpr u64 kEntryBytes = 32;

Access shared_target(u32 bytes) {
  return {.offset = kSharedWindow, .stride = 1, .alignment = bytes};
}

}  // namespace

Lowering::CopyQueue& Lowering::copy_queue() {
  if (copies_) return *copies_;
  const u32 region = build_.region({.name = "the pending copies",
                                    .space = Space::local,
                                    .size = kMostPendingCopies * kEntryBytes,
                                    .is_stack = true});
  return copies_.emplace(CopyQueue{region, changeable(Scalar::u32), changeable(Scalar::u32),
                                   changeable(Scalar::u32), changeable(Scalar::u32), subroutine()});
}

void Lowering::move_in_queue(Op op, Register number, u64 offset, const Registers& words) {
  move_at(op, Scalar::u32, {{}, on_words(Op::bit_and, number, kMostPendingCopies - 1)},
          {.region = copies_->region, .offset = offset, .stride = kEntryBytes}, words);
}

// The first `wanted` bytes, and then zeros. The rest of the source is not touched.
Registers Lowering::read_for_copy(Register address, u32 bytes, Register wanted) {
  Registers words(bytes / 4);
  for (Register& word : words) build_.assign(word = changeable(Scalar::u32), {});
  const Register is_whole =
      build_.compare(kGreater | kEqual, Scalar::u32, wanted, build_.word(bytes));
  lower_if(is_whole, [&] {
    move_at(Op::load, Scalar::u32, {address, {}}, {.alignment = bytes}, words);
  });

  const Register left = changeable(Scalar::u32);
  build_.assign(left, build_.select(is_whole, {}, wanted));
  if (build_.known(is_whole) == 1U) return words;
  const Label again = build_.label();
  build_.start(again);
  lower_if(build_.compare(kUnequal, Scalar::u32, left, {}), [&] {
    build_.assign(left, on_words(Op::subtract, left, 1));
    Register byte = build_.variable(Scalar::u8);
    move_at(Op::load, Scalar::u8, {address, left}, {.stride = 1}, {byte});
    byte = build_.convert(Scalar::u32, Scalar::u8, byte);
    for (u64 i = 0; i < words.size(); ++i) {
      // A shift by a word or more gives zero.
      const Register shift = on_words(Op::subtract, on_words(Op::shift_left, left, 3), 32 * i);
      build_.assign(words[i],
                    build_.either(words[i], apply(Op::shift_left, Scalar::u32, byte, shift)));
    }
    build_.jump(again);
  });
  return words;
}

void Lowering::start_copy() {
  const bool has_policy = modifiers_.take("L2::cache_hint");
  const std::size_t operands = at_.statement->operands.size() - (has_policy ? 1 : 0);
  if (has_policy) operand(operands);
  take_cache_hints();
  const auto bytes = static_cast<u32>(build_.known(read(2, Scalar::u32)).value_or(0));
  if (!modifiers_.take_one({"shared", "shared::cta"}) || !modifiers_.take("global") ||
      (bytes != 4 && bytes != 8 && bytes != kLargestCopy))
    throw NotCovered();
  const Register target = build_.convert(
      Scalar::u32, Scalar::u64,
      on_addresses(Op::subtract, generic_address(operand(0), StateSpace::shared), kSharedWindow));
  const Register source = generic_address(operand(1), StateSpace::global);
  Register wanted = build_.word(bytes);
  if (operands > 3) {
    const bool is_flag =
        is_register(operand(3)) && at_.instance->variable(operand(3).variable).type == "pred";
    wanted = is_flag ? build_.select(predicate(operand(3)), {}, wanted) : read(3, Scalar::u32);
  }
  build_.require(
      build_.compare(kLess | kEqual, Scalar::u32, wanted, build_.word(bytes)),
      {FindingKind::undefined, fmt::format("reads {{}} bytes for a cp.async of {}", bytes)},
      wanted);

  CopyQueue& queue = copy_queue();
  const Register pending = apply(Op::subtract, Scalar::u32, queue.issued, queue.finished);
  lower_if(build_.compare(kEqual, Scalar::u32, pending, build_.word(kMostPendingCopies)), [&] {
    give_up({fmt::format("more than {} pending copies of a thread", kMostPendingCopies)});
  });
  Registers words = read_for_copy(source, bytes, wanted);
  const std::pair kind(build_.place(), bytes);
  const auto number = std::ranges::find(queue.kinds, kind) - queue.kinds.begin();
  if (std::cmp_equal(number, queue.kinds.size())) queue.kinds.push_back(kind);
  move_in_queue(Op::store, queue.issued, 0, words);
  move_in_queue(Op::store, queue.issued, kLargestCopy, {target, queue.groups, build_.word(number)});
  build_.assign(queue.issued, on_words(Op::add, queue.issued, 1));
  for (Register& word : words) {
    word = build_.compute(
        {.op = Op::undefined_if,
         .in = {word, build_.word(1), {}},
         .immediate = build_.text("starts a cp.async whose target is read before the wait for it"),
         .combine = Op::store});  // which makes a use of it a race
  }
  move_at(Op::store, Scalar::u32, {{}, target}, shared_target(bytes), words);
}

void Lowering::wait_for_copies(Register below_group) {
  build_.assign(copy_queue().awaited, below_group);
  go_to(copies_->finish);
}

// Each copy is finished at its own line, which is the one that a race should name.
void Lowering::lower_finishing_of_copies() {
  CopyQueue& queue = *copies_;
  const Label next = build_.label();
  const Label done = build_.label();
  const auto go_on_if = [&](Register condition) {
    const Label goes_on = build_.label();
    build_.branch(condition, goes_on, done);
    build_.start(goes_on);
  };
  build_.start(queue.finish.entry);
  go_on_if(build_.compare(kUnequal, Scalar::u32, queue.finished, queue.issued));
  const Registers entry{build_.variable(Scalar::u32), build_.variable(Scalar::u32),
                        build_.variable(Scalar::u32)};
  move_in_queue(Op::load, queue.finished, kLargestCopy, entry);
  go_on_if(build_.compare(kLess, Scalar::i32, entry[1], queue.awaited));
  for (std::size_t kind = 0; kind < queue.kinds.size(); ++kind) {
    const u32 bytes = queue.kinds[kind].second;
    build_.return_to(queue.kinds[kind].first);
    lower_if(build_.compare(kEqual, Scalar::u32, entry[2], build_.word(kind)), [&] {
      Registers words(bytes / 4);
      std::ranges::generate(words, [&] { return build_.variable(Scalar::u32); });
      move_in_queue(Op::load, queue.finished, 0, words);
      move_at(Op::store, Scalar::u32, {{}, entry[0]}, shared_target(bytes), words);
      build_.jump(next);
    });
  }
  build_.start(next);
  build_.assign(queue.finished, on_words(Op::add, queue.finished, 1));
  build_.jump(queue.finish.entry);
  build_.start(done);
  return_from(queue.finish);
}

// Whatever is not covered is found before a wait is written, as that holds a label.
void Lowering::lower_copy() {
  if (!modifiers_.take("async")) throw NotCovered();
  if (modifiers_.take("bulk"))
    return modifiers_.take("prefetch") ? lower_hint() : throw NotCovered();
  enum Step : std::size_t { commit_group, wait_group, wait_all, mbarrier };
  const auto step = modifiers_.take_one({"commit_group", "wait_group", "wait_all", "mbarrier"});
  if (!step) return start_copy();

  const Register groups = copy_queue().groups;
  if (*step == commit_group || *step == wait_all)
    build_.assign(groups, on_words(Op::add, groups, 1));
  Register below =
      step == wait_group ? apply(Op::subtract, Scalar::u32, groups, read(0, Scalar::u32)) : groups;
  // The barrier hears of the copies when they end, and here they end at once. Without .noinc it
  // expects one arrival more, which only leaves the order to keep.
  Register address;
  const bool counts = step == mbarrier && modifiers_.take("noinc");
  if (step == mbarrier) {
    modifiers_.ignore({"arrive", "b64"});
    address = generic_address(operand(0), take_space());
    below = on_words(Op::add, groups, 1);
  }
  if (!modifiers_.all_taken() || at_.used_operands != low_mask(at_.statement->operands.size()))
    throw NotCovered();
  if (step != commit_group) wait_for_copies(below);
  if (step == mbarrier) arrive_at_mbarrier(address, build_.word(counts ? 1 : 0));
}

}  // namespace lanewise::sim::ptx
