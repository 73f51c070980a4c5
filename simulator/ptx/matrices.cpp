// mma, wmma, ldmatrix and stmatrix, for elements of 8 and 16 bits.

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

constexpr u32 kWmmaSide = 16;

}  // namespace

// The first `count` elements of a list of words. WMMA's fragments of f16 hold each one twice.
Registers Lowering::fragment_in(std::size_t index, Scalar type, u32 count) {
  Registers words;
  for (const Operand& item : operand(index).items) words.push_back(read(item, Scalar::u32));
  Registers elements = build_.regrouped(words, 32, bits_of(type));
  if (elements.size() < count) throw NotCovered();
  elements.resize(count);
  return elements;
}

void Lowering::write_fragment(const Registers& elements, Scalar type) {
  const Registers words = build_.regrouped(elements, bits_of(type), 32);
  const std::vector<Operand>& items = operand(0).items;
  for (std::size_t i = 0; i < items.size(); ++i)
    write(items[i], words[i % words.size()], Scalar::u32);
}

// How a GPU rounds the sums is not specified.
void Lowering::lower_product(MatrixProduct shape, Scalar sum) {
  if (bits_of(shape.a) > 16 || bits_of(shape.a) != bits_of(shape.b) ||
      shape.k * bits_of(shape.a) < 128 || bits_of(sum) > 32 || bits_of(shape.c) > 32)
    throw NotCovered();
  shape.layout = MatrixLayout::as_mma;
  Instruction product{.op = Op::matrix_product,
                      .type = sum,
                      .in = {{}},
                      .immediate = build_.product(shape),
                      .saturates = modifiers_.take("satfinite")};
  for (const Registers& shares : {fragment_in(1, shape.a, shape.m * shape.k / kWarpLanes),
                                  fragment_in(2, shape.b, shape.k * shape.n / kWarpLanes),
                                  fragment_in(3, shape.c, shape.m * shape.n / kWarpLanes)})
    product.in.insert(product.in.end(), shares.begin(), shares.end());
  while (product.out.size() < shape.m * shape.n / kWarpLanes)
    product.out.push_back(build_.variable(sum));
  if (is_float(sum)) {
    program_.has_float_choices = true;
    if (options_.variation.floats.approximates) product.rounding = Rounding::toward_zero;
  }
  build_.emit(product);
  write_fragment(product.out, sum);
}

void Lowering::lower_mma() {
  const auto shape = modifiers_.take_one({"m8n8k16", "m16n8k8", "m16n8k16", "m16n8k32"});
  if (!shape || !modifiers_.take("row") || !modifiers_.take("col")) throw NotCovered();
  const Scalar sum = modifiers_.take_type().scalar;
  lower_product(
      {shape == 0U ? 8U : 16U, 8, std::array{16U, 8U, 16U, 32U}.at(*shape),
       modifiers_.take_type().scalar, modifiers_.take_type().scalar, modifiers_.take_type().scalar},
      sum);
}

Register Lowering::generic_address(const Operand& address) {
  if (address.kind != Operand::Kind::address) throw NotCovered();
  const bool is_shared = take_space() == kSharedSpace;
  const Symbol* symbol = find(address.name);
  const bool is_narrow =
      symbol != nullptr && symbol->declared->space == "reg" && !symbol->held.is_wide();
  const Register base = is_narrow ? build_.convert(Scalar::u64, Scalar::u32, symbol->held)
                                  : read({.name = address.name}, Scalar::u64);
  return apply(Op::add, Scalar::u64, base,
               build_.constant(Scalar::u64, address.number + (is_shared ? kSharedWindow : 0)));
}

// Loads or stores `value` at the element `index` from `address`.
void Lowering::move_element(Op op, Register address, Register index, Scalar type, Register value) {
  const u32 bytes = bits_of(type) / 8;
  Instruction made{
      op, type, {}, {address, index}, build_.access({.stride = bytes, .alignment = bytes})};
  (op == Op::load ? made.out : made.in).push_back(value);
  build_.emit(std::move(made));
}

