// Works out a shader's constants, those that follow from its specialization included.

#include <algorithm>
#include <bit>

#include "vulkan/frontend/shader.hpp"

namespace lanewise::vulkan {
namespace {

constexpr u64 kMostScalars = 1 << 20;

u64 low_bits(u64 value, u32 bits) { return bits >= 64 ? value : value & ((u64{1} << bits) - 1); }

i64 sign_extended(u64 value, u32 bits) {
  return static_cast<i64>(value << (64 - bits)) >> (64 - bits);
}

// The result is the driver's where it is undefined, and 0 here.
std::optional<u64> on_integers(Word op, u64 a, u64 b, u32 bits) {
  const i64 x = sign_extended(a, bits);
  const i64 y = sign_extended(b, bits);
  const i64 remainder = y == 0 || y == -1 ? 0 : x % y;
  switch (op) {
    case spv::OpSConvert: return x;
    case spv::OpUConvert: return a;
    case spv::OpSNegate: return -a;
    case spv::OpNot: return ~a;
    case spv::OpLogicalNot: return a == 0;
    case spv::OpIAdd: return a + b;
    case spv::OpISub: return a - b;
    case spv::OpIMul: return a * b;
    case spv::OpUDiv: return b == 0 ? 0 : a / b;
    case spv::OpUMod: return b == 0 ? 0 : a % b;
    case spv::OpSDiv: return y == 0 ? 0 : y == -1 ? -a : x / y;
    case spv::OpSRem: return remainder;
    case spv::OpSMod:
      return remainder != 0 && (remainder < 0) != (y < 0) ? remainder + y : remainder;
    case spv::OpShiftLeftLogical: return a << (b % 64);
    case spv::OpShiftRightLogical: return a >> (b % 64);
    case spv::OpShiftRightArithmetic: return x >> (b % 64);
    case spv::OpBitwiseOr:
    case spv::OpLogicalOr: return a | b;
    case spv::OpBitwiseAnd:
    case spv::OpLogicalAnd: return a & b;
    case spv::OpBitwiseXor: return a ^ b;
    case spv::OpIEqual:
    case spv::OpLogicalEqual: return a == b;
    case spv::OpINotEqual:
    case spv::OpLogicalNotEqual: return a != b;
    case spv::OpULessThan: return a < b;
    case spv::OpSLessThan: return x < y;
    case spv::OpUGreaterThan: return a > b;
    case spv::OpSGreaterThan: return x > y;
    case spv::OpULessThanEqual: return a <= b;
    case spv::OpSLessThanEqual: return x <= y;
    case spv::OpUGreaterThanEqual: return a >= b;
    case spv::OpSGreaterThanEqual: return x >= y;
    default: return std::nullopt;
  }
}

}  // namespace

const std::vector<u64>& Shader::constant(Id id) const {
  if (const auto found = constants_.find(id); found != constants_.end()) return found->second;
  const Instruction& definition = module_.definition(id);
  std::vector<u64> scalars = evaluate(definition);
  if (scalars.size() != scalar_count(definition.type)) {
    module_.fail(fmt::format("the constant %{} does not fit its type", id));
  }
  return constants_[id] = std::move(scalars);
}

u64 Shader::number(Id id) const {
  if (constant(id).size() != 1) module_.fail(fmt::format("%{} is not a number", id));
  return constant(id)[0];
}

u64 Shader::scalar_count(Id id) const {
  const Type& whole = type(id);
  if (whole.is_scalar() || whole.kind == Type::Kind::cooperative_matrix) return 1;
  u64 count =
      whole.count == 0 ? 0 : std::min(whole.count, kMostScalars + 1) * scalar_count(whole.element);
  for (const Id member : whole.members) count += scalar_count(member);
  if (count > kMostScalars) module_.fail("a constant has over a million elements");
  return count;
}

// Where the part that `indices` lead to starts among the scalars of a type, and how many it has.
std::pair<u64, u64> Shader::locate(Id id, std::span<const Word> indices) const {
  u64 first = 0;
  for (const Word index : indices) {
    const Type& whole = type(id);
    if (index >= std::max<u64>(whole.count, whole.members.size())) {
      module_.fail("an index is outside its constant");
    }
    if (whole.members.empty()) first += index * scalar_count(whole.element);
    for (const Id member : whole.members.first(whole.members.empty() ? 0 : index)) {
      first += scalar_count(member);
    }
    id = whole.members.empty() ? whole.element : whole.members[index];
  }
  return {first, scalar_count(id)};
}

std::vector<u64> Shader::evaluate(const Instruction& definition) const {
  const Type& made = type(earlier(definition.type, definition));
  const auto open = module_.decoration(definition.result, spv::DecorationSpecId);
  if (open && specialization_.contains(*open)) {
    const u64 bits = specialization_.at(*open).bits;
    return {made.kind == Type::Kind::boolean ? u64{bits != 0} : bits};
  }
  std::vector<u64> scalars;
  const auto append = [&](Id id) {
    const std::vector<u64>& part = constant(earlier(id, definition));
    if (scalars.size() + part.size() > kMostScalars) module_.fail("a constant is too large");
    scalars.insert(scalars.end(), part.begin(), part.end());
  };
  switch (definition.op) {
    case spv::OpConstantTrue:
    case spv::OpSpecConstantTrue: return {1};
    case spv::OpConstantFalse:
    case spv::OpSpecConstantFalse: return {0};
    case spv::OpConstant:
    case spv::OpSpecConstant:
      return {low_bits(definition[0] | (made.bits > 32 ? u64{definition[1]} << 32 : 0), made.bits)};
    case spv::OpConstantNull:
    case spv::OpUndef: return std::vector<u64>(scalar_count(made.id));
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite:
      std::ranges::for_each(definition.operands, append);
      return scalars;
    case kOpConstantCompositeReplicate:
    case kOpSpecConstantCompositeReplicate:
      for (u64 i = 0; i < std::clamp<u64>(made.count + made.members.size(), 1, kMostScalars); ++i) {
        append(definition[0]);
      }
      return scalars;
    case spv::OpSpecConstantOp: return evaluate_operation(definition);
    default: module_.fail(fmt::format("%{} is not a constant", definition.result));
  }
}

std::vector<u64> Shader::evaluate_operation(const Instruction& definition) const {
  const Word op = definition[0];
  const auto operand = [&](std::size_t i) {
    return constant(earlier(definition[i + 1], definition));
  };
  const auto operand_type = [&](std::size_t i) { return type_of(definition[i + 1]).id; };
  if (op == kOpCooperativeMatrixLength) {
    throw Unsupported(
        "{} sizes a constant by a cooperative matrix's length, which is not known here",
        module_.file());
  }
  std::vector<u64> a = operand(0);
  if (op == spv::OpCompositeExtract) {
    const auto [first, count] = locate(operand_type(0), definition.from(2));
    const auto part = std::span(a).subspan(first, count);
    return {part.begin(), part.end()};
  }
  std::vector<u64> b = definition.size() > 2 ? operand(1) : a;
  if (op == spv::OpCompositeInsert) {
    const auto [first, count] = locate(operand_type(1), definition.from(3));
    std::ranges::copy(std::span(a).first(std::min<u64>(count, a.size())), &b[first]);
    return b;
  }
  std::vector<u64> made;
  if (op == spv::OpVectorShuffle) {
    a.insert(a.end(), b.begin(), b.end());
    for (const Word index : definition.from(3)) made.push_back(index < a.size() ? a[index] : 0);
    return made;
  }
  if (a.empty()) module_.fail("an operation on constants has an empty operand");
  for (std::size_t i = 0; i < b.size(); ++i) {
    const u64 left = a[i % a.size()];
    const ElementType from = element_type(operand_type(0));
    std::optional<u64> value = on_integers(op, left, b[i], 8 * static_cast<u32>(from.size));
    if (op == spv::OpSelect && operand(2).size() == b.size())
      value = left != 0 ? b[i] : operand(2)[i];
    if (op == spv::OpFConvert && from.is_float() && element_type(definition.type).is_float()) {
      value = element_type(definition.type).format().encode(from.format().decode(left));
    }
    if (!value) {
      throw Unsupported("{} has a constant made by {}, which lanewise cannot work out",
                        module_.file(), name_of_opcode(op));
    }
    made.push_back(low_bits(*value, innermost(definition.type).bits));
  }
  return made;
}

}  // namespace lanewise::vulkan
