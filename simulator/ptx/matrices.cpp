// mma, wmma, ldmatrix and stmatrix, for elements of 8 bits and more.

#include <fmt/format.h>

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

// Of the registers that hold a fragment.
u32 register_bits(Scalar element) { return std::max(bits_of(element), 32U); }

}  // namespace

// A tf32 is an f32 whose low bits are not read.
Scalar Lowering::take_element_type() {
  return modifiers_.take("tf32") ? Scalar::f32 : modifiers_.take_type().scalar;
}

// The first `count` elements of a list of registers. WMMA's fragments of f16 repeat theirs.
Registers Lowering::fragment_in(std::size_t index, Scalar type, u32 count) {
  const u32 bits = register_bits(type);
  Registers words;
  for (const Operand& item : operand(index).items)
    words.push_back(read(item, item.kind == Operand::Kind::real && bits == bits_of(type)
                                   ? type
                                   : integer_type(bits)));
  Registers elements = build_.regrouped(words, bits, bits_of(type));
  if (elements.size() < count) throw NotCovered();
  elements.resize(count);
  return elements;
}

void Lowering::write_fragment(const Registers& elements, Scalar type) {
  const u32 bits = register_bits(type);
  const Registers words = build_.regrouped(elements, bits_of(type), bits);
  const std::vector<Operand>& items = operand(0).items;
  if (items.size() < words.size()) throw NotCovered();
  for (std::size_t i = 0; i < items.size(); ++i)
    write(items[i], words[i % words.size()], integer_type(bits));
}

// How a GPU rounds the sums is not specified.
void Lowering::lower_product(MatrixProduct shape, Scalar sum) {
  constexpr u64 kTf32Bits = 0xffffe000;
  if (bits_of(shape.a) != bits_of(shape.b) || shape.k * bits_of(shape.a) < 128) throw NotCovered();
  if (sum == Scalar::f64) modifiers_.take("rn");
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
  for (u32 i = 1; shape.a == Scalar::f32 && i <= (shape.m + shape.n) * shape.k / kWarpLanes; ++i)
    product.in[i] = on_words(Op::bit_and, product.in[i], kTf32Bits);
  while (product.out.size() < shape.m * shape.n / kWarpLanes)
    product.out.push_back(build_.variable(sum));
  if (is_float(sum)) {
    program_.has_float_choices = true;
    if (options_.floats.approximates) product.rounding = Rounding::toward_zero;
  }
  build_.emit(product);
  write_fragment(product.out, sum);
}

void Lowering::lower_mma() {
  constexpr std::array<MatrixProduct, 6> kShapes{
      {{8, 8, 4}, {8, 8, 16}, {16, 8, 4}, {16, 8, 8}, {16, 8, 16}, {16, 8, 32}}};
  MatrixProduct shape = kShapes.at(
      modifiers_.require_one({"m8n8k4", "m8n8k16", "m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32"}));
  if (at_.statement->opcode.find(".row.col") == std::string::npos) throw NotCovered();
  modifiers_.ignore({"row", "col"});
  const Scalar sum = modifiers_.take_type().scalar;
  shape.a = take_element_type();
  shape.b = take_element_type();
  shape.c = modifiers_.take_type().scalar;
  lower_product(shape, sum);
}

// Loads or stores `value` at the element `index` from `address`.
void Lowering::move_element(Op op, Register address, Register index, Scalar type, Register value) {
  const u32 bytes = bits_of(type) / 8;
  move_at(op, type, {address, index}, {.stride = bytes, .alignment = bytes}, {value});
}

// PTX aligns every line to the size of a lane's fragment. CUDA's guide aligns the first to 32 bytes
// and the rest to 16. Only what breaks both is a fault.
void Lowering::check_wmma_place(Register address, Register stride, Scalar type,
                                u64 fragment_bytes) {
  const char* const alike = "Every lane of the warp must give the same one.";
  build_.require_uniform(address, Scalar::u64,
                         {FindingKind::undefined, "gives WMMA a pointer", alike});
  build_.require_uniform(stride, Scalar::u32,
                         {FindingKind::undefined, "gives WMMA a stride", alike});
  const u64 alignment = std::min<u64>(fragment_bytes, 32);
  const Register past =
      on_words(Op::bit_and, build_.convert(Scalar::u32, Scalar::u64, address), alignment - 1);
  build_.require(
      build_.compare(kEqual, Scalar::u32, past, {}),
      {FindingKind::out_of_bounds,
       fmt::format("gives WMMA a misaligned pointer, {{}} bytes past a multiple of {}", alignment)},
      past);
  const u64 unit = std::max<u64>(std::min<u64>(fragment_bytes, 16) * 8 / bits_of(type), 1);
  build_.require(build_.compare(kEqual, Scalar::u32, on_words(Op::bit_and, stride, unit - 1), {}),
                 {FindingKind::out_of_bounds, "gives WMMA a misaligned stride, of {} elements",
                  fmt::format("It must be a multiple of {}.", unit)},
                 stride);
}

