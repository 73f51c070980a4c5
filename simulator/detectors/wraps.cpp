#include "simulator/detectors/wraps.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lanewise::sim {
namespace {

constexpr i64 kWordValues = i64{1} << 32;

u64 row_key(const Step& step, Register value) {
  return u64{step.subgroup.number} << 32 | value.row();
}

bool is_followed(const Instruction& at) {
  if (is_float(at.type) || bits_of(at.type) < 32) return false;
  switch (at.op) {
    case Op::convert: return !is_float(at.from) && bits_of(at.from) >= 32;
    case Op::copy:
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::shift_left:
    case Op::bit_or:
    case Op::select:
    case Op::offset_of: return true;
    default: return false;
  }
}

// Nothing, if it is too large to be an address.
std::optional<i64> exact_result(const Step& step, i64 a, i64 b) {
  const Instruction& at = step.instruction();
  i64 result = 0;
  bool overflows = false;
  if (at.op == Op::offset_of)
    overflows = __builtin_mul_overflow(b, step.grid.program->access_of(at).stride, &b);
  switch (at.op) {
    case Op::subtract: overflows = __builtin_sub_overflow(a, b, &result); break;
    case Op::multiply: overflows = __builtin_mul_overflow(a, b, &result); break;
    case Op::shift_left:
      overflows = b < 0 || b >= 32 || __builtin_mul_overflow(a, i64{1} << b, &result);
      break;
    // Compilers write a sum so where its terms share no bit.
    case Op::bit_or:
      overflows = a < 0 || b < 0 || (a & b) != 0 || bits_of(at.type) > 32;
      [[fallthrough]];
    default: overflows = __builtin_add_overflow(a, b, &result) || overflows;
  }
  return overflows ? std::nullopt : std::optional(result);
}

}  // namespace

void WrapCheck::block_started(const Block& block) {
  if (block.seat >= rows_.size()) rows_.resize(block.seat + 1);
  rows_[block.seat].clear();
}

const WrapCheck::Row* WrapCheck::row_of(const Step& step, Register value) const {
  const auto& rows = rows_[step.block.seat];
  const auto found = rows.find(row_key(step, value));
  return found == rows.end() ? nullptr : &found->second;
}

// Nothing for a word that could be a large number or a negative one.
std::optional<WrapCheck::Exact> WrapCheck::exact_of(const Step& step, Register value,
                                                    u32 lane) const {
  constexpr i64 kSmall = 1 << 24;
  if (const Row* row = row_of(step, value); row != nullptr && row->lanes.has(lane))
    return row->exact[lane];
  const auto bits = static_cast<i64>(step.subgroup.registers.get(value, lane));
  if (value.is_wide() || bits < kWordValues / 2) return Exact{bits};
  return bits >= kWordValues - kSmall ? std::optional(Exact{bits - kWordValues}) : std::nullopt;
}

// Nothing, if the result's bits will tell it, or if it cannot be known.
std::optional<WrapCheck::Exact> WrapCheck::result_of(const Step& step, u32 lane) const {
  const Instruction& at = step.instruction();
  const Register first = at.op != Op::select
                             ? at.in[0]
                             : at.in[step.subgroup.registers.get(at.in[0], lane) != 0 ? 1 : 2];
  std::optional<Exact> made = exact_of(step, first, lane);
  if (made && at.in.size() == 2) {
    const std::optional<Exact> second = exact_of(step, at.in[1], lane);
    const auto value = second ? exact_result(step, made->value, second->value) : std::nullopt;
    if (!value) return std::nullopt;
    made = {*value, std::min(made->wrapped_at, second->wrapped_at)};
  }
  if (!made) return std::nullopt;
  if (at.out[0].is_wide()) return made->wrapped_at != kNone ? made : std::nullopt;
  if (made->value >= 0 && made->value < kWordValues / 2) return std::nullopt;
  // Where 64 bits are cut to 32, the other half may well be kept elsewhere.
  if (first.is_wide()) return std::nullopt;
  if (made->value < kWordValues) made->wrapped_at = kNone;
  if (made->value >= kWordValues && made->wrapped_at == kNone) made->wrapped_at = step.pc;
  return made;
}

void WrapCheck::note_lost_bytes(const Step& step) {
  const Instruction& at = step.instruction();
  const RegisterFile& registers = step.subgroup.registers;
  lost_.lanes = {};
  for (const std::size_t operand : {0, 1}) {
    const Row* row = row_of(step, at.in[operand]);
    if (row == nullptr) continue;
    const u64 unit = operand == 0 ? 1 : step.grid.program->access_of(at).stride;
    (row->lanes & step.lanes).for_each([&](u32 lane) {
      const Exact& exact = row->exact[lane];
      const u64 lost = static_cast<u64>(exact.value) - registers.get(at.in[operand], lane);
      if (exact.wrapped_at == kNone || lost == 0 || lost >> kRangeBits != 0) return;
      lost_.lanes |= Lanes::only(lane);
      lost_.exact[lane] = {static_cast<i64>(lost * unit), exact.wrapped_at};
    });
  }
}

void WrapCheck::stepped(const Step& step) {
  const Instruction& at = step.instruction();
  if (is_access(at.op)) note_lost_bytes(step);
  auto& rows = rows_[step.block.seat];
  const bool follows = is_followed(at);
  for (const Register out : at.out) {
    const Lanes inexact = (follows ? step.lanes : Lanes()).where([&](u32 lane) {
      const std::optional<Exact> made = result_of(step, lane);
      if (made) rows[row_key(step, out)].exact[lane] = *made;
      return made.has_value();
    });
    if (const auto row = rows.find(row_key(step, out)); row != rows.end())
      row->second.lanes = (row->second.lanes - step.lanes) | inexact;
  }
}

void WrapCheck::accessed(const AccessEvent& event) {
  if (!event.memory.is_allocation()) return;
  (lost_.lanes & event.step.lanes).for_each([&](u32 lane) {
    const u64 offset = event.offset(lane);
    const u64 meant = offset + static_cast<u64>(lost_.exact[lane].value);
    if (meant >= event.memory.size) return;
    const Actor actor = event.step.actor(lane);
    const Actor wrapper{actor.grid, actor.block, actor.slot, lost_.exact[lane].wrapped_at};
    findings_.add(FindingKind::out_of_bounds, wrapper, wrapper, [&](Finding& finding) {
      const std::string deed = fmt::format("{} {}", event.how.op == Op::load ? "reads" : "writes",
                                           variable_at(actor, event.window, offset));
      finding.message = fmt::format(
          "{}: {} of {} {} in place of {}, since its index overflowed 32 bits at {}. Compute it in "
          "64 bits.",
          line_of(actor), thread_of(actor), block_of(actor), deed,
          variable_at(actor, event.window, meant), line_of(wrapper, actor));
      add_location(finding, wrapper, "overflows 32 bits");
      add_location(finding, actor, deed);
      name_buffer(finding, actor, event.memory, meant);
    });
  });
}

}  // namespace lanewise::sim
