// Images, samplers and texel buffers. A value of any of those types is a ResourceHandle.

#include <bit>

#include "simulator/spirv/lowering.hpp"

namespace lanewise::sim::spirv {
namespace {

using ImageKind = ImageUse::Kind;

constexpr u64 kImageHalf = 0xffffffff;

// The number of the operand that has an instruction's mask of image operands.
std::size_t place_of_mask(Word op) {
  return op == spv::OpImageWrite || op == spv::OpImageGather ? 3 : 2;
}

}  // namespace

// With the handle of operand 0, and every other operand 0.
Lowering::ImageCall Lowering::image_call(ImageKind kind, Id image_type, const Value& image) {
  const vulkan::ImageDeclaration declared = vulkan::declaration_of_image(shader_, image_type);
  if (!declared.uncovered.empty()) not_covered(declared.uncovered);
  const Scalar numbers = scalar(declared.numbers);
  ImageCall call;
  // How an image that came through a variable was declared is not known, so it counts as coherent.
  const bool is_plain = !declared.is_storage || program_.model == MemoryModel::vulkan;
  call.access = image.access.value_or(
      Access{.scope = is_plain ? Scope::thread : Scope::device, .is_private = is_plain});
  if (!declared.is_storage)
    call.access = {.scope = Scope::thread, .is_private = true, .name = call.access.name};
  call.access.image = {.kind = kind,
                       .dimensions = static_cast<u8>(declared.dimensions),
                       .is_layered = declared.is_layered,
                       .is_buffer = declared.is_buffer,
                       .has_integers = !is_float(numbers),
                       .format = declared.is_storage ? declared.format : nullptr};
  call.in.resize(ImageUse::kValues);
  call.in[0] = image.parts.at(0);
  return call;
}

// As 32 bits each: floats, or else signed integers.
Registers Lowering::words_of(Id id) {
  const Scalar from = scalar_in(id);
  Registers words = parts(id);
  for (Register& word : words) {
    word = is_float(from) ? build_.convert(Scalar::f32, from, word)
                          : build_.convert(Scalar::i32, integer_type(bits_of(from), true), word);
  }
  return words;
}

void Lowering::take_coordinates(ImageCall& call, Id coordinates, bool is_projective) {
  const ImageUse& use = call.access.image;
  const Registers given = words_of(coordinates);
  for (std::size_t axis = 0; axis < use.dimensions; ++axis) {
    call.in[ImageUse::kCoordinates + axis] =
        is_projective
            ? arithmetic(Op::divide, Scalar::f32, {given.at(axis), given.at(use.dimensions)})
            : given.at(axis);
  }
  if (!use.is_layered) return;
  call.in[ImageUse::kLayer] = build_.convert(
      Scalar::i32, use.needs_sampler() ? Scalar::f32 : Scalar::i32, given.at(use.dimensions));
}

void Lowering::take_image_operands(ImageCall& call, const Source& at) {
  std::size_t next = place_of_mask(at.op);
  Word mask = next < at.size() ? at[next++] : 0;
  const auto take = [&](Word bit) { return (std::exchange(mask, mask & ~bit) & bit) != 0; };
  if (take(spv::ImageOperandsLodMask)) call.in[ImageUse::kLevel] = words_of(at[next++]).at(0);
  for (int axis = take(spv::ImageOperandsGradMask) ? 0 : 2; axis < 2; ++axis) {
    Registers gradient = words_of(at[next++]);
    gradient.resize(3);
    call.in.insert(call.in.end(), gradient.begin(), gradient.end());
  }
  for (const Word bit : {spv::ImageOperandsConstOffsetMask, spv::ImageOperandsOffsetMask,
                         spv::ImageOperandsConstOffsetsMask}) {
    if (take(bit)) call.offsets = words_of(at[next++]);
  }
  std::copy_n(call.offsets.begin(),
              std::min<std::size_t>(call.offsets.size(), call.access.image.dimensions),
              call.in.begin() + ImageUse::kOffsets);
  for (const Word bit :
       {spv::ImageOperandsMakeTexelAvailableMask, spv::ImageOperandsMakeTexelVisibleMask}) {
    if (take(bit)) call.access.scope = scope_in(at[next++]);
  }
  if (take(spv::ImageOperandsNonPrivateTexelMask)) call.access.is_private = false;
  call.access.may_poll |=
      take(spv::ImageOperandsVolatileTexelMask) || call.access.scope == Scope::device;
  constexpr Word kNontemporal = 0x4000;
  take(spv::ImageOperandsSignExtendMask | spv::ImageOperandsZeroExtendMask | kNontemporal);
  if (mask != 0) not_covered(fmt::format("the image operands {:#x}", mask));
}

Registers Lowering::emit_image_call(Op op, const ImageCall& call, Registers out) {
  Instruction made{op, Scalar::u32, std::move(out), call.in, build_.access(call.access)};
  const ImageUse& use = call.access.image;
  // Storage images cannot be sRGB, so only a write to one can round.
  const bool is_exact =
      use.format != nullptr && (op == Op::load || use.format->channels[0].bits == 32);
  if (op != Op::query_image && (use.needs_sampler() || (!use.has_integers && !is_exact))) {
    program_.has_float_choices = true;
    if (floats_.approximates)
      made.accuracy = floats_.goes_to_the_limit ? Accuracy::never_exact : Accuracy::as_permitted;
    made.errs_other_way = floats_.errs_other_way;
  }
  build_.emit(made);
  return made.out;
}

Registers Lowering::fresh_words(std::size_t count) {
  Registers words(count);
  for (Register& word : words) word = build_.variable(Scalar::u32);
  return words;
}

Registers Lowering::read_texel(const Source& at, ImageKind kind) {
  ImageCall call = image_call(kind, module_.definition(at[0]).type, value(at[0]));
  take_coordinates(call, at[1], at.op == spv::OpImageSampleProjExplicitLod);
  take_image_operands(call, at);
  if (kind == ImageKind::gather) call.access.image.component = shader_.number(at[2]) % 4;
  Registers texel = emit_image_call(Op::load, call, fresh_words(4));
  // With four offsets, each gives the texel that a gather has last.
  if (call.offsets.size() == 8) {
    texel[0] = texel[3];
    for (std::size_t i = 1; i < texel.size(); ++i) {
      std::copy_n(&call.offsets[2 * i], 2, &call.in[ImageUse::kOffsets]);
      texel[i] = emit_image_call(Op::load, call, fresh_words(4))[3];
    }
  }
  const Scalar wanted = scalar(at.type);
  if (bits_of(wanted) == 64) {
    const Register zero = build_.constant(wanted, 0);
    texel = {build_.regrouped({texel[0], texel[1]}, 32, 64)[0], zero, zero,
             build_.constant(wanted, 1)};
  }
  texel.resize(scalars(at.type).size());
  for (Register& channel : texel) {
    if (bits_of(wanted) < 32)
      channel = build_.convert(wanted, is_float(wanted) ? Scalar::f32 : Scalar::u32, channel);
  }
  return texel;
}

void Lowering::write_texel(const Source& at) {
  ImageCall call = image_call(ImageKind::texel, module_.definition(at[0]).type, value(at[0]));
  take_coordinates(call, at[1], false);
  take_image_operands(call, at);
  const Scalar given = scalar_in(at[2]);
  Registers texel = parts(at[2]);
  if (bits_of(given) == 64) texel = build_.regrouped({texel.at(0)}, 64, 32);
  for (Register& channel : texel) {
    if (bits_of(given) < 32)
      channel = build_.convert(is_float(given) ? Scalar::f32 : Scalar::u32, given, channel);
  }
  texel.resize(4);
  call.in.insert(call.in.end(), texel.begin(), texel.end());
  emit_image_call(Op::store, call, {});
}

Registers Lowering::query_image(const Source& at) {
  ImageCall call = image_call(ImageKind::size, module_.definition(at[0]).type, value(at[0]));
  const Register level = at.op == spv::OpImageQuerySizeLod ? word_in(at[1]) : Register{};
  call.in[ImageUse::kLevel] = level;
  Registers answers = emit_image_call(Op::query_image, call, fresh_words(5));
  const Register levels = answers.back();
  answers[call.access.image.dimensions] = answers[3];
  answers.resize(scalars(at.type).size());
  if (at.op == spv::OpImageQueryLevels) answers = {levels};
  for (Register& answer : answers) {
    if (level != Register{}) {
      answer = build_.undefined_if(build_.compare(kGreater | kEqual, Scalar::u32, level, levels),
                                   answer, "asks the size of level {}, which its image lacks",
                                   level, Scalar::i32);
    }
    answer = build_.convert(scalar(at.type), Scalar::u32, answer);
  }
  return answers;
}

// For an atomic, which then takes the texel's address as it would any other.
Pointer Lowering::texel_pointer(const Source& at) {
  const Pointer variable = pointer(at[0]);
  ImageCall call = image_call(ImageKind::address, variable.stored.id,
                              {.parts = load(variable), .access = variable.access});
  take_coordinates(call, at[1], false);
  const Registers place = emit_image_call(
      Op::query_image, call, {build_.variable(Scalar::u64), build_.variable(Scalar::u32)});
  return {.stored = {type(at.type).element},
          .access = {.is_texel = true, .name = variable.access.name},
          .base = place[0],
          .is_whole = false,
          .is_outside = place[1]};
}

bool Lowering::lower_image(const Source& at) {
  switch (at.op) {
    case spv::OpImage: frames_.back().values[at.result] = Value(value(at[0])); break;
    case spv::OpSampledImage: {
      const auto half = [&](Id id, u64 mask) {
        return build_.compute(Op::bit_and, Scalar::u64,
                              {part(id), build_.constant(Scalar::u64, mask)});
      };
      const Register both = build_.compute(Op::bit_or, Scalar::u64,
                                           {half(at[0], kImageHalf), half(at[1], ~kImageHalf)});
      frames_.back().values[at.result] = {.parts = {both}, .access = value(at[0]).access};
      break;
    }
    case spv::OpImageRead:
    case spv::OpImageFetch: define(at, read_texel(at, ImageKind::texel)); break;
    case spv::OpImageSampleExplicitLod:
    case spv::OpImageSampleProjExplicitLod: define(at, read_texel(at, ImageKind::sample)); break;
    case spv::OpImageGather: define(at, read_texel(at, ImageKind::gather)); break;
    case spv::OpImageWrite: write_texel(at); break;
    case spv::OpImageQuerySize:
    case spv::OpImageQuerySizeLod:
    case spv::OpImageQueryLevels: define(at, query_image(at)); break;
    case spv::OpImageTexelPointer:
      frames_.back().values[at.result] = {.pointer = texel_pointer(at)};
      break;
    default: return false;
  }
  return true;
}

// One of an array of buffers is reached by the address of its view.
void Lowering::choose_buffer(Pointer& table, Id index) {
  const Register count = build_.variable(Scalar::u32);
  const Access handles{.region = table.access.region, .stride = 2 * sizeof(u64)};
  build_.emit({Op::length, Scalar::u32, {count}, {}, build_.access(handles)});
  const Register which = word_in(index);
  const Register is_there = build_.compare(kLess, Scalar::u32, which, count);
  const std::string name = program_.regions[handles.region].name;
  // The name goes into a format, so it may have no braces.
  build_.require(is_there,
                 {FindingKind::out_of_bounds,
                  fmt::format("takes buffer {{}} of {}, which has fewer",
                              name.find_first_of("{}") == std::string::npos ? name : "an array"),
                  "Check the index before the access."},
                 which, Scalar::i32);
  const Registers handle{build_.variable(Scalar::u64), build_.variable(Scalar::u64)};
  build_.emit({Op::load,
               Scalar::u64,
               handle,
               {{}, build_.select(is_there, which, {})},
               build_.access(handles)});
  table.stored = {type(table.stored.id).element};
  table.access.region = kNone;
  table.access.is_bound = true;
  table.base = handle[0];
  table.bound_bytes = handle[1];
  table.is_table = table.is_whole = false;
}

// Images share the detectors' class of memory with buffers. So a fence orders that class if it
// names a kind of memory that the shader writes.
Word Lowering::semantics_of_device_memory() {
  if (device_semantics_) return *device_semantics_;
  const auto writes = [&](bool is_image) {
    return std::ranges::any_of(interface_.bindings, [&](const vulkan::Binding& binding) {
      return binding.is_writable() && binding.image.has_value() == is_image &&
             std::ranges::any_of(binding.variables, [&](Id id) { return shader_.uses(id); });
    });
  };
  const bool has_addresses = std::ranges::any_of(
      module_.declared(spv::OpTypePointer),
      [](const Source& each) { return each[0] == spv::StorageClassPhysicalStorageBuffer; });
  device_semantics_ = 0;
  if (writes(true)) *device_semantics_ |= spv::MemorySemanticsImageMemoryMask;
  if (!writes(true) || writes(false) || has_addresses)
    *device_semantics_ |= spv::MemorySemanticsUniformMemoryMask;
  return *device_semantics_;
}

}  // namespace lanewise::sim::spirv
