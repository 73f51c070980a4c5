// Barriers, fences and atomics.

#include <bit>

#include "simulator/spirv/lowering.hpp"

namespace lanewise::sim::spirv {
namespace {

std::string name_of_fence(const Sync& sync, bool in_hlsl) {
  if (in_hlsl) {
    return sync.memory == kSharedMemory   ? "GroupMemoryBarrier()"
           : sync.memory == kBufferMemory ? "DeviceMemoryBarrier()"
                                          : "AllMemoryBarrier()";
  }
  if (sync.scope == Scope::subgroup) return "subgroupMemoryBarrier()";
  if (sync.scope == Scope::block) return "groupMemoryBarrier()";
  return sync.memory == kSharedMemory   ? "memoryBarrierShared()"
         : sync.memory == kBufferMemory ? "memoryBarrierBuffer()"
                                        : "memoryBarrier()";
}

std::optional<Op> combination_of(Word op) {
  switch (op) {
    case spv::OpAtomicLoad:
    case spv::OpAtomicStore:
    case spv::OpAtomicExchange:
    case spv::OpAtomicCompareExchange: return Op::copy;
    case spv::OpAtomicIIncrement:
    case spv::OpAtomicIAdd:
    case spv::OpAtomicFAddEXT: return Op::add;
    case spv::OpAtomicIDecrement:
    case spv::OpAtomicISub: return Op::subtract;
    case spv::OpAtomicSMin:
    case spv::OpAtomicUMin:
    case spv::OpAtomicFMinEXT: return Op::minimum;
    case spv::OpAtomicSMax:
    case spv::OpAtomicUMax:
    case spv::OpAtomicFMaxEXT: return Op::maximum;
    case spv::OpAtomicAnd: return Op::bit_and;
    case spv::OpAtomicOr: return Op::bit_or;
    case spv::OpAtomicXor: return Op::bit_xor;
    default: return std::nullopt;
  }
}

}  // namespace

Scope Lowering::scope_in(Id id) const {
  switch (shader_.number(id)) {
    case spv::ScopeInvocation: return Scope::thread;
    case spv::ScopeSubgroup: return Scope::subgroup;
    case spv::ScopeWorkgroup: return Scope::block;
    default: return Scope::device;
  }
}

Sync Lowering::sync_of(Id scope, Id semantics) {
  const u64 mask = shader_.number(semantics);
  const auto has = [&](Word bits) { return (mask & bits) != 0; };
  const bool does_both = has(spv::MemorySemanticsAcquireReleaseMask) ||
                         has(spv::MemorySemanticsSequentiallyConsistentMask);
  return {
      .scope = scope_in(scope),
      .memory = static_cast<u8>((has(spv::MemorySemanticsWorkgroupMemoryMask) ? kSharedMemory : 0) |
                                (has(semantics_of_device_memory()) ? kBufferMemory : 0)),
      .acquires = does_both || has(spv::MemorySemanticsAcquireMask),
      .releases = does_both || has(spv::MemorySemanticsReleaseMask),
      .makes_available = has(spv::MemorySemanticsMakeAvailableMask),
      .makes_visible = has(spv::MemorySemanticsMakeVisibleMask),
      .is_total = program_.model == MemoryModel::glsl};
}

void Lowering::lower_atomic(const Source& at, Op combine) {
  Pointer target = pointer(at[0]);
  if (target.variable != 0) module_.fail("an atomic is on a function's variable");
  Access& access = target.access;
  access.is_atomic = access.may_poll = true;
  access.is_private = false;
  access.scope = scope_in(at[1]);
  access.sync = sync_of(at[1], at[2]);
  // An atomic has no operand that says how its pointer is aligned.
  if (access.region == kNone)
    access.alignment = static_cast<u32>(std::bit_floor(layout_.size(target.stored)));
  if (at.op == spv::OpAtomicLoad) return define(at, load(target));
  if (at.op == spv::OpAtomicStore) return store(target, parts(at[3]));

  Scalar type = scalar(at.type);
  if (!is_float(type))
    type = integer_type(bits_of(type), at.op == spv::OpAtomicSMin || at.op == spv::OpAtomicSMax);
  const bool compares = at.op == spv::OpAtomicCompareExchange;
  const Registers operands =
      at.size() == 3 ? Registers{build_.constant(type, 1)} : parts(at[compares ? 4 : 3]);
  Registers old = variables(at.type);
  for (std::size_t i = 0; i < old.size(); ++i, access.offset += bits_of(type) / 8) {
    Instruction atomic{.op = Op::atomic,
                       .type = type,
                       .out = {old[i]},
                       .in = {target.base, target.index, operands.at(i)},
                       .immediate = build_.access(access),
                       .combine = combine};
    if (compares) atomic.in.push_back(part(at[5]));
    build_.emit(is_float(type) && combine == Op::add ? with_float_rules(atomic) : atomic);
    access.alignment = 1;
  }
  for (Register& each : old)
    each = build_.undefined_if(target.is_outside, each,
                               "takes the result of an atomic outside its image");
  define(at, old);
}

bool Lowering::lower_synchronization(const Source& at) {
  if (const auto combine = combination_of(at.op)) {
    lower_atomic(at, *combine);
  } else if (at.op == spv::OpMemoryBarrier) {
    Sync sync = sync_of(at[0], at[1]);
    constexpr Word kClasses = Word{spv::MemorySemanticsUniformMemoryMask} |
                              spv::MemorySemanticsWorkgroupMemoryMask |
                              spv::MemorySemanticsImageMemoryMask;
    const u64 classes = shader_.number(at[1]) & kClasses;
    sync.name = build_.text(classes == spv::MemorySemanticsImageMemoryMask ? "memoryBarrierImage()"
                            : classes == spv::MemorySemanticsUniformMemoryMask && sync.memory == 0
                                ? "memoryBarrierBuffer()"
                                : name_of_fence(sync, program_.is_hlsl));
    build_.emit({.op = Op::fence, .immediate = build_.sync(sync)});
  } else if (at.op == spv::OpControlBarrier) {
    const bool of_block = scope_in(at[0]) >= Scope::block;
    Sync sync = sync_of(at[1], at[2]);
    // GLSL's barrier() orders shared memory, though older compilers do not say so.
    if (of_block && program_.model == MemoryModel::glsl && shader_.number(at[2]) == 0)
      sync = {.scope = Scope::block, .memory = kSharedMemory, .acquires = true, .releases = true};
    sync.name = build_.text(!of_block          ? "subgroupBarrier()"
                            : program_.is_hlsl ? "barrier"
                                               : "barrier()");
    build_.emit({of_block ? Op::barrier : Op::subgroup_barrier,
                 Scalar::u32,
                 {},
                 of_block ? Registers{{}, {}, take_rounds()} : Registers{company(), {}},
                 build_.sync(sync)});
    if (of_block) meet_again_if(build_.word(1));
  } else {
    return false;
  }
  return true;
}

}  // namespace lanewise::sim::spirv