// WMMA does not say which lane holds what. Here, as on a GPU, a fragment is made of mma's.
void Lowering::lower_wmma_transfer(const MatrixProduct& shape) {
  enum Role : std::size_t { a, b };
  const Op op = modifiers_.require_one({"load", "store"}) == 0 ? Op::load : Op::store;
  const std::size_t role = modifiers_.require_one({"a", "b", "c", "d"});
  const bool lines_are_apart = (modifiers_.require_one({"row", "col"}) == 0) != (role == b);
  const Scalar type = take_element_type();
  const MmaFragment fragment{role == b ? shape.n : shape.m, role <= b ? shape.k : shape.n,
                             role <= b ? register_bits(type) / bits_of(type) : 2, role == b};
  const Register address = generic_address(operand(op == Op::load ? 1 : 0), take_space());
  const Register stride = has_operand(2)
                              ? read(2, Scalar::u32)
                              : build_.word(lines_are_apart ? fragment.length : fragment.lines);
  const std::size_t registers = operand(op == Op::load ? 0 : 1).items.size();
  if (registers == 0 || fragment.length < 4 * fragment.run) throw NotCovered();
  check_wmma_place(address, stride, type, registers * register_bits(type) / 8);

  const u32 count = fragment.lines * fragment.length / kWarpLanes;
  Registers shares = op == Op::store ? fragment_in(1, type, count) : Registers(count);
  const Register lane = build_.built_in(BuiltIn::lane);
  const Register line_step = lines_are_apart ? stride : build_.word(1);
  const Register along_step = lines_are_apart ? build_.word(1) : stride;
  const auto index_of = [&](Register line, Register along) {
    return apply(Op::add, Scalar::u32, apply(Op::multiply, Scalar::u32, line, line_step),
                 apply(Op::multiply, Scalar::u32, along, along_step));
  };
  const Register first =
      index_of(on_words(Op::shift_right, lane, 2),
               on_words(Op::multiply, on_words(Op::bit_and, lane, 3), fragment.run));
  for (u32 i = 0; i < fragment.lines * fragment.length; ++i) {
    const auto [share, holder] = fragment.holder(i / fragment.length, i % fragment.length);
    if (holder != 0) continue;
    if (op == Op::load) shares[share] = build_.variable(type);
    const Register past_first =
        index_of(build_.word(i / fragment.length), build_.word(i % fragment.length));
    move_element(op, address, apply(Op::add, Scalar::u32, first, past_first), type, shares[share]);
  }
  if (op == Op::load) write_fragment(shares, type);
}

void Lowering::lower_wmma() {
  constexpr std::array<MatrixProduct, 5> kShapes{
      {{16, 16, 16}, {32, 8, 16}, {8, 32, 16}, {16, 16, 8}, {8, 8, 4}}};
  MatrixProduct shape = kShapes.at(
      modifiers_.require_one({"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8", "m8n8k4"}));
  if (!modifiers_.take("mma")) return lower_wmma_transfer(shape);
  modifiers_.ignore({"row", "col"});
  const Scalar sum = modifiers_.take_type().scalar;
  // Inputs of f16 are not named.
  shape.c = take_element_type();
  if (!modifiers_.all_taken() &&
      !(shape.k == 16 && (shape.c == Scalar::f16 || shape.c == Scalar::f32))) {
    shape.a = shape.c;
    shape.b = take_element_type();
    shape.c = modifiers_.take_type().scalar;
  }
  lower_product(shape, sum);
}

// Lane 8 j + r gives the address of row r of the 8x8 block j.
void Lowering::lower_block_transfer(Op op) {
  const auto blocks = modifiers_.take_one({"x1", "x2", "x4"});
  const bool is_transposed = modifiers_.take("trans");
  if (!blocks || !modifiers_.take("m8n8") || !modifiers_.take("b16")) throw NotCovered();
  const Register own_row = generic_address(operand(op == Op::load ? 1 : 0), take_space());
  const Register past =
      on_words(Op::bit_and, build_.convert(Scalar::u32, Scalar::u64, own_row), 15);
  const Register gives_none = build_.compare(
      kGreater | kEqual, Scalar::u32, build_.built_in(BuiltIn::lane), build_.word(8U << *blocks));
  build_.require(build_.either(gives_none, build_.compare(kEqual, Scalar::u32, past, {})),
                 {FindingKind::out_of_bounds,
                  "gives a misaligned row of a matrix, {} bytes past a multiple of 16"},
                 past);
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
        {Op::shuffle, Scalar::u64, {}, {own_row, on_words(Op::add, row, u64{i} / parts * 8)}}, {});
    if (op == Op::load) shares[i] = build_.variable(type);
    move_element(op, address, is_transposed ? group : word, type, shares[i]);
  }
  if (op == Op::load) write_fragment(shares, type);
}

void Lowering::lower_matrix() {
  modifiers_.ignore({"sync", "aligned"});
  // The lanes wait for one another, as at a vote with a full mask.
  ballot({}, build_.word(kNone));
  build_.require_all_lanes({FindingKind::divergent_barrier, "runs a matrix instruction",
                            "All 32 lanes must run the same one."});
  switch (at_.operation.opcode) {
    case Opcode::mma: return lower_mma();
    case Opcode::wmma: return lower_wmma();
    default: return lower_block_transfer(at_.operation.op);
  }
}

}  // namespace lanewise::sim::ptx
