// Types as lists of scalars, constants, and the instructions that only regroup values.

#include <algorithm>

#include "simulator/spirv/lowering.hpp"

namespace lanewise::sim::spirv {
namespace {

constexpr std::size_t kMostParts = 1 << 16;

}  // namespace

const std::vector<Scalar>& Lowering::scalars(Id id) {
  if (const auto found = scalars_.find(id); found != scalars_.end()) return found->second;
  const Type& whole = type(id);
  require_covered(id);
  std::vector<Scalar> all;
  if (whole.is_scalar()) all = {scalar_of(shader_.element_type(id))};
  const u64 count =
      whole.kind == Type::Kind::cooperative_matrix ? share_of(whole) : layout_.part_count(id);
  for (u64 i = 0; i < count; ++i) {
    const std::vector<Scalar>& more =
        scalars(whole.members.empty() ? whole.element : whole.members[i]);
    all.insert(all.end(), more.begin(), more.end());
    if (all.size() > kMostParts || i > kMostParts) not_covered("a value of over 65,536 numbers");
  }
  return scalars_[id] = std::move(all);
}

Registers Lowering::variables(Id type) {
  Registers made;
  for (const Scalar each : scalars(type)) made.push_back(build_.variable(each));
  return made;
}

void Lowering::append_constant(Id id, std::span<const u64>& bits, Registers& to) {
  if (scalars(id).empty()) return;
  const Type& whole = type(id);
  if (whole.is_scalar() || whole.kind == Type::Kind::cooperative_matrix) {
    to.insert(to.end(), scalars(id).size(), build_.constant(scalar(id), bits.front()));
    bits = bits.subspan(1);
    return;
  }
  for (u64 i = 0; i < layout_.part_count(id); ++i)
    append_constant(whole.members.empty() ? whole.element : whole.members[i], bits, to);
}

const Value& Lowering::value(Id id) {
  for (const auto* values : {frames_.empty() ? &globals_ : &frames_.back().values, &globals_}) {
    const auto found = values->find(id);
    if (found == values->end()) continue;
    if (found->second.gap) std::rethrow_exception(found->second.gap);
    return found->second;
  }
  const Source& definition = module_.definition(id);
  Value made;
  if (definition.op == spv::OpUndef) {
    made.parts = variables(definition.type);  // Nothing ever writes them.
  } else {
    scalars(definition.type);
    std::span<const u64> bits = shader_.constant(id);
    append_constant(definition.type, bits, made.parts);
  }
  return globals_[id] = std::move(made);
}

Registers Lowering::parts(Id id) {
  const Value& held = value(id);
  return held.pointer ? Registers{address_of(*held.pointer)} : held.parts;
}

Register Lowering::part(Id id) { return parts(id).at(0); }

// An integer of any size as 32 bits. One that does not fit becomes one that is just as far out of
// range.
Register Lowering::word_in(Id id) {
  const Scalar from = scalar_in(id);
  if (bits_of(from) < 64) return build_.convert(Scalar::u32, from, part(id));
  return build_.compute({.op = Op::convert,
                         .type = Scalar::u32,
                         .in = {part(id)},
                         .from = Scalar::u64,
                         .saturates = true});
}

void Lowering::define(const Source& at, Registers parts) {
  const std::vector<Scalar>& wanted = scalars(at.type);
  if (parts.size() != wanted.size())
    module_.fail(fmt::format("%{} does not fit its type", at.result));
  relax(at, parts);
  frames_.back().values[at.result] = {std::move(parts)};
}

// Where a member or an element starts among a composite's scalars, and its type.
std::pair<std::size_t, Id> Lowering::step_into(Id composite, u64 index) {
  const Type& whole = type(composite);
  if (index >= layout_.part_count(composite)) throw std::out_of_range("index");
  if (whole.members.empty()) return {index * scalars(whole.element).size(), whole.element};
  std::size_t first = 0;
  for (const Id member : whole.members.first(index)) first += scalars(member).size();
  return {first, whole.members[index]};
}

Registers Lowering::extract_or_insert(const Source& at) {
  const std::size_t composite = at.op == spv::OpCompositeInsert ? 1 : 0;
  Registers all = parts(at[composite]);
  std::size_t first = 0;
  Id inner = module_.definition(at[composite]).type;
  for (const Word index : at.from(composite + 1)) {
    const auto [skipped, next] = step_into(inner, index);
    first += skipped;
    inner = next;
  }
  Registers piece = composite == 1 ? parts(at[0]) : Registers(scalars(inner).size());
  for (std::size_t i = 0; i < piece.size(); ++i) std::swap(piece[i], all.at(first + i));
  return composite == 1 ? all : piece;
}

Registers Lowering::index_dynamically(const Source& at) {
  const bool inserts = at.op == spv::OpVectorInsertDynamic;
  const Register index = word_in(at[inserts ? 2 : 1]);
  Registers all = parts(at[0]);
  const Register is_outside =
      build_.compare(kGreater | kEqual, Scalar::u32, index, build_.word(all.size()));
  Register picked = all.at(0);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Register is_it = build_.compare(kEqual, Scalar::u32, index, build_.word(i));
    auto& changed = inserts ? all[i] : picked;
    changed =
        inserts ? build_.select(is_it, part(at[1]), all[i]) : build_.select(is_it, all[i], picked);
  }
  if (!inserts) all = {picked};
  for (Register& each : all)
    each = build_.undefined_if(is_outside, each, "takes component {} of a vector that has fewer",
                               index, Scalar::i32);
  return all;
}

