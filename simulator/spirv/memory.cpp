// Variables, pointers, loads and stores.

#include <algorithm>
#include <bit>

#include "simulator/spirv/lowering.hpp"

namespace lanewise::sim::spirv {
namespace {

constexpr u64 kLargestInRegisters = 1024;  // bytes
constexpr u64 kLargestShared = u64{1} << (kSharedRangeBits - 1);
constexpr u64 kLongestCheckedArray = u64{1} << 29;
constexpr std::size_t kMostPartsAtOnce = 16;

struct Leaf {
  u64 offset;
  Scalar type;
};

}  // namespace

Value Lowering::declare(const Source& variable) {
  try {
    return declare_covered(variable);
  } catch (const Unsupported&) {
    return {.gap = std::current_exception()};
  }
}

Value Lowering::declare_covered(const Source& variable) {
  const Id id = variable.result;
  const Id pointee = type(variable.type).element;
  require_covered(shader_.innermost(pointee).id);
  const std::string name = module_.name(id);
  Pointer made{.stored = {pointee},
               .access = {.scope = Scope::thread, .is_private = true, .name = build_.text(name)}};
  switch (variable[0]) {
    case spv::StorageClassInput:
      return declare_local(
          variable,
          built_in(module_.decoration(id, spv::DecorationBuiltIn).value_or(spv::BuiltInMax),
                   pointee));
    case spv::StorageClassPrivate:
    case spv::StorageClassFunction:
      return declare_local(variable,
                           variable.size() > 1 ? std::optional(parts(variable[1])) : std::nullopt);
    case spv::StorageClassWorkgroup: place_in_shared_memory(variable, made); break;
    case spv::StorageClassPushConstant:
    case spv::StorageClassUniform:
    case spv::StorageClassUniformConstant:
    case spv::StorageClassStorageBuffer: place_in_argument(variable, made); break;
    default:
      not_covered("the storage class " +
                  vulkan::name_of_last_operand(spv::OpTypeForwardPointer, {1, variable[0]}));
  }
  apply_decorations(made.access, id);
  return {.pointer = made};
}

void Lowering::place_in_argument(const Source& variable, Pointer& made) {
  const auto binding = std::ranges::find_if(interface_.bindings, [&](const vulkan::Binding& each) {
    return std::ranges::count(each.variables, variable.result) > 0;
  });
  const bool is_pushed = binding == interface_.bindings.end();
  if (is_pushed && variable[0] != spv::StorageClassPushConstant)
    not_covered("this kind of descriptor");
  const bool has_handles = !is_pushed && binding->has_handles();
  made.access.region = build_.region(
      {.name = is_pushed ? "the block of push constants" : binding->name,
       .space = is_pushed || has_handles || binding->uniform ? Space::constant : Space::buffer,
       .argument = static_cast<u32>(binding - interface_.bindings.begin())});
  made.checks_arrays = is_pushed || !options_.robust_buffers;
  made.is_table = has_handles && binding->kind == vulkan::Binding::Kind::buffer;
  if (made.is_table && !type(made.stored.id).members.empty())
    not_covered("a buffer that shares its binding with an array of them");
  if (has_handles) made.access.name = build_.text(binding->name);
  // HLSL promises that a group sees its own writes, with no `globallycoherent`.
  if (program_.is_hlsl && program_.model == MemoryModel::glsl)
    std::tie(made.access.scope, made.access.is_private) = std::pair(Scope::block, false);
}

void Lowering::place_in_shared_memory(const Source& variable, Pointer& made) {
  const Id pointee = type(variable.type).element;
  const bool is_block = module_.decoration(pointee, spv::DecorationBlock).has_value();
  const u64 size = is_block ? interface_.shared_bytes : layout_.size({pointee});
  if (size > kLargestShared) not_covered("over 1 MiB of shared memory");
  const Region region{name_of(variable.result), Space::shared, size,
                      Bytes(std::min(size, zeroed_bytes(variable)))};
  if (is_block && !shared_blocks_) shared_blocks_ = build_.region(region);
  made.access.region = is_block ? *shared_blocks_ : build_.region(region);
  made.is_whole = !is_block;
  if (program_.model == MemoryModel::glsl)
    std::tie(made.access.scope, made.access.is_private) = std::pair(Scope::block, false);
  if (!is_block || module_.name(pointee).empty()) made.access.name = build_.text(region.name);
}

// Blocks all lie at one place, so one of them can start the others as zeros.
u64 Lowering::zeroed_bytes(const Source& shared) const {
  const auto pointee = [&](const Source& variable) { return type(variable.type).element; };
  const auto is_block = [&](const Source& variable) {
    return variable[0] == spv::StorageClassWorkgroup &&
           module_.decoration(pointee(variable), spv::DecorationBlock);
  };
  u64 bytes = 0;
  for (const Source& other : module_.declared(spv::OpVariable)) {
    const bool is_there = other.result == shared.result || (is_block(other) && is_block(shared));
    if (is_there && other.size() > 1) bytes = std::max(bytes, layout_.size({pointee(other)}));
  }
  return bytes;
}

Value Lowering::declare_local(const Source& variable, const std::optional<Registers>& first) {
  const Id pointee = type(variable.type).element;
  const std::string name = name_of(variable.result);
  Pointer made{.stored = {pointee}};
  if (!in_memory_.contains(variable.result) && layout_.size({pointee}) <= kLargestInRegisters) {
    made.variable = variable.result;
    made.cells = variable[0] == spv::StorageClassInput ? *first : variables(pointee);
    if (variable[0] == spv::StorageClassInput) return {.pointer = made};
    // Each is unset by itself, so that those which are always set first cost nothing.
    for (const Register cell : first ? Registers() : made.cells) {
      build_.emit({Op::unset, Scalar::u32, {cell}, {}, build_.text(name)});
    }
  } else {
    made.access = {.region = build_.region({name, Space::local, layout_.size({pointee})}),
                   .name = build_.text(name)};
    if (!first && variable[0] == spv::StorageClassFunction && frames_.size() > 1) {
      build_.emit({.op = Op::unset_memory, .immediate = build_.access(made.access)});
    }
  }
  if (first) store(made, *first);
  return {.pointer = made};
}

Registers Lowering::built_in(Word which, Id wanted) {
  const auto triple = [&](BuiltIn x) {
    const auto axis = [&](int step) {
      return build_.built_in(static_cast<BuiltIn>(static_cast<int>(x) + step));
    };
    return Registers{axis(0), axis(1), axis(2)};
  };
  const auto multiply_add = [&](Register a, u64 factor, Register b) {
    return build_.compute(Op::add, Scalar::u32,
                          {build_.compute(Op::multiply, Scalar::u32, {a, build_.word(factor)}), b});
  };
  const Dim3 size = shader_.local_size();
  Registers thread = triple(BuiltIn::thread_x);
  if (size.y == 1) thread[1] = {};
  if (size.z == 1) thread[2] = {};
  switch (which) {
    case spv::BuiltInLocalInvocationId: return thread;
    case spv::BuiltInWorkgroupId: return triple(BuiltIn::block_x);
    case spv::BuiltInNumWorkgroups: return triple(BuiltIn::grid_x);
    case spv::BuiltInWorkgroupSize:
      return {build_.word(size.x), build_.word(size.y), build_.word(size.z)};
    case spv::BuiltInLocalInvocationIndex:
      return {multiply_add(multiply_add(thread[2], size.y, thread[1]), size.x, thread[0])};
    case spv::BuiltInGlobalInvocationId: {
      const Registers block = triple(BuiltIn::block_x);
      return {multiply_add(block[0], size.x, thread[0]), multiply_add(block[1], size.y, thread[1]),
              multiply_add(block[2], size.z, thread[2])};
    }
    case spv::BuiltInSubgroupLocalInvocationId: return {build_.built_in(BuiltIn::lane)};
    case spv::BuiltInSubgroupId: return {build_.built_in(BuiltIn::subgroup)};
    case spv::BuiltInNumSubgroups: return {build_.built_in(BuiltIn::subgroups)};
    case spv::BuiltInSubgroupSize: program_.uses_subgroups = true; return {build_.word(width_)};
    case spv::BuiltInDeviceIndex: return {Register{}};
    default: break;
  }
  if (which < spv::BuiltInSubgroupEqMask || which > spv::BuiltInSubgroupLtMask)
    not_covered("the built-in variable " +
                vulkan::name_of_last_operand(spv::OpDecorate, {1, spv::DecorationBuiltIn, which}));

  // Each mask is the lanes from one bound up to another.
  const Register lane = build_.built_in(BuiltIn::lane);
  const Register next = build_.compute(Op::add, Scalar::u32, {lane, build_.word(1)});
  const std::array<std::pair<Register, Register>, 5> bounds{{{lane, next},
                                                             {lane, build_.word(width_)},
                                                             {next, build_.word(width_)},
                                                             {{}, next},
                                                             {{}, lane}}};
  const auto [from, to] = bounds.at(which - spv::BuiltInSubgroupEqMask);
  Registers words = lanes_below(to);
  const Registers excluded = lanes_below(from);
  for (std::size_t i = 0; i < words.size(); ++i)
    words[i] = build_.compute(Op::bit_xor, Scalar::u32, {words[i], excluded[i]});
  words = build_.regrouped(words, 32, bits_of(scalar(wanted)));
  words.resize(scalars(wanted).size());
  return words;
}

void Lowering::apply_decorations(Access& access, Id id, Word member) const {
  if (!module_.decoration(id, spv::DecorationCoherent, member) &&
      !module_.decoration(id, spv::DecorationVolatile, member))
    return;
  access.scope = Scope::device;
  access.is_private = false;
  access.may_poll = true;
}

// Returns the number of the operand after them.
std::size_t Lowering::apply_operands(Access& access, const Source& at, std::size_t first) const {
  if (first >= at.size()) return first;
  const Word mask = at[first++];
  if ((mask & spv::MemoryAccessAlignedMask) != 0) {
    const Word alignment = at[first++];
    if (access.region == kNone && std::has_single_bit(alignment)) access.alignment = alignment;
  }
  for (const Word bit :
       {spv::MemoryAccessMakePointerAvailableMask, spv::MemoryAccessMakePointerVisibleMask}) {
    if ((mask & bit) != 0) access.scope = scope_in(at[first++]);
  }
  if ((mask & spv::MemoryAccessNonPrivatePointerMask) != 0) access.is_private = false;
  access.may_poll = access.may_poll || access.scope == Scope::device ||
                    (mask & spv::MemoryAccessVolatileMask) != 0;
  return first;
}

Pointer Lowering::pointer(Id id) {
  const Value& held = value(id);
  if (held.pointer) return *held.pointer;
  const Type& declared = shader_.type_of(id);
  if (declared.kind != Type::Kind::pointer) module_.fail(fmt::format("%{} is not a pointer", id));
  // How a variable pointer's memory was declared is not known, so it is taken to be coherent.
  const bool is_plain = declared.storage == spv::StorageClassPhysicalStorageBuffer ||
                        program_.model == MemoryModel::vulkan;
  return {.stored = {declared.element},
          .access = {.scope = is_plain ? Scope::thread : Scope::device, .is_private = is_plain},
          .base = held.parts.at(0),
          .checks_arrays =
              declared.storage != spv::StorageClassStorageBuffer || !options_.robust_buffers,
          .is_whole = false};
}

void Lowering::fold_index(Pointer& pointer) {
  if (pointer.index != Register{}) {
    pointer.base = build_.compute({Op::offset_of,
                                   Scalar::u64,
                                   {},
                                   {pointer.base, pointer.index},
                                   build_.access(pointer.access)});
  }
  pointer.index = {};
  pointer.access.stride = pointer.access.count = 0;
}

Register Lowering::address_of(Pointer pointer) {
  if (pointer.variable != 0) {
    in_memory_.insert(pointer.variable);
    return build_.constant(Scalar::u64, 0);
  }
  fold_index(pointer);
  const u32 region = pointer.access.region;
  const u64 start = region == kNone ? 0 : address_of_region(program_.regions[region].space, region);
  const Register base = pointer.base.is_wide() ? pointer.base : build_.constant(Scalar::u64, 0);
  return build_.compute(Op::add, Scalar::u64,
                        {base, build_.constant(Scalar::u64, start + pointer.access.offset)});
}

void Lowering::add_index(Pointer& pointer, Id index, u64 stride, u64 count) {
  fold_index(pointer);
  if (pointer.access.region == kNone) {
    const Register steps =
        build_.convert(Scalar::i64, integer_type(bits_of(scalar_in(index)), true), part(index));
    if (count != 0) {
      build_.require(build_.compare(kLess, Scalar::u64, steps, build_.constant(Scalar::u64, count)),
                     {FindingKind::out_of_bounds,
                      fmt::format("takes element {{}} of an array that has {}", count),
                      "Check the index before the access."},
                     steps, Scalar::i64);
    }
    const Register bytes =
        build_.compute(Op::multiply, Scalar::u64, {steps, build_.constant(Scalar::u64, stride)});
    pointer.base = build_.compute(Op::add, Scalar::u64, {pointer.base, bytes});
    return;
  }
  const Register word = word_in(index);
  if (const auto known = build_.known(word); known && (count == 0 || *known < count)) {
    pointer.access.offset += *known * stride;
    return;
  }
  pointer.index = word;
  pointer.access.stride = stride;
  pointer.access.count = count;
}

void Lowering::name_member(Access& access, Id structure, Word member) {
  const std::string name = module_.name(structure, member);
  const std::string outer = program_.text(access.name);
  const bool is_made_up = name.starts_with('@') || name.starts_with("__");  // by a compiler
  if (access.element == 0 && !name.empty() && !is_made_up)
    access.name = build_.text(outer.empty() ? name : outer + "." + name);
  if (program_.text(access.name).empty() && access.region != kNone)
    access.name = build_.text(program_.regions[access.region].name);
}

void Lowering::chain(Pointer& pointer, Id index) {
  if (pointer.is_table) return choose_buffer(pointer, index);
  require_covered(pointer.stored.id);
  const Type& whole = type(pointer.stored.id);
  const u64 count = layout_.part_count(whole.id);
  const bool is_struct = whole.kind == Type::Kind::structure;
  const auto known = build_.known(part(index));
  if (is_struct && !known) module_.fail("a struct is indexed by a variable");
  const vulkan::StoredPart inner = layout_.part(pointer.stored, is_struct ? *known : 1);
  Access& access = pointer.access;

  if (pointer.variable != 0) {
    if (!known || *known >= count) in_memory_.insert(pointer.variable);
    const auto [first, id] = step_into(whole.id, known < count ? known.value_or(0) : 0);
    const auto cells = std::span(pointer.cells).subspan(first, scalars(id).size());
    pointer.cells = Registers(cells.begin(), cells.end());
  } else if (is_struct) {
    const auto member = static_cast<Word>(*known);
    access.offset += inner.offset;
    apply_decorations(access, whole.id, member);
    name_member(access, whole.id, member);
  } else {
    if (access.element == 0) {
      const bool has_rows = type(inner.type.id).kind == Type::Kind::array;
      access.first = access.offset;
      access.element = inner.offset;
      access.column = has_rows ? layout_.part(inner.type, 1).offset : 0;
    }
    const bool is_checked =
        pointer.checks_arrays && !pointer.is_whole && count < kLongestCheckedArray;
    add_index(pointer, index, inner.offset, is_checked ? count : 0);
  }
  pointer.stored = inner.type;
  pointer.is_whole = false;
}

u64 Lowering::stride_of(Id pointer) const {
  const Type& declared = shader_.type_of(pointer);
  const auto stride = module_.decoration(declared.id, spv::DecorationArrayStride);
  // Where the layout is ours, a declared stride means nothing.
  const bool is_declared =
      stride && (declared.storage != spv::StorageClassWorkgroup || shared_blocks_);
  return is_declared
             ? *stride
             : round_up(layout_.size({declared.element}), layout_.alignment(declared.element));
}

Register Lowering::elements_between(const Source& at) {
  const Register bytes = build_.compute(Op::subtract, Scalar::i64, {part(at[0]), part(at[1])});
  return build_.convert(scalar(at.type), Scalar::i64,
                        build_.compute(Op::divide, Scalar::i64,
                                       {bytes, build_.constant(Scalar::i64, stride_of(at[0]))}));
}

Pointer Lowering::lower_chain(const Source& at) {
  Pointer made = pointer(at[0]);
  const bool steps_first = at.op == spv::OpPtrAccessChain || at.op == spv::OpInBoundsPtrAccessChain;
  if (steps_first) {
    made.base = address_of(made);
    made = {.stored = made.stored,
            .access = {.may_poll = made.access.may_poll,
                       .scope = made.access.scope,
                       .is_private = made.access.is_private},
            .base = made.base,
            .checks_arrays = made.checks_arrays,
            .is_whole = false};
    add_index(made, at[1], stride_of(at[0]), 0);
  }
  for (const Id index : at.from(steps_first ? 2 : 1)) chain(made, index);
  return made;
}

// Scalars that lie side by side go in one instruction.
void Lowering::transfer(Op op, const Pointer& pointer, const Registers& parts) {
  std::vector<Leaf> leaves;
  const auto collect = [&](const auto& self, vulkan::StoredPart whole) -> void {
    if (scalars(whole.type.id).empty()) return;
    if (type(whole.type.id).is_scalar()) leaves.push_back({whole.offset, scalar(whole.type.id)});
    for (u64 i = 0; i < layout_.part_count(whole.type.id); ++i) {
      const vulkan::StoredPart inner = layout_.part(whole.type, i);
      self(self, {inner.type, whole.offset + inner.offset});
    }
  };
  if (scalars(pointer.stored.id).size() != parts.size())
    module_.fail("a value does not fit where it is stored");
  collect(collect, {pointer.stored});

  for (std::size_t first = 0, end = 0; first < leaves.size(); first = end) {
    const u32 bits = bits_of(leaves[first].type);
    while (end < leaves.size() && end - first < kMostPartsAtOnce &&
           bits_of(leaves[end].type) == bits &&
           leaves[end].offset == leaves[first].offset + (end - first) * bits / 8) {
      ++end;
    }
    Access access = pointer.access;
    access.offset += leaves[first].offset;
    if (first > 0) access.alignment = 1;
    Instruction made{
        op, leaves[first].type, {}, {pointer.base, pointer.index}, build_.access(access)};
    std::ranges::copy(std::span(parts).subspan(first, end - first),
                      std::back_inserter(op == Op::load ? made.out : made.in));
    build_.emit(std::move(made));
  }
}

Registers Lowering::load(const Pointer& pointer) {
  if (pointer.variable != 0 && module_.definition(pointer.variable)[0] == spv::StorageClassInput)
    return pointer.cells;
  Registers loaded = variables(pointer.stored.id);
  if (pointer.variable == 0) transfer(Op::load, pointer, loaded);
  for (std::size_t i = 0; i < pointer.cells.size(); ++i)
    build_.assign(loaded.at(i), pointer.cells[i]);
  // A boolean has only one bit that can be undefined.
  if (type(shader_.innermost(pointer.stored.id).id).kind == Type::Kind::boolean) {
    for (Register& flag : loaded) flag = build_.both(flag, build_.word(1));
  }
  return loaded;
}

void Lowering::store(const Pointer& pointer, const Registers& parts) {
  if (pointer.variable == 0) return transfer(Op::store, pointer, parts);
  for (std::size_t i = 0; i < pointer.cells.size(); ++i)
    build_.assign(pointer.cells[i], parts.at(i));
}

Register Lowering::array_length(const Source& at) {
  const Pointer block = pointer(at[0]);
  const vulkan::StoredPart array = layout_.part(block.stored, at[1]);
  const u64 stride = std::max<u64>(1, layout_.part(array.type, 1).offset);
  if (block.access.is_bound) {
    const auto with = [&](Op op, Register value, u64 number) {
      return build_.compute(op, Scalar::u64, {value, build_.constant(Scalar::u64, number)});
    };
    const Register bytes =
        with(Op::subtract, with(Op::maximum, block.bound_bytes, array.offset), array.offset);
    return build_.convert(scalar(at.type), Scalar::u64, with(Op::divide, bytes, stride));
  }
  if (block.access.region == kNone) not_covered("the length of an array behind a variable pointer");
  const Register length = build_.variable(Scalar::u32);
  build_.emit(
      {Op::length,
       Scalar::u32,
       {length},
       {},
       build_.access({.region = block.access.region, .offset = array.offset, .stride = stride})});
  return build_.convert(scalar(at.type), Scalar::u32, length);
}

bool Lowering::lower_memory(const Source& at) {
  const auto with_operands = [&](Id id, std::size_t first) {
    Pointer made = pointer(id);
    apply_operands(made.access, at, first);
    return made;
  };
  switch (at.op) {
    case spv::OpVariable: frames_.back().values[at.result] = declare(at); break;
    case spv::OpLoad: {
      const Pointer source = with_operands(at[0], 1);
      define(at, load(source));
      if (type(at.type).kind != Type::Kind::opaque || source.variable != 0) break;
      const Access& declared = source.access;
      frames_.back().values[at.result].access = {.may_poll = declared.may_poll,
                                                 .scope = declared.scope,
                                                 .is_private = declared.is_private,
                                                 .name = declared.name};
      break;
    }
    case spv::OpStore:
      store(with_operands(at[0], 2), parts(at[1]));
      if (options_.traced) show_variable(pointer(at[0]));
      break;
    case spv::OpCopyMemory: {
      Pointer target = pointer(at[0]);
      const std::size_t second = apply_operands(target.access, at, 2);
      store(target, load(with_operands(at[1], second < at.size() ? second : 2)));
      break;
    }
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain:
      frames_.back().values[at.result] = {.pointer = lower_chain(at)};
      break;
    case spv::OpArrayLength: define(at, {array_length(at)}); break;
    case spv::OpPtrDiff: define(at, {elements_between(at)}); break;
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
      define(at, {build_.compare(at.op == spv::OpPtrEqual ? kEqual : kUnequal, Scalar::u64,
                                 part(at[0]), part(at[1]))});
      break;
    default: return false;
  }
  return true;
}

}  // namespace lanewise::sim::spirv