// WMMA does not say which lane holds what. Here, as on a GPU, a fragment is two of mma's.
void Lowering::lower_wmma() {
  if (!modifiers_.take("m16n16k16")) throw NotCovered();
  if (modifiers_.take("mma")) {
    modifiers_.ignore({"row", "col"});
    const Scalar sum = modifiers_.take_type().scalar;
    const Scalar next = modifiers_.take_type().scalar;
    const bool names_inputs = next != Scalar::f16 && next != Scalar::f32;
    return lower_product(
        names_inputs
            ? MatrixProduct{kWmmaSide, kWmmaSide, kWmmaSide, next, modifiers_.take_type().scalar,
                            modifiers_.take_type().scalar}
            : MatrixProduct{kWmmaSide, kWmmaSide, kWmmaSide, Scalar::f16, Scalar::f16, next},
        sum);
  }
  const Op op = modifiers_.take_one({"load", "store"}) == 0U ? Op::load : Op::store;
  const auto role = modifiers_.take_one({"a", "b", "c", "d"});
  const bool is_b = role == 1U;
  const bool lines_are_apart = (modifiers_.take_one({"row", "col"}) == 0U) != is_b;
  const Scalar type = modifiers_.take_type().scalar;
  const Register address = generic_address(operand(op == Op::load ? 1 : 0));
  const Register stride = at_->operands.size() > 2 ? read(2, Scalar::u32) : build_.word(kWmmaSide);
  const MmaFragment fragment{kWmmaSide, kWmmaSide,
                             role < 2U ? 32 / std::min(bits_of(type), 16U) : 2, is_b};

  const u32 count = kWmmaSide * kWmmaSide / kWarpLanes;
  Registers shares = op == Op::store ? fragment_in(1, type, count) : Registers(count);
  const Register lane = build_.built_in(BuiltIn::lane);
  for (u32 i = 0; i < kWmmaSide * kWmmaSide; ++i) {
    const auto [share, holder] = fragment.holder(i / kWmmaSide, i % kWmmaSide);
    if (holder != 0) continue;
    Register line = on_words(Op::add, on_words(Op::shift_right, lane, 2), i / kWmmaSide);
    Register along =
        on_words(Op::add, on_words(Op::multiply, on_words(Op::bit_and, lane, 3), fragment.run),
                 i % kWmmaSide);
    if (!lines_are_apart) std::swap(line, along);
    if (op == Op::load) shares[share] = build_.variable(type);
    move_element(op, address,
                 apply(Op::add, Scalar::u32, apply(Op::multiply, Scalar::u32, line, stride), along),
                 type, shares[share]);
  }
  if (op == Op::load) write_fragment(shares, type);
}

// Lane 8 j + r gives the address of row r of the 8x8 block j.
void Lowering::lower_block_transfer(Op op) {
  const auto blocks = modifiers_.take_one({"x1", "x2", "x4"});
  const bool is_transposed = modifiers_.take("trans");
  if (!blocks || !modifiers_.take("m8n8") || !modifiers_.take("b16")) throw NotCovered();
  const Register own_row = generic_address(operand(op == Op::load ? 1 : 0));
  const Scalar type = is_transposed ? Scalar::u16 : Scalar::u32;
  const u32 parts = is_transposed ? 2 : 1;
  const u32 count = parts << *blocks;
  Registers shares = op == Op::store ? fragment_in(1, type, count) : Registers(count);
  const Register group = on_words(Op::shift_right, build_.built_in(BuiltIn::lane), 2);
  const Register word = on_words(Op::bit_and, build_.built_in(BuiltIn::lane), 3);
  for (u32 i = 0; i < count; ++i) {
    const Register row =
        is_transposed ? on_words(Op::add, on_words(Op::multiply, word, 2), i % 2) : group;
    const Register address = together(
        {Op::shuffle, Scalar::u64, {}, {own_row, on_words(Op::add, row, u64{i} / parts * 8)}},
        std::nullopt);
    if (op == Op::load) shares[i] = build_.variable(type);
    move_element(op, address, is_transposed ? group : word, type, shares[i]);
  }
  if (op == Op::load) write_fragment(shares, type);
}

bool Lowering::lower_matrix() {
  const std::string name = modifiers_.name();
  if (name != "mma" && name != "wmma" && name != "ldmatrix" && name != "stmatrix") return false;
  modifiers_.ignore({"sync", "aligned"});
  // All lanes must be there, as at a shuffle with a full mask.
  build_.emit(
      {.op = Op::ballot, .out = {build_.variable(Scalar::u32)}, .in = {build_.word(kNone), {}}});
  if (name == "mma") {
    lower_mma();
  } else if (name == "wmma") {
    lower_wmma();
  } else {
    lower_block_transfer(name == "ldmatrix" ? Op::load : Op::store);
  }
  return true;
}

}  // namespace lanewise::sim::ptx
