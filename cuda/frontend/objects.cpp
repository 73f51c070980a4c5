#include "cuda/frontend/objects.hpp"

#include <algorithm>
#include <map>

#include "common/error.hpp"

namespace lanewise::cuda {
namespace {

ObjectKind object_used_by(std::string_view opcode) {
  const std::string_view stem = opcode.substr(0, opcode.find('.'));
  if (stem == "tex" || stem == "tld4" || stem == "txq") return ObjectKind::texture;
  const bool is_surface = stem == "suld" || stem == "sust" || stem == "sured" || stem == "suq";
  return is_surface ? ObjectKind::surface : ObjectKind::none;
}

void note_use(Parameter& parameter, ObjectKind kind, std::string_view opcode) {
  const auto has = [&](std::string_view geometry) { return opcode.find(geometry) != opcode.npos; };
  parameter.object = kind;
  if (has(".1d.")) parameter.axes = 1;
  if (has(".3d.") || has(".a2d.")) parameter.axes = 3;
  parameter.is_fetched |= opcode.starts_with("tex.1d") && opcode.ends_with(".s32");
}

// Follows each parameter through the loads and moves that bring it to such an instruction.
void trace_parameters(KernelSignature& kernel, const ptx::Body& body) {
  std::map<u32, u32> parameter_in;  // by variable
  for (u32 i = 0; i < kernel.parameters.size(); ++i) parameter_in[i] = i;
  for (const ptx::Statement& at : body.statements) {
    const bool copies = at.opcode.starts_with("ld.param") || at.opcode.starts_with("mov.");
    if (copies && at.operands.size() == 2 && at.operands[0].variable != ptx::kNoVariable &&
        parameter_in.contains(at.operands[1].variable))
      parameter_in[at.operands[0].variable] = parameter_in[at.operands[1].variable];
    const ObjectKind kind = object_used_by(at.opcode);
    for (const ptx::Operand& operand : at.operands) {
      const bool has_place = operand.kind == ptx::Operand::Kind::other && !operand.items.empty();
      if (kind == ObjectKind::none || (!has_place && operand.kind != ptx::Operand::Kind::address))
        continue;
      const auto found =
          parameter_in.find(has_place ? operand.items[0].variable : operand.variable);
      if (found != parameter_in.end()) note_use(kernel.parameters[found->second], kind, at.opcode);
    }
  }
}

void add_needs(KernelSignature& kernel, const ptx::Body& body) {
  for (const ptx::Statement& at : body.statements) {
    kernel.uses_objects |= object_used_by(at.opcode) != ObjectKind::none;
    kernel.is_cooperative |= at.operands.size() == 2 && at.operands[1].name == "%envreg1";
  }
}

void require_object(const Buffer& buffer, ObjectKind kind) {
  const ImageShape& shape = buffer.image.value();
  const TexelFormat& format = *shape.format;
  if (format.channel_count() == 3 || TexelFormat::plain(format.numbers, format.channel_count(),
                                                        format.channels[0].bits) != &format)
    throw Unsupported("a kernel has no objects of {}, the format of '{}'", format.name,
                      buffer.name);
  if (kind == ObjectKind::surface && shape.cuda_memory == ImageShape::CudaMemory::linear)
    throw InputError("'{}' is a surface, so its memory cannot be \"linear\"", buffer.name);
}

void put_objects_in(Argument& argument, const Parameter& parameter, const KernelSignature& kernel,
                    std::span<const Buffer> buffers, const MakeObject& make) {
  if (auto* aggregate = std::get_if<Aggregate>(&argument.value)) {
    for (Argument& member : aggregate->members) put_objects_in(member, {}, kernel, buffers, make);
  }
  const auto* pointer = std::get_if<Pointer>(&argument.value);
  if (pointer == nullptr || pointer->buffer.empty()) return;
  const Buffer& buffer = buffers[index_of(buffers, pointer->buffer)];
  ObjectKind kind = parameter.object;
  if (!buffer.image && kind != ObjectKind::none) {
    throw InputError("kernel {} takes '{}' as a {}; give it `image` in place of `type` and `count`",
                     kernel.name, buffer.name, kind == ObjectKind::texture ? "texture" : "surface");
  }
  const bool is_plain = parameter.kind == Parameter::Kind::pointer ||
                        (!kernel.uses_objects && parameter.kind != Parameter::Kind::integer);
  if (!buffer.image || (kind == ObjectKind::none && is_plain)) return;
  if (pointer->offset != 0)
    throw InputError("the image '{}' cannot be given with an offset", buffer.name);
  if (kind == ObjectKind::none)
    kind = buffer.role == Role::input ? ObjectKind::texture : ObjectKind::surface;
  require_object(buffer, kind);
  argument = make(buffer, kind);
}

}  // namespace

void find_needs(KernelSignature& kernel, std::string_view ptx) {
  constexpr std::array kSigns{"tex.",  "tld4.",  "txq.", "suld.",
                              "sust.", "sured.", "suq.", "%envreg"};
  if (std::ranges::none_of(kSigns, [&](const char* sign) { return ptx.find(sign) != ptx.npos; }))
    return;
  const ptx::Module module = ptx::parse(ptx, "a kernel");
  const ptx::Body& body = module.body_of(*module.routine(kernel.symbol));
  trace_parameters(kernel, body);
  add_needs(kernel, body);
  const auto is_call = [](const ptx::Statement& at) { return at.opcode.starts_with("call"); };
  if (std::ranges::none_of(body.statements, is_call)) return;
  for (const ptx::Routine& routine : module.routines()) {
    if (!routine.is_kernel) add_needs(kernel, module.body_of(routine));
  }
}

Launch with_objects(Launch launch, const KernelSignature& kernel, std::span<const Buffer> buffers,
                    const MakeObject& make) {
  for (std::size_t i = 0; i < std::min(launch.args.size(), kernel.parameters.size()); ++i)
    put_objects_in(launch.args[i], kernel.parameters[i], kernel, buffers, make);
  return launch;
}

ImageView view_of(const ImageShape& shape) {
  if (shape.cuda_memory == ImageShape::CudaMemory::linear)
    return ImageView::of_buffer(*shape.format, shape.texels());
  const bool is_layered = shape.cuda_memory == ImageShape::CudaMemory::layered;
  return ImageView::of_shape(shape, static_cast<u32>(shape.size.size()) - (is_layered ? 1 : 0),
                             is_layered)
      .value();
}

SamplerState sampler_of(const ImageShape& shape) {
  return SamplerState::of(shape.filter, shape.address, shape.address >= AddressMode::wrap);
}

}  // namespace lanewise::cuda