bool Lowering::lower_composite(const Source& at) {
  Registers made;
  const auto append = [&](Id id) { std::ranges::copy(parts(id), std::back_inserter(made)); };
  switch (at.op) {
    case spv::OpUndef:
      made = variables(at.type);
      build_.emit({Op::unset, Scalar::u32, made});
      break;
    case spv::OpCopyObject: frames_.back().values[at.result] = Value(value(at[0])); return true;
    case spv::OpCopyLogical:
    case spv::OpExpectKHR: append(at[0]); break;
    case spv::OpCompositeConstruct:
      if (type(at.type).kind != Type::Kind::cooperative_matrix) {
        std::ranges::for_each(at.operands, append);
        break;
      }
      [[fallthrough]];
    case vulkan::kOpCompositeConstructReplicate:
      while (made.size() < scalars(at.type).size() && !parts(at[0]).empty()) append(at[0]);
      break;
    case spv::OpCompositeExtract:
    case spv::OpCompositeInsert: made = extract_or_insert(at); break;
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic: made = index_dynamically(at); break;
    case spv::OpVectorShuffle:
      std::ranges::for_each(std::array{at[0], at[1]}, append);
      for (const Registers both = std::exchange(made, {}); const Word index : at.from(2)) {
        made.push_back(index == ~Word{0} ? build_.variable(scalar(at.type)) : both.at(index));
      }
      break;
    case spv::OpTranspose: {
      const Registers matrix = parts(at[0]);
      const u64 rows = type(at.type).count;
      const u64 columns = shader_.type_of(at[0]).count;
      for (u64 i = 0; i < matrix.size(); ++i)
        made.push_back(matrix.at(i % columns * rows + i / columns));
      break;
    }
    case spv::OpSelect:
      made = each_component(
          at, 0, [&](const Registers& in) { return build_.select(in.at(0), in.at(1), in.at(2)); });
      break;
    case spv::OpBitcast:
    case spv::OpConvertPtrToU:
    case spv::OpConvertUToPtr:
      made =
          at.op == spv::OpBitcast
              ? build_.regrouped(parts(at[0]), bits_of(scalar_in(at[0])), bits_of(scalar(at.type)))
              : Registers{build_.convert(scalar(at.type), integer_type(bits_of(scalar_in(at[0]))),
                                         part(at[0]))};
      break;
    default: return false;
  }
  define(at, std::move(made));
  return true;
}

}  // namespace lanewise::sim::spirv
