// Texture and surface objects, each of which is a ResourceHandle.

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

using ImageKind = ImageUse::Kind;

}  // namespace

ImageUse Lowering::take_geometry(ImageKind kind) {
  const std::size_t which = modifiers_.require_one({"1d", "2d", "3d", "a1d", "a2d"});
  return {.kind = kind, .dimensions = static_cast<u8>(which % 3 + 1), .is_layered = which >= 3};
}

// `[handle, {x, y}]`, where a layer comes first.
Registers Lowering::place_in_image(const Operand& place, const ImageUse& use, Scalar coordinates) {
  if (place.kind != Operand::Kind::other || place.items.size() != 2 || !is_register(place.items[0]))
    throw NotCovered{"texture and surface references"};
  std::span<const Operand> given = each_of(place.items[1]);
  if (given.size() < use.dimensions + (use.is_layered ? 1U : 0U)) throw NotCovered();
  Registers in(ImageUse::kValues);
  in[0] = read(place.items[0], Scalar::u64);
  if (use.is_layered) {
    in[ImageUse::kLayer] = read(given[0], Scalar::u32);
    given = given.subspan(1);
  }
  for (std::size_t axis = 0; axis < use.dimensions; ++axis)
    in[ImageUse::kCoordinates + axis] = read(given[axis], coordinates);
  return in;
}

// Along three axes, with zeros for those that the texture lacks.
Registers Lowering::read_axes(std::size_t index, const ImageUse& use, Scalar type) {
  const std::span<const Operand> given = each_of(operand(index));
  if (given.size() < use.dimensions) throw NotCovered();
  Registers values(3);
  for (std::size_t axis = 0; axis < use.dimensions; ++axis) values[axis] = read(given[axis], type);
  return values;
}

void Lowering::lower_texture() {
  const bool gathers = at_.operation.opcode == Opcode::tld4;
  ImageUse use = take_geometry(gathers ? ImageKind::gather : ImageKind::sample);
  if (gathers) use.component = static_cast<u8>(modifiers_.require_one({"r", "g", "b", "a"}));
  const auto detail = modifiers_.take_one({"level", "grad", "base"});
  const u32 length = modifiers_.take_vector_length();
  const PackedType result = modifiers_.take_type();
  const Scalar coordinates = modifiers_.take_type().scalar;
  if (length * result.count != 4 || (gathers && !is_float(coordinates))) throw NotCovered();
  if (!is_float(coordinates)) use.kind = ImageKind::texel;

  Instruction made{.op = Op::load, .in = place_in_image(operand(1), use, coordinates)};
  std::size_t next = 2;
  if (detail == 0U) made.in[ImageUse::kLevel] = read(next++, coordinates);
  for (; detail == 1U && next < 4; ++next) {
    const Registers gradient = read_axes(next, use, Scalar::f32);
    made.in.insert(made.in.end(), gradient.begin(), gradient.end());
  }
  if (has_operand(next) && operand(next).kind == Operand::Kind::list)
    std::ranges::copy(read_axes(next, use, Scalar::i32), made.in.begin() + ImageUse::kOffsets);
  else if (has_operand(next))
    throw NotCovered{"depth comparison"};

  // The texture cache need not see what the same launch writes.
  made.immediate = build_.access({.scope = Scope::thread, .is_private = true, .image = use});
  program_.has_float_choices |= use.needs_sampler() || is_float(result.scalar);
  if (options_.floats.approximates) made.accuracy = Accuracy::as_hardware;
  made.errs_other_way = options_.floats.errs_other_way;
  for (int channel = 0; channel < 4; ++channel) made.out.push_back(build_.variable(Scalar::u32));
  build_.emit(made);

  Registers texel = made.out;
  if (result.scalar == Scalar::f16) {
    for (Register& channel : texel) channel = build_.convert(Scalar::f16, Scalar::f32, channel);
    texel = build_.regrouped(texel, 16, result.bits());
  }
  // In `d|p`, the predicate says that the texels were resident.
  const bool tells = operand(0).kind == Operand::Kind::pair;
  const std::span<const Operand> items = each_of(tells ? operand(0).items[0] : operand(0));
  if (items.size() != length) throw NotCovered();
  for (u32 i = 0; i < length; ++i) write(items[i], texel[i], result.whole());
  if (tells) write(operand(0).items[1], build_.word(1), Scalar::u32);
}

// A surface moves plain bytes, so once its address is known it is an access like any other.
void Lowering::lower_surface() {
  const Op op = at_.operation.op;
  if (!modifiers_.take("b")) throw NotCovered();
  ImageUse use = take_geometry(ImageKind::address);
  use.outside = static_cast<ImageUse::Outside>(modifiers_.require_one({"zero", "clamp", "trap"}));
  Access access{.is_texel = true};
  Op combine = Op::copy;
  if (op == Op::atomic) {
    combine = std::array{Op::add, Op::minimum, Op::maximum, Op::bit_and, Op::bit_or}.at(
        modifiers_.require_one({"add", "min", "max", "and", "or"}));
    access.is_atomic = access.may_poll = true;
  }
  modifiers_.ignore({"ca", "cg", "cs", "cv", "wb", "wt"});
  const u32 length = modifiers_.take_vector_length();
  const Scalar type = modifiers_.take_type().whole();
  use.bytes = static_cast<u8>(length * bits_of(type) / 8);

  const Register address = build_.variable(Scalar::u64);
  build_.emit({Op::query_image,
               Scalar::u32,
               {address},
               place_in_image(operand(op == Op::load ? 1 : 0), use, Scalar::i32),
               build_.access({.image = use})});
  const std::span<const Operand> items = items_of(op == Op::load ? 0 : 1, length);
  Instruction made{.op = op,
                   .type = type,
                   .in = {address, {}},
                   .immediate = build_.access(access),
                   .combine = combine};
  for (const Operand& item : items) {
    if (op != Op::store) made.out.push_back(build_.variable(type));
    if (op != Op::load) made.in.push_back(read(item, type));
  }
  build_.emit(made);
  for (u32 i = 0; op == Op::load && i < length; ++i) write(items[i], made.out[i], type);
}

void Lowering::lower_image_query() {
  const std::size_t which =
      modifiers_.require_one({"width", "height", "depth", "array_size", "num_mipmap_levels"});
  const Scalar type = modifiers_.take_type().whole();
  if (!is_register(operand(1))) throw NotCovered{"texture and surface references"};
  Instruction made{.op = Op::query_image,
                   .in = Registers(ImageUse::kValues),
                   .immediate = build_.access({.image = {.kind = ImageKind::size}})};
  made.in[0] = read_register(operand(1), Scalar::u64);
  if (modifiers_.take("level")) made.in[ImageUse::kLevel] = read(2, Scalar::u32);
  while (made.out.size() <= which) made.out.push_back(build_.variable(Scalar::u32));
  build_.emit(made);
  write(operand(0), made.out.back(), type);
}

}  // namespace lanewise::sim::ptx
